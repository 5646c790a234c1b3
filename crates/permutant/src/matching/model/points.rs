//! Points: a pair's likelihood ratio is the [density of its offset](super::student), over the density of the columns'
//! points around it.

use std::borrow::Cow;
use std::f64::consts::PI;

use itertools::{Itertools, izip};
use rayon::prelude::*;

use super::em::{EmOutcome, FittedWeights, LinkPrior, WeightModel, count_items, join_graphs, run_em};
use super::student::StudentNoise;
use crate::matching::belief_propagation::{Beliefs, MAX_WEIGHT, bound_probabilities};
use crate::matching::neighbors::{Neighbor, NeighborIndex};
use crate::matching::options::MatchOptions;
use crate::matching::scores::{FittedParameter, Scores};
use crate::matching::vectors::{Observations, VectorTable};
use crate::math::csr::CsrMatrix;
use crate::{Result, Run};

const DEFAULT_NEIGHBOR_COUNT: usize = 10;
/// The local density is estimated from the distance to at least this many neighbours.
const DENSITY_NEIGHBOR_COUNT: usize = 10;
/// A row's candidates are its nearest two, and its other neighbours within this many noise scales.
const MIN_CANDIDATE_COUNT: usize = 2;
const MAX_CANDIDATE_SCALES: f64 = 12.0;
/// The initial drift and scale are estimated from about this many rows.
const PILOT_ROW_COUNT: usize = 200;
/// The search is repeated, up to this many times in all, while the fit changes its metric.
const MAX_SEARCH_COUNT: usize = 4;
/// The fitted gate drops a pair whose approximate probability is below the first, and whose upper bound is below the
/// second.
const MIN_GATED_PROBABILITY: f64 = 1e-3;
const MIN_GATED_BOUND: f64 = 0.02;
/// If the links have a lower mean probability, the noise is too large beside the spacing of the points to be estimated.
const MIN_MEAN_PROBABILITY: f64 = 0.5;
/// The weight of a pair whose coordinates are identical, which does not happen by chance unless they are integers.
const COPY_WEIGHT: f64 = 1e12;

/// The candidate pairs, with the log density of columns around each as its value, and their offsets.
struct PointCandidates {
    graph: CsrMatrix,
    offsets: Vec<f64>,
}

struct PointModel<'a> {
    offsets: &'a [f64],
    /// The reciprocal of the density of columns at each edge, over `exp(-reference_log_density)`.
    relative_volumes: Vec<f64>,
    reference_log_density: f64,
    /// The edges between identical points. They are an atom of the offsets' distribution, apart from `noise`, whose scale
    /// would otherwise collapse to 0 and lose every point that moved.
    copy_edges: Vec<usize>,
    /// The fraction of the links that are not copies.
    moved_fraction: f64,
    noise: StudentNoise,
    prior: LinkPrior,
}

impl WeightModel for PointModel<'_> {
    fn compute_weights(&self, weights: &mut [f64]) {
        let density_ratio = (self.noise.compute_max_log_density() - self.reference_log_density).exp();
        let factor =
            (self.prior.odds() * self.prior.item_counts[1] * self.moved_fraction * density_ratio).min(MAX_WEIGHT);
        let kernel = self.noise.create_kernel();
        let edges = weights
            .par_iter_mut()
            .zip(self.offsets.par_chunks_exact(self.noise.scales.len()))
            .zip(&self.relative_volumes);
        edges
            .with_min_len(1 << 13)
            .for_each(|((weight, offset), volume)| *weight = (factor * kernel(offset) * volume).min(MAX_WEIGHT));
        self.copy_edges.iter().for_each(|&edge| weights[edge] = COPY_WEIGHT);
    }

    fn maximize(&mut self, beliefs: &Beliefs) -> f64 {
        let prior_step = self.prior.maximize(beliefs);
        let mut probabilities = Cow::Borrowed(&beliefs.probabilities[..]);
        let copy_count: f64 =
            self.copy_edges.iter().map(|&edge| std::mem::take(&mut probabilities.to_mut()[edge])).sum();
        self.moved_fraction = 1.0 - copy_count / (self.prior.link_count + 1.0);
        prior_step.max(self.noise.maximize(self.offsets, &probabilities))
    }
}

/// The range of each axis in the group where it is widest. An axis that never varies has 0.
fn measure_extents(groups: &[Scores]) -> Vec<f64> {
    let measure_extent = |scores: &Scores, axis: usize| {
        let values = scores.vector_tables().iter().flat_map(VectorTable::iter).map(|point| point[axis]);
        values.minmax().into_option().map_or(0.0, |(min, max)| max - min)
    };
    let dimension = groups[0].vector_tables()[0].dimension;
    Vec::from_fn(dimension, |axis| groups.iter().map(|scores| measure_extent(scores, axis)).fold(0.0, f64::max))
}

/// Removes the axes that never vary, which have no density, but keeps at least one. Returns the indices of the others.
fn remove_constant_axes(groups: &mut [Scores]) -> Vec<usize> {
    let mut axes = measure_extents(groups).into_iter().positions(|extent| extent > 0.0).collect_vec();
    axes.extend(axes.is_empty().then_some(0));
    let project = |table: &VectorTable| {
        let values = table.iter().flat_map(|point| axes.iter().map(|&axis| point[axis])).collect();
        VectorTable { dimension: axes.len(), values }
    };
    for scores in groups {
        scores.observations = Some(Observations::Points(scores.vector_tables().each_ref().map(project)));
    }
    axes
}

/// Estimates the drift as the mode of the offsets from a sample of rows to their neighbours, if that mode is clearly
/// denser than the origin, and the scale from each row's nearest offset to it.
fn initialize_noise(groups: &[Scores], extents: &[f64], run: &Run) -> Result<StudentNoise> {
    let dimension = extents.len();
    let stride = count_items(groups)[0].div_ceil(PILOT_ROW_COUNT).max(1);
    let mut row_offsets: Vec<Vec<f64>> = Vec::new();
    for scores in groups.iter().step_by(groups.len().div_ceil(PILOT_ROW_COUNT)) {
        let [rows, columns] = scores.vector_tables();
        let queries = VectorTable { dimension, values: rows.iter().step_by(stride).flatten().copied().collect() };
        let list_offsets = |query: usize, neighbors: &[Neighbor]| {
            let points = neighbors.iter().map(|neighbor| columns.get(neighbor.index as usize));
            points.flat_map(|point| point.iter().zip(queries.get(query)).map(|(b, a)| b - a)).collect()
        };
        row_offsets.extend(NeighborIndex::new(columns).map_nearest(
            &queries,
            DENSITY_NEIGHBOR_COUNT,
            list_offsets,
            run,
        )?);
    }
    // The origin comes first, as a candidate for the mode.
    let offsets = VectorTable { dimension, values: [vec![0.0; dimension], row_offsets.concat()].concat() };
    let get_radius = |_, neighbors: &[Neighbor]| neighbors.last().map_or(0.0, |neighbor| neighbor.squared_distance);
    let squared_radii =
        NeighborIndex::new(&offsets).map_nearest(&offsets, (row_offsets.len() / 12).max(8), get_radius, run)?;
    let mode = squared_radii.iter().copied().position_min_by(f64::total_cmp).unwrap_or_default();
    let drift = offsets.get(if 6.0 * squared_radii[mode] < squared_radii[0] { mode } else { 0 });

    let measure_distance = |offset: &[f64]| offset.iter().zip(drift).map(|(x, drift)| (x - drift).powi(2)).sum::<f64>();
    let nearest =
        row_offsets.iter().filter_map(|row| row.chunks_exact(dimension).map(measure_distance).reduce(f64::min));
    let nearest = nearest.filter(|&squared_distance| squared_distance > 0.0).sorted_by(f64::total_cmp).collect_vec();
    let scale =
        nearest.get(nearest.len() / 2).map_or(0.0, |squared_distance| (squared_distance / dimension as f64).sqrt());
    // The difference of two rounded coordinates has a variance of at least 1/6.
    let get_min_scale = |(axis, extent): (usize, &f64)| {
        let mut points = groups.iter().flat_map(Scores::vector_tables).flat_map(VectorTable::iter);
        if points.all(|point| point[axis].fract() == 0.0) {
            6f64.sqrt().recip()
        } else {
            1e-9 * if *extent > 0.0 { *extent } else { 1.0 }
        }
    };
    Ok(StudentNoise::new(
        drift.to_vec(),
        vec![scale; dimension],
        extents.iter().enumerate().map(get_min_scale).collect(),
    ))
}

/// Finds each row's neighbours in the metric of `noise`.
fn find_candidates(
    scores: &Scores,
    noise: &StudentNoise,
    extents: &[f64],
    options: &MatchOptions,
    run: &Run,
) -> Result<PointCandidates> {
    let [rows, columns] = scores.vector_tables();
    let half_dimension = rows.dimension as f64 / 2.0;
    let candidate_count = options.neighbors.unwrap_or(DEFAULT_NEIGHBOR_COUNT).min(columns.len());
    Scores::check_size(rows.len(), columns.len(), rows.len() * candidate_count)?;
    let query_count = candidate_count.max(DENSITY_NEIGHBOR_COUNT);
    let log_unit_volume = half_dimension * PI.ln() - libm::lgamma(half_dimension + 1.0)
        + noise.scales.iter().map(|scale| scale.ln()).sum::<f64>();
    // A ball of neighbours overestimates the volume near a boundary, so the density is at least that of the whole box.
    let log_box_volume: f64 =
        extents.iter().zip(&noise.scales).map(|(extent, scale)| (extent + 4.0 * scale).ln()).sum();
    let min_log_density = (columns.len() as f64).ln() - log_box_volume;
    let get_offset =
        |row: usize, column: u32| columns.get(column as usize).iter().zip(rows.get(row)).map(|(b, a)| b - a);
    let select_candidates = |row: usize, neighbors: &[Neighbor]| {
        // One neighbour may be the partner, and the last lies on the boundary.
        let local_log_density = neighbors.get(query_count - 1).map_or(f64::NEG_INFINITY, |farthest| {
            ((query_count - 2) as f64).ln() - log_unit_volume - half_dimension * farthest.squared_distance.max(1.0).ln()
        });
        let is_candidate = |(rank, neighbor): &(usize, &Neighbor)| match options.radius {
            Some(radius) => get_offset(row, neighbor.index).map(|x| x * x).sum::<f64>() <= radius * radius,
            None => {
                *rank < MIN_CANDIDATE_COUNT
                    || neighbor.squared_distance < 2.0 * half_dimension + MAX_CANDIDATE_SCALES.powi(2)
            }
        };
        let candidates = neighbors.iter().take(candidate_count).enumerate().filter(is_candidate);
        (local_log_density.max(min_log_density), candidates.map(|(_, neighbor)| neighbor.index).sorted_unstable())
    };
    let index = NeighborIndex::new(&columns.map(|axis, value| (value - noise.drift[axis]) / noise.scales[axis]));
    let queries = rows.map(|axis, value| value / noise.scales[axis]);
    let mut graph = CsrMatrix::with_capacity(columns.len(), rows.len(), 0);
    let mut offsets = Vec::new();
    for (row, (log_density, candidates)) in
        index.map_nearest(&queries, query_count, select_candidates, run)?.into_iter().enumerate()
    {
        for column in candidates {
            graph.push(column, log_density);
            offsets.extend(get_offset(row, column));
        }
        graph.end_row();
    }
    Ok(PointCandidates { graph, offsets })
}

/// Whether a search in the metric of `previous` may have missed pairs that are likely under `current`.
fn needs_new_search(previous: &StudentNoise, current: &StudentNoise) -> bool {
    let ratios = current.scales.iter().zip(&previous.scales).map(|(current, previous)| current / previous);
    let (min_ratio, max_ratio) = ratios.minmax().into_option().unwrap_or((1.0, 1.0));
    let mut drift_changes =
        izip!(&current.drift, &previous.drift, &current.scales).map(|(a, b, scale)| (a - b).abs() / scale);
    max_ratio > 2.0 * min_ratio.min(1.0) || drift_changes.any(|change| change > 2.0)
}

/// The log weights, without the pairs outside the fitted gate. Belief propagation alone can underestimate a pair on a
/// short cycle by orders of magnitude.
fn apply_gate(mut graph: CsrMatrix, outcome: &EmOutcome, is_gated: bool) -> CsrMatrix {
    let bounds = bound_probabilities(&graph, &outcome.weights);
    for (value, weight, &probability, bound) in
        izip!(&mut graph.values, &outcome.weights, &outcome.beliefs.probabilities, bounds)
    {
        let is_retained = !is_gated || probability >= MIN_GATED_PROBABILITY || bound >= MIN_GATED_BOUND;
        *value = if is_retained { weight.ln() } else { f64::NEG_INFINITY };
    }
    graph
}

pub fn fit(groups: &mut [Scores], options: &MatchOptions, run: &Run) -> Result<FittedWeights> {
    let axes = remove_constant_axes(groups);
    let extents = measure_extents(groups);
    let mut noise = initialize_noise(groups, &extents, run)?;
    if let Some(sigma) = options.sigma {
        noise = noise.with_fixed_scale(sigma);
    }
    let mut coordinates = groups.iter().flat_map(Scores::vector_tables).flat_map(|table| &table.values);
    let has_copies = options.sigma.is_none() && coordinates.any(|value| value.fract() != 0.0);
    let mut search_count = 0;
    loop {
        let search_group = |scores| find_candidates(scores, &noise, &extents, options, run);
        let candidates: Vec<_> = groups.par_iter().map(search_group).collect::<Result<_>>()?;
        let graph = join_graphs(candidates.iter().map(|group| &group.graph))?;
        let offsets = candidates.into_iter().map(|group| group.offsets).concat();
        let reference_log_density = graph.values.first().copied().unwrap_or_default();
        let to_volume = |log_density: &f64| (reference_log_density - log_density).exp().min(MAX_WEIGHT);
        let mut model = PointModel {
            offsets: &offsets,
            relative_volumes: graph.values.iter().map(to_volume).collect(),
            reference_log_density,
            copy_edges: offsets
                .chunks_exact(axes.len())
                .positions(|offset| has_copies && offset.iter().all(|&x| x == 0.0))
                .collect(),
            moved_fraction: 1.0,
            noise: noise.clone(),
            prior: LinkPrior::new(count_items(groups)),
        };
        let outcome = run_em(&mut model, &graph, groups, run)?;
        search_count += 1;
        if search_count < MAX_SEARCH_COUNT && needs_new_search(&noise, &model.noise) {
            noise = model.noise;
            continue;
        }
        let is_crowded =
            outcome.beliefs.compute_mean_link_probability() < MIN_MEAN_PROBABILITY && options.sigma.is_none();
        let crowding =
            is_crowded.then(|| "the points move about as far as they lie apart; set `--sigma` if it is known".into());
        return Ok(FittedWeights {
            parameters: list_parameters(&model, &axes),
            weakness: outcome.find_weakness().or(crowding),
            log_weights: apply_gate(graph, &outcome, options.radius.is_none()),
        });
    }
}

fn list_parameters(model: &PointModel, axes: &[usize]) -> Vec<FittedParameter> {
    let mut parameters = Vec::new();
    for (name, values) in [("sigma", &model.noise.scales), ("drift", &model.noise.drift)] {
        parameters.extend(
            axes.iter()
                .zip(values)
                .map(|(axis, &value)| FittedParameter::new(format!("{name}_{}", axis + 1), value + 0.0)),
        );
    }
    parameters.extend(
        model.noise.degrees_of_freedom().map(|degrees| FittedParameter::new("degrees_of_freedom", degrees.into())),
    );
    parameters.extend(model.prior.list_parameters());
    parameters
}

//! Descriptors: a two-class model of a locally scaled distance.
//!
//! A pair's statistic is the log of its squared distance, over the geometric mean of both descriptors' mean squared
//! distances to their 3rd to 10th neighbours on the other side (local scaling; Zelnik-Manor and Perona, 2004). It is
//! normal among true pairs. Among false ones, its density is the histogram of all pairs but each row's nearest, plus
//! that of chance nearest neighbours. Those are measured within each table, where every pair is false, like the decoys
//! of Elias and Gygi (2007). Without them, two unrelated tables would get confident links.

use std::f64::consts::TAU;
use std::ops::Range;

use itertools::{Itertools, izip};

use super::em::{FittedWeights, LinkPrior, WeightModel, count_items, join_graphs, run_em};
use crate::matching::belief_propagation::Beliefs;
use crate::matching::neighbors::{Neighbor, NeighborIndex};
use crate::matching::options::MatchOptions;
use crate::matching::scores::{FittedParameter, Scores};
use crate::matching::vectors::VectorTable;
use crate::math::csr::CsrMatrix;
use crate::math::vector::dot;
use crate::{Result, Run};

const DEFAULT_NEIGHBOR_COUNT: usize = 20;
/// The zero-based ranks of the neighbours that set a descriptor's scale.
const SCALE_RANKS: Range<usize> = 2..10;
/// The statistic is clamped to this magnitude, so that identical descriptors have a finite one.
const MAX_STATISTIC: f64 = 8.0;
const BIN_WIDTH: f64 = 0.1;
const PSEUDO_COUNT: f64 = 0.5;
/// The fit is poorly determined if the links have a lower mean probability.
const MIN_MEAN_PROBABILITY: f64 = 0.6;

struct DescriptorModel<'a> {
    statistics: &'a [f64],
    /// The density of each edge's statistic among false pairs.
    null_densities: Vec<f64>,
    mean: f64,
    standard_deviation: f64,
    prior: LinkPrior,
}

impl WeightModel for DescriptorModel<'_> {
    fn compute_weights(&self, weights: &mut [f64]) {
        let factor = self.prior.odds() / (self.standard_deviation * TAU.sqrt());
        for (weight, statistic, null_density) in izip!(weights, self.statistics, &self.null_densities) {
            // Being nearer than a typical true pair is no evidence against a pair.
            let z = ((statistic - self.mean) / self.standard_deviation).max(0.0);
            *weight = factor * (-0.5 * z * z).exp() / null_density;
        }
    }

    fn maximize(&mut self, beliefs: &Beliefs) -> f64 {
        let prior_step = self.prior.maximize(beliefs);
        let link_count = self.prior.link_count.max(f64::MIN_POSITIVE);
        let mean = dot(&beliefs.probabilities, self.statistics) / link_count;
        let squares =
            beliefs.probabilities.iter().zip(self.statistics).map(|(p, statistic)| p * (statistic - mean).powi(2));
        let standard_deviation = (squares.sum::<f64>() / link_count).sqrt().max(BIN_WIDTH);
        let step = (mean - self.mean).abs() + (standard_deviation - self.standard_deviation).abs();
        self.mean = mean;
        self.standard_deviation = standard_deviation;
        prior_step + step / standard_deviation
    }
}

/// Counts of the statistic, in bins centred on the multiples of `BIN_WIDTH`.
struct StatisticHistogram(Vec<f64>);

impl StatisticHistogram {
    fn new(pseudo_count: f64) -> Self {
        Self(vec![pseudo_count; Self::to_position(MAX_STATISTIC) as usize + 2])
    }

    fn to_position(statistic: f64) -> f64 {
        (statistic + MAX_STATISTIC) / BIN_WIDTH
    }

    fn add(&mut self, statistic: f64, count: f64) {
        self.0[Self::to_position(statistic).round() as usize] += count;
    }

    /// The counts of the two bins around `statistic`, and its position between them from 0 to 1.
    fn get_adjacent_counts(&self, statistic: f64) -> ([f64; 2], f64) {
        let position = Self::to_position(statistic);
        ([0, 1].map(|offset| self.0[position as usize + offset]), position.fract())
    }
}

/// The counts of false pairs, over all groups.
struct NullHistograms {
    non_nearest: StatisticHistogram,
    /// The nearest neighbours that the rows would have if none had a partner.
    decoys: StatisticHistogram,
}

impl NullHistograms {
    /// The density at each of `statistics`, where `decoy_weight` of the chance nearest neighbours are among `pair_count`.
    fn estimate_densities(&self, statistics: &[f64], decoy_weight: f64, pair_count: f64) -> Vec<f64> {
        // Beyond the mode, the counts fall only because farther pairs are not candidates.
        let mut non_nearest = StatisticHistogram(self.non_nearest.0.clone());
        let mode = non_nearest.0.iter().copied().position_max_by(f64::total_cmp).unwrap_or_default();
        non_nearest.0[mode..].fill(self.non_nearest.0[mode]);
        let interpolate = |&statistic: &f64| {
            let ([lower, upper], fraction) = non_nearest.get_adjacent_counts(statistic);
            let ([lower_decoys, upper_decoys], _) = self.decoys.get_adjacent_counts(statistic);
            let decoy_count = lower_decoys + fraction * (upper_decoys - lower_decoys);
            (lower * (upper / lower).powf(fraction) + decoy_weight * decoy_count) / (BIN_WIDTH * pair_count)
        };
        statistics.iter().map(interpolate).collect()
    }
}

/// The root mean squared distance to the neighbours at `SCALE_RANKS`, or to the farthest if there are fewer.
fn compute_scale(neighbors: &[Neighbor]) -> f64 {
    let neighbors =
        &neighbors[SCALE_RANKS.start.min(neighbors.len().saturating_sub(1))..SCALE_RANKS.end.min(neighbors.len())];
    (neighbors.iter().map(|neighbor| neighbor.squared_distance).sum::<f64>() / neighbors.len() as f64).sqrt()
}

fn compute_statistic(neighbor: &Neighbor, query_scale: f64, reference_scale: f64) -> f64 {
    let ratio = neighbor.squared_distance / (query_scale * reference_scale);
    // A descriptor with ten exact copies gives 0/0, and is as near to one as to the others.
    if ratio.is_nan() { 0.0 } else { ratio.ln().clamp(-MAX_STATISTIC, MAX_STATISTIC) }
}

/// The statistics of each row's `neighbor_count` nearest columns. The group's false pairs are added to `histograms`.
fn find_candidates(
    scores: &Scores,
    neighbor_count: usize,
    histograms: &mut NullHistograms,
    run: &Run,
) -> Result<CsrMatrix> {
    let [rows, columns] = scores.vector_tables();
    Scores::check_size(rows.len(), columns.len(), rows.len().saturating_mul(neighbor_count.min(columns.len())))?;
    let column_scales =
        NeighborIndex::new(rows).map_nearest(columns, SCALE_RANKS.end, |_, neighbors| compute_scale(neighbors), run)?;
    let list_statistics = |_, neighbors: &[Neighbor]| {
        let row_scale = compute_scale(neighbors);
        let to_entry = |neighbor: &Neighbor| {
            (neighbor.index, compute_statistic(neighbor, row_scale, column_scales[neighbor.index as usize]))
        };
        neighbors.iter().map(to_entry).collect_vec()
    };
    let mut statistics = CsrMatrix::with_capacity(columns.len(), rows.len(), 0);
    let query_count = neighbor_count.max(DEFAULT_NEIGHBOR_COUNT);
    for mut entries in NeighborIndex::new(columns).map_nearest(rows, query_count, list_statistics, run)? {
        entries.iter().skip(1).for_each(|&(_, statistic)| histograms.non_nearest.add(statistic, 1.0));
        entries.truncate(neighbor_count);
        entries.sort_unstable_by_key(|&(column, _)| column);
        entries.into_iter().for_each(|(column, statistic)| statistics.push(column, statistic));
        statistics.end_row();
    }
    let min_length = rows.len().min(columns.len());
    for table in [rows, columns].into_iter().filter(|_| min_length > 1) {
        // The larger table is thinned, so that this costs no more than comparing the two.
        let values = table.iter().step_by(table.len() / min_length).flatten().copied().collect();
        let sample = VectorTable { dimension: table.dimension, values };
        let skip_self = |_, neighbors: &[Neighbor]| (neighbors[1], compute_scale(&neighbors[1..]));
        let nearest = NeighborIndex::new(&sample).map_nearest(&sample, SCALE_RANKS.end + 1, skip_self, run)?;
        for (neighbor, scale) in &nearest {
            let statistic = compute_statistic(neighbor, *scale, nearest[neighbor.index as usize].1);
            histograms.decoys.add(statistic, 0.5 * rows.len() as f64 / sample.len() as f64);
        }
    }
    Ok(statistics)
}

pub fn fit(groups: &[Scores], options: &MatchOptions, run: &Run) -> Result<FittedWeights> {
    let neighbor_count = options.neighbors.unwrap_or(DEFAULT_NEIGHBOR_COUNT);
    let mut histograms =
        NullHistograms { non_nearest: StatisticHistogram::new(PSEUDO_COUNT), decoys: StatisticHistogram::new(0.0) };
    let candidates: Vec<_> =
        groups.iter().map(|scores| find_candidates(scores, neighbor_count, &mut histograms, run)).try_collect()?;
    let mut graph = join_graphs(&candidates)?;
    let item_counts = count_items(groups);
    // The prior odds are spread over all pairs of the union, so the false pairs are too.
    let pair_count = item_counts.iter().map(|&count| count as f64 + 1.0).product();
    let row_minima =
        (0..graph.row_count()).filter_map(|row| graph.row(row).map(|(_, statistic)| statistic).reduce(f64::min));
    let mut model = DescriptorModel {
        statistics: &graph.values,
        null_densities: histograms.estimate_densities(&graph.values, 1.0, pair_count),
        mean: row_minima.sum::<f64>() / graph.row_count().max(1) as f64,
        standard_deviation: 1.0,
        prior: LinkPrior::new(item_counts),
    };
    // A chance neighbour misleads only if both its ends have no partner. The first fit estimates how often that is, as
    // if it always were. Updating that fraction in every step would let spurious links reinforce each other.
    run_em(&mut model, &graph, groups, run)?;
    model.null_densities =
        histograms.estimate_densities(&graph.values, model.prior.exclusion_factor().recip(), pair_count);
    let outcome = run_em(&mut model, &graph, groups, run)?;

    let mut parameters = vec![
        FittedParameter::new("log_distance_mean", model.mean),
        FittedParameter::new("log_distance_deviation", model.standard_deviation),
    ];
    parameters.extend(model.prior.list_parameters());
    let weakness = outcome.find_weakness().or_else(|| {
        let is_indistinct = outcome.beliefs.compute_mean_link_probability() < MIN_MEAN_PROBABILITY;
        is_indistinct.then(|| "the linked descriptors are hardly nearer than unrelated ones".into())
    });
    graph.values = outcome.weights.iter().map(|weight| weight.ln()).collect();
    Ok(FittedWeights { log_weights: graph, parameters, weakness })
}

//! Inference with phi fixed, or uniform on (0, 1).

use rand::RngExt;

use super::posterior::DispersionPosterior;
use super::{DispersionModel, JointTarget, compute_concentration};
use crate::math::log_space::log_add_exp;
use crate::math::vector::add_scaled;
use crate::rank::distance::Concentration;
use crate::rank::engine::{InferenceOutput, InferenceRequest, SamplingMode};
use crate::rank::inference::{InferencePlan, TYPICAL_REPLICATE_COUNT};
use crate::rank::layout::Layout;
use crate::rank::model::{MapOrder, ModelInput};
use crate::rank::options::Method;
use crate::rank::posterior::{ExactComponent, Interval, ParameterDraws, Posterior, TruthDraw};
use crate::sampler::Sample;
use crate::{Error, Result, Run};

/// About how many points a grid over phi has.
const GRID_POINT_COUNT: usize = 60;
/// One replicate's margins, in `f64` and in the sampler's `f32`.
const REPLICATE_BYTES_PER_PAIR: usize = 12;
const PHI: &str = "phi";

pub fn infer<M: DispersionModel>(model: &M, input: &ModelInput, plan: &InferencePlan) -> Result<Posterior> {
    let Some(phi) = input.options.phi else {
        return infer_with_estimated_dispersion(model, plan, input.options.interval_level());
    };
    let posterior = infer_with_fixed_dispersion(model, plan, compute_concentration(input, phi))?;
    Ok(Posterior { phi: Some(Interval { mean: phi, low: phi, high: phi }), ..posterior })
}

fn estimate_replicate_bytes(plan: &InferencePlan) -> usize {
    REPLICATE_BYTES_PER_PAIR * plan.layout.size.pow(2)
}

fn infer_with_fixed_dispersion<M: DispersionModel>(
    model: &M,
    plan: &InferencePlan,
    concentration: Concentration,
) -> Result<Posterior> {
    let log_partition = std::sync::OnceLock::new();
    let solve = |statistics: &M::Statistics, request: &InferenceRequest, marginal_sums: &mut [f64]| {
        let output = model.solve(statistics, concentration, request, marginal_sums)?;
        if let Some(value) = output.log_partition.filter(|_| !request.is_replicate()) {
            log_partition.get_or_init(|| value);
        }
        Ok(output)
    };
    let posterior = plan.infer(&|weights| model.compute_statistics(weights), &solve, estimate_replicate_bytes(plan))?;
    let component =
        log_partition.get().map(|&log_partition| ExactComponent { concentration, probability: 1.0, log_partition });
    Ok(Posterior { exact_components: Vec::from_iter(component), ..posterior })
}

/// Replicates draw phi from its posterior given the unweighted ballots.
fn infer_with_estimated_dispersion<M: DispersionModel>(
    model: &M,
    plan: &InferencePlan,
    level: f64,
) -> Result<Posterior> {
    let statistics = model.compute_statistics(None);
    let is_bagged = plan.bagged_multiplicities.is_some();
    // Replicates need only draws of phi, which a chain gives quickly, so their grid may cost no more than they do.
    let solve_count = if is_bagged { TYPICAL_REPLICATE_COUNT } else { GRID_POINT_COUNT };
    let grid_method = if plan.method == Method::Exact { Method::Exact } else { Method::Auto };
    let grid_request =
        InferenceRequest { method: grid_method, ..plan.create_request(SamplingMode::Forbidden, solve_count) };
    let grid = plan.recover_by_sampling(DispersionPosterior::from_log_likelihood(|concentration| {
        model.compute_log_likelihood(&statistics, concentration, &grid_request)
    }))?;
    let chain_request =
        InferenceRequest { run: plan.run.fork(u64::MAX), ..plan.create_request(SamplingMode::UntilConverged, 1) };

    if !is_bagged {
        if let Some(grid) = grid.as_ref().filter(|_| plan.method == grid_method)
            && let Some(posterior) = plan.recover_by_sampling(integrate_over_grid(model, plan, &statistics, grid))?
        {
            return Ok(Posterior { phi: Some(grid.compute_interval(level)), ..posterior });
        }
        let mut marginals = vec![0.0; plan.layout.cells()];
        if let Some(chain) =
            model.sample_jointly(&statistics, &chain_request, JointTarget::Posterior(&mut marginals))?
        {
            let phi = Some(summarize_chain(&chain.sample).compute_interval(level));
            let phi_draws = extract_log_concentrations(&chain.sample).map(|log| Concentration(log.exp()).to_phi());
            let parameters = vec![ParameterDraws::from_scalars(PHI, phi_draws)];
            return Ok(Posterior {
                phi,
                parameters,
                ..plan.create_posterior(marginals, chain.into_output(TruthDraw::Ranks))
            });
        }
    }
    let (dispersion, failure) = match grid {
        Some(grid) => (grid, None),
        None => {
            let chain = model.sample_jointly(&statistics, &chain_request, JointTarget::Dispersion)?.ok_or_else(|| {
                Error::TooLarge(format!(
                    "phi cannot be estimated for {} items in this distance: set `--phi`, or use `--distance kendall`",
                    plan.layout.size
                ))
            })?;
            (summarize_chain(&chain.sample), chain.sample.diagnostics.failure)
        }
    };
    drop(statistics);
    let solve = |statistics: &M::Statistics, request: &InferenceRequest, marginal_sums: &mut [f64]| {
        let concentration = dispersion.compute_quantile(request.run.random(u64::MAX >> 2).random());
        let output = model.solve(statistics, concentration, request, marginal_sums)?;
        let phi_draws = ParameterDraws::from_scalars(PHI, output.draws.iter().map(|_| concentration.to_phi()));
        Ok(InferenceOutput { parameters: vec![phi_draws], ..output })
    };
    let mut posterior =
        plan.average_replicates(&|weights| model.compute_statistics(weights), &solve, estimate_replicate_bytes(plan))?;
    posterior.parameters.retain(|parameter| !parameter.draws.is_empty());
    posterior.diagnostics.failure = failure.or(posterior.diagnostics.failure);
    Ok(Posterior { phi: Some(dispersion.compute_interval(level)), ..posterior })
}

/// The first quantity that a [`JointKernel`](super::JointKernel) monitors.
fn extract_log_concentrations(sample: &Sample) -> impl Iterator<Item = f64> {
    sample.monitored.iter().map(|values| f64::from(values[0]))
}

fn summarize_chain(sample: &Sample) -> DispersionPosterior {
    DispersionPosterior::from_log_concentrations(extract_log_concentrations(sample).collect())
}

/// The mixture of the exact posteriors on a grid over phi.
fn integrate_over_grid<M: DispersionModel>(
    model: &M,
    plan: &InferencePlan,
    statistics: &M::Statistics,
    grid: &DispersionPosterior,
) -> Result<Posterior> {
    let mut marginals = vec![0.0; plan.layout.cells()];
    let mut merged = InferenceOutput::default();
    let mut exact_components = vec![];
    // Each draw belongs to the point at which the cumulative probability passes its quantile.
    let mut rng = plan.run.random(0);
    let quantiles = Vec::from_fn(plan.draw_count, |_| rng.random::<f64>() * 0.999_999);
    let mut draws = vec![None; plan.draw_count];
    let mut cumulative = 0.0;
    for (point, (concentration, probability)) in grid.points().enumerate() {
        let range = cumulative..cumulative + probability;
        let indices: Vec<usize> = (0..plan.draw_count).filter(|&index| range.contains(&quantiles[index])).collect();
        cumulative = range.end;
        let request = InferenceRequest {
            draw_count: indices.len(),
            run: plan.run.fork(point as u64),
            ..plan.create_request(SamplingMode::Forbidden, GRID_POINT_COUNT)
        };
        let mut point_marginals = vec![0.0; marginals.len()];
        let output = model.solve(statistics, concentration, &request, &mut point_marginals)?;
        add_scaled(&mut marginals, probability, &point_marginals);
        indices.into_iter().zip(output.draws).for_each(|(index, draw)| draws[index] = Some(draw));
        merged.log_top_probabilities.resize(output.log_top_probabilities.len(), f64::NEG_INFINITY);
        for (log_sum, log_term) in merged.log_top_probabilities.iter_mut().zip(output.log_top_probabilities) {
            *log_sum = log_add_exp(*log_sum, probability.ln() + log_term);
        }
        merged.error += probability * output.error;
        exact_components.extend(output.log_partition.map(|log_partition| ExactComponent {
            concentration,
            probability,
            log_partition,
        }));
    }
    merged.draws = draws.into_iter().flatten().collect();
    Ok(Posterior { exact_components, ..plan.create_posterior(marginals, merged) })
}

/// The plain posterior's mode at the mean of phi.
pub fn find_map_order<M: DispersionModel>(
    model: &M,
    input: &ModelInput,
    posterior: Option<&Posterior>,
    run: &Run,
) -> Result<MapOrder> {
    let (phi, search_run) = match input.options.phi.or(posterior.and_then(|posterior| Some(posterior.phi?.mean))) {
        Some(phi) => (phi, *run),
        None if input.has_prior() => (estimate_phi(model, input, run)?, run.with_reset_clock()),
        // Without a prior, the mode is the same at every phi below 1.
        None => (0.5, *run),
    };
    let statistics = model.compute_statistics(None);
    let best = model.find_map_order(&statistics, compute_concentration(input, phi), &search_run)?;
    let components = posterior.map_or(&[][..], |posterior| &posterior.exact_components);
    let compute_term = |component: &ExactComponent| {
        let log_weight = model.compute_log_weight(&statistics, component.concentration, &best.order);
        component.probability * (log_weight - component.log_partition).exp()
    };
    let probability = (!components.is_empty()).then(|| components.iter().map(compute_term).sum());
    Ok(MapOrder { best, probability })
}

/// The posterior mean of phi, at the cost of one replicate.
fn estimate_phi<M: DispersionModel>(model: &M, input: &ModelInput, run: &Run) -> Result<f64> {
    let plan = InferencePlan {
        layout: Layout { ranks: false, ..Layout::new(input.item_count()) },
        draw_count: 0,
        method: input.options.method,
        bagged_multiplicities: Some(input.profile().multiplicities()),
        replicate_count: Some(1),
        run: *run,
    };
    let posterior = infer(model, input, &plan)?;
    posterior.diagnostics.require_convergence()?;
    Ok(posterior.phi.expect("phi was estimated").mean)
}

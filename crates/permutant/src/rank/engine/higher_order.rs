//! The posterior of any combination of terms, including a custom prior: enumerate the orders, or run Metropolis.

use itertools::Itertools;
use rand::RngExt;

use super::kernel::MetropolisKernel;
use super::{InferenceOutput, InferenceRequest};
use crate::math::log_space::log_sum_exp;
use crate::math::permutation::invert;
use crate::optimize::ordering::BestOrder;
use crate::rank::posterior::TruthDraw;
use crate::sampler::Kernel;
use crate::{Error, Result, Run};

/// The maximum number of items whose orders are enumerated for a posterior, and for its mode.
const MAX_ENUMERATED_ITEMS: usize = 10;
const MAX_ENUMERATED_ITEMS_FOR_MODE: usize = 8;
/// The barriers of a custom prior are unknown, so they are assumed to have these log odds.
const ASSUMED_PRIOR_LOG_ODDS: f64 = 5.0;

fn enumerate_orders(item_count: usize) -> impl Iterator<Item = Vec<u32>> {
    (0..item_count as u32).permutations(item_count)
}

fn compute_log_weight(target: &MetropolisKernel, order: &[u32]) -> f64 {
    target.prior.evaluate(order) - target.concentration.0 * target.distances.evaluate(order)
}

/// Every order's log weight, or `None` if the request prefers sampling.
fn enumerate_log_weights(target: &MetropolisKernel, request: &InferenceRequest) -> Result<Option<Vec<f64>>> {
    let item_count = request.layout.size;
    if item_count > MAX_ENUMERATED_ITEMS || !request.allows_exact((1..=item_count).product::<usize>() as f64 * 1e-6) {
        request.require_sampling(|| {
            format!("with this prior it takes at most {MAX_ENUMERATED_ITEMS} items, and there are {item_count}")
        })?;
        return Ok(None);
    }
    let evaluate = |order: Vec<u32>| request.run.check_cancelled().map(|()| compute_log_weight(target, &order));
    enumerate_orders(item_count).map(evaluate).try_collect().map(Some)
}

fn sum_log_weights(log_weights: &[f64]) -> Result<f64> {
    let message = "the log prior must be finite for some order, and never +infinity";
    Some(log_sum_exp(log_weights)).filter(|sum| sum.is_finite()).ok_or_else(|| Error::Infeasible(message.into()))
}

/// The exact log partition function of the kernel's target, for a request that forbids sampling.
pub fn compute_log_partition(target: MetropolisKernel, request: &InferenceRequest) -> Result<f64> {
    sum_log_weights(&enumerate_log_weights(&target, request)?.expect("sampling is forbidden"))
}

/// The posterior that the kernel targets.
pub fn solve(
    target: MetropolisKernel,
    request: &InferenceRequest,
    marginal_sums: &mut [f64],
) -> Result<InferenceOutput> {
    let Some(log_weights) = enumerate_log_weights(&target, request)? else {
        let prior_log_odds = if target.prior.is_uniform() { 0.0 } else { ASSUMED_PRIOR_LOG_ODDS };
        let log_odds = target.concentration.0 * target.distances.estimate_swap_cost() + prior_log_odds;
        let create_kernel = |inverse_temperature| MetropolisKernel { inverse_temperature, ..target };
        return Ok(request.sample_tempered(create_kernel, log_odds, marginal_sums)?.into_output(TruthDraw::Ranks));
    };
    let log_partition = sum_log_weights(&log_weights)?;
    // Inverse transform sampling. The quantiles stay below 1, which the rounded cumulative sum may never reach.
    let mut rng = request.run.random(0);
    let mut pending = Vec::from_fn(request.draw_count, |index| (rng.random::<f64>() * (1.0 - 1e-9), index));
    pending.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut draws = vec![vec![]; request.draw_count];
    let mut cumulative = 0.0;
    for (order, log_weight) in enumerate_orders(request.layout.size).zip(log_weights) {
        let probability = (log_weight - log_partition).exp();
        let items = order.iter().map(|&item| item as usize);
        request.layout.add_order(marginal_sums, 0, items, request.unit_weight() * probability);
        cumulative += probability;
        while let Some((_, index)) = pending.pop_if(|(quantile, _)| *quantile < cumulative) {
            draws[index] = invert(&order);
        }
    }
    Ok(InferenceOutput::from_exact_ranks(draws, log_partition))
}

/// The mode of the kernel's target: by enumeration for few items, and otherwise by simulated annealing.
pub fn find_map_order(target: MetropolisKernel, run: &Run) -> Result<BestOrder> {
    let proven = target.layout.size <= MAX_ENUMERATED_ITEMS_FOR_MODE;
    let mut rng = run.random(0);
    let mut state = target.start(&mut rng);
    let anneal = |sweep| {
        MetropolisKernel { inverse_temperature: 0.01 * 1.002f64.powi(sweep), ..target }.sweep(&mut state, &mut rng);
        run.check_cancelled().map(|()| state.order.clone())
    };
    let candidates: Vec<_> =
        if proven { enumerate_orders(target.layout.size).collect() } else { (0..4000).map(anneal).try_collect()? };
    let weighted = candidates.into_iter().unique().map(|order| (compute_log_weight(&target, &order), order));
    let mut top_two = weighted.k_largest_by(2, |a, b| a.0.total_cmp(&b.0));
    let (max_log_weight, order) = top_two.next().expect("there is at least one order");
    let tied = top_two.next().is_some_and(|(log_weight, _)| log_weight > max_log_weight - 1e-9);
    Ok(BestOrder { order, violation: 0.0, lower_bound: if proven { 0.0 } else { f64::NEG_INFINITY }, proven, tied })
}

//! Samples the blocks of a problem as one product chain.

use itertools::Itertools;

use super::alternating_path::WINDOW_ROW_COUNT;
use super::log_partition::{ImportanceSampler, LogPartitionEstimate};
use super::sampler::MatchingSampler;
use super::state::TemperedTarget;
use crate::matching::block::Block;
use crate::matching::energy::CanonicalEnergy;
use crate::matching::exact::{BlockGraph, order_by_reverse_cuthill_mckee};
use crate::matching::options::{MatchOptions, Method};
use crate::matching::pool::MatchingPool;
use crate::matching::problem::CanonicalProblem;
use crate::math::csr::CsrMatrix;
use crate::sampler::{
    Diagnostics, MAX_MULTIMODAL_SIZE, ProductKernel, sample_with_exchange_fallback, sample_with_replica_exchange,
};
use crate::{Error, Result, Run};

/// An edge of lower balanced weight would be proposed less than once in a hundred million visits to its row.
const MIN_SAMPLED_WEIGHT: f64 = 1e-8;
/// Each sampled edge takes about 160 bytes, in its block, its alias table and the accumulators of all chains.
const MAX_SAMPLED_EDGE_COUNT: usize = 30_000_000;
/// With more sampled rows than this, the diagnostics monitor sums over adjacent rows.
const MAX_MONITOR_COUNT: usize = 4_096;

/// What sampling adds to a posterior, beside the probabilities.
pub struct SamplingOutput {
    pub method: Method,
    pub pool: MatchingPool,
    pub error: f64,
    pub diagnostics: Diagnostics,
    pub traces: Vec<Vec<f64>>,
    /// `None` unless the chains converged.
    pub log_partition: Option<LogPartitionEstimate>,
}

/// Samples `blocks`, and writes the marginals of their edges to `probabilities`, which has the edges of `problem`.
pub fn sample_blocks(
    problem: &CanonicalProblem,
    mut blocks: Vec<Block>,
    energy: Option<CanonicalEnergy>,
    options: &MatchOptions,
    probabilities: &mut CsrMatrix,
    run: &Run,
) -> Result<SamplingOutput> {
    let mut is_balanced = true;
    if energy.is_none() {
        for block in &mut blocks {
            reorder_for_locality(block);
            is_balanced &= block.balance().is_in_range;
            block.prune(MIN_SAMPLED_WEIGHT, &problem.map_edges);
            run.check_cancelled()?;
        }
    }
    let edge_count: usize = blocks.iter().map(|block| block.weights.len()).sum();
    if edge_count > MAX_SAMPLED_EDGE_COUNT {
        return Err(Error::TooLarge(format!(
            "{edge_count} pairs are plausible, and at most {MAX_SAMPLED_EDGE_COUNT} can be sampled; omit the least likely"
        )));
    }
    let rows = blocks.iter().flat_map(|block| &block.rows).copied().collect_vec();
    let create_kernel = |inverse_temperature| {
        let mut marginal_offset = 0;
        let samplers = blocks.iter().map(|block| {
            let mut sampler =
                MatchingSampler::from_target(TemperedTarget::new(block, energy, inverse_temperature), options);
            sampler.marginal_offset = marginal_offset;
            sampler.rows_per_monitor = rows.len().div_ceil(MAX_MONITOR_COUNT);
            marginal_offset += MatchingSampler::count_marginals(block);
            sampler
        });
        ProductKernel(samplers.collect())
    };
    // Nothing is known of the barriers in higher-order terms, so they are assumed to be multimodal.
    let mut sample = match energy.is_some() && rows.len() <= MAX_MULTIMODAL_SIZE {
        true => sample_with_replica_exchange(create_kernel, run)?,
        false => sample_with_exchange_fallback(create_kernel, run)?,
    };
    let time_limit = format!("`--time-limit {}`", estimate_required_seconds(&sample.diagnostics, run));
    sample.diagnostics.failure =
        sample.diagnostics.failure.map(|failure| failure.replace("a longer `--time-limit`", &time_limit));
    if !is_balanced {
        let failure = "the weights span too many orders of magnitude to balance, so the chains may miss whole modes; \
                       forbid the pairs that are meant to be impossible";
        sample.diagnostics.failure = Some(failure.into());
    }

    let mut means = &sample.estimates.means[..];
    let mut draws = sample.draws.iter().map(Vec::as_slice).collect_vec();
    let mut log_partition = sample.diagnostics.converged().then(LogPartitionEstimate::default);
    for (index, block) in (2..).zip(&mut blocks) {
        let marginals =
            means.split_off(..MatchingSampler::count_marginals(block)).expect("each block has its marginals");
        block
            .edges
            .iter()
            .zip(marginals)
            .for_each(|(&edge, &mean)| probabilities.values[edge as usize] = mean.min(1.0));
        if let Some(total) = &mut log_partition {
            if energy.is_some() {
                block.balance();
            }
            let block_draws = draws.iter_mut().filter_map(|draw| draw.split_off(..block.rows.len())).collect_vec();
            let estimate =
                ImportanceSampler::new(problem, block, energy).estimate(&block_draws, marginals, &run.fork(index))?;
            total.value += estimate.value;
            total.error += estimate.error;
        }
    }
    let row_blocks = blocks.iter().flat_map(|block| std::iter::repeat_n(block, block.rows.len()));
    let to_canonical =
        |draw: Vec<u32>| row_blocks.clone().zip(draw).map(|(block, column)| block.columns[column as usize]);
    let columns = sample.draws.into_iter().flat_map(to_canonical).collect();
    Ok(SamplingOutput {
        method: if options.method == Method::Auto { Method::Mcmc } else { options.method },
        pool: MatchingPool { rows, columns, cumulative_probabilities: Vec::new() },
        error: sample.estimates.error,
        diagnostics: sample.diagnostics,
        traces: sample.traces,
        log_partition,
    })
}

/// The time that would bring each diagnostic within its limit, if the shortfall in effective draws, and R-hat squared
/// minus 1, fall in proportion to it. Half as much again is for the longer burn-in.
fn estimate_required_seconds(diagnostics: &Diagnostics, run: &Run) -> f64 {
    let compare_rhat = |rhat: Option<f64>, limit: f64| rhat.map(|rhat| (rhat * rhat - 1.0) / (limit * limit - 1.0));
    let factors = [
        Some(1024.0 / diagnostics.draws as f64),
        diagnostics.ess.map(|ess| 400.0 / ess),
        compare_rhat(diagnostics.rhat, 1.05),
        compare_rhat(diagnostics.log_weight_rhat, 1.01),
    ];
    // The diagnostics of very short chains are too noisy to extrapolate further.
    (1.5 * run.elapsed() * factors.into_iter().flatten().fold(1.5, f64::max).min(20.0)).ceil()
}

/// Renumbers a large sparse block so that rows that are close in the graph are close in memory.
fn reorder_for_locality(block: &mut Block) {
    if block.rows.len() > WINDOW_ROW_COUNT
        && let Some(adjacency) = BlockGraph::new(block).build_adjacency_lists()
    {
        let mut order = order_by_reverse_cuthill_mckee(&adjacency);
        order.retain(|&vertex| (vertex as usize) < block.rows.len());
        block.reorder(&order);
    }
}

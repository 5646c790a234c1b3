//! From scores to a posterior: chooses an engine for each block, and combines their results.

use rayon::prelude::*;

use super::best::find_best_matchings;
use super::block::Block;
use super::exact::{BlockMarginals, ExactPlan, PlannedBlock};
use super::kernel::{check_method, sample_blocks};
use super::marginals::EdgeMarginals;
use super::model::resolve_weights;
use super::options::{MatchOptions, Method};
use super::posterior::Posterior;
use super::problem::{CanonicalProblem, EdgeFilter};
use super::pruning::{PrunedBlocks, prune_blocks};
use super::scores::Scores;
use crate::math::simd;
use crate::{Result, Run};

/// `auto` sums the cheapest blocks until their estimates add up to this many seconds on one thread, or to the time
/// limit.
const EXACT_BUDGET_SECONDS: f64 = 3.5;
const FITTED_BUDGET_SECONDS: f64 = 0.005;
/// Beyond the budget, it still sums a block with at most this many rows, or at most this cost for each row.
const ALWAYS_EXACT_ROW_COUNT: usize = 20;
const ALWAYS_EXACT_SECONDS_PER_ROW: f64 = 1e-4;
/// Before it samples, `auto` may spend this fraction of the precision on removing negligible edges.
const PRUNING_FRACTION: f64 = 0.1;
/// Less work than this does not repay the cost of waking other threads.
const MIN_PARALLEL_SECONDS: f64 = 3e-4;
/// A costlier block may have tables so large that no other block should be in memory beside it.
const MAX_PARALLEL_BLOCK_SECONDS: f64 = 0.5;

/// The probability of every pair, and the decision under the rule in `options`.
///
/// A sampler that does not converge is not an error: the result has `converged: false` and no decision.
pub fn solve(scores: &Scores, options: &MatchOptions, run: &Run) -> Result<Posterior> {
    let scores = &*resolve_weights(scores, options, run)?;
    let problem = CanonicalProblem::new(scores, options, EdgeFilter::Significant, run)?;
    check_method(options.method, &problem)?;
    let mut best = options.best.map_or(Ok(Vec::new()), |count| find_best_matchings(scores, count, options, run))?;
    // Fitted weights are estimates themselves, so exact sums are not worth more time than sampling takes.
    let budget = if scores.fit.is_empty() { EXACT_BUDGET_SECONDS } else { FITTED_BUDGET_SECONDS }.min(run.time_limit);
    let mut engines = EngineSelection::default();
    engines.add_blocks(problem.split_into_blocks(), options.method, budget, run)?;
    let mut pruned = PrunedBlocks::default();
    if options.method == Method::Auto
        && !engines.sampled.is_empty()
        && let Some(outcome) = prune_blocks(&problem, &engines.sampled, PRUNING_FRACTION * run.precision)
    {
        pruned = outcome;
        engines.sampled.clear();
        engines.add_blocks(std::mem::take(&mut pruned.blocks), options.method, budget, run)?;
    }
    let EngineSelection { exact, sampled } = engines;

    let mut probabilities = problem.log_weights.with_values(0.0);
    problem.map_edges.iter().for_each(|&edge| probabilities.values[edge as usize] = 1.0);
    let mut log_partition = problem.map_log_weight;
    for (planned, marginals) in exact.iter().zip(sum_blocks(&exact, run)?) {
        log_partition += marginals.log_total;
        for (&edge, probability) in planned.block.edges.iter().zip(marginals.probabilities) {
            probabilities.values[edge as usize] = probability.min(1.0);
        }
    }
    let mut sampling_run = *run;
    sampling_run.precision -= pruned.max_removed;
    let output = (!sampled.is_empty())
        .then(|| sample_blocks(&problem, sampled, None, options, &mut probabilities, &sampling_run))
        .transpose()?;

    let marginals = EdgeMarginals { orientation: problem.orientation, probabilities };
    let mut posterior = Posterior {
        exact_blocks: exact.into_iter().map(|planned| planned.block).collect(),
        log_partition: Some(log_partition),
        log_partition_error: pruned.total_removed,
        error: pruned.max_removed,
        ..Posterior::new(scores, marginals, problem.map_columns().collect())
    };
    if let Some(output) = output {
        posterior = posterior.with_sampling_output(output);
    }
    for matching in &mut best {
        matching.probability =
            posterior.log_partition.map(|log_total| (matching.log_weight - log_total).exp().min(1.0));
    }
    Posterior { best, ..posterior }.with_decision(options, run)
}

/// The blocks to sum exactly, and those to sample.
#[derive(Default)]
struct EngineSelection {
    exact: Vec<PlannedBlock>,
    sampled: Vec<Block>,
}

impl EngineSelection {
    fn add_blocks(&mut self, blocks: Vec<Block>, method: Method, budget: f64, run: &Run) -> Result<()> {
        for block in blocks {
            run.check_cancelled()?;
            let plan = match method {
                Method::Auto => ExactPlan::new(&block),
                Method::Exact => Some(ExactPlan::require(&block)?),
                _ => None,
            };
            match plan {
                Some(plan) => self.exact.push(PlannedBlock { block, plan }),
                None => self.sampled.push(block),
            }
        }
        if method == Method::Auto {
            self.exact.sort_by(|a, b| a.plan.seconds().total_cmp(&b.plan.seconds()));
            let mut total_seconds = 0.0;
            let over_budget = self.exact.extract_if(.., |PlannedBlock { block, plan }| {
                total_seconds += plan.seconds();
                let is_always_exact = block.rows.len() <= ALWAYS_EXACT_ROW_COUNT && plan.seconds() <= budget
                    || plan.seconds() <= ALWAYS_EXACT_SECONDS_PER_ROW * block.rows.len() as f64;
                total_seconds > budget && !is_always_exact
            });
            self.sampled.extend(over_budget.map(|planned| planned.block));
        }
        Ok(())
    }
}

fn sum_blocks(blocks: &[PlannedBlock], run: &Run) -> Result<Vec<BlockMarginals>> {
    let sum_block = |PlannedBlock { block, plan }: &_| plan.compute_marginals(block, simd::selected_level(), run);
    let mut estimates = blocks.iter().map(|planned| planned.plan.seconds());
    let is_parallel = blocks.len() > 1
        && estimates.clone().sum::<f64>() > MIN_PARALLEL_SECONDS
        && estimates.all(|seconds| seconds < MAX_PARALLEL_BLOCK_SECONDS);
    if is_parallel { blocks.par_iter().map(sum_block).collect() } else { blocks.iter().map(sum_block).collect() }
}

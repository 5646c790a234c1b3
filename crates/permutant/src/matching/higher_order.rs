//! Inference with higher-order terms, by enumeration or by sampling.

use super::block::gather;
use super::energy::{CanonicalEnergy, Energy};
use super::exact::enumerate_matchings;
use super::kernel::{check_method, sample_blocks};
use super::marginals::EdgeMarginals;
use super::model::resolve_weights;
use super::options::{MatchOptions, Method};
use super::pool::MatchingPool;
use super::posterior::Posterior;
use super::problem::{CanonicalProblem, EdgeFilter};
use super::scores::Scores;
use super::solve::solve;
use crate::math::csr::CsrMatrix;
use crate::{Error, Result, Run};

/// The step limit of enumeration under `auto`: enough for 8 by 8.
const MAX_AUTO_STEPS: usize = 250_000;
/// The step limit under `exact`: enough for 10 by 10.
const MAX_EXACT_STEPS: usize = 20_000_000;

/// Like [`solve`], with higher-order terms.
///
/// Such a problem has no independent blocks. A very small one is enumerated. Any other is sampled, in which case the
/// `map` rule gives the likeliest of the draws.
pub fn solve_with(scores: &Scores, energy: &dyn Energy, options: &MatchOptions, run: &Run) -> Result<Posterior> {
    if options.best.is_some() {
        return Err(Error::Options("`--best` requires pairwise weights, with no higher-order terms".into()));
    }
    let scores = &*resolve_weights(scores, options, run)?;
    // Higher-order terms can make any edge likely.
    let problem = CanonicalProblem::new(scores, options, EdgeFilter::All, run)?;
    check_method(options.method, &problem)?;
    let orientation = problem.orientation;
    if orientation.row_count == 0 {
        return solve(scores, options, run);
    }
    let graph = &*problem.log_weights;
    let energy = CanonicalEnergy { terms: energy, orientation };
    let matchings = match options.method {
        Method::Auto => enumerate_matchings(graph, MAX_AUTO_STEPS),
        Method::Exact => Some(enumerate_matchings(graph, MAX_EXACT_STEPS).ok_or_else(|| {
            Error::TooLarge(format!(
                "higher-order terms are summed by enumeration, and {} rows have too many matchings (the limit is \
                 about 10 rows); use `--method auto` or `--method mcmc`",
                graph.row_count()
            ))
        })?),
        _ => None,
    };
    let posterior = match matchings {
        Some(edges) => sum_matchings(scores, &problem, &edges, energy, run)?,
        None => {
            let mut probabilities = graph.with_values(0.0);
            let blocks = vec![problem.to_single_block()];
            let output = sample_blocks(&problem, blocks, Some(energy), options, &mut probabilities, run)?;
            let map_columns = PoolWeights::new(&output.pool, graph, energy, run)?.map_columns;
            let posterior = Posterior::new(scores, EdgeMarginals { orientation, probabilities }, map_columns);
            Posterior { log_partition: Some(problem.map_log_weight), ..posterior }.with_sampling_output(output)
        }
    };
    posterior.with_decision(options, run)
}

/// The exact posterior, given the concatenated `edges` of every matching.
fn sum_matchings(
    scores: &Scores,
    problem: &CanonicalProblem,
    edges: &[u32],
    energy: CanonicalEnergy,
    run: &Run,
) -> Result<Posterior> {
    let graph = &*problem.log_weights;
    let mut pool = MatchingPool {
        rows: (0..graph.row_count() as u32).collect(),
        columns: gather(&graph.columns, edges),
        cumulative_probabilities: Vec::new(),
    };
    let PoolWeights { log_weights, max_log_weight, map_columns } = PoolWeights::new(&pool, graph, energy, run)?;
    let total: f64 = log_weights.iter().map(|log_weight| (log_weight - max_log_weight).exp()).sum();
    let mut probabilities = graph.with_values(0.0);
    let mut cumulative_probability = 0.0;
    for (edges, log_weight) in edges.chunks_exact(graph.row_count()).zip(log_weights) {
        let probability = (log_weight - max_log_weight).exp() / total;
        edges.iter().for_each(|&edge| probabilities.values[edge as usize] += probability);
        cumulative_probability += probability;
        pool.cumulative_probabilities.push(cumulative_probability);
    }
    let log_offset = problem.map_log_weight - gather(&graph.values, &problem.map_edges).iter().sum::<f64>();
    let marginals = EdgeMarginals { orientation: problem.orientation, probabilities };
    let log_partition = Some(log_offset + max_log_weight + total.ln());
    Ok(Posterior { pool, log_partition, ..Posterior::new(scores, marginals, map_columns) })
}

/// The log weight of each matching in a pool, including its energy, and the heaviest matching.
struct PoolWeights {
    log_weights: Vec<f64>,
    max_log_weight: f64,
    map_columns: Vec<u32>,
}

impl PoolWeights {
    fn new(pool: &MatchingPool, graph: &CsrMatrix, energy: CanonicalEnergy, run: &Run) -> Result<Self> {
        let compute_log_weight = |columns: &[u32]| {
            run.check_cancelled()?;
            let edges = columns.iter().enumerate().filter_map(|(row, &column)| graph.find_edge(row, column));
            Ok(edges.map(|edge| graph.values[edge]).sum::<f64>() - energy.evaluate(columns.iter().copied()))
        };
        let log_weights: Vec<f64> = pool.matchings().map(compute_log_weight).collect::<Result<_>>()?;
        match pool.matchings().zip(&log_weights).max_by(|a, b| a.1.total_cmp(b.1)) {
            Some((columns, &max_log_weight)) if max_log_weight.is_finite() => {
                Ok(Self { log_weights, max_log_weight, map_columns: columns.to_vec() })
            }
            _ => Err(Error::Infeasible("the higher-order terms are infinite or NaN for every matching tried".into())),
        }
    }
}

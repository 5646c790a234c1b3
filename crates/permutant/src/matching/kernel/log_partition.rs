//! The log partition function of a sampled block, by bridge sampling (Bennett, 1976; Meng and Wong, 1996).
//!
//! The bridge joins the chains' draws to a sequential importance sampler on the balanced weights (Beichl and Sullivan,
//! 1999), whose density is normalised. On a large block the two barely overlap. Then each still bounds the result from
//! one side, and the estimate is the midpoint of the bounds, with half their distance as its error.

use itertools::Itertools;
use rand::RngExt;
use rayon::prelude::*;

use crate::matching::block::Block;
use crate::matching::energy::CanonicalEnergy;
use crate::matching::problem::CanonicalProblem;
use crate::math::log_space::log_sum_exp;
use crate::{Result, Run};

/// The draws from each distribution visit about this many edges, within the following limits on their number.
const EDGE_VISIT_BUDGET: usize = 2_000_000;
const MIN_DRAW_COUNT: usize = 8;
const MAX_DRAW_COUNT: usize = 256;
/// The bridge is used only if it has at least this effective number of draws.
const MIN_OVERLAP: f64 = 4.0;

/// The log of a block's total weight over the weight of its MAP matching.
#[derive(Clone, Copy, Default)]
pub struct LogPartitionEstimate {
    pub value: f64,
    pub error: f64,
}

/// A balanced block, with what importance sampling needs of it.
pub struct ImportanceSampler<'a> {
    block: &'a Block,
    energy: Option<CanonicalEnergy<'a>>,
    /// The log weight of each edge, minus that of its row's MAP edge.
    log_weights: Vec<f64>,
    /// The balanced weight of each edge, over the weight that later rows and staying free have in its column.
    proposal_weights: Vec<f64>,
}

impl<'a> ImportanceSampler<'a> {
    pub fn new(problem: &CanonicalProblem, block: &'a Block, energy: Option<CanonicalEnergy<'a>>) -> Self {
        let graph = &block.weights;
        let free_count = block.free_column_count() as f64;
        let mut later_weights = block.free_weights.iter().map(|weight| weight * free_count + 1e-12).collect_vec();
        let mut proposal_weights = vec![0.0; graph.len()];
        for edge in (0..graph.len()).rev() {
            let later_weight = &mut later_weights[graph.columns[edge] as usize];
            proposal_weights[edge] = graph.values[edge] / *later_weight;
            *later_weight += graph.values[edge];
        }
        let get_log_weight = |edge: u32| problem.log_weights.values[edge as usize];
        let log_weights = graph.entries().zip(&block.edges).map(|((row, ..), &edge)| {
            get_log_weight(edge) - get_log_weight(problem.map_edges[block.rows[row as usize] as usize])
        });
        Self { block, energy, log_weights: log_weights.collect(), proposal_weights }
    }

    /// The log importance weight of the matching in which `select_edge(row, free edges, their total weight)` gives each
    /// row's edge. It is minus infinity if a row has no free column.
    fn trace(&self, mut select_edge: impl FnMut(usize, &[usize], f64) -> usize) -> f64 {
        let graph = &self.block.weights;
        let mut is_free = vec![true; graph.column_count];
        let mut free_edges = Vec::new();
        let mut columns = Vec::with_capacity(graph.row_count());
        let mut log_weight = 0.0;
        for row in 0..graph.row_count() {
            free_edges.clear();
            free_edges.extend(graph.edges(row).filter(|&edge| is_free[graph.columns[edge] as usize]));
            if free_edges.is_empty() {
                return f64::NEG_INFINITY;
            }
            let total: f64 = free_edges.iter().map(|&edge| self.proposal_weights[edge]).sum();
            let edge = select_edge(row, &free_edges, total);
            is_free[graph.columns[edge] as usize] = false;
            columns.push(graph.columns[edge]);
            log_weight += self.log_weights[edge] + (total / self.proposal_weights[edge]).ln();
        }
        log_weight - self.energy.map_or(0.0, |energy| energy.evaluate(columns))
    }

    /// The estimate from the block's columns in the chains' `draws`, and the `marginals` of its edges and free columns.
    pub fn estimate(&self, draws: &[&[u32]], marginals: &[f64], run: &Run) -> Result<LogPartitionEstimate> {
        let graph = &self.block.weights;
        let count = (EDGE_VISIT_BUDGET / graph.len()).clamp(MIN_DRAW_COUNT, MAX_DRAW_COUNT).min(draws.len());
        let trace_both = |index: usize| {
            let rng = &mut run.random(index as u64);
            let proposal_log_weight = self.trace(|_, edges, total| {
                let mut remainder = rng.random::<f64>() * total;
                let selected = edges.iter().find_or_last(|&&edge| {
                    remainder -= self.proposal_weights[edge];
                    remainder < 0.0
                });
                *selected.expect("the row has a free column")
            });
            let draw = draws[(2 * index + 1) * draws.len() / (2 * count)];
            let posterior_log_weight =
                self.trace(|row, _, _| graph.find_edge(row, draw[row]).expect("a draw uses allowed pairs"));
            run.check_cancelled().map(|()| (proposal_log_weight, posterior_log_weight))
        };
        let (proposal, posterior): (Vec<f64>, Vec<f64>) =
            (0..count).into_par_iter().map(trace_both).collect::<Result<_>>()?;

        let log_count = (count as f64).ln();
        let upper = log_count - log_sum_exp(&posterior.iter().map(|log_weight| -log_weight).collect_vec());
        let lower = (log_sum_exp(&proposal) - log_count).max(self.compute_lower_bound(draws[0], marginals));
        // The root of Bennett's equation: in expectation, half of all the draws came from the posterior.
        let list_responsibilities = |log_total: f64| {
            proposal.iter().chain(&posterior).map(move |log_weight| 1.0 / (1.0 + (log_total - log_weight).exp()))
        };
        let mut bracket = [lower.min(upper) - 10.0, lower.max(upper) + 10.0];
        for _ in 0..60 {
            let middle = bracket[0].midpoint(bracket[1]);
            bracket[usize::from(list_responsibilities(middle).sum::<f64>() < count as f64)] = middle;
        }
        let overlap: f64 = list_responsibilities(bracket[0]).map(|p| p * (1.0 - p)).sum();
        if overlap >= MIN_OVERLAP {
            // The asymptotic variance, which is floored since the chains' draws are not quite independent.
            let variance = (overlap.recip() - 2.0 / count as f64).max(0.0) + (count as f64).powi(-2);
            return Ok(LogPartitionEstimate { value: bracket[0], error: variance.sqrt() });
        }
        Ok(LogPartitionEstimate { value: lower.midpoint(upper), error: 1.0 + (upper - lower).abs() / 2.0 })
    }

    /// The negative Bethe free energy, which is a lower bound at any feasible marginals (Gurvits, 2011; Lelarge, 2017).
    /// With higher-order terms, the log weight of `draw`.
    fn compute_lower_bound(&self, draw: &[u32], marginals: &[f64]) -> f64 {
        if let Some(energy) = self.energy {
            let edges = draw.iter().enumerate().filter_map(|(row, &column)| self.block.weights.find_edge(row, column));
            return edges.map(|edge| self.log_weights[edge]).sum::<f64>() - energy.evaluate(draw.iter().copied());
        }
        let x_log_x = |x: f64| if x > 0.0 { x * x.ln() } else { 0.0 };
        let (edges, free_columns) = marginals.split_at(self.log_weights.len());
        let edge_terms =
            edges.iter().zip(&self.log_weights).map(|(&p, log_weight)| p * log_weight - x_log_x(p) + x_log_x(1.0 - p));
        (edge_terms.sum::<f64>() - free_columns.iter().copied().map(x_log_x).sum::<f64>()).max(0.0)
    }
}

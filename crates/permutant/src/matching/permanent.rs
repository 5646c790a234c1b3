//! Exact sums over permutations, with no labels and no decision.

use super::exact::{ExactPlan, PlannedBlock};
use super::model::resolve_weights;
use super::options::MatchOptions;
use super::problem::{CanonicalProblem, EdgeFilter};
use super::scores::Scores;
use crate::math::simd;
use crate::{Error, Random, Result, Run, Square};

/// The log of the total weight of all matchings: for a square matrix, its log permanent.
///
/// It is minus infinity if no matching exists. Of the `options`, only those that determine the weights apply.
pub fn log_permanent(scores: &Scores, options: &MatchOptions, run: &Run) -> Result<f64> {
    match CanonicalProblem::new(&*resolve_weights(scores, options, run)?, options, EdgeFilter::Significant, run) {
        Ok(problem) => Permanent::from_problem(&problem)?.compute_log_total(run),
        Err(Error::Infeasible(_)) => Ok(f64::NEG_INFINITY),
        Err(error) => Err(error),
    }
}

/// The distribution over permutations in which matching row `i` to column `j` adds `log_weights[i][j]` to the log
/// weight.
pub struct Permanent {
    map_columns: Vec<u32>,
    map_log_weight: f64,
    blocks: Vec<PlannedBlock>,
}

impl Permanent {
    /// Plans the sums, which is fast. Fails with [`Error::TooLarge`] if they are intractable.
    pub fn new(log_weights: &Square, run: &Run) -> Result<Self> {
        let scores = Scores::from_square(log_weights)?;
        Self::from_problem(&CanonicalProblem::new(&scores, &MatchOptions::default(), EdgeFilter::Significant, run)?)
    }

    fn from_problem(problem: &CanonicalProblem) -> Result<Self> {
        let plan_block = |block| Ok(PlannedBlock { plan: ExactPlan::require(&block)?, block });
        Ok(Self {
            map_columns: problem.map_columns().collect(),
            map_log_weight: problem.map_log_weight,
            blocks: problem.split_into_blocks().into_iter().map(plan_block).collect::<Result<_>>()?,
        })
    }

    /// A machine-independent estimate of the time of [`compute_marginals`](Self::compute_marginals) on one thread.
    pub fn estimate_seconds(&self) -> f64 {
        self.blocks.iter().map(|planned| planned.plan.seconds()).sum()
    }

    /// The log of the total weight.
    pub fn compute_log_total(&self, run: &Run) -> Result<f64> {
        self.blocks.iter().try_fold(self.map_log_weight, |sum, PlannedBlock { block, plan }| {
            Ok(sum + plan.compute_log_total(block, simd::selected_level(), run)?)
        })
    }

    /// The log of the total weight, and the probability of each row and column.
    pub fn compute_marginals(&self, run: &Run) -> Result<(f64, Square)> {
        let mut log_total = self.map_log_weight;
        let mut matrix =
            Square::from_fn(self.map_columns.len(), |row, column| f64::from(self.map_columns[row] == column as u32));
        for PlannedBlock { block, plan } in &self.blocks {
            let marginals = plan.compute_marginals(block, simd::selected_level(), run)?;
            log_total += marginals.log_total;
            for ((row, column, _), probability) in block.weights.entries().zip(marginals.probabilities) {
                matrix[block.rows[row as usize] as usize][block.columns[column as usize] as usize] = probability;
            }
        }
        Ok((log_total, matrix))
    }

    /// Independent exact draws of each row's column.
    pub fn sample_permutations(&self, count: usize, rng: &mut Random, run: &Run) -> Result<Vec<Vec<u32>>> {
        let mut draws = vec![self.map_columns.clone(); count];
        for PlannedBlock { block, plan } in &self.blocks {
            plan.fill_draws(block, &mut draws, rng, run)?;
        }
        Ok(draws)
    }
}

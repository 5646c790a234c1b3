//! The choice of exact engine for a block, and its execution.

use fearless_simd::Level;
use rand::SeedableRng;
use rayon::prelude::*;

use super::elimination::VariableElimination;
use super::glynn;
use super::huber_law::HuberLawSampler;
use super::tree_decomposition::TreeDecomposition;
use crate::matching::block::Block;
use crate::math::simd;
use crate::{Error, Random, Result, Run, Square};

/// The largest estimated time of a tractable plan.
const MAX_SECONDS: f64 = 600.0;

/// The engine that sums a block.
pub enum ExactPlan {
    Glynn { seconds: f64 },
    Elimination(TreeDecomposition),
}

/// A block with its plan.
pub struct PlannedBlock {
    pub block: Block,
    pub plan: ExactPlan,
}

/// The exact sums of a block.
pub struct BlockMarginals {
    /// The log of the total weight.
    pub log_total: f64,
    /// The probability of each edge.
    pub probabilities: Vec<f64>,
}

impl ExactPlan {
    /// The fastest plan, if any is tractable.
    pub fn new(block: &Block) -> Option<Self> {
        let size = block.columns.len();
        let glynn = glynn::SUPPORTED_SIZES.contains(&size).then(|| Self::Glynn {
            seconds: 1e-9 * (20.0 * (size * size) as f64 + 0.1 * size as f64 * (1u64 << size) as f64),
        });
        let tree = TreeDecomposition::find_cheapest(block, glynn.as_ref().map_or(f64::INFINITY, Self::seconds));
        let plans = glynn.into_iter().chain(tree.map(Self::Elimination)).filter(|plan| plan.seconds() <= MAX_SECONDS);
        plans.min_by(|a, b| a.seconds().total_cmp(&b.seconds()))
    }

    /// The fastest plan, or [`Error::TooLarge`].
    pub fn require(block: &Block) -> Result<Self> {
        Self::new(block).ok_or_else(|| {
            Error::TooLarge(format!(
                "{} rows are linked by {} pairs, too densely to sum exactly (a dense block may have up to {}, or \
                 about 20 if they can stay unmatched); use `--method auto` or `--method mcmc`",
                block.rows.len(),
                block.weights.len(),
                glynn::SUPPORTED_SIZES.end()
            ))
        })
    }

    /// A machine-independent estimate of the time that all marginals take on one thread.
    pub fn seconds(&self) -> f64 {
        match self {
            Self::Glynn { seconds } => *seconds,
            Self::Elimination(tree) => tree.seconds,
        }
    }

    /// The log of the block's total weight.
    pub fn compute_log_total(&self, block: &Block, level: Level, run: &Run) -> Result<f64> {
        match self {
            Self::Elimination(tree) => Ok(VariableElimination::new(tree, level, run)?.log_total),
            Self::Glynn { .. } => {
                let BalancedMatrix { matrix, log_scale } = BalancedMatrix::new(block);
                Ok(glynn::compute_permanent(&matrix, level, run)?.ln() + log_scale)
            }
        }
    }

    pub fn compute_marginals(&self, block: &Block, level: Level, run: &Run) -> Result<BlockMarginals> {
        match self {
            Self::Elimination(tree) => {
                let elimination = VariableElimination::new(tree, level, run)?;
                let log_total = elimination.log_total;
                Ok(BlockMarginals {
                    log_total,
                    probabilities: elimination.compute_marginals(block.weights.len(), run)?,
                })
            }
            Self::Glynn { .. } => {
                let BalancedMatrix { matrix, log_scale } = BalancedMatrix::new(block);
                let minors = glynn::compute_minors(&matrix, level, run)?;
                let permanent: f64 = matrix[0].iter().zip(&minors[0]).map(|(entry, minor)| entry * minor).sum();
                let probabilities = block.weights.entries().map(|(row, column, _)| {
                    let [row, column] = [row as usize, column as usize];
                    f64::max(matrix[row][column] * minors[row][column] / permanent, 0.0)
                });
                Ok(BlockMarginals { log_total: permanent.ln() + log_scale, probabilities: probabilities.collect() })
            }
        }
    }

    /// Writes an independent exact draw of the block into each of `draws`, which hold canonical columns.
    pub fn fill_draws(&self, block: &Block, draws: &mut [Vec<u32>], rng: &mut Random, run: &Run) -> Result<()> {
        let write_pair = |draw: &mut [u32], row: usize, column: u32| {
            draw[block.rows[row] as usize] = block.columns[column as usize];
        };
        match self {
            Self::Elimination(tree) => {
                let entries: Vec<_> = block.weights.entries().collect();
                let draw_count = draws.len();
                let write_edge = |draw_index: usize, edge: u32| {
                    let (row, column, _) = entries[edge as usize];
                    write_pair(&mut draws[draw_index], row as usize, column);
                };
                VariableElimination::new(tree, simd::selected_level(), run)?.sample(draw_count, write_edge, rng, run)
            }
            Self::Glynn { .. } => {
                let sampler = HuberLawSampler::new(&BalancedMatrix::new(block).matrix);
                let streams = Vec::from_fn(draws.len(), |_| Random::from_rng(rng));
                draws.par_iter_mut().zip(streams).with_min_len(8).try_for_each(|(draw, mut rng)| {
                    let mut columns: Vec<u32> = (0..block.columns.len() as u32).collect();
                    while !(0..1000).any(|_| sampler.try_sample(&mut columns, &mut rng)) {
                        run.check_cancelled()?;
                    }
                    (0..block.rows.len()).for_each(|row| write_pair(draw, row, columns[row]));
                    run.check_cancelled()
                })
            }
        }
    }
}

/// A block as a nearly doubly stochastic matrix.
struct BalancedMatrix {
    matrix: Square,
    /// The block's log total minus the matrix's log permanent.
    log_scale: f64,
}

impl BalancedMatrix {
    fn new(block: &Block) -> Self {
        let mut block = block.clone();
        let log_scale = block.balance().log_scale;
        // The padding rows are identical, so the permanent counts each matching once for each permutation of them.
        let log_factorial: f64 = (2..=block.free_column_count()).map(|factor| (factor as f64).ln()).sum();
        Self { matrix: block.to_padded_matrix(), log_scale: log_scale - log_factorial }
    }
}

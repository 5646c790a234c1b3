//! A move as a [`Kernel`]: its sweep, its tuning, and the marginals that it estimates.

use rand::RngExt;

use super::alternating_path::{AlternatingPathMove, choose_window_row_count};
use super::chain_flip::ChainFlipMove;
use super::forest::{ForestGibbsMove, NodeState};
use super::gibbs::BlockGibbsMove;
use super::partition::RecursivePartitionMove;
use super::proposal::MatchingMove;
use super::sequential::SequentialMove;
use super::state::{MatchingState, TemperedTarget};
use crate::matching::block::{Block, NO_INDEX};
use crate::matching::options::{MatchOptions, Method};
use crate::matching::problem::{CanonicalProblem, EdgeFilter};
use crate::matching::scores::Scores;
use crate::sampler::Kernel;
use crate::{Error, Random, Result, Run, Square};

/// The fraction of the work that is divided equally among the variants of a move, since an inefficient variant may be
/// the only one that crosses a barrier.
const UNIFORM_WORK_FRACTION: f64 = 0.3;
/// The forest move repays its cost only if a forest holds this fraction of the variance.
const MIN_FOREST_VARIANCE_FRACTION: f64 = 0.9;
/// Beside the forest move, paths are needed only for swaps, and get this fraction of their usual work.
const PATH_WORK_BESIDE_FOREST: f64 = 0.25;
/// Sequential Matching and recursive partitioning store several values for every row and column.
const MAX_DENSE_METHOD_ROW_COUNT: usize = 2_000;

/// Rejects a method that does not support the problem's shape or size.
pub fn check_method(method: Method, problem: &CanonicalProblem) -> Result<()> {
    let row_count = problem.orientation.row_count;
    match method {
        Method::Gibbs | Method::ChainFlip | Method::Partition if problem.log_weights.column_count != row_count => {
            Err(Error::Options(format!(
                "`--method {method}` needs a square problem in which nothing stays unmatched; use `--method mcmc`"
            )))
        }
        Method::Partition | Method::Sequential if row_count > MAX_DENSE_METHOD_ROW_COUNT => {
            Err(Error::TooLarge(format!(
                "`--method {method}` takes up to {MAX_DENSE_METHOD_ROW_COUNT} rows, not {row_count}; use `--method mcmc`"
            )))
        }
        _ => Ok(()),
    }
}

/// A Markov chain over matchings, by any of the sampling [methods](Method).
pub struct MatchingSampler<'a> {
    target: TemperedTarget<'a>,
    transition: Box<dyn MatchingMove>,
    /// A second move, which ends each sweep and estimates the marginals.
    forest: Option<ForestGibbsMove>,
    /// The work that `transition` does in a sweep.
    work_per_sweep: f64,
    /// The index of its first marginal, among those of all blocks.
    pub(super) marginal_offset: usize,
    pub(super) rows_per_monitor: usize,
}

/// One chain of a [`MatchingSampler`].
pub struct MatchingChain {
    state: MatchingState,
    variants: Vec<VariantStatistics>,
    sweep_count: usize,
    forest_scratch: Vec<NodeState>,
}

/// The cumulative cost and effect of one variant of a move, and its tuned frequency.
#[derive(Clone, Copy, Default)]
struct VariantStatistics {
    proposal_count: f64,
    work: f64,
    change_count: f64,
    proposals_per_sweep: f64,
}

impl<'a> MatchingSampler<'a> {
    /// The chain over permutations in which matching row `i` to column `j` adds `log_weights[i][j]` to the log weight.
    ///
    /// Of the `options`, only the method and the temperature apply.
    pub fn new(log_weights: &Square, options: &MatchOptions, run: &Run) -> Result<Self> {
        options.validate()?;
        let scores = Scores::from_square(log_weights)?;
        let problem = CanonicalProblem::new(&scores, &MatchOptions::default(), EdgeFilter::All, run)?;
        check_method(options.method, &problem)?;
        Ok(Self::from_target(TemperedTarget::new(&problem.to_single_block(), None, 1.0), options))
    }

    /// Arranges the kernel's estimates by row and column.
    pub fn to_matrix(&self, marginals: &[f64]) -> Square {
        let mut matrix = Square::zeros(self.target.row_count());
        for ((row, column, _), &marginal) in self.target.block.weights.entries().zip(marginals) {
            matrix[row as usize][column as usize] = marginal;
        }
        matrix
    }

    pub(super) fn from_target(target: TemperedTarget<'a>, options: &MatchOptions) -> Self {
        let transition: Box<dyn MatchingMove> = match options.method {
            Method::Auto | Method::Exact | Method::Mcmc => {
                Box::new(AlternatingPathMove::new(&target, choose_window_row_count(&target.block.weights)))
            }
            Method::Sequential => Box::new(SequentialMove::new(&target.block, options.temperature)),
            Method::Gibbs => Box::new(BlockGibbsMove),
            Method::ChainFlip => Box::new(ChainFlipMove::new(&target.block.weights)),
            Method::Partition => Box::new(RecursivePartitionMove::new(&target.block)),
        };
        let forest = (options.method == Method::Auto && target.energy.is_none())
            .then(|| ForestGibbsMove::new(&target.block, MIN_FOREST_VARIANCE_FRACTION))
            .flatten();
        let work_per_row = if forest.is_some() { PATH_WORK_BESIDE_FOREST } else { 1.0 };
        let work_per_sweep = work_per_row * target.row_count() as f64;
        Self { target, transition, forest, work_per_sweep, marginal_offset: 0, rows_per_monitor: 1 }
    }

    /// A block has one marginal for each edge and then, if columns can be free, one for each column.
    pub(super) fn count_marginals(block: &Block) -> usize {
        block.weights.len() + if block.free_column_count() > 0 { block.columns.len() } else { 0 }
    }

    /// This block's entries for its edges, and for its free columns.
    fn split_marginals<'s>(&self, marginal_sums: &'s mut [f64]) -> (&'s mut [f64], &'s mut [f64]) {
        marginal_sums[self.marginal_offset..self.cells()].split_at_mut(self.target.block.weights.len())
    }

    /// One sweep. The number of proposals is fixed beforehand: stopping after a fixed amount of work would favour the
    /// states that long proposals lead to.
    fn apply_moves(&self, chain: &mut MatchingChain, rng: &mut Random, add_marginal: impl FnMut(u32, f64)) {
        for variant in 0..chain.variants.len() {
            let count = (chain.variants[variant].proposals_per_sweep + rng.random::<f64>()) as usize;
            self.apply_variant(count, variant, chain, rng);
        }
        if let Some(forest) = &self.forest {
            let MatchingChain { state, sweep_count, forest_scratch, .. } = chain;
            forest.update(*sweep_count, &self.target.block, state, forest_scratch, rng, add_marginal);
            *sweep_count += 1;
        }
    }

    fn apply_variant(&self, count: usize, variant: usize, chain: &mut MatchingChain, rng: &mut Random) {
        let work = self.transition.apply_many(count, variant, &self.target, &mut chain.state, rng);
        // Higher-order terms cost far more than proposals do, so with them the unit of work is one evaluation.
        let proposal_cost = if self.target.energy.is_some() { 0.25 } else { 1.0 };
        let statistics = &mut chain.variants[variant];
        statistics.work += proposal_cost * work + std::mem::take(&mut chain.state.evaluation_count) as f64;
        statistics.proposal_count += count as f64;
        statistics.change_count += std::mem::take(&mut chain.state.change_count) as f64;
    }
}

impl Kernel for MatchingSampler<'_> {
    type State = MatchingChain;

    fn start(&self, rng: &mut Random) -> MatchingChain {
        let mut chain = MatchingChain {
            state: MatchingState::new_overdispersed(&self.target, rng),
            variants: vec![VariantStatistics::default(); self.transition.variant_count()],
            sweep_count: 0,
            forest_scratch: Vec::new(),
        };
        for variant in 0..chain.variants.len() {
            while chain.variants[variant].work < self.work_per_sweep {
                self.apply_variant(1, variant, &mut chain, rng);
            }
        }
        self.tune(&mut chain);
        chain
    }

    fn sweep(&self, chain: &mut MatchingChain, rng: &mut Random) {
        self.apply_moves(chain, rng, |_, _| ());
    }

    fn advance(&self, chain: &mut MatchingChain, rng: &mut Random, marginal_sums: &mut [f64]) {
        if self.forest.is_none() {
            self.sweep(chain, rng);
            return self.tally(chain, marginal_sums);
        }
        let (edge_sums, column_sums) = self.split_marginals(marginal_sums);
        column_sums.iter_mut().for_each(|sum| *sum += 1.0);
        self.apply_moves(chain, rng, |edge, probability| {
            edge_sums[edge as usize] += probability;
            column_sums[self.target.column(edge) as usize] -= probability;
        });
    }

    /// Gives most of the work to the variants that change the most rows for each unit of it.
    fn tune(&self, chain: &mut MatchingChain) {
        let get_efficiency = |variant: &VariantStatistics| ((variant.change_count + 1.0) / variant.work).powi(2);
        let total_efficiency: f64 = chain.variants.iter().map(get_efficiency).sum();
        let uniform_fraction = UNIFORM_WORK_FRACTION / chain.variants.len() as f64;
        for variant in &mut chain.variants {
            let fraction =
                uniform_fraction + (1.0 - UNIFORM_WORK_FRACTION) * get_efficiency(variant) / total_efficiency;
            variant.proposals_per_sweep = fraction * self.work_per_sweep * variant.proposal_count / variant.work;
        }
    }

    fn log_weight(&self, chain: &MatchingChain) -> f64 {
        chain.state.compute_pairwise_log_weight(&self.target) - self.target.inverse_temperature * chain.state.energy
    }

    fn draw(&self, chain: &MatchingChain) -> Vec<u32> {
        chain.state.edges.iter().map(|&edge| self.target.column(edge)).collect()
    }

    /// The index of each row's edge within that row.
    fn monitor(&self, chain: &MatchingChain, values: &mut Vec<f32>) {
        let row_count = self.target.row_count();
        let get_index = |row: usize| chain.state.edges[row] as usize - self.target.block.weights.edges(row).start;
        let sum_indices =
            |start: usize| (start..row_count.min(start + self.rows_per_monitor)).map(get_index).sum::<usize>();
        values.extend((0..row_count).step_by(self.rows_per_monitor).map(|start| sum_indices(start) as f32));
    }

    fn cells(&self) -> usize {
        self.marginal_offset + Self::count_marginals(&self.target.block)
    }

    fn tally(&self, chain: &MatchingChain, marginal_sums: &mut [f64]) {
        let (edge_sums, column_sums) = self.split_marginals(marginal_sums);
        chain.state.edges.iter().for_each(|&edge| edge_sums[edge as usize] += 1.0);
        column_sums
            .iter_mut()
            .zip(&chain.state.matched_rows)
            .for_each(|(sum, &row)| *sum += f64::from(row == NO_INDEX));
    }
}

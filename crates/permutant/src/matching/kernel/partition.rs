//! Recursive partitioning (Huber and Law, 2008) as a move. An accepted proposal is an exact draw, and replaces the
//! matching. So a run with too few acceptances fails its diagnostics, and does not hang.

use super::proposal::MatchingMove;
use super::state::{MatchingState, TemperedTarget};
use crate::Random;
use crate::matching::block::Block;
use crate::matching::exact::HuberLawSampler;

/// Most proposals are rejected within a few rows, so a sweep makes many.
const PROPOSALS_PER_SWEEP: usize = 32;

pub struct RecursivePartitionMove(HuberLawSampler);

impl RecursivePartitionMove {
    pub fn new(block: &Block) -> Self {
        Self(HuberLawSampler::new(&block.to_padded_matrix()))
    }
}

impl MatchingMove for RecursivePartitionMove {
    fn apply(&self, _: usize, target: &TemperedTarget, state: &mut MatchingState, rng: &mut Random) -> f64 {
        let mut columns: Vec<u32> = (0..target.row_count() as u32).collect();
        if (0..PROPOSALS_PER_SWEEP).any(|_| self.0.try_sample(&mut columns, rng)) {
            for (row, column) in columns.into_iter().enumerate() {
                let edge = target.block.weights.find_edge(row, column).expect("a draw uses allowed pairs");
                state.assign(row as u32, edge as u32, column);
            }
            state.accept_or_reject(1.0, target, rng);
        }
        target.row_count() as f64
    }
}

//! Chain flipping (Dellaert, Seitz, Thorpe and Thrun, 2003).
//!
//! From a random row, draw a column and continue from that column's row, until a row repeats. The rows on that cycle
//! take the columns that they drew. The *simple* variant is always accepted. The *smart* variant never draws a row's
//! current column, and corrects for that in the acceptance ratio.

use rand::RngExt;

use super::alias::AliasTable;
use super::proposal::{MatchingMove, STEPS_PER_ROW};
use super::state::{MatchingState, TemperedTarget};
use crate::Random;
use crate::matching::categorical::sample_weighted;
use crate::math::csr::CsrMatrix;

pub struct ChainFlipMove(AliasTable);

impl ChainFlipMove {
    pub fn new(weights: &CsrMatrix) -> Self {
        Self(AliasTable::new(weights))
    }

    /// An edge of `row` other than `current_edge`, if it has one.
    fn sample_other_edge(&self, weights: &CsrMatrix, row: u32, current_edge: u32, rng: &mut Random) -> Option<u32> {
        (0..4).map(|_| self.0.sample_edge(weights, row, rng).edge).find(|&edge| edge != current_edge).or_else(|| {
            let edges = weights.edges(row as usize);
            let other_edges = edges.clone().filter(|&edge| edge != current_edge as usize);
            (edges.len() > 1).then(|| sample_weighted(other_edges, |&edge| weights.values[edge], rng) as u32)
        })
    }
}

impl MatchingMove for ChainFlipMove {
    fn variant_count(&self) -> usize {
        2
    }

    fn apply(&self, variant: usize, target: &TemperedTarget, state: &mut MatchingState, rng: &mut Random) -> f64 {
        let weights = &target.block.weights;
        let is_smart = variant == 1;
        let mut path: Vec<(u32, u32)> = Vec::with_capacity(32);
        let mut row = rng.random_range(0..target.row_count() as u32);
        let cycle = loop {
            if let Some(start) = path.iter().position(|&(visited_row, _)| visited_row == row) {
                break &path[start..];
            }
            let edge = match is_smart {
                true => self.sample_other_edge(weights, row, state.edges[row as usize], rng),
                false => Some(self.0.sample_edge(weights, row, rng).edge),
            };
            let Some(edge) = edge else { break &[] };
            path.push((row, edge));
            row = state.matched_rows[target.column(edge) as usize];
        };
        // One minus a weight near 1 would lose its precision.
        let sum_other_weights = |row: u32, excluded: u32| match weights.values[excluded as usize] {
            weight @ ..0.999_999 => 1.0 - weight,
            _ => {
                let edges = weights.edges(row as usize).filter(|&edge| edge != excluded as usize);
                edges.map(|edge| weights.values[edge]).sum()
            }
        };
        let mut ratio = 1.0;
        for &(row, edge) in cycle {
            if is_smart {
                ratio *= sum_other_weights(row, state.edges[row as usize]) / sum_other_weights(row, edge);
            }
            state.assign(row, edge, target.column(edge));
        }
        state.accept_or_reject(ratio, target, rng);
        path.len().max(1) as f64 / STEPS_PER_ROW
    }
}

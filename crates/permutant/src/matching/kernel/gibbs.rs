//! Block Gibbs sampling: the assignment among a few random rows and their columns is redrawn exactly.

use super::proposal::MatchingMove;
use super::state::{MatchingState, TemperedTarget};
use crate::Random;
use crate::matching::categorical::sample_weighted;
use crate::math::subset::members;

/// The number of rows redrawn at once, as in the experiments of Volkovs and Zemel (2012).
const MAX_ROW_COUNT: usize = 7;

pub struct BlockGibbsMove;

impl MatchingMove for BlockGibbsMove {
    fn apply(&self, _: usize, target: &TemperedTarget, state: &mut MatchingState, rng: &mut Random) -> f64 {
        let graph = &target.block.weights;
        let row_count = MAX_ROW_COUNT.min(target.row_count());
        let rows = rand::seq::index::sample(rng, target.row_count(), row_count).into_vec();
        let mut edges = [[0; MAX_ROW_COUNT]; MAX_ROW_COUNT];
        let mut weights = [[0.0; MAX_ROW_COUNT]; MAX_ROW_COUNT];
        for (row_index, &row) in rows.iter().enumerate() {
            for (column_index, &matched_row) in rows.iter().enumerate() {
                if let Some(edge) = graph.find_edge(row, target.column(state.edges[matched_row])) {
                    edges[row_index][column_index] = edge as u32;
                    weights[row_index][column_index] = graph.values[edge];
                }
            }
        }
        // `permanents[set]` is the total weight of matching the first rows to that set of columns.
        let mut permanents = [1.0; 1 << MAX_ROW_COUNT];
        let get_term = |permanents: &[f64], set: usize, last_column: usize| {
            permanents[set ^ 1 << last_column] * weights[set.count_ones() as usize - 1][last_column]
        };
        for set in 1..1 << row_count {
            permanents[set] = members(set).map(|column| get_term(&permanents, set, column)).sum();
        }
        let mut set = (1 << row_count) - 1;
        if permanents[set] > 0.0 {
            for row_index in (0..row_count).rev() {
                let column_index = sample_weighted(members(set), |&column| get_term(&permanents, set, column), rng);
                let edge = edges[row_index][column_index];
                state.assign(rows[row_index] as u32, edge, target.column(edge));
                set ^= 1 << column_index;
            }
            state.accept_or_reject(1.0, target, rng);
        }
        row_count as f64
    }
}

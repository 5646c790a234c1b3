//! The default move: a random alternating path or cycle, as in directed-loop (worm) algorithms for dimer models
//! (Sandvik and Moessner, 2006).
//!
//! A random row releases its column and [draws another](super::reassignment). If that column is matched, its row is
//! displaced and draws next, until a free column is reached. The same steps in reverse undo the move, and the ratio of
//! the two paths' probabilities is that of the edge weights. So a cycle is always accepted, and a path needs only the
//! ratio of the free weights at its ends. On balanced weights no two rows displace each other for long.

use std::ops::Range;

use rand::RngExt;

use super::proposal::{MatchingMove, STEPS_PER_ROW};
use super::reassignment::ReassignmentTable;
use super::state::{MatchingState, TemperedTarget};
use crate::Random;
use crate::matching::block::NO_INDEX;
use crate::math::buffer::prefetch;
use crate::math::csr::CsrMatrix;

/// About this many sparse rows fit in a core's cache.
pub const WINDOW_ROW_COUNT: usize = 2_048;
/// The cost, in steps, of starting from a row that is not in the cache.
const CACHE_MISS_STEPS: usize = 24;

/// The length of the windows in which paths start. A path that ends outside its window is rejected, so a block whose
/// edges are mostly far from the diagonal, as in a random graph, gets a single window.
pub fn choose_window_row_count(weights: &CsrMatrix) -> usize {
    let rows_per_column = weights.row_count() as f64 / weights.column_count as f64;
    let is_local = |&(row, column, _): &(u32, u32, f64)| {
        (f64::from(row) - f64::from(column) * rows_per_column).abs() < (WINDOW_ROW_COUNT / 4) as f64
    };
    if 4 * weights.entries().filter(is_local).count() > 3 * weights.len() {
        WINDOW_ROW_COUNT
    } else {
        weights.row_count()
    }
}

/// Each variant rejects paths beyond a maximum length. That is valid, since the reverse path is as long.
///
/// The last variant starts anywhere. In a large block, the others start in one window of adjacent rows after another.
pub struct AlternatingPathMove {
    reassignments: ReassignmentTable,
    max_lengths: Vec<usize>,
    window_row_count: usize,
}

/// A cyclic range of rows.
#[derive(Clone, Copy)]
struct RowWindow {
    start: u32,
    length: u32,
    row_count: u32,
}

impl RowWindow {
    fn sample_row(self, rng: &mut Random) -> u32 {
        let row = self.start + rng.random_range(0..self.length);
        row.min(row.wrapping_sub(self.row_count))
    }

    fn contains(self, row: u32) -> bool {
        let offset = row.wrapping_sub(self.start);
        offset.min(offset.wrapping_add(self.row_count)) < self.length
    }
}

impl AlternatingPathMove {
    pub fn new(target: &TemperedTarget, window_row_count: usize) -> Self {
        let max_length = (16 * target.row_count()).max(1 << 16);
        // Higher-order terms do not guide the path, and reject most large changes. A length of 2 is a swap.
        let max_lengths = if target.energy.is_some() { vec![2, 6, max_length] } else { vec![32, max_length] };
        Self { reassignments: ReassignmentTable::new(&target.block.weights), max_lengths, window_row_count }
    }

    /// Loads what paths among `rows` will read into the cache. Columns are numbered in step with the rows.
    fn prefetch(&self, rows: Range<usize>, target: &TemperedTarget, state: &MatchingState) {
        let weights = &target.block.weights;
        let edges = weights.edges(rows.start).start..weights.edges(rows.end - 1).end;
        let to_column = |row: usize| row * weights.column_count / target.row_count();
        let columns = to_column(rows.start)..to_column(rows.end);
        prefetch(&weights.columns[edges.clone()]);
        prefetch(&target.block.free_weights[columns.clone()]);
        prefetch(&state.matched_rows[columns]);
        prefetch(&state.edges[rows.clone()]);
        prefetch(&state.accepted_edges[rows.clone()]);
        self.reassignments.prefetch(rows, edges);
    }

    /// Proposes one path from a row in `window`, and returns its length.
    #[inline]
    fn propose_path(
        &self,
        max_length: usize,
        window: RowWindow,
        target: &TemperedTarget,
        state: &mut MatchingState,
        rng: &mut Random,
    ) -> usize {
        let weights = &target.block.weights;
        let free_weights = &target.block.free_weights;
        let mut row = window.sample_row(rng);
        let released_column = target.column(state.edges[row as usize]);
        let mut next = self.reassignments.sample_edge(weights, row, released_column, rng);
        if next.column == released_column {
            return 1;
        }
        state.matched_rows[released_column as usize] = NO_INDEX;
        for length in 1..=max_length {
            let displaced_row = state.assign(row, next.edge, next.column);
            if displaced_row == NO_INDEX {
                // The reverse path starts from the last row, so the window must contain that too.
                let ratio = f64::from(window.contains(row)) * free_weights[released_column as usize]
                    / free_weights[next.column as usize];
                state.accept_or_reject(ratio, target, rng);
                return length;
            }
            row = displaced_row;
            next = self.reassignments.sample_edge(weights, row, next.column, rng);
        }
        // The last displaced row has not moved, but the rejection must restore its column.
        let edge = state.edges[row as usize];
        state.assign(row, edge, target.column(edge));
        state.reject(target);
        max_length
    }
}

impl MatchingMove for AlternatingPathMove {
    fn variant_count(&self) -> usize {
        self.max_lengths.len()
    }

    fn apply(&self, variant: usize, target: &TemperedTarget, state: &mut MatchingState, rng: &mut Random) -> f64 {
        self.apply_many(1, variant, target, state, rng)
    }

    fn apply_many(
        &self,
        count: usize,
        variant: usize,
        target: &TemperedTarget,
        state: &mut MatchingState,
        rng: &mut Random,
    ) -> f64 {
        let row_count = target.row_count();
        let is_local = variant + 1 < self.max_lengths.len();
        let window_count = if is_local { row_count.div_ceil(self.window_row_count) } else { 1 };
        let window_length = row_count.div_ceil(window_count);
        let first_row = rng.random_range(0..row_count);
        let mut step_count = if is_local || row_count <= self.window_row_count { 0 } else { CACHE_MISS_STEPS * count };
        for index in 0..window_count {
            let start = (first_row + index * window_length) % row_count;
            let window = RowWindow { start: start as u32, length: window_length as u32, row_count: row_count as u32 };
            if window_count > 1 && count > row_count / 8 {
                self.prefetch(start..row_count.min(start + window_length), target, state);
            }
            for _ in 0..(count + index) / window_count {
                step_count += self.propose_path(self.max_lengths[variant], window, target, state, rng);
            }
        }
        step_count as f64 / STEPS_PER_ROW
    }
}

//! Exact rejection sampling from a dense matrix by recursive partitioning (Huber and Law, 2008).
//!
//! With each column scaled to a largest entry of 1, the product over columns of `h(column sum)` bounds the permanent,
//! and the bounds after a row's choices sum to at most the bound before. So each row chooses in proportion to those
//! bounds, the slack is the probability of rejection, and an accepted permutation is an exact draw.

use std::f64::consts::E;

use rand::RngExt;

use crate::{Random, Square};

/// The factor `h` of a column with this sum.
fn compute_column_bound(sum: f64) -> f64 {
    (if sum >= 1.0 { sum + 0.5 * sum.ln() + E - 1.0 } else { 1.0 + (E - 1.0) * sum }) / E
}

/// How one entry changes the bound when its row is removed.
#[derive(Clone, Copy, Default)]
struct BoundUpdate {
    /// The column's factor without the row, over its factor with it.
    ratio: f64,
    /// The entry, over the column's factor without the row.
    weight: f64,
}

/// The precomputed bounds of one matrix.
pub struct HuberLawSampler {
    updates: Square<BoundUpdate>,
}

impl HuberLawSampler {
    /// The bounds are tightest if `matrix` is balanced.
    pub fn new(matrix: &Square) -> Self {
        let mut updates = Square::zeros(matrix.size());
        for column in 0..matrix.size() {
            let max_entry = matrix.rows().map(|row| row[column]).fold(0.0, f64::max);
            let mut suffix_sum = 0.0;
            for row in (0..matrix.size()).rev() {
                let entry = matrix[row][column] / max_entry;
                let bound = compute_column_bound(suffix_sum);
                suffix_sum += entry;
                updates[row][column] =
                    BoundUpdate { ratio: bound / compute_column_bound(suffix_sum), weight: entry / bound };
            }
        }
        Self { updates }
    }

    /// Makes one proposal, by permuting `columns`. If it is accepted, they hold each row's column.
    pub fn try_sample(&self, columns: &mut [u32], rng: &mut Random) -> bool {
        for (row, updates) in self.updates.rows().enumerate() {
            let free_columns = &mut columns[row..];
            let ratio: f64 = free_columns.iter().map(|&column| updates[column as usize].ratio).product();
            let mut remainder = rng.random::<f64>() / ratio;
            let selected = free_columns.iter().position(|&column| {
                remainder -= updates[column as usize].weight;
                remainder < 0.0
            });
            let Some(index) = selected else { return false };
            free_columns.swap(0, index);
        }
        true
    }
}

//! Stored matchings, from which posterior draws are taken.

use rand::RngExt;

use crate::Random;

/// Sampled or enumerated matchings of a subset of the canonical rows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct MatchingPool {
    pub rows: Vec<u32>,
    /// The columns of those rows in each matching, concatenated.
    pub columns: Vec<u32>,
    /// The cumulative distribution of enumerated matchings. Empty if they were sampled.
    pub cumulative_probabilities: Vec<f64>,
}

impl MatchingPool {
    pub fn matchings(&self) -> std::slice::ChunksExact<'_, u32> {
        self.columns.chunks_exact(self.rows.len().max(1))
    }

    /// Overwrites the pool's rows in each of `draws`: with evenly spaced sampled matchings, or with independent draws
    /// of enumerated ones.
    pub fn fill_draws(&self, draws: &mut [Vec<u32>], rng: &mut Random) {
        let draw_count = draws.len();
        for (draw_index, draw) in draws.iter_mut().enumerate() {
            let index = match self.cumulative_probabilities.last() {
                None => draw_index * self.matchings().len() / draw_count,
                Some(total) => {
                    let quantile = rng.random::<f64>() * total;
                    self.cumulative_probabilities.partition_point(|&sum| sum <= quantile)
                }
            };
            for (&row, &column) in self.rows.iter().zip(&self.columns[index * self.rows.len()..]) {
                draw[row as usize] = column;
            }
        }
    }
}

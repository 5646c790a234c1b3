//! Equal-tailed credible intervals.

use serde::{Deserialize, Serialize};

use crate::sampler::statistics::mean;

/// A posterior mean with its equal-tailed credible interval, by default of 90%.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The posterior mean.
    pub mean: f64,
    /// The lower quantile.
    pub low: f64,
    /// The upper quantile.
    pub high: f64,
}

impl Interval {
    /// From at least one draw.
    pub(crate) fn from_draws(mut draws: Vec<f64>, level: f64) -> Self {
        draws.sort_unstable_by(f64::total_cmp);
        let tail_count = (draws.len() as f64 * Self::tail_probability(level) + 1e-9) as usize;
        Self { mean: mean(&draws), low: draws[tail_count], high: draws[draws.len() - 1 - tail_count] }
    }

    /// The probability below an interval, rounded so that a level of 0.9 gives exactly 0.05.
    pub(crate) fn tail_probability(level: f64) -> f64 {
        ((1.0 - level) / 2.0 * 1e12).round() / 1e12
    }
}

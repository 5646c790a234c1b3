//! Arithmetic on the logarithms of weights.

use rand::RngExt;

use crate::Random;

/// ln(exp(a) + exp(b)).
#[inline(always)]
pub(crate) fn log_add_exp(a: f64, b: f64) -> f64 {
    let (high, low) = if a > b { (a, b) } else { (b, a) };
    if low - high > -40.0 { high + (low - high).exp().ln_1p() } else { high }
}

/// ln of the sum of the exponentials.
pub(crate) fn log_sum_exp(logs: &[f64]) -> f64 {
    let high = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if high.is_finite() { high + logs.iter().map(|log| (log - high).exp()).sum::<f64>().ln() } else { high }
}

/// ln of the probability that has these log odds.
pub(crate) fn log_sigmoid(log_odds: f64) -> f64 {
    -log_add_exp(0.0, -log_odds)
}

/// An index, drawn in proportion to the exponentials of `logs`, which it overwrites.
pub(crate) fn sample_categorical(logs: &mut [f64], random: &mut Random) -> usize {
    let high = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let mut total = 0.0;
    for log in &mut *logs {
        total += if *log - high > -40.0 { (*log - high).exp() } else { 0.0 };
        *log = total;
    }
    let target = total * random.random::<f64>();
    logs.partition_point(|&sum| sum <= target).min(logs.len() - 1)
}

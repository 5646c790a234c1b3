//! The logistic function and its logarithm, without branches or library calls, so that loops over them vectorise.

use std::f64::consts::{LN_2, LOG2_E};

/// The probabilities of a binary outcome, each to full relative precision.
#[derive(Debug, Clone, Copy)]
pub struct Logistic {
    pub win: f64,
    pub loss: f64,
    /// -ln of the larger of the two.
    pub favourite_surprisal: f64,
}

impl Logistic {
    #[inline(always)]
    pub fn new(log_odds: f64) -> Self {
        let odds = compute_exp_negative(log_odds.abs());
        let larger = 1.0 / (1.0 + odds);
        let smaller = odds * larger;
        Self {
            win: if log_odds > 0.0 { larger } else { smaller },
            loss: if log_odds > 0.0 { smaller } else { larger },
            favourite_surprisal: compute_ln_1p(odds),
        }
    }

    /// The variance of the outcome.
    #[inline(always)]
    pub fn variance(self) -> f64 {
        self.win * self.loss
    }
}

#[inline(always)]
fn evaluate_polynomial<const N: usize>(coefficients: [f64; N], x: f64) -> f64 {
    let mut sum = coefficients[N - 1];
    for index in (0..N - 1).rev() {
        sum = sum * x + coefficients[index];
    }
    sum
}

/// exp(-x) for x ≥ 0, as a power of 2 times a Taylor polynomial.
#[inline(always)]
fn compute_exp_negative(x: f64) -> f64 {
    /// Adding this rounds to an integer, which is left in the low bits.
    const ROUNDING_OFFSET: f64 = (3u64 << 51) as f64;
    const INVERSE_FACTORIALS: [f64; 13] = {
        let mut coefficients = [1.0; 13];
        let mut index = 1;
        while index < coefficients.len() {
            coefficients[index] = coefficients[index - 1] / index as f64;
            index += 1;
        }
        coefficients
    };
    let x = if x < 700.0 { x } else { 700.0 };
    let shifted_exponent = ROUNDING_OFFSET - x * LOG2_E;
    let remainder = (ROUNDING_OFFSET - shifted_exponent) * LN_2 - x;
    let power = f64::from_bits(shifted_exponent.to_bits().wrapping_add(1023) << 52);
    power * evaluate_polynomial(INVERSE_FACTORIALS, remainder)
}

/// ln(1 + x) for x in [0, 1], as the series of 2 artanh(x / (2 + x)).
#[inline(always)]
fn compute_ln_1p(x: f64) -> f64 {
    const COEFFICIENTS: [f64; 15] = {
        let mut coefficients = [0.0; 15];
        let mut index = 0;
        while index < coefficients.len() {
            coefficients[index] = 2.0 / (2 * index + 1) as f64;
            index += 1;
        }
        coefficients
    };
    let ratio = x / (2.0 + x);
    ratio * evaluate_polynomial(COEFFICIENTS, ratio * ratio)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_polynomials_match_the_standard_library() {
        for log_odds in (-6000..=6000).map(|step| f64::from(step).powi(3) / 4e8) {
            let actual = Logistic::new(log_odds);
            let expected =
                [1.0 / (1.0 + (-log_odds).exp()), 1.0 / (1.0 + log_odds.exp()), (-log_odds.abs()).exp().ln_1p()];
            for (actual, expected) in [actual.win, actual.loss, actual.favourite_surprisal].into_iter().zip(expected) {
                assert!((actual / expected - 1.0).abs() < 1e-13, "{log_odds}: {actual} is not {expected}");
            }
        }
    }
}

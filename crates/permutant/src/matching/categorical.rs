//! Sampling from a categorical distribution that is given as an iterator.

use itertools::Itertools;
use rand::RngExt;

use crate::Random;

/// One of `outcomes`, with probability proportional to its weight. At least one weight must be positive.
pub(super) fn sample_weighted<T>(
    outcomes: impl Iterator<Item = T> + Clone,
    get_weight: impl Fn(&T) -> f64,
    rng: &mut Random,
) -> T {
    let weighted = outcomes.map(|outcome| (get_weight(&outcome), outcome)).filter(|(weight, _)| *weight > 0.0);
    let mut remainder = rng.random::<f64>() * weighted.clone().map(|(weight, _)| weight).sum::<f64>();
    let selected = weighted.find_or_last(|(weight, _)| {
        remainder -= weight;
        remainder < 0.0
    });
    selected.expect("at least one weight is positive").1
}

//! The split of an expected score into a win, a tie and a loss.
//!
//! As in Davidson (1970), P(tie) = ν √(P(win) P(loss)). Unlike there, the log odds give the expected score
//! p = P(win) + P(tie) / 2, so ν does not change what a rating means.

use std::ops::Range;

use crate::data::Game;

/// P(tie) at expected score p, given `variance` = p (1 - p) and the tie probability between equal items.
pub fn compute_tie_probability(even_tie_probability: f64, variance: f64) -> f64 {
    // The root in [0, 1] of t² = ν² (p - t/2) (1 - p - t/2), where ν = 2 t₀ / (1 - t₀).
    let t0 = even_tie_probability;
    let denominator = t0 + (t0 * t0 + 4.0 * (1.0 - 2.0 * t0) * variance).sqrt();
    if denominator > 0.0 { 4.0 * t0 * variance / denominator } else { 0.0 }
}

/// The tie probability between equal items at which the expected number of ties is the actual one. `variances` gives
/// each game's p (1 - p).
pub fn fit_even_tie_probability<V: Iterator<Item = f64>>(games: &[Game], variances: impl FnOnce() -> V) -> f64 {
    const BIN_COUNT: usize = 256;
    let tie_count: f64 = games.iter().filter(|game| game.score == 0.5).map(|game| game.count).sum();
    if tie_count == 0.0 {
        return 0.0;
    }
    let mut counts = [0.0; BIN_COUNT];
    let mut variance_sums = [0.0; BIN_COUNT];
    for (game, variance) in games.iter().zip(variances()) {
        let bin = ((4.0 * variance * BIN_COUNT as f64) as usize).min(BIN_COUNT - 1);
        counts[bin] += game.count;
        variance_sums[bin] += game.count * variance;
    }
    let count_expected_ties = |even_tie_probability: f64| -> f64 {
        let bins = counts.iter().zip(variance_sums).filter(|(count, _)| **count > 0.0);
        bins.map(|(count, sum)| count * compute_tie_probability(even_tie_probability, sum / count)).sum()
    };
    bisect(0.0..1.0, |probability| count_expected_ties(probability) < tie_count)
}

/// The point in `range` at which `is_below` turns false.
pub fn bisect(mut range: Range<f64>, is_below: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..50 {
        let middle = range.start.midpoint(range.end);
        *if is_below(middle) { &mut range.start } else { &mut range.end } = middle;
    }
    range.start
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tie_probabilities_satisfy_davidsons_relation() {
        for (t0, p) in itertools::iproduct!([0.0, 0.1, 0.5, 0.9], [0.0, 0.01, 0.3, 0.5, 0.8]) {
            let tie = compute_tie_probability(t0, p * (1.0 - p));
            let expected = 2.0 * t0 / (1.0 - t0) * ((p - tie / 2.0) * (1.0 - p - tie / 2.0)).sqrt();
            assert!((tie - expected).abs() < 1e-9, "{t0}, {p}: {tie} is not {expected}");
        }
    }

    #[test]
    fn between_equal_items_the_fit_is_the_fraction_of_ties() {
        let games =
            [(0.5, 3.0), (1.0, 7.0)].map(|(score, count)| Game { first: 0, second: 1, score, has_sides: false, count });
        assert!((fit_even_tie_probability(&games, || std::iter::repeat(0.25)) - 0.3).abs() < 1e-9);
    }
}

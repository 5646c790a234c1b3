//! Spearman's footrule: the sum of the absolute differences in rank.

use super::{Decomposition, LogNormalizer, PermutationDistance, PositionCost};
use crate::Profile;

pub struct FootruleDistance;

impl PermutationDistance for FootruleDistance {
    fn name(&self) -> &'static str {
        "footrule distance"
    }

    fn decomposition(&self) -> Decomposition {
        Decomposition::Positional(&Self)
    }

    fn create_normalizer(&self, profile: &Profile) -> Option<LogNormalizer> {
        Some(super::normalize_complete_ballots(profile, compute_log_partition))
    }
}

impl PositionCost for FootruleDistance {
    fn compute_cost(&self, rank: usize, other_rank: usize) -> f64 {
        rank.abs_diff(other_rank) as f64
    }

    fn convert_weights_to_costs(&self, weights: &mut [f64]) {
        let total: f64 = weights.iter().sum();
        let mut cost = super::compute_first_cost(self, weights);
        let mut cumulative_weight = 0.0;
        for entry in weights {
            cumulative_weight += std::mem::replace(entry, cost);
            cost += 2.0 * cumulative_weight - total;
        }
    }
}

/// ln of the sum of phi^distance, as a sum over weighted Motzkin paths. If h items cross the gap between two ranks
/// rightwards, h cross it leftwards, which adds 2h. The next rank increments h in one way, preserves it in 2h + 1, or
/// decrements it in h². The symmetrised recurrence only has to run to the middle rank.
fn compute_log_partition(item_count: usize, concentration: f64) -> f64 {
    let factors = Vec::from_fn(item_count / 2 + 3, |height| (-concentration * height as f64).exp());
    let advance_paths = |weights: &[f64]| {
        let leave = |height: usize| weights.get(height).map_or(0.0, |weight| weight * factors[height]);
        Vec::from_fn(weights.len() + 1, |h| {
            let sum =
                h as f64 * leave(h.wrapping_sub(1)) + (2 * h + 1) as f64 * leave(h) + (h + 1) as f64 * leave(h + 1);
            sum * factors[h]
        })
    };
    let mut weights = vec![1.0];
    let mut log_scale = 0.0;
    for _ in 0..item_count / 2 {
        weights = advance_paths(&weights);
        let max_weight = weights.iter().copied().fold(0.0, f64::max);
        weights.iter_mut().for_each(|weight| *weight /= max_weight);
        weights.truncate(weights.iter().rposition(|&weight| weight > 1e-200).map_or(1, |last| last + 1));
        log_scale += max_weight.ln();
    }
    let other_half = if item_count % 2 == 1 { advance_paths(&weights) } else { weights.clone() };
    2.0 * log_scale + weights.iter().zip(other_half).map(|(a, b)| a * b).sum::<f64>().ln()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_partition_function_of_many_items_does_not_overflow() {
        let log_factorial: f64 = (1..=2001).map(|factor| f64::from(factor).ln()).sum();
        assert!((super::compute_log_partition(2001, 0.0) - log_factorial).abs() < 1e-6);
    }
}

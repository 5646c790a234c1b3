//! The Hamming distance: the number of items whose ranks differ.

use super::{Decomposition, LogNormalizer, PermutationDistance, PositionCost};
use crate::Profile;
use crate::math::log_space::log_add_exp;

pub struct HammingDistance;

impl PermutationDistance for HammingDistance {
    fn name(&self) -> &'static str {
        "Hamming distance"
    }

    fn decomposition(&self) -> Decomposition {
        Decomposition::Positional(&Self)
    }

    fn create_normalizer(&self, profile: &Profile) -> Option<LogNormalizer> {
        Some(super::normalize_complete_ballots(profile, compute_log_partition))
    }
}

impl PositionCost for HammingDistance {
    fn compute_cost(&self, rank: usize, other_rank: usize) -> f64 {
        f64::from(rank != other_rank)
    }

    fn convert_weights_to_costs(&self, weights: &mut [f64]) {
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|entry| *entry = total - *entry);
    }
}

/// ln of m! phi^m times the sum over j <= m of (1/phi - 1)^j / j! (Fligner and Verducci 1986).
fn compute_log_partition(item_count: usize, concentration: f64) -> f64 {
    let log_base = concentration.exp_m1().ln();
    let mut log_factorial = 0.0;
    let mut log_sum = 0.0;
    for j in (1..=item_count).map(|j| j as f64) {
        log_factorial += j.ln();
        log_sum = log_add_exp(log_sum, j * log_base - log_factorial);
    }
    log_factorial - item_count as f64 * concentration + log_sum
}

//! Spearman's distance: the sum of the squared differences in rank.

use super::{Decomposition, LogNormalizer, PermutationDistance, PositionCost};
use crate::Profile;

pub struct SpearmanDistance;

impl PermutationDistance for SpearmanDistance {
    fn name(&self) -> &'static str {
        "Spearman distance"
    }

    fn decomposition(&self) -> Decomposition {
        Decomposition::Positional(&Self)
    }

    /// The partition function is a permanent.
    fn create_normalizer(&self, _: &Profile) -> Option<LogNormalizer> {
        None
    }
}

impl PositionCost for SpearmanDistance {
    fn compute_cost(&self, rank: usize, other_rank: usize) -> f64 {
        (rank.abs_diff(other_rank) as f64).powi(2)
    }

    fn convert_weights_to_costs(&self, weights: &mut [f64]) {
        let total: f64 = weights.iter().sum();
        let first_moment: f64 = weights.iter().enumerate().map(|(rank, weight)| weight * rank as f64).sum();
        let mut cost = super::compute_first_cost(self, weights);
        for (rank, entry) in weights.iter_mut().enumerate() {
            *entry = cost;
            cost += (2 * rank + 1) as f64 * total - 2.0 * first_moment;
        }
    }
}

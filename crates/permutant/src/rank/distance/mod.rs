//! Distances between permutations. Each is one module, and one line in [`Distance::definition`].

mod ballot_distances;
mod footrule;
mod hamming;
mod kendall;
mod spearman;

pub use ballot_distances::BallotDistances;
pub use kendall::count_disagreements;
use serde::{Deserialize, Serialize};

use crate::Profile;

/// A distance between two orders.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Distance {
    /// The number of pairs that they order differently
    Kendall,
    /// The sum of the differences in rank
    Footrule,
    /// The sum of the squared differences in rank
    Spearman,
    /// The number of items whose ranks differ
    Hamming,
}

impl Distance {
    pub(super) fn definition(self) -> &'static dyn PermutationDistance {
        match self {
            Self::Kendall => &kendall::KendallDistance,
            Self::Footrule => &footrule::FootruleDistance,
            Self::Spearman => &spearman::SpearmanDistance,
            Self::Hamming => &hamming::HammingDistance,
        }
    }

    /// Its name in a sentence, such as "Kendall distance".
    pub fn name(self) -> &'static str {
        self.definition().name()
    }
}

/// -ln phi, the inverse scale of a model whose weights are phi to the power of a distance.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Concentration(pub f64);

impl Concentration {
    pub fn from_phi(phi: f64) -> Self {
        Self(phi.ln().abs())
    }

    pub fn to_phi(self) -> f64 {
        (-self.0).exp()
    }
}

/// ln of the factor that converts phi^distance into the probability of all ballots in Mallows' model.
pub type LogNormalizer = Box<dyn Fn(Concentration) -> f64 + Send + Sync>;

/// A right-invariant distance between orders.
pub trait PermutationDistance: Sync {
    fn name(&self) -> &'static str;

    /// How the distance is a sum, which selects the engine.
    fn decomposition(&self) -> Decomposition;

    /// The normaliser of the ballots, or `None` if it has no closed form.
    fn create_normalizer(&self, profile: &Profile) -> Option<LogNormalizer>;
}

#[derive(Clone, Copy)]
pub enum Decomposition {
    /// One term for each pair of items.
    Pairwise,
    /// One term for each item, which depends on its two ranks.
    Positional(&'static dyn PositionCost),
}

/// The term of one item in a positional distance.
pub trait PositionCost: Sync {
    fn compute_cost(&self, rank: usize, other_rank: usize) -> f64;

    /// Replaces an item's weight at each rank by its weighted cost at each rank, in linear time.
    fn convert_weights_to_costs(&self, weights: &mut [f64]);
}

/// The weighted cost at rank 0.
fn compute_first_cost(cost: &impl PositionCost, weights: &[f64]) -> f64 {
    weights.iter().enumerate().map(|(rank, weight)| weight * cost.compute_cost(0, rank)).sum()
}

/// The normaliser of complete ballots, each of which has the log partition function `compute_log_partition`.
fn normalize_complete_ballots(profile: &Profile, compute_log_partition: fn(usize, f64) -> f64) -> LogNormalizer {
    let item_count = profile.items().len();
    let ballots = profile.ballots().map(|ballot| profile.multiplicities()[ballot.voter_group] * ballot.repeat_count);
    let ballot_count: f64 = ballots.sum();
    Box::new(move |concentration| -ballot_count * compute_log_partition(item_count, concentration.0))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::Unranked;

    fn positional_distances() -> impl Iterator<Item = (Distance, &'static dyn PositionCost)> {
        [Distance::Footrule, Distance::Spearman, Distance::Hamming].into_iter().map(|distance| {
            let Decomposition::Positional(cost) = distance.definition().decomposition() else { panic!("{distance:?}") };
            (distance, cost)
        })
    }

    #[test]
    fn the_linear_pass_gives_the_weighted_costs() {
        let weights = [2.0, 0.0, 1.0, 5.0, 0.5];
        for (_, cost) in positional_distances() {
            let mut actual = weights;
            cost.convert_weights_to_costs(&mut actual);
            assert_eq!(
                actual,
                std::array::from_fn(|a| (0..5).map(|b| weights[b] * cost.compute_cost(a, b)).sum::<f64>())
            );
        }
    }

    #[test]
    fn closed_form_normalizers_agree_with_enumeration() {
        for (distance, cost) in positional_distances().filter(|(distance, _)| *distance != Distance::Spearman) {
            for (item_count, concentration) in (1..=7).cartesian_product([1e-9, 0.3, 5.0]) {
                let items = Vec::from_fn(item_count, |item| item.to_string());
                let order = (0..item_count as u32).collect();
                let profile = Profile::from_orders(items, [(1.0, order)], Unranked::Below).unwrap();
                let compute_weight = |order: Vec<usize>| {
                    let total: f64 = order.iter().enumerate().map(|(a, &b)| cost.compute_cost(a, b)).sum();
                    (-concentration * total).exp()
                };
                let partition: f64 = (0..item_count).permutations(item_count).map(compute_weight).sum();
                let actual = distance.definition().create_normalizer(&profile).unwrap()(Concentration(concentration));
                assert!((actual + partition.ln()).abs() < 1e-9);
            }
        }
    }
}

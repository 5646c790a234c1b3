//! The total distance from any order to the ballots.

use super::{Decomposition, Distance, PositionCost};
use crate::rank::margins::Margins;
use crate::{Profile, Square};

/// The sufficient statistics of a distance, by its [`Decomposition`].
pub enum BallotDistances {
    Pairwise(Margins),
    /// `[item][rank]`: the item's cost at that rank.
    Positional(Square),
}

impl BallotDistances {
    pub fn from_profile(profile: &Profile, distance: Distance) -> Self {
        match distance.definition().decomposition() {
            Decomposition::Pairwise => Self::Pairwise(Margins::of(profile)),
            Decomposition::Positional(cost) => Self::from_positions(profile, cost, profile.multiplicities()),
        }
    }

    /// With the given weight for each voter group. Every ballot must be a strict order of all items, of which the last
    /// may be omitted.
    pub fn from_positions(profile: &Profile, cost: &dyn PositionCost, weights: &[f64]) -> Self {
        let item_count = profile.items().len();
        let mut costs = Square::zeros(item_count);
        let mut total_weight = 0.0;
        for ballot in profile.ballots() {
            let weight = weights[ballot.voter_group] * ballot.repeat_count;
            ballot.entries.iter().for_each(|entry| costs[entry.item as usize][entry.level as usize] += weight);
            total_weight += weight;
        }
        for item in 0..item_count {
            let row = &mut costs[item];
            row[item_count - 1] = total_weight - row[..item_count - 1].iter().sum::<f64>();
            cost.convert_weights_to_costs(row);
        }
        Self::Positional(costs)
    }

    /// Approximately the root mean square of the change in distance when two neighbours swap.
    pub fn estimate_swap_cost(&self) -> f64 {
        let (square_sum, item_count): (f64, _) = match self {
            Self::Pairwise(Margins { margins, .. }) => {
                (margins.values().iter().map(|margin| margin * margin).sum(), margins.size())
            }
            Self::Positional(costs) => {
                (costs.values().windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum(), costs.size())
            }
        };
        square_sum.sqrt() / item_count as f64
    }

    /// The distance of an order, best first.
    pub fn evaluate(&self, order: &[u32]) -> f64 {
        match self {
            Self::Pairwise(margins) => margins.disagreements(order),
            Self::Positional(costs) => order.iter().enumerate().map(|(rank, &item)| costs[item as usize][rank]).sum(),
        }
    }
}

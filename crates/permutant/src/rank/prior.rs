//! Priors over orders and tournaments.

use std::sync::Arc;

use super::distance::Concentration;
use super::tournament::Tournament;
use crate::Square;
use crate::optimize::ordering::violation;

/// The items from first to last: the truth in every model but Condorcet's.
pub type Order = [u32];

/// A prior over truths of type `T`, an [`Order`] or a [`Tournament`]. Any `Fn(&T) -> f64` is one.
pub trait Prior<T: ?Sized>: Send + Sync {
    /// ln of the prior, up to a constant. Minus infinity excludes the truth.
    fn log_prior(&self, truth: &T) -> f64;

    /// ln d_max, the log of the largest ratio between two prior probabilities, or an upper bound on it.
    fn log_largest_ratio(&self) -> Option<f64> {
        None
    }
}

impl<T: ?Sized, F: Fn(&T) -> f64 + Send + Sync> Prior<T> for F {
    fn log_prior(&self, truth: &T) -> f64 {
        self(truth)
    }
}

/// The product of a prior from ballots and a custom prior.
pub struct CombinedPrior<T: ?Sized> {
    /// The log odds of each item preceding each other, from the prior's ballots.
    pub log_odds: Option<Square>,
    pub custom: Option<Arc<dyn Prior<T>>>,
}

pub type OrderPrior = CombinedPrior<Order>;

impl<T: ?Sized> CombinedPrior<T> {
    pub fn is_uniform(&self) -> bool {
        self.log_odds.is_none() && self.custom.is_none()
    }

    pub fn evaluate_custom(&self, truth: &T) -> f64 {
        // A chain could neither accept nor leave a state of weight NaN, so it counts as excluded.
        self.custom.as_ref().map_or(0.0, |prior| prior.log_prior(truth).max(f64::NEG_INFINITY))
    }

    /// The posterior's pairwise terms: `concentration * margins`, plus the prior's log odds.
    pub fn add_to_margins(&self, margins: &Square, concentration: Concentration) -> Square {
        let get_prior = |a: usize, b: usize| self.log_odds.as_ref().map_or(0.0, |log_odds| log_odds[a][b]);
        Square::from_fn(margins.size(), |a, b| concentration.0 * margins[a][b] + get_prior(a, b))
    }
}

impl OrderPrior {
    pub fn evaluate_pairwise(&self, order: &Order) -> f64 {
        self.log_odds.as_ref().map_or(0.0, |log_odds| -violation(log_odds, order))
    }

    /// The log prior.
    pub fn evaluate(&self, order: &Order) -> f64 {
        self.evaluate_pairwise(order) + self.evaluate_custom(order)
    }
}

impl Prior<Tournament> for CombinedPrior<Tournament> {
    fn log_prior(&self, tournament: &Tournament) -> f64 {
        self.evaluate_custom(tournament) - self.log_odds.as_ref().map_or(0.0, |log_odds| tournament.violation(log_odds))
    }
}

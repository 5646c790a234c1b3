//! The observations, and their likelihood as a function of the parameters.

mod choices;
mod games;
mod logistic;

use std::sync::Arc;

pub use choices::{BallotChoices, WeightedBallot};
pub use games::GameTerms;
pub use logistic::Logistic;

use super::linalg::{Gram, Lanes};
use crate::sampler::hamiltonian::LogDensity;

/// A concave log likelihood.
pub trait Likelihood: LogDensity + Send {
    /// The negative Hessian at `position`.
    fn compute_curvature(&self, position: &[f64]) -> Arc<Gram>;

    /// The sum over the probes u of the gradient's second derivative along u.
    fn sum_third_derivatives(&self, position: &[f64], probes: &[Lanes]) -> Vec<f64>;

    /// The number of terms that one evaluation sums.
    fn term_count(&self) -> usize;
}

/// The score s and the Fisher information F of some observations, projected on probe vectors u.
#[derive(Debug, Clone, Copy, Default)]
pub struct ScoreProjection {
    /// s · u for each probe.
    pub scores: Lanes,
    /// The sum over the probes of uᵀ F u.
    pub information: f64,
    /// uᵀ F v, where v is the next probe.
    pub cross_information: Lanes,
}

/// Games or ballots, as numbered records.
pub trait Observations: Send + Sync {
    /// The likelihood with each record's count multiplied by `record_weight(record)`.
    fn build_likelihood(&self, record_weight: &dyn Fn(usize) -> f64) -> Arc<dyn Likelihood>;

    /// Calls `visit(record, projection)` at least once for each informative record. A record's projections add up.
    fn project_scores(&self, position: &[f64], probes: &[Lanes], visit: &mut dyn FnMut(usize, ScoreProjection));
}

/// Each probe's successor.
#[inline(always)]
fn rotate_lanes(lanes: Lanes) -> Lanes {
    std::array::from_fn(|lane| lanes[(lane + 1) % lanes.len()])
}

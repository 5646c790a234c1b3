//! Bayesian bipartite matching: the marginal probability of every pair, given a weight for each.
//!
//! ```
//! use permutant::Run;
//! use permutant::matching::{MatchOptions, Scale, Scores, solve};
//!
//! let scores = Scores::from_matrix(2, 2, &[3.0, 2.0, 2.0, 2.0], Scale::Weight)?;
//! let posterior = solve(&scores, &MatchOptions::default(), &Run::default())?;
//! assert!((posterior.probability(0, 0) - 0.6).abs() < 1e-12);
//! assert_eq!(posterior.decision.unwrap().pairs, [(0, 0), (1, 1)]);
//! # Ok::<(), permutant::Error>(())
//! ```
//!
//! [`Scores`] that are not weights yet have a weight model [fitted](fit_weights) to them. They are then reduced to a
//! canonical form, which splits into independent blocks. Each block is summed exactly or sampled, and the
//! [`Posterior`] combines the results.

mod belief_propagation;
mod best;
mod block;
mod categorical;
mod decision;
mod decomposition;
mod energy;
mod exact;
mod higher_order;
pub(crate) mod input_lines;
mod json;
mod kernel;
mod labels;
mod marginals;
mod model;
mod neighbors;
mod options;
mod orientation;
mod permanent;
mod pool;
mod posterior;
mod problem;
mod pruning;
mod scale;
mod scores;
mod sinkhorn;
mod solve;
pub mod storage;
mod suggestion;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod vectors;

pub use best::{RankedMatching, find_best_matchings};
pub use decision::{Decision, Rule};
pub use energy::Energy;
pub use higher_order::solve_with;
pub use kernel::MatchingSampler;
pub use labels::Labels;
pub use marginals::{Candidate, Pair};
pub use model::fit_weights;
pub use options::{MatchOptions, Method, Sizes, Unmatched};
pub use orientation::UNMATCHED;
pub use permanent::{Permanent, log_permanent};
pub use posterior::Posterior;
pub use scale::Scale;
pub use scores::{FittedParameter, Scores};
pub use solve::solve;
pub use suggestion::Suggestion;
#[cfg(feature = "io")]
pub(crate) use vectors::MAX_COORDINATE;

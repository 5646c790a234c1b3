//! Ranking: from ballots to a posterior over the true order, and a decision.
//!
//! A [`Problem`] is solved into a [`Ranking`]. The engines in [`exact`] and [`kernel`] can also be run on their own.

mod decision;
mod distance;
mod engine;
mod inference;
mod layout;
mod margins;
pub mod mixing;
mod model;
mod options;
mod posterior;
mod prior;
mod problem;
mod ranking;
mod ratings;
mod simulate;
pub mod storage;
mod summary;
#[cfg(test)]
mod test_support;
mod tournament;
mod validation;

pub use decision::Decision;
pub use distance::Distance;
pub use engine::{exact, kernel};
pub use layout::Layout;
pub use margins::{Margins, head_to_head};
pub use model::TruthKind;
pub use options::{Anchor, Method, Model, RankOptions, RatingInputs, RatingOptions, Rule, SideAdvantage};
pub use posterior::{Interval, ParameterDraws, ParameterIndex};
pub use prior::{Order, Prior};
pub use problem::Problem;
pub use ranking::Ranking;
pub use simulate::simulate;
pub use summary::{Coefficient, HistoryPoint, Prediction, RankDiagnostics, RatingSummary, Summary};
pub use tournament::Tournament;

pub use crate::math::permutation::invert;

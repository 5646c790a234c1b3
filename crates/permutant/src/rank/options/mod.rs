//! The options of a ranking, shared by the command, Python and Rust.

mod ratings;
mod rule;

pub use ratings::{Anchor, RatingInputs, RatingOptions, SideAdvantage};
pub use rule::Rule;
use serde::{Deserialize, Serialize};

use super::distance::Distance;

/// The noise model of the voters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Model {
    /// The truth is an order; a ballot's probability falls with its distance from it
    Mallows,
    /// The truth orders each pair independently, and may have cycles
    Condorcet,
    /// Each item has a worth; on pairs, this is Bradley-Terry
    PlackettLuce,
}

/// How the posterior is computed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Exact where that is fast, otherwise mcmc
    #[default]
    Auto,
    /// Sum over all orders, or fail
    Exact,
    /// Sample
    Mcmc,
    /// Hughes, Hwang and Xia's Algorithm 2, for Mallows' model
    Adjacent,
    /// Their Algorithm 3, for Condorcet's model
    Independent,
    /// Laplace's approximation. It is reported, and cannot be requested.
    #[cfg_attr(feature = "clap", value(skip))]
    Laplace,
}

/// The model, the method and the decision.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
#[cfg_attr(feature = "clap", command(next_help_heading = "Model and decision"))]
pub struct RankOptions {
    /// What to choose: winner, top:K, set:K, shortlist:P, or ranking (:kendall, :footrule, :spearman, :hamming, :map)
    #[cfg_attr(feature = "clap", arg(long, value_name = "RULE", default_value_t))]
    pub decide: Rule,
    /// The noise model (default: mallows, but plackett-luce for a pair log)
    #[cfg_attr(feature = "clap", arg(long, ignore_case = true))]
    pub model: Option<Model>,
    /// The distance in Mallows' model (default: kendall)
    #[cfg_attr(feature = "clap", arg(long, ignore_case = true))]
    pub distance: Option<Distance>,
    /// Fix the dispersion, above 0 (voters never err) and at most 1 (they guess), and compute the plain posterior
    #[cfg_attr(feature = "clap", arg(long, value_name = "X", allow_negative_numbers = true))]
    pub phi: Option<f64>,
    /// Number of bags; 0 gives the plain posterior (default: as many as the precision needs, or 0 with --phi)
    #[cfg_attr(feature = "clap", arg(long, value_name = "B"))]
    pub bags: Option<usize>,
    /// Divide all counts by the largest margin; needs --phi
    #[cfg_attr(feature = "clap", arg(long))]
    pub normalize: bool,
    /// The dispersion of the prior's ballots (default: 0.5)
    #[cfg_attr(feature = "clap", arg(long, value_name = "X", allow_negative_numbers = true))]
    pub prior_phi: Option<f64>,
    /// How to compute the posterior
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t, ignore_case = true))]
    pub method: Method,
    /// Compute only the likeliest order, with no posterior
    #[cfg_attr(feature = "clap", arg(long))]
    pub order_only: bool,
    /// The probability of every interval, above 0 and below 1 (default: 0.9)
    #[cfg_attr(feature = "clap", arg(long, value_name = "P", allow_negative_numbers = true))]
    pub level: Option<f64>,
    /// The options of Plackett-Luce and Bradley-Terry.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub ratings: RatingOptions,
}

impl RankOptions {
    /// The probability of an interval, unless `level` is set.
    pub(super) const DEFAULT_LEVEL: f64 = 0.9;

    /// `level`, or its default.
    pub(super) fn interval_level(&self) -> f64 {
        self.level.unwrap_or(Self::DEFAULT_LEVEL)
    }

    /// `distance`, or its default.
    pub(super) fn ballot_distance(&self) -> Distance {
        self.distance.unwrap_or(Distance::Kendall)
    }

    /// The rule of the first decision.
    pub(super) fn initial_rule(&self) -> Rule {
        if self.order_only { Rule::Likeliest } else { self.decide }
    }
}

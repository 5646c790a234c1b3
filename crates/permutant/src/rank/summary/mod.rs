//! The result of a ranking problem, as plain data.

mod ratings;

pub use ratings::{Coefficient, HistoryPoint, Prediction, RatingSummary};
use serde::{Deserialize, Serialize};

use super::decision::Decision;
use super::distance::Distance;
use super::mixing::Mixing;
use super::options::{Method, Model, RankOptions};
use super::posterior::{Interval, Posterior};
use crate::data::{Dataset, Reading};
use crate::sampler::Diagnostics;
use crate::{Profile, Run, Square};

/// The posterior and the decision, as the JSON gives them. Ranks count from 1, and per-item arrays follow `items`.
/// What the method cannot give is `None`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The value of `--by`, or the TREC topic.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// The items, in the file's order.
    pub items: Vec<String>,
    /// The number of voters.
    #[serde(serialize_with = "serialize_count")]
    pub voters: f64,
    /// The model used.
    pub model: Model,
    /// The distance, in Mallows' model.
    pub distance: Option<Distance>,
    /// How the input was parsed.
    pub read: Reading,
    /// How the posterior was computed; under bagging, how each bag was.
    pub method: Option<Method>,
    /// Whether the posterior is bagged, and so allows for a misspecified model.
    pub bagged: bool,
    /// The probability of every interval.
    #[serde(default = "default_level")]
    pub level: f64,
    /// The dispersion, estimated or fixed.
    pub phi: Option<Interval>,
    /// `[item][rank]`; omitted above 1,000 items and in Condorcet's model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rank_probabilities: Option<Square>,
    /// P(item is first).
    pub first_probabilities: Option<Vec<f64>>,
    /// In Condorcet's model, 1 plus the expected number of defeats.
    pub mean_ranks: Option<Vec<f64>>,
    /// Each rank's credible interval.
    pub rank_intervals: Option<Vec<[u32; 2]>>,
    /// In Plackett-Luce: Elo ratings with a mean of 1000 for a pair log, else shares of the total worth.
    pub worths: Option<Vec<Interval>>,
    /// The rating model's other results.
    #[serde(flatten)]
    pub ratings: RatingSummary,
    /// ln P(item is in the top K), where K is the decision's, else 1.
    pub log_top_probabilities: Option<Vec<f64>>,
    /// Where exact, with phi fixed and no prior: ln of the sum over all truths of phi to the power of the distance.
    pub log_partition: Option<f64>,
    /// `None` unless the run converged.
    pub decision: Option<Decision>,
    /// The largest standard error of a probability; where exact, a bound on what splitting omitted.
    pub error: f64,
    /// Whether the sampler converged.
    pub converged: bool,
    /// The sampler's diagnostics.
    pub diagnostics: RankDiagnostics,
    /// Observations about the input and the run, one sentence each.
    pub notes: Vec<String>,
}

/// Convergence diagnostics, and for Algorithms 2 and 3 of Hughes, Hwang and Xia, their mixing bounds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RankDiagnostics {
    /// R-hat, ESS and draws.
    #[serde(flatten)]
    pub sampler: Diagnostics,
    /// k_max, d_max and the bound on the mixing time.
    #[serde(flatten)]
    pub mixing: Option<Mixing>,
}

impl Summary {
    /// The fields that are known before inference.
    pub(super) fn from_dataset(dataset: &Dataset, options: &RankOptions, model: Model) -> Self {
        let Dataset { group, profile, read, notes, .. } = dataset;
        Self {
            level: options.interval_level(),
            ratings: RatingSummary::default(),
            group: group.clone(),
            items: profile.items().to_vec(),
            voters: profile.voter_count(),
            model,
            distance: None,
            read: read.clone(),
            method: None,
            bagged: false,
            phi: None,
            rank_probabilities: None,
            first_probabilities: None,
            mean_ranks: None,
            rank_intervals: None,
            worths: None,
            log_top_probabilities: None,
            log_partition: None,
            decision: None,
            error: 0.0,
            converged: true,
            diagnostics: RankDiagnostics::default(),
            notes: notes.clone(),
        }
    }

    /// Fills in the fields that follow from the posterior in every model.
    pub(super) fn add_posterior(&mut self, posterior: &Posterior, has_orders: bool) {
        let is_tabulated = posterior.layout.ranks;
        self.method = Some(posterior.method);
        self.phi = posterior.phi;
        self.rank_probabilities = (has_orders && is_tabulated).then(|| posterior.compute_rank_table());
        self.first_probabilities = Some(posterior.compute_first_probabilities());
        self.mean_ranks = Some(posterior.compute_mean_ranks());
        self.rank_intervals = (has_orders || is_tabulated).then(|| posterior.compute_rank_intervals(self.level));
        self.log_top_probabilities = Some(posterior.top.log_probabilities.clone());
        self.error = posterior.error;
        self.converged = posterior.diagnostics.converged();
        self.diagnostics.sampler = posterior.diagnostics.clone();
    }

    /// Adds a note for each limitation of the posterior.
    pub(super) fn add_notes(&mut self, profile: &Profile, options: &RankOptions, run: &Run) {
        let has_fixed_length = options.bags.is_some_and(|count| count > 0);
        if self.converged && self.error > run.precision && !has_fixed_length && run.is_timed_out() {
            self.notes.push(format!("The time limit came first: the standard error reached is {:.4}.", self.error));
        }
        if self.bagged && profile.voter_count() <= 1.0 {
            let note = match profile.multiplicities() {
                [_] => "There is one voter, so bagging cannot show how far voters differ.",
                _ => {
                    "The ballots' weights sum to at most 1, and are treated as numbers of voters. \
                     If they are fractions of a sample, multiply them by its size."
                }
            };
            self.notes.push(note.into());
        }
    }
}

fn default_level() -> f64 {
    RankOptions::DEFAULT_LEVEL
}

fn serialize_count<S: serde::Serializer>(&count: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if count as u64 as f64 == count { serializer.serialize_u64(count as u64) } else { serializer.serialize_f64(count) }
}

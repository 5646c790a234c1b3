//! Ballots, options and priors, ready to solve.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::distance::Distance;
use super::inference::InferencePlan;
use super::layout::{Layout, MAX_TABULATED_ITEMS};
use super::model::{ModelInput, RankingModel, TruthKind};
use super::options::{Model, RankOptions, RatingInputs, Rule};
use super::posterior::Posterior;
use super::prior::{Order, Prior};
use super::tournament::Tournament;
use crate::data::Dataset;
use crate::{Profile, Result, Run};

/// A ranking problem. [`Problem::solve`] gives its [`Ranking`](super::Ranking).
#[derive(Clone, Serialize, Deserialize)]
pub struct Problem {
    pub(super) input: ModelInput,
}

impl Problem {
    /// A problem from a [`Dataset`] or a bare [`Profile`], under the uniform prior.
    pub fn new(ballots: impl Into<Dataset>, options: RankOptions) -> Self {
        Self { input: ModelInput::new(ballots.into(), options) }
    }

    /// Multiplies the prior by `prior_phi` to the power of the Kendall distance to these ballots, on the same items.
    pub fn with_prior_ballots(mut self, ballots: Profile) -> Self {
        self.input.prior_ballots = Some(ballots);
        self
    }

    /// Multiplies the prior by any function of the order, in any model but Condorcet's.
    pub fn with_prior(mut self, prior: impl Prior<Order> + 'static) -> Self {
        self.input.order_prior = Some(Arc::new(prior));
        self.input.has_custom_prior = true;
        self
    }

    /// Multiplies the prior by any function of the tournament, in Condorcet's model.
    pub fn with_tournament_prior(mut self, prior: impl Prior<Tournament> + 'static) -> Self {
        self.input.tournament_prior = Some(Arc::new(prior));
        self.input.has_custom_prior = true;
        self
    }

    /// Sets the arguments of the rating model that name items.
    pub fn with_rating_inputs(mut self, inputs: RatingInputs) -> Self {
        self.input.rating_inputs = inputs;
        self
    }

    /// The input as it was read.
    pub fn dataset(&self) -> &Dataset {
        &self.input.dataset
    }

    /// The ballots.
    pub fn profile(&self) -> &Profile {
        self.input.profile()
    }

    /// The options as given.
    pub fn options(&self) -> &RankOptions {
        &self.input.options
    }

    /// The requested model, or else the default for the other options and the data.
    pub fn model(&self) -> Model {
        Model::select(&self.input)
    }

    pub(super) fn model_definition(&self) -> &'static dyn RankingModel {
        self.model().definition()
    }

    /// Whether the model's truth is an order or a tournament.
    pub fn truth_kind(&self) -> TruthKind {
        self.model_definition().truth_kind()
    }

    /// Mallows' distance; Kendall's in the other models.
    pub fn distance(&self) -> Distance {
        self.options().ballot_distance()
    }

    /// Whether the posterior is bagged.
    pub fn is_bagged(&self) -> bool {
        self.options().bags.map_or_else(|| self.model_definition().is_bagged_by_default(&self.input), |count| count > 0)
    }

    /// Whether prior ballots or a custom prior were given.
    pub fn has_prior(&self) -> bool {
        self.input.has_prior()
    }

    /// The marginals that a rule requires.
    pub(super) fn create_layout(&self, rule: Rule) -> Layout {
        let item_count = self.input.item_count();
        // A permanent gives no pair probabilities.
        let has_pair_marginals = self.distance() == Distance::Kendall && item_count <= MAX_TABULATED_ITEMS;
        Layout {
            size: item_count,
            top: rule.top(),
            ranks: item_count <= self.model_definition().max_tabulated_items(),
            pairs: has_pair_marginals && rule == Rule::Ranking(Distance::Kendall),
        }
    }

    pub(super) fn infer(&self, rule: Rule, draw_count: usize, run: &Run) -> Result<Posterior> {
        let plan = InferencePlan {
            layout: self.create_layout(rule),
            draw_count,
            method: self.options().method,
            bagged_multiplicities: self.is_bagged().then(|| self.profile().multiplicities()),
            replicate_count: self.options().bags,
            run: *run,
        };
        self.model_definition().infer(&self.input, &plan)
    }
}

//! The data, options and priors that a model receives.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::data::Dataset;
use crate::rank::distance::{Concentration, Distance};
use crate::rank::margins::Margins;
use crate::rank::options::{Method, RankOptions, RatingInputs, SideAdvantage};
use crate::rank::prior::{CombinedPrior, Order, Prior};
use crate::rank::tournament::Tournament;
use crate::{Error, Profile, Result, Square};

const DEFAULT_PRIOR_PHI: f64 = 0.5;

#[derive(Clone, Serialize, Deserialize)]
pub struct ModelInput {
    pub dataset: Dataset,
    pub options: RankOptions,
    pub rating_inputs: RatingInputs,
    pub prior_ballots: Option<Profile>,
    /// Whether a custom prior was given. The prior itself cannot be stored.
    pub has_custom_prior: bool,
    #[serde(skip)]
    pub order_prior: Option<Arc<dyn Prior<Order>>>,
    #[serde(skip)]
    pub tournament_prior: Option<Arc<dyn Prior<Tournament>>>,
}

impl ModelInput {
    /// Under the uniform prior.
    pub fn new(dataset: Dataset, options: RankOptions) -> Self {
        Self {
            dataset,
            options,
            rating_inputs: RatingInputs::default(),
            prior_ballots: None,
            has_custom_prior: false,
            order_prior: None,
            tournament_prior: None,
        }
    }

    pub fn profile(&self) -> &Profile {
        &self.dataset.profile
    }

    pub fn item_count(&self) -> usize {
        self.profile().items().len()
    }

    pub fn has_prior(&self) -> bool {
        self.has_custom_prior || self.prior_ballots.is_some()
    }

    /// The given options that only some models accept, without their leading dashes.
    pub fn list_model_options(&self) -> impl Iterator<Item = &'static str> {
        let options = &self.options;
        let candidates = [
            ("phi", options.phi.is_some()),
            ("distance", options.ballot_distance() != Distance::Kendall),
            ("method adjacent", options.method == Method::Adjacent),
            ("method independent", options.method == Method::Independent),
            ("side-advantage", options.ratings.side_advantage == SideAdvantage::On),
            ("covariates", !self.dataset.records.games.covariates.is_empty()),
            ("time", self.dataset.records.games.timeline.is_some()),
            ("anchor", self.rating_inputs.anchor.is_some()),
            ("predict", self.rating_inputs.matchups.is_some()),
        ];
        candidates.into_iter().filter_map(|(name, is_given)| is_given.then_some(name))
    }

    /// The log odds of each item preceding each other under the prior's ballots.
    pub fn compute_prior_log_odds(&self) -> Option<Square> {
        let mut log_odds = Margins::of(self.prior_ballots.as_ref()?).margins;
        let concentration = Concentration::from_phi(self.options.prior_phi.unwrap_or(DEFAULT_PRIOR_PHI));
        log_odds.values_mut().iter_mut().for_each(|value| *value *= concentration.0);
        Some(log_odds)
    }

    pub fn create_order_prior(&self) -> Result<CombinedPrior<Order>> {
        self.combine_prior(&self.order_prior)
    }

    pub fn create_tournament_prior(&self) -> Result<CombinedPrior<Tournament>> {
        self.combine_prior(&self.tournament_prior)
    }

    fn combine_prior<T: ?Sized>(&self, custom: &Option<Arc<dyn Prior<T>>>) -> Result<CombinedPrior<T>> {
        if self.has_custom_prior && custom.is_none() {
            return Err(Error::Options("this needs the custom prior, which a stored result does not keep".into()));
        }
        Ok(CombinedPrior { log_odds: self.compute_prior_log_odds(), custom: custom.clone() })
    }
}

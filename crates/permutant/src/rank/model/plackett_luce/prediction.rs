//! The posterior predictive probabilities of a game's outcomes.

use rayon::prelude::*;

use super::input::RatingInput;
use super::likelihood::Logistic;
use super::scale::ItemIndex;
use super::ties::{compute_tie_probability, fit_even_tie_probability};
use super::{COEFFICIENT, LOG_WORTH};
use crate::data::Matchup;
use crate::rank::model::ModelInput;
use crate::rank::posterior::Posterior;
use crate::rank::summary::Prediction;
use crate::runtime::message::{format_count, quote, quote_list};
use crate::{Error, Result, Run};

/// Each matchup's two items. Fails on an unknown item, or on covariates that are not the model's.
pub fn resolve_matchups(input: &ModelInput, matchups: &[Matchup]) -> Result<Vec<[usize; 2]>> {
    let index = ItemIndex::new(input.profile().items());
    let covariates = &input.dataset.records.games.covariates;
    let resolve = |Matchup { first, second, covariates: values, .. }: &Matchup| {
        if values.len() != covariates.len() || !values.iter().all(|value| value.is_finite()) {
            return Err(Error::Options(format!(
                "the matchup of {} and {} has the covariates {values:?}: expected {} ({})",
                quote(first),
                quote(second),
                format_count(covariates.len() as f64, "finite value"),
                quote_list(covariates.iter().map(|covariate| &covariate.name)),
            )));
        }
        Ok([index.find_item(first, "a matchup to predict")?, index.find_item(second, "a matchup to predict")?])
    };
    matchups.iter().map(resolve).collect()
}

pub struct Predictor<'a> {
    input: &'a ModelInput,
    log_worths: &'a [Vec<f32>],
    /// Empty if the model has no coefficients.
    coefficients: &'a [Vec<f32>],
    even_tie_probability: f64,
}

impl<'a> Predictor<'a> {
    pub fn new(input: &'a ModelInput, posterior: &'a Posterior) -> Self {
        let get_draws = |name| posterior.find_parameter(name).map_or(&[][..], |parameter| &parameter.draws);
        let log_worths = get_draws(LOG_WORTH);
        // A result of version 0.1 has no stored fit, and no terms but the log worths.
        let fit_ties = || {
            let games = RatingInput::new(input.profile(), &input.dataset.records).games;
            let compute_mean = |item: usize| {
                log_worths.iter().map(|draw| f64::from(draw[item])).sum::<f64>() / log_worths.len() as f64
            };
            let means = Vec::from_fn(input.item_count(), compute_mean);
            let log_odds = games.iter().map(|game| means[game.first as usize] - means[game.second as usize]);
            fit_even_tie_probability(&games, || log_odds.map(|log_odds| Logistic::new(log_odds).variance()))
        };
        let even_tie_probability = posterior.rating_fit.as_ref().map_or_else(fit_ties, |fit| fit.even_tie_probability);
        Self { input, log_worths, coefficients: get_draws(COEFFICIENT), even_tie_probability }
    }

    pub fn predict(&self, matchups: &[Matchup], run: &Run) -> Result<Vec<Prediction>> {
        let pairs = resolve_matchups(self.input, matchups)?;
        let predict = |(matchup, items)| run.check_cancelled().map(|()| self.predict_matchup(matchup, items));
        matchups.par_iter().zip(pairs).map(predict).collect()
    }

    fn predict_matchup(&self, matchup: &Matchup, [first, second]: [usize; 2]) -> Prediction {
        let items = self.input.profile().items();
        let mut prediction =
            Prediction { first: items[first].clone(), second: items[second].clone(), win: 0.0, tie: 0.0, loss: 0.0 };
        let weight = 1.0 / self.log_worths.len() as f64;
        for (index, log_worths) in self.log_worths.iter().enumerate() {
            // The side advantage, if it was fitted, follows the covariates.
            let regressors = matchup.covariates.iter().copied().chain([f64::from(matchup.has_sides)]);
            let terms = self.coefficients.get(index).into_iter().flatten().zip(regressors);
            let offset: f64 = terms.map(|(&coefficient, value)| f64::from(coefficient) * value).sum();
            let score = Logistic::new(f64::from(log_worths[first]) - f64::from(log_worths[second]) + offset);
            let tie = compute_tie_probability(self.even_tie_probability, score.variance());
            prediction.win += weight * (score.win - tie / 2.0).max(0.0);
            prediction.tie += weight * tie;
            prediction.loss += weight * (score.loss - tie / 2.0).max(0.0);
        }
        prediction
    }
}

//! What a solved Plackett-Luce or Bradley-Terry problem gives beside ranks: draws of worths, and predictions.

use std::borrow::Cow;

use super::model::plackett_luce::{LOG_WORTH, Predictor, WorthScale, has_elo_ratings};
use super::options::Rule;
use super::posterior::Posterior;
use super::ranking::Ranking;
use super::summary::Prediction;
use crate::data::Matchup;
use crate::{Error, Result, Run};

/// The maximum number of worths in the draws that one call returns.
const MAX_DRAW_VALUES: usize = 1 << 28;

impl Ranking {
    /// Whether `worths` are Elo ratings, as for a pair log or under an anchor. Otherwise they are shares of the total.
    pub fn has_elo_ratings(&self) -> bool {
        has_elo_ratings(&self.problem.input)
    }

    fn rating_posterior(&self) -> Result<&Posterior> {
        let posterior = self.converged_posterior()?;
        let reject = || Error::Options(format!("{} has no worths: use `--model plackett-luce`", self.model_name()));
        posterior.find_parameter(LOG_WORTH).map(|_| posterior).ok_or_else(reject)
    }

    /// The probabilities of a win, a tie and a loss in each matchup, at the end of the log.
    pub fn predict(&self, matchups: &[Matchup], run: &Run) -> Result<Vec<Prediction>> {
        Predictor::new(&self.problem.input, self.rating_posterior()?).predict(matchups, run)
    }

    /// Posterior draws of all items' worths, on the scale of `worths`.
    ///
    /// `None` gives those that the sampler retained, chain after chain. More are sampled anew.
    pub fn worth_draws(&self, count: Option<usize>, run: &Run) -> Result<Vec<Vec<f64>>> {
        fn get_draws(posterior: &Posterior) -> &[Vec<f32>] {
            posterior.find_parameter(LOG_WORTH).map_or(&[], |parameter| &parameter.draws)
        }
        let mut draws = Cow::Borrowed(get_draws(self.rating_posterior()?));
        let count = count.unwrap_or(draws.len());
        if count.saturating_mul(self.items.len()) > MAX_DRAW_VALUES {
            return Err(Error::TooLarge(format!("{count} draws of {} worths would take over 2 GiB", self.items.len())));
        }
        while draws.len() < count {
            let posterior = self.infer_again(Rule::default(), count - draws.len(), &run.fork(draws.len() as u64))?;
            draws.to_mut().extend_from_slice(get_draws(&posterior));
        }
        let scale = WorthScale::new(&self.problem.input)?;
        Ok(Vec::from_fn(count, |index| {
            let log_worths = &draws[index * draws.len() / count];
            let reference = scale.compute_reference(log_worths);
            log_worths.iter().map(|&log_worth| scale.convert(f64::from(log_worth) - reference)).collect()
        }))
    }
}

//! Plackett-Luce: a voter picks each next item in proportion to its worth. On pairs, this is Bradley-Terry.
//!
//! [`likelihood`] turns games or ballots into a log density, [`fit`] approximates the posterior under a hierarchical
//! prior, and [`sampling`] draws from it.

mod fit;
mod history;
mod input;
mod likelihood;
mod linalg;
mod parameters;
mod prediction;
mod regressors;
mod sampling;
mod scale;
mod schedule;
mod summary;
#[cfg(test)]
mod tests;
mod ties;

use fit::{FitSettings, FittedModel};
use input::RatingInput;
pub use prediction::Predictor;
use sampling::RatingSampler;
pub use scale::{WorthScale, has_elo_ratings};

use super::{MapOrder, ModelInput, RankingModel};
use crate::math::permutation::argsort_descending;
use crate::optimize::ordering::BestOrder;
use crate::rank::engine::InferenceRequest;
use crate::rank::inference::InferencePlan;
use crate::rank::options::{Method, Rule};
use crate::rank::posterior::{Posterior, RatingFit};
use crate::rank::summary::Summary;
use crate::{Error, Result, Run};

/// The names of the parameter draws: centred log worths, and coefficients in log odds a unit.
pub const LOG_WORTH: &str = "log_worth";
const COEFFICIENT: &str = "coefficient";

/// Log worths at the mode that differ by less than this are tied.
const TIE_TOLERANCE: f64 = 1e-7;

pub struct PlackettLuceModel;

fn fit_model<'a>(input: &ModelInput, records: &RatingInput<'a>, run: &Run) -> Result<FittedModel<'a>> {
    let settings = FitSettings {
        side_advantage: input.options.ratings.side_advantage,
        applies_design_effect: input.options.bags.is_none(),
        has_order_prior: input.has_prior(),
    };
    FittedModel::new(records, settings, &run.fork(u64::MAX))
}

impl RankingModel for PlackettLuceModel {
    fn format_name(&self, input: &ModelInput) -> String {
        if input.profile().is_pair_log() { "The Bradley-Terry model" } else { "The Plackett-Luce model" }.into()
    }

    fn accepted_options(&self) -> &'static [&'static str] {
        &["side-advantage", "covariates", "time", "anchor", "predict"]
    }

    fn validate(&self, input: &ModelInput) -> Result<()> {
        let options = &input.options;
        if options.method == Method::Exact && !options.order_only {
            return Err(InferenceRequest::reject_exact_method("Plackett-Luce worths have no finite sum"));
        }
        if options.order_only && input.rating_inputs.matchups.is_some() {
            return Err(Error::Options(
                "`--order-only` computes no posterior to predict from; omit `--predict`".into(),
            ));
        }
        if options.order_only || options.decide == Rule::Likeliest {
            reject_order_prior(input)?;
        }
        WorthScale::new(input)?;
        prediction::resolve_matchups(input, input.rating_inputs.matchups.as_deref().unwrap_or_default()).map(drop)
    }

    fn estimate_memory(&self, input: &ModelInput) -> f64 {
        // Retained draws and solver vectors; a game's rows and edges; a choice's event and set.
        const ITEM_BYTES: f64 = 5000.0;
        const GAME_BYTES: f64 = 250.0;
        const COVARIATE_BYTES: f64 = 30.0;
        const ENTRY_BYTES: f64 = 200.0;
        let games = &input.dataset.records.games;
        let record_bytes = match games.rows.len() {
            0 => ENTRY_BYTES * input.profile().ballots().map(|ballot| ballot.entries.len() as f64).sum::<f64>(),
            game_count => game_count as f64 * (GAME_BYTES + COVARIATE_BYTES * games.covariates.len() as f64),
        };
        ITEM_BYTES * input.item_count() as f64 + record_bytes
    }

    fn is_bagged_by_default(&self, _: &ModelInput) -> bool {
        false
    }

    fn infer(&self, input: &ModelInput, plan: &InferencePlan) -> Result<Posterior> {
        let run = &plan.run;
        let order_prior = &input.create_order_prior()?;
        let records = &RatingInput::new(input.profile(), &input.dataset.records);
        let fit = &fit_model(input, records, run)?;
        let correction = &fit.best().estimate_skewness_correction(&run.fork(u64::MAX - 1))?;
        let scale = WorthScale::new(input)?;
        let history =
            records.timeline.map(|_| history::compute_history(fit, correction, scale, &run.fork(u64::MAX - 2)));
        let time_span = fit.layout.compute_time_span();
        let compute_variances =
            || fit.game_terms.iter().flat_map(|terms| terms.compute_binomial_variances(&fit.best().mode));
        let rating_fit = RatingFit {
            design_effect: fit.design_effect,
            even_tie_probability: ties::fit_even_tie_probability(&records.games, compute_variances),
            component_count: fit.components.sizes.len(),
            drift_variance: (time_span > 0.0).then(|| fit.mixture[0].drift_deviation.powi(2) / time_span),
            history: history.transpose()?,
        };
        let forces_chains = plan.method == Method::Mcmc;
        let sampler =
            RatingSampler { input: records, fit, correction, order_prior, layout: plan.layout, forces_chains };
        Ok(Posterior { rating_fit: Some(rating_fit), ..sampler.sample(plan)? })
    }

    /// The order of the most probable log worths. It is near the most probable order, with no proof.
    fn find_map_order(&self, input: &ModelInput, _: Option<&Posterior>, run: &Run) -> Result<MapOrder> {
        reject_order_prior(input)?;
        let fit = fit_model(input, &RatingInput::new(input.profile(), &input.dataset.records), run)?;
        if run.is_timed_out() {
            return Err(Error::NotConverged("the time limit ended the fit; try a longer `--time-limit`".into()));
        }
        let log_worths = fit.center_log_worths(&fit.best().mode);
        let order = argsort_descending(&log_worths);
        let tied = order.array_windows().any(|&[a, b]| log_worths[a as usize] - log_worths[b as usize] < TIE_TOLERANCE);
        let best = BestOrder { order, violation: 0.0, lower_bound: f64::NEG_INFINITY, proven: false, tied };
        Ok(MapOrder { best, probability: None })
    }

    fn summarize(&self, input: &ModelInput, posterior: &Posterior, summary: &mut Summary, run: &Run) -> Result<()> {
        summary::summarize_ratings(input, posterior, summary, run)
    }
}

fn reject_order_prior(input: &ModelInput) -> Result<()> {
    if input.has_prior() {
        let message = "Plackett-Luce's likeliest order takes no prior: use `--decide ranking`, or `--model mallows`";
        return Err(Error::Options(message.into()));
    }
    Ok(())
}

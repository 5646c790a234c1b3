//! Condorcet's model: the truth is a tournament, and each comparison contradicts it with probability phi / (1 + phi).

mod likelihood;
mod top_sets;

use self::likelihood::CondorcetLikelihood;
use super::{MapOrder, ModelInput, RankingModel, TruthKind, dispersion};
use crate::rank::inference::InferencePlan;
use crate::rank::options::Method;
use crate::rank::posterior::Posterior;
use crate::rank::summary::Summary;
use crate::{Error, Result, Run};

pub struct CondorcetModel;

impl RankingModel for CondorcetModel {
    fn format_name(&self, _: &ModelInput) -> String {
        "Condorcet's model".into()
    }

    fn accepted_options(&self) -> &'static [&'static str] {
        &["phi", "method independent"]
    }

    fn validate(&self, input: &ModelInput) -> Result<()> {
        if input.tournament_prior.is_some() && input.options.phi.is_none() {
            return Err(Error::Options("a custom prior on tournaments needs `--phi`".into()));
        }
        dispersion::validate(input)
    }

    fn estimate_memory(&self, input: &ModelInput) -> f64 {
        (if input.options.order_only { 8.0 } else { 24.0 }) * (input.item_count() as f64).powi(2)
    }

    fn is_bagged_by_default(&self, input: &ModelInput) -> bool {
        dispersion::is_bagged_by_default(input)
    }

    fn infer(&self, input: &ModelInput, plan: &InferencePlan) -> Result<Posterior> {
        let mut posterior = dispersion::infer(&CondorcetLikelihood::new(input)?, input, plan)?;
        if posterior.method != Method::Exact && input.has_custom_prior {
            posterior.method = Method::Independent;
        }
        if posterior.top.log_probabilities.iter().all(|&log| log == f64::NEG_INFINITY) {
            let failure = format!("no draw had {} items that beat all others; use `--method auto`", plan.layout.top);
            posterior.diagnostics.failure.get_or_insert(failure);
        }
        Ok(posterior)
    }

    fn find_map_order(&self, input: &ModelInput, posterior: Option<&Posterior>, run: &Run) -> Result<MapOrder> {
        if input.tournament_prior.is_some() {
            return Err(Error::Options("`--decide ranking:map` cannot take a prior on tournaments".into()));
        }
        dispersion::find_map_order(&CondorcetLikelihood::new(input)?, input, posterior, run)
    }

    fn summarize(&self, input: &ModelInput, posterior: &Posterior, summary: &mut Summary, run: &Run) -> Result<()> {
        dispersion::summarize(input, self.truth_kind(), posterior, summary, run)
    }

    fn truth_kind(&self) -> TruthKind {
        TruthKind::Tournament
    }

    /// The distribution of one item's defeats costs m².
    fn max_tabulated_items(&self) -> usize {
        150
    }
}

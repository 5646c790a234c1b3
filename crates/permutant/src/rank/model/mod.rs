//! The ranking models. Each is one module that implements [`RankingModel`], and one line in [`Model::definition`].

mod condorcet;
mod dispersion;
mod input;
mod mallows;
pub(super) mod plackett_luce;

pub use input::ModelInput;

use super::distance::count_disagreements;
use super::inference::InferencePlan;
use super::layout::MAX_TABULATED_ITEMS;
use super::options::{Method, Model};
use super::posterior::Posterior;
use super::summary::Summary;
use crate::optimize::ordering::BestOrder;
use crate::{Result, Run};

impl Model {
    pub(super) const ALL: [Self; 3] = [Self::Mallows, Self::Condorcet, Self::PlackettLuce];

    pub(super) fn definition(self) -> &'static dyn RankingModel {
        match self {
            Self::Mallows => &mallows::MallowsModel,
            Self::Condorcet => &condorcet::CondorcetModel,
            Self::PlackettLuce => &plackett_luce::PlackettLuceModel,
        }
    }

    /// The requested model, or else the default for the other options and the data.
    pub(super) fn select(input: &ModelInput) -> Self {
        let options = &input.options;
        let has_mallows_option =
            options.distance.is_some() || options.phi.is_some() || options.method == Method::Adjacent;
        options.model.unwrap_or_else(|| {
            if options.method == Method::Independent || input.tournament_prior.is_some() {
                Self::Condorcet
            } else if input.profile().is_pair_log() && !has_mallows_option {
                Self::PlackettLuce
            } else {
                Self::Mallows
            }
        })
    }
}

/// What a model takes the truth to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TruthKind {
    /// An order of all items.
    Order,
    /// A winner for each pair, with cycles allowed.
    Tournament,
}

/// The mode of a plain posterior.
pub struct MapOrder {
    pub best: BestOrder,
    /// Its posterior probability, where that is known exactly.
    pub probability: Option<f64>,
}

/// A likelihood of the ballots with a prior on its parameters. It owns its validation, memory estimate and inference;
/// decisions, draws, storage and reports follow from the [`Posterior`] that it returns.
pub trait RankingModel: Sync {
    /// Its name at the start of a sentence, such as "Mallows' model".
    fn format_name(&self, input: &ModelInput) -> String;

    /// The entries of [`ModelInput::list_model_options`] that apply to it.
    fn accepted_options(&self) -> &'static [&'static str];

    /// Checks the options against each other and the data.
    fn validate(&self, input: &ModelInput) -> Result<()>;

    /// The peak memory of inference, in bytes.
    fn estimate_memory(&self, input: &ModelInput) -> f64;

    /// Whether the posterior is bagged unless `bags` is set.
    fn is_bagged_by_default(&self, input: &ModelInput) -> bool;

    /// The posterior, with the marginals and the draws that the plan requests.
    fn infer(&self, input: &ModelInput, plan: &InferencePlan) -> Result<Posterior>;

    /// The plain posterior's mode. `posterior` is `None` under `order_only`.
    fn find_map_order(&self, input: &ModelInput, posterior: Option<&Posterior>, run: &Run) -> Result<MapOrder>;

    /// Fills in the fields of the summary that belong to this model.
    fn summarize(&self, input: &ModelInput, posterior: &Posterior, summary: &mut Summary, run: &Run) -> Result<()>;

    fn truth_kind(&self) -> TruthKind {
        TruthKind::Order
    }

    /// The maximum number of items whose rank probabilities are tabulated.
    fn max_tabulated_items(&self) -> usize {
        MAX_TABULATED_ITEMS
    }

    /// The distance from an order to the ballots.
    fn compute_ballot_distance(&self, input: &ModelInput, order: &[u32]) -> f64 {
        count_disagreements(input.profile(), order)
    }
}

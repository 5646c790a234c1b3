//! Mallows' model (1957): a ballot's probability is proportional to phi to the power of its distance from the truth.

mod likelihood;

use self::likelihood::MallowsLikelihood;
use super::{MapOrder, ModelInput, RankingModel, dispersion};
use crate::rank::distance::{BallotDistances, Decomposition, Distance};
use crate::rank::inference::InferencePlan;
use crate::rank::options::Method;
use crate::rank::posterior::Posterior;
use crate::rank::summary::Summary;
use crate::{Error, Profile, Result, Run, Unranked};

pub struct MallowsModel;

fn is_positional(input: &ModelInput) -> bool {
    matches!(input.options.ballot_distance().definition().decomposition(), Decomposition::Positional(_))
}

/// Whether every ballot orders all items without ties.
fn has_complete_orders(profile: &Profile) -> bool {
    let min_length = profile.items().len() - usize::from(profile.unranked() == Unranked::Below);
    profile.ballots().map(|ballot| ballot.entries).all(|entries| {
        entries.len() >= min_length && entries.last().is_none_or(|last| last.level as usize + 1 == entries.len())
    })
}

impl RankingModel for MallowsModel {
    fn format_name(&self, input: &ModelInput) -> String {
        match input.options.ballot_distance() {
            Distance::Kendall => "Mallows' model".into(),
            distance => format!("Mallows' model with the {}", distance.name()),
        }
    }

    fn accepted_options(&self) -> &'static [&'static str] {
        &["phi", "distance", "method adjacent"]
    }

    fn validate(&self, input: &ModelInput) -> Result<()> {
        if is_positional(input) && !has_complete_orders(input.profile()) {
            return Err(Error::Options(
                "this `--distance` needs every ballot to order all items, with no ties or gaps: use `--distance kendall`"
                    .into(),
            ));
        }
        dispersion::validate(input)
    }

    fn estimate_memory(&self, input: &ModelInput) -> f64 {
        let bytes_per_pair = match input.options.method {
            _ if input.options.order_only => 8.0,
            _ if is_positional(input) => 64.0,
            Method::Adjacent => 28.0,
            _ => 12.0,
        };
        bytes_per_pair * (input.item_count() as f64).powi(2)
    }

    fn is_bagged_by_default(&self, input: &ModelInput) -> bool {
        dispersion::is_bagged_by_default(input)
    }

    fn infer(&self, input: &ModelInput, plan: &InferencePlan) -> Result<Posterior> {
        dispersion::infer(&MallowsLikelihood::new(input)?, input, plan)
    }

    fn find_map_order(&self, input: &ModelInput, posterior: Option<&Posterior>, run: &Run) -> Result<MapOrder> {
        dispersion::find_map_order(&MallowsLikelihood::new(input)?, input, posterior, run)
    }

    fn summarize(&self, input: &ModelInput, posterior: &Posterior, summary: &mut Summary, run: &Run) -> Result<()> {
        dispersion::summarize(input, self.truth_kind(), posterior, summary, run)
    }

    fn compute_ballot_distance(&self, input: &ModelInput, order: &[u32]) -> f64 {
        BallotDistances::from_profile(input.profile(), input.options.ballot_distance()).evaluate(order)
    }
}

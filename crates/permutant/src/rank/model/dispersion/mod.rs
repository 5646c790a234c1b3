//! What Mallows' and Condorcet's models share: weights of phi to the power of a distance, with phi fixed or estimated.

mod inference;
mod joint_kernel;
mod posterior;
mod summary;

pub use inference::{find_map_order, infer};
pub use joint_kernel::JointKernel;
pub use summary::summarize;

use super::ModelInput;
use crate::optimize::ordering::{self, BestOrder};
use crate::rank::distance::Concentration;
use crate::rank::engine::{ChainOutput, InferenceOutput, InferenceRequest};
use crate::rank::margins::Margins;
use crate::rank::prior::CombinedPrior;
use crate::{Error, Result, Run};

/// These models hold tables of m² margins.
const MAX_ITEM_COUNT: usize = 20_000;

/// A likelihood with one dispersion parameter, prepared for one profile and prior.
pub trait DispersionModel: Sync {
    /// The sufficient statistics of the ballots.
    type Statistics: Sync;

    /// The statistics when each voter group has the given weight, or else its number of voters.
    fn compute_statistics(&self, weights: Option<&[f64]>) -> Self::Statistics;

    /// Adds the probabilities of the posterior at one concentration to `marginal_sums`.
    fn solve(
        &self,
        statistics: &Self::Statistics,
        concentration: Concentration,
        request: &InferenceRequest,
        marginal_sums: &mut [f64],
    ) -> Result<InferenceOutput>;

    /// The exact log likelihood of a concentration, up to a constant, or [`Error::TooLarge`].
    fn compute_log_likelihood(
        &self,
        statistics: &Self::Statistics,
        concentration: Concentration,
        request: &InferenceRequest,
    ) -> Result<f64>;

    /// The mode at one concentration. Its violation is in units of the distance.
    fn find_map_order(
        &self,
        statistics: &Self::Statistics,
        concentration: Concentration,
        run: &Run,
    ) -> Result<BestOrder>;

    /// ln of an order's weight, of which [`InferenceOutput::log_partition`] is the total.
    fn compute_log_weight(&self, statistics: &Self::Statistics, concentration: Concentration, order: &[u32]) -> f64;

    /// Runs a [`JointKernel`] for `target`. Its draws hold ranks. `None` if the model has no such chain.
    fn sample_jointly(
        &self,
        _statistics: &Self::Statistics,
        _request: &InferenceRequest,
        _target: JointTarget,
    ) -> Result<Option<ChainOutput>> {
        Ok(None)
    }
}

/// What a joint chain of phi and the order is run for.
pub enum JointTarget<'a> {
    /// The whole posterior, whose probabilities are added to these marginal sums.
    Posterior(&'a mut [f64]),
    /// Draws of phi alone.
    Dispersion,
}

pub fn validate(input: &ModelInput) -> Result<()> {
    let item_count = input.item_count();
    if item_count > MAX_ITEM_COUNT {
        return Err(Error::TooLarge(format!(
            "{item_count} items exceed this model's limit of {MAX_ITEM_COUNT}; use `--model plackett-luce`"
        )));
    }
    let needs_phi = !input.options.order_only || input.has_prior();
    if input.profile().has_only_totals() && needs_phi && input.options.phi.is_none() {
        let message = "head-to-head totals have no individual voters, so phi cannot be estimated: set `--phi`";
        return Err(Error::Options(message.into()));
    }
    Ok(())
}

pub fn is_bagged_by_default(input: &ModelInput) -> bool {
    input.options.phi.is_none() && !input.profile().has_only_totals()
}

/// -ln phi for each count, which `normalize` divides by the largest margin.
fn compute_concentration(input: &ModelInput, phi: f64) -> Concentration {
    let max_margin = if input.options.normalize { Margins::of(input.profile()).largest() } else { 0.0 };
    Concentration(Concentration::from_phi(phi).0 / if max_margin > 0.0 { max_margin } else { 1.0 })
}

/// The mode under pairwise terms, which without a prior is Kemeny's order.
pub fn find_kemeny_order<T: ?Sized>(
    margins: &Margins,
    prior: &CombinedPrior<T>,
    concentration: Concentration,
    run: &Run,
) -> Result<BestOrder> {
    if prior.log_odds.is_none() {
        let best = ordering::best_order(&margins.margins, run)?;
        return Ok(BestOrder { tied: best.tied || concentration.0 == 0.0 && best.order.len() > 1, ..best });
    }
    let best = ordering::best_order(&prior.add_to_margins(&margins.margins, concentration), run)?;
    let unit = if concentration.0 > 0.0 { concentration.0 } else { 1.0 };
    Ok(BestOrder { violation: best.violation / unit, lower_bound: best.lower_bound / unit, ..best })
}

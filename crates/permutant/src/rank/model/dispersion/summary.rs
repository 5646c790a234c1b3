//! The results that belong to a model with a dispersion.

use super::compute_concentration;
use crate::rank::distance::Distance;
use crate::rank::margins::Margins;
use crate::rank::mixing::{Mixing, MixingInput};
use crate::rank::model::{ModelInput, TruthKind};
use crate::rank::options::Method;
use crate::rank::posterior::Posterior;
use crate::rank::summary::Summary;
use crate::{Result, Run};

/// Adds the log partition function, and for the paper's two algorithms their mixing bounds.
pub fn summarize(
    input: &ModelInput,
    truth_kind: TruthKind,
    posterior: &Posterior,
    summary: &mut Summary,
    run: &Run,
) -> Result<()> {
    let options = &input.options;
    if options.phi.is_some() && !input.has_prior() {
        summary.log_partition = posterior.exact_components.first().map(|component| component.log_partition);
    }
    if matches!(options.method, Method::Adjacent | Method::Independent) {
        summary.method = Some(options.method);
    }
    if matches!(summary.method, Some(Method::Adjacent | Method::Independent))
        && options.ballot_distance() == Distance::Kendall
    {
        let mut margins = Margins::of(input.profile()).margins;
        let scale = compute_concentration(input, (-1.0f64).exp()).0;
        margins.values_mut().iter_mut().for_each(|margin| *margin *= scale);
        let order_ratio = input.order_prior.as_ref().map(|prior| prior.log_largest_ratio());
        let mixing_input = MixingInput {
            margins,
            phi: posterior.phi.map_or(1.0, |phi| phi.mean),
            is_adjacent: truth_kind == TruthKind::Order,
            prior_log_odds: input.compute_prior_log_odds(),
            custom_log_ratio: order_ratio.or(input.tournament_prior.as_ref().map(|prior| prior.log_largest_ratio())),
        };
        summary.diagnostics.mixing = Some(Mixing::new(mixing_input, run)?);
    }
    Ok(())
}

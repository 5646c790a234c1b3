//! Convergence diagnostics.

use rayon::prelude::*;

use super::statistics::Halves;
use crate::{Error, Result};

/// The minimum effective sample size, or number of bootstrap replicates, of a converged run.
pub(super) const MIN_ESS: f64 = 400.0;
const MIN_CHAIN_LENGTH: usize = 64;
/// The maximum R-hat of a converged run. The log weight's limit, applied to hundreds of items, would always fail.
const MAX_RHAT: f64 = 1.05;
const MAX_LOG_WEIGHT_RHAT: f64 = 1.01;
/// Above this R-hat the chains are still in their transient phase, so the draws so far must be discarded.
const TRANSIENT_RHAT: f64 = 1.1;

/// A sampler's convergence diagnostics. A field that does not apply is `None`.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Diagnostics {
    /// The largest split R-hat among the monitored quantities; infinite if chains are constant at different values.
    pub rhat: Option<f64>,
    /// The split R-hat of the log weight.
    pub log_weight_rhat: Option<f64>,
    /// The smallest effective sample size among the monitored quantities.
    pub ess: Option<f64>,
    /// The number of sweeps, over all chains, or of bags, that the estimates average.
    pub draws: usize,
    /// The number of chains.
    pub chains: Option<usize>,
    /// The number of temperatures in each chain, where replica exchange was needed.
    pub replicas: Option<usize>,
    /// The number of bags.
    pub bags: Option<usize>,
    /// The sweeps that a sampled bag retains, after discarding twice as many.
    pub bag_sweeps: Option<usize>,
    /// The number of divergent transitions, where Hamiltonian Monte Carlo ran.
    #[serde(default)]
    pub divergences: Option<usize>,
    /// What failed and what to try, unless the run converged.
    pub failure: Option<String>,
}

#[derive(Clone, Copy)]
struct QuantityDiagnostics {
    rhat: f64,
    ess: f64,
}

impl Diagnostics {
    /// Diagnoses chains of `length` monitored draws. `get_chains(q)` gives quantity `q`, of which 0 is the log weight.
    pub(crate) fn from_chains(
        quantity_count: usize,
        length: usize,
        get_chains: impl Fn(usize) -> Vec<Vec<f64>> + Sync,
    ) -> Self {
        let diagnose_quantity = |quantity| {
            let halves = Halves::new(&get_chains(quantity))?;
            // The ESS of a quantity that has not mixed is slow to compute and certainly too small.
            let rhat = halves.rhat();
            Some(QuantityDiagnostics { rhat, ess: if rhat > TRANSIENT_RHAT { 0.0 } else { halves.ess() } })
        };
        let quantities: Vec<_> = (0..quantity_count).into_par_iter().with_min_len(16).map(diagnose_quantity).collect();
        let rhats =
            quantities.iter().enumerate().filter_map(|(index, quantity)| Some((index, quantity.as_ref()?.rhat)));
        let worst = rhats.max_by(|a, b| a.1.total_cmp(&b.1));
        let ess = match worst {
            Some((index, rhat)) if rhat > TRANSIENT_RHAT => Halves::new(&get_chains(index)).map(|halves| halves.ess()),
            _ => quantities.iter().flatten().map(|quantity| quantity.ess).reduce(f64::min),
        };
        let rhat = worst.map(|(_, rhat)| rhat);
        let log_weight_rhat = quantities[0].map(|quantity| quantity.rhat);
        let failure = if length < MIN_CHAIN_LENGTH {
            Some(format!("each chain made only {length} draws"))
        } else if get_chains(0).concat().iter().any(|log_weight| !log_weight.is_finite()) {
            Some("a chain has found no state of finite log weight".into())
        } else if let Some(rhat) = rhat.filter(|rhat| rhat.is_nan() || *rhat > MAX_RHAT) {
            Some(format!("the chains disagree (R-hat is {rhat:.3}, and must be at most {MAX_RHAT})"))
        } else if let Some(rhat) = log_weight_rhat.filter(|&rhat| rhat > MAX_LOG_WEIGHT_RHAT) {
            Some(format!("the chains disagree on the log weight (R-hat is {rhat:.3}, over {MAX_LOG_WEIGHT_RHAT})"))
        } else {
            let insufficient_ess = ess.filter(|&ess| ess < MIN_ESS);
            insufficient_ess.map(|ess| format!("the effective sample size is {ess:.0}, and must be at least {MIN_ESS}"))
        };
        let failure = failure.map(|cause| format!("{cause}; try a longer `--time-limit`, or another `--method`"));
        Self { rhat, log_weight_rhat, ess, failure, ..Self::default() }
    }

    /// Whether every check passed.
    pub fn converged(&self) -> bool {
        self.failure.is_none()
    }

    /// Fails with [`Error::NotConverged`] unless every check passed.
    pub fn require_convergence(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), |failure| Err(Error::NotConverged(failure)))
    }

    /// Whether more sweeps of the same chains are likely to pass every check.
    pub(super) fn is_near_convergence(&self) -> bool {
        self.rhat.is_none_or(|rhat| rhat <= TRANSIENT_RHAT)
    }
}

//! Chains of a fixed length, as in the papers' experiments.

use super::chains::ChainSet;
use super::{Kernel, Sample};
use crate::{Result, Run};

/// The number of batch means over all chains.
const BATCH_COUNT: usize = 32;

/// The number and the length of the chains.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Schedule {
    /// The number of chains.
    pub chains: usize,
    /// The sweeps that each discards.
    pub burn_in: usize,
    /// The sweeps that each retains.
    pub sweeps: usize,
}

/// Follows a schedule, regardless of the precision. The run's time limit still applies.
pub fn sample_fixed<K: Kernel>(kernel: &K, schedule: Schedule, run: &Run) -> Result<Sample> {
    let chain_count = schedule.chains.max(1);
    let mut chains = ChainSet::new(kernel, chain_count, *run);
    chains.burn_in(schedule.burn_in)?;
    let batch_count = BATCH_COUNT.div_ceil(chain_count);
    for batch in 0..batch_count {
        run.report_progress("running pilot chains", batch as f64 / batch_count as f64);
        chains.record_batch((schedule.sweeps + batch) / batch_count)?;
    }
    let diagnostics = chains.compute_diagnostics();
    Ok(chains.take_sample(diagnostics))
}

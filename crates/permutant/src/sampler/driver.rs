//! Adaptive stopping: when to burn in, when to continue, and when to stop.

use std::cell::OnceCell;

use super::chains::ChainSet;
use super::replica_exchange::ReplicaExchange;
use super::{Kernel, Sample};
use crate::{Result, Run};

/// Four chains would all fall into the same one of three equal modes once in 27 runs; eight do once in 2,187.
const CHAIN_COUNT: usize = 8;
/// The first attempt's burn-in, and the length of its first batches.
const INITIAL_BATCH_SIZE: usize = 32;
/// If chains fail with batches of this length, replica exchange is tried as well.
const FALLBACK_BATCH_SIZE: usize = 256;
/// Up to this many items or rows, a multimodal target has so few modes that all chains may agree on a wrong one. A
/// larger one has so many that the chains disagree, which triggers replica exchange anyway.
pub const MAX_MULTIMODAL_SIZE: usize = 100;

/// Samples until the chains converge and every marginal has the run's precision, or until its time limit.
pub fn sample<K: Kernel>(kernel: &K, run: &Run) -> Result<Sample> {
    sample_until_converged(ChainSet::new(kernel, CHAIN_COUNT, *run), INITIAL_BATCH_SIZE, run, &mut |_| Ok(None))
}

/// Like [`sample`], but chains that repeatedly fail to converge share their time with replica exchange.
///
/// `create_kernel(inverse_temperature)` targets the weights raised to that power, which is above 0 and at most 1. Its
/// states are valid at every temperature, and its `log_weight` includes the power.
pub fn sample_with_exchange_fallback<K: Kernel>(create_kernel: impl Fn(f64) -> K, run: &Run) -> Result<Sample> {
    let kernel = create_kernel(1.0);
    let exchange = OnceCell::new();
    let mut tempered_chains = None;
    sample_until_converged(ChainSet::new(&kernel, CHAIN_COUNT, *run), INITIAL_BATCH_SIZE, run, &mut |batch_size| {
        if batch_size < FALLBACK_BATCH_SIZE {
            return Ok(None);
        }
        let exchange = match exchange.get() {
            Some(exchange) => exchange,
            None => ReplicaExchange::new(&create_kernel, &run.fork(0)).map(|new| exchange.get_or_init(|| new))?,
        };
        let chains = tempered_chains.get_or_insert_with(|| ChainSet::new(exchange, CHAIN_COUNT, run.fork(1)));
        // The untempered chains have failed so far, so the tempered ones get four times their work.
        let level_count = exchange.level_count();
        let batch_size = (4 * batch_size / level_count).max(4 * level_count).max(INITIAL_BATCH_SIZE);
        let mut sample = run_attempt(chains, batch_size, run)?;
        sample.diagnostics.replicas = Some(level_count);
        Ok(Some(sample))
    })
}

/// Replica exchange from the start, for targets so concentrated that all untempered chains might find one wrong mode.
pub fn sample_with_replica_exchange<K: Kernel>(create_kernel: impl Fn(f64) -> K, run: &Run) -> Result<Sample> {
    let exchange = ReplicaExchange::new(create_kernel, &run.fork(0))?;
    let chains = ChainSet::new(&exchange, CHAIN_COUNT, *run);
    let mut sample = sample_until_converged(chains, 16 * exchange.level_count(), run, &mut |_| Ok(None))?;
    sample.diagnostics.replicas = Some(exchange.level_count());
    Ok(sample)
}

/// Doubles the batch size from one attempt to the next, and calls `run_fallback` with it after each failure.
fn sample_until_converged(
    mut chains: ChainSet,
    mut batch_size: usize,
    run: &Run,
    run_fallback: &mut dyn FnMut(usize) -> Result<Option<Sample>>,
) -> Result<Sample> {
    let mut longest_failure = Sample::default();
    loop {
        let sample = run_attempt(&mut chains, batch_size, run)?;
        if sample.diagnostics.converged() {
            return Ok(sample);
        }
        if sample.diagnostics.draws >= longest_failure.diagnostics.draws {
            longest_failure = sample;
        }
        if !run.is_timed_out()
            && let Some(sample) = run_fallback(batch_size)?.filter(|sample| sample.diagnostics.converged())
        {
            return Ok(sample);
        }
        if run.is_timed_out() {
            return Ok(longest_failure);
        }
        batch_size *= 2;
    }
}

/// Burns in, then records until the sample has converged or is unlikely to. A failed attempt is the next one's burn-in.
fn run_attempt(chains: &mut ChainSet, batch_size: usize, run: &Run) -> Result<Sample> {
    run.report_progress("burning in", run.elapsed() / run.time_limit);
    chains.burn_in(batch_size)?;
    for _ in 0..4 {
        chains.record_batch(batch_size)?;
    }
    let mut next_diagnosis = 0;
    loop {
        let sweep_count = chains.sweep_count();
        let error = chains.max_standard_error();
        let may_stop = error <= run.precision || run.is_timed_out();
        if may_stop || sweep_count >= next_diagnosis {
            let diagnostics = chains.compute_diagnostics();
            let may_converge = diagnostics.is_near_convergence() && sweep_count < 32 * batch_size;
            let is_final = if diagnostics.converged() { may_stop } else { !may_converge || run.is_timed_out() };
            if is_final {
                return Ok(chains.take_sample(diagnostics));
            }
            next_diagnosis = 3 * sweep_count;
        }
        run.report_progress("sampling", (run.precision / error).powi(2).min(0.99).max(run.elapsed() / run.time_limit));
        // Batches grow with the run, so their length increasingly exceeds the autocorrelation time.
        chains.record_batch(sweep_count / 4)?;
    }
}

//! Chains that run in parallel, and their recorded output.

use rayon::prelude::*;

use super::batch_means::BatchMeans;
use super::{Diagnostics, Kernel, Sample};
use crate::{Random, Result, Run};

/// The number of values that one chain retains in its trace, and again in its draws, unless that leaves too few rows.
const MAX_RETAINED_VALUES: usize = 1 << 21;

/// Every `stride`th element of a sequence.
struct ThinnedSequence<T> {
    retained: Vec<T>,
    stride: usize,
}

impl<T> ThinnedSequence<T> {
    fn new() -> Self {
        Self { retained: vec![], stride: 1 }
    }

    /// Doubles the stride until `sweep_count` sweeps in total would retain at most `max_count` elements.
    fn limit_length(&mut self, sweep_count: usize, max_count: usize) {
        while sweep_count / self.stride > max_count {
            self.retained = self.retained.drain(..).step_by(2).collect();
            self.stride *= 2;
        }
    }

    fn push_with(&mut self, sweep: usize, create_element: impl FnOnce() -> T) {
        if sweep.is_multiple_of(self.stride) {
            self.retained.push(create_element());
        }
    }
}

struct TracePoint {
    log_weight: f64,
    monitored: Vec<f32>,
}

/// A kernel with one chain's state. Behind this trait, the driver is compiled once instead of once for each kernel.
trait ErasedChain: Send {
    fn sweep(&mut self, rng: &mut Random);
    fn tune(&mut self);
    fn advance(&mut self, rng: &mut Random, marginal_sums: &mut [f64]);
    fn create_trace_point(&self, capacity: usize) -> TracePoint;
    fn extract_draw(&self) -> Vec<u32>;
}

/// Aligned, like [`RecordedChain`], so that no two threads write to one cache line.
#[repr(align(128))]
struct TypedChain<'a, K: Kernel> {
    kernel: &'a K,
    state: K::State,
}

impl<K: Kernel> ErasedChain for TypedChain<'_, K> {
    fn sweep(&mut self, rng: &mut Random) {
        self.kernel.sweep(&mut self.state, rng);
    }

    fn tune(&mut self) {
        self.kernel.tune(&mut self.state);
    }

    fn advance(&mut self, rng: &mut Random, marginal_sums: &mut [f64]) {
        self.kernel.advance(&mut self.state, rng, marginal_sums);
    }

    fn create_trace_point(&self, capacity: usize) -> TracePoint {
        let mut monitored = Vec::with_capacity(capacity);
        self.kernel.monitor(&self.state, &mut monitored);
        TracePoint { log_weight: self.kernel.log_weight(&self.state), monitored }
    }

    fn extract_draw(&self) -> Vec<u32> {
        self.kernel.draw(&self.state)
    }
}

#[repr(align(128))]
struct RecordedChain<'a> {
    state: Box<dyn ErasedChain + 'a>,
    rng: Random,
    marginal_sums: Vec<f64>,
    sweep_count: usize,
    trace: ThinnedSequence<TracePoint>,
    draws: ThinnedSequence<Vec<u32>>,
}

/// A kernel's chains, with their output since the last burn-in.
pub(super) struct ChainSet<'a> {
    run: Run<'a>,
    chains: Vec<RecordedChain<'a>>,
    batch_means: BatchMeans,
    monitored_count: usize,
    draw_length: usize,
}

impl<'a> ChainSet<'a> {
    pub fn new<K: Kernel>(kernel: &'a K, chain_count: usize, run: Run<'a>) -> Self {
        let create_state = |rng: &mut Random| Box::new(TypedChain { kernel, state: kernel.start(rng) }) as _;
        Self::from_factory(&create_state, kernel.cells(), chain_count, run)
    }

    fn from_factory(
        create_state: &(dyn Fn(&mut Random) -> Box<dyn ErasedChain + 'a> + Sync),
        marginal_count: usize,
        chain_count: usize,
        run: Run<'a>,
    ) -> Self {
        let create_chain = |index| {
            let mut rng = run.random(index as u64);
            RecordedChain {
                state: create_state(&mut rng),
                rng,
                marginal_sums: vec![0.0; marginal_count],
                sweep_count: 0,
                trace: ThinnedSequence::new(),
                draws: ThinnedSequence::new(),
            }
        };
        let chains: Vec<_> = (0..chain_count).into_par_iter().map(create_chain).collect();
        Self {
            batch_means: BatchMeans::new(marginal_count),
            monitored_count: chains[0].state.create_trace_point(0).monitored.len(),
            draw_length: chains[0].state.extract_draw().len(),
            run,
            chains,
        }
    }

    /// Calls `step` on every chain `sweep_count` times, or until the time limit, but at least once.
    fn run_sweeps(&mut self, sweep_count: usize, step: impl Fn(&mut RecordedChain, usize) + Sync) -> Result<()> {
        // A small sweep costs less than reading the clock.
        let poll_interval = if self.draw_length < 64 { 8 } else { 1 };
        let run = &self.run;
        self.chains.par_iter_mut().with_max_len(1).try_for_each(|chain| {
            for sweep in 0..sweep_count {
                step(chain, sweep);
                if sweep % poll_interval == 0 {
                    run.check_cancelled()?;
                    if run.is_timed_out() {
                        break;
                    }
                }
            }
            Ok(())
        })
    }

    /// Discards the recorded output, and runs `sweep_count` sweeps, tuning after each quarter of them.
    pub fn burn_in(&mut self, sweep_count: usize) -> Result<()> {
        if self.batch_means.observation_count() > 0 {
            self.batch_means = BatchMeans::new(self.chains[0].marginal_sums.len());
        }
        for chain in &mut self.chains {
            chain.sweep_count = 0;
            chain.trace = ThinnedSequence::new();
            chain.draws = ThinnedSequence::new();
        }
        self.run_sweeps(sweep_count, |chain, sweep| {
            chain.state.sweep(&mut chain.rng);
            if (sweep + 1).is_multiple_of(sweep_count.div_ceil(4)) {
                chain.state.tune();
            }
        })
    }

    /// Records one batch of `batch_size` sweeps from each chain.
    pub fn record_batch(&mut self, batch_size: usize) -> Result<()> {
        let previous_counts: Vec<usize> = self.chains.iter().map(|chain| chain.sweep_count).collect();
        let monitored_count = self.monitored_count;
        let total_count = self.sweep_count() + batch_size;
        for chain in &mut self.chains {
            chain.trace.limit_length(total_count, (MAX_RETAINED_VALUES / monitored_count.max(1)).clamp(256, 2048));
            chain.draws.limit_length(total_count, (MAX_RETAINED_VALUES / self.draw_length.max(1)).clamp(32, 2048));
        }
        self.run_sweeps(batch_size, |chain, _| {
            chain.state.advance(&mut chain.rng, &mut chain.marginal_sums);
            chain.trace.push_with(chain.sweep_count, || chain.state.create_trace_point(monitored_count));
            chain.draws.push_with(chain.sweep_count, || chain.state.extract_draw());
            chain.sweep_count += 1;
        })?;
        let chains = self.chains.iter_mut().zip(previous_counts);
        let batches = chains.map(|(chain, previous)| (chain.sweep_count - previous, &mut chain.marginal_sums[..]));
        self.batch_means.add_batches(batches, 1);
        Ok(())
    }

    /// The recorded sweeps of the first chain. The others differ only after a timeout.
    pub fn sweep_count(&self) -> usize {
        self.chains[0].sweep_count
    }

    pub fn max_standard_error(&self) -> f64 {
        self.batch_means.max_standard_error()
    }

    fn min_trace_length(&self) -> usize {
        self.chains.iter().map(|chain| chain.trace.retained.len()).min().unwrap_or(0)
    }

    pub fn compute_diagnostics(&self) -> Diagnostics {
        let length = self.min_trace_length();
        let traces: Vec<_> = self.chains.iter().map(|chain| &chain.trace.retained[..length]).collect();
        let diagnostics = Diagnostics::from_chains(1 + self.monitored_count, length, |quantity| {
            let get_value = |point: &TracePoint| match quantity {
                // Rounding errors must not distinguish states of equal weight that were reached along different paths.
                0 => (point.log_weight * 1e4).round() / 1e4,
                _ => f64::from(point.monitored[quantity - 1]),
            };
            traces.iter().map(|trace| trace.iter().map(get_value).collect()).collect()
        });
        Diagnostics { draws: self.batch_means.observation_count(), chains: Some(self.chains.len()), ..diagnostics }
    }

    /// Moves the recorded output into a sample.
    pub fn take_sample(&mut self, diagnostics: Diagnostics) -> Sample {
        let trace_length = self.min_trace_length();
        let draw_count = self.chains.iter().map(|chain| chain.draws.retained.len()).min().unwrap_or(0);
        let mut sample = Sample { estimates: self.batch_means.to_estimates(), diagnostics, ..Sample::default() };
        for chain in &mut self.chains {
            let points = chain.trace.retained.drain(..trace_length);
            let (log_weights, monitored): (_, Vec<_>) = points.map(|point| (point.log_weight, point.monitored)).unzip();
            sample.traces.push(log_weights);
            sample.monitored.extend(monitored);
            sample.draws.extend(chain.draws.retained.drain(..draw_count));
        }
        sample
    }
}

//! What every engine shares: the precision wanted, the clock, seeds, threads, progress and cancellation.

use std::time::Instant;

use rand::{Rng, SeedableRng};

use crate::{Error, Result};

/// The random number generator of every engine.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// How hard to work. Ranking and matching share these options.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
#[cfg_attr(feature = "clap", command(next_help_heading = "Effort"))]
pub struct RunOptions {
    /// Sample until every reported probability has a standard error of at most X
    #[cfg_attr(feature = "clap", arg(long, value_name = "X", default_value_t = Self::default().precision, allow_negative_numbers = true))]
    pub precision: f64,
    /// Stop sampling after S seconds
    #[cfg_attr(feature = "clap", arg(long, value_name = "S", default_value_t = Self::default().time_limit, allow_negative_numbers = true))]
    pub time_limit: f64,
    /// Seed of the random numbers; a run that ends on precision repeats on any number of threads
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().seed))]
    pub seed: u64,
    /// Number of threads (default: one a core)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub threads: Option<usize>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self { precision: 0.01, time_limit: 60.0, seed: 1, threads: None }
    }
}

impl RunOptions {
    const MOST_THREADS: usize = 1024;

    /// Checks the options, starts the clock, and calls `job` on the threads asked for.
    pub fn start<T: Send>(&self, watcher: &dyn Watcher, job: impl FnOnce(&Run) -> Result<T> + Send) -> Result<T> {
        let refuse = |message| Err(Error::Options(message));
        if !(self.precision > 0.0 && self.precision < 1.0) {
            return refuse(format!("--precision must be above 0 and below 1, not {}", self.precision));
        }
        if self.time_limit.is_nan() || self.time_limit <= 0.0 {
            return refuse(format!("--time-limit must be a number of seconds above 0, not {}", self.time_limit));
        }
        let run = Run::new(self, watcher);
        match self.threads {
            None => job(&run),
            Some(threads @ 1..=Self::MOST_THREADS) => {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
                pool.map_err(|cause| Error::Options(format!("cannot start {threads} threads: {cause}")))?
                    .install(|| job(&run))
            }
            Some(threads) => refuse(format!("--threads must be between 1 and {}, not {threads}", Self::MOST_THREADS)),
        }
    }
}

/// How far a run has come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progress {
    /// What is being done, such as "burning in".
    pub stage: &'static str,
    /// The share of the stage that is done, from 0 to 1.
    pub done: f64,
}

/// Follows a run from outside. Any thread may call it, and often. `()` watches nothing.
pub trait Watcher: Sync {
    /// Told how far the run has come.
    fn progress(&self, _progress: Progress) {}

    /// Whether to give up with [`Error::Interrupted`].
    fn cancelled(&self) -> bool {
        false
    }
}

impl Watcher for () {}

/// One job's clock, seed and watcher.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// The largest standard error that a probability may have.
    pub precision: f64,
    /// Seconds from the start after which sampling stops.
    pub time_limit: f64,
    seed: u64,
    started: Instant,
    watcher: &'a dyn Watcher,
}

impl Default for Run<'_> {
    fn default() -> Self {
        Self::new(&RunOptions::default(), &())
    }
}

impl<'a> Run<'a> {
    /// Starts the clock, on the caller's threads. [`RunOptions::start`] also checks the options.
    pub fn new(options: &RunOptions, watcher: &'a dyn Watcher) -> Self {
        let RunOptions { precision, time_limit, seed, .. } = *options;
        Self { precision, time_limit, seed, started: Instant::now(), watcher }
    }

    /// The same run with random numbers of its own, for a block, a bag or a stage.
    pub fn fork(&self, part: u64) -> Self {
        Self { seed: self.random(!part).next_u64(), ..*self }
    }

    /// The same run with the whole time limit ahead of it again.
    pub fn with_reset_clock(&self) -> Self {
        Self { started: Instant::now(), ..*self }
    }

    /// One of the run's independent streams of random numbers.
    pub fn random(&self, stream: u64) -> Random {
        Random::seed_from_u64(Random::seed_from_u64(self.seed).next_u64() ^ stream)
    }

    /// Seconds since the start.
    pub fn elapsed(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    /// Whether the time limit has passed.
    pub fn is_timed_out(&self) -> bool {
        self.elapsed() >= self.time_limit
    }

    /// Fails if the watcher has cancelled the run. Long loops call it several times a second.
    pub fn check_cancelled(&self) -> Result<()> {
        if self.watcher.cancelled() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Tells the watcher how far a stage has come.
    pub fn report_progress(&self, stage: &'static str, done: f64) {
        self.watcher.progress(Progress { stage, done: done.clamp(0.0, 1.0) });
    }
}

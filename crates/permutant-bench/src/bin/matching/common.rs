//! What the studies share.

use permutant::matching::{MatchOptions, Method, Posterior, Scores, solve};
use permutant::{Run, RunOptions};

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

pub fn with_method(method: Method) -> MatchOptions {
    MatchOptions { method, ..MatchOptions::default() }
}

/// Solves once, and returns the seconds that took.
pub fn time_solve(scores: &Scores, options: &MatchOptions, run_options: RunOptions) -> Result<(f64, Posterior)> {
    Ok(run_options.start(&(), |run: &Run| solve(scores, options, run).map(|posterior| (run.elapsed(), posterior)))?)
}

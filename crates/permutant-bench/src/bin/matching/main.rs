//! Matching: exact sums, samplers at equal time, large problems, calibration, and Volkovs and Zemel's figures.

mod calibration;
mod common;
mod exact;
mod large;
mod paper;
mod problems;
mod samplers;

use std::path::PathBuf;

use clap::Parser;

use crate::common::Result;

#[derive(Parser)]
enum Study {
    /// Permanents and marginals by size and thread count, and tiny problems
    Exact,
    /// Squared error of each sampler's marginals at equal time
    Samplers,
    /// The default method against each forced one
    Auto,
    /// Gated scenes of up to 100,000 rows
    Gated,
    /// How often sampled estimates lie within their stated errors
    Calibration {
        /// The number of runs of each problem
        #[arg(default_value_t = 200)]
        seeds: u64,
    },
    /// The data of Volkovs and Zemel's figures, as JSON for benchmarks/figures_matching.py
    Paper {
        /// The data directory
        data: PathBuf,
    },
    /// The problems for the Python peers, with our times and answers, as JSON for benchmarks/matching.py
    Peers {
        #[arg(value_enum)]
        kind: exact::PeerTask,
    },
}

fn main() -> Result {
    match Study::parse() {
        Study::Exact => exact::run_study(),
        Study::Samplers => samplers::compare_at_equal_time(),
        Study::Auto => samplers::compare_auto(),
        Study::Gated => large::time_gated_scenes(),
        Study::Calibration { seeds } => calibration::run_study(seeds),
        Study::Paper { data } => paper::print_figure_data(&data),
        Study::Peers { kind } => exact::print_peer_problems(kind),
    }
}

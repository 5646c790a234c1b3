//! Benchmarks and studies of ranking.

mod baselines;
mod calibration;
mod held_out;
mod paper;
mod speed;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// The subset table against a log-domain table and enumeration
    Exact,
    /// The insertion sampler against Algorithm 2
    Sampler,
    /// Default runs on small elections
    Elections,
    /// Default runs on large files
    Large,
    /// Stated errors against known answers, over 200 seeds
    Errors,
    /// Coverage of 90% intervals on simulated ballots
    Coverage,
    /// Each model's accuracy on held-out voters
    HeldOut,
    /// Claims made from polls of real electorates, as CSV
    Calibration,
    /// The experiments of Hughes, Hwang and Xia, as CSV
    Paper,
}

#[derive(Parser)]
struct Arguments {
    /// The directory that holds elections/, large/ and tables/
    data: PathBuf,
    #[arg(default_values = ["exact", "sampler", "elections", "large"])]
    parts: Vec<Part>,
    /// Scales the time that each sampler gets; under 1, the largest exact tables are left out
    #[arg(long, default_value_t = 1.0)]
    effort: f64,
}

fn main() {
    let Arguments { data, parts, effort } = Arguments::parse();
    let (elections, large) = (data.join("elections"), data.join("large"));
    for part in parts {
        match part {
            Part::Exact => speed::exact(effort),
            Part::Sampler => speed::sampler(&large, effort),
            Part::Elections => speed::elections(&elections),
            Part::Large => speed::large(&large),
            Part::Errors => calibration::errors(),
            Part::Coverage => calibration::coverage(),
            Part::HeldOut => held_out::accuracy(&data),
            Part::Calibration => calibration::calibration(&elections),
            Part::Paper => paper::experiments(&elections),
        }
    }
}

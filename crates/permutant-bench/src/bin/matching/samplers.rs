//! The samplers side by side.

use std::time::Instant;

use itertools::{Itertools, izip};
use permutant::matching::{MatchingSampler, Method, Permanent};
use permutant::sampler::{Kernel, Schedule, sample_fixed};
use permutant::{Run, RunOptions, Square};
use permutant_bench::{geometric_mean, header};

use crate::common::{Result, time_solve, with_method};
use crate::problems::{KINDS, generate_board, generate_dense, to_scores};

/// The default sampler, Sequential Matching, and its three baselines.
pub const SAMPLERS: [Method; 5] =
    [Method::Mcmc, Method::Sequential, Method::Gibbs, Method::ChainFlip, Method::Partition];

/// The marginals: exact where that is in reach, or else from a long run of the default sampler with this seed.
pub fn compute_reference(log_weights: &Square, row_sweeps: usize, seed: u64) -> Result<Square> {
    let run = Run::default().fork(seed);
    if let Some(exact) = Permanent::new(log_weights, &run).ok().filter(|exact| exact.estimate_seconds() < 1.0) {
        return Ok(exact.compute_marginals(&run)?.1);
    }
    let sampler = MatchingSampler::new(log_weights, &with_method(Method::Mcmc), &run)?;
    let schedule = Schedule { chains: 8, burn_in: 1000, sweeps: row_sweeps / 8 / log_weights.size() };
    let sample = sample_fixed(&sampler, schedule, &run)?;
    match sample.diagnostics.failure {
        Some(failure) => Err(failure.into()),
        None => Ok(sampler.to_matrix(&sample.estimates.means)),
    }
}

/// One chain's marginals after `seconds`, of which a tenth is burn-in.
fn estimate_marginals(sampler: &MatchingSampler, seconds: f64, seed: u64) -> Square {
    let rng = &mut Run::default().random(seed);
    let mut chain = sampler.start(rng);
    let started = Instant::now();
    while started.elapsed().as_secs_f64() < seconds / 10.0 {
        (0..4).for_each(|_| sampler.sweep(&mut chain, rng));
        sampler.tune(&mut chain);
    }
    let mut sums = vec![0.0; sampler.cells()];
    let mut sweep_count = 0.0;
    while sweep_count == 0.0 || started.elapsed().as_secs_f64() < seconds {
        (0..4).for_each(|_| sampler.advance(&mut chain, rng, &mut sums));
        sweep_count += 4.0;
    }
    sampler.to_matrix(&sums.iter().map(|sum| sum / sweep_count).collect_vec())
}

pub fn compare_at_equal_time() -> Result {
    const SECONDS: f64 = 0.05;
    const REPEATS: u64 = 4;
    header(
        "Squared error of the marginals after 50 ms of one chain, as a multiple of the default sampler's",
        "weights | size | default sampler's error | sequential | gibbs | chain-flip | partition",
    );
    let mut sequential = Vec::new();
    let mut best = Vec::new();
    for (kind, size) in KINDS.into_iter().cartesian_product([25, 50, 200]) {
        let log_weights = generate_dense(kind, size, 1);
        // The errors of two independent references cancel, on average, in the product of the differences from them.
        let references =
            [compute_reference(&log_weights, 30_000_000, 1)?, compute_reference(&log_weights, 30_000_000, 2)?];
        let mut errors = Vec::new();
        for method in SAMPLERS {
            let sampler = MatchingSampler::new(&log_weights, &with_method(method), &Run::default())?;
            let error = |seed| {
                let actual = estimate_marginals(&sampler, SECONDS, seed);
                izip!(actual.values(), references[0].values(), references[1].values())
                    .map(|(x, a, b)| (x - a) * (x - b))
                    .sum::<f64>()
            };
            errors.push((0..REPEATS).map(error).sum::<f64>() / REPEATS as f64);
        }
        let ratios = errors[1..].iter().map(|error| error / errors[0]).collect_vec();
        println!("| {kind} | {size} | {:.1e} | {:.1} |", errors[0], ratios.iter().format(" | "));
        sequential.push(ratios[0]);
        best.push(ratios.into_iter().fold(f64::INFINITY, f64::min));
    }
    let [sequential, best] = [sequential, best].map(|ratios| geometric_mean(&ratios));
    println!("\nGeometric mean: Sequential Matching {sequential:.0} times, the best of the four {best:.1} times.");
    Ok(())
}

pub fn compare_auto() -> Result {
    const MIN_TIME_LIMIT: f64 = 0.5;
    header("Time to the default precision, where auto samples", "problem | auto | best forced | ratio");
    let dense_problems = KINDS.into_iter().cartesian_product([40, 200]);
    let dense_problems =
        dense_problems.map(|(kind, size)| (format!("{kind}, {size}"), to_scores(&generate_dense(kind, size, 1))));
    for (name, scores) in dense_problems.chain([("dominoes, 40 by 40".into(), generate_board(40, 40, 0.5, 1))]) {
        let (seconds, posterior) = time_solve(&scores, &with_method(Method::Auto), RunOptions::default())?;
        // A method that has not finished in twice auto's time cannot be the one to beat it.
        let run_options = RunOptions { time_limit: MIN_TIME_LIMIT.max(2.0 * seconds), ..RunOptions::default() };
        let mut finished = Vec::new();
        for method in SAMPLERS {
            let (seconds, forced) = time_solve(&scores, &with_method(method), run_options)?;
            finished.extend((forced.converged() && forced.error <= run_options.precision).then_some((seconds, method)));
        }
        let (best_seconds, method) =
            finished.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).ok_or("no method converged")?;
        let [ours, theirs] = [seconds, best_seconds].map(|seconds| 1e3 * seconds);
        println!("| {name} | {ours:.0} ms ({}) | {theirs:.0} ms ({method}) | {:.2} |", posterior.method, ours / theirs);
    }
    Ok(())
}

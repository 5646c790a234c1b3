//! Bagging a posterior (Bühlmann 2014): the mean over bootstrap replicates, each solved exactly or by a short chain.

use rayon::prelude::*;

use super::batch_means::BatchMeans;
use super::diagnostics::MIN_ESS;
use super::dirichlet::{self, BATCH_SIZE};
use super::{Diagnostics, Estimates};
use crate::{Result, Run};

/// The number of replicates between two checks of the standard error and the burn-in bias.
const ROUND_SIZE: usize = 100;
/// A sampled replicate initially retains this many sweeps, after discarding twice as many.
const INITIAL_SWEEP_COUNT: usize = 8;
/// The paired standard errors by which a mean may change when the chain is a quarter as long.
const MAX_BIAS_Z_SCORE: f64 = 4.5;

/// Which replicate to solve, and how.
#[derive(Clone, Copy)]
pub struct BootstrapReplicate<'a> {
    /// The replicate's index, from 0.
    pub index: usize,
    /// The sweeps that its chain retains, after discarding twice as many.
    pub sweep_count: usize,
    /// The run, with random streams for this replicate alone.
    pub run: Run<'a>,
    /// The run, with random streams that the replicates of one batch share.
    batch_run: Run<'a>,
}

impl BootstrapReplicate<'_> {
    /// A weight for each voter group, given its number of voters.
    pub fn sample_weights(&self, multiplicities: &[f64]) -> Vec<f64> {
        let mut batch_rng = self.batch_run.random(u64::MAX >> 3);
        let mut rng = self.run.random(u64::MAX >> 4);
        dirichlet::sample_weights(multiplicities, self.index % BATCH_SIZE, &mut batch_rng, &mut rng)
    }

    /// Whether its chain also estimates the burn-in bias. After the minimum number of replicates, one in four does.
    pub fn estimates_bias(&self) -> bool {
        self.index < MIN_ESS as usize || self.index.is_multiple_of(4)
    }
}

/// How many replicates to solve.
#[derive(Debug, Clone, Copy)]
pub struct BootstrapSettings {
    /// The number of probabilities to estimate.
    pub marginal_count: usize,
    /// The number of replicates, or `None` for as many as the precision requires.
    pub replicate_count: Option<usize>,
    /// The number of replicates that fit in memory at once.
    pub max_concurrency: usize,
}

/// What a replicate returns beside its marginal sums.
pub struct ReplicateOutput<T> {
    /// The caller's own result.
    pub value: T,
    /// If it was sampled: each monitored mean, minus that of a chain a quarter as long.
    pub burn_in_bias: Vec<f64>,
}

/// The mean over replicates.
pub struct BootstrapOutput<T> {
    /// The marginal probabilities, averaged over the replicates.
    pub estimates: Estimates,
    /// Each replicate's [`ReplicateOutput::value`].
    pub values: Vec<T>,
    /// Whether the mean converged.
    pub diagnostics: Diagnostics,
}

/// Adds a replicate's probabilities to the marginal sums, `sweep_count` times as a chain would.
pub type ReplicateSolver<'a, T> = dyn Fn(BootstrapReplicate, &mut [f64]) -> Result<ReplicateOutput<T>> + Sync + 'a;

/// Solves replicates until their mean has the run's precision. If the burn-in is too short, it starts again with four
/// times the sweeps.
pub fn average_replicates<T: Send>(
    settings: BootstrapSettings,
    run: &Run,
    solve_replicate: &ReplicateSolver<T>,
) -> Result<BootstrapOutput<T>> {
    let mut sweep_count = INITIAL_SWEEP_COUNT;
    loop {
        if let Some(output) = run_attempt(settings, sweep_count, run, solve_replicate)? {
            return Ok(output);
        }
        sweep_count *= 4;
    }
}

/// `None` if `sweep_count` leaves a burn-in bias and time remains.
fn run_attempt<T: Send>(
    settings: BootstrapSettings,
    sweep_count: usize,
    run: &Run,
    solve_replicate: &ReplicateSolver<T>,
) -> Result<Option<BootstrapOutput<T>>> {
    let BootstrapSettings { marginal_count, replicate_count, max_concurrency } = settings;
    let batch_size = if replicate_count.is_some_and(|count| count < ROUND_SIZE) { 1 } else { BATCH_SIZE };
    let start_time = run.elapsed();
    let mut batch_sums = vec![vec![0.0; marginal_count]; ROUND_SIZE / BATCH_SIZE];
    let mut batch_means = BatchMeans::new(marginal_count);
    let mut bias_check = BurnInBiasCheck::default();
    let mut values = vec![];
    loop {
        let round_start = values.len();
        let solve_batch = |(batch, marginal_sums): (usize, &mut Vec<f64>)| {
            let start = round_start + batch * batch_size;
            let batch_run = run.fork(start as u64);
            (start..replicate_count.unwrap_or(usize::MAX))
                .take(batch_size)
                .take_while(|&index| index == 0 || !run.is_timed_out())
                .map(|index| BootstrapReplicate { index, sweep_count, run: run.fork(index as u64), batch_run })
                .map(|replicate| run.check_cancelled().and_then(|()| solve_replicate(replicate, marginal_sums)))
                .collect::<Result<Vec<_>>>()
        };
        let task_size = batch_sums.len().div_ceil(max_concurrency.max(1));
        let tasks = batch_sums.par_iter_mut().enumerate().with_min_len(task_size).with_max_len(1);
        let batches: Vec<_> = tasks.map(solve_batch).collect::<Result<_>>()?;
        let sized_sums = batches.iter().zip(&mut batch_sums).map(|(batch, sums)| (batch.len(), &mut sums[..]));
        batch_means.add_batches(sized_sums, sweep_count);
        for output in batches.into_iter().flatten() {
            values.push(output.value);
            bias_check.add_replicate(&output.burn_in_bias);
        }

        let is_biased = bias_check.exceeds(run.precision);
        if is_biased && !run.is_timed_out() {
            return Ok(None);
        }
        let solved_count = values.len() as f64;
        let precise_count = MIN_ESS.max(solved_count * (batch_means.max_standard_error() / run.precision).powi(2));
        let required_count = replicate_count.map_or(precise_count, |count| count as f64);
        run.report_progress("solving bags", (solved_count / required_count).max(run.elapsed() / run.time_limit));
        if solved_count < required_count && !run.is_timed_out() {
            continue;
        }
        let min_count = MIN_ESS.min(required_count);
        let suggest_limit = |count: f64| {
            let seconds = start_time + (run.elapsed() - start_time) * count / solved_count;
            format!("allow `--time-limit {}`", (1.3 * seconds).ceil())
        };
        let failure = if is_biased {
            Some(format!("bags have a burn-in bias after {sweep_count} sweeps; {}", suggest_limit(5.0 * min_count)))
        } else if solved_count < min_count {
            Some(format!(
                "only {solved_count} of the {min_count} bags needed were solved; {}",
                suggest_limit(min_count)
            ))
        } else {
            None
        };
        let diagnostics = Diagnostics {
            draws: values.len(),
            bags: Some(values.len()),
            bag_sweeps: (!bias_check.sums.is_empty()).then_some(sweep_count),
            failure,
            ..Diagnostics::default()
        };
        return Ok(Some(BootstrapOutput { estimates: batch_means.to_estimates(), values, diagnostics }));
    }
}

/// A paired test of long chains against short ones. R-hat within a replicate would not serve: it can fail in every
/// replicate while the mean over replicates is correct.
#[derive(Default)]
struct BurnInBiasCheck {
    /// For each monitored quantity, the sum over replicates of its bias estimate, and of the square.
    sums: Vec<[f64; 2]>,
    replicate_count: usize,
}

impl BurnInBiasCheck {
    fn add_replicate(&mut self, biases: &[f64]) {
        self.replicate_count += 1;
        self.sums.resize(self.sums.len().max(biases.len()), [0.0; 2]);
        for ([sum, square_sum], bias) in self.sums.iter_mut().zip(biases) {
            *sum += bias;
            *square_sum += bias * bias;
        }
    }

    /// Whether some quantity's mean bias is both significant and above `tolerance`.
    fn exceeds(&self, tolerance: f64) -> bool {
        let count = self.replicate_count as f64;
        self.replicate_count >= ROUND_SIZE
            && self.sums.iter().any(|[sum, square_sum]| {
                let standard_error = ((square_sum - sum * sum / count).max(0.0) / (count * (count - 1.0))).sqrt();
                (sum / count).abs() > (MAX_BIAS_Z_SCORE * standard_error).max(tolerance)
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn biased_replicates_restart_with_more_sweeps_and_are_discarded() {
        let solve = |replicate: BootstrapReplicate, marginal_sums: &mut [f64]| {
            let is_biased = replicate.sweep_count < 100;
            marginal_sums[0] += replicate.sweep_count as f64 * if is_biased { 0.75 } else { 0.25 };
            Ok(ReplicateOutput { value: replicate.sweep_count, burn_in_bias: vec![f64::from(is_biased)] })
        };
        let settings = BootstrapSettings { marginal_count: 1, replicate_count: None, max_concurrency: 2 };
        let output = average_replicates(settings, &Run::default(), &solve).unwrap();
        assert_eq!(output.estimates.means, [0.25]);
        assert_eq!(output.values, [128; 400]);
        assert_eq!(output.diagnostics.bag_sweeps, Some(128));
        assert!(output.diagnostics.converged());
    }
}

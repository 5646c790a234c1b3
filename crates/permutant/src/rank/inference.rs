//! From a model's engine to its posterior, which is either plain or bagged.

use super::engine::{InferenceOutput, InferenceRequest, SamplingMode};
use super::layout::Layout;
use super::options::Method;
use super::posterior::{Posterior, TopProbabilities};
use crate::math::log_space::log_sum_exp;
use crate::sampler::bootstrap::{self, BootstrapOutput, BootstrapReplicate, BootstrapSettings, ReplicateOutput};
use crate::{Error, Result, Run};

/// `auto` is exact where fixed estimates put the whole job under this many seconds.
const EXACT_SECONDS: f64 = 2.0;
/// About how many replicates the default precision requires, and the minimum number.
pub const TYPICAL_REPLICATE_COUNT: usize = 1000;
const MIN_REPLICATE_COUNT: usize = 400;
/// Only this many replicates return draws, so that a fine precision costs time but no memory.
const MAX_RETAINED_REPLICATES: usize = 4000;
/// The memory that concurrent replicates may use together.
const MAX_REPLICATE_BYTES: usize = 4 << 30;

/// What is requested of a model.
#[derive(Clone, Copy)]
pub struct InferencePlan<'a> {
    pub layout: Layout,
    /// The number of draws requested. Chains and replicates may return more or fewer.
    pub draw_count: usize,
    pub method: Method,
    /// The sizes of the voter groups to reweight, if the posterior is bagged.
    pub bagged_multiplicities: Option<&'a [f64]>,
    /// The number of replicates, if the user has set it.
    pub replicate_count: Option<usize>,
    pub run: Run<'a>,
}

/// Adds one posterior's probabilities to the marginal sums, given a model's sufficient statistics.
pub type PosteriorSolver<'a, S> = dyn Fn(&S, &InferenceRequest, &mut [f64]) -> Result<InferenceOutput> + Sync + 'a;

impl<'a> InferencePlan<'a> {
    /// The request for one of `solve_count` posteriors, which share the time for exact sums.
    pub fn create_request(&self, sampling_mode: SamplingMode<'a>, solve_count: usize) -> InferenceRequest<'a> {
        let Self { layout, draw_count, method, run, .. } = *self;
        let exact_seconds = EXACT_SECONDS / solve_count as f64;
        InferenceRequest { layout, draw_count, method, exact_seconds, sampling_mode, run }
    }

    /// Maps [`Error::TooLarge`] to `None` if the method allows sampling instead.
    pub fn recover_by_sampling<T>(&self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(Error::TooLarge(_)) if self.method != Method::Exact => Ok(None),
            result => result.map(Some),
        }
    }

    /// The plain or the bagged posterior. `compute_statistics` takes a weight for each voter group, or `None` for its
    /// number of voters. `replicate_bytes` is the memory that solving one replicate uses.
    pub fn infer<S: Sync>(
        &self,
        compute_statistics: &(dyn Fn(Option<&[f64]>) -> S + Sync),
        solve: &PosteriorSolver<S>,
        replicate_bytes: usize,
    ) -> Result<Posterior> {
        if self.bagged_multiplicities.is_none() {
            let mut marginals = vec![0.0; self.layout.cells()];
            let request = self.create_request(SamplingMode::UntilConverged, 1);
            if let Some(output) =
                self.recover_by_sampling(solve(&compute_statistics(None), &request, &mut marginals))?
            {
                return Ok(self.create_posterior(marginals, output));
            }
        }
        self.average_replicates(compute_statistics, solve, replicate_bytes)
    }

    /// The mean over replicates. Those of a plain posterior differ only in their random streams.
    pub fn average_replicates<S: Sync>(
        &self,
        compute_statistics: &(dyn Fn(Option<&[f64]>) -> S + Sync),
        solve: &PosteriorSolver<S>,
        replicate_bytes: usize,
    ) -> Result<Posterior> {
        let replicate_count = self.replicate_count.filter(|&count| count > 0);
        let max_concurrency = MAX_REPLICATE_BYTES / replicate_bytes.max(1);
        let settings = BootstrapSettings { marginal_count: self.layout.cells(), replicate_count, max_concurrency };
        let draws_per_replicate = self.draw_count.div_ceil(replicate_count.unwrap_or(MIN_REPLICATE_COUNT));
        let solve_count = replicate_count.unwrap_or(TYPICAL_REPLICATE_COUNT);
        let unweighted = self.bagged_multiplicities.is_none().then(|| compute_statistics(None));
        let solve_replicate = |replicate: BootstrapReplicate, marginal_sums: &mut [f64]| {
            let is_retained = replicate.index < MAX_RETAINED_REPLICATES;
            let request = InferenceRequest {
                draw_count: if is_retained { draws_per_replicate } else { 0 },
                run: replicate.run,
                ..self.create_request(SamplingMode::Replicate(replicate), solve_count)
            };
            let weights = self.bagged_multiplicities.map(|multiplicities| replicate.sample_weights(multiplicities));
            let weighted = weights.map(|weights| compute_statistics(Some(&weights)));
            let statistics = weighted.as_ref().or(unweighted.as_ref()).expect("one of the two was computed");
            let mut output = solve(statistics, &request, marginal_sums)?;
            let burn_in_bias = std::mem::take(&mut output.burn_in_bias);
            let value = (is_retained || !output.log_top_probabilities.is_empty()).then(|| Box::new(output));
            Ok(ReplicateOutput { value, burn_in_bias })
        };
        Ok(self.merge_replicates(bootstrap::average_replicates(settings, &self.run, &solve_replicate)?))
    }

    pub fn create_posterior(&self, marginals: Vec<f64>, output: InferenceOutput) -> Posterior {
        let top_indices = (0..self.layout.size).map(|item| self.layout.in_top(item));
        let compute_relative_error = |index: usize| {
            output.standard_errors.get(index).map_or(0.0, |&error| f64::from(error))
                / marginals[index].max(f64::MIN_POSITIVE)
        };
        let relative_errors = top_indices.clone().map(compute_relative_error).collect();
        let log_probabilities = match output.log_top_probabilities.is_empty() {
            true => top_indices.map(|index| marginals[index].min(1.0).ln()).collect(),
            false => output.log_top_probabilities,
        };
        Posterior {
            layout: self.layout,
            marginals,
            top: TopProbabilities { log_probabilities, relative_errors },
            error: output.error,
            draws: output.draws,
            parameters: output.parameters,
            exact_components: vec![],
            phi: None,
            rating_fit: None,
            method: output.method,
            diagnostics: output.diagnostics,
            traces: output.traces,
        }
    }

    fn merge_replicates(&self, bootstrap: BootstrapOutput<Option<Box<InferenceOutput>>>) -> Posterior {
        let BootstrapOutput { estimates, values, diagnostics } = bootstrap;
        let mut merged = InferenceOutput {
            standard_errors: estimates.errors,
            error: estimates.error,
            diagnostics,
            ..Default::default()
        };
        let mut log_tops = vec![];
        for output in values.into_iter().flatten() {
            if output.method != Method::Exact {
                merged.method = output.method;
            }
            merged.draws.extend(output.draws);
            for parameter in output.parameters {
                match merged.parameters.iter_mut().find(|merged| merged.name == parameter.name) {
                    Some(merged) => merged.draws.extend(parameter.draws),
                    None => merged.parameters.push(parameter),
                }
            }
            log_tops.extend(Some(output.log_top_probabilities).filter(|logs| !logs.is_empty()));
        }
        let mut posterior = self.create_posterior(estimates.means, merged);
        let count = log_tops.len() as f64;
        for item in (0..self.layout.size).filter(|_| !log_tops.is_empty()) {
            let logs: Vec<f64> = log_tops.iter().map(|logs| logs[item]).collect();
            let log_mean = log_sum_exp(&logs) - count.ln();
            let square_sum: f64 = logs.iter().map(|log| (log - log_mean).exp_m1().powi(2)).sum();
            posterior.top.log_probabilities[item] = log_mean.min(0.0);
            posterior.top.relative_errors[item] = (square_sum.sqrt() / count).min(1.0);
        }
        // Replicates that all agree show no variance. By the rule of three, 3/n of further ones may still disagree,
        // and two standard errors must cover that.
        let min_error = 1.5 / posterior.diagnostics.draws as f64;
        posterior.top.relative_errors.iter_mut().for_each(|error| *error = error.max(min_error));
        posterior
    }
}

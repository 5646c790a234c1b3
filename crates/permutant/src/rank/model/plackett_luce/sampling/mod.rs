//! Draws from a fitted model: independent ones from the Laplace approximations, or Markov chains on the posterior.

mod chain;
mod gaussian;
mod order_prior;

use std::sync::Arc;

use chain::ChainKernel;
use rand::RngExt;

use super::fit::{FittedModel, SkewnessCorrection};
use super::input::RatingInput;
use super::likelihood::Likelihood;
use super::{COEFFICIENT, LOG_WORTH};
use crate::Result;
use crate::math::permutation::invert;
use crate::rank::engine::{ChainOutput, InferenceOutput, InferenceRequest, SamplingMode};
use crate::rank::inference::InferencePlan;
use crate::rank::layout::Layout;
use crate::rank::options::Method;
use crate::rank::posterior::{ParameterDraws, ParameterIndex, Posterior, TruthDraw};
use crate::rank::prior::OrderPrior;
use crate::sampler::Sample;

/// Beyond this skewness, as the distance from mode to mean in standard deviations, a Gaussian's 5% and 95% quantiles
/// are off by over a quarter of a standard deviation. An item with only one win or one loss has this much.
const MAX_GAUSSIAN_SHIFT: f64 = 0.45;
/// With fewer comparisons than this, even a symmetric posterior has heavier tails than a Gaussian.
const MIN_GAUSSIAN_COUNT: f64 = 500.0;
/// Markov chains take about a second at this cost of a leapfrog step, in likelihood terms.
const MAX_CHAIN_COST: usize = 20_000;
const MIN_BAGGED_DRAW_COUNT: usize = 400;
const REPLICATE_BYTES_PER_TERM: usize = 200;

/// One posterior draw.
struct RatingDraw {
    /// The centred log worths, then the coefficients.
    values: Vec<f32>,
    /// The items from best to worst.
    order: Vec<u32>,
}

impl RatingDraw {
    fn new(values: &[f64], item_count: usize) -> Self {
        Self {
            order: sort_descending(&values[..item_count]),
            values: values.iter().map(|&value| value as f32).collect(),
        }
    }

    fn accumulate(&self, layout: Layout, marginal_sums: &mut [f64], weight: f64) {
        layout.add_order(marginal_sums, 0, self.order.iter().map(|&item| item as usize), weight);
    }

    fn retain_in(self, sample: &mut Sample) {
        sample.draws.push(invert(&self.order));
        sample.monitored.push(self.values);
    }
}

/// The indices from the highest value to the lowest. Each index replaces the low bits of its value, since integers
/// sort several times as fast as indices do by their values.
fn sort_descending(values: &[f64]) -> Vec<u32> {
    let index_mask = values.len().next_power_of_two() as u64 - 1;
    let pack = |(value, index): (&f64, u64)| {
        let bits = value.to_bits();
        let descending_bits = if value.is_sign_negative() { bits } else { bits ^ (u64::MAX >> 1) };
        descending_bits & !index_mask | index
    };
    let mut keys: Vec<u64> = values.iter().zip(0..).map(pack).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| (key & index_mask) as u32).collect()
}

/// Samples a fitted model.
pub struct RatingSampler<'a> {
    pub input: &'a RatingInput<'a>,
    pub fit: &'a FittedModel<'a>,
    pub correction: &'a SkewnessCorrection,
    pub order_prior: &'a OrderPrior,
    pub layout: Layout,
    /// Whether the user has asked for Markov chains.
    pub forces_chains: bool,
}

impl RatingSampler<'_> {
    /// Whether Markov chains are required, or are both more accurate than Gaussian draws and affordable.
    fn uses_chains(&self) -> bool {
        let mut running_counts =
            self.input.counts().scan(0.0, |sum, count| Some(std::mem::replace(sum, *sum + count) + count));
        let is_gaussian = self.correction.max_standardized_shift <= MAX_GAUSSIAN_SHIFT
            && running_counts.any(|count| count >= MIN_GAUSSIAN_COUNT);
        let cost = self.fit.best().posterior.likelihood.term_count() + self.fit.layout.dimension().pow(2) / 10;
        self.forces_chains || !self.order_prior.is_uniform() || !is_gaussian && cost <= MAX_CHAIN_COST
    }

    /// The posterior: the mixture's own, or the mean over bootstrap replicates if the plan is bagged.
    pub fn sample(&self, plan: &InferencePlan) -> Result<Posterior> {
        if plan.bagged_multiplicities.is_some() {
            return self.average_replicates(plan);
        }
        let mut marginals = vec![0.0; self.layout.cells()];
        let output = if self.uses_chains() {
            let approximations = self.fit.mixture.iter().map(|component| &component.approximation).collect();
            let kernel = ChainKernel::new(self, approximations);
            let mut output = plan.create_request(SamplingMode::UntilConverged, 1).sample(&kernel, &mut marginals)?;
            output.sample.diagnostics.divergences = Some(kernel.divergence_count());
            output
        } else {
            let mut sample = self.sample_gaussians(plan.draw_count, &plan.run)?;
            marginals = std::mem::take(&mut sample.estimates.means);
            ChainOutput { sample, burn_in_bias: vec![] }
        };
        Ok(plan.create_posterior(marginals, self.convert_output(output)))
    }

    /// Each replicate draws a prior from the mixture, which is fitted to the unweighted records.
    fn average_replicates(&self, plan: &InferencePlan) -> Result<Posterior> {
        let units = self.input.get_resampling_units();
        let draw_count = plan.draw_count.max(MIN_BAGGED_DRAW_COUNT);
        let plan = InferencePlan { bagged_multiplicities: Some(&units.multiplicities), draw_count, ..*plan };
        let build_likelihood = |weights: Option<&[f64]>| {
            let weights = weights.unwrap_or(&units.multiplicities);
            let groups = &units.groups;
            let get_weight = |group: usize| weights[group] / units.multiplicities[group].max(f64::MIN_POSITIVE);
            self.fit.observations.build_likelihood(&|record| get_weight(groups[record] as usize))
        };
        let uses_chains = self.uses_chains();
        let solve = |likelihood: &Arc<dyn Likelihood>, request: &InferenceRequest, marginal_sums: &mut [f64]| {
            let component = &self.fit.mixture[self.fit.select_component(request.run.random(2).random())];
            let approximation = component.refit(likelihood.clone(), &request.run.with_reset_clock())?;
            Ok(self.convert_output(if uses_chains {
                request.sample(&ChainKernel::new(self, vec![&approximation]), marginal_sums)?
            } else {
                let sample = self.sample_replicate_gaussian(&approximation, request, marginal_sums)?;
                ChainOutput { sample, burn_in_bias: vec![] }
            }))
        };
        let term_count = self.fit.best().posterior.likelihood.term_count();
        plan.average_replicates(
            &build_likelihood,
            &solve,
            REPLICATE_BYTES_PER_TERM * (term_count + self.fit.layout.dimension()),
        )
    }

    /// Splits the monitored values into named parameters.
    fn convert_output(&self, mut output: ChainOutput) -> InferenceOutput {
        let mut log_worths = std::mem::take(&mut output.sample.monitored);
        let coefficients = log_worths.iter_mut().map(|values| values.split_off(self.input.item_count)).collect();
        let mut parameters =
            vec![ParameterDraws { name: LOG_WORTH.into(), index: ParameterIndex::Item, draws: log_worths }];
        if !self.fit.regressors.is_empty() {
            let names = self.fit.regressors.iter().map(|regressor| regressor.name.into()).collect();
            parameters.push(ParameterDraws {
                name: COEFFICIENT.into(),
                index: ParameterIndex::Labels(names),
                draws: coefficients,
            });
        }
        let method = if self.uses_chains() { Method::Mcmc } else { Method::Laplace };
        InferenceOutput { method, parameters, ..output.into_output(TruthDraw::Ranks) }
    }
}

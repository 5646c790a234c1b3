//! One posterior to compute: the only one, one point of a grid over phi, or one bootstrap replicate.

use super::ChainOutput;
use crate::rank::layout::Layout;
use crate::rank::options::Method;
use crate::sampler::annealed_chain::AnnealedChain;
use crate::sampler::bootstrap::BootstrapReplicate;
use crate::sampler::{self, Kernel, MAX_MULTIMODAL_SIZE};
use crate::{Error, Result, Run};

/// The maximum number of ranks in a posterior's draws, over all draws.
const MAX_DRAW_VALUES: usize = 1 << 24;
/// The log odds at which a local move is accepted almost freely.
const MIXING_LOG_ODDS: f64 = 0.5;
/// Above these log odds, a target is treated as multimodal.
const MULTIMODAL_LOG_ODDS: f64 = 2.5;

/// What an engine may do where exact sums are too expensive.
#[derive(Clone, Copy)]
pub enum SamplingMode<'a> {
    /// Fail with [`Error::TooLarge`].
    Forbidden,
    /// Run chains until they converge.
    UntilConverged,
    /// Run a replicate's short chain.
    Replicate(BootstrapReplicate<'a>),
}

/// What to compute, and within which budget.
#[derive(Clone, Copy)]
pub struct InferenceRequest<'a> {
    pub layout: Layout,
    /// The number of draws requested. Chains that run until they converge return their own number.
    pub draw_count: usize,
    pub method: Method,
    /// The time that `auto` allows for exact sums, by fixed estimates.
    pub exact_seconds: f64,
    pub sampling_mode: SamplingMode<'a>,
    pub run: Run<'a>,
}

impl InferenceRequest<'_> {
    /// What an exact probability of 1 adds to its marginal sum.
    pub fn unit_weight(&self) -> f64 {
        if let SamplingMode::Replicate(replicate) = self.sampling_mode { replicate.sweep_count as f64 } else { 1.0 }
    }

    pub fn is_replicate(&self) -> bool {
        matches!(self.sampling_mode, SamplingMode::Replicate(_))
    }

    /// Whether to compute an exact sum of this estimated time.
    pub fn allows_exact(&self, seconds: f64) -> bool {
        self.method == Method::Exact || self.method == Method::Auto && seconds <= self.exact_seconds
    }

    /// Fails if the result must be exact. `format_cause` says why it cannot be.
    pub fn require_sampling(&self, format_cause: impl FnOnce() -> String) -> Result<()> {
        if self.method == Method::Exact || matches!(self.sampling_mode, SamplingMode::Forbidden) {
            return Err(Self::reject_exact_method(&format_cause()));
        }
        Ok(())
    }

    pub fn reject_exact_method(cause: &str) -> Error {
        Error::TooLarge(format!("`--method exact` is not feasible: {cause}; use `--method auto`"))
    }

    /// Samples with `create_kernel(inverse_temperature)`, given the typical log odds against one local move. Tempering
    /// anneals a replicate's burn-in, and is the fallback for chains that disagree, except in Algorithm 2.
    pub fn sample_tempered<K: Kernel>(
        &self,
        create_kernel: impl Fn(f64) -> K,
        log_odds: f64,
        marginal_sums: &mut [f64],
    ) -> Result<ChainOutput> {
        if let SamplingMode::Replicate(replicate) = self.sampling_mode {
            let min_inverse_temperature = (MIXING_LOG_ODDS / log_odds).min(1.0);
            let chain = AnnealedChain { replicate, create_kernel, min_inverse_temperature };
            let output = chain.sample(self.draw_count, marginal_sums)?;
            return Ok(ChainOutput { sample: output.value, burn_in_bias: output.burn_in_bias });
        }
        let mut sample = if log_odds == 0.0 || self.method == Method::Adjacent {
            sampler::sample(&create_kernel(1.0), &self.run)
        } else if log_odds > MULTIMODAL_LOG_ODDS && self.layout.size <= MAX_MULTIMODAL_SIZE {
            sampler::sample_with_replica_exchange(create_kernel, &self.run)
        } else {
            sampler::sample_with_exchange_fallback(create_kernel, &self.run)
        }?;
        let means = std::mem::take(&mut sample.estimates.means);
        marginal_sums.iter_mut().zip(means).for_each(|(sum, mean)| *sum += mean);
        sample.thin(MAX_DRAW_VALUES / self.layout.size);
        Ok(ChainOutput { sample, burn_in_bias: vec![] })
    }

    /// Samples with a kernel that cannot be tempered.
    pub fn sample<K: Kernel>(&self, kernel: &K, marginal_sums: &mut [f64]) -> Result<ChainOutput> {
        self.sample_tempered(|_| kernel, 0.0, marginal_sums)
    }
}

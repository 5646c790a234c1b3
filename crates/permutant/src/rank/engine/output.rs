//! What an engine returns beside its marginal sums.

use crate::rank::options::Method;
use crate::rank::posterior::{ParameterDraws, TruthDraw};
use crate::sampler::Diagnostics;

pub struct InferenceOutput {
    /// Exact by default.
    pub method: Method,
    pub draws: Vec<TruthDraw>,
    pub parameters: Vec<ParameterDraws>,
    /// Each marginal's standard error; empty unless chains were run to convergence.
    pub standard_errors: Vec<f32>,
    /// The largest standard error, plus a bound on what splitting into blocks omitted.
    pub error: f64,
    pub diagnostics: Diagnostics,
    /// Each chain's log weight.
    pub traces: Vec<Vec<f64>>,
    /// For the burn-in check of a bootstrap replicate.
    pub burn_in_bias: Vec<f64>,
    /// Where exact: ln of the sum over all truths of the prior times exp(-concentration * distance).
    pub log_partition: Option<f64>,
    /// ln P(item is in the top K), where that probability can underflow; otherwise empty.
    pub log_top_probabilities: Vec<f64>,
}

impl Default for InferenceOutput {
    fn default() -> Self {
        Self {
            method: Method::Exact,
            draws: vec![],
            parameters: vec![],
            standard_errors: vec![],
            error: 0.0,
            diagnostics: Diagnostics::default(),
            traces: vec![],
            burn_in_bias: vec![],
            log_partition: None,
            log_top_probabilities: vec![],
        }
    }
}

impl InferenceOutput {
    /// An exact result whose draws hold each item's rank.
    pub fn from_exact_ranks(draws: Vec<Vec<u32>>, log_partition: f64) -> Self {
        let draws = draws.into_iter().map(TruthDraw::Ranks).collect();
        Self { draws, log_partition: Some(log_partition), ..Self::default() }
    }
}

/// A sampler's output, before the caller interprets its kernel's draws and monitored quantities.
pub struct ChainOutput {
    pub sample: crate::sampler::Sample,
    pub burn_in_bias: Vec<f64>,
}

impl ChainOutput {
    /// `interpret_draw` gives a kernel's draw its type. The monitored quantities are dropped.
    pub fn into_output(self, interpret_draw: impl FnMut(Vec<u32>) -> TruthDraw) -> InferenceOutput {
        let Self { sample, burn_in_bias } = self;
        InferenceOutput {
            method: Method::Mcmc,
            draws: sample.draws.into_iter().map(interpret_draw).collect(),
            standard_errors: sample.estimates.errors,
            error: sample.estimates.error,
            diagnostics: sample.diagnostics,
            traces: sample.traces,
            burn_in_bias,
            ..InferenceOutput::default()
        }
    }
}

//! A Gibbs sampler that alternates between the order and the dispersion.

use rand::RngExt;

use super::posterior::compute_log_prior;
use crate::rank::distance::Concentration;
use crate::rank::engine::kernel::DispersionKernel;
use crate::rank::engine::{ChainOutput, InferenceRequest};
use crate::sampler::statistics::variance;
use crate::sampler::{KernelAdapter, Schedule, sample_fixed};
use crate::{Random, Result};

/// The joint chain. Its first monitored quantity is t = ln(concentration) = ln(-ln phi).
pub struct JointKernel<'a, K> {
    pub order_kernel: K,
    /// The log likelihood of the ballots at a concentration, if the kernel's distance were 0.
    pub compute_baseline: &'a (dyn Fn(Concentration) -> f64 + Sync),
    /// That of `order_kernel`.
    pub inverse_temperature: f64,
    /// Whether the order is monitored and accumulated too.
    pub records_order: bool,
}

pub struct JointState<S> {
    order: S,
    t: f64,
    baseline: f64,
}

impl<K: DispersionKernel> JointKernel<'_, K> {
    /// Draws of phi for replicates, which need it only to about 1%. Small problems are cheap, and get far more.
    pub fn sample_dispersion(&self, request: &InferenceRequest) -> Result<ChainOutput> {
        let mut sweeps = (100_000_000 / request.layout.size.pow(2)).clamp(64, 256);
        loop {
            let mut sample = sample_fixed(self, Schedule { chains: 4, burn_in: sweeps / 3, sweeps }, &request.run)?;
            let diagnostics = &mut sample.diagnostics;
            let is_mixed =
                diagnostics.rhat.is_some_and(|rhat| rhat <= 1.1) && diagnostics.ess.is_some_and(|ess| ess >= 50.0);
            // With many voters, chains in different modes never agree on digits that no replicate depends on.
            let is_narrow = variance(&sample.traces.concat()).sqrt() < 0.01;
            diagnostics.failure = request.run.is_timed_out().then(|| {
                let seconds = (10.0 * request.run.elapsed()).ceil();
                format!("the time limit passed while estimating phi; set `--phi`, or allow `--time-limit {seconds}`")
            });
            if is_mixed || is_narrow || diagnostics.failure.is_some() {
                return Ok(ChainOutput { sample, burn_in_bias: vec![] });
            }
            sweeps *= 2;
        }
    }

    /// One step of slice sampling (Neal 2003), which shrinks a wide interval and so needs no tuning.
    fn update_concentration(&self, state: &mut JointState<K::State>, rng: &mut Random) {
        let distance = self.order_kernel.compute_distance(&state.order);
        let compute_log_density =
            |t: f64, baseline: f64| compute_log_prior(t) + self.inverse_temperature * (baseline - t.exp() * distance);
        let threshold = compute_log_density(state.t, state.baseline) + rng.random::<f64>().ln();
        let mut low = state.t - 4.0 * rng.random::<f64>();
        let mut high = low + 4.0;
        while high - low > 1e-12 {
            let t = rng.random_range(low..high);
            let baseline = (self.compute_baseline)(Concentration(t.exp()));
            if compute_log_density(t, baseline) >= threshold {
                state.t = t;
                state.baseline = baseline;
                return self.order_kernel.set_concentration(&mut state.order, Concentration(t.exp()));
            }
            *(if t < state.t { &mut low } else { &mut high }) = t;
        }
    }
}

impl<K: DispersionKernel> KernelAdapter for JointKernel<'_, K> {
    type Inner = K;
    type OuterState = JointState<K::State>;

    fn inner(&self) -> &K {
        &self.order_kernel
    }

    fn inner_state(state: &Self::OuterState) -> &K::State {
        &state.order
    }

    fn inner_state_mut(state: &mut Self::OuterState) -> &mut K::State {
        &mut state.order
    }

    fn create_state(&self, rng: &mut Random) -> Self::OuterState {
        let mut order = self.order_kernel.start(rng);
        let t = rng.random_range(-5.0..0.0f64);
        self.order_kernel.set_concentration(&mut order, Concentration(t.exp()));
        JointState { order, t, baseline: (self.compute_baseline)(Concentration(t.exp())) }
    }

    fn update_state(&self, state: &mut Self::OuterState, rng: &mut Random) {
        self.order_kernel.sweep(&mut state.order, rng);
        self.update_concentration(state, rng);
    }

    fn compute_log_weight(&self, state: &Self::OuterState) -> f64 {
        match self.records_order {
            true => self.order_kernel.log_weight(&state.order) + self.inverse_temperature * state.baseline,
            false => state.t,
        }
    }

    fn extract_draw(&self, state: &Self::OuterState) -> Vec<u32> {
        if self.records_order { self.order_kernel.draw(&state.order) } else { vec![] }
    }

    fn push_monitored(&self, state: &Self::OuterState, values: &mut Vec<f32>) {
        values.push(state.t as f32);
        if self.records_order {
            self.order_kernel.monitor(&state.order, values);
        }
    }

    fn marginal_count(&self) -> usize {
        if self.records_order { self.order_kernel.cells() } else { 0 }
    }

    fn accumulate_marginals(&self, state: &Self::OuterState, marginal_sums: &mut [f64]) {
        if self.records_order {
            self.order_kernel.tally(&state.order, marginal_sums);
        }
    }
}

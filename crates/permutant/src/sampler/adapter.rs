//! Kernels that wrap another kernel.

use super::Kernel;
use crate::Random;

/// A kernel whose methods forward to an inner kernel unless it overrides them.
pub trait KernelAdapter: Sync {
    /// The wrapped kernel.
    type Inner: Kernel;
    /// The inner kernel's state, and what the adapter adds to it.
    type OuterState: Send;

    /// The wrapped kernel.
    fn inner(&self) -> &Self::Inner;

    /// The wrapped kernel's part of a state.
    fn inner_state(state: &Self::OuterState) -> &<Self::Inner as Kernel>::State;

    /// The same part, mutably.
    fn inner_state_mut(state: &mut Self::OuterState) -> &mut <Self::Inner as Kernel>::State;

    /// Implements [`Kernel::start`].
    fn create_state(&self, rng: &mut Random) -> Self::OuterState;

    /// Implements [`Kernel::sweep`].
    fn update_state(&self, state: &mut Self::OuterState, rng: &mut Random) {
        self.inner().sweep(Self::inner_state_mut(state), rng);
    }

    /// Implements [`Kernel::tune`].
    fn tune_state(&self, state: &mut Self::OuterState) {
        self.inner().tune(Self::inner_state_mut(state));
    }

    /// Implements [`Kernel::log_weight`].
    fn compute_log_weight(&self, state: &Self::OuterState) -> f64 {
        self.inner().log_weight(Self::inner_state(state))
    }

    /// Implements [`Kernel::draw`].
    fn extract_draw(&self, state: &Self::OuterState) -> Vec<u32> {
        self.inner().draw(Self::inner_state(state))
    }

    /// Implements [`Kernel::monitor`].
    fn push_monitored(&self, state: &Self::OuterState, values: &mut Vec<f32>) {
        self.inner().monitor(Self::inner_state(state), values);
    }

    /// Implements [`Kernel::cells`].
    fn marginal_count(&self) -> usize {
        self.inner().cells()
    }

    /// Implements [`Kernel::tally`].
    fn accumulate_marginals(&self, state: &Self::OuterState, marginal_sums: &mut [f64]) {
        self.inner().tally(Self::inner_state(state), marginal_sums);
    }

    /// Implements [`Kernel::advance`].
    fn update_and_accumulate(&self, state: &mut Self::OuterState, rng: &mut Random, marginal_sums: &mut [f64]) {
        self.update_state(state, rng);
        self.accumulate_marginals(state, marginal_sums);
    }
}

impl<A: KernelAdapter> Kernel for A {
    type State = A::OuterState;

    fn start(&self, rng: &mut Random) -> Self::State {
        self.create_state(rng)
    }

    fn sweep(&self, state: &mut Self::State, rng: &mut Random) {
        self.update_state(state, rng);
    }

    fn tune(&self, state: &mut Self::State) {
        self.tune_state(state);
    }

    fn log_weight(&self, state: &Self::State) -> f64 {
        self.compute_log_weight(state)
    }

    fn draw(&self, state: &Self::State) -> Vec<u32> {
        self.extract_draw(state)
    }

    fn monitor(&self, state: &Self::State, values: &mut Vec<f32>) {
        self.push_monitored(state, values);
    }

    fn cells(&self) -> usize {
        self.marginal_count()
    }

    fn tally(&self, state: &Self::State, marginal_sums: &mut [f64]) {
        self.accumulate_marginals(state, marginal_sums);
    }

    fn advance(&self, state: &mut Self::State, rng: &mut Random, marginal_sums: &mut [f64]) {
        self.update_and_accumulate(state, rng, marginal_sums);
    }
}

impl<K: Kernel> KernelAdapter for &K {
    type Inner = K;
    type OuterState = K::State;

    fn inner(&self) -> &K {
        self
    }

    fn inner_state(state: &K::State) -> &K::State {
        state
    }

    fn inner_state_mut(state: &mut K::State) -> &mut K::State {
        state
    }

    fn create_state(&self, rng: &mut Random) -> K::State {
        K::start(self, rng)
    }

    fn update_and_accumulate(&self, state: &mut K::State, rng: &mut Random, marginal_sums: &mut [f64]) {
        K::advance(self, state, rng, marginal_sums);
    }
}

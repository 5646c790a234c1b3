//! The interface between a Markov chain and the driver.

use crate::Random;

/// A Markov transition kernel, with the quantities to monitor and the probabilities to estimate.
pub trait Kernel: Sync {
    /// One chain's position, with its scratch space and tuning parameters.
    type State: Send;

    /// An initial state. States from different random streams should be overdispersed.
    fn start(&self, rng: &mut Random) -> Self::State;

    /// Updates every item or row about once.
    fn sweep(&self, state: &mut Self::State, rng: &mut Random);

    /// Adapts the tuning parameters to the chain's history. Called during burn-in only.
    fn tune(&self, _state: &mut Self::State) {}

    /// The state's log weight, up to a constant.
    fn log_weight(&self, state: &Self::State) -> f64;

    /// The state as a posterior draw: each item's rank from 0, or each row's partner.
    fn draw(&self, state: &Self::State) -> Vec<u32>;

    /// Appends the quantities that R-hat and ESS are computed for, beside the log weight: by default, the draw.
    fn monitor(&self, state: &Self::State, values: &mut Vec<f32>) {
        values.extend(self.draw(state).into_iter().map(|value| value as f32));
    }

    /// The number of marginal probabilities to estimate.
    fn cells(&self) -> usize;

    /// Adds an unbiased estimate of each marginal probability, such as 1 if its event holds in `state`.
    fn tally(&self, state: &Self::State, marginal_sums: &mut [f64]);

    /// [`Self::sweep`], then [`Self::tally`]. A Rao-Blackwellised kernel adds its conditional probabilities here.
    fn advance(&self, state: &mut Self::State, rng: &mut Random, marginal_sums: &mut [f64]) {
        self.sweep(state, rng);
        self.tally(state, marginal_sums);
    }
}

/// Independent blocks as one chain. They share the marginal sums, and their draws are concatenated.
pub struct ProductKernel<K>(pub Vec<K>);

impl<K: Kernel> Kernel for ProductKernel<K> {
    type State = Vec<K::State>;

    fn start(&self, rng: &mut Random) -> Self::State {
        self.0.iter().map(|block| block.start(rng)).collect()
    }

    fn sweep(&self, states: &mut Self::State, rng: &mut Random) {
        self.0.iter().zip(states).for_each(|(block, state)| block.sweep(state, rng));
    }

    fn tune(&self, states: &mut Self::State) {
        self.0.iter().zip(states).for_each(|(block, state)| block.tune(state));
    }

    fn log_weight(&self, states: &Self::State) -> f64 {
        self.0.iter().zip(states).map(|(block, state)| block.log_weight(state)).sum()
    }

    fn draw(&self, states: &Self::State) -> Vec<u32> {
        self.0.iter().zip(states).map(|(block, state)| block.draw(state)).collect::<Vec<_>>().concat()
    }

    fn monitor(&self, states: &Self::State, values: &mut Vec<f32>) {
        self.0.iter().zip(states).for_each(|(block, state)| block.monitor(state, values));
    }

    fn cells(&self) -> usize {
        self.0.iter().map(K::cells).max().unwrap_or(0)
    }

    fn tally(&self, states: &Self::State, marginal_sums: &mut [f64]) {
        self.0.iter().zip(states).for_each(|(block, state)| block.tally(state, marginal_sums));
    }

    fn advance(&self, states: &mut Self::State, rng: &mut Random, marginal_sums: &mut [f64]) {
        self.0.iter().zip(states).for_each(|(block, state)| block.advance(state, rng, marginal_sums));
    }
}

//! A Markov chain on the mixture of posteriors: each sweep picks a component, and advances that component's own state.

use std::sync::atomic::{AtomicUsize, Ordering};

use rand::RngExt;

use super::super::fit::LaplaceApproximation;
use super::order_prior::OrderPriorMove;
use super::{RatingDraw, RatingSampler, sort_descending};
use crate::Random;
use crate::math::permutation::invert;
use crate::sampler::Kernel;
use crate::sampler::hamiltonian::{DensityPoint, HamiltonianKernel, HamiltonianState, TransitionOutcome};

pub struct ChainKernel<'a> {
    sampler: &'a RatingSampler<'a>,
    /// One for each component of the mixture, or a single one. Each supplies a density and its metric.
    approximations: Vec<&'a LaplaceApproximation>,
    /// One for each approximation, if there is a prior on orders.
    order_moves: Vec<OrderPriorMove<'a>>,
    divergence_count: AtomicUsize,
}

pub struct ChainState {
    /// Each component's state, from its first visit on.
    components: Vec<Option<HamiltonianState>>,
    draw: RatingDraw,
    log_density: f64,
    has_diverged: bool,
}

impl<'a> ChainKernel<'a> {
    /// The transitions with which a component's state leaves the mode and adapts its step size.
    const WARMUP_TRANSITION_COUNT: usize = 8;

    pub fn new(sampler: &'a RatingSampler<'a>, approximations: Vec<&'a LaplaceApproximation>) -> Self {
        let with_prior = approximations.iter().filter(|_| !sampler.order_prior.is_uniform());
        let order_moves = with_prior
            .map(|approximation| OrderPriorMove::new(approximation, &sampler.fit.layout, sampler.order_prior));
        Self { sampler, order_moves: order_moves.collect(), approximations, divergence_count: AtomicUsize::new(0) }
    }

    /// The divergent transitions among those that were tallied.
    pub fn divergence_count(&self) -> usize {
        self.divergence_count.load(Ordering::Relaxed)
    }

    fn compute_log_order_prior(&self, position: &[f64]) -> f64 {
        if self.order_moves.is_empty() {
            return 0.0;
        }
        self.sampler.order_prior.evaluate(&sort_descending(&self.sampler.fit.layout.get_current_log_worths(position)))
    }

    fn transition(&self, index: usize, state: &mut HamiltonianState, rng: &mut Random) -> TransitionOutcome {
        let LaplaceApproximation { posterior, precision, .. } = self.approximations[index];
        if let Some(order_move) = self.order_moves.get(index) {
            order_move.transition(&mut state.point, rng);
        }
        let kernel = HamiltonianKernel { density: posterior, metric: precision };
        kernel.transition(state, |position| self.compute_log_order_prior(position), rng)
    }

    /// A state for one component, at `position` or else at the mode.
    fn warm_up(&self, index: usize, position: Option<Vec<f64>>, rng: &mut Random) -> HamiltonianState {
        let LaplaceApproximation { posterior, mode, .. } = self.approximations[index];
        let mut state = HamiltonianState::new(DensityPoint::new(posterior, position.unwrap_or_else(|| mode.clone())));
        for _ in 0..Self::WARMUP_TRANSITION_COUNT {
            self.transition(index, &mut state, rng);
            state.adapt_step_size();
        }
        state
    }
}

impl Kernel for ChainKernel<'_> {
    type State = ChainState;

    fn start(&self, rng: &mut Random) -> ChainState {
        let mut state = ChainState {
            components: vec![None; self.approximations.len()],
            draw: RatingDraw::new(&[], 0),
            log_density: 0.0,
            has_diverged: false,
        };
        self.sweep(&mut state, rng);
        state
    }

    fn sweep(&self, state: &mut ChainState, rng: &mut Random) {
        let fit = self.sampler.fit;
        let index = if self.approximations.len() > 1 { fit.select_component(rng.random()) } else { 0 };
        if state.components[index].is_none() {
            // The mode may violate a prior on orders, which a visited component has had time to satisfy.
            let visited = state.components.iter().flatten().next().filter(|_| !self.order_moves.is_empty());
            state.components[index] = Some(self.warm_up(index, visited.map(|state| state.point.position.clone()), rng));
        }
        let component = state.components[index].as_mut().expect("it has been initialised");
        state.has_diverged = self.transition(index, component, rng) == TransitionOutcome::Diverged;
        let point = &component.point;
        state.log_density = point.log_density + self.compute_log_order_prior(&point.position);
        state.draw = RatingDraw::new(&fit.extract_ratings(&point.position, rng), fit.layout.item_count());
    }

    fn tune(&self, state: &mut ChainState) {
        state.components.iter_mut().flatten().for_each(HamiltonianState::adapt_step_size);
    }

    fn log_weight(&self, state: &ChainState) -> f64 {
        state.log_density
    }

    fn draw(&self, state: &ChainState) -> Vec<u32> {
        invert(&state.draw.order)
    }

    fn monitor(&self, state: &ChainState, values: &mut Vec<f32>) {
        values.extend(&state.draw.values);
    }

    fn cells(&self) -> usize {
        self.sampler.layout.cells()
    }

    fn tally(&self, state: &ChainState, marginal_sums: &mut [f64]) {
        self.divergence_count.fetch_add(state.has_diverged.into(), Ordering::Relaxed);
        state.draw.accumulate(self.sampler.layout, marginal_sums, 1.0);
    }
}

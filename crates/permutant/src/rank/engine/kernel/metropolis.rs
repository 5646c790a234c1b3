//! Metropolis moves for any combination of pairwise terms, positional terms and a custom prior.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::DispersionKernel;
use crate::Random;
use crate::math::permutation::invert;
use crate::rank::distance::{BallotDistances, Concentration};
use crate::rank::layout::Layout;
use crate::rank::prior::OrderPrior;
use crate::sampler::Kernel;

/// A chain on orders whose weight is the prior times exp(-concentration * distance).
#[derive(Clone, Copy)]
pub struct MetropolisKernel<'a> {
    pub distances: &'a BallotDistances,
    pub prior: &'a OrderPrior,
    pub layout: Layout,
    pub concentration: Concentration,
    pub inverse_temperature: f64,
    /// Whether to make only the lazy swaps of neighbours of Algorithm 2.
    pub is_adjacent: bool,
}

pub struct MetropolisState {
    pub order: Vec<u32>,
    concentration: Concentration,
    log_custom_prior: f64,
}

impl MetropolisKernel<'_> {
    /// A swap of two items or a shift of one, over a span whose length is about uniform on a log scale.
    fn propose_move(&self, state: &mut MetropolisState, rng: &mut Random) {
        let item_count = state.order.len();
        let gap = if self.is_adjacent {
            1
        } else {
            ((item_count as f64).powf(rng.random()) as usize).clamp(1, item_count - 1)
        };
        let first = rng.random_range(0..item_count - gap);
        if self.is_adjacent && rng.random() {
            return;
        }
        let span = first..first + gap + 1;
        let kind = SpanMove::ALL[rng.random_range(0..3)];
        let before = &state.order[span.clone()];
        let log_weight_delta =
            self.prior.log_odds.as_ref().map_or(0.0, |log_odds| kind.sum_reversed_margins(log_odds, before))
                - state.concentration.0 * self.distances.compute_delta(kind, before, first);
        kind.apply(&mut state.order[span.clone()]);
        let log_custom_prior = self.prior.evaluate_custom(&state.order);
        // An order that the prior excludes can only be the initial state, and any move from it is accepted.
        let is_excluded = state.log_custom_prior == f64::NEG_INFINITY;
        if is_excluded
            || rng.random::<f64>().ln()
                < self.inverse_temperature * (log_weight_delta + log_custom_prior - state.log_custom_prior)
        {
            state.log_custom_prior = log_custom_prior;
        } else {
            kind.inverse().apply(&mut state.order[span]);
        }
    }
}

/// A change to a span of an order.
#[derive(Clone, Copy)]
enum SpanMove {
    SwapEnds,
    FirstToEnd,
    LastToFront,
}

impl SpanMove {
    const ALL: [Self; 3] = [Self::SwapEnds, Self::FirstToEnd, Self::LastToFront];

    fn apply(self, span: &mut [u32]) {
        match self {
            Self::SwapEnds => span.swap(0, span.len() - 1),
            Self::FirstToEnd => span.rotate_left(1),
            Self::LastToFront => span.rotate_right(1),
        }
    }

    fn inverse(self) -> Self {
        match self {
            Self::SwapEnds => Self::SwapEnds,
            Self::FirstToEnd => Self::LastToFront,
            Self::LastToFront => Self::FirstToEnd,
        }
    }

    /// The sum of the margins of the pairs that the move reverses, in their new order.
    fn sum_reversed_margins(self, margins: &crate::Square, span: &[u32]) -> f64 {
        let sum_margins =
            |item: u32, others: &[u32]| others.iter().map(|&b| margins[item as usize][b as usize]).sum::<f64>();
        let (first, last) = (span[0], span[span.len() - 1]);
        match self {
            Self::SwapEnds => sum_margins(last, &span[1..]) - sum_margins(first, span),
            Self::FirstToEnd => -sum_margins(first, span),
            Self::LastToFront => sum_margins(last, span),
        }
    }
}

impl BallotDistances {
    /// The move's change in the distance, where `span` begins at rank `first`.
    fn compute_delta(&self, kind: SpanMove, span: &[u32], first: usize) -> f64 {
        let costs = match self {
            Self::Pairwise(margins) => return -kind.sum_reversed_margins(&margins.margins, span),
            Self::Positional(costs) => costs,
        };
        let last = span.len() - 1;
        let shift_cost =
            |from: usize, to: usize| costs[span[from] as usize][first + to] - costs[span[from] as usize][first + from];
        match kind {
            SpanMove::SwapEnds => shift_cost(0, last) + shift_cost(last, 0),
            SpanMove::FirstToEnd => shift_cost(0, last) + (0..last).map(|to| shift_cost(to + 1, to)).sum::<f64>(),
            SpanMove::LastToFront => {
                shift_cost(last, 0) + (0..last).map(|from| shift_cost(from, from + 1)).sum::<f64>()
            }
        }
    }
}

impl Kernel for MetropolisKernel<'_> {
    type State = MetropolisState;

    fn start(&self, rng: &mut Random) -> MetropolisState {
        let mut order: Vec<u32> = (0..self.layout.size as u32).collect();
        order.shuffle(rng);
        MetropolisState {
            log_custom_prior: self.prior.evaluate_custom(&order),
            order,
            concentration: self.concentration,
        }
    }

    fn sweep(&self, state: &mut MetropolisState, rng: &mut Random) {
        let other_count = self.layout.size - 1;
        let step_count = if self.is_adjacent { 2 * other_count * other_count } else { 4 * other_count };
        (0..step_count).for_each(|_| self.propose_move(state, rng));
    }

    fn log_weight(&self, state: &MetropolisState) -> f64 {
        self.inverse_temperature
            * (self.prior.evaluate_pairwise(&state.order) + state.log_custom_prior
                - state.concentration.0 * self.compute_distance(state))
    }

    fn draw(&self, state: &MetropolisState) -> Vec<u32> {
        invert(&state.order)
    }

    fn cells(&self) -> usize {
        self.layout.cells()
    }

    fn tally(&self, state: &MetropolisState, marginal_sums: &mut [f64]) {
        self.layout.add_order(marginal_sums, 0, state.order.iter().map(|&item| item as usize), 1.0);
    }
}

impl DispersionKernel for MetropolisKernel<'_> {
    fn compute_distance(&self, state: &MetropolisState) -> f64 {
        self.distances.evaluate(&state.order)
    }

    fn set_concentration(&self, state: &mut MetropolisState, concentration: Concentration) {
        state.concentration = concentration;
    }
}

//! The posterior of positional terms alone, which is a matching of items to ranks.
//!
//! The log weights are `-concentration * costs[item][rank]`.

use super::{InferenceOutput, InferenceRequest};
use crate::matching::{MatchOptions, MatchingSampler, Permanent};
use crate::math::permutation::invert;
use crate::rank::distance::Concentration;
use crate::rank::layout::Layout;
use crate::rank::posterior::TruthDraw;
use crate::sampler::{Kernel, KernelAdapter};
use crate::{Error, Random, Result, Square};

fn compute_log_weights(costs: &Square, concentration: Concentration) -> Square {
    Square::from_fn(costs.size(), |item, rank| -concentration.0 * costs[item][rank])
}

/// `None` if the request prefers sampling.
fn plan_permanent(log_weights: &Square, request: &InferenceRequest) -> Result<Option<Permanent>> {
    let permanent = match request.allows_exact(0.0).then(|| Permanent::new(log_weights, &request.run)) {
        None | Some(Err(Error::TooLarge(_))) => None,
        Some(planned) => Some(planned?).filter(|permanent| request.allows_exact(permanent.estimate_seconds())),
    };
    if permanent.is_none() {
        request.require_sampling(|| format!("{} items are too many for a permanent", log_weights.size()))?;
    }
    Ok(permanent)
}

/// The exact log partition function, for a request that forbids sampling.
pub fn compute_log_partition(costs: &Square, concentration: Concentration, request: &InferenceRequest) -> Result<f64> {
    let permanent = plan_permanent(&compute_log_weights(costs, concentration), request)?;
    permanent.expect("sampling is forbidden").compute_log_total(&request.run)
}

pub fn solve(
    costs: &Square,
    concentration: Concentration,
    request: &InferenceRequest,
    marginal_sums: &mut [f64],
) -> Result<InferenceOutput> {
    let InferenceRequest { layout, run, .. } = *request;
    let log_weights = compute_log_weights(costs, concentration);
    let Some(permanent) = plan_permanent(&log_weights, request)? else {
        let matchings = MatchingSampler::new(&log_weights, &MatchOptions::default(), &run)?;
        return Ok(request.sample(&RankAdapter { matchings, layout }, marginal_sums)?.into_output(TruthDraw::Ranks));
    };
    let (log_partition, probabilities) = permanent.compute_marginals(&run)?;
    for (item, row) in probabilities.rows().enumerate() {
        for (rank, probability) in row.iter().enumerate() {
            layout.add_rank(marginal_sums, item, rank, request.unit_weight() * probability);
        }
    }
    let draws = match request.draw_count {
        0 => vec![],
        count => permanent.sample_permutations(count, &mut run.random(0), &run)?,
    };
    Ok(InferenceOutput::from_exact_ranks(draws, log_partition))
}

/// A kernel on matchings, whose states are accumulated as ranks.
struct RankAdapter<K> {
    matchings: K,
    layout: Layout,
}

impl<K: Kernel> KernelAdapter for RankAdapter<K> {
    type Inner = K;
    type OuterState = K::State;

    fn inner(&self) -> &K {
        &self.matchings
    }

    fn inner_state(state: &K::State) -> &K::State {
        state
    }

    fn inner_state_mut(state: &mut K::State) -> &mut K::State {
        state
    }

    fn create_state(&self, rng: &mut Random) -> K::State {
        self.matchings.start(rng)
    }

    /// Every item's rank, where a matching's kernel may monitor only summaries.
    fn push_monitored(&self, state: &K::State, values: &mut Vec<f32>) {
        values.extend(self.matchings.draw(state).into_iter().map(|rank| rank as f32));
    }

    fn marginal_count(&self) -> usize {
        self.layout.cells()
    }

    fn accumulate_marginals(&self, state: &K::State, marginal_sums: &mut [f64]) {
        let order = invert(&self.matchings.draw(state));
        self.layout.add_order(marginal_sums, 0, order.iter().map(|&item| item as usize), 1.0);
    }
}

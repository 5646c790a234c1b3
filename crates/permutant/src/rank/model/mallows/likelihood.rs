//! Mallows' likelihood, and the choice of its engine from the terms of the log weight.

use crate::math::permutation::scatter;
use crate::optimize::ordering::BestOrder;
use crate::rank::decision::find_min_cost_order;
use crate::rank::distance::{BallotDistances, Concentration, Decomposition, LogNormalizer, PositionCost};
use crate::rank::engine::kernel::{Adjacent, Block, DispersionKernel, Insertion, MetropolisKernel};
use crate::rank::engine::{ChainOutput, InferenceOutput, InferenceRequest, exact, higher_order, pairwise, positional};
use crate::rank::layout::Layout;
use crate::rank::margins::{MarginCounter, Margins, sum_positive_entries};
use crate::rank::model::ModelInput;
use crate::rank::model::dispersion::{DispersionModel, JointKernel, JointTarget, find_kemeny_order};
use crate::rank::options::Method;
use crate::rank::posterior::TruthDraw;
use crate::rank::prior::OrderPrior;
use crate::{Profile, Result, Run, Square};

/// No chain can replace a normaliser that is a permanent, so each evaluation may take this long.
const PERMANENT_NORMALIZER_SECONDS: f64 = 0.3;
/// Ballots that disagree enough to make the posterior multimodal give about this concentration.
const MULTIMODAL_CONCENTRATION: f64 = 0.1;

/// How the sufficient statistics are computed.
enum StatisticsSource<'a> {
    Pairwise(MarginCounter<'a>),
    Positional(&'static dyn PositionCost),
}

pub struct MallowsLikelihood<'a> {
    profile: &'a Profile,
    prior: OrderPrior,
    normalizer: Option<LogNormalizer>,
    source: StatisticsSource<'a>,
}

impl<'a> MallowsLikelihood<'a> {
    pub fn new(input: &'a ModelInput) -> Result<Self> {
        let profile = input.profile();
        let distance = input.options.ballot_distance().definition();
        let source = match distance.decomposition() {
            Decomposition::Pairwise => StatisticsSource::Pairwise(MarginCounter::new(profile)),
            Decomposition::Positional(cost) => StatisticsSource::Positional(cost),
        };
        Ok(Self {
            profile,
            prior: input.create_order_prior()?,
            normalizer: distance.create_normalizer(profile),
            source,
        })
    }

    fn create_metropolis_kernel<'b>(
        &'b self,
        distances: &'b BallotDistances,
        concentration: Concentration,
        layout: Layout,
    ) -> MetropolisKernel<'b> {
        let prior = &self.prior;
        MetropolisKernel { distances, prior, layout, concentration, inverse_temperature: 1.0, is_adjacent: false }
    }

    /// Calls `run_engine` with the posterior's pairwise terms. Its weights are relative to a tournament that follows
    /// every majority, so the second result is what must be subtracted from its log partition function.
    fn with_pairwise_terms<T>(
        &self,
        margins: &Margins,
        concentration: Concentration,
        run_engine: impl FnOnce(&Square, Concentration) -> Result<T>,
        needs_offset: impl FnOnce(&T) -> bool,
    ) -> Result<(T, f64)> {
        let Some(prior_log_odds) = &self.prior.log_odds else {
            let result = run_engine(&margins.margins, concentration)?;
            let offset = if needs_offset(&result) { concentration.0 * margins.least_disagreements() } else { 0.0 };
            return Ok((result, offset));
        };
        let log_odds = self.prior.add_to_margins(&margins.margins, concentration);
        let offset = concentration.0 * margins.comparisons / 2.0
            + (sum_positive_entries(prior_log_odds) - sum_positive_entries(&log_odds)) / 2.0;
        Ok((run_engine(&log_odds, Concentration(1.0))?, offset))
    }

    fn compute_log_partition(
        &self,
        distances: &BallotDistances,
        concentration: Concentration,
        request: &InferenceRequest,
    ) -> Result<f64> {
        match distances {
            BallotDistances::Pairwise(margins) if self.prior.custom.is_none() => {
                let run_engine = |terms: &Square, scale| pairwise::compute_log_partition(terms, scale, request);
                let (log_partition, offset) = self.with_pairwise_terms(margins, concentration, run_engine, |_| true)?;
                Ok(log_partition - offset)
            }
            BallotDistances::Positional(costs) if self.prior.is_uniform() => {
                positional::compute_log_partition(costs, concentration, request)
            }
            _ => {
                let target = self.create_metropolis_kernel(distances, concentration, request.layout);
                higher_order::compute_log_partition(target, request)
            }
        }
    }
}

/// Runs the joint chain around `create_order_kernel(inverse_temperature)`.
fn run_joint_chain<K: DispersionKernel>(
    create_order_kernel: impl Fn(f64) -> K,
    compute_baseline: &(dyn Fn(Concentration) -> f64 + Sync),
    distances: &BallotDistances,
    request: &InferenceRequest,
    target: JointTarget,
) -> Result<ChainOutput> {
    let records_order = matches!(target, JointTarget::Posterior(_));
    let create_kernel = |inverse_temperature| JointKernel {
        order_kernel: create_order_kernel(inverse_temperature),
        compute_baseline,
        inverse_temperature,
        records_order,
    };
    match target {
        JointTarget::Posterior(marginal_sums) => {
            let log_odds = MULTIMODAL_CONCENTRATION * distances.estimate_swap_cost();
            request.sample_tempered(create_kernel, log_odds, marginal_sums)
        }
        JointTarget::Dispersion => create_kernel(1.0).sample_dispersion(request),
    }
}

impl DispersionModel for MallowsLikelihood<'_> {
    type Statistics = BallotDistances;

    fn compute_statistics(&self, weights: Option<&[f64]>) -> BallotDistances {
        match &self.source {
            StatisticsSource::Pairwise(counter) => BallotDistances::Pairwise(counter.compute_margins(weights)),
            StatisticsSource::Positional(cost) => {
                BallotDistances::from_positions(self.profile, *cost, weights.unwrap_or(self.profile.multiplicities()))
            }
        }
    }

    fn solve(
        &self,
        distances: &BallotDistances,
        concentration: Concentration,
        request: &InferenceRequest,
        marginal_sums: &mut [f64],
    ) -> Result<InferenceOutput> {
        let is_adjacent = request.method == Method::Adjacent;
        match distances {
            BallotDistances::Pairwise(Margins { margins, .. }) if self.prior.custom.is_none() && is_adjacent => {
                let log_odds = self.prior.add_to_margins(margins, concentration);
                let create_kernel = |inverse_temperature: f64| {
                    let tempered = Square::from_fn(log_odds.size(), |a, b| inverse_temperature * log_odds[a][b]);
                    Adjacent::new(tempered, request.layout)
                };
                let swap_log_odds = concentration.0 * distances.estimate_swap_cost();
                Ok(request.sample_tempered(create_kernel, swap_log_odds, marginal_sums)?.into_output(TruthDraw::Ranks))
            }
            BallotDistances::Pairwise(margins) if self.prior.custom.is_none() => {
                let run_engine = |terms: &Square, scale| pairwise::solve(terms, scale, request, marginal_sums);
                let is_exact = |output: &InferenceOutput| output.log_partition.is_some();
                let (output, offset) = self.with_pairwise_terms(margins, concentration, run_engine, is_exact)?;
                Ok(InferenceOutput { log_partition: output.log_partition.map(|log| log - offset), ..output })
            }
            BallotDistances::Positional(costs) if self.prior.is_uniform() && !is_adjacent => {
                positional::solve(costs, concentration, request, marginal_sums)
            }
            _ => {
                let target = self.create_metropolis_kernel(distances, concentration, request.layout);
                higher_order::solve(MetropolisKernel { is_adjacent, ..target }, request, marginal_sums)
            }
        }
    }

    fn compute_log_likelihood(
        &self,
        distances: &BallotDistances,
        concentration: Concentration,
        request: &InferenceRequest,
    ) -> Result<f64> {
        let profile = self.profile;
        let counts = profile.ballots().map(|ballot| profile.multiplicities()[ballot.voter_group] * ballot.repeat_count);
        if self.prior.is_uniform() && counts.take(2).eq([1.0]) {
            // By symmetry, a single ballot is equally likely at every phi.
            return Ok(0.0);
        }
        if let Some(normalizer) = &self.normalizer {
            return Ok(self.compute_log_partition(distances, concentration, request)? + normalizer(concentration));
        }
        let StatisticsSource::Positional(cost) = self.source else { unreachable!("Kendall's has a closed form") };
        let request = InferenceRequest { exact_seconds: PERMANENT_NORMALIZER_SECONDS, ..*request };
        let ballot_costs = Square::from_fn(request.layout.size, |a, b| cost.compute_cost(a, b));
        let log_normalizer =
            -profile.voter_count() * positional::compute_log_partition(&ballot_costs, concentration, &request)?;
        Ok(self.compute_log_partition(distances, concentration, &request)? + log_normalizer)
    }

    fn find_map_order(
        &self,
        distances: &BallotDistances,
        concentration: Concentration,
        run: &Run,
    ) -> Result<BestOrder> {
        match distances {
            BallotDistances::Pairwise(margins) if self.prior.custom.is_none() => {
                find_kemeny_order(margins, &self.prior, concentration, run)
            }
            BallotDistances::Positional(costs) if self.prior.is_uniform() => find_min_cost_order(costs, 0.0, run),
            _ => {
                let layout = Layout::new(self.profile.items().len());
                higher_order::find_map_order(self.create_metropolis_kernel(distances, concentration, layout), run)
            }
        }
    }

    fn compute_log_weight(&self, distances: &BallotDistances, concentration: Concentration, order: &[u32]) -> f64 {
        self.prior.evaluate(order) - concentration.0 * distances.evaluate(order)
    }

    fn sample_jointly(
        &self,
        distances: &BallotDistances,
        request: &InferenceRequest,
        target: JointTarget,
    ) -> Result<Option<ChainOutput>> {
        let Some(normalizer) = &self.normalizer else { return Ok(None) };
        let layout = request.layout;
        let is_adjacent = request.method == Method::Adjacent && matches!(target, JointTarget::Posterior(_));
        match distances {
            BallotDistances::Pairwise(Margins { margins, comparisons }) if self.prior.is_uniform() && !is_adjacent => {
                let items = exact::split(margins, 0.0).blocks.concat();
                let block = &Block::new(margins, &items, 0);
                let create_kernel = |heat| Insertion { block, layout, sharpness: 1.0, heat };
                // The kernel's distance omits half the comparisons.
                let compute_baseline = |value: Concentration| normalizer(value) - value.0 * (comparisons / 2.0);
                let mut chain = run_joint_chain(create_kernel, &compute_baseline, distances, request, target)?;
                chain.sample.draws.iter_mut().for_each(|draw| *draw = scatter(draw, &items, draw.len()));
                Ok(Some(chain))
            }
            _ => {
                let kernel = self.create_metropolis_kernel(distances, Concentration(1.0), layout);
                let create_kernel =
                    |inverse_temperature| MetropolisKernel { inverse_temperature, is_adjacent, ..kernel };
                run_joint_chain(create_kernel, normalizer, distances, request, target).map(Some)
            }
        }
    }
}

//! Condorcet's likelihood. Under a prior of pairwise terms the pairs stay independent in the posterior, so nearly
//! every quantity has a closed form.

use std::sync::OnceLock;

use hashbrown::HashMap;
use itertools::Itertools;

use super::top_sets;
use crate::math::log_space::{log_add_exp, log_sigmoid};
use crate::optimize::ordering::{BestOrder, violation};
use crate::rank::distance::Concentration;
use crate::rank::engine::kernel::Independent;
use crate::rank::engine::{InferenceOutput, InferenceRequest};
use crate::rank::layout::Layout;
use crate::rank::margins::{MarginCounter, Margins};
use crate::rank::model::ModelInput;
use crate::rank::model::dispersion::{DispersionModel, find_kemeny_order};
use crate::rank::options::Method;
use crate::rank::posterior::TruthDraw;
use crate::rank::prior::CombinedPrior;
use crate::rank::tournament::{BernoulliEdges, Tournament};
use crate::{Error, Result, Run, Square};

const MAX_DRAW_BYTES: usize = 1 << 30;

pub struct CondorcetLikelihood<'a> {
    counter: MarginCounter<'a>,
    prior: CombinedPrior<Tournament>,
}

pub struct PairStatistics {
    margins: Margins,
    /// Computed when the partition function is first needed.
    pair_classes: OnceLock<Vec<PairClass>>,
}

/// The pairs of items that have the same margin and the same prior.
struct PairClass {
    margin: f64,
    prior_log_odds: f64,
    count: f64,
}

impl<'a> CondorcetLikelihood<'a> {
    pub fn new(input: &'a ModelInput) -> Result<Self> {
        Ok(Self { counter: MarginCounter::new(input.profile()), prior: input.create_tournament_prior()? })
    }

    fn classify_pairs(&self, margins: &Square) -> Vec<PairClass> {
        let mut counts = HashMap::<_, f64>::new();
        for [a, b] in (0..margins.size()).array_combinations() {
            let prior_log_odds = self.prior.log_odds.as_ref().map_or(0.0, |log_odds| log_odds[a][b]);
            *counts.entry([margins[a][b].to_bits(), prior_log_odds.to_bits()]).or_default() += 1.0;
        }
        let create_class = |(bits, count): ([u64; 2], f64)| {
            let [margin, prior_log_odds] = bits.map(f64::from_bits);
            PairClass { margin, prior_log_odds, count }
        };
        counts.into_iter().sorted_by_key(|(bits, _)| *bits).map(create_class).collect()
    }

    fn compute_log_partition(&self, statistics: &PairStatistics, Concentration(concentration): Concentration) -> f64 {
        let classes = statistics.pair_classes.get_or_init(|| self.classify_pairs(&statistics.margins.margins));
        let terms = classes.iter().map(|class| {
            let half_log_odds = (concentration * class.margin + class.prior_log_odds) / 2.0;
            class.count * (log_add_exp(half_log_odds, -half_log_odds) - class.prior_log_odds.abs() / 2.0)
        });
        terms.sum::<f64>() - concentration * statistics.margins.comparisons / 2.0
    }
}

/// Adds the marginals that follow from ln P(a beats b), except those of the top K.
fn add_marginals(log_win_probabilities: &Square, layout: Layout, unit: f64, marginal_sums: &mut [f64]) {
    let mut defeats = vec![];
    for (item, logs) in log_win_probabilities.rows().enumerate() {
        let probabilities = logs.iter().map(|log| log.exp()).collect_vec();
        marginal_sums[layout.first(item)] += unit * logs.iter().sum::<f64>().exp();
        marginal_sums[layout.mean(item)] += unit * (1.0 - probabilities.iter().sum::<f64>() / layout.size as f64);
        for other in (0..layout.size).filter(|&other| layout.pairs && other != item) {
            marginal_sums[layout.pair(item, other)] += unit * probabilities[other];
        }
        if layout.ranks {
            // The number of defeats has a Poisson binomial distribution.
            defeats.clear();
            defeats.push(unit);
            for &win in &probabilities {
                defeats.push(0.0);
                (1..defeats.len()).rev().for_each(|n| defeats[n] = defeats[n] * win + defeats[n - 1] * (1.0 - win));
                defeats[0] *= win;
            }
            (0..layout.size).for_each(|rank| marginal_sums[layout.rank(item, rank)] += defeats[rank]);
        }
    }
}

impl DispersionModel for CondorcetLikelihood<'_> {
    type Statistics = PairStatistics;

    fn compute_statistics(&self, weights: Option<&[f64]>) -> PairStatistics {
        PairStatistics { margins: self.counter.compute_margins(weights), pair_classes: OnceLock::new() }
    }

    fn solve(
        &self,
        statistics: &PairStatistics,
        concentration: Concentration,
        request: &InferenceRequest,
        marginal_sums: &mut [f64],
    ) -> Result<InferenceOutput> {
        let margins = &statistics.margins.margins;
        let layout = request.layout;
        if request.draw_count * layout.size.pow(2) / 16 > MAX_DRAW_BYTES {
            return Err(Error::TooLarge(format!("draws of tournaments on {} items do not fit in memory", layout.size)));
        }
        if request.method == Method::Independent || self.prior.custom.is_some() {
            request.require_sampling(|| "this prior on tournaments has no closed form".into())?;
            let log_odds = Square::from_fn(layout.size, |a, b| concentration.0 * margins[a][b]);
            let chain = request.sample(&Independent::new(log_odds, &self.prior, layout), marginal_sums)?;
            return Ok(chain.into_output(|words| TruthDraw::Tournament(Tournament::from_words(layout.size, words))));
        }
        let log_odds = self.prior.add_to_margins(margins, concentration);
        let log_win_probabilities =
            Square::from_fn(layout.size, |a, b| if a == b { 0.0 } else { log_sigmoid(log_odds[a][b]) });
        let mut output = top_sets::solve(&log_win_probabilities, request)?;
        add_marginals(&log_win_probabilities, layout, request.unit_weight(), marginal_sums);
        for (item, log) in output.log_top_probabilities.iter().enumerate() {
            marginal_sums[layout.in_top(item)] += request.unit_weight() * log.exp();
        }
        if request.draw_count > 0 {
            let edges = BernoulliEdges::new(&log_odds);
            let mut rng = request.run.random(1);
            output.draws =
                Vec::from_fn(request.draw_count, |_| TruthDraw::Tournament(edges.sample_tournament(&mut rng)));
        }
        output.log_partition = (!request.is_replicate()).then(|| self.compute_log_partition(statistics, concentration));
        Ok(output)
    }

    fn compute_log_likelihood(
        &self,
        statistics: &PairStatistics,
        concentration: Concentration,
        request: &InferenceRequest,
    ) -> Result<f64> {
        request.run.check_cancelled()?;
        let log_normalizer = statistics.margins.comparisons * log_sigmoid(concentration.0);
        Ok(self.compute_log_partition(statistics, concentration) + log_normalizer)
    }

    fn find_map_order(
        &self,
        statistics: &PairStatistics,
        concentration: Concentration,
        run: &Run,
    ) -> Result<BestOrder> {
        find_kemeny_order(&statistics.margins, &self.prior, concentration, run)
    }

    fn compute_log_weight(&self, statistics: &PairStatistics, concentration: Concentration, order: &[u32]) -> f64 {
        -concentration.0 * statistics.margins.disagreements(order)
            - self.prior.log_odds.as_ref().map_or(0.0, |log_odds| violation(log_odds, order))
    }
}

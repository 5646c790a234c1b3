//! A solved problem, which gives further decisions and draws.

use std::borrow::Cow;
use std::ops::Deref;

use super::decision::{self, Decision};
use super::distance::{Decomposition, Distance};
use super::model::{MapOrder, TruthKind};
use super::options::Rule;
use super::posterior::{ParameterDraws, Posterior, TruthDraw};
use super::problem::Problem;
use super::summary::Summary;
use super::tournament::Tournament;
use super::validation::{validate_input, validate_rule};
use crate::math::permutation::invert;
use crate::optimize::ordering::BestOrder;
use crate::{Error, Result, Run, Square};

/// The number of draws that replace a table, or that estimate the probability of one order.
const DEFAULT_DRAW_COUNT: usize = 3200;
/// The number of draws of a problem that is too large to tabulate.
const LARGE_PROBLEM_DRAW_COUNT: usize = 800;
/// The maximum number of ranks in the draws that one call returns.
const MAX_DRAW_VALUES: usize = 1 << 29;

/// A solved problem. It dereferences to its [`Summary`]. [`storage`](super::storage) serialises all of it except a
/// custom prior.
#[derive(Clone)]
pub struct Ranking {
    pub(super) summary: Summary,
    pub(super) problem: Problem,
    pub(super) posterior: Option<Posterior>,
}

impl Deref for Ranking {
    type Target = Summary;

    fn deref(&self) -> &Summary {
        &self.summary
    }
}

impl Problem {
    /// Computes the posterior and takes the decision.
    pub fn solve(self, run: &Run) -> Result<Ranking> {
        let model = self.model_definition();
        validate_input(&self.input, model)?;
        let rule = self.options().initial_rule();
        let summary = Summary::from_dataset(self.dataset(), self.options(), self.model());
        let mut ranking = Ranking { summary, problem: self, posterior: None };
        let problem = &ranking.problem;
        ranking.summary.distance = model.accepted_options().contains(&"distance").then(|| problem.distance());
        if problem.options().order_only {
            ranking.summary.decision = Some(ranking.decide_map_order(None, run)?);
            return Ok(ranking);
        }
        let posterior = problem.infer(rule, ranking.count_required_draws(rule), run)?;
        ranking.summary.bagged = problem.is_bagged();
        ranking.summary.add_posterior(&posterior, model.truth_kind() == TruthKind::Order);
        ranking.summary.add_notes(problem.profile(), problem.options(), run);
        model.summarize(&problem.input, &posterior, &mut ranking.summary, run)?;
        ranking.posterior = Some(posterior);
        if ranking.converged {
            ranking.summary.decision = Some(ranking.decide(rule, &run.with_reset_clock())?);
        }
        Ok(ranking)
    }
}

impl Ranking {
    /// The result as plain data, which serialises to the command's JSON.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The ballots and options.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The model's name at the start of a sentence, such as "Mallows' model".
    pub fn model_name(&self) -> String {
        self.model.definition().format_name(&self.problem.input)
    }

    /// Whether the model's truth is an order or a tournament.
    pub fn truth_kind(&self) -> TruthKind {
        self.model.definition().truth_kind()
    }

    /// Each chain's log weight, evenly thinned; empty unless chains were run to convergence.
    pub fn traces(&self) -> &[Vec<f64>] {
        self.posterior.as_ref().map_or(&[], |posterior| &posterior.traces)
    }

    /// The retained draws of the model's parameters.
    pub fn parameter_draws(&self) -> &[ParameterDraws] {
        self.posterior.as_ref().map_or(&[], |posterior| &posterior.parameters)
    }

    pub(super) fn converged_posterior(&self) -> Result<&Posterior> {
        let posterior = self.posterior.as_ref().ok_or(Error::Options("`--order-only` gives no posterior".into()))?;
        self.diagnostics.sampler.require_convergence().map(|()| posterior)
    }

    pub(super) fn infer_again(&self, rule: Rule, draw_count: usize, run: &Run) -> Result<Posterior> {
        let posterior = self.problem.infer(rule, draw_count, run)?;
        posterior.diagnostics.require_convergence().map(|()| posterior)
    }

    /// The draws that a rule requires, or that are worth retaining because bags and custom priors are slow to repeat.
    fn count_required_draws(&self, rule: Rule) -> usize {
        let layout = self.problem.create_layout(rule);
        let is_tabulated = if rule == Rule::Ranking(Distance::Kendall) { layout.pairs } else { layout.ranks };
        match self.truth_kind() {
            TruthKind::Tournament if rule != Rule::Likeliest && (is_tabulated || !rule.is_order()) => 0,
            _ if !layout.ranks => LARGE_PROBLEM_DRAW_COUNT,
            _ if rule == Rule::Likeliest || !is_tabulated => DEFAULT_DRAW_COUNT,
            _ if self.problem.is_bagged() || self.problem.input.has_custom_prior => DEFAULT_DRAW_COUNT / 2,
            _ => 0,
        }
    }

    /// The posterior, computed again with the run's seed if it lacks what `rule` requires.
    fn find_posterior_for(&self, rule: Rule, run: &Run) -> Result<Cow<'_, Posterior>> {
        validate_rule(&self.problem.input, rule)?;
        let posterior = self.converged_posterior()?;
        let layout = self.problem.create_layout(rule);
        let draw_count = self.count_required_draws(rule);
        let is_sufficient = if rule.is_order() {
            (posterior.layout.pairs || !layout.pairs) && (draw_count == 0 || !posterior.draws.is_empty())
        } else {
            posterior.layout.top == layout.top || layout.ranks && self.truth_kind() == TruthKind::Order
        };
        Ok(if is_sufficient { Cow::Borrowed(posterior) } else { Cow::Owned(self.infer_again(rule, draw_count, run)?) })
    }

    /// The best choice under another rule. What the posterior lacks for it is computed again, with the run's seed.
    pub fn decide(&self, rule: Rule, run: &Run) -> Result<Decision> {
        let posterior = self.find_posterior_for(rule, run)?;
        let (best, expected_loss) = match rule {
            Rule::Likeliest => return self.decide_map_order(Some(&posterior), run),
            Rule::Ranking(distance) => match distance.definition().decomposition() {
                Decomposition::Pairwise => {
                    decision::minimize_pairwise_loss(posterior.compute_pair_table(), posterior.error, run)?
                }
                Decomposition::Positional(cost) => {
                    decision::minimize_positional_loss(posterior.compute_rank_table(), cost, posterior.error, run)?
                }
            },
            _ => {
                let top = posterior.compute_top_probabilities(rule.top());
                return Ok(Decision::from_top_probabilities(rule, &self.items, &top));
            }
        };
        Ok(self.create_order_decision(rule, &best, Some(expected_loss)))
    }

    fn decide_map_order(&self, posterior: Option<&Posterior>, run: &Run) -> Result<Decision> {
        let MapOrder { best, probability } =
            self.model.definition().find_map_order(&self.problem.input, posterior, run)?;
        let estimate_probability = |posterior: &Posterior| {
            let ranks = invert(&best.order);
            posterior.draws.iter().filter(|draw| *draw.ranks() == ranks).count() as f64 / posterior.draws.len() as f64
        };
        let probability = probability.or_else(|| posterior.map(estimate_probability));
        Ok(self.create_order_decision(Rule::Likeliest, &best, probability.map(|probability| 1.0 - probability)))
    }

    fn create_order_decision(&self, rule: Rule, best: &BestOrder, expected_loss: Option<f64>) -> Decision {
        let ballot_distance = self.model.definition().compute_ballot_distance(&self.problem.input, &best.order);
        Decision::from_order(rule, &self.items, best, expected_loss, ballot_distance)
    }

    /// `[a][b]`: the probability that item `a` ranks above item `b`. It may be computed again, with the run's seed.
    pub fn pairwise_probabilities(&self, run: &Run) -> Result<Square> {
        Ok(self.find_posterior_for(Rule::Ranking(Distance::Kendall), run)?.compute_pair_table())
    }

    fn sample_truths(&self, count: Option<usize>, run: &Run) -> Result<impl Iterator<Item = TruthDraw>> {
        let retained = &self.converged_posterior()?.draws;
        let count = count.unwrap_or(if retained.is_empty() { DEFAULT_DRAW_COUNT } else { retained.len() });
        if count.saturating_mul(self.items.len()) > MAX_DRAW_VALUES {
            return Err(Error::TooLarge(format!("{count} draws of {} items would take over 2 GiB", self.items.len())));
        }
        let mut draws = Cow::Borrowed(retained);
        while draws.len() < count {
            let posterior = self.infer_again(Rule::default(), count - draws.len(), &run.fork(draws.len() as u64))?;
            draws.to_mut().extend(posterior.draws);
        }
        Ok((0..count).map(move |index| draws[index * draws.len() / count].clone()))
    }

    /// Posterior draws, each holding every item's rank from 0; in Condorcet's model, its number of defeats.
    ///
    /// `None` gives those that the sampler retained, chain after chain, or 3,200 exact ones. More are sampled anew.
    pub fn draws(&self, count: Option<usize>, run: &Run) -> Result<Vec<Vec<u32>>> {
        Ok(self.sample_truths(count, run)?.map(|draw| draw.ranks().into_owned()).collect())
    }

    /// Posterior draws of the true order, best first, in any model but Condorcet's.
    pub fn orders(&self, count: Option<usize>, run: &Run) -> Result<Vec<Vec<u32>>> {
        if self.truth_kind() == TruthKind::Tournament {
            return Err(Error::Options("the truth in Condorcet's model is a tournament, not an order".into()));
        }
        Ok(self.sample_truths(count, run)?.map(|draw| invert(&draw.ranks())).collect())
    }

    /// Posterior draws of the winner of each pair. Outside Condorcet's model they have no cycles.
    pub fn tournaments(&self, count: Option<usize>, run: &Run) -> Result<Vec<Tournament>> {
        Ok(self.sample_truths(count, run)?.map(TruthDraw::into_tournament).collect())
    }
}

//! From the input to a mixture of Laplace approximations.
//!
//! A pilot fit takes the likelihood as it is, with every candidate term. It decides the design effect, whether the data
//! show a side advantage, and whether the schedule depends on the results. The final fit resumes from it.

mod design_effect;
mod laplace;
mod prior;
mod scales;

use std::sync::Arc;

use laplace::LikelihoodExpansion;
pub use laplace::{LaplaceApproximation, LogPosterior, SkewnessCorrection};
use prior::{LogScales, PriorFamily};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use scales::{MAX_LOG_EVIDENCE_GAP, MixtureComponent, ScaleSearch};

use super::input::RatingInput;
use super::likelihood::{BallotChoices, GameTerms, Likelihood, Observations};
use super::linalg::Solver;
use super::parameters::{ParameterLayout, Regressor};
use super::regressors::select_regressors;
use super::schedule::{
    Components, OpponentEdge, build_early_opponent_graph, build_opponent_graph, find_separating_edges,
};
use crate::math::vector::dot;
use crate::rank::options::SideAdvantage;
use crate::{Random, Result, Run};

/// The data show a side advantage if its estimate is this many standard deviations from 0.
const MIN_SIDE_Z: f64 = 3.0;

/// What to fit.
#[derive(Clone, Copy)]
pub struct FitSettings {
    pub side_advantage: SideAdvantage,
    /// Whether to divide the counts by the design effect.
    pub applies_design_effect: bool,
    /// Whether a prior on orders compares items across components, whose levels must then be parameters.
    pub has_order_prior: bool,
}

/// One prior's approximation, and its posterior probability.
pub struct WeightedApproximation {
    pub approximation: LaplaceApproximation,
    solver: Solver,
    pub probability: f64,
    /// The standard deviation of the drift over the log's whole time span.
    pub drift_deviation: f64,
}

impl WeightedApproximation {
    /// The approximation under the same prior, for the same records with other weights.
    pub fn refit(&self, likelihood: Arc<dyn Likelihood>, run: &Run) -> Result<LaplaceApproximation> {
        let expansion = LikelihoodExpansion::new(&*likelihood, self.approximation.mode.clone());
        let posterior = LogPosterior { likelihood, ..self.approximation.posterior.clone() };
        LaplaceApproximation::new(posterior, expansion, &self.solver, run)
    }
}

/// The fitted model.
pub struct FittedModel<'a> {
    pub layout: ParameterLayout,
    pub regressors: Vec<Regressor<'a>>,
    pub components: Components,
    pub observations: Arc<dyn Observations>,
    /// The same as `observations`, if those are games.
    pub game_terms: Option<Arc<GameTerms>>,
    pub design_effect: f64,
    /// The most probable first.
    pub mixture: Vec<WeightedApproximation>,
}

/// A family of priors after the pilot fit.
struct PilotFit {
    search: ScaleSearch,
    component: MixtureComponent,
    uses_opponents: bool,
}

impl<'a> FittedModel<'a> {
    pub fn new(input: &RatingInput<'a>, settings: FitSettings, run: &Run) -> Result<Self> {
        let regressors = select_regressors(input, settings.side_advantage)?;
        let mut layout = ParameterLayout::new(input.item_count, regressors.len());
        if let Some(timeline) = input.timeline {
            layout = layout.with_timeline(&input.games, timeline);
        }
        let game_terms = input.ballots.is_empty().then(|| Arc::new(GameTerms::new(&input.games, &layout, &regressors)));
        let observations: Arc<dyn Observations> = match &game_terms {
            Some(terms) => terms.clone(),
            None => Arc::new(BallotChoices::new(&input.ballots, input.item_count, input.unranked, run)?),
        };
        let components = Components::from_input(input);
        let mut fit =
            Self { layout, regressors, components, observations, game_terms, design_effect: 1.0, mixture: vec![] };

        let graph = build_opponent_graph(input);
        let separating_edges = graph.as_ref().map_or_default(|edges| find_separating_edges(edges, input.item_count));
        let exchangeable = PriorFamily::exchangeable(&fit.layout, &separating_edges);
        let has_free_levels = settings.has_order_prior && fit.components.sizes.len() > 1;
        if has_free_levels {
            fit.components = Components::single(input.item_count);
        }
        let pilots = fit.fit_pilots(&exchangeable, graph.filter(|_| !has_free_levels), run)?;
        let best = &pilots[0].component.approximation;

        let design_effect = fit.estimate_design_effect(input, best, &run.fork(1))?;
        if settings.applies_design_effect {
            fit.design_effect = design_effect;
        }

        let drops_side = settings.side_advantage == SideAdvantage::Auto
            && fit.regressors.last().is_some_and(Regressor::is_side)
            && !is_last_coefficient_significant(best, design_effect, run)?;
        let mut new_likelihood = None;
        if drops_side {
            // Its parameter stays in the layout, where only the prior sees it.
            fit.regressors.pop();
            let terms = Arc::new(GameTerms::new(&input.games, &fit.layout, &fit.regressors));
            new_likelihood = Some(terms.build_likelihood(&|_| 1.0));
            fit.observations = terms.clone();
            fit.game_terms = Some(terms);
        }

        let best_log_weight = pilots[0].component.log_weight;
        let mut searches = vec![];
        let mut is_adaptive = false;
        for PilotFit { search, component, uses_opponents } in pilots {
            let gap = (best_log_weight - component.log_weight) / fit.design_effect.max(1.0);
            // With many parameters, two families of similar evidence also give similar ratings.
            let max_gap = if search.is_dense() { 2.0 * MAX_LOG_EVIDENCE_GAP } else { 0.0 };
            if gap > max_gap && !is_adaptive {
                break;
            }
            let LaplaceApproximation { mode, posterior, .. } = component.approximation;
            let log_worths = fit.layout.get_current_log_worths(&mode);
            let early_graph = uses_opponents.then(|| build_early_opponent_graph(input, &log_worths)).flatten();
            let family =
                early_graph.map(|edges| exchangeable.with_opponents(&edges, &fit.layout, &fit.components, run));
            is_adaptive |= family.is_some();
            searches.push(match (family.transpose()?, &new_likelihood) {
                (None, None) => search,
                (family, likelihood) => {
                    search.restart(family, likelihood.clone().unwrap_or(posterior.likelihood), mode, run)?
                }
            });
        }
        let reuses_scales = !is_adaptive && searches.len() == 1 && fit.design_effect.ln().abs() < 0.05;
        fit.mixture = fit_mixture(searches, fit.design_effect.recip(), reuses_scales, run)?;
        Ok(fit)
    }

    /// Each family's fit at its best scales, the most probable first.
    fn fit_pilots(
        &self,
        exchangeable: &PriorFamily,
        graph: Option<Vec<OpponentEdge>>,
        run: &Run,
    ) -> Result<Vec<PilotFit>> {
        let likelihood = self.observations.build_likelihood(&|_| 1.0);
        let origin = LikelihoodExpansion::new(&*likelihood, vec![0.0; self.layout.dimension()]);
        let log_scales = LogScales { spread: -0.2, drift: 0.0 };
        let mut first_search = ScaleSearch::new(exchangeable.clone(), likelihood.clone(), log_scales, origin, run)?;
        // Both families start from one mode, which saves the second most of its Newton steps.
        let build_family =
            || graph.map(|edges| exchangeable.with_opponents(&edges, &self.layout, &self.components, run));
        let (start, second_family) = rayon::join(|| first_search.fit_at_current_scales(0.0, run), build_family);
        let start = start?.approximation.expansion;
        let fit_family = |mut search: ScaleSearch, uses_opponents: bool| {
            let component = search.fit(false, run)?.remove(0);
            Ok(PilotFit { search, component, uses_opponents })
        };
        let fit_opponents = |family: Result<PriorFamily>| {
            fit_family(ScaleSearch::new(family?, likelihood, log_scales, start, run)?, true)
        };
        let (first, second) = rayon::join(|| fit_family(first_search, false), || second_family.map(fit_opponents));
        let mut pilots: Vec<_> = [first].into_iter().chain(second).collect::<Result<_>>()?;
        pilots.sort_by(|a, b| b.component.log_weight.total_cmp(&a.component.log_weight));
        Ok(pilots)
    }

    fn estimate_design_effect(&self, input: &RatingInput, pilot: &LaplaceApproximation, run: &Run) -> Result<f64> {
        let observations = &*self.observations;
        let voter_effect = design_effect::estimate_voter_effect(&input.partitions, observations, pilot, run)?;
        // Unanimous voters have scores near 0 however few they are, so the scores can only raise the variance.
        let min_effect = match (&self.game_terms, input.partitions.first()) {
            (Some(terms), _) => design_effect::compute_tie_effect(input, terms, &pilot.mode),
            (None, Some(voters)) => design_effect::estimate_worst_case_effect(voters, observations, pilot, run)?
                .map_or(1.0, |effect| effect.max(1.0)),
            (None, None) => 1.0,
        };
        Ok(voter_effect.map_or(min_effect, |effect| effect.max(min_effect)))
    }

    /// The approximation under the most probable prior.
    pub fn best(&self) -> &LaplaceApproximation {
        &self.mixture[0].approximation
    }

    /// The index of the mixture's component at this quantile of its probabilities.
    pub fn select_component(&self, mut quantile: f64) -> usize {
        let is_reached = |component: &WeightedApproximation| {
            quantile -= component.probability;
            quantile < 0.0
        };
        self.mixture.iter().position(is_reached).unwrap_or(0)
    }

    /// The items' current log worths, less the mean of their component.
    pub fn center_log_worths(&self, position: &[f64]) -> Vec<f64> {
        let mut log_worths = self.layout.get_current_log_worths(position);
        let Components { labels, sizes } = &self.components;
        let mut means = vec![0.0; sizes.len()];
        log_worths.iter().zip(labels).for_each(|(log_worth, &label)| means[label] += log_worth / sizes[label]);
        log_worths.iter_mut().zip(labels).for_each(|(log_worth, &label)| *log_worth -= means[label]);
        log_worths
    }

    /// The items' current log worths less their mean, then the coefficients per unit of each regressor.
    ///
    /// No comparison relates the levels of different components, so they are drawn. An item without games is as
    /// uncertain as a new one. A group that plays only within itself often does so because it is far from the rest, so
    /// its level has twice that deviation.
    pub fn extract_ratings(&self, position: &[f64], rng: &mut Random) -> Vec<f64> {
        let mut values = self.center_log_worths(position);
        let Components { labels, sizes } = &self.components;
        if sizes.len() > 1 {
            let item_count = labels.len() as f64;
            let degrees_of_freedom = item_count - sizes.len() as f64;
            let variance = if degrees_of_freedom > 0.0 { dot(&values, &values) / degrees_of_freedom } else { 1.0 };
            let sample_level = |size: &f64| {
                size.min(2.0) * (variance * (1.0 - size / item_count)).sqrt() * rng.sample::<f64, _>(StandardNormal)
            };
            let levels: Vec<f64> = sizes.iter().map(sample_level).collect();
            let mean_level = dot(&levels, sizes) / item_count;
            values.iter_mut().zip(labels).for_each(|(value, &label)| *value += levels[label] - mean_level);
        }
        let coefficients = position[self.layout.state_count()..].iter().zip(&self.regressors);
        values.extend(coefficients.map(|(coefficient, regressor)| coefficient / regressor.scale));
        values
    }
}

/// Whether the last parameter is far from 0, on the evidence of the games rather than of the prior on the ratings.
fn is_last_coefficient_significant(fit: &LaplaceApproximation, design_effect: f64, run: &Run) -> Result<bool> {
    let index = fit.mode.len() - 1;
    let covariances = fit.precision.solve(Vec::from_fn(index + 1, |row| f64::from(row == index)), 1e-6, run)?;
    let variance = covariances[index];
    let prior_fraction = dot(&covariances, &fit.posterior.prior.precision.multiply(&covariances)) / variance;
    Ok(prior_fraction < 0.5 && fit.mode[index].abs() > MIN_SIDE_Z * (design_effect * variance).sqrt())
}

/// `reuses_scales` is whether a search with many parameters may keep the pilot fit's scales.
fn fit_mixture(
    searches: Vec<ScaleSearch>,
    power: f64,
    reuses_scales: bool,
    run: &Run,
) -> Result<Vec<WeightedApproximation>> {
    let fit_family = |mut search: ScaleSearch| {
        search.power = power;
        let components = match reuses_scales && !search.is_dense() {
            true => vec![search.fit_at_current_scales(0.0, run)?],
            false => search.fit(true, run)?,
        };
        Ok((components, search))
    };
    let families: Vec<_> = searches.into_par_iter().map(fit_family).collect::<Result<_>>()?;
    let log_weights = families.iter().flat_map(|(components, _)| components).map(|component| component.log_weight);
    let max_log_weight = log_weights.fold(f64::NEG_INFINITY, f64::max);
    let mut mixture = vec![];
    for (components, search) in families {
        let is_negligible = |component: &MixtureComponent| component.log_weight < max_log_weight - MAX_LOG_EVIDENCE_GAP;
        mixture.extend(components.into_iter().filter(|component| !is_negligible(component)).map(|component| {
            WeightedApproximation {
                approximation: component.approximation,
                solver: search.solver.clone(),
                probability: (component.log_weight - max_log_weight).exp(),
                drift_deviation: search.log_scales.drift.exp(),
            }
        }));
    }
    let total: f64 = mixture.iter().map(|component| component.probability).sum();
    mixture.iter_mut().for_each(|component| component.probability /= total);
    mixture.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    Ok(mixture)
}

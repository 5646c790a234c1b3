//! The stored form of a [`Ranking`], apart from the working structs. Field names here are fixed by what users have saved.
//!
//! The summary and the options are stored under their JSON keys and keywords, which are fixed too.

use serde::{Deserialize, Serialize};

use super::distance::Concentration;
use super::layout::Layout;
use super::model::{ModelInput, TruthKind};
use super::options::{Method, Model, RankOptions, RatingInputs};
use super::posterior::{
    ExactComponent, Interval, ParameterDraws, ParameterIndex, Posterior, RatingFit, TopProbabilities, TruthDraw,
};
use super::problem::Problem;
use super::ranking::Ranking;
use super::summary::Summary;
use super::tournament::Tournament;
use crate::data::storage::{DatasetSchema, ProfileSchema};
use crate::sampler::Diagnostics;

/// A result as version 0.1 stored it. It converts into a [`StoredV2`].
#[derive(Deserialize)]
pub struct StoredV1 {
    summary: Summary,
    problem: ProblemSchema,
    posterior: Option<PosteriorSchemaV1>,
}

/// A result as it is stored now. It converts from and into a [`Ranking`].
#[derive(Serialize, Deserialize)]
pub struct StoredV2 {
    summary: Summary,
    problem: ProblemSchema,
    posterior: Option<PosteriorSchemaV2>,
}

#[derive(Serialize, Deserialize)]
struct ProblemSchema {
    dataset: DatasetSchema,
    options: RankOptions,
    /// Absent in version 1.
    #[serde(default)]
    rating_inputs: RatingInputs,
    prior_ballots: Option<ProfileSchema>,
    #[serde(rename = "has_custom")]
    has_custom_prior: bool,
}

#[derive(Serialize, Deserialize)]
struct LayoutSchema {
    size: usize,
    top: usize,
    ranks: bool,
    pairs: bool,
}

#[derive(Deserialize)]
struct PosteriorSchemaV1 {
    layout: LayoutSchema,
    cells: Vec<f64>,
    log_top: Vec<f64>,
    top_errors: Vec<f64>,
    error: f64,
    draws: Vec<Vec<u32>>,
    /// Centred log worths in Plackett-Luce; unused in the other models.
    monitored: Vec<Vec<f32>>,
    mixture: Vec<[f64; 3]>,
    phi: Option<Interval>,
    diagnostics: Diagnostics,
    traces: Vec<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
struct PosteriorSchemaV2 {
    layout: LayoutSchema,
    marginals: Vec<f64>,
    log_top_probabilities: Vec<f64>,
    relative_top_errors: Vec<f64>,
    error: f64,
    /// Each item's rank, or the words of a tournament.
    draws: Vec<Vec<u32>>,
    parameters: Vec<ParameterDraws>,
    /// The concentration, the probability and the log partition function of each.
    exact_components: Vec<[f64; 3]>,
    phi: Option<Interval>,
    rating_fit: Option<RatingFit>,
    diagnostics: Diagnostics,
    traces: Vec<Vec<f64>>,
}

impl From<StoredV1> for StoredV2 {
    fn from(StoredV1 { summary, problem, posterior }: StoredV1) -> Self {
        let migrate = |old: PosteriorSchemaV1| {
            let log_worths =
                ParameterDraws { name: "log_worth".into(), index: ParameterIndex::Item, draws: old.monitored };
            PosteriorSchemaV2 {
                layout: old.layout,
                marginals: old.cells,
                log_top_probabilities: old.log_top,
                relative_top_errors: old.top_errors,
                error: old.error,
                draws: old.draws,
                parameters: Vec::from_iter((summary.model == Model::PlackettLuce).then_some(log_worths)),
                exact_components: old.mixture,
                phi: old.phi,
                rating_fit: None,
                diagnostics: old.diagnostics,
                traces: old.traces,
            }
        };
        Self { posterior: posterior.map(migrate), summary, problem }
    }
}

impl From<&Ranking> for StoredV2 {
    fn from(ranking: &Ranking) -> Self {
        let Ranking { summary, problem: Problem { input }, posterior } = ranking.clone();
        let problem = ProblemSchema {
            dataset: input.dataset.into(),
            options: input.options,
            rating_inputs: input.rating_inputs,
            prior_ballots: input.prior_ballots.map(Into::into),
            has_custom_prior: input.has_custom_prior,
        };
        Self { summary, problem, posterior: posterior.map(store_posterior) }
    }
}

impl From<StoredV2> for Ranking {
    fn from(StoredV2 { summary, problem, posterior }: StoredV2) -> Self {
        // The model is pinned, since a later version may have another default for the same input.
        let options = RankOptions { model: Some(summary.model), ..problem.options };
        let input = ModelInput {
            rating_inputs: problem.rating_inputs,
            prior_ballots: problem.prior_ballots.map(Into::into),
            has_custom_prior: problem.has_custom_prior,
            ..ModelInput::new(problem.dataset.into(), options)
        };
        let posterior = posterior.map(|posterior| restore_posterior(posterior, &summary));
        Self { summary, problem: Problem { input }, posterior }
    }
}

fn store_posterior(posterior: Posterior) -> PosteriorSchemaV2 {
    let Layout { size, top, ranks, pairs } = posterior.layout;
    let store_draw = |draw| match draw {
        TruthDraw::Ranks(ranks) => ranks,
        TruthDraw::Tournament(tournament) => tournament.words().to_vec(),
    };
    let store_component =
        |ExactComponent { concentration, probability, log_partition }| [concentration.0, probability, log_partition];
    PosteriorSchemaV2 {
        layout: LayoutSchema { size, top, ranks, pairs },
        marginals: posterior.marginals,
        log_top_probabilities: posterior.top.log_probabilities,
        relative_top_errors: posterior.top.relative_errors,
        error: posterior.error,
        draws: posterior.draws.into_iter().map(store_draw).collect(),
        parameters: posterior.parameters,
        exact_components: posterior.exact_components.into_iter().map(store_component).collect(),
        phi: posterior.phi,
        rating_fit: posterior.rating_fit,
        diagnostics: posterior.diagnostics,
        traces: posterior.traces,
    }
}

fn restore_posterior(stored: PosteriorSchemaV2, summary: &Summary) -> Posterior {
    let LayoutSchema { size, top, ranks, pairs } = stored.layout;
    let restore_draw = |values| match summary.model.definition().truth_kind() {
        TruthKind::Order => TruthDraw::Ranks(values),
        TruthKind::Tournament => TruthDraw::Tournament(Tournament::from_words(size, values)),
    };
    let restore_component = |[concentration, probability, log_partition]: [f64; 3]| ExactComponent {
        concentration: Concentration(concentration),
        probability,
        log_partition,
    };
    Posterior {
        layout: Layout { size, top, ranks, pairs },
        marginals: stored.marginals,
        top: TopProbabilities {
            log_probabilities: stored.log_top_probabilities,
            relative_errors: stored.relative_top_errors,
        },
        error: stored.error,
        draws: stored.draws.into_iter().map(restore_draw).collect(),
        parameters: stored.parameters,
        exact_components: stored.exact_components.into_iter().map(restore_component).collect(),
        phi: stored.phi,
        rating_fit: stored.rating_fit,
        method: summary.method.unwrap_or(Method::Exact),
        diagnostics: stored.diagnostics,
        traces: stored.traces,
    }
}

impl Serialize for Ranking {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredV2::from(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Ranking {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredV2::deserialize(deserializer).map(Self::from)
    }
}

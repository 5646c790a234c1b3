//! Ranking requests.

use std::io::Read;

use serde::{Deserialize, Serialize};

use super::batch::{Request, Task, TaskBatch};
use crate::data::Dataset;
use crate::io::{self, ReadOptions, Source};
use crate::rank::{Anchor, Problem, RankOptions, Ranking, RatingInputs};
use crate::{Error, Profile, Result, Run};

/// The inputs and options of `permutant rank`.
#[derive(Debug, Clone, Default)]
pub struct RankRequest {
    /// The inputs, whose ballots are pooled.
    pub sources: Vec<Source>,
    /// Ballots that set the prior of every group.
    pub prior: Option<Source>,
    /// The item to which every group's ratings are relative.
    pub anchor: Option<Anchor>,
    /// A table of games whose outcomes every group predicts.
    pub predict: Option<Source>,
    /// How to parse the inputs.
    pub read: ReadOptions,
    /// The model, the method and the decision.
    pub options: RankOptions,
}

/// One group of a [`RankRequest`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RankTask {
    dataset: Dataset,
    options: RankOptions,
    rating_inputs: RatingInputs,
    /// An error here, such as an item that this group lacks, fails only this group.
    prior: Option<Result<Profile>>,
}

impl Request for RankRequest {
    type Task = RankTask;

    fn prepare(self, run: &Run) -> Result<TaskBatch<RankTask>> {
        let datasets = io::read_rankings(&self.sources, &self.read)?;
        let prior_source = self.prior.map(load_into_memory).transpose()?;
        let matchups = self.predict.map(|source| io::read_matchups(&source, &self.read)).transpose()?;
        let rating_inputs = RatingInputs { anchor: self.anchor, matchups };
        let create_task = |dataset: Dataset| {
            run.check_cancelled()?;
            let prior = prior_source.as_ref().map(|source| io::read_prior(source, dataset.profile.items(), &self.read));
            Ok(RankTask { dataset, options: self.options, rating_inputs: rating_inputs.clone(), prior })
        };
        Ok(TaskBatch { tasks: datasets.into_iter().map(create_task).collect::<Result<_>>()? })
    }
}

impl RankTask {
    /// The problem, to which a caller may add a custom prior.
    pub fn into_problem(self) -> Result<Problem> {
        let problem = Problem::new(self.dataset, self.options).with_rating_inputs(self.rating_inputs);
        Ok(self.prior.transpose()?.into_iter().fold(problem, Problem::with_prior_ballots))
    }
}

impl Task for RankTask {
    type Solution = Ranking;

    fn group(&self) -> Option<&str> {
        self.dataset.group.as_deref()
    }

    fn dimension(&self) -> usize {
        self.dataset.profile.items().len()
    }

    fn notes(&self) -> &[String] {
        &self.dataset.notes
    }

    fn solve(self, run: &Run) -> Result<Ranking> {
        self.into_problem()?.solve(run)
    }
}

/// A source that every group can read again, which a pipe is not.
fn load_into_memory(source: Source) -> Result<Source> {
    let mut bytes = vec![];
    let outcome = match &source {
        Source::Stdin => std::io::stdin().read_to_end(&mut bytes),
        Source::Path(path) => std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
        _ => return Ok(source),
    };
    outcome.map_err(|cause| Error::input(&source.name(), None, format!("cannot read it: {cause}")))?;
    Ok(Source::bytes(source.name(), bytes))
}

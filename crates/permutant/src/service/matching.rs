//! Matching requests.

use serde::{Deserialize, Serialize};

use super::batch::{Request, Task, TaskBatch};
use crate::io::{self, ScoreOptions, Source};
use crate::matching::{self, MatchOptions, Posterior, Scores};
use crate::{Error, Result, Run};

/// The inputs and options of `permutant match`.
#[derive(Debug, Clone)]
pub struct MatchRequest {
    /// The data.
    pub input: MatchInput,
    /// The partners of the rows that have been reviewed.
    pub known: Option<Source>,
    /// How to parse tables.
    pub read: ScoreOptions,
    /// The scale, the method and the decision.
    pub options: MatchOptions,
}

/// The data of a [`MatchRequest`].
#[derive(Debug, Clone)]
pub enum MatchInput {
    /// A matrix or a list of edges.
    ScoreTable(Source),
    /// The descriptors of the rows, and those of the columns.
    FeatureTables(Source, Source),
    /// The coordinates of the rows, and those of the columns.
    PointTables(Source, Source),
    /// Scores, points or descriptors that were built from arrays.
    Arrays(Box<Scores>),
    /// The result of [`MatchInput::read`].
    Groups(Vec<Scores>),
}

/// One group of a [`MatchRequest`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MatchTask {
    /// The group's scores.
    pub scores: Scores,
    /// The method and the decision.
    pub options: MatchOptions,
}

impl MatchInput {
    /// The scores of each group, as the input gives them.
    pub fn read(self, read: &ScoreOptions, options: &MatchOptions) -> Result<Vec<Scores>> {
        match self {
            Self::ScoreTable(source) => io::read_scores(&source, read, options),
            Self::FeatureTables(rows, columns) => io::read_features(&rows, &columns, read, options),
            Self::PointTables(rows, columns) => io::read_points(&rows, &columns, read, options),
            Self::Arrays(_) if *read != ScoreOptions::default() => Err(Error::Options(
                "`--format`, `--columns`, `--sheet`, `--where`, `--by` and `--keep-input` apply to files and frames, \
                 not to arrays"
                    .into(),
            )),
            Self::Arrays(scores) => Ok(vec![*scores]),
            Self::Groups(groups) => Ok(groups),
        }
    }
}

impl Request for MatchRequest {
    type Task = MatchTask;

    fn prepare(self, run: &Run) -> Result<TaskBatch<MatchTask>> {
        let Self { input, known, read, options } = self;
        let mut groups = input.read(&read, &options)?;
        known.map_or(Ok(()), |known| io::read_known(&known, &read, &mut groups))?;
        run.check_cancelled()?;
        matching::fit_weights(&mut groups, &options, &run.with_reset_clock())?;
        Ok(TaskBatch {
            tasks: groups.into_iter().map(|scores| MatchTask { scores, options: options.clone() }).collect(),
        })
    }
}

impl Task for MatchTask {
    type Solution = Posterior;

    fn group(&self) -> Option<&str> {
        self.scores.group.as_deref()
    }

    fn dimension(&self) -> usize {
        self.scores.rows().count().min(self.scores.columns().count())
    }

    fn notes(&self) -> &[String] {
        &self.scores.notes
    }

    fn solve(self, run: &Run) -> Result<Posterior> {
        matching::solve(&self.scores, &self.options, run)
    }
}

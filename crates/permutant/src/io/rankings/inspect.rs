//! Shows how files are read, without solving anything.

use std::io::Read;

use serde::Serialize;

use super::options::ReadOptions;
use super::preview::{BallotPreview, preview_ballots};
use super::read::read_sources;
use crate::data::{Dataset, Reading};
use crate::io::{ScoreOptions, Source, read_scores};
use crate::matching::{MatchOptions, Scale, Scores};
use crate::{Error, Result, Unranked};

/// The number of ballots or edges that an inspection has.
const PREVIEW_LENGTH: usize = 10;

/// How one problem was read.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Inspection {
    /// Its value in the `--by` column, or its TREC topic.
    pub group: Option<String>,
    /// The format, and the role of each column.
    pub read: Reading,
    /// The counts, and the first ballots or edges.
    #[serde(flatten)]
    pub content: InspectionContent,
    /// Observations about the input, one sentence each.
    pub notes: Vec<String>,
}

impl Inspection {
    /// One line of JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("an inspection has only strings as keys")
    }
}

/// What a problem consists of.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum InspectionContent {
    /// Input for `rank`.
    Rankings {
        /// The items' names.
        items: Vec<String>,
        /// The number of voters.
        #[serde(rename = "voters")]
        voter_count: f64,
        /// The number of ballots or games, with their counts.
        ballot_count: f64,
        /// The first ballots or games, in input order.
        ballots: Vec<BallotPreview>,
    },
    /// Input for `match`.
    Scores {
        /// The size of the first set.
        row_count: usize,
        /// The size of the second set.
        column_count: usize,
        /// The number of pairs that have a score.
        edge_count: usize,
        /// The first of these pairs.
        edges: Vec<EdgePreview>,
    },
}

/// A pair with its score as it was written.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct EdgePreview {
    /// The row's label.
    pub row: String,
    /// The column's label.
    pub column: String,
    /// The score, on no particular scale.
    pub score: f64,
}

/// Reads `sources` as [`read_rankings`](super::read_rankings) does, and describes each group.
///
/// One file that has no rankings is read as the scores of a matching problem, unless an option is only for rankings. A
/// note then gives the reason. Likewise, incomplete ballots that require `--unranked` are shown with a note.
pub fn inspect(sources: &[Source], options: &ReadOptions) -> Result<Vec<Inspection>> {
    let is_for_rankings = *options != ReadOptions { table: options.table.clone(), ..ReadOptions::default() };
    let ([source], false) = (sources, is_for_rankings) else { return inspect_rankings(sources, options) };
    let source = buffer_stdin(source)?;
    inspect_rankings(std::slice::from_ref(&source), options).or_else(|error| {
        let score_options = ScoreOptions { table: options.table.clone(), ..ScoreOptions::default() };
        // On this scale, a log weight is the score itself.
        let match_options = MatchOptions { scale: Some(Scale::Log), ..MatchOptions::default() };
        let groups = read_scores(&source, &score_options, &match_options).map_err(|_| error.clone())?;
        Ok(groups.iter().map(|scores| describe_scores(scores, &error)).collect())
    })
}

/// A source that can be read twice.
fn buffer_stdin(source: &Source) -> Result<Source> {
    let Source::Stdin = source else { return Ok(source.clone()) };
    let mut bytes = vec![];
    let read_error = |cause| Error::input(&source.name(), None, format!("cannot read it: {cause}"));
    std::io::stdin().read_to_end(&mut bytes).map_err(read_error)?;
    Ok(Source::bytes(source.name(), bytes))
}

fn inspect_rankings(sources: &[Source], options: &ReadOptions) -> Result<Vec<Inspection>> {
    let builder = read_sources(sources, options)?;
    let unranked_error = builder.find_unranked_error().filter(|_| options.unranked.is_none());
    let datasets = builder.finish(unranked_error.as_ref().map(|_| Unranked::Unseen).or(options.unranked))?;
    let describe = |dataset: Dataset| {
        let ballots = preview_ballots(&dataset).take(PREVIEW_LENGTH).collect();
        let Dataset { group, profile, mut read, mut notes, .. } = dataset;
        if let Some(error) = &unranked_error {
            read.unranked = None;
            notes.push(describe_rejection(error));
        }
        let counts = profile.ballots().map(|ballot| profile.multiplicities()[ballot.voter_group] * ballot.repeat_count);
        let content = InspectionContent::Rankings {
            items: profile.items().into(),
            voter_count: profile.voter_count(),
            ballot_count: counts.sum(),
            ballots,
        };
        Inspection { group, read, content, notes }
    };
    Ok(datasets.into_iter().map(describe).collect())
}

fn describe_scores(scores: &Scores, ranking_error: &Error) -> Inspection {
    let edges = scores.log_weights().take(PREVIEW_LENGTH).map(|(row, column, score)| EdgePreview {
        row: scores.rows().name(row).into(),
        column: scores.columns().name(column).into(),
        score,
    });
    let content = InspectionContent::Scores {
        row_count: scores.rows().count(),
        column_count: scores.columns().count(),
        edge_count: scores.log_weights().count(),
        edges: edges.collect(),
    };
    let notes = scores.notes.iter().cloned().chain([describe_rejection(ranking_error)]).collect();
    Inspection { group: scores.group.clone(), read: scores.read.clone().unwrap_or_default(), content, notes }
}

/// A note that keeps the error's mentions of options for the front end to render.
fn describe_rejection(error: &Error) -> String {
    format!("As rankings, this is rejected: {}.", error.render(|option| format!("`{option}`")).trim_end_matches('.'))
}

//! The documented JSON form of a posterior, in which rows and columns are named.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use super::decision::Rule;
use super::options::Method;
use super::posterior::Posterior;
use super::scores::FittedParameter;
use super::suggestion::Suggestion;
use crate::data::Reading;
use crate::sampler::Diagnostics;

/// Pairs less likely than this are omitted.
const MIN_LISTED_PROBABILITY: f64 = 1e-9;

#[derive(Serialize)]
struct PosteriorJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    group: &'a Option<String>,
    rows: Vec<Cow<'a, str>>,
    columns: Vec<Cow<'a, str>>,
    read: &'a Option<Reading>,
    method: Method,
    pairs: Vec<PairJson<'a>>,
    unmatched_rows: &'a [f64],
    unmatched_columns: &'a [f64],
    log_partition: Option<f64>,
    log_partition_error: Option<f64>,
    decision: Option<DecisionJson<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty", serialize_with = "serialize_fit")]
    fit: &'a [FittedParameter],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    best: Vec<RankedMatchingJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Vec<SuggestionJson<'a>>>,
    error: f64,
    converged: bool,
    diagnostics: &'a Diagnostics,
    notes: &'a [String],
}

#[derive(Serialize)]
struct PairJson<'a> {
    row: Cow<'a, str>,
    column: Cow<'a, str>,
    probability: f64,
}

#[derive(Serialize)]
struct DecisionJson<'a> {
    rule: Rule,
    pairs: Vec<[Cow<'a, str>; 2]>,
    expected_loss: f64,
}

#[derive(Serialize)]
struct RankedMatchingJson<'a> {
    pairs: Vec<[Cow<'a, str>; 2]>,
    log_weight: f64,
    probability: Option<f64>,
}

#[derive(Serialize)]
struct SuggestionJson<'a> {
    row: Cow<'a, str>,
    candidates: Vec<CandidateJson<'a>>,
    gain: f64,
}

#[derive(Serialize)]
struct CandidateJson<'a> {
    column: Option<Cow<'a, str>>,
    probability: f64,
}

fn serialize_fit<S: Serializer>(parameters: &[FittedParameter], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(parameters.iter().map(|parameter| (&parameter.name, parameter.value)))
}

impl Posterior {
    /// A value that serialises to the documented JSON.
    pub fn json(&self) -> impl Serialize + '_ {
        let get_names = |&(row, column): &(u32, u32)| [self.rows.name(row), self.columns.name(column)];
        let mut pairs: Vec<_> = self.pairs().filter(|pair| pair.probability >= MIN_LISTED_PROBABILITY).collect();
        pairs.sort_by_key(|pair| pair.row);
        let named_pairs = pairs.into_iter().map(|pair| {
            let [row, column] = get_names(&(pair.row, pair.column));
            PairJson { row, column, probability: pair.probability }
        });
        let best = self.best.iter().map(|matching| RankedMatchingJson {
            pairs: matching.pairs.iter().map(get_names).collect(),
            log_weight: matching.log_weight,
            probability: matching.probability,
        });
        let name_suggestion = |suggestion: &Suggestion| {
            let candidates = suggestion.candidates.iter().map(|candidate| CandidateJson {
                column: candidate.column.map(|column| self.columns.name(column)),
                probability: candidate.probability,
            });
            SuggestionJson {
                row: self.rows.name(suggestion.row),
                candidates: candidates.collect(),
                gain: suggestion.gain,
            }
        };
        PosteriorJson {
            group: &self.group,
            rows: self.rows.names().collect(),
            columns: self.columns.names().collect(),
            read: &self.read,
            method: self.method,
            pairs: named_pairs.collect(),
            unmatched_rows: &self.unmatched_rows,
            unmatched_columns: &self.unmatched_columns,
            log_partition: self.log_partition,
            decision: self.decision.as_ref().map(|decision| DecisionJson {
                rule: decision.rule,
                pairs: decision.pairs.iter().map(get_names).collect(),
                expected_loss: decision.expected_loss,
            }),
            log_partition_error: self.log_partition.map(|_| self.log_partition_error),
            fit: &self.fit,
            best: best.collect(),
            next: self.next.as_ref().map(|suggestions| suggestions.iter().map(name_suggestion).collect()),
            error: self.error,
            converged: self.converged,
            diagnostics: &self.diagnostics,
            notes: &self.notes,
        }
    }
}

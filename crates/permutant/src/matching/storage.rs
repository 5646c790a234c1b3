//! The versioned schema in which a [`Posterior`] is stored, as in Python's pickles.
//!
//! Its keys never change, whatever the working structs are called. [`Reading`], [`Diagnostics`], [`Method`] and
//! [`Rule`] are stored as they are, since the documented JSON already fixes their keys.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::best::RankedMatching;
use super::block::Block;
use super::decision::{Decision, Rule};
use super::input_lines::InputLines;
use super::labels::Labels;
use super::marginals::{Candidate, EdgeMarginals};
use super::options::Method;
use super::orientation::Orientation;
use super::pool::MatchingPool;
use super::posterior::Posterior;
use super::scores::FittedParameter;
use super::suggestion::Suggestion;
use crate::data::Reading;
use crate::math::csr::CsrMatrix;
use crate::sampler::Diagnostics;

/// A posterior as Permutant 0.1 stored it.
#[derive(Serialize, Deserialize)]
pub struct StoredV1 {
    rows: StoredLabels,
    columns: StoredLabels,
    group: Option<String>,
    read: Option<Reading>,
    notes: Vec<String>,
    method: Method,
    unmatched_rows: Vec<f64>,
    unmatched_columns: Vec<f64>,
    log_partition: Option<f64>,
    error: f64,
    diagnostics: Diagnostics,
    traces: Vec<Vec<f64>>,
    decision: Option<StoredDecision>,
    #[serde(rename = "layout")]
    orientation: StoredOrientation,
    probabilities: StoredMatrix,
    #[serde(rename = "likeliest")]
    map_columns: Vec<u32>,
    #[serde(rename = "summed")]
    exact_blocks: Vec<StoredBlock>,
    pool: StoredPool,
}

/// The current stored form: version 1, and what has been added since.
#[derive(Serialize, Deserialize)]
pub struct StoredV2 {
    base: StoredV1,
    converged: bool,
    #[serde(default)]
    log_partition_error: f64,
    #[serde(default)]
    fit: Vec<StoredParameter>,
    #[serde(default)]
    best: Vec<StoredRankedMatching>,
    next: Option<Vec<StoredSuggestion>>,
    input: Option<Arc<InputLines>>,
}

#[derive(Serialize, Deserialize)]
struct StoredParameter {
    name: String,
    value: f64,
}

#[derive(Serialize, Deserialize)]
struct StoredRankedMatching {
    pairs: Vec<(u32, u32)>,
    log_weight: f64,
    probability: Option<f64>,
}

#[derive(Serialize, Deserialize)]
struct StoredSuggestion {
    row: u32,
    candidates: Vec<(Option<u32>, f64)>,
    gain: f64,
}

#[derive(Serialize, Deserialize)]
enum StoredLabels {
    Numbered(usize),
    Named(Vec<String>),
    Integer(Vec<i64>),
}

#[derive(Serialize, Deserialize)]
struct StoredDecision {
    rule: Rule,
    pairs: Vec<(u32, u32)>,
    expected_loss: f64,
}

#[derive(Serialize, Deserialize)]
struct StoredOrientation {
    transposed: bool,
    rows: usize,
    shared: usize,
}

#[derive(Serialize, Deserialize)]
struct StoredMatrix {
    starts: Vec<u32>,
    width: usize,
    columns: Vec<u32>,
    values: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct StoredBlock {
    weights: StoredMatrix,
    free: Vec<f64>,
    log_scales: Vec<f64>,
    rows: Vec<u32>,
    columns: Vec<u32>,
    edges: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
struct StoredPool {
    rows: Vec<u32>,
    columns: Vec<u32>,
    cumulative: Vec<f64>,
}

/// Implements `From` in both directions between a working struct and its stored form, given their field pairs.
macro_rules! map_fields {
    ($working:ident <=> $stored:ident { $($field:ident: $key:ident),* }) => {
        impl From<$working> for $stored {
            fn from(working: $working) -> Self {
                Self { $($key: working.$field.into()),* }
            }
        }

        impl From<$stored> for $working {
            fn from(stored: $stored) -> Self {
                Self { $($field: stored.$key.into()),* }
            }
        }
    };
}

map_fields!(Decision <=> StoredDecision { rule: rule, pairs: pairs, expected_loss: expected_loss });
map_fields!(Orientation <=> StoredOrientation { is_transposed: transposed, row_count: rows, real_column_count: shared });
map_fields!(CsrMatrix <=> StoredMatrix { row_offsets: starts, column_count: width, columns: columns, values: values });
map_fields!(MatchingPool <=> StoredPool { rows: rows, columns: columns, cumulative_probabilities: cumulative });
map_fields!(Block <=> StoredBlock {
    weights: weights, free_weights: free, log_scales: log_scales, rows: rows, columns: columns, edges: edges
});

map_fields!(FittedParameter <=> StoredParameter { name: name, value: value });
map_fields!(RankedMatching <=> StoredRankedMatching { pairs: pairs, log_weight: log_weight, probability: probability });

fn convert_all<Source, Target: From<Source>>(values: Vec<Source>) -> Vec<Target> {
    values.into_iter().map(Target::from).collect()
}

impl From<Suggestion> for StoredSuggestion {
    fn from(Suggestion { row, candidates, gain }: Suggestion) -> Self {
        Self {
            row,
            candidates: candidates.iter().map(|candidate| (candidate.column, candidate.probability)).collect(),
            gain,
        }
    }
}

impl From<StoredSuggestion> for Suggestion {
    fn from(StoredSuggestion { row, candidates, gain }: StoredSuggestion) -> Self {
        Self {
            row,
            candidates: candidates.iter().map(|&(column, probability)| Candidate { column, probability }).collect(),
            gain,
        }
    }
}

impl From<Labels> for StoredLabels {
    fn from(labels: Labels) -> Self {
        match labels {
            Labels::Numbered(count) => Self::Numbered(count),
            Labels::Named(names) => Self::Named(names),
            Labels::Integer(ids) => Self::Integer(ids),
        }
    }
}

impl From<StoredLabels> for Labels {
    fn from(stored: StoredLabels) -> Self {
        match stored {
            StoredLabels::Numbered(count) => Self::Numbered(count),
            StoredLabels::Named(names) => Self::Named(names),
            StoredLabels::Integer(ids) => Self::Integer(ids),
        }
    }
}

impl From<StoredV1> for StoredV2 {
    /// Version 1 held a decision even for a run that did not converge, but Python never exposed it.
    fn from(mut base: StoredV1) -> Self {
        let converged = base.diagnostics.converged();
        base.decision = base.decision.filter(|_| converged);
        Self { base, converged, log_partition_error: 0.0, fit: Vec::new(), best: Vec::new(), next: None, input: None }
    }
}

impl From<&Posterior> for StoredV2 {
    fn from(posterior: &Posterior) -> Self {
        let posterior = posterior.clone();
        let base = StoredV1 {
            rows: posterior.rows.into(),
            columns: posterior.columns.into(),
            group: posterior.group,
            read: posterior.read,
            notes: posterior.notes,
            method: posterior.method,
            unmatched_rows: posterior.unmatched_rows,
            unmatched_columns: posterior.unmatched_columns,
            log_partition: posterior.log_partition,
            error: posterior.error,
            diagnostics: posterior.diagnostics,
            traces: posterior.traces,
            decision: posterior.decision.map(Into::into),
            orientation: posterior.marginals.orientation.into(),
            probabilities: posterior.marginals.probabilities.into(),
            map_columns: posterior.map_columns,
            exact_blocks: convert_all(posterior.exact_blocks),
            pool: posterior.pool.into(),
        };
        Self {
            base,
            converged: posterior.converged,
            log_partition_error: posterior.log_partition_error,
            fit: convert_all(posterior.fit),
            best: convert_all(posterior.best),
            next: posterior.next.map(convert_all),
            input: posterior.input,
        }
    }
}

impl From<StoredV2> for Posterior {
    fn from(stored: StoredV2) -> Self {
        let base = stored.base;
        Self {
            rows: base.rows.into(),
            columns: base.columns.into(),
            group: base.group,
            read: base.read,
            notes: base.notes,
            method: base.method,
            unmatched_rows: base.unmatched_rows,
            unmatched_columns: base.unmatched_columns,
            log_partition: base.log_partition,
            error: base.error,
            converged: stored.converged,
            log_partition_error: stored.log_partition_error,
            fit: convert_all(stored.fit),
            best: convert_all(stored.best),
            next: stored.next.map(convert_all),
            input: stored.input,
            diagnostics: base.diagnostics,
            traces: base.traces,
            decision: base.decision.map(Into::into),
            marginals: EdgeMarginals { orientation: base.orientation.into(), probabilities: base.probabilities.into() },
            map_columns: base.map_columns,
            exact_blocks: convert_all(base.exact_blocks),
            pool: base.pool.into(),
        }
    }
}

impl Serialize for Posterior {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredV2::from(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Posterior {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredV2::deserialize(deserializer).map(Self::from)
    }
}

//! The input of a matching: a log weight for each allowed pair.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::input_lines::InputLines;
use super::labels::Labels;
use super::options::validate_positive;
use super::orientation::UNMATCHED;
use super::scale::Scale;
use super::vectors::{Observations, VectorTable, compute_dense_log_weights};
use crate::data::Reading;
use crate::math::csr::CsrMatrix;
use crate::runtime::message::quote;
use crate::{Error, Result, Run, RunOptions, Square};

/// One parameter of a fitted weight model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FittedParameter {
    /// Its key in the JSON.
    pub name: String,
    /// Its estimate.
    pub value: f64,
}

impl FittedParameter {
    pub(super) fn new(name: impl Into<String>, value: f64) -> Self {
        Self { name: name.into(), value }
    }
}

/// Two sets, and the weight of each allowed pair.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    pub(super) rows: Labels,
    pub(super) columns: Labels,
    /// The scale of the input, which the unmatched scores share.
    pub(super) scale: Scale,
    pub(super) log_weights: CsrMatrix,
    /// The vectors from which the weights are yet to be computed.
    pub(super) observations: Option<Observations>,
    /// Whether a weight model has produced `log_weights`.
    pub(super) is_resolved: bool,
    /// That model's parameters, if it was fitted.
    pub(super) fit: Vec<FittedParameter>,
    /// The rows whose partners are known, in order, each with its column or [`UNMATCHED`].
    pub(super) known: Vec<(u32, u32)>,
    /// The scores that [`Unmatched::Column`](super::Unmatched::Column) refers to: the rows', and the columns'.
    pub(crate) unmatched_scores: [Vec<f64>; 2],
    pub(crate) input: Option<Arc<InputLines>>,
    /// The value of the `--by` column.
    pub group: Option<String>,
    /// How the input was read, if it was a file or a frame.
    pub read: Option<Reading>,
    /// Remarks on the input, one sentence each.
    pub notes: Vec<String>,
}

impl Scores {
    /// The maximum number of scores, of rows and of columns.
    const MAX_COUNT: usize = 100_000_000;

    /// Scores from a matrix in row-major order.
    pub fn from_matrix(row_count: usize, column_count: usize, values: &[f64], scale: Scale) -> Result<Self> {
        Self::check_size(row_count, column_count, values.len())?;
        if row_count * column_count != values.len() {
            let message = format!("{} scores do not fill {row_count} rows of {column_count}", values.len());
            return Err(Error::Options(message));
        }
        let mut log_weights = CsrMatrix::with_capacity(column_count, row_count, values.len());
        for row in 0..row_count {
            for (column, &value) in (0..).zip(&values[row * column_count..][..column_count]) {
                let log_weight = convert_score(row as u32, column, value, scale)?;
                if log_weight.is_finite() {
                    log_weights.push(column, log_weight);
                }
            }
            log_weights.end_row();
        }
        Ok(Self::from_log_weights(log_weights, scale))
    }

    /// Scores from zero-based `(row, column, value)` edges in any order. All other pairs are forbidden.
    pub fn from_edges(
        row_count: usize,
        column_count: usize,
        mut edges: Vec<(u32, u32, f64)>,
        scale: Scale,
    ) -> Result<Self> {
        Self::check_size(row_count, column_count, edges.len())?;
        edges.sort_unstable_by_key(|&(row, column, _)| u64::from(row) << 32 | u64::from(column));
        let mut previous_pair = None;
        for &mut (row, column, ref mut value) in &mut edges {
            if row as usize >= row_count || column as usize >= column_count {
                let message = format!("the pair lies outside {row_count} rows by {column_count} columns");
                return Err(create_pair_error(row, column, &message));
            }
            if previous_pair.replace((row, column)) == Some((row, column)) {
                return Err(create_pair_error(row, column, "the pair has two scores; keep one"));
            }
            *value = convert_score(row, column, *value, scale)?;
        }
        let allowed_edges = edges.iter().copied().filter(|(.., log_weight)| log_weight.is_finite());
        Ok(Self::from_log_weights(CsrMatrix::from_entries(row_count, column_count, allowed_edges), scale))
    }

    /// Costs from two row-major tables of descriptors with `dimension` columns: `sharpness` times the mean squared
    /// difference.
    pub fn from_features(left: &[f64], right: &[f64], dimension: usize, sharpness: f64) -> Result<Self> {
        validate_positive("sharpness", Some(sharpness))?;
        let mut scores = Self::from_descriptors(left.to_vec(), right.to_vec(), dimension)?;
        let run = Run::new(&RunOptions { time_limit: f64::INFINITY, ..RunOptions::default() }, &());
        scores.resolve_with_sharpness(sharpness, &run).map(|()| scores)
    }

    /// Two row-major tables of descriptors with `dimension` columns. Their weights are fitted, unless
    /// [`sharpness`](super::MatchOptions::sharpness) is set.
    pub fn from_descriptors(left: Vec<f64>, right: Vec<f64>, dimension: usize) -> Result<Self> {
        let tables = [VectorTable::new(left, dimension)?, VectorTable::new(right, dimension)?];
        Self::from_observations(Observations::Descriptors(tables))
    }

    /// Two row-major tables of coordinates with `dimension` columns. Their weights are fitted.
    pub fn from_points(left: Vec<f64>, right: Vec<f64>, dimension: usize) -> Result<Self> {
        let tables = [VectorTable::new(left, dimension)?, VectorTable::new(right, dimension)?];
        Self::from_observations(Observations::Points(tables))
    }

    fn from_observations(observations: Observations) -> Result<Self> {
        let [rows, columns] = observations.tables();
        let scores = Self::from_edges(rows.len(), columns.len(), Vec::new(), Scale::Cost)?;
        Ok(Self { observations: Some(observations), ..scores })
    }

    /// The ranking energy of Volkovs and Zemel (2012), which matches items (rows) to ranks (columns, the top first):
    /// item `i` at rank `r` of `n` costs `-sharpness * scores[i] * (n - r + 1) / n`.
    pub fn from_item_scores(scores: &[f64], sharpness: f64) -> Result<Self> {
        let item_count = scores.len();
        Self::check_size(item_count, item_count, item_count.saturating_mul(item_count))?;
        let costs = Square::from_fn(item_count, |item, rank| {
            -sharpness * scores[item] * (item_count - rank) as f64 / item_count as f64
        });
        Self::from_matrix(item_count, item_count, costs.values(), Scale::Cost)
    }

    pub(super) fn from_square(log_weights: &Square) -> Result<Self> {
        Self::from_matrix(log_weights.size(), log_weights.size(), log_weights.values(), Scale::Log)
    }

    fn from_log_weights(log_weights: CsrMatrix, scale: Scale) -> Self {
        Self {
            rows: Labels::Numbered(log_weights.row_count()),
            columns: Labels::Numbered(log_weights.column_count),
            scale,
            log_weights,
            observations: None,
            is_resolved: false,
            fit: Vec::new(),
            known: Vec::new(),
            unmatched_scores: Default::default(),
            input: None,
            group: None,
            read: None,
            notes: Vec::new(),
        }
    }

    /// The same scores with other labels.
    pub fn with_labels(self, rows: Labels, columns: Labels) -> Result<Self> {
        let actual = (rows.count(), columns.count());
        let expected = (self.rows.count(), self.columns.count());
        if actual != expected {
            return Err(Error::Options(format!("{actual:?} names do not fit {expected:?} rows and columns")));
        }
        Ok(Self { rows, columns, ..self })
    }

    /// Conditions on the partners of some rows: zero-based `(row, column)` pairs, where the column is [`UNMATCHED`] if
    /// the row has none. A known pair needs no score.
    pub fn set_known(&mut self, mut pairs: Vec<(u32, u32)>) -> Result<()> {
        pairs.sort_unstable();
        pairs.dedup();
        let columns = pairs.iter().map(|&(_, column)| column).filter(|&column| column != UNMATCHED);
        let is_in_range = pairs.iter().all(|&(row, _)| (row as usize) < self.rows.count())
            && columns.clone().all(|column| (column as usize) < self.columns.count());
        if !is_in_range {
            return Err(Error::Options("`--known` has a pair outside the rows and columns of the scores".into()));
        }
        let duplicate_row = pairs.iter().map(|&(row, _)| row).duplicates().map(|row| ("row", self.rows.name(row)));
        let duplicate_column = columns.duplicates().map(|column| ("column", self.columns.name(column)));
        if let Some((side, name)) = duplicate_row.chain(duplicate_column).next() {
            return Err(Error::Options(format!(
                "`--known` gives {side} {} two different partners; keep one",
                quote(&name)
            )));
        }
        self.known = pairs;
        Ok(())
    }

    /// Appends rows and columns with these names, and no edges.
    #[cfg(feature = "io")]
    pub(crate) fn append_items(&mut self, names: [Vec<String>; 2]) {
        names[0].iter().for_each(|_| self.log_weights.end_row());
        self.log_weights.column_count += names[1].len();
        for (labels, names) in
            [&mut self.rows, &mut self.columns].into_iter().zip(names).filter(|(_, names)| !names.is_empty())
        {
            match (&mut *labels, names.iter().map(|name| name.parse()).collect::<Result<Vec<i64>, _>>()) {
                (Labels::Integer(ids), Ok(added_ids)) => ids.extend(added_ids),
                _ => *labels = Labels::Named(labels.names().map_into().chain(names).collect()),
            }
        }
    }

    pub(super) fn vector_tables(&self) -> &[VectorTable; 2] {
        self.observations.as_ref().expect("only the models of vectors ask for them").tables()
    }

    pub(super) fn resolve(&mut self, log_weights: CsrMatrix) {
        self.log_weights = log_weights;
        self.observations = None;
        self.is_resolved = true;
    }

    pub(super) fn resolve_with_sharpness(&mut self, sharpness: f64, run: &Run) -> Result<()> {
        let [rows, columns] = self.vector_tables();
        Self::check_size(rows.len(), columns.len(), rows.len().saturating_mul(columns.len()))?;
        compute_dense_log_weights(rows, columns, sharpness, run).map(|log_weights| self.resolve(log_weights))
    }

    /// The names of the rows.
    pub fn rows(&self) -> &Labels {
        &self.rows
    }

    /// The names of the columns.
    pub fn columns(&self) -> &Labels {
        &self.columns
    }

    /// Every allowed pair as `(row, column, log weight)`, row by row. Points and descriptors have none before
    /// [`fit_weights`](super::fit_weights).
    pub fn log_weights(&self) -> impl Iterator<Item = (u32, u32, f64)> + '_ {
        self.log_weights.entries()
    }

    /// Rejects more than 100 million rows, columns or scores.
    pub fn check_size(row_count: usize, column_count: usize, score_count: usize) -> Result<()> {
        if row_count.max(column_count).max(score_count) <= Self::MAX_COUNT {
            return Ok(());
        }
        Err(Error::TooLarge(format!(
            "{row_count} rows by {column_count} columns with {score_count} scores exceeds the limit of {} scores; \
             list only the plausible pairs, as edges",
            Self::MAX_COUNT
        )))
    }
}

#[inline]
fn convert_score(row: u32, column: u32, score: f64, scale: Scale) -> Result<f64> {
    scale.to_log_weight(score).map_err(|reason| create_pair_error(row, column, &format!("{score} {reason}")))
}

#[cold]
fn create_pair_error(row: u32, column: u32, message: &str) -> Error {
    Error::input("scores", None, format!("row {}, column {}: {message}", u64::from(row) + 1, u64::from(column) + 1))
}

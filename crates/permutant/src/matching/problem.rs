//! The canonical form of a matching problem: every row is matched, and a free column has weight 1.
//!
//! A problem with more rows than columns is transposed. Each column's weights are divided by its unmatched weight. A
//! row that may stay unmatched gets a *dummy* column that is adjacent to no other row. So no engine has to handle
//! unmatched rows.

use std::borrow::Cow;

use itertools::Itertools;

use super::labels::Labels;
use super::options::{MatchOptions, Unmatched};
use super::orientation::{Orientation, UNMATCHED};
use super::scores::Scores;
use crate::math::csr::CsrMatrix;
use crate::optimize::assignment::{self, Assignment, HallViolator};
use crate::runtime::message::{quote, quote_list};
use crate::{Error, Result, Run};

/// A pair's probability is at most its odds against both sides staying unmatched. Below e^-36, those round to 0.
const NEGLIGIBLE_LOG_ODDS: f64 = -36.0;

/// Beyond this magnitude, differences between log weights lose their sixth decimal to rounding.
const MAX_LOG_WEIGHT: f64 = 1e10;

/// Which edges a canonical problem keeps.
#[derive(Clone, Copy, PartialEq)]
pub enum EdgeFilter {
    /// Those that can have a probability above 0 in floating point, if the weights are only pairwise.
    Significant,
    All,
}

/// A problem in canonical form, with its maximum a posteriori (MAP) matching.
pub struct CanonicalProblem<'a> {
    pub orientation: Orientation,
    pub log_weights: Cow<'a, CsrMatrix>,
    /// The edge of each row in the MAP matching.
    pub map_edges: Vec<u32>,
    /// The log weight of the MAP matching, on the user's scale.
    pub map_log_weight: f64,
    /// The dual potentials of the columns, which scale every weight to at most 1.
    pub column_potentials: Vec<f64>,
}

impl<'a> CanonicalProblem<'a> {
    pub fn new(scores: &'a Scores, options: &MatchOptions, filter: EdgeFilter, run: &Run) -> Result<Self> {
        let unmatched = UnmatchedLogWeights::new(scores, options)?;
        let is_transposed = match &unmatched {
            None => scores.rows.count() > scores.columns.count(),
            Some(unmatched) => unmatched.requires_transpose()?,
        };
        let mut log_weights = condition_on_known(scores);
        if is_transposed {
            log_weights = Cow::Owned(log_weights.transposed());
        }
        let orientation = Orientation {
            is_transposed,
            row_count: log_weights.row_count(),
            real_column_count: log_weights.column_count,
        };
        let mut map_log_weight = 0.0;
        if let Some(unmatched) = unmatched {
            let (mut rows, columns) = orientation.orient(unmatched.rows, unmatched.columns);
            for &(row, column) in scores.known.iter().filter(|&&(_, column)| column != UNMATCHED) {
                rows[orientation.orient(row, column).0 as usize] = f64::NEG_INFINITY;
            }
            map_log_weight = columns.iter().sum();
            log_weights = Cow::Owned(add_dummy_columns(&log_weights, &UnmatchedLogWeights { rows, columns }, filter));
        }

        let get_costs = |row| log_weights.row(row).map(|(column, log_weight)| (column, -log_weight));
        let assignment = assignment::solve(orientation.row_count, log_weights.column_count, get_costs, run)?
            .map_err(|violator| describe_infeasibility(scores, orientation, &violator))?;
        check_magnitudes(&assignment, scores, orientation)?;
        let mut map_edges = assignment.columns;
        for (row, entry) in map_edges.iter_mut().enumerate() {
            let edge = log_weights.find_edge(row, *entry).expect("an assignment uses allowed pairs");
            map_log_weight += log_weights.values[edge];
            *entry = edge as u32;
        }
        Ok(Self {
            orientation,
            log_weights,
            map_edges,
            map_log_weight,
            column_potentials: assignment.column_potentials,
        })
    }

    /// The column of each row in the MAP matching.
    pub fn map_columns(&self) -> impl Iterator<Item = u32> + '_ {
        self.map_edges.iter().map(|&edge| self.log_weights.columns[edge as usize])
    }
}

/// The log weight of leaving each row, and each column, unmatched.
struct UnmatchedLogWeights {
    rows: Vec<f64>,
    columns: Vec<f64>,
}

impl UnmatchedLogWeights {
    /// `None` if all of the smaller side must be matched.
    fn new(scores: &Scores, options: &MatchOptions) -> Result<Option<Self>> {
        if !options.has_unmatched_scores() && !scores.scale.is_odds() && scores.fit.is_empty() {
            return Ok(None);
        }
        let convert_side = |side: &str, option: &Option<Unmatched>, count: usize, from_input: &[f64]| {
            let convert = |&score: &f64| {
                let log_weight = scores.scale.to_log_weight(score);
                log_weight.map_err(|reason| Error::Options(format!("`--unmatched-{side} {score}` {reason}")))
            };
            match option {
                None => Ok(vec![0.0; count]),
                Some(Unmatched::All(score)) => Ok(vec![convert(score)?; count]),
                Some(Unmatched::Each(values)) if values.len() == count => values.iter().map(convert).collect(),
                // The items that only `--known` names are settled, so their scores only shift the total weight.
                Some(Unmatched::Column(_)) if scores.read.is_some() => {
                    from_input.iter().map(convert).pad_using(count, |_| Ok(0.0)).collect()
                }
                Some(Unmatched::Column(name)) => Err(Error::Options(format!(
                    "`--unmatched-{side}` names the column {}, but the scores are an array; give numbers",
                    quote(name)
                ))),
                Some(Unmatched::Each(values)) => {
                    Err(Error::Options(format!("`--unmatched-{side}` has {} values for {count} {side}s", values.len())))
                }
            }
        };
        Ok(Some(Self {
            rows: convert_side("row", &options.unmatched_row, scores.rows.count(), &scores.unmatched_scores[0])?,
            columns: convert_side(
                "column",
                &options.unmatched_column,
                scores.columns.count(),
                &scores.unmatched_scores[1],
            )?,
        }))
    }

    /// Weights are divided by the unmatched weights of the canonical columns, so none of those may be 0.
    fn requires_transpose(&self) -> Result<bool> {
        let is_optional = |side: &[f64]| side.iter().all(|log_weight| log_weight.is_finite());
        if is_optional(&self.columns) || is_optional(&self.rows) {
            return Ok(!is_optional(&self.columns));
        }
        Err(Error::Options(
            "staying unmatched may be forbidden for rows or for columns, not for both; to match all of the smaller \
             side, omit `--unmatched-row` and `--unmatched-column`"
                .into(),
        ))
    }
}

/// The log weights without the edges that contradict a known row. A known pair that has no score gets weight 1.
fn condition_on_known(scores: &Scores) -> Cow<'_, CsrMatrix> {
    let graph = &scores.log_weights;
    if scores.known.is_empty() {
        return Cow::Borrowed(graph);
    }
    let mut is_taken = vec![false; graph.column_count];
    scores.known.iter().filter(|pair| pair.1 != UNMATCHED).for_each(|&(_, column)| is_taken[column as usize] = true);
    let mut known = scores.known.iter().peekable();
    let mut conditioned = CsrMatrix::with_capacity(graph.column_count, graph.row_count(), graph.len());
    for row in 0..graph.row_count() {
        match known.next_if(|pair| pair.0 as usize == row) {
            Some(&(_, UNMATCHED)) => {}
            Some(&(_, column)) => {
                conditioned.push(column, graph.find_edge(row, column).map_or(0.0, |edge| graph.values[edge]))
            }
            None => graph
                .row(row)
                .filter(|entry| !is_taken[entry.0 as usize])
                .for_each(|(column, value)| conditioned.push(column, value)),
        }
        conditioned.end_row();
    }
    Cow::Owned(conditioned)
}

fn add_dummy_columns(log_weights: &CsrMatrix, unmatched: &UnmatchedLogWeights, filter: EdgeFilter) -> CsrMatrix {
    let UnmatchedLogWeights { rows, columns } = unmatched;
    let min_log_odds = if filter == EdgeFilter::Significant { NEGLIGIBLE_LOG_ODDS } else { f64::NEG_INFINITY };
    let mut extended = CsrMatrix::with_capacity(columns.len() + rows.len(), rows.len(), log_weights.len() + rows.len());
    for (row, &unmatched_log_weight) in rows.iter().enumerate() {
        for (column, log_weight) in log_weights.row(row) {
            let relative_log_weight = log_weight - columns[column as usize];
            if relative_log_weight - unmatched_log_weight > min_log_odds {
                extended.push(column, relative_log_weight);
            }
        }
        if unmatched_log_weight.is_finite() {
            extended.push((columns.len() + row) as u32, unmatched_log_weight);
        }
        extended.end_row();
    }
    extended
}

/// Rejects an assignment whose potentials are too large for the other weights to keep their precision.
fn check_magnitudes(assignment: &Assignment, scores: &Scores, orientation: Orientation) -> Result<()> {
    let oversized_row = assignment.row_potentials.iter().zip(&assignment.columns).position(|(potential, &column)| {
        let magnitude = potential.abs() + assignment.column_potentials[column as usize].abs();
        magnitude.is_nan() || magnitude > MAX_LOG_WEIGHT
    });
    let Some(row) = oversized_row else { return Ok(()) };
    let (side, labels) = orientation.orient(("row", &scores.rows), ("column", &scores.columns)).0;
    Err(Error::Options(format!(
        "the match of {side} {} depends on a cost or log weight beyond {MAX_LOG_WEIGHT:e}, beside which the other \
         scores round away; forbid a pair by omitting it, and see `--unmatched-{side}`",
        quote(&labels.name(row as u32))
    )))
}

fn describe_infeasibility(scores: &Scores, orientation: Orientation, violator: &HallViolator) -> Error {
    let (side, other_side) = orientation.orient("row", "column");
    let (labels, other_labels) = orientation.orient(&scores.rows, &scores.columns);
    let quote_names = |labels: &Labels, indices: &[u32]| quote_list(indices.iter().map(|&index| labels.name(index)));
    let names = quote_names(labels, &violator.rows);
    let neighbors = quote_names(other_labels, &violator.columns);
    let cause = match violator.columns.len() {
        0 => format!("{side} {names} has no allowed {other_side}"),
        1 => format!("{side}s {names} compete for the one {other_side} {neighbors}"),
        count => format!("the {} {side}s {names} compete for only {count} {other_side}s, {neighbors}", count + 1),
    };
    let condition = if scores.known.is_empty() { "" } else { " given `--known`" };
    Error::Infeasible(format!("no matching exists{condition}: {cause}; allow more pairs, or set `--unmatched-{side}`"))
}

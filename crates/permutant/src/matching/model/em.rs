//! Expectation-maximisation (Dempster, Laird and Rubin, 1977) over the disjoint union of all groups.

use crate::matching::belief_propagation::{Beliefs, MAX_WEIGHT};
use crate::matching::scores::{FittedParameter, Scores};
use crate::math::csr::CsrMatrix;
use crate::runtime::message::format_count;
use crate::{Error, Result, Run};

/// Iteration stops once a step changes a typical log weight by less than this.
const TOLERANCE: f64 = 2e-3;
const MAX_ITERATION_COUNT: usize = 400;
/// The belief propagation updates in each E-step, which starts from the last messages.
const UPDATES_PER_STEP: usize = 2;
/// With fewer observations of an event, its rate has a relative standard error above a fifth.
pub const MIN_EVENT_COUNT: f64 = 25.0;

/// A parametric model of the weights on a fixed graph of candidate pairs, where staying unmatched has weight 1.
pub trait WeightModel {
    /// Whether the E-step is conditioned on the known rows. A model that learns from predicting them says no.
    const IS_CONDITIONED: bool = true;

    /// Writes the weight of each edge under the current parameters.
    fn compute_weights(&self, weights: &mut [f64]);

    /// The M-step. Returns how much it changed a typical log weight.
    fn maximize(&mut self, beliefs: &Beliefs) -> f64;
}

/// The state at which [`run_em`] stopped.
pub struct EmOutcome {
    pub beliefs: Beliefs,
    /// The weight of each edge under the final parameters.
    pub weights: Vec<f64>,
    is_converged: bool,
}

impl EmOutcome {
    /// Why the parameters are poorly determined, by the criteria that all models share.
    pub fn find_weakness(&self) -> Option<String> {
        let link_count = self.beliefs.count_links();
        match self.is_converged {
            _ if link_count < MIN_EVENT_COUNT => {
                Some(format!("it rests on about {}", format_count(link_count.round(), "link")))
            }
            false => Some(format!("its parameters were still changing after {MAX_ITERATION_COUNT} iterations")),
            true => None,
        }
    }
}

/// Fits `model` on `graph`, which is the disjoint union of the candidate pairs of `groups`.
pub fn run_em<M: WeightModel>(model: &mut M, graph: &CsrMatrix, groups: &[Scores], run: &Run) -> Result<EmOutcome> {
    let known_rows = if M::IS_CONDITIONED { list_known_rows(graph, groups) } else { Vec::new() };
    let mut beliefs = Beliefs::new(graph);
    let mut weights = vec![0.0; graph.len()];
    let mut is_converged = false;
    for iteration in 0..MAX_ITERATION_COUNT {
        model.compute_weights(&mut weights);
        for known in &known_rows {
            graph.edges(known.row).for_each(|edge| weights[edge] = MAX_WEIGHT * f64::from(Some(edge) == known.edge));
        }
        (0..UPDATES_PER_STEP).for_each(|_| beliefs.update(graph, &weights));
        let step_size = model.maximize(&beliefs);
        is_converged = step_size < TOLERANCE && iteration > 1;
        if is_converged {
            break;
        }
        run.check_cancelled()?;
        run.report_progress("fitting the weights", step_size.min(1.0).ln() / TOLERANCE.ln());
        if run.is_timed_out() {
            let seconds = (run.elapsed() * (40.0 / (iteration + 1) as f64).max(2.0)).ceil();
            return Err(Error::TooLarge(format!(
                "fitting the weights exceeds the time limit; try `--time-limit {seconds}`"
            )));
        }
    }
    model.compute_weights(&mut weights);
    Ok(EmOutcome { beliefs, weights, is_converged })
}

/// A row of the union whose partner is known.
pub struct KnownRow {
    pub row: usize,
    /// The edge to its partner, if it has one among its candidates.
    pub edge: Option<usize>,
}

pub fn list_known_rows(graph: &CsrMatrix, groups: &[Scores]) -> Vec<KnownRow> {
    let mut known_rows = Vec::new();
    for (scores, [first_row, first_column]) in groups.iter().zip(list_offsets(groups)) {
        known_rows.extend(scores.known.iter().map(|&(row, column)| {
            let row = first_row + row as usize;
            KnownRow { row, edge: graph.find_edge(row, column.saturating_add(first_column as u32)) }
        }));
    }
    known_rows
}

/// The first row and the first column of each group in the union.
pub fn list_offsets(groups: &[Scores]) -> impl Iterator<Item = [usize; 2]> {
    groups.iter().scan([0, 0], |offsets, scores| {
        let next = [offsets[0] + scores.rows.count(), offsets[1] + scores.columns.count()];
        Some(std::mem::replace(offsets, next))
    })
}

/// The numbers of rows and of columns in all groups.
pub fn count_items(groups: &[Scores]) -> [usize; 2] {
    [groups.iter().map(|scores| scores.rows.count()).sum(), groups.iter().map(|scores| scores.columns.count()).sum()]
}

/// The block-diagonal matrix of `graphs`.
pub fn join_graphs<'a>(graphs: impl IntoIterator<Item = &'a CsrMatrix>) -> Result<CsrMatrix> {
    let mut union = CsrMatrix::with_capacity(0, 0, 0);
    for graph in graphs {
        Scores::check_size(
            union.row_count() + graph.row_count(),
            union.column_count + graph.column_count,
            union.len() + graph.len(),
        )?;
        for row in 0..graph.row_count() {
            graph.row(row).for_each(|(column, value)| union.push(union.column_count as u32 + column, value));
            union.end_row();
        }
        union.column_count += graph.column_count;
    }
    Ok(union)
}

/// The prior on which items are linked: with `K` links between `n` and `m` items, a pair's weight is its likelihood
/// ratio times `K / ((n - K)(m - K))`. Each count has a pseudo-count of 1.
pub struct LinkPrior {
    pub item_counts: [f64; 2],
    pub link_count: f64,
}

impl LinkPrior {
    /// Starts with half of the smaller side linked.
    pub fn new(item_counts: [usize; 2]) -> Self {
        Self {
            item_counts: item_counts.map(|count| count as f64),
            link_count: item_counts[0].min(item_counts[1]) as f64 / 2.0,
        }
    }

    /// `1 / ((1 - K/n)(1 - K/m))`: the factor by which these odds exceed the odds `K / nm` of a pair taken alone.
    pub fn exclusion_factor(&self) -> f64 {
        self.item_counts.iter().map(|count| (count + 1.0) / ((count - self.link_count).max(0.0) + 1.0)).product()
    }

    pub fn odds(&self) -> f64 {
        self.exclusion_factor() * (self.link_count + 1.0) / ((self.item_counts[0] + 1.0) * (self.item_counts[1] + 1.0))
    }

    /// The M-step. Returns the change in the log odds.
    pub fn maximize(&mut self, beliefs: &Beliefs) -> f64 {
        let previous_odds = self.odds();
        self.link_count = beliefs.count_links();
        (self.odds() / previous_odds).ln().abs()
    }

    pub fn list_parameters(&self) -> [FittedParameter; 3] {
        let [row_rate, column_rate] = self.item_counts.map(|count| (1.0 - self.link_count / count.max(1.0)).max(0.0));
        [
            FittedParameter::new("links", self.link_count),
            FittedParameter::new("unmatched_row_rate", row_rate),
            FittedParameter::new("unmatched_column_rate", column_rate),
        ]
    }
}

/// A fitted model.
pub struct FittedWeights {
    /// The log weights of the union. An edge of minus infinity is dropped.
    pub log_weights: CsrMatrix,
    pub parameters: Vec<FittedParameter>,
    /// Why the parameters are poorly determined, if they are.
    pub weakness: Option<String>,
}

impl FittedWeights {
    /// Gives each group its weights, and the shared parameters.
    pub fn distribute(self, groups: &mut [Scores]) {
        let offsets: Vec<_> = list_offsets(groups).collect();
        for (scores, [first_row, first_column]) in groups.iter_mut().zip(offsets) {
            let mut log_weights = CsrMatrix::with_capacity(scores.columns.count(), scores.rows.count(), 0);
            for row in first_row..first_row + scores.rows.count() {
                for (column, log_weight) in self.log_weights.row(row).filter(|(_, log_weight)| log_weight.is_finite()) {
                    log_weights.push(column - first_column as u32, log_weight);
                }
                log_weights.end_row();
            }
            scores.resolve(log_weights);
            scores.fit.clone_from(&self.parameters);
            scores.notes.extend(self.weakness.iter().map(|reason| format!("The fit is poorly determined: {reason}.")));
        }
    }
}

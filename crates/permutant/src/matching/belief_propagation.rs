//! Loopy belief propagation for matchings in which staying unmatched has weight 1 (Williams and Lau, 2014).
//!
//! It takes linear time, and its sums over many pairs are accurate, but it can be far off on one pair. So it serves
//! the E-step of fitting, and no reported probability comes from it.

use crate::math::csr::CsrMatrix;
use crate::math::vector::dot;

/// Products of larger weights could overflow.
pub(super) const MAX_WEIGHT: f64 = 1e100;

/// The messages, and the beliefs of the last iteration.
pub(super) struct Beliefs {
    /// The message from each edge's row to its column.
    row_messages: Vec<f64>,
    /// One plus the sum of the messages into each column: the reciprocal of its probability of being unmatched.
    column_totals: Vec<f64>,
    /// Likewise for each row.
    row_totals: Vec<f64>,
    /// The approximate marginal of each edge.
    pub probabilities: Vec<f64>,
}

impl Beliefs {
    pub fn new(graph: &CsrMatrix) -> Self {
        Self {
            row_messages: vec![0.0; graph.len()],
            column_totals: vec![1.0; graph.column_count],
            row_totals: vec![1.0; graph.row_count()],
            probabilities: vec![0.0; graph.len()],
        }
    }

    /// The probability that the column of `edge` is free if the edge's row is removed.
    #[inline]
    pub fn get_cavity_probability(&self, graph: &CsrMatrix, edge: usize) -> f64 {
        (self.column_totals[graph.columns[edge] as usize] - self.row_messages[edge]).max(1.0).recip()
    }

    /// Updates every message once, for the edges of `graph` with these `weights`.
    pub fn update(&mut self, graph: &CsrMatrix, weights: &[f64]) {
        let mut column_totals = vec![1.0; graph.column_count];
        for row in 0..graph.row_count() {
            let mut total = 1.0;
            for edge in graph.edges(row) {
                self.probabilities[edge] = weights[edge] * self.get_cavity_probability(graph, edge);
                total += self.probabilities[edge];
            }
            self.row_totals[row] = total;
            let normalizer = total.recip();
            for edge in graph.edges(row) {
                self.row_messages[edge] = weights[edge] / (total - self.probabilities[edge]).max(1.0);
                self.probabilities[edge] *= normalizer;
                column_totals[graph.columns[edge] as usize] += self.row_messages[edge];
            }
        }
        self.column_totals = column_totals;
    }

    /// The expected number of pairs.
    pub fn count_links(&self) -> f64 {
        self.probabilities.iter().fold(0.0, |sum, probability| sum + probability)
    }

    /// The expected probability of a true pair.
    pub fn compute_mean_link_probability(&self) -> f64 {
        dot(&self.probabilities, &self.probabilities) / self.count_links()
    }
}

/// An upper bound on the probability of each edge of `graph` with these `weights`.
///
/// An edge's probability is its weight, times the probability that its row is unmatched, times the probability that its
/// column is free without that row. Godsil's (1981) recursion over self-avoiding walks gives both exactly. Its first
/// levels coincide with belief propagation, so truncating it at the right parity bounds each from above.
pub(super) fn bound_probabilities(graph: &CsrMatrix, weights: &[f64]) -> Vec<f64> {
    /// Beside larger weights, the subtractions in the messages can lose all their digits.
    const MAX_BOUNDED_WEIGHT: f64 = 1e8;
    let mut uncontested = Beliefs::new(graph);
    uncontested.update(graph, weights);
    let mut contested = Beliefs { row_messages: weights.to_vec(), ..Beliefs::new(graph) };
    graph.columns.iter().zip(weights).for_each(|(&column, weight)| contested.column_totals[column as usize] += weight);
    (0..2).for_each(|_| contested.update(graph, weights));
    let compute_bound = |(edge, (row, ..)): (usize, (u32, u32, f64))| match weights[edge] {
        weight @ ..MAX_BOUNDED_WEIGHT => {
            weight * uncontested.get_cavity_probability(graph, edge) / contested.row_totals[row as usize]
        }
        _ => 1.0,
    };
    graph.entries().enumerate().map(compute_bound).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Run;
    use crate::matching::testing::TestProblem;
    use crate::matching::{Method, solve};

    #[test]
    fn bounds_hold_and_beliefs_are_exact_on_a_tree() {
        let run = Run::default();
        for seed in 0..300 {
            let spread = [2.0, 9.0, 50.0][seed as usize % 3];
            let mut problem = TestProblem::generate(7, 7, spread, [0.0, 0.4][seed as usize % 2], &mut run.random(seed));
            problem.unmatched = Some([vec![0.0; 7], vec![0.0; 7]]);
            let is_tree = seed % 10 == 0;
            for index in (0..49).filter(|index| is_tree && ![index / 7, index / 7 + 1].contains(&(index % 7))) {
                problem.log_weights[index] = f64::NEG_INFINITY;
            }
            let scores = problem.to_scores();
            let exact = solve(&scores, &problem.to_options(Method::Exact), &run).unwrap();
            let graph = &scores.log_weights;
            let weights: Vec<f64> = graph.values.iter().map(|log_weight| log_weight.exp()).collect();
            let bounds = bound_probabilities(graph, &weights);
            let mut beliefs = Beliefs::new(graph);
            (0..10).for_each(|_| beliefs.update(graph, &weights));
            for (edge, (row, column, _)) in graph.entries().enumerate() {
                let expected = exact.probability(row, column);
                assert!(bounds[edge] >= expected - 1e-7, "seed {seed}: {} < {expected}", bounds[edge]);
                assert!(!is_tree || spread > 9.0 || (beliefs.probabilities[edge] - expected).abs() < 1e-9);
            }
        }
    }
}

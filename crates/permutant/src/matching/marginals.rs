//! The marginal probability of each edge of a canonical problem.

use super::orientation::Orientation;
use crate::math::csr::CsrMatrix;

/// A zero-based row and column, and the probability that they are partners.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pair {
    /// The row.
    pub row: u32,
    /// The column.
    pub column: u32,
    /// The probability.
    pub probability: f64,
}

/// A possible partner of a row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Candidate {
    /// The column, or `None` for having no partner.
    pub column: Option<u32>,
    /// Its probability.
    pub probability: f64,
}

/// Probabilities on the canonical edges, addressed by the user's rows and columns.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct EdgeMarginals {
    pub orientation: Orientation,
    pub probabilities: CsrMatrix,
}

impl EdgeMarginals {
    pub fn probability(&self, row: u32, column: u32) -> f64 {
        let (row, column) = self.orientation.orient(row, column);
        self.probabilities.find_edge(row as usize, column).map_or(0.0, |edge| self.probabilities.values[edge])
    }

    /// The pairs whose probability is above 0.
    pub fn pairs(&self) -> impl Iterator<Item = Pair> + Clone + '_ {
        let entries = self.probabilities.entries().filter(|&(.., probability)| probability > 0.0);
        entries.filter_map(|(row, column, probability)| {
            self.orientation.to_pair(row, column).map(|(row, column)| Pair { row, column, probability })
        })
    }

    /// The probability that each of the user's rows is unmatched, and that each column is.
    pub fn compute_unmatched(&self) -> (Vec<f64>, Vec<f64>) {
        let is_square = self.probabilities.column_count == self.orientation.row_count;
        let mut rows = vec![0.0; self.orientation.row_count];
        let mut columns = vec![f64::from(!is_square); self.orientation.real_column_count];
        self.probabilities.entries().for_each(|(row, column, probability)| match columns.get_mut(column as usize) {
            Some(unmatched) => *unmatched = (*unmatched - probability).max(0.0),
            None => rows[row as usize] = probability,
        });
        self.orientation.orient(rows, columns)
    }
}

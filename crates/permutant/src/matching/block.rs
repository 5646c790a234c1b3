//! An independent subproblem, with weights scaled so that they cannot overflow.

use itertools::Itertools;

use crate::Square;
use crate::math::csr::CsrMatrix;

/// The absence of a row, column, edge or vertex.
pub(super) const NO_INDEX: u32 = u32::MAX;

/// Rows that are each matched to one of the block's columns. The weight of a matching is the product of the weights of
/// its edges and of its free columns.
#[derive(Debug, Clone, PartialEq)]
pub struct Block {
    pub weights: CsrMatrix,
    /// The weight of each column when it is free.
    pub free_weights: Vec<f64>,
    /// The log of the factor by which each column's weights have been scaled.
    pub log_scales: Vec<f64>,
    /// The index of each row in the canonical problem.
    pub rows: Vec<u32>,
    /// The index of each column in the canonical problem.
    pub columns: Vec<u32>,
    /// The index of each edge in the canonical problem.
    pub edges: Vec<u32>,
}

impl Block {
    /// The number of columns that every matching leaves free.
    pub fn free_column_count(&self) -> usize {
        self.columns.len() - self.rows.len()
    }

    /// The weights as a square matrix, padded with a row of free weights for each free column.
    pub fn to_padded_matrix(&self) -> Square {
        let mut matrix = Square::zeros(self.columns.len());
        self.weights.entries().for_each(|(row, column, weight)| matrix[row as usize][column as usize] = weight);
        (self.rows.len()..self.columns.len()).for_each(|row| matrix[row].copy_from_slice(&self.free_weights));
        matrix
    }

    /// Permutes the rows into `row_order`, and the columns into their order of first appearance in those rows.
    pub fn reorder(&mut self, row_order: &[u32]) {
        let graph = &self.weights;
        let adjacent_columns = row_order.iter().flat_map(|&row| graph.row(row as usize)).map(|(column, _)| column);
        let column_order = adjacent_columns.chain(0..graph.column_count as u32).unique().collect_vec();
        let mut new_indices = vec![0; graph.column_count];
        (0..).zip(&column_order).for_each(|(index, &column)| new_indices[column as usize] = index);
        let mut weights = CsrMatrix::with_capacity(graph.column_count, row_order.len(), graph.len());
        let mut edges = Vec::with_capacity(graph.len());
        for &row in row_order {
            let entries = graph.edges(row as usize).map(|edge| (new_indices[graph.columns[edge] as usize], edge));
            for (column, edge) in entries.sorted_unstable() {
                weights.push(column, graph.values[edge]);
                edges.push(self.edges[edge]);
            }
            weights.end_row();
        }
        *self = Self {
            weights,
            free_weights: gather(&self.free_weights, &column_order),
            log_scales: gather(&self.log_scales, &column_order),
            rows: gather(&self.rows, row_order),
            columns: gather(&self.columns, &column_order),
            edges,
        };
    }

    /// Removes the edges lighter than `min_weight`, except `map_edges`, which are indexed as in the canonical problem.
    pub fn prune(&mut self, min_weight: f64, map_edges: &[u32]) {
        let mut retained = CsrMatrix::with_capacity(self.columns.len(), self.rows.len(), 0);
        for row in 0..self.rows.len() {
            for edge in self.weights.edges(row) {
                if self.weights.values[edge] >= min_weight || self.edges[edge] == map_edges[self.rows[row] as usize] {
                    self.edges[retained.len()] = self.edges[edge];
                    retained.push(self.weights.columns[edge], self.weights.values[edge]);
                }
            }
            retained.end_row();
        }
        self.edges.truncate(retained.len());
        self.edges.shrink_to_fit();
        self.weights = retained;
    }
}

/// The `values` at `indices`.
pub(super) fn gather<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    indices.iter().map(|&index| values[index as usize]).collect()
}

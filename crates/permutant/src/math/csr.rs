//! Sparse matrices in compressed sparse row (CSR) form.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A sparse matrix, or a weighted bipartite graph. Each stored entry is an *edge*. Edges are indexed row by row, and
/// by column within a row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CsrMatrix {
    /// The first edge of each row, followed by the number of edges.
    pub row_offsets: Vec<u32>,
    pub column_count: usize,
    /// The column of each edge.
    pub columns: Vec<u32>,
    /// The value of each edge.
    pub values: Vec<f64>,
}

impl CsrMatrix {
    /// A matrix with no rows, to be filled by [`push`](Self::push) and [`end_row`](Self::end_row).
    pub fn with_capacity(column_count: usize, row_capacity: usize, edge_capacity: usize) -> Self {
        let mut row_offsets = Vec::with_capacity(row_capacity + 1);
        row_offsets.push(0);
        Self {
            row_offsets,
            column_count,
            columns: Vec::with_capacity(edge_capacity),
            values: Vec::with_capacity(edge_capacity),
        }
    }

    /// Sorts `(row, column, value)` entries by row, with a stable counting sort.
    pub fn from_entries(
        row_count: usize,
        column_count: usize,
        entries: impl Iterator<Item = (u32, u32, f64)> + Clone,
    ) -> Self {
        let mut row_offsets = vec![0; row_count + 2];
        entries.clone().for_each(|(row, ..)| row_offsets[row as usize + 2] += 1);
        (2..row_offsets.len()).for_each(|row| row_offsets[row] += row_offsets[row - 1]);
        let edge_count = row_offsets.pop().unwrap_or_default() as usize;
        let mut columns = vec![0; edge_count];
        let mut values = vec![0.0; edge_count];
        entries.for_each(|(row, column, value)| {
            let edge = &mut row_offsets[row as usize + 1];
            columns[*edge as usize] = column;
            values[*edge as usize] = value;
            *edge += 1;
        });
        Self { row_offsets, column_count, columns, values }
    }

    /// Appends an edge to the current row.
    #[inline]
    pub fn push(&mut self, column: u32, value: f64) {
        self.columns.push(column);
        self.values.push(value);
    }

    /// Ends the current row.
    pub fn end_row(&mut self) {
        self.row_offsets.push(self.columns.len() as u32);
    }

    pub fn row_count(&self) -> usize {
        self.row_offsets.len() - 1
    }

    /// The number of edges.
    pub fn len(&self) -> usize {
        self.columns.len()
    }

    /// The edges of `row`.
    #[inline]
    pub fn edges(&self, row: usize) -> Range<usize> {
        self.row_offsets[row] as usize..self.row_offsets[row + 1] as usize
    }

    /// The `(column, value)` entries of `row`.
    #[inline]
    pub fn row(&self, row: usize) -> impl Iterator<Item = (u32, f64)> + Clone + '_ {
        let edges = self.edges(row);
        self.columns[edges.clone()].iter().copied().zip(self.values[edges].iter().copied())
    }

    /// Every edge as `(row, column, value)`.
    pub fn entries(&self) -> impl Iterator<Item = (u32, u32, f64)> + Clone + '_ {
        (0..self.row_count()).flat_map(|row| self.row(row).map(move |(column, value)| (row as u32, column, value)))
    }

    /// The edge between `row` and `column`, by binary search.
    pub fn find_edge(&self, row: usize, column: u32) -> Option<usize> {
        let edges = self.edges(row);
        Some(edges.start + self.columns[edges].binary_search(&column).ok()?)
    }

    /// The same sparsity pattern, filled with `value`.
    pub fn with_values(&self, value: f64) -> Self {
        Self {
            row_offsets: self.row_offsets.clone(),
            column_count: self.column_count,
            columns: self.columns.clone(),
            values: vec![value; self.len()],
        }
    }

    pub fn transposed(&self) -> Self {
        let entries = self.entries().map(|(row, column, value)| (column, row, value));
        Self::from_entries(self.column_count, self.row_count(), entries)
    }
}

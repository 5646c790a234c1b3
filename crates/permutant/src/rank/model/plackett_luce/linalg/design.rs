//! A sparse matrix in compressed rows, each of which is a linear function of the parameters.

use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};

use super::add_scaled_lanes;

#[derive(Debug, Clone)]
pub struct DesignMatrix {
    column_count: usize,
    row_starts: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

/// The nonzero entries of one row.
#[derive(Clone, Copy)]
pub struct DesignRow<'a> {
    pub columns: &'a [u32],
    pub values: &'a [f64],
}

impl DesignRow<'_> {
    #[inline(always)]
    pub fn entries(self) -> impl Iterator<Item = (usize, f64)> {
        self.columns.iter().zip(self.values).map(|(&column, &value)| (column as usize, value))
    }

    /// The row's inner product with each of `N` vectors.
    #[inline(always)]
    pub fn gather<const N: usize>(self, vectors: &[[f64; N]]) -> [f64; N] {
        let mut sums = [0.0; N];
        for (column, value) in self.entries() {
            add_scaled_lanes(&mut sums, value, vectors[column]);
        }
        sums
    }

    /// Adds a multiple of the row to each of `N` vectors.
    #[inline(always)]
    pub fn scatter<const N: usize>(self, factors: [f64; N], vectors: &mut [[f64; N]]) {
        for (column, value) in self.entries() {
            add_scaled_lanes(&mut vectors[column], value, factors);
        }
    }
}

impl DesignMatrix {
    pub fn new(column_count: usize) -> Self {
        Self { column_count, row_starts: vec![0], columns: vec![], values: vec![] }
    }

    /// Appends a row of `(column, value)` entries with distinct columns. Zeros are omitted.
    #[inline]
    pub fn push_row(&mut self, entries: impl IntoIterator<Item = (usize, f64)>) {
        entries.into_iter().filter(|&(_, value)| value != 0.0).for_each(|(column, value)| {
            self.columns.push(column as u32);
            self.values.push(value);
        });
        self.row_starts.push(u32::try_from(self.columns.len()).expect("the model's validation bounds the entries"));
    }

    pub fn row_count(&self) -> usize {
        self.row_starts.len() - 1
    }

    pub fn column_count(&self) -> usize {
        self.column_count
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> DesignRow<'_> {
        let range = self.row_starts[index] as usize..self.row_starts[index + 1] as usize;
        DesignRow { columns: &self.columns[range.clone()], values: &self.values[range] }
    }

    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = DesignRow<'_>> {
        (0..self.row_count()).map(|index| self.row(index))
    }

    /// The transpose of a matrix with this one's sparsity pattern and the given values, row after row.
    pub(super) fn transpose_with<'a>(&'a self, values: &'a [f64]) -> SparseColMatRef<'a, u32, f64> {
        let pattern = SymbolicSparseColMatRef::new_unsorted_checked(
            self.column_count,
            self.row_count(),
            &self.row_starts,
            None,
            &self.columns,
        );
        SparseColMatRef::new(pattern, values)
    }
}

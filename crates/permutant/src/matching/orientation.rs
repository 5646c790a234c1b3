//! The mapping between the user's rows and columns and those of the canonical problem.

/// The partner of a row that has none.
pub const UNMATCHED: u32 = u32::MAX;

/// The shape of a canonical problem, and whether it is the transpose of the user's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Orientation {
    pub is_transposed: bool,
    /// The number of canonical rows.
    pub row_count: usize,
    /// The number of canonical columns that are not dummies. The dummy column of row `r` has this index plus `r`.
    pub real_column_count: usize,
}

impl Orientation {
    /// Swaps `row` and `column` if the problem is transposed. This converts in either direction.
    pub fn orient<T>(&self, row: T, column: T) -> (T, T) {
        if self.is_transposed { (column, row) } else { (row, column) }
    }

    /// The user's row and column for a canonical edge, unless `column` is a dummy.
    pub fn to_pair(self, row: u32, column: u32) -> Option<(u32, u32)> {
        ((column as usize) < self.real_column_count).then(|| self.orient(row, column))
    }

    /// The partner of each of the user's rows, given the column of each canonical row.
    pub fn to_partners(self, columns: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let mut partners = vec![UNMATCHED; self.orient(self.row_count, self.real_column_count).0];
        for (row, column) in (0..).zip(columns).filter_map(|(row, column)| self.to_pair(row, column)) {
            partners[row as usize] = column;
        }
        partners
    }
}

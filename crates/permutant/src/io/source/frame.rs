//! A table in memory.

use std::fmt::{Display, Write};

use itertools::Itertools;

/// Separates tied names in one cell, where the source has a list type.
pub const TIE_SEPARATOR: &str = "\u{1f}";
/// Separates the ranks of an order in one cell, where the source has a list type.
pub const RANK_SEPARATOR: &str = "\u{1e}";

/// The type that a source declares for a cell.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum CellType {
    /// A cell of a delimited text, a missing value, or a value of another type, such as a date or a list.
    #[default]
    Untyped,
    /// A string. It may still spell a number.
    String,
    /// An integer, in decimal digits.
    Integer,
    /// Any other number, with a decimal point whatever the table's decimal mark.
    Float,
}

impl CellType {
    /// Whether the source stores the cell as a number.
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Integer | Self::Float)
    }
}

/// Cells in memory, such as a data frame's, whose layout is detected like a file's. Empty cells take no memory.
#[derive(Debug, Clone, Default)]
pub struct Frame {
    /// Whether the first row is a header, if that is known.
    pub(in crate::io) has_header: Option<bool>,
    text: String,
    cells: Vec<StoredCell>,
    rows: Vec<StoredRow>,
    column_count: usize,
}

#[derive(Debug, Clone)]
struct StoredCell {
    column: u32,
    /// Its length in `Frame::text`.
    length: u32,
    cell_type: CellType,
}

#[derive(Debug, Clone)]
struct StoredRow {
    line: usize,
    /// Its end in `Frame::cells`.
    end: usize,
}

/// The start of a row in a frame.
#[derive(Default)]
pub(in crate::io) struct FramePosition {
    row: usize,
    cell: usize,
    byte: usize,
}

impl Frame {
    /// A table with these column names.
    pub fn with_header(names: impl IntoIterator<Item: Display>) -> Self {
        let mut frame = Self { has_header: Some(true), ..Self::default() };
        frame.push_row(names);
        frame
    }

    /// A table whose first row is data.
    pub fn without_header() -> Self {
        Self { has_header: Some(false), ..Self::default() }
    }

    /// Adds a row. A missing value is an empty string.
    pub fn push_row(&mut self, cells: impl IntoIterator<Item: Display>) {
        self.push_typed_row(cells.into_iter().map(|cell| (cell, CellType::Untyped)));
    }

    /// Adds a row of values with their types.
    pub fn push_typed_row<T: Display>(&mut self, cells: impl IntoIterator<Item = (T, CellType)>) {
        let line = self.rows.len() + 1;
        self.rows.push(StoredRow { line, end: self.cells.len() });
        for (column, (value, cell_type)) in cells.into_iter().enumerate() {
            self.push_cell(line, column, value, cell_type);
        }
    }

    /// Adds a row that is one order, as groups of tied names, best first.
    pub fn push_order(&mut self, groups: impl IntoIterator<Item: IntoIterator<Item: Display>>) {
        self.push_row(groups.into_iter().map(|group| group.into_iter().join(TIE_SEPARATOR)));
    }

    /// Adds a cell to the last row, or to a new row if `line` differs from the last row's.
    pub(in crate::io) fn push_cell(&mut self, line: usize, column: usize, value: impl Display, cell_type: CellType) {
        self.column_count = self.column_count.max(column + 1);
        let start = self.text.len();
        if write!(self.text, "{value}").is_ok() && self.text.len() > start {
            let length = (self.text.len() - start) as u32;
            self.cells.push(StoredCell { column: column as u32, length, cell_type });
            self.rows.pop_if(|row| row.line == line);
            self.rows.push(StoredRow { line, end: self.cells.len() });
        }
    }

    pub(in crate::io) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Whether it has many rows, or several with more than one cell.
    pub(in crate::io) fn is_tabular(&self) -> bool {
        self.rows.len() > 10 || (self.rows.len() > 1 && self.cells.len() > self.rows.len() + 1)
    }

    pub(in crate::io) fn column_count(&self) -> usize {
        self.column_count
    }

    pub(in crate::io) fn find_first_column(&self) -> usize {
        self.cells.iter().map(|cell| cell.column as usize).min().unwrap_or(0)
    }

    /// The types in a column, below the line `header_line`.
    pub(in crate::io) fn column_types(&self, column: usize, header_line: usize) -> impl Iterator<Item = CellType> {
        let start = self.rows.iter().take_while(|row| row.line <= header_line).last().map_or(0, |row| row.end);
        self.cells[start..].iter().filter(move |cell| cell.column as usize == column).map(|cell| cell.cell_type)
    }

    /// Calls `visit` with the column, text and type of each cell in the row at `position`, and advances `position`.
    /// Returns the row's line, or `None` after the last row.
    pub(in crate::io) fn visit_row(
        &self,
        position: &mut FramePosition,
        mut visit: impl FnMut(usize, &str, CellType),
    ) -> Option<usize> {
        let row = self.rows.get(position.row)?;
        for cell in &self.cells[position.cell..row.end] {
            visit(cell.column as usize, &self.text[position.byte..][..cell.length as usize], cell.cell_type);
            position.byte += cell.length as usize;
        }
        position.row += 1;
        position.cell = row.end;
        Some(row.line)
    }
}

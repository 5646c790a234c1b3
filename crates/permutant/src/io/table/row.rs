//! One row of a table.

use std::ops::{Index, Range};
use std::sync::Arc;

use super::numbers::{self, DecimalMark};
use crate::io::source::CellType;
use crate::io::text::trim;
use crate::runtime::message::quote;
use crate::{Error, Result};

/// Trimmed cells, and their location in the input. `&row[column]` is a cell, and is empty past the row's end.
#[derive(Debug, Clone)]
pub struct Row {
    /// The line that it starts on, from 1.
    pub line: usize,
    pub(super) file: Arc<str>,
    pub(super) decimal_mark: DecimalMark,
    pub(super) text: String,
    spans: Vec<CellSpan>,
}

/// A cell's range in `Row::text`.
#[derive(Debug, Clone, Copy, Default)]
struct CellSpan {
    start: u32,
    end: u32,
    cell_type: CellType,
}

impl Row {
    pub(super) fn new(file: &str) -> Self {
        Self { line: 0, file: file.into(), decimal_mark: DecimalMark::Unknown, text: String::new(), spans: vec![] }
    }

    /// A header on line 1.
    pub(super) fn from_names(file: &str, names: &[String]) -> Self {
        let mut row = Self { line: 1, ..Self::new(file) };
        names.iter().for_each(|name| row.push(name, CellType::String));
        row
    }

    /// The number of cells, including empty ones.
    pub fn cell_count(&self) -> usize {
        self.spans.len()
    }

    /// The cells, from the left.
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
        (0..self.cell_count()).map(|column| &self[column])
    }

    /// The cells that are not empty.
    pub fn nonempty_cells(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells().filter(|cell| !cell.is_empty())
    }

    /// The type that the source declares for a cell.
    #[inline]
    pub fn cell_type(&self, column: usize) -> CellType {
        self.spans.get(column).map_or_default(|span| span.cell_type)
    }

    /// Whether a cell is written as a number. `inf` and `NaN` are.
    pub fn is_number(&self, column: usize) -> bool {
        numbers::is_number(&self[column])
    }

    /// A cell's number, which may be infinite or NaN. Text is parsed with the table's decimal mark.
    #[inline]
    pub fn parse_number(&self, column: usize) -> Result<f64> {
        let mark = if self.cell_type(column).is_numeric() { DecimalMark::Point } else { self.decimal_mark };
        mark.parse(&self[column]).ok_or_else(|| {
            let cause = match self.is_number(column) {
                true => "could contain a decimal mark or a thousands separator; write every number like 1234.5",
                false => "is not a number",
            };
            self.input_error(format!("{} in column {} {cause}", quote(&self[column]), column + 1))
        })
    }

    /// An error in this row.
    pub fn input_error(&self, message: impl Into<String>) -> Error {
        Error::input(&self.file, self.line, message)
    }

    /// The cells that the source does not store as numbers.
    pub(super) fn text_cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.cell_count()).filter(|&column| !self.cell_type(column).is_numeric()).map(|column| &self[column])
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.spans.iter().all(|span| span.start == span.end)
    }

    /// Its approximate size in memory.
    pub(super) fn byte_count(&self) -> usize {
        self.text.len() + size_of_val(&self.spans[..])
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.spans.clear();
    }

    #[inline]
    pub(super) fn push(&mut self, cell: &str, cell_type: CellType) {
        let start = self.text.len();
        self.text.push_str(cell);
        self.push_range(start..self.text.len(), cell_type);
    }

    /// Adds a cell that is already in `text`.
    #[inline]
    pub(super) fn push_range(&mut self, range: Range<usize>, cell_type: CellType) {
        let cell = trim(&self.text[range]);
        let start = cell.as_ptr().addr() - self.text.as_ptr().addr();
        self.spans.push(CellSpan { start: start as u32, end: (start + cell.len()) as u32, cell_type });
    }

    /// Adds empty cells up to `cell_count`.
    #[inline]
    pub(super) fn pad(&mut self, cell_count: usize) {
        if cell_count > self.cell_count() {
            self.spans.resize(cell_count, CellSpan::default());
        }
    }

    /// Sets a cell, in any order of columns.
    #[inline]
    pub(super) fn set(&mut self, column: usize, cell: &str, cell_type: CellType) {
        self.pad(column);
        self.push(cell, cell_type);
        if column + 1 < self.cell_count() {
            self.spans.swap_remove(column);
        }
    }
}

impl Index<usize> for Row {
    type Output = str;

    #[inline]
    fn index(&self, column: usize) -> &str {
        self.spans.get(column).map_or("", |span| &self.text[span.start as usize..span.end as usize])
    }
}

/// A queue of rows in contiguous memory.
#[derive(Default)]
pub(super) struct RowBatch {
    text: String,
    spans: Vec<CellSpan>,
    ends: Vec<RowEnd>,
    popped_count: usize,
}

#[derive(Clone, Copy, Default)]
struct RowEnd {
    line: usize,
    text_end: usize,
    span_end: usize,
}

impl RowBatch {
    pub fn with_capacity_of(other: &Self) -> Self {
        Self {
            text: String::with_capacity(other.text.len()),
            spans: Vec::with_capacity(other.spans.len()),
            ends: Vec::with_capacity(other.ends.len()),
            popped_count: 0,
        }
    }

    #[inline]
    pub fn byte_count(&self) -> usize {
        self.text.len() + size_of_val(&self.spans[..]) + size_of_val(&self.ends[..])
    }

    #[inline]
    pub fn push(&mut self, row: &Row) {
        self.text.push_str(&row.text);
        self.spans.extend_from_slice(&row.spans);
        self.ends.push(RowEnd { line: row.line, text_end: self.text.len(), span_end: self.spans.len() });
    }

    /// Overwrites `row` with the next row, or returns `false` if there is none.
    #[inline]
    pub fn pop_front(&mut self, row: &mut Row) -> bool {
        let Some(end) = self.ends.get(self.popped_count) else { return false };
        let start = self.popped_count.checked_sub(1).map_or_default(|index| self.ends[index]);
        row.clear();
        row.line = end.line;
        row.text.push_str(&self.text[start.text_end..end.text_end]);
        row.spans.extend_from_slice(&self.spans[start.span_end..end.span_end]);
        self.popped_count += 1;
        true
    }
}

//! The rows of a table in memory.

use std::sync::Arc;

use super::reader::{IntegerColumns, RowReader, RowStream};
use super::row::Row;
use crate::io::source::{Frame, FramePosition};
use crate::io::text::limits::{MAX_COLUMN_COUNT, format_column_limit};
use crate::{Error, Result};

struct FrameReader {
    frame: Arc<Frame>,
    /// The number of empty columns at the left, which are omitted.
    margin: usize,
    position: FramePosition,
    notes: Vec<String>,
}

pub(super) fn open(name: &str, frame: Arc<Frame>) -> Result<RowStream> {
    if frame.column_count() > MAX_COLUMN_COUNT {
        return Err(Error::input(name, None, format_column_limit()));
    }
    let has_header = frame.has_header;
    Ok(RowStream { has_header, has_list_rows: has_header == Some(false), ..create_stream(frame, 0, vec![]) })
}

/// The rows of a sheet, whose table need not start in the first column.
pub(super) fn open_sheet(frame: Frame, notes: Vec<String>) -> RowStream {
    let margin = frame.find_first_column();
    create_stream(frame.into(), margin, notes)
}

fn create_stream(frame: Arc<Frame>, margin: usize, notes: Vec<String>) -> RowStream {
    let reader = FrameReader { frame: frame.clone(), margin, position: FramePosition::default(), notes };
    RowStream { integer_columns: IntegerColumns::PerCell { frame, margin }, ..RowStream::new(reader) }
}

impl RowReader for FrameReader {
    fn read_row(&mut self, row: &mut Row) -> Result<bool> {
        row.clear();
        let set_cell = |column: usize, cell: &str, cell_type| row.set(column - self.margin, cell, cell_type);
        let Some(line) = self.frame.visit_row(&mut self.position, set_cell) else { return Ok(false) };
        row.line = line;
        row.pad(self.frame.column_count() - self.margin);
        Ok(true)
    }

    fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }
}

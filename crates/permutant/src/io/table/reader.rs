//! The interface between a table and its format.

use std::sync::Arc;

use itertools::Itertools;

use super::row::Row;
use crate::Result;
use crate::io::source::{CellType, Frame};

pub(super) trait RowReader: Send {
    /// Overwrites `row` with the next row, or returns `false` at the end.
    fn read_row(&mut self, row: &mut Row) -> Result<bool>;

    /// The notes since the last call.
    fn take_notes(&mut self) -> Vec<String>;
}

/// A reader, and what its format declares about the rows.
pub(super) struct RowStream {
    pub reader: Box<dyn RowReader>,
    /// The header, if the format stores it apart from the rows.
    pub column_names: Option<Vec<String>>,
    pub has_header: Option<bool>,
    pub has_list_rows: bool,
    pub separator: Option<u8>,
    pub integer_columns: IntegerColumns,
}

/// Which columns a format stores as integers.
pub(super) enum IntegerColumns {
    Declared(Vec<bool>),
    /// Each cell has its own type. The table's first column is `margin` in the frame.
    PerCell {
        frame: Arc<Frame>,
        margin: usize,
    },
}

impl IntegerColumns {
    /// Whether `column` has values below the line `header_line`, all of them integers.
    pub fn contains(&self, column: usize, header_line: usize) -> bool {
        match self {
            Self::Declared(flags) => flags.get(column) == Some(&true),
            Self::PerCell { frame, margin } => {
                let shared_type = frame.column_types(column + margin, header_line).all_equal_value();
                matches!(shared_type, Ok(CellType::Integer))
            }
        }
    }
}

impl RowStream {
    pub fn new(reader: impl RowReader + 'static) -> Self {
        Self {
            reader: Box::new(reader),
            column_names: None,
            has_header: None,
            has_list_rows: false,
            separator: None,
            integer_columns: IntegerColumns::Declared(vec![]),
        }
    }

    pub fn with_columns(self, names: Vec<String>, is_integer: Vec<bool>) -> Self {
        let integer_columns = IntegerColumns::Declared(is_integer);
        Self { column_names: Some(names), has_header: Some(true), integer_columns, ..self }
    }
}

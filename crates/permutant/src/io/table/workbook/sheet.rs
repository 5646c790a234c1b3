//! The cells of a sheet become a frame.

use calamine::{Data, Dimensions, ExcelDateTime};

use super::metadata::{BoxedError, CellPosition, MAX_SHEET_COLUMNS, SheetMetadata};
use crate::io::source::{CellType, Frame};
use crate::runtime::message::format_count;

#[derive(Default)]
pub(super) struct Sheet {
    pub name: String,
    pub frame: Frame,
    /// The first formula without a result.
    pub uncomputed_formula: Option<CellPosition>,
    pub notes: Vec<String>,
}

#[derive(Clone)]
struct SheetCell {
    column: u32,
    text: String,
    cell_type: CellType,
}

/// Takes cells in row order. The merged ranges in `metadata` must be sorted from last to first.
pub(super) struct SheetBuilder {
    sheet: Sheet,
    metadata: SheetMetadata,
    row: u32,
    cells: Vec<SheetCell>,
    /// The merged ranges that may reach `row`, with their values.
    open_ranges: Vec<(Dimensions, SheetCell)>,
    filled_count: usize,
    hidden_row_count: usize,
    first_formula: Option<CellPosition>,
    /// Whether some formula has a result other than 0 or an empty string.
    has_formula_result: bool,
}

impl SheetBuilder {
    pub fn new(name: &str, metadata: SheetMetadata) -> Self {
        Self {
            sheet: Sheet { name: name.into(), uncomputed_formula: metadata.uncomputed_formula, ..Sheet::default() },
            metadata,
            row: 0,
            cells: vec![],
            open_ranges: vec![],
            filled_count: 0,
            hidden_row_count: 0,
            first_formula: None,
            has_formula_result: false,
        }
    }

    pub fn add_formula(&mut self, (row, column): (u32, u32), result: &Data, is_uncomputed: bool) {
        let position = CellPosition { row, column };
        self.first_formula.get_or_insert(position);
        self.has_formula_result |= !matches!(&result.to_string()[..], "" | "0");
        if is_uncomputed {
            self.sheet.uncomputed_formula.get_or_insert(position);
        }
    }

    pub fn add_cell(&mut self, (row, column): (u32, u32), value: &Data) -> Result<(), BoxedError> {
        if column >= MAX_SHEET_COLUMNS {
            return Err(format!("a cell is past the limit of {MAX_SHEET_COLUMNS} columns").into());
        }
        if row != self.row {
            self.finish_row();
            self.row = row;
        }
        let (text, cell_type) = match value {
            Data::Empty => return Ok(()),
            Data::Int(number) => (number.to_string(), CellType::Integer),
            Data::Float(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
                (number.to_string(), CellType::Integer)
            }
            Data::Float(number) => (number.to_string(), CellType::Float),
            Data::String(text) => (text.clone(), CellType::String),
            Data::DateTime(moment) if moment.is_datetime() => (format_datetime(moment), CellType::Untyped),
            Data::DateTime(duration) => (duration.as_f64().to_string(), CellType::Float),
            Data::DateTimeIso(text) => (text.trim_suffix("T00:00:00").into(), CellType::Untyped),
            other => (other.to_string(), CellType::Untyped),
        };
        self.cells.push(SheetCell { column, text, cell_type });
        Ok(())
    }

    /// Adds the current row to the frame. A row that has no value of its own stays empty, as under a merged title.
    fn finish_row(&mut self) {
        if self.cells.is_empty() {
            return;
        }
        let row = self.row;
        self.open_ranges.retain(|(range, _)| range.end.0 >= row);
        while let Some(range) = self.metadata.merged_ranges.pop_if(|range| range.start.0 <= row) {
            let index = self.cells.binary_search_by_key(&range.start.1, |cell| cell.column);
            self.open_ranges
                .extend(index.ok().filter(|_| range.start.0 == row).map(|index| (range, self.cells[index].clone())));
        }
        for (range, value) in &self.open_ranges {
            // A number across columns is a shared rank or score. Text across columns is a title or a question.
            let last_column =
                if value.cell_type.is_numeric() { range.end.1.min(MAX_SHEET_COLUMNS - 1) } else { range.start.1 };
            for column in (range.start.1..=last_column).filter(|&column| (row, column) != range.start) {
                self.cells.push(SheetCell { column, ..value.clone() });
                self.filled_count += 1;
            }
        }
        let hidden_rows = &self.metadata.hidden_rows;
        let next_hidden = hidden_rows.get(hidden_rows.partition_point(|rows| rows.end <= row));
        self.hidden_row_count += usize::from(next_hidden.is_some_and(|rows| rows.contains(&row)));
        for cell in self.cells.drain(..) {
            self.sheet.frame.push_cell(row as usize + 1, cell.column as usize, cell.text, cell.cell_type);
        }
    }

    pub fn finish(mut self) -> Sheet {
        self.finish_row();
        if self.metadata.may_have_placeholders && !self.has_formula_result {
            self.sheet.uncomputed_formula = self.sheet.uncomputed_formula.or(self.first_formula);
        }
        if self.filled_count > 0 {
            let cells = format_count(self.filled_count as f64, "cell");
            self.sheet.notes.push(format!("Filled {cells} with the value of a merged range."));
        }
        if self.hidden_row_count > 0 {
            let rows = format_count(self.hidden_row_count as f64, "hidden row");
            self.sheet.notes.push(format!("Included {rows}; to exclude rows, use `--where`."));
        }
        let first_column = self.sheet.frame.find_first_column() as u32;
        let column_count = self.sheet.frame.column_count() as u32;
        let count_used = |columns: &std::ops::Range<u32>| {
            columns.end.min(column_count).saturating_sub(columns.start.max(first_column))
        };
        let hidden_column_count: u32 = self.metadata.hidden_columns.iter().map(count_used).sum();
        if hidden_column_count > 0 {
            let columns = format_count(hidden_column_count.into(), "hidden column");
            self.sheet.notes.push(format!("Included {columns}; to exclude columns, use `--columns`."));
        }
        self.sheet
    }
}

/// A date, a time of day, or both, in ISO 8601.
fn format_datetime(moment: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, millisecond) = moment.to_ymd_hms_milli();
    let date = format!("{year}-{month:02}-{day:02}");
    let time = format!("{hour:02}:{minute:02}:{second:02}.{millisecond:03}");
    match time.trim_suffix(".000") {
        time if moment.as_f64() < 1.0 => time.into(),
        "00:00:00" => date,
        time => format!("{date}T{time}"),
    }
}

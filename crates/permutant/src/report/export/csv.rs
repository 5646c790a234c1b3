//! Tables and draws as CSV.

use std::io::{self, Write};

use crate::report::answer::DrawTable;
use crate::report::format::escape_controls;
use crate::report::table::{ColumnValues, ResultTable};

/// A leading apostrophe keeps a spreadsheet from evaluating the cell as a formula.
fn escape_cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && !text.parse().is_ok_and(f64::is_finite);
    format!("{}{}", if is_formula { "'" } else { "" }, escape_controls(text))
}

fn format_float(value: f64) -> String {
    if (f64::MIN_POSITIVE..1e-5).contains(&value) { format!("{value:e}") } else { value.to_string() }
}

pub(super) fn write_table(table: &ResultTable, sink: impl Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(sink);
    writer.write_record(table.columns.iter().map(|column| escape_cell(&column.name)))?;
    for row in 0..table.row_count() {
        writer.write_record(table.columns.iter().map(|column| match &column.values {
            ColumnValues::Text(values) => values[row].as_deref().map_or_default(escape_cell),
            ColumnValues::Integer(values) => values[row].map_or_default(|value| value.to_string()),
            ColumnValues::Float(values) => values[row].map_or_default(format_float),
        }))?;
    }
    writer.flush()
}

/// Writes draws as CSV: a row for each draw, and a column for each item.
///
/// Groups differ in their items, so a `group` is written in long form, with a row for each draw and item.
pub fn write_draws(table: &DrawTable, group: Option<&str>, has_header: bool, sink: impl Write) -> io::Result<()> {
    // The csv crate's own conversion would hide a broken pipe behind `ErrorKind::Other`.
    write_draw_records(table, group, has_header, sink).map_err(|error| match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    })
}

fn write_draw_records(table: &DrawTable, group: Option<&str>, has_header: bool, sink: impl Write) -> csv::Result<()> {
    let escape_cells = |cells: &[String]| cells.iter().map(|cell| escape_cell(cell)).collect::<Vec<_>>();
    let keys = escape_cells(&table.keys);
    let value_labels = escape_cells(&table.value_labels);
    let get_label = |&value: &u32| value_labels.get(value as usize).map_or("", String::as_str);
    let mut writer = csv::Writer::from_writer(sink);
    match group.map(escape_cell) {
        None => {
            if has_header {
                writer.write_record(&keys)?;
            }
            table.draws.iter().try_for_each(|draw| writer.write_record(draw.iter().map(get_label)))?;
        }
        Some(group) => {
            if has_header {
                writer.write_record(["group", "draw", table.key_header, table.value_header])?;
            }
            for (index, draw) in table.draws.iter().enumerate() {
                let draw_number = (index + 1).to_string();
                for (key, value) in keys.iter().zip(draw) {
                    writer.write_record([&group, &draw_number, key, get_label(value)])?;
                }
            }
        }
    }
    Ok(writer.flush()?)
}

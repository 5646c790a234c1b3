//! Comments, titles and `key,value` lines above a table.

use foldhash::HashSet;
use itertools::Itertools;

use super::numbers::is_number;
use super::row::Row;
use crate::io::words::fold_name;
use crate::runtime::message::quote_list;

const MAX_TITLE_COUNT: usize = 20;

/// Removes the titles from the start of `rows`, and returns a note on them.
pub(super) fn remove_titles(rows: &mut Vec<Row>, separator: Option<u8>) -> Option<String> {
    let table_width = rows.iter().map(|row| row.nonempty_cells().count()).max().unwrap_or(0);
    let mut title_count = 0;
    for (index, [row, next]) in rows.array_windows().enumerate().take(MAX_TITLE_COUNT) {
        let width = row.nonempty_cells().count();
        // A header may start with `# of votes` or `Name:`, but then it is as wide as the table.
        let has_marker = row[0].starts_with("# ") || row[0].starts_with("sep=") || row[0].ends_with(':');
        let is_marked = has_marker && (width == 1 || width != table_width);
        let is_narrow = width < table_width && width <= 2 && !row[0].is_empty() && !row.is_number(0);
        let is_order = separator == Some(b'>') && (width > 1 || row[0].contains('='));
        if !is_marked && (!is_narrow || is_order || recurs_in(row, &rows[index + 1..])) {
            break;
        }
        let precedes_header = width == 1 && !(0..next.cell_count()).any(|column| next.is_number(column));
        if is_marked || precedes_header || next.line > row.line + 1 {
            title_count = index + 1;
        }
    }
    let titles = quote_list(rows.drain(..title_count).map(|row| row[0].to_owned()));
    (title_count > 0).then(|| format!("Skipped as titles above the table: {titles}."))
}

/// Whether a name in `row` recurs in `later_rows`, which makes the row data.
fn recurs_in(row: &Row, later_rows: &[Row]) -> bool {
    let names = row.nonempty_cells().filter(|cell| !is_number(cell)).map(fold_name).collect_vec();
    let later_cells: HashSet<&str> = later_rows.iter().flat_map(Row::nonempty_cells).collect();
    later_cells.iter().flat_map(|cell| cell.split('=')).any(|name| names.contains(&fold_name(name)))
}

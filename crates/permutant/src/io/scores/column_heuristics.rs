//! What a column's cells and heading suggest about its contents.

use itertools::Itertools;

use crate::io::Row;
use crate::io::words::{is_one_of, normalize_header};

/// Headings of a column of labels, beside those that end in `id`.
const LABEL_HEADINGS: &str = "|index|key|label|name|no|row|unnamed 0|agent|employee|mentor|person|student|worker";

pub fn column_cells(rows: &[Row], column: usize) -> impl Iterator<Item = &str> + Clone {
    rows.iter().map(move |row| &row[column])
}

/// Whether most of a column is text. A single word among numbers is an error, to be reported with its line.
pub fn is_text_column(rows: &[Row], column: usize) -> bool {
    let present_rows = rows.iter().filter(|row| !row[column].is_empty() && !is_missing_marker(&row[column]));
    present_rows.clone().count() > 2 * present_rows.filter(|row| row.is_number(column)).count()
}

/// Whether a cell marks a missing score in a way that is not accepted.
pub fn is_missing_marker(cell: &str) -> bool {
    ["na", "n/a", "#n/a", "null", "none", "-"].iter().any(|marker| cell.eq_ignore_ascii_case(marker))
}

pub fn are_integers<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    cells.all(|cell| cell.parse::<u128>().is_ok())
}

pub fn are_unique_integers<'a>(mut cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    are_integers(cells.clone()) && cells.all_unique()
}

/// Whether there are at least `min_count` cells, which are consecutive integers from one of `starts`.
pub fn are_consecutive(cells: impl Iterator<Item: AsRef<str>> + Clone, starts: &[usize], min_count: usize) -> bool {
    let starts_at =
        |&start: &usize| cells.clone().zip(start..).all(|(cell, expected)| cell.as_ref().parse() == Ok(expected));
    cells.clone().count() >= min_count && starts.iter().any(starts_at)
}

pub fn has_fractions(rows: &[Row], columns: &[usize]) -> bool {
    rows.iter().any(|row| columns.iter().any(|&column| row.is_number(column) && row[column].contains(['.', ','])))
}

pub fn is_id_heading(heading: &str) -> bool {
    normalize_header(heading).split(' ').next_back() == Some("id")
}

pub fn is_label_heading(heading: &str) -> bool {
    is_one_of(&normalize_header(heading), LABEL_HEADINGS)
        || is_id_heading(heading)
        || heading.ends_with("ID")
        || heading.contains('\\')
}

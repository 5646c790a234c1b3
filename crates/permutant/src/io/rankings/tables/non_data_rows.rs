//! Rows below the header that are not data.

use itertools::Itertools;

use crate::io::words::{contains_word, is_summary_label, normalize_header};
use crate::io::{Row, Table};

/// The bits of Qualtrics' status code for a preview (1), a test (2) and spam (8).
const QUALTRICS_EXCLUDED_BITS: u32 = 0b1011;
/// How far a stated total or mean may be from the computed one, relatively.
const SUMMARY_TOLERANCE: f64 = 0.02;

pub(super) enum NonDataRow {
    /// A row to skip, and its description.
    Skipped(&'static str),
    /// The header of a joined file whose columns are in another order.
    ReorderedHeader,
}

pub(super) struct NonDataFilter {
    /// The header in lower case, if joined files may repeat it.
    header: Vec<String>,
    /// For each first byte, the lengths of the header's names that start with it, as bits. Most rows fail this test.
    header_lengths: [u64; 256],
    /// The column in which Qualtrics marks previews and spam.
    status_column: Option<usize>,
    /// The lines of the last rows, if they summarise the others.
    summary_lines: Vec<usize>,
    allows_comments: bool,
}

impl NonDataFilter {
    /// The filter for a table whose header has been taken.
    pub fn new(table: &Table) -> Self {
        let header = table.header().iter().filter(|_| table.has_header().is_none());
        let header = header.map(|name| name.to_ascii_lowercase()).collect_vec();
        let mut header_lengths = [0; 256];
        for (first_byte, length_bit) in header.iter().map(|name| fingerprint(name)) {
            header_lengths[first_byte] |= length_bit;
        }
        let is_qualtrics = ["ResponseId", "Response ID"].iter().any(|name| table.find_column(name, "").is_ok());
        let mut rows = table.sample_rows();
        let mut summary_lines = vec![];
        if table.is_fully_sampled() {
            let labeled_count = rows.iter().rev().take_while(|row| row.nonempty_cells().any(is_summary_label)).count();
            let labeled = rows.split_off(rows.len() - labeled_count..).unwrap_or_default();
            summary_lines.extend(labeled.iter().filter(|row| is_summary_of(row, rows)).map(|row| row.line));
        }
        Self {
            header,
            header_lengths,
            status_column: table
                .find_column("Status", "")
                .ok()
                .filter(|_| is_qualtrics && has_qualtrics_columns(table)),
            summary_lines,
            allows_comments: table.header().is_empty() && table.separator().is_some(),
        }
    }

    /// What a row is, if it is not data.
    #[inline]
    pub fn classify(&self, row: &Row) -> Option<NonDataRow> {
        let first_cell = &row[0];
        let (first_byte, length_bit) = fingerprint(first_cell);
        if self.header_lengths[first_byte] & length_bit != 0
            && let Some(header) = self.classify_header(row)
        {
            return Some(header);
        }
        let description = match row {
            _ if self.status_column.is_some_and(|column| is_excluded_status(&row[column])) => {
                "preview, test or spam response"
            }
            _ if self.summary_lines.contains(&row.line) => "summary row",
            _ if self.allows_comments && first_cell.starts_with("# ") => "comment",
            _ if row.cells().all(|cell| cell.bytes().all(|byte| matches!(byte, b'-' | b':' | b',' | b';'))) => {
                "ruled line"
            }
            _ => return None,
        };
        Some(NonDataRow::Skipped(description))
    }

    fn classify_header(&self, row: &Row) -> Option<NonDataRow> {
        let may_be_name = |(first_byte, length_bit): (usize, u64)| self.header_lengths[first_byte] & length_bit != 0;
        if !row.nonempty_cells().map(fingerprint).all(may_be_name) {
            return None;
        } else if self.header.iter().enumerate().all(|(column, name)| row[column].eq_ignore_ascii_case(name)) {
            return Some(NonDataRow::Skipped("repeated header"));
        }
        let names = self.header.iter().filter(|name| !name.is_empty()).sorted();
        let is_permutation = row.nonempty_cells().map(str::to_ascii_lowercase).sorted().eq(names.cloned());
        let has_words = (0..row.cell_count()).all(|column| !row.is_number(column));
        (is_permutation && has_words).then_some(NonDataRow::ReorderedHeader)
    }
}

/// A cell's first byte in lower case, and a bit for its length.
#[inline]
fn fingerprint(cell: &str) -> (usize, u64) {
    (cell.bytes().next().unwrap_or(0).to_ascii_lowercase().into(), 1 << (cell.len() % 64))
}

/// Whether the table has Qualtrics' two names for its status column, or its other metadata.
fn has_qualtrics_columns(table: &Table) -> bool {
    ["Response Type", "ResponseSet", "StartDate", "RecordedDate"].iter().any(|name| table.find_column(name, "").is_ok())
}

/// Qualtrics exports its response types as codes or as labels.
fn is_excluded_status(status: &str) -> bool {
    match status.parse::<f64>() {
        Ok(code) => code as u32 & QUALTRICS_EXCLUDED_BITS != 0,
        Err(_) => status != "IP Address" && contains_word(&normalize_header(status), "preview|test|spam"),
    }
}

/// Whether most numbers in `summary` are the sums or means of `rows`. An item may be called `Total` too.
fn is_summary_of(summary: &Row, rows: &[Row]) -> bool {
    let is_aggregate = |column: usize| {
        let values = rows.iter().filter_map(|row| row.parse_number(column).ok()).collect_vec();
        let sum: f64 = values.iter().sum();
        let is_stated = |value: f64| {
            summary.parse_number(column).is_ok_and(|stated| (stated - value).abs() <= SUMMARY_TOLERANCE * value.abs())
        };
        is_stated(sum) || is_stated(sum / values.len() as f64)
    };
    let columns = (0..summary.cell_count()).filter(|&column| summary.is_number(column)).collect_vec();
    2 * columns.iter().filter(|&&column| is_aggregate(column)).count() > columns.len()
}

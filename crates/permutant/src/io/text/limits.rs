//! The limits on one record, in any format.

/// The longest line or CSV record.
pub const MAX_LINE_BYTES: usize = 64 << 20;
/// The longest JSON record, or object around an array of records.
pub const MAX_JSON_VALUE_BYTES: usize = 256 << 20;
/// The most cells in a row, or words on a line of a ballot format.
pub const MAX_COLUMN_COUNT: usize = 1 << 20;
/// The most levels of nested objects or structs.
pub const MAX_NESTING_DEPTH: usize = 64;

pub fn format_column_limit() -> String {
    format!("this row exceeds the limit of {MAX_COLUMN_COUNT} columns")
}

pub fn format_nesting_limit() -> String {
    format!("this record exceeds the limit of {MAX_NESTING_DEPTH} levels of nesting")
}

/// Whether `line` has more than `MAX_COLUMN_COUNT` words.
#[inline]
pub(super) fn has_too_many_words(line: &str) -> bool {
    let mut words = line.split([',', '>', '=', ' ', '\t']).filter(|word| !word.is_empty());
    line.len() > MAX_COLUMN_COUNT && words.nth(MAX_COLUMN_COUNT).is_some()
}

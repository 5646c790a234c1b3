//! Parses the numbers of voters and items that an input states.

use crate::Result;
use crate::data::{MAX_ITEM_COUNT, MAX_VOTER_COUNT};
use crate::io::text::Line;
use crate::runtime::message::quote;

/// A number of voters, or the reason that `text` is not one.
pub(super) fn parse_count(text: &str) -> Result<f64, String> {
    check_count(text.parse::<u32>().map_or_else(|_| text.trim().parse().unwrap_or(f64::NAN), f64::from), text)
}

/// `count`, which was parsed from `text`, if it is in range.
pub(super) fn check_count(count: f64, text: &str) -> Result<f64, String> {
    match count {
        0.0..=MAX_VOTER_COUNT => Ok(count),
        _ => Err(format!("invalid voter count {}: expected 0 to {MAX_VOTER_COUNT:e}", quote(text.trim()))),
    }
}

/// The number of items that a header declares, checked before anything is allocated for it.
pub(super) fn parse_item_count(text: &str, line: Line) -> Result<usize> {
    match text.parse() {
        Ok(item_count @ ..=MAX_ITEM_COUNT) => Ok(item_count),
        Ok(item_count) => Err(line.input_error(format!("{item_count} items exceed the limit of {MAX_ITEM_COUNT}"))),
        Err(_) => Err(line.input_error(format!("invalid item count {}: expected an integer", quote(text)))),
    }
}

//! What a cell's text means: a blank, a mark, a flag, a rank or a score.

use super::vocabulary::{ORDINALS, find_positions};
use crate::Result;
use crate::io::Row;
use crate::io::words::{contains_word, fold_name, is_one_of, normalize_header, normalize_name};
use crate::runtime::message::quote;

/// The rank of an entrant who has none, such as `DNF`.
pub(super) const NO_RANK: f64 = f64::NEG_INFINITY;
const BEST: &str = "best|most|highest|top|favorite|favourite";
const WORST: &str = "worst|least|lowest|last|bottom";

/// The meaning of text where an item's name is expected.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum CellKind {
    Name,
    Empty,
    /// It never names an item: `undervote`, `-`.
    Mark,
    /// A program's missing value, which could also name an item: `NA`, `null`.
    Missing,
    /// A word for a position left open, which could also name an item: `none`, `under`, `0`.
    Filler,
}

#[inline]
pub(super) fn classify_cell(cell: &str) -> CellKind {
    const MAX_LENGTH: usize = 18;
    match cell.bytes().next().map(|byte| byte.to_ascii_lowercase()) {
        None => return CellKind::Empty,
        Some(b'c'..=b'd' | b'f'..=b'h' | b'j'..=b'm' | b'p'..=b'q' | b't' | b'v'..=b'z' | b'1'..=b'9') => {
            return CellKind::Name;
        }
        // Full-width letters.
        Some(0xEF)
            if let text = normalize_name(cell)
                && text.is_ascii()
                && !text.is_empty() =>
        {
            return classify_cell(&text);
        }
        _ if cell.len() > MAX_LENGTH => return CellKind::Name,
        _ => {}
    }
    match cell {
        "undervote" | "overvote" | "-" | "--" | "---" | "–" | "—" | "#N/A" | "#NULL!" => return CellKind::Mark,
        "0" | "0.0" | "?" | "." | "*" | "-1" | "-9" | "-99" | "-999" => return CellKind::Filler,
        // A given name, and sodium.
        "Nan" | "Na" => return CellKind::Name,
        _ => {}
    }
    let mut letters = [0; MAX_LENGTH];
    let mut length = 0;
    for byte in cell.bytes().filter(|byte| {
        !matches!(byte, b' ' | b'-' | b'_' | b'.' | b'/' | b'$' | b'(' | b')' | b'[' | b']' | b'<' | b'>')
    }) {
        letters[length] = byte.to_ascii_lowercase();
        length += 1;
    }
    match &letters[..length] {
        b"undervote" | b"overvote" | b"undervoted" | b"overvoted" | b"skipped" => CellKind::Mark,
        b"blank" if cell.starts_with(['(', '[']) => CellKind::Mark,
        b"na" | b"nan" | b"null" | b"noopinion" => CellKind::Missing,
        b"none" | b"nil" | b"blank" | b"empty" | b"nobody" | b"noone" | b"nochoice" | b"noanswer" | b"nopreference"
        | b"noselection" | b"novote" | b"notranked" | b"unranked" | b"abstain" | b"abstained" | b"under" | b"over"
        | b"skip" | b"invalid" | b"spoiled" | b"spoilt" | b"exhausted" | b"redacted" => CellKind::Filler,
        _ => CellKind::Name,
    }
}

/// Whether a cell has no value.
#[inline]
pub(super) fn is_blank(cell: &str) -> bool {
    match cell.bytes().next() {
        Some(b'n' | b'N' | b'<') => classify_cell(cell) == CellKind::Missing,
        _ => matches!(cell, "" | "-" | "--" | "---" | "–" | "—" | "#N/A" | "#NULL!"),
    }
}

/// Whether a cell is written as a number, and not as a word such as `Infinity`.
pub(super) fn has_number(row: &Row, column: usize) -> bool {
    row[column].contains(char::is_numeric) && row.is_number(column)
}

/// Whether a cell says that an entrant or item has no rank.
pub(super) fn is_unranked_word(cell: &str) -> bool {
    const WORDS: &str = "dnf|dns|dnq|dnp|dnpq|dsq|dq|nc|nr|ret|retired|wd|withdrawn|withdrew|disqualified|\
        did not finish|did not start|did not qualify|not classified|unranked|not ranked|no rank|none|skipped|undervote";
    cell == "." || (cell.len() < 20 && is_one_of(&normalize_header(cell), WORDS))
}

/// A Boolean in any common spelling.
#[inline]
pub(super) fn parse_flag(cell: &str) -> Option<bool> {
    let is_any = |words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    match cell {
        "1" => Some(true),
        "0" => Some(false),
        _ if is_any(&["true", "yes", "t", "y"]) => Some(true),
        _ if is_any(&["false", "no", "f", "n"]) => Some(false),
        _ => cell.parse().ok().filter(|number| [0.0, 1.0].contains(number)).map(|number| number == 1.0),
    }
}

/// The rank in a cell such as `2nd choice`.
pub(super) fn parse_worded_rank(cell: &str) -> Option<f64> {
    let short = Some(cell).filter(|cell| cell.len() < 48)?;
    let mention = *find_positions(&normalize_header(short)).first()?;
    (mention.start == 0).then_some(mention.position.into())
}

/// The number in a cell such as `1 (best)`, `5 - least important`, `#2`, `T3` or `=3`.
pub(super) fn parse_labeled_number(cell: &str) -> Option<f64> {
    let digits = cell.trim_start_matches(['#', '=']).trim_end_matches('=');
    let (number, label) = digits.split_at(digits.find(|c: char| !c.is_ascii_digit()).unwrap_or(digits.len()));
    let is_scale_label = || {
        let key = normalize_header(label);
        label.starts_with([' ', '(', '-', ':'])
            && [BEST, WORST, ORDINALS].iter().any(|words| contains_word(&key, words))
    };
    number.parse().ok().filter(|_| label.is_empty() || (label.len() < 48 && is_scale_label()))
}

/// Whether `text`, such as `1 (worst)` or `Rank these, 5 = best`, says that a higher number is better.
pub(super) fn states_reversed_scale(text: &str) -> bool {
    let key = normalize_header(text);
    let words: Vec<&str> = key.split(' ').filter(|word| !is_one_of(word, "is|being|as|for|the|your|means")).collect();
    // In `your 3 best` and `pick the 1 worst`, the number is a count.
    let is_legend = text.contains(['=', '(']) || key.contains(" being ") || text.starts_with(char::is_numeric);
    is_legend
        && words.array_windows().enumerate().any(|(index, [number, label])| match number.parse::<u32>() {
            Ok(1) => is_one_of(label, WORST),
            Ok(2..) => is_one_of(label, BEST) && (index == 0 || text.replace(' ', "").contains(&format!("{number}="))),
            _ => false,
        })
}

/// The rank in a cell, unless it is blank. Other text is an error.
#[inline]
pub(super) fn parse_rank(row: &Row, column: usize) -> Result<Option<f64>> {
    parse_value(row, column, |cell| {
        // `T3` is a tie for third.
        let tied = || cell.strip_prefix('T')?.trim_start_matches('-').parse::<u32>().ok().map(f64::from);
        parse_labeled_number(cell).or_else(tied).or_else(|| is_unranked_word(cell).then_some(NO_RANK))
    })
}

/// The score in a cell, unless it is blank. Other text is an error.
#[inline]
pub(super) fn parse_score(row: &Row, column: usize) -> Result<Option<f64>> {
    parse_value(row, column, |cell| parse_labeled_number(cell).or_else(|| parse_boolean(cell).map(f64::from)))
}

/// `true` or `false`, in any letter case.
pub(super) fn parse_boolean(cell: &str) -> Option<bool> {
    parse_flag(cell).filter(|_| cell.len() > 3 && cell.starts_with(char::is_alphabetic))
}

#[inline]
fn parse_value(row: &Row, column: usize, parse_word: impl Fn(&str) -> Option<f64>) -> Result<Option<f64>> {
    let cell = &row[column];
    match cell.as_bytes() {
        [digit @ b'0'..=b'9'] => Ok(Some((digit - b'0').into())),
        _ if is_blank(cell) => Ok(None),
        _ => match row.parse_number(column) {
            Ok(number) if !number.is_nan() => Ok(Some(number)),
            Err(ambiguity) if row.is_number(column) => Err(ambiguity),
            _ if is_blank(&fold_name(cell)) => Ok(None),
            _ => parse_worded_rank(cell).or_else(|| parse_word(cell)).map(Some).ok_or_else(|| {
                let number = column + 1;
                row.input_error(format!(
                    "invalid value {} in column {number}: expected a number or a blank",
                    quote(cell)
                ))
            }),
        },
    }
}

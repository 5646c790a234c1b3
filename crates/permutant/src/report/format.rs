//! Names, numbers and phrases for sentences and tables.

use std::borrow::Cow;

use itertools::Itertools;

use crate::data::Reading;
use crate::render_options;
use crate::sampler::Diagnostics;

/// Whether a character moves the cursor, starts an escape sequence, or reorders the surrounding text.
pub(super) fn is_control(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with its control characters and bidirectional controls escaped, as in `\n` and `\u{202e}`.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    let escape = |character: char| match is_control(character) {
        true => character.escape_default().to_string(),
        false => character.into(),
    };
    if text.contains(is_control) { text.chars().map(escape).collect() } else { text.into() }
}

/// `message` with the options that it mentions spelled as flags.
pub(super) fn render_flags(message: &str) -> String {
    render_options(message, |option| option.to_string())
}

/// A user's name for something, escaped and truncated.
pub(super) fn format_name(name: &str) -> String {
    const MAX_LENGTH: usize = 120;
    match name.char_indices().nth(MAX_LENGTH) {
        Some((end, _)) => format!("{}…", escape_controls(&name[..end])),
        None => escape_controls(name).into(),
    }
}

/// "A, B and C", or the first few names and the number of the others.
pub(super) fn format_names(names: &[impl AsRef<str>]) -> String {
    const MAX_COUNT: usize = 10;
    let join_first = |count| names.iter().take(count).map(|name| format_name(name.as_ref())).join(", ");
    match names {
        [] | [_] => join_first(1),
        _ if names.len() > MAX_COUNT => {
            let listed_count = MAX_COUNT - 2;
            format!("{} and {} more", join_first(listed_count), format_number((names.len() - listed_count) as f64))
        }
        [.., last] => format!("{} and {}", join_first(names.len() - 1), format_name(last.as_ref())),
    }
}

/// A number with thousands separators and up to two decimals.
pub(super) fn format_number(value: f64) -> String {
    if value.is_nan() || value.abs() >= 1e15 {
        return format!("{value:.3e}");
    }
    let digits = format!("{:.2}", value.abs());
    let (integer, fraction) = digits.split_at(digits.len() - 3);
    let integer = integer.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",");
    let sign = if value <= -0.005 { "-" } else { "" };
    format!("{sign}{integer}{}", fraction.trim_end_matches('0').trim_end_matches('.'))
}

/// "1 voter", or "1,200 voters".
pub(super) fn format_count(count: f64, noun: &str) -> String {
    let count = format_number(count);
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// A small positive number with `digit_count` significant digits.
pub(super) fn format_significant(value: f64, digit_count: usize) -> String {
    match value {
        0.0 => "0".into(),
        1e-4..10.0 => format!("{value:.*}", (digit_count as f64 - 1.0 - value.log10().floor()) as usize),
        _ => format!("{value:.*e}", digit_count - 1),
    }
}

/// "90%" for a `level` of 0.9.
pub(super) fn format_level(level: f64) -> String {
    format!("{}%", (level * 1e8).round() / 1e6)
}

/// The sentence that says what was read. `dimensions` is such as "5 items and 12 voters".
pub(super) fn format_input_summary(dimensions: &str, read: Option<&Reading>) -> String {
    match read {
        Some(read) => format!("Read {dimensions} from {}.", escape_controls(&read.to_string())),
        None => format!("There are {dimensions}."),
    }
}

/// The verdict of a run that did not converge.
pub(super) fn format_no_decision(diagnostics: &Diagnostics) -> String {
    let failure = diagnostics.failure.as_deref().unwrap_or_default();
    format!("There is no decision, since the sampler did not converge: {}.", render_flags(failure))
}

/// "sampled by `sampler` in 8 chains (…)".
pub(super) fn format_sampling_summary(sampler: &str, diagnostics: &Diagnostics, error: f64) -> String {
    let chains = diagnostics.chains.map_or_default(|chain_count| format!(" in {chain_count} chains"));
    let ess = diagnostics.ess.map_or_default(|ess| format!("{} effective draws, ", format_number(ess.round())));
    format!("sampled by {sampler}{chains} ({ess}{})", format_standard_error(error))
}

pub(super) fn format_standard_error(error: f64) -> String {
    format!("standard error at most {}", format_significant(error.max(1e-4), 2).trim_end_matches('0'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_lists_are_formatted_for_sentences() {
        let numbers = [0.0, 100.0, 1234567.5, 999.999, -1200.5, -0.001].map(format_number);
        assert_eq!(numbers, ["0", "100", "1,234,567.5", "1,000", "-1,200.5", "0"]);
        assert_eq!([0.61234, 0.00123, 1e-7].map(|value| format_significant(value, 2)), ["0.61", "0.0012", "1.0e-7"]);
        assert_eq!([0.9, 0.57, 0.9999].map(format_level), ["90%", "57%", "99.99%"]);
        assert_eq!([format_names(&["A"]), format_names(&["A", "B", "C"])], ["A", "A, B and C"]);
        assert_eq!(format_names(&["A"; 11]), "A, A, A, A, A, A, A, A and 3 more");
    }

    #[test]
    fn only_control_characters_are_escaped() {
        assert_eq!(escape_controls("é\x1b[2J\u{9b}\u{202e}\n東"), r"é\u{1b}[2J\u{9b}\u{202e}\n東");
    }
}

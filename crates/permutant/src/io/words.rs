//! Users' text, normalised for comparison.

use std::borrow::Cow;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

/// The key by which typed names are compared: [`normalize_name`] with case folding.
pub(crate) fn fold_name(name: &str) -> String {
    normalize_name(&match name.is_ascii() {
        true => name.to_ascii_lowercase(),
        false => caseless::default_case_fold_str(&name.nfkd().collect::<String>()),
    })
}

/// `name` in Unicode form NFKC, without redundant whitespace or a trailing period.
pub(crate) fn normalize_name(name: &str) -> String {
    let name: Cow<str> = if name.is_ascii() { name.into() } else { name.nfkc().collect::<String>().into() };
    // A data frame turns the ID 7 into 7.0 in a column with gaps.
    let integer = name.strip_suffix(".0").filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
    integer.unwrap_or(&name).trim_end().trim_end_matches('.').split_whitespace().join(" ")
}

/// A column's name as lower-case words: `ResponseId` is `response id`, and `player1` is `player 1`.
pub(crate) fn normalize_header(name: &str) -> String {
    let mut spaced = String::new();
    for (previous, character) in " ".chars().chain(name.chars()).tuple_windows() {
        if (previous.is_lowercase() && character.is_uppercase()) || previous.is_numeric() != character.is_numeric() {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphanumeric() { character } else { ' ' });
    }
    fold_name(&spaced)
}

/// Whether `word` is one of the `|`-separated `words`.
pub(crate) fn is_one_of(word: &str, words: &str) -> bool {
    words.split('|').contains(&word)
}

/// Whether any word of a normalised header is one of the `|`-separated `words`.
pub(crate) fn contains_word(key: &str, words: &str) -> bool {
    key.split(' ').any(|word| is_one_of(word, words))
}

/// Whether `label` names a spreadsheet's row or column of sums or means.
pub(crate) fn is_summary_label(label: &str) -> bool {
    is_one_of(
        &normalize_header(label),
        "total|totals|grand total|sum|average|avg|mean|summe|gesamt|somme|suma|totale|totaal",
    )
}

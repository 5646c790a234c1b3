//! The candidates' names in a BLT file.
//!
//! Droop reads quoted strings, on any number of lines. Scottish councils write one candidate a line: unquoted, with the
//! party in quotes of its own, quoted again as a CSV cell, or as a PrefLib comment.

use itertools::Itertools;

use super::tokens::Tokenizer;
use crate::runtime::message::quote_list;
use crate::{Error, Result};

/// The title, the source and a comment may follow the names.
const MAX_TRAILING_COUNT: usize = 3;

pub(super) fn read_names(tokens: &mut Tokenizer, candidate_count: usize) -> Result<Vec<String>> {
    let mut lines = vec![split_strings(tokens.line_remainder())];
    let mut commented_names = vec![];
    while let Some(line) = tokens.text.next_line()? {
        let prefix = format!("# ALTERNATIVE NAME {}:", commented_names.len() + 1);
        commented_names.extend(line.text.strip_prefix(&prefix).map(|name| name.trim().to_owned()));
        lines.push(split_strings(&tokens.comments.strip(line.text)));
    }
    lines.retain(|strings| !strings.is_empty());
    if commented_names.len() == candidate_count {
        return Ok(commented_names);
    }
    let reject = |message: String| Err(Error::input(&tokens.text.name, None, message));
    let string_count: usize = lines.iter().map(Vec::len).sum();
    if string_count < candidate_count {
        return reject(format!("found {string_count} names for {candidate_count} candidates; is the file truncated?"));
    }
    // Whether the lines can be candidates, each perhaps with a party.
    let candidate_lines = lines.get(..candidate_count).filter(|lines| lines.iter().all(|strings| strings.len() <= 2));
    let fits_flat = string_count <= candidate_count + MAX_TRAILING_COUNT;
    match candidate_lines {
        Some(lines) if !fits_flat || lines.iter().map(Vec::len).all_equal() => {
            Ok(lines.iter().map(|strings| strings.join(", ")).collect())
        }
        Some(candidate_lines) if lines.len() > candidate_count => {
            let strings = quote_list(candidate_lines.iter().find(|strings| strings.len() > 1).into_iter().flatten());
            reject(format!("{strings} could be two candidates, or one with a party; write one quoted name a line"))
        }
        _ => Ok(lines.into_iter().flatten().take(candidate_count).collect()),
    }
}

/// The quoted strings on a line, or the whole line if it is unquoted.
fn split_strings(line: &str) -> Vec<String> {
    let line = line.trim();
    let Some(inside) = line.strip_prefix('"').and_then(|remainder| remainder.strip_suffix('"')) else {
        return (!line.is_empty()).then(|| line.to_owned()).into_iter().collect();
    };
    if inside.split("\"\"").all(|part| !part.contains('"')) {
        let cell = inside.replace("\"\"", "\"");
        return if cell.starts_with('"') { split_strings(&cell) } else { vec![cell.trim().into()] };
    }
    // A string ends where a quote, whitespace and another quote follow each other.
    let parts = inside.split('"').collect_vec();
    let is_gap = |index: usize| {
        (1..parts.len() - 1).contains(&index) && !parts[index].is_empty() && parts[index].trim().is_empty()
    };
    let indexes = (0..parts.len()).collect_vec();
    let strings = indexes.split(|&index| is_gap(index));
    strings.map(|indexes| indexes.iter().map(|&index| parts[index]).join("\"").trim().to_owned()).collect()
}

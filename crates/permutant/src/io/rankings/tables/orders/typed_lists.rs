//! Checks lists for the counts, labels and numbering that people type around the names.

use foldhash::HashSet;
use itertools::Itertools;

use crate::io::Row;
use crate::io::rankings::options::Format;
use crate::io::rankings::tables::rejection::{Rejection, TableResult};
use crate::io::rankings::tables::schema::TableSchema;
use crate::io::rankings::tables::vocabulary::is_column_name;
use crate::io::words::is_one_of;
use crate::runtime::message::quote;

/// A sampled row with its names.
pub(super) type SampledOrder<'a> = (&'a Row, Vec<&'a str>);

/// The error for a column of numbers beside orders.
pub(super) fn reject_unnamed_numbers(schema: &TableSchema, column: usize) -> Rejection {
    let rejection = schema.reject(format!("the numbers in {} could be counts or IDs", schema.quote_columns([column])));
    rejection.with_suggestions([schema.suggest_count(column), schema.suggest_without("it does not", column)])
}

/// Rejects names such as `A > B` and `B > A`, which are more likely whole orders.
pub(super) fn check_verbatim_lists(schema: &TableSchema, orders: &[SampledOrder]) -> TableResult<()> {
    let sort_parts = |name: &&str| name.split(['>', ';']).map(|part| part.trim().to_owned()).sorted().collect_vec();
    let names = orders.iter().flat_map(|(_, names)| names).copied().unique();
    match names.filter(|name| name.contains(['>', ';'])).duplicates_by(sort_parts).next() {
        Some(name) => {
            let message =
                format!("{} could be one name or a whole order; give each item a cell of its own", quote(name));
            let suggestion = schema.suggest("it is one name", |options| options.format = Some(Format::Orders));
            Err(schema.reject(message).with_suggestions([suggestion]))
        }
        None => Ok(()),
    }
}

pub(super) fn check_typed_lists(schema: &TableSchema, orders: &[SampledOrder]) -> TableResult<()> {
    let leading: HashSet<&str> = orders.iter().flat_map(|(_, names)| names.iter().rev().skip(1)).copied().collect();
    if schema.table.separator() == Some(b'>') && !leading.is_empty() && leading.iter().all(|name| name.ends_with('-')) {
        return Err(schema.reject("the names are joined by ->; write A > B"));
    }
    let known: HashSet<&str> = orders.iter().flat_map(|(_, names)| names).copied().collect();
    let starts_with_position = |(name, position): (&&str, u32)| {
        name.split_once(['.', ')'])
            .is_some_and(|(number, text)| number.parse() == Ok(position) && text.starts_with(' '))
    };
    // If the same item always comes last, it never occurs without its count.
    let ends_with_count = |name: &&str| strip_count_suffix(name).is_some();
    let are_all_counted = orders.iter().all(|(_, names)| names.last().is_some_and(ends_with_count))
        && !leading.iter().any(ends_with_count)
        && orders.len() > 1;
    // A count, a name or a time after each order makes its last item look like a new one.
    let has_trailer = |name: &str| {
        let mut boundaries = name.char_indices().filter(|(_, character)| !character.is_alphanumeric());
        !leading.contains(name) && boundaries.any(|(offset, _)| leading.contains(&name[..offset]))
    };
    let trailers = orders.iter().filter_map(|(_, names)| names.last()).filter(|name| has_trailer(name)).collect_vec();
    let have_most_trailers = 2 * trailers.len() > orders.len() && !trailers.iter().all_equal();
    let compared: HashSet<&str> =
        orders.iter().filter(|(_, names)| names.len() > 1).flat_map(|(_, names)| names).copied().collect();
    let is_header =
        |(_, names): &&SampledOrder| matches!(names[..], [name] if !compared.contains(name) && is_column_name(name));
    if let Some((row, names)) = orders.iter().find(is_header) {
        return Err(row
            .input_error(format!("{} looks like a header, not an item; remove the line", quote(names[0])))
            .into());
    }
    for (row, names) in orders {
        let is_decorated = |&(position, name): &(usize, &&str)| {
            let is_last = position + 1 == names.len();
            (is_last && (are_all_counted || (have_most_trailers && has_trailer(name))))
                || is_decorated_name(name, position == 0, is_last && !leading.contains(*name), &known)
        };
        let message = match names.iter().enumerate().find(is_decorated) {
            _ if names.len() > 1 && names.iter().zip(1..).all(starts_with_position) => {
                "the names are numbered with their positions; write A > B".into()
            }
            Some((_, name)) => format!(
                "{} joins an item to other text; use one separator, write a tie as A = B, and a count of \
                 voters as 3: A > B",
                quote(name)
            ),
            None => continue,
        };
        return Err(row.input_error(message).into());
    }
    Ok(())
}

/// `name` without a count such as `x3`, `* 3`, `(3)`, `[3]` or `- 3 votes` at its end.
fn strip_count_suffix(name: &str) -> Option<&str> {
    let text = name.trim_end_matches([')', ']']);
    let (text, has_noun) = match text.rsplit_once(' ') {
        Some((text, noun)) if is_one_of(noun, "vote|votes|voter|voters|ballots|times|people") => (text, true),
        _ => text.strip_suffix(['x', '×']).map_or((text, false), |text| (text, true)),
    };
    let stem = text.trim_end_matches(|c: char| c.is_ascii_digit());
    let marked = stem.trim_end().strip_suffix(['*', '×', '(', '[', ':']);
    let marked = marked.or_else(|| [" x", " X", "(x", "n="].iter().find_map(|mark| stem.trim_end().strip_suffix(mark)));
    let stem_without_mark = marked.or(stem.strip_suffix(' ').filter(|_| has_noun))?;
    (stem.len() < text.len()).then_some(stem_without_mark.trim_end_matches([' ', '-', '(', ',']))
}

/// Whether `name` is a `known` one with other text: `A;B` anywhere; `Ann: A`, `3 A` or `- A` if it `is_first`; `A x3`,
/// `A, 3` or `A # late` if it `is_only_last`.
fn is_decorated_name(name: &str, is_first: bool, is_only_last: bool, known: &HashSet<&str>) -> bool {
    let is_known = |part: &str| known.contains(part.trim());
    let is_count = |word: &str| word.trim_matches(['x', '×', '*', '.', ')', '(', ' ']).parse::<u64>().is_ok();
    let is_prefix = |word: &str| is_count(word) || matches!(word, "-" | "*" | "•");
    let separators = name.match_indices([',', ';', '\t', ':', '>', '<', '~', '#', '|']);
    let joins_known_name = separators.into_iter().any(|(offset, separator)| {
        let before = &name[..offset];
        let after = &name[offset + 1..];
        let is_trailer = is_only_last && (is_count(after) || (separator == "#" && before.ends_with(' ')));
        (is_known(after) && (is_first || is_known(before))) || (is_known(before) && is_trailer)
    });
    let has_prefix = |(prefix, text): (&str, &str)| is_prefix(prefix) && is_known(text.trim_start_matches("x "));
    joins_known_name
        || (is_only_last && strip_count_suffix(name).is_some_and(is_known))
        || (is_first && name.split_once(' ').is_some_and(has_prefix))
}

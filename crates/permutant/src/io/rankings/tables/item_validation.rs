//! Checks a table's result as a whole, for names that are not items and for ballots that are not ballots.

use foldhash::HashSet;
use itertools::Itertools;

use super::rejection::{Rejection, Suggestion, TableResult};
use super::vocabulary::is_column_name;
use crate::io::Table;
use crate::io::rankings::collector::BallotCollector;
use crate::io::rankings::dataset_builder::DatasetBuilder;
use crate::io::rankings::options::{Format, ReadOptions};
use crate::io::words::{fold_name, is_one_of, normalize_header};
use crate::runtime::message::{quote, quote_list};
use crate::{Error, Result};

/// An item is frequent if it is named so many times.
const MIN_FREQUENT_COUNT: u64 = 3;

/// Rejects HTML or XML, whose `>` would be read as a preference.
pub(super) fn reject_markup(table: &Table) -> Result<()> {
    let rows = table.sample_rows();
    let starts_with_tag = |cell: &str| {
        cell.strip_prefix('<')
            .is_some_and(|tag| tag.starts_with(|c: char| c.is_ascii_alphabetic() || "/?!".contains(c)))
    };
    let is_markup_only =
        |cell: &str| cell.contains("</") || cell.starts_with("<?") || cell.starts_with("<!") || cell.ends_with('/');
    let tag_count = rows.iter().filter(|row| starts_with_tag(&row[0])).count();
    let has_tags = 2 * tag_count > rows.len() || (tag_count > 0 && starts_with_tag(&rows[0][0]));
    match table.separator().is_some() && has_tags && rows.iter().flat_map(|row| row.cells()).any(is_markup_only) {
        true => Err(table.input_error("this is HTML or XML markup: expected a table; export it as CSV")),
        false => Ok(()),
    }
}

/// An item's spelling that this file introduced.
struct NewName<'a> {
    text: &'a str,
    line: usize,
    use_count: u64,
}

/// Checks the items of a layout whose cells are names, unless `--format` vouches for them.
pub(super) fn validate_items(
    table: &Table,
    format: &str,
    options: &ReadOptions,
    builder: &DatasetBuilder,
) -> TableResult<()> {
    let is_list = matches!(format, "choices" | "orders");
    if options.format.is_some()
        || !(is_list || format == "pairs")
        || (table.has_list_rows() && table.header().is_empty())
    {
        return Ok(());
    }
    for collector in builder.current_collectors() {
        let use_counts = collector.names.count_uses();
        let names = collector.names.spellings().filter_map(|(text, item)| {
            Some(NewName { text, line: *collector.first_seen_lines.get(item)?, use_count: use_counts[item] })
        });
        let names = names.filter(|name| name.line > 0).collect_vec();
        if let Some((line, message)) =
            find_second_header(table, &names).or_else(|| find_footer(collector, &names).filter(|_| is_list))
        {
            return Err(Error::input(table.name(), line, message).into());
        }
        let error = match find_joined_names(collector, &names).filter(|_| is_list) {
            Some((line, message)) => Error::input(table.name(), line, message),
            None if is_list && options.table.by.is_none() && has_disjoint_ballots(collector, &use_counts) => {
                table.input_error("the rows share almost no names, so they do not look like rankings of the same items")
            }
            None => continue,
        };
        let suggestion =
            Suggestion::new(options, "these are all items", |options| options.format = Some(Format::Orders));
        return Err(Rejection::from(error).with_suggestions([suggestion]));
    }
    Ok(())
}

/// A line whose rare names are names of columns, or a first row that shares no name with the frequent others.
fn find_second_header(table: &Table, names: &[NewName]) -> Option<(usize, String)> {
    let max_use_count = names.iter().map(|name| name.use_count).max().filter(|&count| count >= MIN_FREQUENT_COUNT)?;
    let header: HashSet<String> = table.header().iter().map(|name| normalize_header(name)).collect();
    let lines = names.chunk_by(|a, b| a.line == b.line).collect_vec();
    let is_rare = |name: &&NewName| name.use_count <= 1 + max_use_count / 20;
    let is_header_like = |line: &[NewName]| {
        let is_known = |name: &&NewName| is_column_name(name.text) || header.contains(&normalize_header(name.text));
        line.len() > 1 && line.iter().filter(is_rare).filter(is_known).nth(1).is_some()
    };
    let [first_line, later_lines @ ..] = &lines[..] else { return None };
    let later_names = later_lines.iter().copied().flatten().collect_vec();
    let recurring_count = later_names.iter().filter(|name| name.use_count > 1).count();
    let is_first_isolated = first_line.len() > 1
        && first_line.iter().all(|name| name.use_count == 1)
        && table.sample_rows().first().is_some_and(|row| row.line == first_line[0].line)
        && 10 * recurring_count >= 9 * later_names.len();
    let line = if is_first_isolated { first_line } else { lines.iter().find(|line| is_header_like(line))? };
    let quoted = quote_list(line.iter().map(|name| name.text));
    Some((
        line[0].line,
        format!("{quoted} look like a second header, since hardly any other row has them; remove the line"),
    ))
}

fn find_joined_names(collector: &BallotCollector, names: &[NewName]) -> Option<(usize, String)> {
    const SEPARATORS: [char; 5] = ['|', '=', ';', '/', ','];
    let candidates = names.iter().filter(|name| name.text.contains(SEPARATORS)).collect_vec();
    let spellings = collector.names.spellings().take_while(|_| !candidates.is_empty());
    let known: HashSet<String> = spellings.map(|(text, _)| fold_name(text)).collect();
    let is_known = |part: &str| known.contains(&fold_name(part));
    let joined = candidates.iter().find(|name| {
        // `Paris, Texas` may be an item beside `Paris` and `Texas`, but then it is not rare.
        let separators = if name.use_count < MIN_FREQUENT_COUNT { &SEPARATORS[..] } else { &SEPARATORS[..4] };
        separators.iter().filter(|&&separator| name.text.contains(separator)).any(|&separator| match separator {
            '|' | '=' => name.text.split(separator).any(is_known),
            _ => name.text.split(separator).all(is_known),
        })
    })?;
    let message =
        format!("{} joins an item to other text; write A = B for a tie, or A|B for an overvote", quote(joined.text));
    Some((joined.line, message))
}

/// A remark on the last lines, which list no item from above.
fn find_footer(collector: &BallotCollector, names: &[NewName]) -> Option<(usize, String)> {
    let last_line = collector.last_line_with_known_item?;
    let is_number = |name: &NewName| name.text.parse::<f64>().is_ok();
    let is_stray_number = |name: &NewName| is_number(name) && !is_number(&names[0]);
    let footer = names.iter().find(|name| name.line > last_line && (is_remark(name.text) || is_stray_number(name)))?;
    Some((footer.line, format!("{} looks like a footer; remove the line", quote(footer.text))))
}

/// Whether `text` reads like `Source: poll`, `12 responses` or a sentence.
fn is_remark(text: &str) -> bool {
    const OPENINGS: &str = "total|totals|sum|count|source|note|end|exported|generated|prepared|page|thanks|thank";
    let folded = fold_name(text);
    let words = folded.split(' ').collect_vec();
    let has_date = words.len() > 2 && text.contains(|c: char| c.is_ascii_digit());
    let starts_with_count = words.len() > 1 && words[0].parse::<u64>().is_ok();
    words.len() > 3 || has_date || starts_with_count || is_one_of(words[0], OPENINGS) || text.contains([':', '=', '©'])
}

/// Whether fewer than half of three or more ballots can share an item with another.
fn has_disjoint_ballots(collector: &BallotCollector, use_counts: &[u64]) -> bool {
    let ballot_count = collector.records.record_count() as f64 - collector.irregularities.blank_ballot_count;
    let shared_count: u64 = use_counts.iter().filter(|&&count| count > 1).sum();
    ballot_count >= 3.0 && 2.0 * (shared_count as f64) < ballot_count
}

//! PrefLib files: `3: 1,{2,4},3` under `# KEY: value` lines, or `3,1,{2,4},3` in the format from before 2022.

mod header;
mod order;
mod writer;

use itertools::Itertools;
pub use writer::write_preflib;

use self::header::{Header, NAME_KEY, has_legacy_header, parse_metadata};
use self::order::{rank_order, split_at_byte};
use super::counts::parse_count;
use super::dataset_builder::DatasetBuilder;
use super::options::ReadOptions;
use crate::io::text::Text;
use crate::runtime::message::quote;
use crate::{Error, Result, Unranked};

/// Whether the text declares its items as PrefLib does, or starts with counted orders of numbers.
pub(super) fn detect(text: &Text) -> bool {
    let is_comment = |line: &&str| line.starts_with('#');
    let declares_items =
        |line| parse_metadata(line).is_some_and(|(key, _)| key == "NUMBER ALTERNATIVES" || key.starts_with(NAME_KEY));
    if text.peek_lines().take_while(is_comment).any(declares_items) || has_legacy_header(text) {
        return true;
    }
    let is_numeric = |text: &str| !text.is_empty() && text.bytes().all(|byte| b"0123456789,{} ".contains(&byte));
    let lines = text.peek_lines().filter(|line| !is_comment(line)).take(50);
    let ballots: Vec<_> = lines.map(|line| line.split_once(':')).collect::<Option<_>>().unwrap_or_default();
    // A row that starts with a time of day, such as `9:15,2,1`, has the same form.
    let is_time =
        |order: &str| order.split(',').next().is_some_and(|minutes| minutes.len() == 2 && !minutes.contains(' '));
    ballots.iter().all(|(count, order)| is_numeric(count) && is_numeric(order))
        && ballots.iter().any(|(_, order)| !is_time(order))
}

/// Rejects a text of `count: order` lines whose counts are consecutive, as the numbers of lines or voters are.
pub(super) fn check_counts_are_not_labels(text: &Text, format: &str) -> Result<()> {
    let lines = text.peek_lines().filter(|line| !line.starts_with('#') || line.contains("ALTERNATIVE"));
    let counts = lines.map(|line| line.split_once(':')?.0.trim().parse::<u32>().ok().map(u64::from));
    let counts: Vec<u64> = counts.take(1000).collect::<Option<_>>().unwrap_or_default();
    if counts.len() < 3 || !counts.array_windows().all(|[first, second]| first + 1 == *second) {
        return Ok(());
    }
    let message = format!(
        "the numbers before the colons ({}, ...) could label the lines or count voters; remove them, or if they are \
         counts, use `--format {format}`",
        counts[..3].iter().format(", ")
    );
    Err(Error::input(&text.name, None, message))
}

pub(super) fn read(mut text: Text, options: &ReadOptions, builder: &mut DatasetBuilder) -> Result<()> {
    if options.format.is_none() {
        check_counts_are_not_labels(&text, "preflib")?;
    }
    let is_legacy = has_legacy_header(&text);
    let mut header = if is_legacy { Header::read_legacy(&mut text)? } else { Header::default() };
    let file = text.name.clone();
    let mut items = None;
    let mut total = 0.0;
    while let Some(line) = text.next_line()? {
        if line.text.starts_with('#') {
            header.add_metadata(line, items.is_some())?;
            continue;
        }
        let items = match &mut items {
            Some(items) => items,
            None => {
                builder.begin_file(&file, "preflib", header.pairwise_voter_count.map(|_| Unranked::Unseen), false)?;
                items.insert(header.declare_items(&file, builder.ungrouped_collector_mut())?)
            }
        };
        let parts =
            split_at_byte(line.text, if is_legacy { b',' } else { b':' }).or(is_legacy.then_some((line.text, "")));
        let invalid = || line.input_error(format!("invalid ballot {}: expected the form 3: 1,2", quote(line.text)));
        let (count, order) = parts.ok_or_else(invalid)?;
        let count = parse_count(count).map_err(|message| line.input_error(message))?;
        let collector = builder.ungrouped_collector_mut();
        rank_order(order, line, items, collector)?;
        collector.add_ballot(count, line.number)?;
        total += count;
    }
    if let Some(declared) = header.total_count.filter(|declared| (declared - total).abs() > 1e-9 * declared) {
        let message = format!(
            "the header declares {declared} voters, but the ballots add up to {total}; if the file is not truncated, \
             correct the header"
        );
        return Err(Error::input(&file, None, message));
    }
    if items.is_none() {
        return Err(Error::input(&file, None, "there are no ballots"));
    }
    if let Some(voter_count) = header.pairwise_voter_count {
        builder.ungrouped_collector_mut().add_total_voter_count(voter_count - total);
    }
    builder.notes.append(&mut text.notes);
    Ok(())
}

//! What a PrefLib file declares before its ballots.

use std::borrow::Cow;

use itertools::Itertools;

use super::order::{ItemsByNumber, split_at_byte};
use crate::io::rankings::collector::BallotCollector;
use crate::io::rankings::counts::{parse_count, parse_item_count};
use crate::io::text::{Line, Text, trim};
use crate::runtime::message::quote;
use crate::{Error, Result};

pub(super) const NAME_KEY: &str = "ALTERNATIVE NAME";
const MAX_ITEM_NUMBER: usize = 9_999_999;

#[derive(Default)]
pub(super) struct Header {
    /// Each item's number and name.
    names: Vec<(usize, String)>,
    item_count: Option<usize>,
    /// The sum of the ballots' counts.
    pub total_count: Option<f64>,
    /// The number of voters, if the lines are pairwise totals.
    pub pairwise_voter_count: Option<f64>,
}

/// The key, in upper case, and the value of a `# KEY: value` line.
pub(super) fn parse_metadata(line: &str) -> Option<(Cow<'_, str>, &str)> {
    let (key, value) = split_at_byte(line.strip_prefix('#')?, b':')?;
    let key = trim(key);
    let has_lowercase = key.bytes().any(|byte| byte.is_ascii_lowercase());
    Some((if has_lowercase { key.to_ascii_uppercase().into() } else { key.into() }, trim(value)))
}

/// Whether the text starts with a number of items, and then their numbered names.
pub(super) fn has_legacy_header(text: &Text) -> bool {
    let mut lines = text.peek_lines();
    let Some(Ok(item_count @ 1..)) = lines.next().map(str::parse::<usize>) else { return false };
    let checked_count = item_count.min(3);
    let numbers =
        lines.take(checked_count).map(|line| line.split_once(',')?.0.trim().parse::<u32>().ok()).collect_vec();
    (0..2).any(|first| numbers.iter().copied().eq((first..).map(Some).take(checked_count)))
}

impl Header {
    pub fn read_legacy(text: &mut Text) -> Result<Self> {
        let mut header = Self::default();
        while let Some(line) = text.next_line()? {
            let Some(item_count) = header.item_count else {
                header.item_count = Some(parse_item_count(line.text, line)?);
                continue;
            };
            if header.names.len() < item_count {
                let (number, name) = line.text.split_once(',').unwrap_or((line.text, ""));
                header.add_name(number, name, line)?;
                continue;
            }
            let totals = line.text.trim_end_matches(',').split(',').map(parse_count).collect_array();
            let Some([Ok(voter_count), Ok(total_count), _]) = totals else {
                let actual = quote(line.text);
                return Err(
                    line.input_error(format!("expected voters,total,lines after {item_count} names, not {actual}"))
                );
            };
            // `wmg` and `pwg` files look like ballots of two items, but their counts do not add up to the voters.
            let has_only_pairs = text.peek_lines().all(|line| line.trim_end_matches(',').split(',').count() == 3);
            let has_extension = text.name.to_lowercase().split('.').skip(1).any(|part| matches!(part, "wmg" | "pwg"));
            let is_pairwise = has_only_pairs && (has_extension || voter_count != total_count);
            header.total_count = Some(total_count);
            header.pairwise_voter_count = is_pairwise.then_some(voter_count);
            break;
        }
        Ok(header)
    }

    /// Reads a line that starts with `#`.
    pub fn add_metadata(&mut self, line: Line, follows_ballots: bool) -> Result<()> {
        let Some((key, value)) = parse_metadata(line.text) else { return Ok(()) };
        match &key[..] {
            key if follows_ballots && key.starts_with(NAME_KEY) => {
                return Err(line.input_error("an item is named after the first ballot; pass the files separately"));
            }
            "NUMBER ALTERNATIVES" => self.item_count = Some(parse_item_count(value, line)?),
            "NUMBER VOTERS" => {
                self.total_count = Some(parse_count(value).map_err(|message| line.input_error(message))?)
            }
            "DATA TYPE" if value == "wmd" => {
                return Err(line.input_error("a wmd file holds a matching problem, not ballots"));
            }
            key => key.strip_prefix(NAME_KEY).map_or(Ok(()), |number| self.add_name(number, value, line))?,
        }
        Ok(())
    }

    fn add_name(&mut self, number: &str, name: &str, line: Line) -> Result<()> {
        let number = trim(number);
        let name = trim(name);
        let Ok(parsed @ ..=MAX_ITEM_NUMBER) = number.parse() else {
            return Err(
                line.input_error(format!("invalid item number {}: expected 0 to {MAX_ITEM_NUMBER}", quote(number)))
            );
        };
        self.names.push((parsed, if name.is_empty() { number } else { name }.into()));
        Ok(())
    }

    pub fn declare_items(&mut self, file: &str, collector: &mut BallotCollector) -> Result<ItemsByNumber> {
        let name_count = self.names.len();
        let item_count = self.item_count.unwrap_or(name_count);
        if name_count == 0 {
            self.names.extend((1..=item_count).map(|number| (number, number.to_string())));
        }
        let mut items = vec![None; self.names.iter().map(|(number, _)| number + 1).max().unwrap_or(0)];
        let declared = collector.declare_items(self.names.iter().map(|(_, name)| name))?;
        self.names.iter().zip(declared).for_each(|(&(number, _), item)| items[number] = Some(item));
        if items.iter().flatten().count() != item_count || self.names.len() != item_count {
            let message = format!("the header has {name_count} names for {item_count} items; name each item once");
            return Err(Error::input(file, None, message));
        }
        Ok(items)
    }
}

//! ABIF files, as abiftool reads them: `=Token:[Full name]` declares an item, and `12: A/5 > B/3 = C/3` is a ballot
//! with its count.

use foldhash::HashMap;
use itertools::Itertools;

use super::counts::parse_count;
use super::dataset_builder::DatasetBuilder;
use super::options::ReadOptions;
use super::preflib::check_counts_are_not_labels;
use crate::io::text::{Line, Text};
use crate::runtime::message::{format_count, quote};
use crate::{Error, Result, Unranked};

/// One item on a ballot.
struct Preference<'a> {
    token: &'a str,
    /// The number of `>` before it.
    level: u32,
    score: Option<f64>,
}

struct Preferences<'a> {
    entries: Vec<Preference<'a>>,
    /// Whether the first delimiter is a comma, so that the scores give the order.
    is_rated: bool,
}

/// Whether a line is neither a comment nor metadata.
fn is_data(line: &&str) -> bool {
    !line.starts_with(['#', '{'])
}

/// Whether the first lines are all declarations or counted ballots.
pub(super) fn detect(text: &Text) -> bool {
    // A time of day, as in `9:15,Tea`, is not a count.
    let is_time =
        |order: &str| order.starts_with(|first: char| first.is_ascii_digit()) && order.contains([',', ';', '\t', ':']);
    let is_abif = |line: &str| {
        line.split_once(':')
            .is_some_and(|(count, order)| line.starts_with('=') || (parse_count(count).is_ok() && !is_time(order)))
    };
    let mut lines = text.peek_lines().filter(is_data).take(3).peekable();
    lines.peek().is_some() && lines.all(is_abif)
}

pub(super) fn read(mut text: Text, options: &ReadOptions, builder: &mut DatasetBuilder) -> Result<()> {
    if options.format.is_none() {
        check_counts_are_not_labels(&text, "abif")?;
    }
    builder.begin_file(&text.name, "abif", Some(Unranked::Below), false)?;
    let collector = builder.ungrouped_collector_mut();
    let mut items: HashMap<String, u32> = HashMap::default();
    // Tokens with their names, declared together at the next ballot.
    let mut declarations: Vec<(String, String)> = vec![];
    let mut declared_total = None;
    let mut total = None;
    let mut conflict_count = 0.0;
    while let Some(line) = text.next_line()? {
        if !is_data(&line.text) {
            declared_total = declared_total.or(parse_ballot_count(line.text));
            continue;
        }
        if let Some(declaration) = line.text.strip_prefix('=') {
            let (token, remainder) = split_name(declaration, ":", line)?;
            let (name, _) = split_name(remainder.trim_prefix(':'), "#", line)?;
            if items.contains_key(token) {
                let token = quote(token);
                return Err(line.input_error(format!("{token} is declared after its first use; move this line up")));
            }
            declarations.push((token.into(), if name.is_empty() { token } else { name }.into()));
            continue;
        }
        if !declarations.is_empty() {
            let unique = declarations.drain(..).unique().collect_vec();
            if let Some(token) = unique.iter().map(|(token, _)| token).duplicates().next() {
                return Err(line.input_error(format!("{} is declared above with two names", quote(token))));
            }
            let declared = collector.declare_items(unique.iter().map(|(_, name)| name))?;
            items.extend(unique.into_iter().map(|(token, _)| token).zip(declared));
        }
        let (count, order) = line.text.split_once(':').ok_or_else(|| invalid_ballot(line))?;
        let count = parse_count(count).map_err(|message| line.input_error(message))?;
        let preferences = Preferences::parse(order, line)?;
        for entry in &preferences.entries {
            if !items.contains_key(entry.token) {
                items.insert(entry.token.into(), collector.intern_exact_name(entry.token)?);
            }
            let rank = if preferences.is_rated { -entry.score.unwrap_or(0.0) } else { entry.level.into() };
            collector.rank_item(items[entry.token], rank);
        }
        collector.add_ballot(count, line.number)?;
        conflict_count += if preferences.has_conflict() { count } else { 0.0 };
        *total.get_or_insert(0.0) += count;
    }
    let total = total.ok_or_else(|| Error::input(&text.name, None, "there are no ballots"))?;
    builder.notes.append(&mut text.notes);
    if let Some(declared) = declared_total.filter(|&declared| declared != total) {
        builder.notes.push(format!("The metadata declares {declared} ballots, but the file has {total}."));
    }
    if conflict_count > 0.0 {
        let ballots = format_count(conflict_count, "ballot");
        builder.notes.push(format!("The scores on {ballots} contradict the written order, which was used."));
    }
    Ok(())
}

/// The value in a line such as `{ballotcount: 12}`.
fn parse_ballot_count(line: &str) -> Option<f64> {
    let (key, value) = line.strip_prefix('{')?.strip_suffix('}')?.split_once(':')?;
    value.trim_matches([' ', '"']).parse().ok().filter(|_| key.trim_matches([' ', '"']) == "ballotcount")
}

fn invalid_ballot(line: Line) -> Error {
    line.input_error(format!("invalid ballot {}: expected the form 12: A > B = C", quote(line.text)))
}

impl<'a> Preferences<'a> {
    fn parse(order: &'a str, line: Line) -> Result<Self> {
        let mut remainder = order.trim_start();
        let mut entries = vec![];
        let mut level = 0;
        let mut first_delimiter = None;
        let mut has_comma = false;
        while !remainder.is_empty() && !remainder.starts_with(['#', ':']) {
            let token;
            (token, remainder) = split_name(remainder, ">=,/#:", line)?;
            let mut score = None;
            if let Some(after_slash) = remainder.strip_prefix('/') {
                let number;
                (number, remainder) = split_name(after_slash, ">=,#:", line)?;
                let invalid = || line.input_error(format!("invalid score {}: expected a number", quote(number)));
                score = Some(number.parse().ok().filter(|score: &f64| score.is_finite()).ok_or_else(invalid)?);
            }
            if token.is_empty() || !(remainder.is_empty() || remainder.starts_with(['>', '=', ',', '#', ':'])) {
                return Err(invalid_ballot(line));
            }
            entries.push(Preference { token, level, score });
            first_delimiter = first_delimiter.or(remainder.chars().next());
            level += u32::from(remainder.starts_with('>'));
            has_comma |= remainder.starts_with(',');
            remainder = remainder.trim_prefix(['>', '=', ',']).trim_start();
        }
        if has_comma && entries.iter().all(|entry| entry.score.is_none()) {
            let hint = "write > or =, or put a name with a comma in [brackets]";
            return Err(line.input_error(format!("commas give no order without scores; {hint}")));
        }
        Ok(Self { entries, is_rated: first_delimiter == Some(',') })
    }

    /// Whether a score is higher than an earlier one, or differs within a tie.
    fn has_conflict(&self) -> bool {
        let conflicts = |[first, second]: &[Preference; 2]| {
            let is_tied = first.level == second.level;
            first.score.zip(second.score).is_some_and(|(first, second)| first < second || (is_tied && first != second))
        };
        !self.is_rated && self.entries.array_windows().any(conflicts)
    }
}

/// A name in brackets, in quotes or up to one of the `terminators`, and the text after it.
fn split_name<'a>(text: &'a str, terminators: &str, line: Line) -> Result<(&'a str, &'a str)> {
    let text = text.trim_start();
    let parts = match text.bytes().next() {
        Some(b'[') => text[1..].split_once(']'),
        Some(b'"') => text[1..].split_once('"'),
        _ => Some(text.split_at(text.find(|character| terminators.contains(character)).unwrap_or(text.len()))),
    };
    let (name, remainder) = parts.ok_or_else(|| line.input_error(format!("the name {} is not closed", quote(text))))?;
    Ok((name.trim(), remainder.trim_start()))
}

//! BLT files, as Droop reads them: `candidates seats`, options and withdrawn candidates, ballots such as `3 1 4=2 0`,
//! a lone `0`, and then the names and the title.

mod ballots;
mod names;
mod tokens;

use itertools::Itertools;

use self::ballots::BallotSection;
use self::tokens::{CommentFilter, Tokenizer};
use super::dataset_builder::DatasetBuilder;
use super::options::ReadOptions;
use crate::io::text::Text;
use crate::runtime::message::quote_list;
use crate::{Result, Unranked};

/// Whether the text starts with two counts, and continues with ballots that end in 0.
pub(super) fn detect(text: &Text) -> bool {
    let mut comments = CommentFilter::default();
    let mut lines = text.peek_lines().map(|line| comments.strip(line)).filter(|line| !line.is_empty());
    let Some(first_line) = lines.next() else { return false };
    let is_integer = |word: &str| word.parse::<u64>().is_ok();
    let words = first_line.split_whitespace().collect_vec();
    let [candidate_count, seat_count, remainder @ ..] = &words[..] else { return false };
    if !is_integer(candidate_count) || !is_integer(seat_count) {
        return false;
    }
    let lines = [remainder.join(" ")].into_iter().chain(lines).filter(|line| !line.is_empty());
    let lines = lines.take(1000).collect_vec();
    // A table of numbers has no quoted names after a 0, whatever its line breaks.
    let mut words = lines.iter().flat_map(|line| line.split_whitespace()).tuple_windows();
    if words.any(|(before, word)| before == "0" && word.starts_with('"')) {
        return true;
    }
    let is_option = |line: &&String| line.starts_with(['-', '[']);
    let ballots = lines.iter().skip_while(is_option).take_while(|line| *line != "0").take(10).collect_vec();
    // The rows of a table with two columns also start with two counts.
    remainder.first().is_none_or(|word| word.starts_with(['-', '[']))
        && ballots.iter().all(|line| line.split_whitespace().next_back() == Some("0"))
        && ballots.iter().any(|line| line.split_whitespace().count() > 2)
}

pub(super) fn read(text: Text, _: &ReadOptions, builder: &mut DatasetBuilder) -> Result<()> {
    let mut tokens = Tokenizer::new(text);
    // The names come last, so the ballots are first collected under the candidates' indexes.
    let section = BallotSection::read(&mut tokens)?;
    let names = names::read_names(&mut tokens, section.is_withdrawn.len())?;
    builder.begin_file(&tokens.text.name, "blt", Some(Unranked::Below), false)?;
    builder.notes.append(&mut tokens.text.notes);

    let (withdrawn, standing): (Vec<_>, Vec<_>) = (0..names.len()).partition(|&index| section.is_withdrawn[index]);
    if !withdrawn.is_empty() {
        builder
            .notes
            .push(format!("Dropped as withdrawn: {}.", quote_list(withdrawn.iter().map(|&index| &names[index]))));
    }
    let collector = builder.ungrouped_collector_mut();
    let mut items = vec![None; names.len()];
    for (&index, item) in standing.iter().zip(collector.declare_items(standing.iter().map(|&index| &names[index]))?) {
        items[index] = Some(item);
    }
    for ballots in &section.ballot_sets {
        if ballots.skipped_count > 0.0 {
            collector.skip_marks("-", ballots.skipped_count);
        }
        for (entries, count) in ballots.profile.distinct_ballots() {
            for entry in entries {
                if let Some(item) = items[entry.item as usize] {
                    collector.rank_item(item, entry.level.into());
                }
            }
            collector.add_ballot(count, 1)?;
        }
    }
    Ok(())
}

//! Collects one problem's ballots from the readers: each ballot's ranked items, and then its count.

use foldhash::HashMap;
use itertools::Itertools;

use super::item_names::{ItemNames, ResolvedNames};
use super::notes::{Irregularities, describe_connectivity};
use super::open_ballots::{OpenBallot, OpenBallots, RankedItem};
use super::options::ReadOptions;
use super::records_builder::{RecordsBuilder, split_game};
use crate::data::{BallotEntry, Dataset, Game, MAX_ENTRY_COUNT, MAX_ITEM_COUNT, ProfileBuilder};
use crate::runtime::message::quote_list;
use crate::{Error, Result, Unranked};

/// A file that ballots come from.
struct InputFile {
    name: String,
    /// What its format says of the items that a ballot omits, if anything.
    unranked: Option<Unranked>,
    /// The length and line of its shortest ballot that is not blank.
    shortest_ballot: Option<(usize, usize)>,
}

#[derive(Default)]
pub(super) struct BallotCollector {
    pub names: ItemNames,
    pub records: RecordsBuilder,
    pub irregularities: Irregularities,
    /// For each item, the line of this file that first named it, or 0 if an earlier file did.
    pub first_seen_lines: Vec<usize>,
    /// The last line of this file to list an item that an earlier ballot listed.
    pub last_line_with_known_item: Option<usize>,
    profile: ProfileBuilder,
    depth: Option<usize>,
    files: Vec<InputFile>,
    /// The current ballot, and its voter if they may cast others.
    ranked_items: Vec<RankedItem>,
    voter: Option<u32>,
    entries: Vec<BallotEntry>,
    /// For each item, the number of the last ballot that listed it.
    last_ballots: Vec<u64>,
    ballot_count: u64,
    open_ballots: OpenBallots,
    /// The voters behind pairwise totals, less the comparisons that represent them.
    total_voter_count: Option<f64>,
}

impl BallotCollector {
    pub fn new(options: &ReadOptions) -> Self {
        Self { names: ItemNames::new(options.case_sensitive), depth: options.depth.map(usize::from), ..Self::default() }
    }

    pub fn begin_file(&mut self, name: &str, unranked: Option<Unranked>) {
        self.files.push(InputFile { name: name.into(), unranked, shortest_ballot: None });
        self.records.begin_file(name);
        self.first_seen_lines = vec![0; self.names.item_count()];
        self.last_line_with_known_item = None;
    }

    /// The item with a typed name.
    #[inline]
    pub fn intern_typed_name(&mut self, name: &str) -> Result<u32> {
        let item = self.names.intern(name, false);
        self.register_item(item)
    }

    /// The item with exactly this name.
    #[inline]
    pub fn intern_exact_name(&mut self, name: &str) -> Result<u32> {
        let item = self.names.intern(name, true);
        self.register_item(item)
    }

    /// The items that one file declares. Equal names stay distinct, as `Smith` and `Smith (2)`.
    pub fn declare_items(&mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<Vec<u32>> {
        let mut duplicate_counts: HashMap<u32, usize> = HashMap::default();
        let mut declare = |name: &str| {
            let first = self.intern_exact_name(name)?;
            let mut item = first;
            while duplicate_counts.contains_key(&item) {
                let count = duplicate_counts.entry(first).or_default();
                *count += 1;
                item = self.intern_exact_name(&format!("{name} ({count})"))?;
            }
            duplicate_counts.insert(item, 1);
            Ok(item)
        };
        names.into_iter().map(|name| declare(name.as_ref())).collect()
    }

    #[inline]
    fn register_item(&mut self, item: u32) -> Result<u32> {
        if item as usize == self.last_ballots.len() {
            self.check_limit(item as usize + 1, MAX_ITEM_COUNT, "items")?;
            self.last_ballots.push(0);
        }
        Ok(item)
    }

    #[inline]
    fn check_limit(&self, count: usize, limit: usize, noun: &str) -> Result<()> {
        match self.files.last() {
            Some(file) if count > limit => {
                Err(Error::TooLarge(format!("{}: the number of {noun} exceeds the limit of {limit}", file.name)))
            }
            _ => Ok(()),
        }
    }

    /// Puts `item` on the current ballot.
    #[inline]
    pub fn rank_item(&mut self, item: u32, rank: f64) {
        self.ranked_items.push(RankedItem::new(item, rank));
    }

    /// Counts marks that name no item, such as undervotes.
    #[inline]
    pub fn skip_marks(&mut self, text: &str, count: f64) {
        self.irregularities.skip_marks(text, count);
    }

    /// Declares that the ballots are pairwise totals, of `correction` more voters than their counts add up to.
    pub fn add_total_voter_count(&mut self, correction: f64) {
        *self.total_voter_count.get_or_insert(0.0) += correction;
    }

    /// Gives the current ballot or game a `label` in the voter column at `position`. Ballots with the same label in
    /// the first column are one voter's.
    #[inline]
    pub fn set_voter(&mut self, position: usize, column_name: &str, label: &str) {
        if label.is_empty() {
            self.records.declare_column(position, column_name);
            self.irregularities.anonymous_row_count += f64::from(position == 0);
        } else if let index = self.records.set_label(position, column_name, label)
            && position == 0
        {
            self.voter = Some(index);
        }
    }

    /// Adds the current ballot for `count` voters, or `count` times for the voter that was set.
    #[inline]
    pub fn add_ballot(&mut self, count: f64, line: usize) -> Result<()> {
        self.build_entries(count, line);
        if let Some(record) = self.profile.record_ballot(self.voter, &self.entries, count)? {
            self.records.push_ballot(record, &mut self.profile)?;
        }
        self.end_record()
    }

    /// Adds a game, and says whether it was recorded. The record has the `soft_score`, if there is one.
    #[inline]
    pub fn add_game(&mut self, game: Game, soft_score: Option<f32>, line: usize) -> Result<bool> {
        let is_recorded = game.count > 0.0 && game.first != game.second;
        self.track_first_seen_lines((game.first.min(game.second) as usize) < self.first_seen_lines.len(), line);
        if is_recorded {
            for (entries, count) in split_game(game) {
                self.profile.record_ballot(self.voter, &entries, count)?;
            }
            self.track_length(2, game.score == 0.5, game.count, line);
            self.records.push_game(Game { score: soft_score.unwrap_or(game.score), ..game }, &mut self.profile)?;
        } else if game.count > 0.0 {
            self.profile.record_ballot(self.voter, &[BallotEntry { item: game.first, level: 0 }], game.count)?;
            self.track_length(1, false, game.count, line);
            self.irregularities.self_game_count += game.count;
        }
        self.end_record().map(|()| is_recorded)
    }

    #[inline]
    fn end_record(&mut self) -> Result<()> {
        self.voter = None;
        self.records.clear_labels();
        self.check_limit(self.records.record_count(), MAX_ENTRY_COUNT, "ballots")
    }

    /// Puts `item` on one of several ballots whose entries are interleaved. They are indexed from 0.
    #[inline]
    pub fn rank_item_on_open_ballot(&mut self, ballot: usize, item: u32, rank: f64, line: usize) -> Result<()> {
        let entry_count = self.open_ballots.push(ballot, RankedItem::new(item, rank), line);
        self.check_limit(entry_count, MAX_ENTRY_COUNT, "ranked entries")
    }

    /// Opens a ballot, and names its voter or search run.
    pub fn name_open_ballot(&mut self, ballot: usize, name: &str, line: usize) {
        self.open_ballots.get_or_insert(ballot, line).name = name.into();
    }

    pub fn take_open_ballots(&mut self) -> Vec<OpenBallot> {
        std::mem::take(&mut self.open_ballots).into_vec()
    }

    /// Adds a ballot that was open, for one voter.
    pub fn add_open_ballot(&mut self, ballot: OpenBallot, column_name: &str) -> Result<()> {
        if !ballot.name.is_empty() {
            self.records.set_unique_label(column_name, &ballot.name);
        }
        self.ranked_items = ballot.ranked_items;
        self.add_ballot(1.0, ballot.line)
    }

    /// Adds the open ballots of search runs, after `check` accepts each one's index, first line and ranked items.
    pub fn add_open_ballots(&mut self, mut check: impl FnMut(usize, usize, &[RankedItem]) -> Result<()>) -> Result<()> {
        self.take_open_ballots().into_iter().enumerate().try_for_each(|(index, ballot)| {
            check(index, ballot.line, &ballot.ranked_items)?;
            self.add_open_ballot(ballot, "run")
        })
    }

    /// Sorts the current ballot, best first, and returns it.
    #[inline]
    pub fn sort_ranked_items(&mut self) -> &[RankedItem] {
        if !self.ranked_items.is_sorted_by(|a, b| a.rank < b.rank) {
            self.ranked_items.sort_unstable_by(|a, b| a.rank.total_cmp(&b.rank).then(a.item.cmp(&b.item)));
        }
        &self.ranked_items
    }

    /// Converts the current ballot to entries, in which an item keeps only its best rank.
    #[inline]
    fn build_entries(&mut self, count: f64, line: usize) {
        self.sort_ranked_items();
        let has_known_item =
            self.ranked_items.iter().any(|ranked| (ranked.item as usize) < self.first_seen_lines.len());
        self.track_first_seen_lines(has_known_item, line);

        self.ballot_count += 1;
        let mark_count = self.ranked_items.len();
        let mut level_count = 0;
        let mut previous_rank = f64::NAN;
        self.entries.clear();
        for RankedItem { rank, item } in self.ranked_items.drain(..) {
            if std::mem::replace(&mut self.last_ballots[item as usize], self.ballot_count) != self.ballot_count {
                level_count += u32::from(std::mem::replace(&mut previous_rank, rank) != rank);
                self.entries.push(BallotEntry { item, level: level_count - 1 });
            }
        }
        let length = self.entries.len();
        self.irregularities.repeated_mark_count += count * (mark_count - length) as f64;
        if let Some(depth) = self.depth.filter(|&depth| depth < length) {
            // A tie is kept whole, since its order is arbitrary.
            level_count = self.entries[depth - 1].level + 1;
            self.entries.truncate(self.entries.partition_point(|entry| entry.level < level_count));
            self.irregularities.truncated_ballot_count += if self.entries.len() < length { count } else { 0.0 };
        }
        self.track_length(length, self.entries.len() > level_count as usize, count, line);
    }

    #[inline]
    fn track_first_seen_lines(&mut self, has_known_item: bool, line: usize) {
        if has_known_item {
            self.last_line_with_known_item = Some(line);
        }
        if self.first_seen_lines.len() < self.names.item_count() {
            self.first_seen_lines.resize(self.names.item_count(), line);
        }
    }

    #[inline]
    fn track_length(&mut self, length: usize, has_ties: bool, count: f64, line: usize) {
        self.irregularities.tied_ballot_count += if has_ties { count } else { 0.0 };
        if length == 0 {
            self.irregularities.blank_ballot_count += count;
        } else if let Some(file) = self.files.last_mut()
            && count > 0.0
            && file.shortest_ballot.is_none_or(|shortest| (length, line) < shortest)
        {
            file.shortest_ballot = Some((length, line));
        }
    }

    /// What the ballots say of the items that they omit, unless they omit none.
    pub fn resolve_unranked(&self, requested: Option<Unranked>) -> Result<Option<Unranked>> {
        let item_count = self.names.item_count();
        let files = self.files.iter().filter_map(|file| Some((file, file.shortest_ballot?)));
        let incomplete = files.filter(|(_, (length, _))| *length < item_count).collect_vec();
        let Some((file, (length, line))) = incomplete.iter().min_by_key(|(file, _)| file.unranked.is_some()) else {
            return Ok((self.irregularities.truncated_ballot_count > 0.0).then(|| requested.unwrap_or(Unranked::Below)));
        };
        let implied = incomplete.iter().map(|(file, _)| file.unranked.or(self.depth.map(|_| Unranked::Below)));
        match (self.total_voter_count, requested.or({ implied }.all_equal_value().ok().flatten())) {
            (None, Some(unranked)) => Ok(Some(unranked)),
            (Some(_), unranked) if self.files.len() == 1 || unranked == Some(Unranked::Unseen) => {
                Ok(Some(Unranked::Unseen))
            }
            (Some(_), _) => {
                Err(Error::Options("pairwise totals pool with ballots only under `--unranked unseen`".into()))
            }
            (None, None) => {
                let message = format!(
                    "this ballot lists {length} of the {item_count} items, and the winner can depend on what that \
                     means. Use `--unranked below` if the omitted items come after those listed (as in an election), \
                     or `--unranked unseen` if the ballot says nothing of them (as when judges see a few each)"
                );
                Err(Error::input(&file.name, *line, [message].into_iter().chain(self.describe_typos()).join(". ")))
            }
        }
    }

    fn describe_typos(&self) -> Option<String> {
        let names = self.names.find_suspected_typos();
        (!names.is_empty()).then(|| format!("Named only once, so check the spelling: {}.", quote_list(names)))
    }

    /// An error in all of this problem's files.
    pub fn input_error(&self, message: impl Into<String>) -> Error {
        Error::input(&self.files.iter().map(|file| &file.name).join(", "), None, message)
    }

    /// The profile, its records and its notes.
    pub fn finish(self, unranked: Unranked) -> Result<Dataset> {
        if self.files.iter().all(|file| file.shortest_ballot.is_none()) {
            return Err(self.input_error("there are no ballots that rank anything"));
        }
        let typos = self.describe_typos();
        let ResolvedNames { items, variants } = self.names.finish();
        let mut profile = self.profile.finish(items, unranked)?;
        profile.total_voter_count = self.total_voter_count.map(|correction| profile.voter_count() + correction);
        if self.irregularities.truncated_ballot_count > 0.0 {
            profile.remove_unlisted_items();
        }
        let mut notes = self.irregularities.to_notes();
        if !variants.is_empty() {
            notes.push(format!("Merged as other spellings of an item: {}.", quote_list(variants)));
        }
        notes.extend(typos.into_iter().chain(describe_connectivity(&profile)));
        Ok(Dataset { records: self.records.finish(), notes, ..profile.into() })
    }
}

//! Builds a profile in memory proportional to its distinct ballots.

use std::hash::{BuildHasher, Hasher};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::ballot::{BallotEntry, Unranked};
use super::profile::{Profile, StoredBallot};
use super::records::BallotRecord;
use crate::{Error, Result};

/// The maximum number of items in a profile. Each model may have a lower limit.
pub const MAX_ITEM_COUNT: usize = 1_000_000;
/// The maximum total number of entries in a profile's distinct ballots.
pub const MAX_ENTRY_COUNT: usize = 100_000_000;
/// The maximum count of one ballot, below which sums of integers are exact.
pub const MAX_VOTER_COUNT: f64 = 1e15;
/// A voter's list of ballots is not compacted below this length.
const MIN_COMPACTION_LENGTH: usize = 1024;

/// Builds a [`Profile`]. Identical ballots, and identical voters, are merged.
#[derive(Debug, Default)]
pub struct ProfileBuilder {
    entries: Vec<BallotEntry>,
    /// The distinct ballots. Each one's count is the number of voters who cast it and no other.
    distinct: Vec<BallotRecord>,
    /// Indices into `distinct`, each with the hash of its entries, which growing the table would compute again.
    indices: HashTable<(u32, u32)>,
    hasher: RandomState,
    /// The same for ballots of two items, whose key is the whole ballot, so that a lookup reads no entries.
    pair_indices: HashMap<(u32, u32, bool), u32>,
    /// For each identified voter, indices into `distinct` with repeat counts. A list is compacted when it fills up.
    voter_ballots: Vec<Vec<(u32, f64)>>,
    voter_ballot_count: usize,
}

impl Profile {
    /// A profile from strict orders of item indices, each with its number of voters. [`ProfileBuilder`] also takes
    /// ties.
    pub fn from_orders(
        items: Vec<String>,
        orders: impl IntoIterator<Item = (f64, Vec<u32>)>,
        unranked: Unranked,
    ) -> Result<Self> {
        let mut builder = ProfileBuilder::default();
        let mut entries = vec![];
        for (count, order) in orders {
            entries.clear();
            entries.extend(order.into_iter().zip(0..).map(|(item, level)| BallotEntry { item, level }));
            builder.add_ballot(&entries, count)?;
        }
        builder.finish(items, unranked)
    }
}

impl ProfileBuilder {
    /// Adds `count` voters who each cast `ballot`, whose levels start at 0 and rise by at most 1.
    #[inline]
    pub fn add_ballot(&mut self, ballot: &[BallotEntry], count: f64) -> Result<()> {
        self.record_ballot(None, ballot, count).map(drop)
    }

    /// Adds `ballot`, `repeat_count` times, to the ballots of one `voter`. Index the voters from 0, without large gaps.
    pub fn add_voter_ballot(&mut self, voter: u32, ballot: &[BallotEntry], repeat_count: f64) -> Result<()> {
        self.record_ballot(Some(voter), ballot, repeat_count).map(drop)
    }

    /// Adds a ballot with or without a `voter`, and returns its record unless `count` is 0.
    #[inline]
    pub(crate) fn record_ballot(
        &mut self,
        voter: Option<u32>,
        ballot: &[BallotEntry],
        count: f64,
    ) -> Result<Option<BallotRecord>> {
        if !(0.0..=MAX_VOTER_COUNT).contains(&count) {
            return Err(Error::Options(format!("a ballot's count must be from 0 to {MAX_VOTER_COUNT:e}, not {count}")));
        }
        if count == 0.0 {
            return Ok(None);
        }
        let index = self.intern_ballot(ballot)?;
        match voter {
            Some(voter) => self.append_to_voter(voter as usize, index, count)?,
            None => self.distinct[index as usize].count += count,
        }
        Ok(Some(BallotRecord { count, ..self.distinct[index as usize] }))
    }

    /// The record of a ballot that was already added.
    #[cfg(feature = "io")]
    pub(crate) fn find_record(&mut self, ballot: &[BallotEntry], count: f64) -> Result<BallotRecord> {
        self.intern_ballot(ballot).map(|index| BallotRecord { count, ..self.distinct[index as usize] })
    }

    /// The distinct ballots that [`Self::add_ballot`] was given, each with its count.
    #[cfg(feature = "io")]
    pub(crate) fn distinct_ballots(&self) -> impl Iterator<Item = (&[BallotEntry], f64)> {
        self.distinct.iter().map(|ballot| (ballot.select(&self.entries), ballot.count))
    }

    #[inline]
    fn append_to_voter(&mut self, voter: usize, index: u32, repeat_count: f64) -> Result<()> {
        if voter >= self.voter_ballots.len() {
            self.voter_ballots.resize(voter + 1, vec![]);
        }
        let ballots = &mut self.voter_ballots[voter];
        if ballots.len() == ballots.capacity() && ballots.len() >= MIN_COMPACTION_LENGTH {
            self.voter_ballot_count -= ballots.len();
            merge_duplicates(ballots);
            ballots.reserve(ballots.len());
            self.voter_ballot_count += ballots.len();
        }
        ballots.push((index, repeat_count));
        self.voter_ballot_count += 1;
        check_entry_count(2 * self.voter_ballot_count)
    }

    /// The index of `ballot` in `distinct`.
    #[inline]
    fn intern_ballot(&mut self, ballot: &[BallotEntry]) -> Result<u32> {
        let [BallotEntry { item: first, level: 0 }, BallotEntry { item: second, level: level @ ..=1 }] = *ballot else {
            return self.intern_by_hash(ballot);
        };
        let key = (first, second, level == 0);
        if let Some(&index) = self.pair_indices.get(&key) {
            return Ok(index);
        }
        let index = self.push_distinct(ballot)?;
        self.pair_indices.insert(key, index);
        Ok(index)
    }

    fn push_distinct(&mut self, ballot: &[BallotEntry]) -> Result<u32> {
        let start = self.entries.len();
        check_entry_count(start + ballot.len())?;
        self.entries.extend_from_slice(ballot);
        self.distinct.push(BallotRecord { start: start as u32, end: self.entries.len() as u32, count: 0.0 });
        Ok(self.distinct.len() as u32 - 1)
    }

    #[inline]
    fn intern_by_hash(&mut self, ballot: &[BallotEntry]) -> Result<u32> {
        let Self { entries, distinct, indices, hasher, .. } = &*self;
        let mut state = hasher.build_hasher();
        ballot.iter().for_each(|entry| state.write_u64(u64::from(entry.level) << 32 | u64::from(entry.item)));
        let hash = state.finish() as u32;
        let widen = |hash| u64::from(hash) << 32 | u64::from(hash);
        let is_equal = |&(index, stored_hash): &(u32, u32)| {
            stored_hash == hash && distinct[index as usize].select(entries) == ballot
        };
        if let Some(&(index, _)) = indices.find(widen(hash), is_equal) {
            return Ok(index);
        }
        let index = self.push_distinct(ballot)?;
        self.indices.insert_unique(widen(hash), (index, hash), |&(_, hash)| widen(hash));
        Ok(index)
    }

    /// The profile, if every ballot is valid and there is at least one.
    pub fn finish(self, items: Vec<String>, unranked: Unranked) -> Result<Profile> {
        self.validate(items.len())?;

        let mut multiplicities = vec![];
        let mut ballots = Vec::with_capacity(self.voter_ballot_count);
        let mut store = |voter_group: usize, BallotRecord { start, end, .. }, repeat_count| {
            ballots.push(StoredBallot { start, end, voter_group: voter_group as u32, repeat_count });
        };
        for &ballot in self.distinct.iter().filter(|ballot| ballot.count > 0.0) {
            store(multiplicities.len(), ballot, 1.0);
            multiplicities.push(ballot.count);
        }
        let mut voter_groups = HashMap::default();
        for mut voter_ballots in self.voter_ballots.into_iter().filter(|ballots| !ballots.is_empty()) {
            merge_duplicates(&mut voter_ballots);
            let key: Vec<_> = voter_ballots.iter().map(|&(index, count)| (index, count.to_bits())).collect();
            let voter_group = *voter_groups.entry(key).or_insert(multiplicities.len());
            if voter_group == multiplicities.len() {
                for (index, repeat_count) in voter_ballots {
                    store(voter_group, self.distinct[index as usize], repeat_count);
                }
                multiplicities.push(0.0);
            }
            multiplicities[voter_group] += 1.0;
        }
        if multiplicities.is_empty() {
            return Err(Error::Options("there are no ballots".into()));
        }
        let entries = self.entries;
        Ok(Profile { items, unranked, multiplicities, entries, ballots, total_voter_count: None, is_pair_log: false })
    }

    fn validate(&self, item_count: usize) -> Result<()> {
        match item_count {
            0 => return Err(Error::Options("there are no items to rank".into())),
            1..=MAX_ITEM_COUNT => {}
            _ => return Err(Error::TooLarge(format!("{item_count} items exceed the limit of {MAX_ITEM_COUNT}"))),
        }
        let mut last_ballots = vec![usize::MAX; item_count];
        for (index, ballot) in self.distinct.iter().enumerate() {
            let mut valid_levels = 0..=0;
            for &BallotEntry { item, level } in ballot.select(&self.entries) {
                let reason = match last_ballots.get_mut(item as usize).map(|last| std::mem::replace(last, index)) {
                    None => format!("lists item {item}, but the {item_count} items are indexed from 0"),
                    Some(last) if last == index => format!("lists item {item} twice"),
                    _ if !valid_levels.contains(&level) => "has levels that do not rise from 0 in steps of 1".into(),
                    _ => {
                        valid_levels = level..=level + 1;
                        continue;
                    }
                };
                return Err(Error::Options(format!("a ballot {reason}")));
            }
        }
        Ok(())
    }
}

/// Sorts a voter's ballots, and sums the repeat counts of each.
fn merge_duplicates(ballots: &mut Vec<(u32, f64)>) {
    ballots.sort_by_key(|&(index, _)| index);
    ballots.dedup_by(|next, retained| {
        retained.1 += if next.0 == retained.0 { next.1 } else { 0.0 };
        next.0 == retained.0
    });
}

#[inline]
fn check_entry_count(entry_count: usize) -> Result<()> {
    match entry_count {
        ..=MAX_ENTRY_COUNT => Ok(()),
        _ => Err(Error::TooLarge(format!("the distinct ballots exceed the limit of {MAX_ENTRY_COUNT} ranked entries"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_profile(orders: &[(f64, &[u32])]) -> Result<Profile> {
        let orders = orders.iter().map(|&(count, order)| (count, order.to_vec()));
        Profile::from_orders(["a", "b", "c"].map(String::from).into(), orders, Unranked::Below)
    }

    #[test]
    fn identical_ballots_form_one_voter_group() {
        let merged = build_profile(&[(2.0, &[0, 1]), (1.0, &[2]), (0.0, &[1]), (3.0, &[0, 1])]).unwrap();
        assert_eq!(merged.multiplicities(), [5.0, 1.0]);
    }

    #[test]
    fn invalid_orders_are_rejected() {
        for (count, order, expected) in [
            (1.0, &[0, 3][..], "item 3"),
            (1.0, &[1, 1], "twice"),
            (f64::NAN, &[0], "count"),
            (0.0, &[0], "no ballots"),
        ] {
            assert!(build_profile(&[(count, order)]).unwrap_err().to_string().contains(expected), "{expected}");
        }
    }

    #[test]
    fn voters_with_the_same_ballots_form_one_voter_group() {
        let win = |winner, loser| [BallotEntry { item: winner, level: 0 }, BallotEntry { item: loser, level: 1 }];
        let mut builder = ProfileBuilder::default();
        for _ in 0..40_000 {
            for (voter, ballot) in [(7, win(0, 1)), (3, win(1, 0)), (7, win(1, 0)), (5, win(0, 1)), (3, win(0, 1))] {
                builder.add_voter_ballot(voter, &ballot, 1.0).unwrap();
            }
        }
        assert!(builder.voter_ballot_count < 4000);
        let profile = builder.finish(vec!["a".into(), "b".into()], Unranked::Unseen).unwrap();
        assert_eq!(profile.multiplicities(), [2.0, 1.0]);
        let ballots: Vec<_> = profile.ballots().map(|ballot| (ballot.voter_group, ballot.repeat_count)).collect();
        assert_eq!(ballots, [(0, 40_000.0), (0, 40_000.0), (1, 40_000.0)]);
    }
}

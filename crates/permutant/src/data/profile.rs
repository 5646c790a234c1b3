//! All ballots of one problem, with labels converted to integers.

pub use super::ballot::Unranked;
use super::ballot::{Ballot, BallotEntry};
use super::records::BallotRecord;

/// Everyone's ballots. A voter casts one ballot or several; identical voters form a voter group.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Profile {
    pub(super) items: Vec<String>,
    pub(super) unranked: Unranked,
    pub(super) multiplicities: Vec<f64>,
    pub(super) entries: Vec<BallotEntry>,
    pub(super) ballots: Vec<StoredBallot>,
    pub(crate) total_voter_count: Option<f64>,
    pub(crate) is_pair_log: bool,
}

/// A ballot as it is stored. Voter groups that cast the same one share its entries.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct StoredBallot {
    pub start: u32,
    pub end: u32,
    pub voter_group: u32,
    pub repeat_count: f64,
}

impl Profile {
    /// The items' names.
    pub fn items(&self) -> &[String] {
        &self.items
    }

    /// What a ballot says of the items that it leaves off.
    pub fn unranked(&self) -> Unranked {
        self.unranked
    }

    /// The number of voters in each voter group, all above 0.
    pub fn multiplicities(&self) -> &[f64] {
        &self.multiplicities
    }

    /// The number of voters.
    pub fn voter_count(&self) -> f64 {
        self.total_voter_count.unwrap_or_else(|| self.multiplicities.iter().sum())
    }

    /// Whether the ballots only represent pairwise totals of one electorate (`wmg`, `pwg`), with no voters to resample.
    pub fn has_only_totals(&self) -> bool {
        self.total_voter_count.is_some()
    }

    /// Whether the ballots are the games of a pair log.
    pub fn is_pair_log(&self) -> bool {
        self.is_pair_log
    }

    /// The entries of one input ballot of the same [`Dataset`](super::Dataset).
    pub fn record_entries(&self, record: BallotRecord) -> &[BallotEntry] {
        record.select(&self.entries)
    }

    /// The distinct ballots.
    pub fn ballots(&self) -> impl Iterator<Item = Ballot<'_>> + Clone {
        self.ballots.iter().map(|&StoredBallot { start, end, voter_group, repeat_count }| Ballot {
            entries: &self.entries[start as usize..end as usize],
            voter_group: voter_group as usize,
            repeat_count,
        })
    }

    /// Removes the items that no ballot lists. The others keep their order.
    #[cfg(feature = "io")]
    pub(crate) fn remove_unlisted_items(&mut self) {
        let mut is_listed = vec![false; self.items.len()];
        self.entries.iter().for_each(|entry| is_listed[entry.item as usize] = true);
        let mut new_indices = vec![0; self.items.len()];
        for (old_index, name) in std::mem::take(&mut self.items).into_iter().enumerate() {
            new_indices[old_index] = self.items.len() as u32;
            self.items.extend(is_listed[old_index].then_some(name));
        }
        self.entries.iter_mut().for_each(|entry| entry.item = new_indices[entry.item as usize]);
    }
}

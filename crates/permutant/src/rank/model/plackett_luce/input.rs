//! A dataset as games or ballots, with the voters who cast them.

use std::borrow::Cow;

use foldhash::HashMap;

use super::likelihood::WeightedBallot;
use crate::data::{BallotRecord, Covariate, Game, Records, Timeline, VoterColumn};
use crate::{Profile, Unranked};

/// A partition of the records into units that are independent of each other.
#[derive(Clone)]
pub struct VoterPartition<'a> {
    /// Each record's group.
    pub groups: Cow<'a, [u32]>,
    /// The number of independent, identical voters that each group stands for.
    pub multiplicities: Cow<'a, [f64]>,
}

impl<'a> VoterPartition<'a> {
    fn from_column(column: &'a VoterColumn) -> Self {
        Self { groups: Cow::Borrowed(&column.indices), multiplicities: vec![1.0; column.labels.len()].into() }
    }

    /// The partition whose groups are the nonempty intersections of the groups of two.
    pub fn intersect(&self, other: &Self) -> Self {
        let mut indices = HashMap::default();
        let intern = |pair| {
            let next_index = indices.len() as u32;
            *indices.entry(pair).or_insert(next_index)
        };
        let groups = self.groups.iter().zip(&*other.groups).map(intern).collect();
        Self { groups, multiplicities: vec![1.0; indices.len()].into() }
    }
}

/// What the model is fitted to. Its records are `games` or `ballots`, and the other list is empty.
pub struct RatingInput<'a> {
    pub item_count: usize,
    pub unranked: Unranked,
    pub games: Cow<'a, [Game]>,
    pub ballots: Vec<WeightedBallot<'a>>,
    pub covariates: &'a [Covariate],
    pub timeline: Option<&'a Timeline>,
    /// One partition for each voter column. With none, the records are independent games.
    pub partitions: Vec<VoterPartition<'a>>,
}

impl<'a> RatingInput<'a> {
    pub fn new(profile: &'a Profile, records: &'a Records) -> Self {
        let mut input = Self {
            item_count: profile.items().len(),
            unranked: profile.unranked(),
            games: Cow::Borrowed(&records.games.rows),
            ballots: vec![],
            covariates: &records.games.covariates,
            timeline: records.games.timeline.as_ref(),
            partitions: records.voters.iter().map(VoterPartition::from_column).collect(),
        };
        if !input.games.is_empty() {
            return input;
        }
        if input.partitions.len() > 1 {
            let convert = |&record: &BallotRecord| WeightedBallot {
                entries: profile.record_entries(record),
                count: record.count,
            };
            input.ballots = records.ballots.iter().map(convert).collect();
            return input;
        }

        let is_unseen = input.unranked == Unranked::Unseen;
        let ballots = profile.ballots().filter(|ballot| ballot.entries.len() > usize::from(is_unseen));
        let multiplicities = profile.multiplicities();
        let groups = ballots.clone().map(|ballot| ballot.voter_group as u32).collect();
        input.partitions = vec![VoterPartition { groups, multiplicities: multiplicities.into() }];
        let ballots = ballots.map(|ballot| WeightedBallot {
            entries: ballot.entries,
            count: multiplicities[ballot.voter_group] * ballot.repeat_count,
        });
        if is_unseen && ballots.clone().all(|ballot| ballot.entries.len() == 2) {
            let convert = |WeightedBallot { entries, count }| Game {
                first: entries[0].item,
                second: entries[1].item,
                score: if entries[0].level == entries[1].level { 0.5 } else { 1.0 },
                has_sides: false,
                count,
            };
            input.games = ballots.map(convert).collect();
        } else {
            input.ballots = ballots.collect();
        }
        let has_one_ballot_per_voter =
            profile.ballots().map(|ballot| ballot.repeat_count).eq(multiplicities.iter().map(|_| 1.0));
        if profile.has_only_totals() || input.ballots.is_empty() && has_one_ballot_per_voter {
            input.partitions.clear();
        }
        input
    }

    /// Each record's count.
    pub fn counts(&self) -> impl Iterator<Item = f64> {
        self.games.iter().map(|game| game.count).chain(self.ballots.iter().map(|ballot| ballot.count))
    }

    /// The units that a bootstrap replicate reweights: the voters of the first column, or else the single games.
    pub fn get_resampling_units(&self) -> VoterPartition<'a> {
        self.partitions.first().cloned().unwrap_or_else(|| {
            let multiplicities: Vec<f64> = self.counts().collect();
            VoterPartition { groups: (0..multiplicities.len() as u32).collect(), multiplicities: multiplicities.into() }
        })
    }

    /// The number of games or ballots that list each item.
    pub fn count_comparisons(&self) -> Vec<f64> {
        let mut counts = vec![0.0; self.item_count];
        for game in self.games.iter() {
            counts[game.first as usize] += game.count;
            counts[game.second as usize] += game.count;
        }
        for ballot in &self.ballots {
            ballot.entries.iter().for_each(|entry| counts[entry.item as usize] += ballot.count);
        }
        counts
    }
}

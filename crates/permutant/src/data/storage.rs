//! The stored schema of the input data. Its field names are fixed by the results that users have saved.

use serde::{Deserialize, Serialize};

use super::profile::StoredBallot;
use super::{BallotEntry, Dataset, Reading, Records};
use crate::{Profile, Unranked};

#[derive(Serialize, Deserialize)]
pub(crate) struct DatasetSchema {
    group: Option<String>,
    profile: ProfileSchema,
    /// Absent in version 1.
    #[serde(default)]
    records: Records,
    read: Reading,
    notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ProfileSchema {
    items: Vec<String>,
    unranked: Unranked,
    #[serde(rename = "blocs")]
    multiplicities: Vec<f64>,
    entries: Vec<BallotEntry>,
    ballots: Vec<BallotSchema>,
    #[serde(rename = "tallied")]
    total_voter_count: Option<f64>,
    #[serde(rename = "pair_log")]
    is_pair_log: bool,
}

#[derive(Serialize, Deserialize)]
struct BallotSchema {
    start: u32,
    end: u32,
    #[serde(rename = "bloc")]
    voter_group: u32,
    #[serde(rename = "repeats")]
    repeat_count: f64,
}

impl From<Dataset> for DatasetSchema {
    fn from(Dataset { group, profile, records, read, notes }: Dataset) -> Self {
        Self { group, profile: profile.into(), records, read, notes }
    }
}

impl From<DatasetSchema> for Dataset {
    fn from(DatasetSchema { group, profile, records, read, notes }: DatasetSchema) -> Self {
        Self { group, profile: profile.into(), records, read, notes }
    }
}

impl From<Profile> for ProfileSchema {
    fn from(profile: Profile) -> Self {
        let Profile { items, unranked, multiplicities, entries, ballots, total_voter_count, is_pair_log } = profile;
        let convert = |StoredBallot { start, end, voter_group, repeat_count }| BallotSchema {
            start,
            end,
            voter_group,
            repeat_count,
        };
        let ballots = ballots.into_iter().map(convert).collect();
        Self { items, unranked, multiplicities, entries, ballots, total_voter_count, is_pair_log }
    }
}

impl From<ProfileSchema> for Profile {
    fn from(schema: ProfileSchema) -> Self {
        let ProfileSchema { items, unranked, multiplicities, entries, ballots, total_voter_count, is_pair_log } =
            schema;
        let convert = |BallotSchema { start, end, voter_group, repeat_count }| StoredBallot {
            start,
            end,
            voter_group,
            repeat_count,
        };
        let ballots = ballots.into_iter().map(convert).collect();
        Self { items, unranked, multiplicities, entries, ballots, total_voter_count, is_pair_log }
    }
}

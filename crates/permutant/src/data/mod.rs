//! Input data, with labels converted to integers.

mod ballot;
mod dataset;
#[cfg(feature = "io")]
pub(crate) mod interner;
pub(crate) mod profile;
mod profile_builder;
pub(crate) mod reading;
mod records;
pub(crate) mod storage;

pub use ballot::{Ballot, BallotEntry};
pub use dataset::Dataset;
pub use profile_builder::{MAX_ENTRY_COUNT, MAX_ITEM_COUNT, MAX_VOTER_COUNT, ProfileBuilder};
pub use reading::{ColumnRole, Reading};
pub use records::{BallotRecord, Covariate, Game, GameLog, Matchup, Records, Timeline, VoterColumn};

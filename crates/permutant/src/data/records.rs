//! The input's ballots or games one by one, in input order.

use serde::{Deserialize, Serialize};

use super::ballot::BallotEntry;

/// Per-row data for the models that need more than a [`Profile`](crate::Profile).
///
/// A pair log fills `games`, and any other input fills `ballots`. Both are empty for a bare profile.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Records {
    /// One record for each input ballot.
    pub ballots: Vec<BallotRecord>,
    /// One record for each game of a pair log.
    pub games: GameLog,
    /// The columns that identify who cast each record. The first is the voter's ID, or the name of a search run.
    pub voters: Vec<VoterColumn>,
}

/// One input ballot. [`Profile::record_entries`](crate::Profile::record_entries) gives its entries.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct BallotRecord {
    pub(crate) start: u32,
    pub(crate) end: u32,
    /// The number of voters that the row represents.
    pub count: f64,
}

impl BallotRecord {
    pub(crate) fn select(self, entries: &[BallotEntry]) -> &[BallotEntry] {
        &entries[self.start as usize..self.end as usize]
    }
}

/// A column of voter labels. Records with the same label are not independent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct VoterColumn {
    /// The column's header.
    pub name: String,
    /// The distinct labels, in order of first occurrence.
    pub labels: Vec<String>,
    /// For each record, an index into `labels`.
    pub indices: Vec<u32>,
}

/// The games of a pair log, with the terms of their linear predictor.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct GameLog {
    /// The games, in input order.
    pub rows: Vec<Game>,
    /// Numeric columns that add to the first item's log odds.
    pub covariates: Vec<Covariate>,
    /// When each game was played, if a time column was given.
    pub timeline: Option<Timeline>,
}

/// One comparison of two items.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Game {
    /// The index of the item listed first.
    pub first: u32,
    /// The index of the item listed second.
    pub second: u32,
    /// The first item's score: 1 for a win, 0.5 for a tie, 0 for a loss, or a fractional outcome.
    pub score: f32,
    /// Whether being listed first is a side, such as home. It is not at a neutral venue or in `winner,loser` columns.
    pub has_sides: bool,
    /// The number of such games that the row represents.
    pub count: f64,
}

/// A numeric column of a pair log.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Covariate {
    /// The name as it was given, such as `rest` or `len_a:len_b`.
    pub name: String,
    /// Its finite value in each game.
    pub values: Vec<f64>,
}

/// The time of each game.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// Whether `times` are days since 1970-01-01. Otherwise they are the column's own numbers, such as rounds.
    pub is_calendar: bool,
    /// Each game's time.
    pub times: Vec<f64>,
}

/// A game whose outcome is to be predicted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Matchup {
    /// The name of the item listed first.
    pub first: String,
    /// The name of the item listed second.
    pub second: String,
    /// Whether being listed first is a side, such as home.
    pub has_sides: bool,
    /// Its value of each covariate, in the order of [`GameLog::covariates`].
    pub covariates: Vec<f64>,
}

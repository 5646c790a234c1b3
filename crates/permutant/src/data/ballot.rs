//! The parts of a ballot.

use serde::{Deserialize, Serialize};

/// What a ballot says of the items that it leaves off.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Unranked {
    /// They come after the items on the ballot
    Below,
    /// The ballot says nothing of them
    Unseen,
}

/// An item's position on a ballot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BallotEntry {
    /// An index into [`Profile::items`](crate::Profile::items).
    pub item: u32,
    /// The number of tied groups before this item's. Tied items have the same level.
    pub level: u32,
}

/// One distinct ballot of one voter group.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ballot<'a> {
    /// The listed items, best first, each at most once.
    pub entries: &'a [BallotEntry],
    /// An index into [`Profile::multiplicities`](crate::Profile::multiplicities).
    pub voter_group: usize,
    /// How often each voter of the group cast it: 1, except in inputs with a voter column.
    pub repeat_count: f64,
}

//! The first ballots of a dataset as they were read, for `permutant inspect` and for error messages.

use std::fmt;

use itertools::Itertools;

use crate::data::Dataset;

/// The number of items that a ballot displays.
const MAX_DISPLAYED_ITEM_COUNT: usize = 12;

/// One input ballot or game, with its items by name. It displays as `A > B = C`.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct BallotPreview {
    /// Groups of tied items, best first.
    pub order: Vec<Vec<String>>,
    /// The number of voters or games that it represents.
    pub count: f64,
    /// The voter's ID, if the input has one.
    pub voter: Option<String>,
    /// The score of the better item, in a game with a fractional outcome.
    pub score: Option<f32>,
}

/// The ballots or games of `dataset`, in input order.
pub(super) fn preview_ballots(dataset: &Dataset) -> impl Iterator<Item = BallotPreview> {
    let Dataset { profile, records, .. } = dataset;
    let get_name = |item: u32| profile.items()[item as usize].clone();
    let ballots = records.ballots.iter().map(move |&record| {
        let levels = profile.record_entries(record).chunk_by(|a, b| a.level == b.level);
        let order = levels.map(|tied| tied.iter().map(|entry| get_name(entry.item)).collect()).collect();
        BallotPreview { order, count: record.count, voter: None, score: None }
    });
    let games = records.games.rows.iter().map(move |game| {
        let [first, second] = [game.first, game.second].map(get_name);
        let order = match game.score {
            0.5 => vec![vec![first, second]],
            ..0.5 => vec![vec![second], vec![first]],
            _ => vec![vec![first], vec![second]],
        };
        let score = Some(game.score.max(1.0 - game.score)).filter(|score| ![0.5, 1.0].contains(score));
        BallotPreview { order, count: game.count, voter: None, score }
    });
    ballots.chain(games).enumerate().map(|(index, preview)| {
        let voter = records.voters.first().map(|column| column.labels[column.indices[index] as usize].clone());
        BallotPreview { voter, ..preview }
    })
}

impl fmt::Display for BallotPreview {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let levels = self.order.iter().map(|tied| tied.iter().zip([" > "].into_iter().chain(std::iter::repeat(" = "))));
        let entries = levels.flatten().collect_vec();
        if entries.is_empty() {
            return formatter.write_str("(blank)");
        }
        for (index, (name, separator)) in entries.iter().take(MAX_DISPLAYED_ITEM_COUNT).enumerate() {
            write!(formatter, "{}{name}", if index == 0 { "" } else { separator })?;
        }
        if entries.len() > MAX_DISPLAYED_ITEM_COUNT {
            write!(formatter, " and {} more", entries.len() - MAX_DISPLAYED_ITEM_COUNT)?;
        }
        self.score.map_or(Ok(()), |score| write!(formatter, " (score {})", (f64::from(score) * 1e5).round() / 1e5))
    }
}

//! Builds the [`Records`] of one problem: its ballots or games in input order, and their voters.

use foldhash::HashMap;

use crate::Result;
use crate::data::interner::LabelInterner;
use crate::data::{BallotEntry, BallotRecord, Game, GameLog, ProfileBuilder, Records, VoterColumn};

/// The label index of a record that has no label.
const UNLABELED: u32 = u32::MAX;

/// At most one of `ballots` and `games` is nonempty.
#[derive(Default)]
pub(super) struct RecordsBuilder {
    ballots: Vec<BallotRecord>,
    games: Vec<Game>,
    voters: Vec<VoterColumnBuilder>,
    /// Each file's name, and the index of its first record.
    files: Vec<(String, usize)>,
    /// The covariates of all games, row-major.
    pub covariate_values: Vec<f64>,
    /// Each game's index in the [`TimeColumn`](super::times::TimeColumn).
    pub time_indices: Vec<u32>,
}

#[derive(Default)]
struct VoterColumnBuilder {
    name: String,
    labels: LabelInterner,
    /// It is padded with [`UNLABELED`] only when a later record has a label.
    indices: Vec<u32>,
    /// The label of the next record.
    pending: Option<u32>,
    duplicate_counts: HashMap<u32, usize>,
}

impl VoterColumnBuilder {
    /// The index of a new label, which is `label (2)` if `label` is taken.
    fn intern_unique(&mut self, label: &str) -> u32 {
        let new_index = self.labels.len() as u32;
        let first_index = self.labels.intern(label);
        while self.labels.len() as u32 == new_index {
            let count = self.duplicate_counts.entry(first_index).or_insert(1);
            *count += 1;
            self.labels.intern(&format!("{label} ({count})"));
        }
        new_index
    }

    /// Gives each unlabeled record a label of its own, and drops the labels that no record has.
    fn finish(mut self, files: &[(String, usize)], record_count: usize) -> VoterColumn {
        let mut indices = std::mem::take(&mut self.indices);
        indices.resize(record_count, UNLABELED);
        let ends = files.iter().skip(1).map(|&(_, start)| start).chain([record_count]);
        for ((file, start), end) in files.iter().zip(ends) {
            for (index, number) in indices[*start..end].iter_mut().zip(1..).filter(|(index, _)| **index == UNLABELED) {
                *index = self.intern_unique(&if end - start == 1 { file.clone() } else { format!("{file} #{number}") });
            }
        }
        let mut labels = vec![];
        let mut new_indices = vec![UNLABELED; self.labels.len()];
        for index in &mut indices {
            let new_index = &mut new_indices[*index as usize];
            if *new_index == UNLABELED {
                *new_index = labels.len() as u32;
                labels.push(self.labels[*index as usize].to_owned());
            }
            *index = *new_index;
        }
        VoterColumn { name: self.name, labels, indices }
    }
}

/// The ballots that a game is equivalent to, with their counts. A fractional outcome is part of a win and part of a
/// loss.
#[inline]
pub(super) fn split_game(game: Game) -> impl Iterator<Item = ([BallotEntry; 2], f64)> {
    let Game { first, second, count, .. } = game;
    let ballot = |better, worse, level| [BallotEntry { item: better, level: 0 }, BallotEntry { item: worse, level }];
    let (main, remainder) = match game.score {
        1.0 => ((ballot(first, second, 1), count), None),
        0.0 => ((ballot(second, first, 1), count), None),
        0.5 => ((ballot(first.min(second), first.max(second), 0), count), None),
        score => {
            // Seven decimals restore the number that was rounded to `f32`.
            let win_count = count * (f64::from(score) * 1e7).round() / 1e7;
            ((ballot(first, second, 1), win_count), Some((ballot(second, first, 1), count - win_count)))
        }
    };
    [main].into_iter().chain(remainder).filter(|&(_, count)| count > 0.0)
}

impl RecordsBuilder {
    pub fn record_count(&self) -> usize {
        self.ballots.len() + self.games.len()
    }

    pub fn begin_file(&mut self, file: &str) {
        self.files.push((file.into(), self.record_count()));
    }

    /// Labels the next record in the voter column at `position`, and returns the label's index.
    #[inline]
    pub fn set_label(&mut self, position: usize, column_name: &str, label: &str) -> u32 {
        let column = self.column_mut(position, column_name);
        *column.pending.insert(column.labels.intern(label))
    }

    /// Labels the next record as that of a new voter.
    #[inline]
    pub fn set_unique_label(&mut self, column_name: &str, label: &str) {
        let column = self.column_mut(0, column_name);
        column.pending = Some(column.intern_unique(label));
    }

    /// Adds the voter column at `position`, if it is the next one.
    #[inline]
    pub fn declare_column(&mut self, position: usize, name: &str) {
        if position == self.voters.len() {
            self.voters.push(VoterColumnBuilder { name: name.into(), ..Default::default() });
        }
    }

    #[inline]
    fn column_mut(&mut self, position: usize, name: &str) -> &mut VoterColumnBuilder {
        self.declare_column(position, name);
        &mut self.voters[position]
    }

    #[inline]
    pub fn clear_labels(&mut self) {
        self.voters.iter_mut().for_each(|column| column.pending = None);
    }

    #[inline]
    fn push_labels(&mut self) {
        let record_count = self.record_count();
        for column in &mut self.voters {
            if let Some(index) = column.pending {
                column.indices.resize(record_count, UNLABELED);
                column.indices.push(index);
            }
        }
    }

    #[inline]
    pub fn push_ballot(&mut self, record: BallotRecord, profile: &mut ProfileBuilder) -> Result<()> {
        if !self.games.is_empty() {
            self.convert_games(profile)?;
        }
        self.push_labels();
        self.ballots.push(record);
        Ok(())
    }

    /// Records a game that `profile` already has.
    #[inline]
    pub fn push_game(&mut self, game: Game, profile: &mut ProfileBuilder) -> Result<()> {
        if self.ballots.is_empty() {
            self.push_labels();
            self.games.push(game);
            return Ok(());
        }
        split_game(game)
            .try_for_each(|(entries, count)| self.push_ballot(profile.find_record(&entries, count)?, profile))
    }

    /// Converts the games so far to ballots, because a pair log is pooled with other input.
    #[cold]
    fn convert_games(&mut self, profile: &mut ProfileBuilder) -> Result<()> {
        let mut game_indices = vec![];
        for (game_index, game) in std::mem::take(&mut self.games).into_iter().enumerate() {
            for (entries, count) in split_game(game) {
                self.ballots.push(profile.find_record(&entries, count)?);
                game_indices.push(game_index);
            }
        }
        for column in &mut self.voters {
            column.indices = game_indices.iter().map(|&game| *column.indices.get(game).unwrap_or(&UNLABELED)).collect();
        }
        self.files.iter_mut().for_each(|(_, start)| *start = game_indices.partition_point(|game| game < start));
        Ok(())
    }

    /// The records, without covariates and times.
    pub fn finish(mut self) -> Records {
        let record_count = self.record_count();
        let has_one_ballot_per_file = self.files.iter().map(|&(_, start)| start).eq(0..self.ballots.len());
        if has_one_ballot_per_file && record_count > 1 {
            self.declare_column(0, "file");
        }
        let voters = self.voters.into_iter().map(|column| column.finish(&self.files, record_count)).collect();
        Records { ballots: self.ballots, games: GameLog { rows: self.games, ..GameLog::default() }, voters }
    }
}

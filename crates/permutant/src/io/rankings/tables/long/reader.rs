//! Reads a long table whose columns are known.

use itertools::Itertools;

use crate::data::interner::LabelInterner;
use crate::io::rankings::dataset_builder::DatasetBuilder;
use crate::io::rankings::options::Better;
use crate::io::rankings::tables::cells::{is_blank, parse_rank, parse_score};
use crate::io::rankings::tables::rank_checks::{
    InvalidBallot, RankEvidence, RankGaps, describe_invalid_ranks, take_ranked_ballots,
};
use crate::io::rankings::tables::rejection::{Rejection, Suggestion, TableResult};
use crate::io::rankings::tables::row_stream::RowStream;
use crate::io::rankings::tables::voter_columns::NamedColumn;
use crate::io::table::TIE_SEPARATOR;
use crate::runtime::message::quote;

pub(super) struct LongReader {
    pub voters: Vec<NamedColumn>,
    pub item: usize,
    pub value: usize,
    pub scores: Option<Better>,
    /// Whether `NA` and the like name items.
    pub accepts_any_name: bool,
    pub score_suggestions: Vec<Suggestion>,
    /// Ways to split a voter's rows into several ballots.
    pub split_suggestions: Vec<Suggestion>,
}

impl LongReader {
    pub fn read(self, rows: &mut RowStream, builder: &mut DatasetBuilder) -> TableResult<()> {
        let entry_count = self.open_ballots(rows, builder)?;
        let reject = |line, message: String, suggestions: &[Suggestion]| {
            Rejection::from(rows.input_error(line, message)).with_suggestions(suggestions.to_vec())
        };
        let mut evidence = RankEvidence::default();
        let mut repeated_count = 0.0;
        let mut max_length = 0;
        for collector in builder.collectors_mut() {
            let ballots = match self.scores {
                Some(_) => collector.take_open_ballots(),
                None => take_ranked_ballots(collector, &mut evidence, RankGaps::AfterTies).map_err(
                    |InvalidBallot { line, values, .. }| {
                        let suggestions = [&self.split_suggestions[..], &self.score_suggestions].concat();
                        reject(Some(line), format!("for this voter, {}", describe_invalid_ranks(&values)), &suggestions)
                    },
                )?,
            };
            repeated_count -= collector.irregularities.repeated_mark_count;
            for mut ballot in ballots {
                max_length = max_length.max(ballot.ranked_items.len());
                if self.voters.len() > 1 {
                    let labels = std::mem::take(&mut ballot.name);
                    for (position, (column, label)) in self.voters.iter().zip(labels.split(TIE_SEPARATOR)).enumerate() {
                        collector.set_voter(position, &column.name, label);
                    }
                }
                collector.add_open_ballot(ballot, &self.voters[0].name)?;
            }
            repeated_count += collector.irregularities.repeated_mark_count;
        }
        if let Some(objection) = evidence.find_objection(true) {
            Err(reject(None, objection.into(), &self.score_suggestions))
        } else if 4.0 * repeated_count > entry_count as f64 {
            let message = "voters list the same items repeatedly: expected one row for each voter and item";
            Err(reject(None, message.into(), &self.split_suggestions))
        } else if max_length == 1 && entry_count > 2 {
            Err(reject(None, format!("no value of {} has two items to compare", quote(&self.voters[0].name)), &[]))
        } else {
            Ok(())
        }
    }

    /// Puts each row on its voter's open ballot, and returns the number of rows.
    fn open_ballots(&self, rows: &mut RowStream, builder: &mut DatasetBuilder) -> TableResult<usize> {
        let mut group_voters: Vec<LabelInterner> = vec![];
        let mut joined_labels = String::new();
        let mut row_count = 0;
        rows.for_each_row(builder, |row, group, collector| {
            let name = &row[self.item];
            if name.is_empty() || self.voters.iter().any(|column| row[column.index].is_empty()) {
                return Err(row.input_error("this row lacks its voter or its item").into());
            } else if is_blank(name) && !self.accepts_any_name {
                let message =
                    format!("{} could be an item or a missing value; `--format long` makes it an item", quote(name));
                return Err(row.input_error(message).into());
            }
            let label = match &self.voters[..] {
                [column] => &row[column.index],
                columns => {
                    joined_labels = columns.iter().map(|column| &row[column.index]).join(TIE_SEPARATOR);
                    &joined_labels
                }
            };
            group_voters.resize_with(group_voters.len().max(group + 1), LabelInterner::default);
            let ballot_count = group_voters[group].len();
            let ballot = group_voters[group].intern(label) as usize;
            if ballot == ballot_count {
                collector.name_open_ballot(ballot, label, row.line);
            }
            let item = collector.intern_typed_name(name)?;
            let rank = match self.scores {
                Some(better) => parse_score(row, self.value)?.map(|score| better.score_to_rank(score)),
                None => parse_rank(row, self.value)?,
            };
            row_count += 1;
            Ok(rank.map_or(Ok(()), |rank| collector.rank_item_on_open_ballot(ballot, item, rank, row.line))?)
        })?;
        Ok(row_count)
    }
}

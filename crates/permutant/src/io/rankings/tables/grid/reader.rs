//! Reads a grid whose columns are known.

use foldhash::HashSet;
use itertools::Itertools;

use super::columns::{Axis, Grid, suggest_axes};
use crate::io::Row;
use crate::io::rankings::dataset_builder::DatasetBuilder;
use crate::io::rankings::options::Better;
use crate::io::rankings::tables::cells::{parse_rank, parse_score};
use crate::io::rankings::tables::column_profile::ColumnProfile;
use crate::io::rankings::tables::layout::{Layout, RowReader, assign_roles};
use crate::io::rankings::tables::rank_checks::{
    InvalidBallot, RankEvidence, describe_invalid_ranks, is_unranked_code, take_ranked_ballots,
};
use crate::io::rankings::tables::rejection::{Rejection, Suggestion, TableResult};
use crate::io::rankings::tables::row_stream::{RowStream, check_cell_count};
use crate::io::rankings::tables::schema::TableSchema;
use crate::io::rankings::tables::voter_columns::VoterColumns;
use crate::runtime::message::quote;
use crate::{Result, Unranked};

struct GridReader {
    grid: Grid,
    /// The name of each column's item or judge.
    names: Vec<String>,
    scores: Option<Better>,
    column_count: usize,
    /// What to try if a ballot's numbers are not ranks.
    suggestions: Vec<Suggestion>,
}

/// The options for numbers that are not ranks. Integers up to the number of items may be ranks with gaps, or from 0.
pub(super) fn suggest_scores(schema: &TableSchema, grid: &Grid) -> Vec<Suggestion> {
    let max_rank = if grid.axis == Axis::Items { grid.columns.len() } else { schema.rows.len() } as f64;
    let cells = schema.rows.iter().cartesian_product(&grid.columns);
    let mut values = cells.filter_map(|(row, &column)| parse_score(row, column).ok()?);
    let may_be_ranks = values.all(|value| value.fract() == 0.0 && (0.0..=max_rank).contains(&value));
    let directions = [Better::High].into_iter().chain(may_be_ranks.then_some(Better::Low));
    directions.flat_map(|better| suggest_axes(schema, Some(better))).collect()
}

pub(super) fn build_layout(schema: &TableSchema, grid: Grid) -> TableResult<Layout> {
    let scores = schema.options.scores;
    let names = match grid.axis {
        Axis::Items => grid.list_item_names(schema)?,
        Axis::Judges => grid.columns.iter().map(|&column| schema.table.column_name(column)).collect(),
    };
    let suggestions = if scores.is_none() { suggest_scores(schema, &grid) } else { vec![] };
    let reader =
        GridReader { grid: grid.clone(), names, scores, column_count: schema.table.column_count(), suggestions };
    let (roles, options, read): (_, &[&str], RowReader) = match grid.axis {
        Axis::Items => {
            // A total or a weight beside scores is more likely computed from them than a number of voters.
            let is_count =
                |column: &ColumnProfile| column.key == "count" || (scores.is_none() && column.key != "total");
            let count = schema.find_count_column(|column| is_count(column) && !grid.contains(column))?;
            let voters = VoterColumns::for_ballots(schema, count, &grid.columns);
            let roles = voters.extend_roles(assign_roles([(&grid.columns, "item")]));
            let read =
                Box::new(move |rows: &mut RowStream, builder: &mut _| reader.read_item_columns(rows, builder, &voters));
            (roles, &["--scores", "--items", "--count", "--voter", "--depth"], read)
        }
        Axis::Judges => {
            let label = grid.find_label_column(schema).map(|column| column.index);
            let roles = assign_roles([(&grid.columns, "judge"), (label.as_slice(), "item")]);
            let read =
                Box::new(move |rows: &mut RowStream, builder: &mut _| reader.read_judge_columns(rows, builder, label));
            (roles, &["--scores", "--judges", "--depth"], read)
        }
    };
    let format = if scores.is_some() { "scores" } else { "ranks" };
    Ok(Layout { format, unranked: scores.map(|_| Unranked::Unseen), roles, options, is_conclusive: false, read })
}

impl GridReader {
    /// A cell's rank, or its score as a rank.
    #[inline]
    fn parse_cell(&self, row: &Row, column: usize) -> Result<Option<f64>> {
        match self.scores {
            Some(better) => Ok(parse_score(row, column)?.map(|score| better.score_to_rank(score))),
            None => parse_rank(row, column),
        }
    }

    fn read_item_columns(
        &self,
        rows: &mut RowStream,
        builder: &mut DatasetBuilder,
        voters: &VoterColumns,
    ) -> TableResult<()> {
        let mut group_items: Vec<Vec<u32>> = vec![];
        let mut ranks = vec![];
        voters.read_ballots(rows, builder, |row, group, count, collector| {
            check_cell_count(row, self.column_count)?;
            if group_items.get(group).is_none_or(Vec::is_empty) {
                group_items.resize(group_items.len().max(group + 1), vec![]);
                group_items[group] = self.names.iter().map(|name| collector.intern_typed_name(name)).try_collect()?;
            }
            for (&column, &item) in self.grid.columns.iter().zip(&group_items[group]) {
                match self.parse_cell(row, column)? {
                    Some(rank) if self.scores.is_none() && is_unranked_code(rank, self.names.len()) => {
                        collector.irregularities.unranked_code_count += count;
                    }
                    Some(rank) => collector.rank_item(item, rank),
                    None => {}
                }
            }
            if self.scores.is_none() {
                ranks.clear();
                ranks.extend(collector.sort_ranked_items().iter().map(|ranked| ranked.rank));
                if !self.grid.gaps.accepts(&mut ranks, self.names.len()) {
                    let error = row.input_error(describe_invalid_ranks(&ranks));
                    return Err(Rejection::from(error).with_suggestions(self.suggestions.clone()));
                }
            }
            Ok(())
        })
    }

    fn read_judge_columns(
        &self,
        rows: &mut RowStream,
        builder: &mut DatasetBuilder,
        label: Option<usize>,
    ) -> TableResult<()> {
        let mut group_items: Vec<HashSet<u32>> = vec![];
        rows.for_each_row(builder, |row, group, collector| {
            check_cell_count(row, self.column_count)?;
            group_items.resize_with(group_items.len().max(group + 1), HashSet::default);
            let items = &mut group_items[group];
            let name = label.map_or_else(|| (items.len() + 1).to_string(), |label| row[label].to_owned());
            if name.trim_matches(['-', '–', '—']).is_empty() {
                return Err(row.input_error("this row names no item").into());
            }
            let item = collector.intern_typed_name(&name)?;
            if !items.insert(item) {
                return Err(row
                    .input_error(format!("{} has a row above too: expected one row for each item", quote(&name)))
                    .into());
            }
            for (judge, &column) in self.grid.columns.iter().enumerate() {
                if items.len() == 1 {
                    collector.name_open_ballot(judge, &self.names[judge], row.line);
                }
                if let Some(rank) = self.parse_cell(row, column)? {
                    collector.rank_item_on_open_ballot(judge, item, rank, row.line)?;
                }
            }
            Ok(())
        })?;

        let reject =
            |message| Rejection::from(rows.input_error(None, message)).with_suggestions(self.suggestions.clone());
        let mut evidence = RankEvidence::default();
        for collector in builder.collectors_mut() {
            let mut ballots = match self.scores {
                Some(_) => collector.take_open_ballots(),
                None => take_ranked_ballots(collector, &mut evidence, self.grid.gaps).map_err(
                    |InvalidBallot { name, values, .. }| {
                        reject(format!("in {}, {}", quote(&name), describe_invalid_ranks(&values)))
                    },
                )?,
            };
            // Empty columns after the last judge are not blank ballots.
            ballots.truncate(
                ballots.iter().rposition(|ballot| !ballot.ranked_items.is_empty()).map_or(0, |last| last + 1),
            );
            ballots.into_iter().try_for_each(|ballot| collector.add_open_ballot(ballot, "judge"))?;
        }
        evidence.find_objection(true).map_or(Ok(()), |objection| Err(reject(objection.into())))
    }
}

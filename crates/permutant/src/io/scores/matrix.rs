//! A matrix: a cell for each pair.

use foldhash::HashMap;
use itertools::Itertools;

use super::column_heuristics::are_consecutive;
use super::grid::{GridBuilder, GridSchema, reject_summary};
use super::groups::read_groups;
use super::options::ScoreOptions;
use super::schema::ScoreSchema;
use super::score_parser::ScoreParser;
use crate::io::Table;
use crate::matching::{Labels, Scores};
use crate::runtime::message::quote;
use crate::{Error, Result};

#[derive(Default)]
struct MatrixBuilder {
    grid: GridBuilder,
    /// The line that `--unmatched-column` names.
    unmatched_column_scores: Vec<f64>,
}

/// Reads one problem for each group.
pub fn read_matrix(
    table: &mut Table,
    schema: &ScoreSchema,
    grid: &GridSchema,
    options: &ScoreOptions,
    parser: &mut ScoreParser,
) -> Result<Vec<Scores>> {
    let columns = read_column_labels(table, grid)?;
    let unmatched_label = schema.unmatched_names[1].as_deref();
    let mut previous_line = None;
    let mut first_skipped_line = None;
    let mut has_empty_cells = false;
    let groups = read_groups(table, schema.group_column, |builder: &mut MatrixBuilder, line| {
        let expected_line = previous_line.replace(line.line).map(|previous| previous + 1);
        first_skipped_line = first_skipped_line.or(expected_line.filter(|&expected| expected < line.line));
        if grid.label_column.is_some_and(|column| Some(&line[column]) == unmatched_label)
            && builder.unmatched_column_scores.is_empty()
        {
            builder.unmatched_column_scores =
                grid.number_columns.iter().map(|&column| parser.parse_unmatched(line, column)).try_collect()?;
            return Ok(());
        }
        builder.grid.add_line(grid, line, parser, |parser, column| {
            has_empty_cells |= line[column].is_empty();
            Ok(parser.parse(line, column)?.unwrap_or(parser.scale.forbidden_score()))
        })
    })?;
    let is_bare = grid.label_column.is_none() && schema.group_column.is_none() && table.filter_columns().is_empty();
    if let Some(line) = first_skipped_line.filter(|_| has_empty_cells && is_bare) {
        let message = "this empty line could be a row whose pairs are all forbidden; remove it, or label the rows";
        return Err(Error::input(table.name(), line, message));
    }
    reject_summary(table, &columns)?;
    let build_group = |(group, builder): (_, MatrixBuilder)| {
        if let Some(label) = unmatched_label.filter(|_| builder.unmatched_column_scores.is_empty()) {
            return Err(
                table.input_error(format!("`--unmatched-column` names {}, but no row has that label", quote(label)))
            );
        }
        // A header holds text, so the rows' labels are text too.
        let rows = builder.grid.to_labels(table, grid, false)?;
        if options.format.is_none() && is_self_comparison(&rows, &columns, &builder.grid.values) {
            return Err(table.input_error(
                "the matrix is symmetric and has the same labels on both sides, so it seems to compare one set with \
                 itself, which is not a bipartite matching; if the two sets are distinct, give `--format matrix`",
            ));
        }
        let mut scores = Scores::from_matrix(rows.count(), columns.count(), &builder.grid.values, parser.scale)?;
        scores.unmatched_scores = [builder.grid.unmatched_scores, builder.unmatched_column_scores];
        scores.group = group;
        scores.with_labels(rows, columns.clone())
    };
    groups.into_iter().map(build_group).collect()
}

fn read_column_labels(table: &Table, grid: &GridSchema) -> Result<Labels> {
    if table.header().is_empty() {
        return Ok(Labels::Numbered(grid.number_columns.len()));
    }
    let names = grid.list_number_headings(table);
    match names.iter().duplicates().next() {
        Some(name) => Err(table.input_error(format!("{} names two columns; rename one", quote(name)))),
        None => Ok(Labels::Named(names)),
    }
}

/// Whether both sides have the same labels, in any order, and `values` are symmetric under them. Positions counted from
/// 0 or 1 are no evidence of that.
fn is_self_comparison(rows: &Labels, columns: &Labels, values: &[f64]) -> bool {
    let size = rows.count();
    if size < 2 || size != columns.count() || are_consecutive(columns.names().collect_vec().iter(), &[0, 1], 0) {
        return false;
    }
    let column_indices: HashMap<_, usize> = columns.names().zip(0..).collect();
    let own_columns: Option<Vec<usize>> = rows.names().map(|name| column_indices.get(&name).copied()).collect();
    own_columns.is_some_and(|own_columns| {
        (0..size).array_combinations().all(|[a, b]| {
            let [upper, lower] = [values[a * size + own_columns[b]], values[b * size + own_columns[a]]];
            upper == lower || ((upper - lower) / upper).abs() < 1e-6
        })
    })
}

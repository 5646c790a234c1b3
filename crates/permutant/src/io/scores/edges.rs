//! A list of edges: a line for each allowed pair.

use super::grid::create_ragged_error;
use super::groups::read_groups;
use super::ids::IdIndex;
use super::linker::{SourceCheck, find_id_columns, find_source_columns, reject_deduplication};
use super::options::ScoreOptions;
use super::schema::{ScoreSchema, UNMATCHED_OPTIONS};
use super::score_parser::ScoreParser;
use crate::io::table::CellType;
use crate::io::{Row, Table};
use crate::matching::input_lines::{InputColumn, InputLines, InputType};
use crate::matching::{Scale, Scores, UNMATCHED};
use crate::runtime::message::quote;
use crate::{Error, Result};

struct EdgeLine {
    pair: [u32; 2],
    line: usize,
    /// NaN if the cell was empty.
    score: f64,
}

/// The edges of one group. Arrays have an entry for the rows, and one for the columns.
#[derive(Default)]
struct EdgeListBuilder {
    ids: [IdIndex; 2],
    edges: Vec<EdgeLine>,
    unmatched_scores: [Vec<Option<f64>>; 2],
    sources: SourceCheck,
    input: InputLines,
}

/// Reads the edges whose row, column and score are in `columns`, into one problem for each group.
pub fn read_edges(
    table: &mut Table,
    schema: &ScoreSchema,
    columns: [usize; 3],
    options: &ScoreOptions,
    parser: &mut ScoreParser,
) -> Result<Vec<Scores>> {
    let [row_column, column_column, score_column] = columns;
    let id_columns = [row_column, column_column];
    let cell_count = table.column_count();
    let min_cell_count = columns.into_iter().max().unwrap_or_default() + 1;
    let unmatched_columns = [schema.find_unmatched_column(table, 0)?, schema.find_unmatched_column(table, 1)?];
    let source_columns = find_source_columns(table);
    let mut input_types = vec![InputType::Integer; if options.keep_input { cell_count } else { 0 }];
    let groups = read_groups(table, schema.group_column, |builder: &mut EdgeListBuilder, line| {
        if line.cell_count() < min_cell_count || line.cells().skip(cell_count).any(|cell| !cell.is_empty()) {
            return Err(create_ragged_error(line, cell_count));
        }
        source_columns.map_or(Ok(()), |columns| builder.sources.check_line(line, columns))?;
        let score = parser.parse(line, score_column)?;
        let mut pair = [UNMATCHED; 2];
        for side in 0..2 {
            // A line with one ID and its unmatched score declares an item that has no candidates.
            if score.is_none()
                && line[id_columns[side]].is_empty()
                && unmatched_columns[1 - side].is_some()
                && !line[id_columns[1 - side]].is_empty()
            {
                continue;
            }
            pair[side] = builder.ids[side].intern(line, id_columns[side])?;
            if let Some(column) = unmatched_columns[side] {
                builder.set_unmatched_score(side, pair[side], parser.parse(line, column)?, line)?;
            }
        }
        if options.keep_input {
            builder.input.pairs.push(pair);
            builder.input.cells.extend((0..cell_count).map(|column| line[column].to_owned()));
            (0..)
                .zip(&mut input_types)
                .for_each(|(column, input_type)| *input_type = infer_type(line, column).max(*input_type));
        }
        builder.edges.extend((!pair.contains(&UNMATCHED)).then(|| EdgeLine {
            pair,
            line: line.line,
            score: score.unwrap_or(f64::NAN),
        }));
        Scores::check_size(0, 0, builder.edges.len())
    })?;
    let may_be_deduplication =
        options.format.is_none() && source_columns.is_none() && find_id_columns(table) == Some(id_columns);
    let build_group = |(group, mut builder): (_, EdgeListBuilder)| {
        let mut scores = builder.build(table, id_columns, parser.scale)?;
        if may_be_deduplication {
            reject_deduplication(table, &scores)?;
        }
        let describe_column = |(column, &input_type)| InputColumn { name: table.column_name(column), input_type };
        builder.input.columns = input_types.iter().enumerate().map(describe_column).collect();
        scores.input = options.keep_input.then(|| builder.input.into());
        scores.group = group;
        Ok(scores)
    };
    groups.into_iter().map(build_group).collect()
}

/// The narrowest type that keeps a cell's value. Digits that no integer reproduces, such as `007`, are an ID.
fn infer_type(line: &Row, column: usize) -> InputType {
    match (&line[column], line.cell_type(column)) {
        ("", _) => InputType::Integer,
        (_, CellType::String) => InputType::Text,
        (_, CellType::Float) => InputType::Float,
        (cell, _) if cell.parse::<i64>().is_ok_and(|integer| integer.to_string() == cell) => InputType::Integer,
        (cell, _) if cell.parse::<f64>().is_ok() && cell.contains(['.', '-']) => InputType::Float,
        _ => InputType::Text,
    }
}

impl EdgeListBuilder {
    fn set_unmatched_score(&mut self, side: usize, index: u32, score: Option<f64>, line: &Row) -> Result<()> {
        let scores = &mut self.unmatched_scores[side];
        scores.resize(scores.len().max(index as usize + 1), None);
        let entry = &mut scores[index as usize];
        match (*entry, score) {
            (Some(previous), Some(score)) if previous != score => Err(line.input_error(format!(
                "`{}` is {score} here, but {previous} on an earlier line with the same ID; expected one score for each",
                UNMATCHED_OPTIONS[side]
            ))),
            _ => {
                *entry = entry.or(score);
                Ok(())
            }
        }
    }

    fn build(&mut self, table: &Table, id_columns: [usize; 2], scale: Scale) -> Result<Scores> {
        // A linker's IDs are joined back to its tables. Under the other scales, names are documented as text.
        let allows_integers = scale.is_odds() || scale == Scale::Similarity;
        let labels =
            [0, 1].map(|side| self.ids[side].to_labels(allows_integers && table.is_integer_column(id_columns[side])));
        let mut edges = std::mem::take(&mut self.edges);
        edges.sort_unstable_by_key(|edge| (u64::from(edge.pair[0]) << 32 | u64::from(edge.pair[1]), edge.line));
        let duplicates = edges.array_windows().filter(|[first, second]| first.pair == second.pair);
        if let Some([first, second]) = duplicates.min_by_key(|[_, second]| second.line) {
            let [row, column] = [0, 1].map(|side| quote(&labels[side].name(first.pair[side])));
            let message = format!("the pair {row}, {column} is on line {} too; keep one, or see `--by`", first.line);
            return Err(Error::input(table.name(), second.line, message));
        }
        let entries =
            edges.into_iter().filter(|edge| !edge.score.is_nan()).map(|edge| (edge.pair[0], edge.pair[1], edge.score));
        let mut scores = Scores::from_edges(labels[0].count(), labels[1].count(), entries.collect(), scale)?;
        for (side, values) in self.unmatched_scores.iter().enumerate() {
            if let Some(index) = values.iter().position(Option::is_none) {
                let id = quote(&labels[side].name(index as u32));
                return Err(
                    table.input_error(format!("the column that `{}` names is empty for {id}", UNMATCHED_OPTIONS[side]))
                );
            }
            scores.unmatched_scores[side] = values.iter().flatten().copied().collect();
        }
        let [rows, columns] = labels;
        scores.with_labels(rows, columns)
    }
}

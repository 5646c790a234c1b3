//! Reads one table of scores.

use super::edge_detection::detect_edge_columns;
use super::edges::read_edges;
use super::matrix::read_matrix;
use super::options::{ScoreFormat, ScoreOptions};
use super::schema::ScoreSchema;
use super::score_parser::ScoreParser;
use crate::io::{Source, Table};
use crate::matching::{MatchOptions, Scores};
use crate::{Error, Result};

/// Reads a matrix or a list of edges, on the scale that `matching` gives, into one problem for each group.
pub fn read_scores(source: &Source, options: &ScoreOptions, matching: &MatchOptions) -> Result<Vec<Scores>> {
    if matching.sharpness.is_some() {
        return Err(Error::Options("`--sharpness` requires `--features`; scores are used as they are".into()));
    }
    let mut parser = ScoreParser::new(matching.required_scale()?);
    let mut table = Table::open(source, &options.table)?;
    let schema = ScoreSchema::detect(&mut table, options, matching)?;
    let (reading, mut groups) = match detect_edge_columns(&table, &schema, options, parser.scale)? {
        Some(columns) => {
            let reading = schema.describe(&table, "edges", columns.into_iter().zip(["row", "column", "score"]));
            let groups = read_edges(&mut table, &schema, columns, options, &mut parser)?;
            if parser.scale.is_odds() && matching.sizes.is_none() && !matching.has_unmatched_scores() {
                return Err(table.input_error(
                    "a linker's odds are calibrated to a one-to-one matching from the numbers of records in its two \
                     files, which a list of edges does not show; give `--sizes N,M`, or to use the odds as they are, \
                     `--unmatched-row 0` with log2-odds and `--unmatched-row 0.5` with probability",
                ));
            }
            (reading, groups)
        }
        None if options.format == Some(ScoreFormat::Edges) => {
            return Err(table.input_error("edges take three columns; select them with `--columns ROW,COLUMN,VALUE`"));
        }
        None if options.keep_input => return Err(table.input_error("only a list of edges has a table `input`")),
        None => {
            let hint =
                "`--columns FIRST..LAST` to select a matrix, or `--columns ROW,COLUMN,VALUE` if each line is one pair";
            let grid = schema.to_grid(&table, 0, hint)?;
            let reading = schema.describe(&table, "matrix", grid.list_roles("score"));
            (reading, read_matrix(&mut table, &schema, &grid, options, &mut parser)?)
        }
    };
    table.notes.extend(parser.format_note());
    for scores in &mut groups {
        scores.read = Some(reading.clone());
        scores.notes.clone_from(&table.notes);
    }
    Ok(groups)
}

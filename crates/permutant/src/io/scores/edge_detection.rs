//! Whether a table is a list of edges, and which columns hold them.

use itertools::Itertools;

use super::column_heuristics::{are_integers, column_cells, has_fractions, is_text_column};
use super::linker::find_linker_columns;
use super::options::{ScoreFormat, ScoreOptions};
use super::schema::ScoreSchema;
use crate::Result;
use crate::io::Table;
use crate::io::words::{is_one_of, normalize_header};
use crate::matching::Scale;

/// Words in the heading of the scores in a list of edges.
const SCORE_WORDS: &str = "cosine|cost|costs|distance|likelihood|log|loglik|logprob|odds|prob|probability|score|\
    scores|value|weight|points|rating|similarity|utility";
const AMBIGUITY_MESSAGE: &str =
    "three columns of numbers could be a list of edges or a matrix; give `--format edges` or `--format matrix`";

/// The columns of each edge's row, column and score, if the table is a list of edges.
pub fn detect_edge_columns(
    table: &Table,
    schema: &ScoreSchema,
    options: &ScoreOptions,
    scale: Scale,
) -> Result<Option<[usize; 3]>> {
    let rows = table.sample_rows();
    let selects_all = options.table.columns.iter().any(|list| list.trim() == "all");
    Ok(match (options.format, schema.selected_columns.as_deref(), &schema.data_columns[..]) {
        (Some(ScoreFormat::Matrix), ..) => None,
        (Some(ScoreFormat::Edges), Some(&[row, column, score]), _) => Some([row, column, score]),
        (None, Some(&[row, column, score]), _) if !selects_all => {
            check_selected_edges(table, [row, column, score])?;
            Some([row, column, score])
        }
        (_, Some(_), _) => None,
        (_, None, data_columns) if let Some(columns) = find_linker_columns(table, scale, data_columns)? => {
            Some(columns)
        }
        (_, None, &[score, row, column])
            if [score, row, column].map(|index| is_text_column(rows, index)) == [false, true, true] =>
        {
            Some([row, column, score])
        }
        (format, None, &[row, column, score]) => {
            (format.is_some() || are_edges(table, [row, column, score])?).then_some([row, column, score])
        }
        (format, None, &[index, row, column, score]) if is_pandas_index(table, index) => {
            let is_plausible = is_text_column(rows, column) || is_only_score_heading(table, score, column);
            (format.is_some() || is_plausible && are_edges(table, [row, column, score])?)
                .then_some([row, column, score])
        }
        _ => None,
    })
}

fn is_pandas_index(table: &Table, column: usize) -> bool {
    table.header().get(column).is_some_and(String::is_empty) && are_integers(column_cells(table.sample_rows(), column))
}

/// Whether the heading of `column` names a score, and that of `other_column` does not.
fn is_only_score_heading(table: &Table, column: usize, other_column: usize) -> bool {
    let names_score =
        |column| normalize_header(&table.column_name(column)).split(' ').any(|word| is_one_of(word, SCORE_WORDS));
    names_score(column) && !names_score(other_column)
}

/// Whether three columns are edges, and not a narrow matrix.
fn are_edges(table: &Table, [row, column, score]: [usize; 3]) -> Result<bool> {
    let lines = table.sample_rows();
    if lines.is_empty() || table.header().get(row).is_some_and(String::is_empty) {
        return Ok(false);
    }
    let has_repeats = |index| !column_cells(lines, index).all_unique();
    let has_integers = |index| are_integers(column_cells(lines, index));
    if is_text_column(lines, column) || is_text_column(lines, row) {
        let has_integer_ids = has_integers(column) && (has_repeats(row) || is_only_score_heading(table, score, column));
        return Ok(is_text_column(lines, column) || has_integer_ids);
    }
    let has_unique_pairs = [row, column].into_iter().all(|index| has_integers(index) && has_repeats(index))
        && lines.iter().map(|line| (&line[row], &line[column])).all_unique();
    let is_sorted = column_cells(lines, row).is_sorted_by_key(|id| (id.len(), id));
    if table.header().is_empty()
        && !(has_unique_pairs && (has_fractions(lines, &[score]) || is_sorted && lines.len() > 3))
    {
        return Ok(false);
    }
    Err(table.input_error(AMBIGUITY_MESSAGE))
}

/// Rejects three selected columns of numbers that may be part of a matrix: they have fractions, or labelled rows.
fn check_selected_edges(table: &Table, [row, column, score]: [usize; 3]) -> Result<()> {
    let lines = table.sample_rows();
    let is_labelled = ![row, column].contains(&0) && is_text_column(lines, 0) && column_cells(lines, 0).all_unique();
    let is_ambiguous = (is_labelled || has_fractions(lines, &[row, column]))
        && !is_text_column(lines, row)
        && !is_text_column(lines, column)
        && !is_only_score_heading(table, score, column);
    if is_ambiguous { Err(table.input_error(AMBIGUITY_MESSAGE)) } else { Ok(()) }
}

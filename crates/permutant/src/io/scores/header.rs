//! Whether the first row and the first column of a table of scores hold labels.

use itertools::Itertools;

use super::column_heuristics::{
    are_consecutive, are_integers, are_unique_integers, column_cells, has_fractions, is_label_heading,
    is_missing_marker, is_text_column,
};
use crate::Result;
use crate::io::Table;
use crate::runtime::message::quote;

/// Whether the first row is a header. Text above numbers is one; a row of numbers needs further evidence, and is never
/// one if `is_edge_list`.
pub fn detect_header(table: &Table, columns: &[usize], is_edge_list: bool) -> Result<bool> {
    let Some((first_row, body)) = table.sample_rows().split_first() else { return Ok(false) };
    let Some((&first_column, other_columns)) = columns.split_first() else { return Ok(false) };
    // If the body has no numbers, the error lies there and not in this row.
    if !body.is_empty() && columns.iter().all(|&column| is_text_column(body, column) && !first_row.is_number(column)) {
        return Ok(true);
    }
    let numeric_columns =
        columns.iter().copied().filter(|&column| !is_text_column(body, column) && !first_row[column].is_empty());
    let has_text_heading = |&column: &usize| !first_row.is_number(column) && !is_missing_marker(&first_row[column]);
    let text_count = numeric_columns.clone().filter(has_text_heading).count();
    if body.is_empty() || text_count == numeric_columns.count() || is_edge_list {
        return Ok(text_count > 0 && (!body.is_empty() || !first_row.is_number(columns[columns.len() - 1])));
    }
    let corner = &first_row[first_column];
    let headings = other_columns.iter().map(|&column| &first_row[column]);
    let reject =
        |hint: &str| Err(first_row.input_error(format!("this line could hold scores or the columns' names; {hint}")));
    let are_ids_above_fractions =
        are_unique_integers(headings.clone()) && other_columns.len() > 1 && has_fractions(body, other_columns);
    if is_text_column(body, first_column) {
        let may_be_ids = are_consecutive(headings, &[0, 1], 3) || are_ids_above_fractions && other_columns.len() > 2;
        return match is_label_heading(corner) {
            false if may_be_ids => reject("empty its first cell if they are names, or else add a header"),
            has_header => Ok(has_header),
        };
    }
    if first_row.is_number(first_column) || is_missing_marker(corner) {
        // pandas writes this without its index.
        let cells = columns.iter().map(|&column| &first_row[column]);
        return Ok(are_consecutive(cells, &[0], 2) && has_fractions(body, columns));
    }
    if !corner.is_empty() {
        return Ok(text_count > 1 || are_unique_integers(headings));
    }
    // An empty corner is a forbidden pair, unless the first row and column both look like labels.
    let labels = column_cells(body, first_column);
    let both_start_at =
        |start| are_consecutive(headings.clone(), &[start], 2) && are_consecutive(labels.clone(), &[start], 2);
    let is_only_blank = body.iter().all(|row| other_columns.iter().all(|&column| !row[column].is_empty()));
    match are_unique_integers(headings.clone()) && are_unique_integers(labels.clone()) {
        _ if text_count > 0 => Ok(are_unique_integers(labels.clone()) && text_count > 1),
        true if are_ids_above_fractions || both_start_at(0) || both_start_at(1) && is_only_blank => Ok(true),
        true if is_only_blank
            && other_columns.len() > 1
            && body.len() > 1
            && headings.is_sorted_by_key(|heading| (heading.len(), heading)) =>
        {
            reject("write `id` in its empty first cell if they are names, or else a score that forbids that pair")
        }
        _ => Ok(false),
    }
}

/// Whether the numbers in `column`, the first in use, label the rows. `has_selection` is whether `--columns` is given.
pub fn detect_numeric_labels(table: &Table, column: usize, has_selection: bool) -> Result<bool> {
    let Some(heading) = table.header().get(column) else { return Ok(false) };
    let cells = column_cells(table.sample_rows(), column);
    let is_only_text_heading = are_integers(table.header()[column + 1..].iter().map(String::as_str))
        && !are_integers([&**heading].into_iter());
    if heading.is_empty() || are_integers(cells.clone()) && (is_label_heading(heading) || is_only_text_heading) {
        return Ok(true);
    }
    let are_fixed_width_codes = are_unique_integers(cells.clone())
        && cells.clone().is_sorted()
        && cells.clone().count() > 2
        && cells.clone().map(str::len).all_equal_value().is_ok_and(|digit_count| digit_count > 2);
    if !has_selection && (are_fixed_width_codes || are_consecutive(cells, &[0, 1], 3)) && table.column_count() > 3 {
        return Err(table.input_error(format!(
            "column {} could hold numbers or the rows' names; head it `id` if they are names, or else give \
             `--columns all`",
            quote(heading)
        )));
    }
    Ok(false)
}

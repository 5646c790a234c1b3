//! The heat map of a matching's most uncertain rows.

use std::cmp::Reverse;

use itertools::Itertools;

use super::main_table::{RowSummary, quantize_probability, sort_by_uncertainty};
use crate::matching::{Posterior, UNMATCHED};
use crate::report::figure::{HeatMap, HeatMapCell, Palette};
use crate::report::format::format_count;
use crate::report::resolution::ProbabilityResolution;

pub(super) fn build_pair_map(posterior: &Posterior, max_dimension: usize) -> HeatMap {
    let rows = select_rows(posterior, max_dimension);
    let columns = select_columns(posterior, &rows, max_dimension);
    let resolution = ProbabilityResolution::from_diagnostics(&posterior.diagnostics);
    let build_cell = |(row, &column): (&RowSummary, &u32)| {
        HeatMapCell::from_probability(posterior.probability(row.index, column), resolution)
    };
    let format_column =
        |&column: &u32| if column == UNMATCHED { "(none)".into() } else { posterior.columns.name(column).into() };
    let mut caption = "The probability, in percent, that each row and column are partners.".to_owned();
    if rows.len() < posterior.rows.count() || columns.len() < posterior.columns.count() {
        let row_count = format_count(rows.len() as f64, "most uncertain row");
        caption += &format!(" These are the {row_count} and the likeliest partners.");
    }
    HeatMap {
        title: "Pair probabilities".into(),
        caption,
        palette: Palette::Sequential,
        row_labels: rows.iter().map(|row| posterior.rows.name(row.index).into()).collect(),
        column_labels: columns.iter().map(format_column).collect(),
        cells: rows.iter().cartesian_product(&columns).map(build_cell).collect(),
    }
}

/// The most uncertain rows whose partners and runners-up fit in `max_dimension` columns, in input order.
fn select_rows(posterior: &Posterior, max_dimension: usize) -> Vec<RowSummary> {
    let list_columns = |row: &RowSummary| [row.partner.column, row.runner_up.and_then(|runner_up| runner_up.column)];
    let mut rows = sort_by_uncertainty(posterior);
    rows.truncate(max_dimension);
    while rows.iter().flat_map(list_columns).flatten().unique().count() > max_dimension {
        rows.pop();
    }
    rows.sort_by_key(|row| row.index);
    rows
}

/// The partners of `rows`, then their runners-up, then their likeliest other candidates, then [`UNMATCHED`].
fn select_columns(posterior: &Posterior, rows: &[RowSummary], max_dimension: usize) -> Vec<u32> {
    let is_selected = |index| rows.binary_search_by_key(&index, |row| row.index).is_ok();
    let partners = rows.iter().filter_map(|row| row.partner.column);
    let runners_up = rows.iter().filter_map(|row| row.runner_up?.column);
    let others = posterior.pairs().filter(|pair| pair.probability >= 0.005 && is_selected(pair.row));
    let others = others.sorted_by_key(|pair| Reverse(quantize_probability(pair.probability))).map(|pair| pair.column);
    let unmatched = rows.iter().any(|row| posterior.probability(row.index, UNMATCHED) > 0.0).then_some(UNMATCHED);
    partners.chain(runners_up).chain(others).unique().take(max_dimension).chain(unmatched).collect()
}

//! The lines of an edge list, each with the probability of its pair.

use crate::matching::input_lines::{InputColumn, InputType};
use crate::matching::{Posterior, UNMATCHED};
use crate::report::section::{Section, Visibility};
use crate::report::table::{ResultColumn, ResultTable};

pub(super) fn build_section(posterior: &Posterior) -> Option<Section<'_>> {
    let input = posterior.input.as_deref()?;
    let build_column = |(index, InputColumn { name, input_type }): (usize, &InputColumn)| {
        let cells = input.cells.iter().skip(index).step_by(input.columns.len());
        match input_type {
            InputType::Integer => ResultColumn::integer(name, name, cells.map(|cell| cell.parse::<i64>().ok())),
            InputType::Float => ResultColumn::float(name, name, 3, cells.map(|cell| cell.parse::<f64>().ok())),
            InputType::Text => {
                ResultColumn::text(name, name, cells.map(|cell| (!cell.is_empty()).then(|| cell.clone())))
            }
        }
    };
    let build_table = move || {
        let probabilities = input.pairs.iter().map(|&[row, column]| match row {
            UNMATCHED => posterior.unmatched_columns[column as usize],
            _ => posterior.probability(row, column),
        });
        let mut name = String::from("probability");
        while input.columns.iter().any(|column| column.name == name) {
            name.insert_str(0, "posterior_");
        }
        let probability_column = ResultColumn::probability(name, "Probability", &posterior.diagnostics, probabilities);
        ResultTable::new(input.columns.iter().enumerate().map(build_column).chain([probability_column]))
    };
    Some(Section::new("Input", "", build_table).with_visibility(Visibility::FileOnly))
}

//! A block of numbers with an optional label on each row: what a matrix and a table of vectors share.

use super::ids::IdIndex;
use super::score_parser::ScoreParser;
use crate::io::words::is_summary_label;
use crate::io::{Row, Table};
use crate::matching::{Labels, Scores};
use crate::runtime::message::quote;
use crate::{Error, Result};

/// The columns of the labels and of the numbers.
pub struct GridSchema {
    pub label_column: Option<usize>,
    pub number_columns: Vec<usize>,
    /// The column with each line's score of staying unmatched.
    pub unmatched_column: Option<usize>,
    /// The number of cells that every line must have. Any further cells must be empty.
    pub cell_count: usize,
}

impl GridSchema {
    /// Each column in use, with its role.
    pub fn list_roles<'a>(&'a self, number_role: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
        let number_roles = self.number_columns.iter().map(move |&column| (column, number_role));
        self.label_column.map(|column| (column, "row names")).into_iter().chain(number_roles)
    }

    pub fn list_number_headings(&self, table: &Table) -> Vec<String> {
        self.number_columns.iter().map(|&column| table.column_name(column)).collect()
    }
}

/// The lines of one group.
#[derive(Default)]
pub struct GridBuilder {
    ids: IdIndex,
    /// The numbers, in row-major order.
    pub values: Vec<f64>,
    pub unmatched_scores: Vec<f64>,
}

impl GridBuilder {
    pub fn add_line(
        &mut self,
        schema: &GridSchema,
        line: &Row,
        parser: &mut ScoreParser,
        mut parse_cell: impl FnMut(&mut ScoreParser, usize) -> Result<f64>,
    ) -> Result<()> {
        if line.cell_count() < schema.cell_count || line.cells().skip(schema.cell_count).any(|cell| !cell.is_empty()) {
            return Err(create_ragged_error(line, schema.cell_count));
        }
        let column_count = schema.number_columns.len();
        let value_count = self.values.len() + column_count;
        Scores::check_size(value_count / column_count, column_count, value_count)?;
        schema.label_column.map_or(Ok(()), |column| self.ids.insert_unique(line, column))?;
        self.unmatched_scores
            .extend(schema.unmatched_column.map(|column| parser.parse_unmatched(line, column)).transpose()?);
        schema
            .number_columns
            .iter()
            .try_for_each(|&column| parse_cell(parser, column).map(|value| self.values.push(value)))
    }

    pub fn to_labels(&self, table: &Table, schema: &GridSchema, allows_integers: bool) -> Result<Labels> {
        let labels = match schema.label_column {
            Some(column) => self.ids.to_labels(allows_integers && table.is_integer_column(column)),
            None => Labels::Numbered(self.values.len() / schema.number_columns.len()),
        };
        reject_summary(table, &labels).map(|()| labels)
    }
}

/// A spreadsheet's sums or means would compete for partners like any other row or column.
pub fn reject_summary(table: &Table, labels: &Labels) -> Result<()> {
    let last_name = labels.count().checked_sub(1).map(|index| labels.name(index as u32));
    match last_name.filter(|name| is_summary_label(name)) {
        Some(name) => Err(table
            .input_error(format!("{} seems to hold totals or means; remove it, or rename it if not", quote(&name)))),
        None => Ok(()),
    }
}

/// The error for a line with too few cells or too many.
pub fn create_ragged_error(line: &Row, expected_count: usize) -> Error {
    line.input_error(format!(
        "the line has {} cells where the first has {expected_count}; give every line as many, empty for a forbidden pair",
        line.cell_count()
    ))
}

//! The columns of a table of scores or vectors, from its first rows and the options.

use itertools::Itertools;

use super::column_heuristics::{are_unique_integers, column_cells, is_id_heading, is_label_heading, is_text_column};
use super::grid::GridSchema;
use super::header::{detect_header, detect_numeric_labels};
use super::options::{ScoreFormat, ScoreOptions};
use crate::Result;
use crate::data::{ColumnRole, Reading};
use crate::io::words::{is_one_of, normalize_header};
use crate::io::{Row, Table};
use crate::matching::{MatchOptions, Unmatched};
use crate::runtime::message::{quote, quote_list};

const COMMENT_HEADINGS: &str = "comment|comments|note|notes|remark|remarks";
const IGNORED_ROLE: &str = "ignored";
/// The options that name the unmatched scores of the rows, and of the columns.
pub const UNMATCHED_OPTIONS: [&str; 2] = ["--unmatched-row", "--unmatched-column"];

/// The columns of a table, before its layout is known.
pub struct ScoreSchema {
    pub group_column: Option<usize>,
    /// The names that [`UNMATCHED_OPTIONS`] give, if they give no numbers.
    pub unmatched_names: [Option<String>; 2],
    /// The columns of this table with those names.
    unmatched_columns: [Option<usize>; 2],
    /// The columns that `--columns` lists.
    pub selected_columns: Option<Vec<usize>>,
    /// All columns but comments, empty margins and those that other options name.
    pub data_columns: Vec<usize>,
    /// The number of cells that every line must have.
    cell_count: usize,
}

impl ScoreSchema {
    /// Takes the header of `table`, if it has one, and applies its filters.
    pub fn detect(table: &mut Table, options: &ScoreOptions, matching: &MatchOptions) -> Result<Self> {
        let rows = table.sample_rows();
        let is_filled = |column: &usize| rows.iter().any(|row| !row[*column].is_empty());
        let first_filled = (0..table.column_count()).find(is_filled).unwrap_or(0);
        let mut span = first_filled..(0..table.column_count()).rfind(is_filled).map_or(0, |last| last + 1);
        let has_header = match table.has_header() {
            Some(has_header) => has_header,
            None => detect_header(table, &span.clone().collect_vec(), options.format == Some(ScoreFormat::Edges))?,
        };
        let is_unlabelled = !has_header && !is_text_column(rows, span.start);
        if is_unlabelled && rows.iter().any(|row| span.clone().any(|column| row[column].is_empty())) {
            // Among forbidden pairs and with no labels, an empty margin is one more column that no row may take.
            span = 0..rows.iter().map(Row::cell_count).min().unwrap_or(0).max(span.end);
        }
        // R omits the corner from its header.
        let first_length = rows[0].cell_count();
        let lacks_corner = has_header
            && rows.len() > 1
            && rows[1..].iter().all(|row| row.cell_count() == first_length + 1)
            && span.end > first_length;
        if has_header {
            table.take_header();
        }
        if lacks_corner {
            table.set_header([&[String::new()], table.header()].concat());
        } else {
            span.end = span.end.min(first_length);
        }
        table.apply_filters()?;

        let group_column = options.table.by.as_ref().map(|name| table.find_column(name, "--by")).transpose()?;
        let unmatched_names = [&matching.unmatched_row, &matching.unmatched_column].map(|option| match option {
            Some(Unmatched::Column(name)) => Some(name.clone()),
            _ => None,
        });
        let unmatched_columns =
            [0, 1].map(|side| table.find_column(unmatched_names[side].as_ref()?, UNMATCHED_OPTIONS[side]).ok());
        let is_reserved = |column: usize| Some(column) == group_column || unmatched_columns.contains(&Some(column));
        let mut selected_columns =
            options.table.columns.as_ref().map(|list| table.find_columns(list, "--columns")).transpose()?;
        selected_columns.iter_mut().for_each(|columns| columns.retain(|&column| !is_reserved(column)));
        let is_comment = |column: usize| {
            column > 0
                && is_one_of(&normalize_header(&table.column_name(column)), COMMENT_HEADINGS)
                && is_text_column(table.sample_rows(), column)
        };
        let mut data_columns = span.clone().filter(|&column| !is_reserved(column) && !is_comment(column)).collect_vec();
        // A filter on a label, an ID or the score of an edge leaves that column in use.
        let filter_columns = table.filter_columns();
        let is_constant = |column: usize| column_cells(table.sample_rows(), column).all_equal();
        let is_only_filter = |&column: &usize| filter_columns.contains(&column) && is_constant(column);
        if data_columns.len() > 3 || options.format != Some(ScoreFormat::Edges) && table.sample_rows().len() > 1 {
            data_columns.retain(|column| !is_only_filter(column));
        }
        Ok(Self {
            group_column,
            unmatched_names,
            unmatched_columns,
            selected_columns,
            data_columns,
            cell_count: span.end,
        })
    }

    /// The column with the unmatched scores of the rows (`side` 0) or of the columns (1), if an option names one.
    pub fn find_unmatched_column(&self, table: &Table, side: usize) -> Result<Option<usize>> {
        self.unmatched_names[side].as_ref().map(|name| table.find_column(name, UNMATCHED_OPTIONS[side])).transpose()
    }

    /// The table as a block of numbers whose lines are the items of `side`. `hint` says how to select its columns.
    pub fn to_grid(&self, table: &Table, side: usize, hint: &str) -> Result<GridSchema> {
        let rows = table.sample_rows();
        let has_selection = self.selected_columns.is_some();
        let mut number_columns = self.selected_columns.clone().unwrap_or_else(|| self.data_columns.clone());
        let is_named_label = |column: usize| {
            is_text_column(rows, column) && table.header().get(column).is_some_and(|heading| is_label_heading(heading))
        };
        let label_column = match self.data_columns[..] {
            [first, _, ..] if is_text_column(rows, first) => Some(first),
            [_, .., last] if !has_selection && is_named_label(last) => Some(last),
            [first, _, ..] if has_selection && number_columns.contains(&first) => None,
            [first, _, ..] if detect_numeric_labels(table, first, has_selection)? => Some(first),
            _ => None,
        };
        number_columns.retain(|&column| Some(column) != label_column);
        let holds_ids = |&&column: &&usize| {
            is_id_heading(&table.column_name(column)) && are_unique_integers(column_cells(rows, column))
        };
        if let Some(&column) = number_columns.iter().find(holds_ids).filter(|_| !has_selection) {
            return Err(
                table.input_error(format!("{} seems to hold IDs; give {hint}", quote(&table.column_name(column))))
            );
        }
        let text_columns = number_columns.iter().filter(|&&column| rows.len() > 1 && is_text_column(rows, column));
        match &text_columns.map(|&column| table.column_name(column)).collect_vec()[..] {
            _ if number_columns.is_empty() => Err(table.input_error("it has no column of numbers")),
            [] => {
                let unmatched_column = self.find_unmatched_column(table, side)?;
                Ok(GridSchema { label_column, number_columns, unmatched_column, cell_count: self.cell_count })
            }
            names => {
                Err(table.input_error(format!("there is text, not numbers, under {}; give {hint}", quote_list(names))))
            }
        }
    }

    /// How the table is read, given the `roles` of the columns that its layout uses.
    pub fn describe<'a>(&self, table: &Table, format: &str, roles: impl Iterator<Item = (usize, &'a str)>) -> Reading {
        let mut columns = Vec::from_fn(table.column_count(), |index| ColumnRole {
            name: table.column_name(index),
            role: IGNORED_ROLE.into(),
        });
        let reserved = [self.group_column, self.unmatched_columns[0], self.unmatched_columns[1]];
        let reserved_roles = reserved.into_iter().zip(["group", "unmatched row", "unmatched column"]);
        for (index, role) in roles.chain(reserved_roles.filter_map(|(index, role)| Some((index?, role)))) {
            columns[index].role = role.into();
        }
        // A separator at the end of each line makes an empty column.
        let is_empty = |index| {
            table.header().get(index).is_none_or(String::is_empty)
                && column_cells(table.sample_rows(), index).all(str::is_empty)
        };
        while columns.last().is_some_and(|last| last.role == IGNORED_ROLE) && is_empty(columns.len() - 1) {
            columns.pop();
        }
        Reading { format: format.into(), columns, ..Reading::default() }
    }
}

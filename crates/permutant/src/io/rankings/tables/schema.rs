//! A table before its layout is known: its sampled data rows, and what each column holds.

use foldhash::HashSet;
use itertools::Itertools;

use super::column_profile::ColumnProfile;
use super::non_data_rows::NonDataFilter;
use super::rejection::{Rejection, Suggestion, TableResult};
use super::row_stream::StreamSettings;
use super::vocabulary::{JUDGES, OUTCOMES, SIDES, WINNER_LOSER, find_paired_keys, find_positions, is_named};
use crate::io::rankings::options::{Format, ReadOptions};
use crate::io::words::{fold_name, is_summary_label};
use crate::io::{Row, Table};
use crate::runtime::message::quote_list;

pub(super) struct TableSchema<'a> {
    pub table: &'a Table,
    pub options: &'a ReadOptions,
    /// The sampled rows that are data.
    pub rows: Vec<&'a Row>,
    /// The columns that `--columns` selects, in its order, less those of `--by`, `--count` and `--voter`.
    pub columns: Vec<ColumnProfile>,
    /// The columns that no option names, if `--columns` is given.
    pub unselected_columns: Vec<ColumnProfile>,
    /// The columns that `--voter` names.
    pub voter_columns: Vec<ColumnProfile>,
    pub group_column: Option<usize>,
    /// The column that `--count` names.
    count_column: Option<usize>,
}

impl<'a> TableSchema<'a> {
    pub fn new(table: &'a Table, filter: &NonDataFilter, options: &'a ReadOptions) -> TableResult<Self> {
        let unless_none = |option: &'a Option<String>| option.as_deref().filter(|name| *name != "none");
        let group_column = options.table.by.as_ref().map(|name| table.find_column(name, "--by")).transpose()?;
        let selected = table.find_columns(options.table.columns.as_deref().unwrap_or("all"), "--columns")?;
        let count_column = unless_none(&options.count).map(|name| table.find_column(name, "--count")).transpose()?;
        let voters = unless_none(&options.voter).map_or(Ok(vec![]), |names| table.find_columns(names, "--voter"))?;
        let rows = table.sample_rows().iter().filter(|row| filter.classify(row).is_none()).collect_vec();
        if rows.is_empty() {
            let names = quote_list(table.header());
            let message = format!("there are no ballots below the header {names}; if it is a ballot, write A > B > C");
            return Err(table.input_error(message).into());
        }

        let profile = |index| ColumnProfile::new(index, table.header().get(index).map_or("", |name| name), &rows);
        let reserved: HashSet<_> = voters.iter().copied().chain(group_column).chain(count_column).collect();
        let named: HashSet<_> = selected.iter().chain(&reserved).copied().collect();
        let unselected_columns =
            (0..table.column_count()).filter(|index| !named.contains(index)).map(profile).collect();
        let mut columns = selected.into_iter().filter(|index| !reserved.contains(index)).map(profile).collect_vec();
        // A separator at the end of each line makes an empty column.
        columns.retain(|column| column.distinct_count > 0 || !column.key.is_empty() || table.header().is_empty());
        remove_filter_columns(table, &rows, &mut columns);
        let voter_columns = voters.into_iter().map(profile).collect();
        Ok(Self { table, options, rows, columns, unselected_columns, voter_columns, group_column, count_column })
    }

    pub fn to_stream_settings(&self) -> StreamSettings {
        // A source that declares its columns cannot have a misplaced separator.
        let has_fixed_width = self.has_header() && self.table.has_header().is_none();
        StreamSettings {
            file: self.table.name().into(),
            group_column: self.group_column,
            max_cell_count: if has_fixed_width { self.table.column_count() } else { usize::MAX },
        }
    }

    pub fn has_header(&self) -> bool {
        !self.table.header().is_empty()
    }

    /// Whether each row is a program's list of names, which nobody typed into a file.
    pub fn has_list_rows(&self) -> bool {
        self.table.has_list_rows() && !self.has_header()
    }

    /// Whether the first column's cells are the names of the other columns, as in a square matrix.
    pub fn has_matching_labels(&self) -> bool {
        let names = self.table.header().iter().skip(1).filter(|name| !name.is_empty() && !is_summary_label(name));
        let names: HashSet<String> = names.map(|name| fold_name(name)).collect();
        names.len() > 1
            && (self.rows.len() == names.len() || !self.table.is_fully_sampled())
            && self.rows.iter().map(|row| fold_name(&row[0])).all_unique()
            && self.rows.iter().all(|row| names.contains(&fold_name(&row[0])))
    }

    pub fn reject(&self, message: impl Into<String>) -> Rejection {
        self.table.input_error(message).into()
    }

    pub fn suggest(&self, condition: &'static str, edit: impl FnOnce(&mut ReadOptions)) -> Suggestion {
        Suggestion::new(self.options, condition, edit)
    }

    pub fn suggest_orders(&self) -> Suggestion {
        self.suggest("each row lists items, best first", |options| options.format = Some(Format::Orders))
    }

    /// `--count` for `column`.
    pub fn suggest_count(&self, column: usize) -> Suggestion {
        self.suggest("it counts voters", |options| options.count = Some(self.format_columns([column])))
    }

    /// `--columns` for the selected columns other than `excluded`.
    pub fn suggest_without(&self, condition: &'static str, excluded: usize) -> Suggestion {
        let remaining = self.columns.iter().map(|column| column.index).filter(|&index| index != excluded);
        self.suggest(condition, |options| options.table.columns = Some(self.format_columns(remaining)))
    }

    /// Columns by name, for a message.
    pub fn quote_columns(&self, columns: impl IntoIterator<Item = usize>) -> String {
        let get_name = |index: usize| match self.table.header().get(index) {
            Some(name) if !name.is_empty() => name.clone(),
            _ => format!("column {}", index + 1),
        };
        quote_list(columns.into_iter().map(get_name))
    }

    /// Columns as the value of an option. A name that a shell would need quotes for is replaced by its number.
    pub fn format_columns(&self, columns: impl IntoIterator<Item = usize>) -> String {
        let format_column = |index: usize| {
            let name = self.table.column_name(index);
            let is_plain = name.len() <= 30 && name.chars().all(|c| c.is_alphanumeric() || c == '_');
            if is_plain && self.table.find_column(&name, "").is_ok() { name } else { (index + 1).to_string() }
        };
        let columns = columns.into_iter().collect_vec();
        let mut runs = columns.chunk_by(|a, b| a + 1 == *b).map(|run| match *run {
            [first, _, .., last] => format!("{}..{}", format_column(first), format_column(last)),
            _ => run.iter().copied().map(format_column).join(","),
        });
        runs.join(",")
    }

    /// The one column that fits a `role`, if any does. If several do, `select` sets the option that picks one.
    pub fn find_column(
        &self,
        role: &str,
        fits: impl Fn(&ColumnProfile) -> bool,
        select: impl Fn(&mut ReadOptions, String),
    ) -> TableResult<Option<usize>> {
        let indices = self.columns.iter().filter(|column| fits(column)).map(|column| column.index);
        indices.at_most_one().map_err(|indices| {
            let indices = indices.take(8).collect_vec();
            let suggest = |&index| self.suggest("", |options| select(options, self.format_columns([index])));
            self.reject(format!("{} could each be the {role}", self.quote_columns(indices.clone())))
                .with_suggestions(indices.iter().take(3).map(suggest))
        })
    }

    /// The column of counts: the one that `--count` names, or else an `is_eligible` one with such a name.
    pub fn find_count_column(&self, is_eligible: impl Fn(&ColumnProfile) -> bool) -> TableResult<Option<usize>> {
        if self.options.count.is_some() {
            return Ok(self.count_column);
        }
        // Beside a person's name, a `Number` may be theirs.
        let has_person = self.columns.iter().any(|column| column.key == "name" || is_named(&column.key, JUDGES));
        let fits = |column: &ColumnProfile| {
            column.is_count() && column.is_numeric() && is_eligible(column) && !(has_person && column.key == "number")
        };
        self.find_column("voter count", fits, |options, name| options.count = Some(name))
    }
}

/// Removes the columns that `--where` has made constant, unless they may be part of the ballots.
fn remove_filter_columns(table: &Table, rows: &[&Row], columns: &mut Vec<ColumnProfile>) {
    for index in table.filter_columns() {
        let Some(position) = columns.iter().position(|column| column.index == index) else { continue };
        let keys = columns.iter().map(|column| column.key.as_str()).collect_vec();
        let mut pairs = [SIDES, WINNER_LOSER].into_iter().flat_map(|words| find_paired_keys(&keys, words));
        let may_be_data = pairs.any(|pair| pair.indices.contains(&position))
            || is_named(keys[position], OUTCOMES)
            || !find_positions(keys[position]).is_empty()
            || rows[0].parse_number(index).is_ok_and(|rank| (1.0..=columns.len() as f64).contains(&rank));
        if columns[position].distinct_count <= 1 && !may_be_data {
            columns.remove(position);
        }
    }
}

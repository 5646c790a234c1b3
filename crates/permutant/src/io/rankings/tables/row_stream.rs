//! Streams a table's data rows to the collectors of their groups.

use std::collections::BTreeMap;

use super::non_data_rows::{NonDataFilter, NonDataRow};
use super::rejection::TableResult;
use crate::io::rankings::collector::BallotCollector;
use crate::io::rankings::dataset_builder::DatasetBuilder;
use crate::io::{Row, Table};
use crate::runtime::message::{format_count, quote, quote_list};
use crate::{Error, Result};

pub(super) enum RowSource<'a> {
    Table(&'a mut Table),
    Sample(std::slice::Iter<'a, Row>),
}

pub(super) struct StreamSettings {
    pub file: String,
    pub group_column: Option<usize>,
    pub max_cell_count: usize,
}

pub(super) struct RowStream<'a> {
    source: RowSource<'a>,
    filter: &'a NonDataFilter,
    pub settings: StreamSettings,
}

impl<'a> RowStream<'a> {
    pub fn new(source: RowSource<'a>, filter: &'a NonDataFilter, settings: StreamSettings) -> Self {
        Self { source, filter, settings }
    }

    pub fn input_error(&self, line: impl Into<Option<usize>>, message: impl Into<String>) -> Error {
        Error::input(&self.settings.file, line, message)
    }

    /// Calls `read` with each data row, its group's index and its collector. Notes count the other rows.
    pub fn for_each_row(
        &mut self,
        builder: &mut DatasetBuilder,
        mut read: impl FnMut(&Row, usize, &mut BallotCollector) -> TableResult<()>,
    ) -> TableResult<()> {
        let mut skipped_counts: BTreeMap<&str, f64> = BTreeMap::new();
        while let Some(row) = match &mut self.source {
            RowSource::Table(table) => table.next_row()?,
            RowSource::Sample(rows) => rows.next(),
        } {
            match self.filter.classify(row) {
                Some(NonDataRow::Skipped(noun)) => *skipped_counts.entry(noun).or_default() += 1.0,
                Some(NonDataRow::ReorderedHeader) => {
                    let names = quote_list(row.cells());
                    let message =
                        format!("the header recurs in another order, as {names}; give joined files separately");
                    return Err(row.input_error(message).into());
                }
                None => {
                    check_cell_count(row, self.settings.max_cell_count)?;
                    let group = match self.settings.group_column.map(|column| &row[column]) {
                        Some("") => return Err(row.input_error("the column of `--by` is empty in this row").into()),
                        name => builder.intern_group(name.unwrap_or_default()),
                    };
                    read(row, group, builder.collector_mut(group))?;
                }
            }
        }
        builder
            .notes
            .extend(skipped_counts.into_iter().map(|(noun, count)| format!("Skipped {}.", format_count(count, noun))));
        Ok(())
    }
}

/// Rejects a row with text beyond its first `max_count` cells.
#[inline]
pub(super) fn check_cell_count(row: &Row, max_count: usize) -> Result<()> {
    match (max_count..row.cell_count()).find(|&column| !row[column].is_empty()) {
        None => Ok(()),
        Some(column) => Err(row.input_error(format!(
            "{} lies beyond the {max_count} named columns; name its column, or quote a cell that contains \
             the separator",
            quote(&row[column])
        ))),
    }
}

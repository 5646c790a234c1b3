//! The columns that say who cast a row's ballot, and for how many voters.

use foldhash::HashSet;

use super::column_profile::ColumnProfile;
use super::layout::ID;
use super::rejection::TableResult;
use super::row_stream::RowStream;
use super::schema::TableSchema;
use super::vocabulary::{JUDGES, RESPONDENTS, is_named};
use crate::Result;
use crate::io::Row;
use crate::io::rankings::collector::BallotCollector;
use crate::io::rankings::counts::check_count;
use crate::io::rankings::dataset_builder::DatasetBuilder;
use crate::io::words::contains_word;

const ID_NAMES: &str = "|id|name|username|email|email address|student|employee|person|cast vote record|cvr";

pub(super) struct NamedColumn {
    pub index: usize,
    pub name: String,
}

impl NamedColumn {
    pub fn new(schema: &TableSchema, index: usize) -> Self {
        Self { index, name: schema.table.column_name(index) }
    }
}

pub(super) struct VoterColumns {
    count: Option<usize>,
    /// The columns in which rows with the same label are not independent.
    shared: Vec<NamedColumn>,
    /// A column with another label in each row.
    id: Option<NamedColumn>,
}

impl VoterColumns {
    pub fn new(schema: &TableSchema, count: Option<usize>, shared: impl IntoIterator<Item = usize>) -> Self {
        Self { count, shared: shared.into_iter().map(|index| NamedColumn::new(schema, index)).collect(), id: None }
    }

    /// The columns of a table with a ballot in the `data_columns` of each row.
    pub fn for_ballots(schema: &TableSchema, count: Option<usize>, data_columns: &[usize]) -> Self {
        let mut voters = Self::new(schema, count, schema.voter_columns.iter().map(|column| column.index));
        if voters.shared.is_empty() {
            let used: HashSet<usize> = data_columns.iter().copied().chain(count).collect();
            let candidates = schema.columns.iter().chain(&schema.unselected_columns);
            let ids = candidates.filter(|column| !used.contains(&column.index) && is_id_column(schema, column));
            let id = ids.min_by_key(|column| (!is_named(&column.key, JUDGES), column.is_counter, column.index));
            voters.id = id.map(|column| NamedColumn::new(schema, column.index));
        }
        voters
    }

    /// These columns' roles, after those of the `data_columns`.
    pub fn extend_roles(&self, mut roles: Vec<(usize, &'static str)>) -> Vec<(usize, &'static str)> {
        roles.extend(self.shared.iter().map(|column| (column.index, "voter")));
        roles.extend(self.count.map(|index| (index, "count")));
        roles.extend(self.id.iter().map(|column| (column.index, ID)));
        roles
    }

    /// The number of voters that a row represents.
    #[inline]
    pub fn parse_count(&self, row: &Row) -> Result<f64> {
        let Some(column) = self.count else { return Ok(1.0) };
        let count = if row.is_number(column) { row.parse_number(column)? } else { f64::NAN };
        check_count(count, &row[column]).map_err(|message| row.input_error(message))
    }

    /// Labels the collector's current ballot with the row's voter.
    #[inline]
    pub fn set_voter(&self, row: &Row, collector: &mut BallotCollector) {
        for (position, column) in self.shared.iter().enumerate() {
            collector.set_voter(position, &column.name, &row[column.index]);
        }
        if let Some(column) = self.id.as_ref().filter(|column| !row[column.index].is_empty()) {
            collector.records.set_unique_label(&column.name, &row[column.index]);
        }
    }

    /// Adds a ballot for each row, whose items `rank_items` ranks, given the row's group and count.
    pub fn read_ballots(
        &self,
        rows: &mut RowStream,
        builder: &mut DatasetBuilder,
        mut rank_items: impl FnMut(&Row, usize, f64, &mut BallotCollector) -> TableResult<()>,
    ) -> TableResult<()> {
        rows.for_each_row(builder, |row, group, collector| {
            let count = self.parse_count(row)?;
            rank_items(row, group, count, collector)?;
            self.set_voter(row, collector);
            Ok(collector.add_ballot(count, row.line)?)
        })
    }
}

fn is_id_column(schema: &TableSchema, column: &ColumnProfile) -> bool {
    let key = &column.key;
    let is_label = column.index == 0 && column.is_text && !contains_word(key, "date|time|timestamp|tstamp");
    let has_id_name = [JUDGES, RESPONDENTS, ID_NAMES].iter().any(|names| is_named(key, names));
    // In a large table, row numbers would cost time and memory and identify nobody.
    let is_informative = !column.is_counter || schema.table.is_fully_sampled();
    column.distinct_count == schema.rows.len()
        && is_informative
        && (is_label || (has_id_name && (!key.is_empty() || column.index == 0)))
}

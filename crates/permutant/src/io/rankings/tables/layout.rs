//! The result of detection: what each column is, and how to read the rows.

use super::rejection::TableResult;
use super::row_stream::RowStream;
use crate::Unranked;
use crate::io::rankings::dataset_builder::DatasetBuilder;

/// The role of a column that is not read.
pub(super) const IGNORED: &str = "ignored";
/// The role of a column that labels the ballots, and affects nothing else.
pub(super) const ID: &str = "id";

pub(super) type RowReader = Box<dyn FnOnce(&mut RowStream, &mut DatasetBuilder) -> TableResult<()>>;

pub(super) struct Layout {
    /// Its name in a [`Reading`](crate::data::Reading).
    pub format: &'static str,
    /// What it says of the items that a ballot omits, if anything.
    pub unranked: Option<Unranked>,
    pub roles: Vec<(usize, &'static str)>,
    /// The options that it supports, other than those that select rows and columns.
    pub options: &'static [&'static str],
    /// Whether its evidence rules out the later layouts.
    pub is_conclusive: bool,
    pub read: RowReader,
}

impl Layout {
    pub fn has_role(&self, expected: &str) -> bool {
        self.roles.iter().any(|&(_, role)| role == expected)
    }

    /// The columns that affect the ballots.
    pub fn list_data_columns(&self) -> Vec<usize> {
        self.roles.iter().filter(|&&(_, role)| role != ID).map(|&(column, _)| column).collect()
    }

    pub fn read_into(self, mut rows: RowStream, builder: &mut DatasetBuilder) -> TableResult<()> {
        builder.begin_file(&rows.settings.file, self.format, self.unranked, rows.settings.group_column.is_some())?;
        (self.read)(&mut rows, builder)
    }
}

/// Each column with the role of its set.
pub(super) fn assign_roles<const N: usize>(sets: [(&[usize], &'static str); N]) -> Vec<(usize, &'static str)> {
    sets.into_iter().flat_map(|(columns, role)| columns.iter().map(move |&column| (column, role))).collect()
}

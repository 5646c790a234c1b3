//! IDs, indexed in order of appearance. Unlike the names on ballots, they are compared exactly.

use crate::Result;
use crate::data::interner::LabelInterner;
use crate::io::Row;
use crate::matching::Labels;
use crate::runtime::message::quote;

#[derive(Default)]
pub struct IdIndex(LabelInterner);

impl IdIndex {
    /// The index of the ID in a cell.
    #[inline]
    pub fn intern(&mut self, row: &Row, column: usize) -> Result<u32> {
        match &row[column] {
            "" => Err(row.input_error(format!("column {} is empty; expected a name", column + 1))),
            id => Ok(self.0.intern(id)),
        }
    }

    /// Adds the ID in a cell, which must be new.
    pub fn insert_unique(&mut self, row: &Row, column: usize) -> Result<()> {
        let next_index = self.0.len();
        if self.intern(row, column)? as usize == next_index {
            return Ok(());
        }
        Err(row.input_error(format!(
            "{} names two rows; rename one, or see `--by`, or give `--format edges` if each line is one pair",
            quote(&row[column])
        )))
    }

    /// The IDs, as integers if the source stores them so.
    pub fn to_labels(&self, is_integer: bool) -> Labels {
        let ids = (0..self.0.len()).map(|index| &self.0[index]);
        let integers = is_integer.then(|| ids.clone().map(|id| id.parse().ok()).collect()).flatten();
        integers.map_or_else(|| Labels::Named(ids.map(String::from).collect()), Labels::Integer)
    }
}

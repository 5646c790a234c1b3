//! Splits a table by its `--by` column.

use super::ids::IdIndex;
use crate::Result;
use crate::io::{Row, Table};

/// Passes each row of `table` to `add_row` with the builder of its group. Returns each group's name and builder, in
/// order of appearance.
pub fn read_groups<T: Default>(
    table: &mut Table,
    group_column: Option<usize>,
    mut add_row: impl FnMut(&mut T, &Row) -> Result<()>,
) -> Result<Vec<(Option<String>, T)>> {
    let mut names = IdIndex::default();
    let mut groups = Vec::new();
    while let Some(row) = table.next_row()? {
        let index = group_column.map_or(Ok(0), |column| names.intern(row, column))? as usize;
        if index == groups.len() {
            groups.push((group_column.map(|column| row[column].to_owned()), T::default()));
        }
        add_row(&mut groups[index].1, row)?;
    }
    if groups.is_empty() { Err(table.input_error("it has a header, but no numbers")) } else { Ok(groups) }
}

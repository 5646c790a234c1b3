//! Matchings in the form that Python's log weights and losses receive.

use numpy::PyArray1;
use permutant::matching::{Labels, UNMATCHED};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyString};

/// In either form, `matching[row]` is the row's partner.
pub enum MatchingConverter {
    /// To an array of column indices, with -1 for none.
    Indexed,
    /// To a dict from row names to column names, with `None` for none.
    Named { rows: Vec<Py<PyAny>>, columns: Vec<Py<PyAny>> },
}

impl MatchingConverter {
    /// Scores from a table are addressed by name, and those from an array by index.
    pub fn new(py: Python, is_from_table: bool, rows: &Labels, columns: &Labels) -> Self {
        match is_from_table {
            true => Self::Named { rows: convert_labels(py, rows), columns: convert_labels(py, columns) },
            false => Self::Indexed,
        }
    }

    pub fn convert<'py>(&self, py: Python<'py>, partners: &[u32]) -> PyResult<Bound<'py, PyAny>> {
        let Self::Named { rows, columns } = self else {
            return Ok(PyArray1::from_iter(py, partners.iter().copied().map(to_signed_index)).into_any());
        };
        let matching = PyDict::new(py);
        for (row, &column) in rows.iter().zip(partners) {
            matching.set_item(row, columns.get(column as usize))?;
        }
        Ok(matching.into_any())
    }
}

/// Integer IDs as `int`, and other labels as `str`.
pub fn convert_labels(py: Python, labels: &Labels) -> Vec<Py<PyAny>> {
    match labels {
        Labels::Integer(ids) => ids.iter().map(|&id| PyInt::new(py, id).into_any().unbind()).collect(),
        _ => labels.names().map(|name| PyString::new(py, &name).into_any().unbind()).collect(),
    }
}

/// A column's index, or -1 for [`UNMATCHED`].
pub fn to_signed_index(column: u32) -> i64 {
    if column == UNMATCHED { -1 } else { column.into() }
}

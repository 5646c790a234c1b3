//! Paths and Python's tables, as inputs for the library's readers.

use std::fmt;
use std::path::PathBuf;

use numpy::PyUntypedArray;
use permutant::io::table::{RANK_SEPARATOR, TIE_SEPARATOR};
use permutant::io::{self, CellType, Frame};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyBool, PyFloat, PyFrozenSet, PyInt, PyList, PySet, PyString, PyTuple};

use crate::errors::InputError;

/// The most levels of lists in one cell.
const MAX_LIST_DEPTH: usize = 8;

/// One input.
#[pyclass(frozen, from_py_object, module = "permutant._permutant")]
#[derive(Clone)]
pub struct Source(pub io::Source);

#[pymethods]
impl Source {
    #[staticmethod]
    fn path(path: PathBuf) -> Self {
        Self(path.into())
    }

    /// Rows of cells. A list in a cell is an order, best first.
    #[staticmethod]
    fn table(name: String, header: Option<Vec<String>>, rows: &Bound<PyAny>) -> PyResult<Self> {
        Self::from_rows(name, header.map_or_else(Frame::without_header, Frame::with_header), rows, RANK_SEPARATOR)
    }

    /// Rows that are orders. A list in a cell is a tie.
    #[staticmethod]
    fn orders(name: String, rows: &Bound<PyAny>) -> PyResult<Self> {
        Self::from_rows(name, Frame::without_header(), rows, TIE_SEPARATOR)
    }
}

impl Source {
    fn from_rows(name: String, mut frame: Frame, rows: &Bound<PyAny>, separator: &str) -> PyResult<Self> {
        let mut cells = vec![];
        for row in rows.try_iter()? {
            rows.py().check_signals()?;
            for value in row?.try_iter()? {
                let cell = Cell::from_value(&value?, separator, 0)?;
                let cell_type = cell.cell_type();
                cells.push((cell, cell_type));
            }
            frame.push_typed_row(cells.drain(..));
        }
        Ok(Self(io::Source::frame(name, frame)))
    }
}

/// A value that displays as it would appear in a file.
enum Cell {
    Missing,
    Float(f64),
    Text(PyBackedStr, CellType),
    List(String),
}

impl Cell {
    /// `separator` joins the elements of a list. A list within a list is a tie, and so is any set.
    fn from_value(value: &Bound<PyAny>, separator: &str, depth: usize) -> PyResult<Self> {
        let to_text = |cell_type| Ok(Self::Text(value.str()?.try_into()?, cell_type));
        if value.is_none() {
            Ok(Self::Missing)
        } else if value.is_instance_of::<PyString>() {
            Ok(Self::Text(value.extract()?, CellType::String))
        } else if let Ok(number) = value.cast::<PyFloat>() {
            Ok(Self::Float(number.value()))
        } else if value.is_instance_of::<PyInt>() && !value.is_instance_of::<PyBool>() {
            to_text(CellType::Integer)
        } else if value.is_instance_of::<PySet>() || value.is_instance_of::<PyFrozenSet>() {
            Self::from_list(value, TIE_SEPARATOR, depth)
        } else if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
            Self::from_list(value, separator, depth)
        } else {
            // By name, since pandas need not be installed.
            match value.get_type().name()?.to_str()? {
                "NAType" | "NaTType" | "MaskedConstant" => Ok(Self::Missing),
                _ if value.is_instance_of::<PyUntypedArray>() => Self::from_list(value, separator, depth),
                "Decimal" => to_text(CellType::Float),
                _ => match get_dtype_kind(value)? {
                    Some('i' | 'u') => to_text(CellType::Integer),
                    Some('f') => Ok(Self::Float(value.str()?.to_str()?.parse()?)),
                    _ => to_text(CellType::Untyped),
                },
            }
        }
    }

    fn from_list(list: &Bound<PyAny>, separator: &str, depth: usize) -> PyResult<Self> {
        if depth == MAX_LIST_DEPTH {
            let message = format!("a list contains itself, or exceeds the limit of {MAX_LIST_DEPTH} levels of nesting");
            return Err(InputError::new_err(message));
        }
        let mut elements = vec![];
        for element in list.try_iter()? {
            match Self::from_value(&element?, TIE_SEPARATOR, depth + 1)? {
                Self::Missing => {}
                Self::Float(number) if number.is_nan() => {}
                cell => elements.push(cell.to_string()),
            }
        }
        // A set's order differs between processes, and seeded results must not.
        if separator == TIE_SEPARATOR {
            elements.sort();
        }
        Ok(Self::List(elements.join(separator)))
    }

    fn cell_type(&self) -> CellType {
        match self {
            Self::Float(_) => CellType::Float,
            Self::Text(_, cell_type) => *cell_type,
            Self::Missing | Self::List(_) => CellType::Untyped,
        }
    }
}

/// The kind of a NumPy scalar's dtype.
fn get_dtype_kind(value: &Bound<PyAny>) -> PyResult<Option<char>> {
    let dtype = value.getattr_opt(intern!(value.py(), "dtype"))?;
    Ok(dtype.and_then(|dtype| dtype.getattr(intern!(value.py(), "kind")).ok()?.extract().ok()))
}

impl fmt::Display for Cell {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Missing => Ok(()),
            Self::Float(number) => number.fmt(formatter),
            Self::Text(text, _) => formatter.write_str(text),
            Self::List(text) => formatter.write_str(text),
        }
    }
}

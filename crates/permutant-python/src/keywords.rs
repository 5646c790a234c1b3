//! Keyword arguments as the library's options structs, whose fields are also the command's flags.

use numpy::PyUntypedArray;
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyList, PyString};
use pythonize::depythonize;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::errors::OptionError;

/// The options that list columns in one comma-separated string. Python may also give a list.
const COLUMN_LIST_OPTIONS: [&str; 5] = ["columns", "covariates", "items", "judges", "voter"];

/// The default value of each keyword. One whose default is an array is a repeatable flag.
pub struct KeywordSchema(Map<String, Value>);

impl KeywordSchema {
    pub fn new<T: Default + Serialize>() -> Self {
        match serde_json::to_value(T::default()) {
            Ok(Value::Object(defaults)) => Self(defaults),
            _ => unreachable!("options are a struct of plain data"),
        }
    }

    pub fn names(&self) -> Vec<&str> {
        self.0.keys().map(String::as_str).collect()
    }

    /// A value of `None` selects the option's default.
    pub fn parse<T: DeserializeOwned>(&self, keywords: &Bound<PyDict>) -> PyResult<T> {
        let py = keywords.py();
        let options = PyDict::new(py);
        for (key, value) in keywords {
            let name: &str = key.extract()?;
            let Some(default) = self.0.get(name) else { return Err(self.describe_unknown_keyword(py, name)?) };
            if default.is_array() && value.is_instance_of::<PyString>() {
                options.set_item(&key, PyList::new(py, [value])?)?;
            } else if !value.is_none() {
                options.set_item(&key, normalize_value(name, default, value)?)?;
            }
        }
        depythonize(&options).map_err(|cause| find_invalid_option::<T>(&options).unwrap_or_else(|| cause.into()))
    }

    fn describe_unknown_keyword(&self, py: Python, name: &str) -> PyResult<PyErr> {
        let matches = py.import("difflib")?.call_method1("get_close_matches", (name, self.names()))?;
        Ok(PyTypeError::new_err(match matches.extract::<Vec<String>>()?.first() {
            Some(closest) => format!("unexpected keyword {name:?}; did you mean {closest:?}?"),
            None => format!("unexpected keyword {name:?}; the options are {}", self.names().join(", ")),
        }))
    }
}

/// `value` in Python's built-in types, which serde can read.
fn normalize_value<'py>(name: &str, default: &Value, value: Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let py = value.py();
    if value.is_instance_of::<PyString>() || value.is_instance_of::<PyFloat>() || value.is_instance_of::<PyInt>() {
        Ok(value)
    } else if COLUMN_LIST_OPTIONS.contains(&name) {
        let columns: Vec<_> = value.try_iter()?.map(|column| Ok(column?.to_string())).collect::<PyResult<_>>()?;
        Ok(match default.is_array() {
            true => PyList::new(py, columns)?.into_any(),
            false => PyString::new(py, &columns.join(",")).into_any(),
        })
    } else if value.is_instance_of::<PyUntypedArray>() {
        value.call_method0(intern!(py, "tolist"))
    } else if value.hasattr("keys")? {
        Err(OptionError::new_err(format!("{name} takes no labels; give a single value, or a list in the data's order")))
    } else if value.hasattr("__array__")? {
        normalize_value(name, default, value.call_method0("__array__")?)
    } else {
        Ok(value)
    }
}

/// The first option that is invalid by itself. serde does not say which field of a flattened struct failed.
fn find_invalid_option<T: DeserializeOwned>(options: &Bound<PyDict>) -> Option<PyErr> {
    options.iter().find_map(|(name, value)| {
        let single_option = PyDict::new(options.py());
        single_option.set_item(&name, &value).ok()?;
        let cause = depythonize::<T>(&single_option).err()?.to_string();
        // serde has already converted the library's error to text, with the option spelled as a flag.
        let keyword = name.to_string();
        let cause = cause.replace(&format!("--{}", keyword.replace('_', "-")), &keyword);
        let exception = OptionError::new_err(format!("{keyword}={value:?}: {cause}"));
        exception.value(options.py()).setattr("options", [(name, value)]).ok()?;
        Some(exception)
    })
}

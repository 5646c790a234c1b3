//! Python functions that the samplers call.

use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::supervisor::call_python;

/// Names as Python strings, created once for many calls.
pub fn convert_names(py: Python, names: impl IntoIterator<Item: AsRef<str>>) -> Vec<Py<PyString>> {
    names.into_iter().map(|name| PyString::new(py, name.as_ref()).unbind()).collect()
}

/// The user's `log_prior` or `log_weight`.
#[derive(Clone)]
pub struct LogWeightFunction(pub Arc<Py<PyAny>>);

impl LogWeightFunction {
    /// Its value on what `build_argument` returns; or 0 once the job is cancelled, when the value is discarded.
    pub fn evaluate(&self, build_argument: impl FnOnce(Python) -> PyResult<Bound<PyAny>>) -> f64 {
        let call = |py: Python| {
            let argument = build_argument(py)?;
            match self.0.bind(py).call1((&argument,))?.extract()? {
                value @ f64::NEG_INFINITY..f64::INFINITY => Ok(value),
                value => Err(PyValueError::new_err(format!(
                    "a log weight must be finite or minus infinity, but is {value} for {argument:?}"
                ))),
            }
        };
        call_python(call).unwrap_or(0.0)
    }
}

/// Converts each of `draws`, checking for Ctrl-C between them.
pub fn convert_draws<'py, T>(
    py: Python<'py>,
    draws: &[T],
    convert: impl Fn(&T) -> PyResult<Bound<'py, PyAny>>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    draws.iter().map(|draw| py.check_signals().and_then(|()| convert(draw))).collect()
}

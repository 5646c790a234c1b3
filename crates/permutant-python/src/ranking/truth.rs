//! Orders and tournaments in the form that Python's priors and losses receive.

use permutant::rank::{Order, Tournament};
use pyo3::prelude::*;
use pyo3::types::{PyFrozenSet, PyString, PyTuple};

use crate::callback::convert_names;

pub struct ItemNames(Vec<Py<PyString>>);

impl ItemNames {
    pub fn new(py: Python, items: &[String]) -> Self {
        Self(convert_names(py, items))
    }

    /// A tuple of names, best first.
    pub fn convert_order<'py>(&self, py: Python<'py>, order: &Order) -> PyResult<Bound<'py, PyAny>> {
        Ok(PyTuple::new(py, order.iter().map(|&item| &self.0[item as usize]))?.into_any())
    }

    /// A frozenset of `(winner, loser)`.
    pub fn convert_tournament<'py>(&self, py: Python<'py>, tournament: &Tournament) -> PyResult<Bound<'py, PyAny>> {
        let pairs = (0..self.0.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let edges = pairs.map(|(a, b)| if tournament.beats(a, b) { (a, b) } else { (b, a) });
        Ok(PyFrozenSet::new(py, edges.map(|(winner, loser)| (&self.0[winner], &self.0[loser])))?.into_any())
    }
}

//! The likeliest matchings, without marginals.

use numpy::{PyArray1, PyArray2, PyArrayMethods};
use permutant::matching::find_best_matchings;
use pyo3::prelude::*;

use crate::problems::Problems;

/// The fields of Python's `BestMatchings`, as a dict.
#[derive(IntoPyObject)]
pub struct BestMatchingArrays<'py> {
    partners: Bound<'py, PyArray2<i64>>,
    log_weights: Bound<'py, PyArray1<f64>>,
}

#[pyfunction]
pub fn list_best_matchings<'py>(
    py: Python<'py>,
    problems: &mut Problems,
    count: usize,
) -> PyResult<BestMatchingArrays<'py>> {
    let (row_count, matchings) = problems.run_on_matching(py, move |task, run| {
        Ok((task.scores.rows().count(), find_best_matchings(&task.scores, count, &task.options, run)?))
    })?;
    let mut partners = vec![-1; matchings.len() * row_count];
    for (index, matching) in matchings.iter().enumerate() {
        matching.pairs.iter().for_each(|&(row, column)| partners[index * row_count + row as usize] = column.into());
    }
    Ok(BestMatchingArrays {
        partners: PyArray1::from_vec(py, partners).reshape([matchings.len(), row_count])?,
        log_weights: PyArray1::from_iter(py, matchings.iter().map(|matching| matching.log_weight)),
    })
}

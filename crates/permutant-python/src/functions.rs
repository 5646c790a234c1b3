//! Library functions that belong to neither ranking nor matching.

use std::ffi::OsString;

use permutant::loss;
use permutant::sampler::statistics::Halves;
use pyo3::prelude::*;

use crate::errors::AnyException;

/// The fields of Python's `Choice`, as a dict.
#[derive(IntoPyObject)]
pub struct ChoiceFields<'py> {
    choice: Bound<'py, PyAny>,
    expected_loss: f64,
    error: f64,
    tied: bool,
    expected_losses: Vec<f64>,
}

/// The best of `choices`, where `compute_losses(choice)` returns its loss on every draw.
#[pyfunction]
pub fn choose_by_losses<'py>(
    choices: Vec<Bound<'py, PyAny>>,
    compute_losses: &Bound<'py, PyAny>,
) -> PyResult<ChoiceFields<'py>> {
    let call = |choice: &Bound<'py, PyAny>| {
        compute_losses.call1((choice,)).and_then(|losses| losses.extract()).map_err(AnyException)
    };
    let loss::Best { choice, expected_loss, error, tied, expected_losses } =
        loss::best_by_losses(choices, call).map_err(|AnyException(exception)| exception)?;
    Ok(ChoiceFields { choice, expected_loss, error, tied, expected_losses })
}

/// The split R-hat and the effective sample size of chains of equal length.
#[pyfunction]
pub fn diagnose_chains(py: Python, chains: Vec<Vec<f64>>) -> Option<(f64, f64)> {
    py.detach(|| Halves::new(&chains).map(|halves| (halves.rhat(), halves.ess())))
}

/// Runs the command, and returns its exit status.
#[pyfunction]
pub fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| permutant_cli::run(arguments))
}

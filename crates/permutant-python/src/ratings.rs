//! Predictions and draws of worths from a solved ranking.

use numpy::{PyArray1, PyArray2, PyArrayMethods};
use permutant::data::Matchup;
use pyo3::prelude::*;

use crate::ranking::result::RankingResult;

/// `[matchup][outcome]`: the probabilities of a win, a tie and a loss.
#[pyfunction]
pub fn predict_matchups<'py>(
    py: Python<'py>,
    result: &RankingResult,
    matchups: Vec<(String, String, bool, Vec<f64>)>,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let convert = |(first, second, has_sides, covariates)| Matchup { first, second, has_sides, covariates };
    let matchups: Vec<_> = matchups.into_iter().map(convert).collect();
    let predictions = result.run_query(py, move |ranking, run| ranking.predict(&matchups, run))?;
    let probabilities = predictions.iter().flat_map(|prediction| [prediction.win, prediction.tie, prediction.loss]);
    PyArray1::from_iter(py, probabilities).reshape([predictions.len(), 3])
}

/// `[draw][item]`, on the scale of `worths`.
#[pyfunction]
pub fn sample_worths<'py>(
    py: Python<'py>,
    result: &RankingResult,
    count: Option<usize>,
) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let (draws, item_count) =
        result.run_query(py, move |ranking, run| Ok((ranking.worth_draws(count, run)?, ranking.items.len())))?;
    PyArray1::from_iter(py, draws.iter().flatten().copied()).reshape([draws.len(), item_count])
}

/// The names of the covariates that the model was fitted with.
#[pyfunction]
pub fn list_covariates(py: Python, result: &RankingResult) -> PyResult<Vec<String>> {
    result.run_query(py, |ranking, _| {
        Ok(ranking
            .problem()
            .dataset()
            .records
            .games
            .covariates
            .iter()
            .map(|covariate| covariate.name.clone())
            .collect())
    })
}

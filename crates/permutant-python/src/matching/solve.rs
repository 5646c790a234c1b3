//! Solves a matching task with optional higher-order terms from Python.

use permutant::matching::{self, Method, Posterior};
use permutant::service::{MatchTask, Task};
use permutant::{Result, Run};
use pyo3::prelude::*;

use super::truth::MatchingConverter;
use crate::callback::LogWeightFunction;

/// Whether `task` is solved exactly in less time than a worker thread takes to wake.
pub fn is_tiny(task: &MatchTask) -> bool {
    const MAX_DIMENSION: usize = 10;
    const MAX_ENTRY_COUNT: usize = 256;
    matches!(task.options.method, Method::Auto | Method::Exact)
        && task.options.best.is_none()
        && task.dimension() <= MAX_DIMENSION
        && task.scores.rows().count() * task.scores.columns().count() <= MAX_ENTRY_COUNT
}

pub fn solve_task(task: MatchTask, log_weight: Option<&LogWeightFunction>, run: &Run) -> Result<Posterior> {
    let Some(log_weight) = log_weight else { return task.solve(run) };
    let MatchTask { scores, options } = &task;
    let converter =
        Python::attach(|py| MatchingConverter::new(py, scores.read.is_some(), scores.rows(), scores.columns()));
    let energy = |partners: &[u32]| -log_weight.evaluate(|py| converter.convert(py, partners));
    matching::solve_with(scores, &energy, options, run)
}

//! Solves a ranking task under an optional Python prior.

use permutant::rank::{Order, Ranking, Tournament, TruthKind};
use permutant::service::{RankTask, Task};
use permutant::{Result, Run};
use pyo3::prelude::*;

use super::truth::ItemNames;
use crate::callback::LogWeightFunction;

/// `log_prior` is a function of the tournament in Condorcet's model, and otherwise of the order.
pub fn solve_task(task: RankTask, log_prior: Option<&LogWeightFunction>, run: &Run) -> Result<Ranking> {
    let Some(log_prior) = log_prior.cloned() else { return task.solve(run) };
    let problem = task.into_problem()?;
    let names = Python::attach(|py| ItemNames::new(py, problem.profile().items()));
    let problem = match problem.truth_kind() {
        TruthKind::Tournament => problem.with_tournament_prior(move |tournament: &Tournament| {
            log_prior.evaluate(|py| names.convert_tournament(py, tournament))
        }),
        TruthKind::Order => {
            problem.with_prior(move |order: &Order| log_prior.evaluate(|py| names.convert_order(py, order)))
        }
    };
    problem.solve(run)
}

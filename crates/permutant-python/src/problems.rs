//! Prepared tasks of either kind, which can be solved here or pickled for another process.

use permutant::service::{MatchTask, RankTask, Task, TaskBatch};
use permutant::{Error, Run};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::callback::LogWeightFunction;
use crate::errors::to_exception;
use crate::matching::result::MatchingResult;
use crate::ranking::result::RankingResult;
use crate::supervisor::JobSettings;
use crate::{matching, pickle, ranking};

#[derive(Clone, Serialize, Deserialize)]
enum AnyBatch {
    Ranking(TaskBatch<RankTask>),
    Matching(TaskBatch<MatchTask>),
}

/// A group's name, with its result or else its exception.
type GroupOutcome = (Option<String>, Py<PyAny>);

/// One task for each group.
#[pyclass(module = "permutant._permutant")]
#[derive(Clone, Serialize, Deserialize)]
pub struct Problems {
    batch: AnyBatch,
    settings: JobSettings,
}

impl Problems {
    /// Runs `job` on the only task, which must be a matching.
    pub fn run_on_matching<T: Send + 'static>(
        &mut self,
        py: Python,
        job: impl FnOnce(MatchTask, &permutant::Run) -> permutant::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let task = match &mut self.batch {
            AnyBatch::Matching(TaskBatch { tasks }) if tasks.len() == 1 => tasks.remove(0),
            _ => return Err(to_exception(Error::Options("this function requires one matrix; omit `--by`".into()))),
        };
        self.settings.run_job(py, move |run| job(task, run))
    }

    pub fn from_ranking(batch: TaskBatch<RankTask>, settings: JobSettings) -> Self {
        Self { batch: AnyBatch::Ranking(batch), settings }
    }

    pub fn from_matching(batch: TaskBatch<MatchTask>, settings: JobSettings) -> Self {
        Self { batch: AnyBatch::Matching(batch), settings }
    }
}

#[pymethods]
impl Problems {
    /// Copies of the tasks in batches of `batch_size`, for workers, which show no progress.
    fn split(&self, batch_size: usize) -> Vec<Self> {
        let settings = JobSettings { progress: false, ..self.settings };
        match &self.batch {
            AnyBatch::Ranking(batch) => {
                split_batch(batch, batch_size).map(|part| Self::from_ranking(part, settings)).collect()
            }
            AnyBatch::Matching(batch) => {
                split_batch(batch, batch_size).map(|part| Self::from_matching(part, settings)).collect()
            }
        }
    }

    fn copy(&self) -> Self {
        self.clone()
    }

    /// Solves every task, and consumes them, which avoids copying their data.
    fn solve(&mut self, py: Python, callback: Option<Py<PyAny>>) -> PyResult<Vec<GroupOutcome>> {
        let callback = callback.map(|function| LogWeightFunction(function.into()));
        let settings = JobSettings { has_callback: callback.is_some(), ..self.settings };
        match &mut self.batch {
            AnyBatch::Ranking(batch) => solve_batch(py, batch, settings, move |task, run| {
                ranking::solve::solve_task(task, callback.as_ref(), run)
                    .map(|ranking| RankingResult::new(ranking, settings))
            }),
            AnyBatch::Matching(batch) => {
                let is_inline =
                    callback.is_none() && matches!(&batch.tasks[..], [task] if matching::solve::is_tiny(task));
                let solve_task = move |task, run: &Run| {
                    let posterior = matching::solve::solve_task(task, callback.as_ref(), run)?;
                    Ok(MatchingResult::new(posterior, settings))
                };
                match batch.tasks.pop_if(|_| is_inline) {
                    Some(task) => {
                        let group = task.group().map(String::from);
                        let result = py.detach(|| settings.worker_options().start(&(), |run| solve_task(task, run)));
                        Ok(vec![convert_outcome(py, group, result)?])
                    }
                    None => solve_batch(py, batch, settings, solve_task),
                }
            }
        }
    }

    /// The log of the total weight of a single matching task.
    fn compute_log_permanent(&mut self, py: Python) -> PyResult<f64> {
        self.run_on_matching(py, |task, run| permutant::matching::log_permanent(&task.scores, &task.options, run))
    }

    #[getter]
    fn progress(&self) -> bool {
        self.settings.progress
    }

    fn __len__(&self) -> usize {
        match &self.batch {
            AnyBatch::Ranking(batch) => batch.tasks.len(),
            AnyBatch::Matching(batch) => batch.tasks.len(),
        }
    }

    /// These pickles only travel to workers of the same version, so they have no schema of their own.
    #[new]
    fn unpickle(payload: &[u8]) -> PyResult<Self> {
        pickle::decode(payload)
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (pickle::encode(self),)
    }
}

fn split_batch<T: Clone>(batch: &TaskBatch<T>, batch_size: usize) -> impl Iterator<Item = TaskBatch<T>> {
    batch.tasks.chunks(batch_size).map(|tasks| TaskBatch { tasks: tasks.to_vec() })
}

fn solve_batch<T: Task + 'static, S: for<'py> IntoPyObject<'py> + Send + 'static>(
    py: Python,
    batch: &mut TaskBatch<T>,
    settings: JobSettings,
    solve_task: impl Fn(T, &Run) -> permutant::Result<S> + Send + Sync + 'static,
) -> PyResult<Vec<GroupOutcome>> {
    let batch = TaskBatch { tasks: std::mem::take(&mut batch.tasks) };
    let results = settings.supervise(py, move |options, state| {
        let mut results = vec![];
        let solve_task = |task, run: &Run| settings.enable_callbacks(state, || solve_task(task, run));
        batch.solve(&options, &**state, solve_task, |group, result| {
            results.push((group, result));
            Ok(())
        })?;
        Ok(results)
    })?;
    results.into_iter().map(|(group, result)| convert_outcome(py, group, result)).collect()
}

fn convert_outcome<'py>(
    py: Python<'py>,
    group: Option<String>,
    result: permutant::Result<impl IntoPyObject<'py>>,
) -> PyResult<GroupOutcome> {
    let outcome = match result {
        Ok(solution) => solution.into_py_any(py)?,
        Err(error) => to_exception(error).into_py_any(py)?,
    };
    Ok((group, outcome))
}

//! A solved matching.

use std::sync::Arc;

use numpy::{PyArray1, PyArray2, PyArrayMethods};
use permutant::Run;
use permutant::matching::storage::{StoredV1, StoredV2};
use permutant::matching::{Decision, Labels, Posterior, RankedMatching, Suggestion};
use permutant::report::Answer;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use pythonize::pythonize;

use super::truth::{MatchingConverter, convert_labels, to_signed_index};
use crate::callback::convert_draws;
use crate::errors::to_exception;
use crate::pickle;
use crate::report::{Report, find_convergence_error};
use crate::supervisor::JobSettings;

const DEFAULT_DRAW_COUNT: usize = 3200;

/// The posterior, with the settings for further queries. Pickles refer to the class by its Python name.
#[pyclass(frozen, name = "Matching", module = "permutant._permutant")]
pub struct MatchingResult {
    posterior: Arc<Posterior>,
    settings: JobSettings,
}

/// The fields of Python's `MatchDecision`, as a dict, with the pairs by index.
#[derive(IntoPyObject)]
struct DecisionFields {
    rule: String,
    pairs: Vec<(u32, u32)>,
    expected_loss: f64,
}

impl From<Decision> for DecisionFields {
    fn from(Decision { rule, pairs, expected_loss }: Decision) -> Self {
        Self { rule: rule.to_string(), pairs, expected_loss }
    }
}

/// The fields of Python's `RankedMatching`, as a dict, with the pairs by index.
#[derive(IntoPyObject)]
struct RankedMatchingFields {
    pairs: Vec<(u32, u32)>,
    log_weight: f64,
    probability: Option<f64>,
}

/// The fields of Python's `Review`, as a dict, with the row and its candidates by index.
#[derive(IntoPyObject)]
struct ReviewFields {
    row: u32,
    candidates: Vec<(Option<u32>, f64)>,
    gain: f64,
}

impl From<Suggestion> for ReviewFields {
    fn from(Suggestion { row, candidates, gain }: Suggestion) -> Self {
        Self {
            row,
            candidates: candidates.iter().map(|candidate| (candidate.column, candidate.probability)).collect(),
            gain,
        }
    }
}

/// The possible pairs in coordinate format, as a dict.
#[derive(IntoPyObject)]
struct PairArrays<'py> {
    row: Bound<'py, PyArray1<i32>>,
    column: Bound<'py, PyArray1<i32>>,
    probability: Bound<'py, PyArray1<f64>>,
}

impl MatchingResult {
    pub fn new(posterior: Posterior, settings: JobSettings) -> Self {
        Self { posterior: posterior.into(), settings: JobSettings { has_callback: false, ..settings } }
    }

    /// Runs `query` as a supervised job, if the posterior converged.
    fn run_query<T: Send + 'static>(
        &self,
        py: Python,
        query: impl FnOnce(&Posterior, &Run) -> permutant::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let posterior = self.posterior.clone();
        self.settings
            .run_job(py, move |run| posterior.metadata().check_converged().and_then(|()| query(&posterior, run)))
    }

    /// The posterior, with the rows and columns of an array labelled from 0, as NumPy does.
    fn number_from_zero(&self) -> Arc<Posterior> {
        let mut posterior = self.posterior.clone();
        if posterior.read.is_none() {
            let Posterior { rows, columns, .. } = Arc::make_mut(&mut posterior);
            for labels in [rows, columns] {
                *labels = Labels::Named(Vec::from_fn(labels.count(), |index| index.to_string()));
            }
        }
        posterior
    }

    fn sample_matchings(&self, py: Python, count: Option<usize>) -> PyResult<Vec<Vec<u32>>> {
        let count = count.or(self.posterior.retained_draw_count()).unwrap_or(DEFAULT_DRAW_COUNT);
        self.run_query(py, move |posterior, run| posterior.draws(count, run))
    }
}

#[pymethods]
impl MatchingResult {
    #[getter]
    fn report(&self) -> Report {
        Report(self.number_from_zero())
    }

    #[getter]
    fn convergence_error(&self, py: Python) -> PyResult<Option<Py<PyAny>>> {
        find_convergence_error(py, &*self.posterior)
    }

    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.number_from_zero().json())?)
    }

    /// The keys of the JSON whose size is independent of the number of pairs.
    #[getter]
    fn metadata<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let Posterior { group, read, method, log_partition, error, diagnostics, notes, .. } = &*self.posterior;
        let metadata = PyDict::new(py);
        metadata.set_item("group", group)?;
        metadata.set_item("read", pythonize(py, read)?)?;
        metadata.set_item("method", method.to_string())?;
        metadata.set_item("log_partition", log_partition)?;
        metadata.set_item("log_partition_error", log_partition.map(|_| self.posterior.log_partition_error))?;
        let parameters = self.posterior.fit.iter().map(|parameter| (&parameter.name, parameter.value));
        metadata.set_item("fit", parameters.into_py_dict(py)?)?;
        metadata.set_item("error", error)?;
        metadata.set_item("diagnostics", pythonize(py, diagnostics)?)?;
        metadata.set_item("notes", notes)?;
        Ok(metadata)
    }

    #[getter]
    fn shape(&self) -> (usize, usize) {
        (self.posterior.rows.count(), self.posterior.columns.count())
    }

    /// The names of the rows and of the columns, unless the scores were an array.
    #[getter]
    fn names(&self, py: Python) -> Option<[Vec<Py<PyAny>>; 2]> {
        let Posterior { rows, columns, read, .. } = &*self.posterior;
        read.as_ref().map(|_| [rows, columns].map(|labels| convert_labels(py, labels)))
    }

    #[getter]
    fn is_from_edges(&self) -> bool {
        self.posterior.read.as_ref().is_some_and(|read| read.format == "edges")
    }

    #[getter]
    fn unmatched_rows<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_slice(py, &self.posterior.unmatched_rows)
    }

    #[getter]
    fn unmatched_columns<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_slice(py, &self.posterior.unmatched_columns)
    }

    #[getter]
    fn decision(&self) -> PyResult<DecisionFields> {
        self.posterior.metadata().check_converged().map_err(to_exception)?;
        Ok(self.posterior.decision.clone().expect("a converged posterior has a decision").into())
    }

    #[getter]
    fn best(&self) -> Vec<RankedMatchingFields> {
        let convert =
            |RankedMatching { pairs, log_weight, probability }| RankedMatchingFields { pairs, log_weight, probability };
        self.posterior.best.iter().cloned().map(convert).collect()
    }

    fn suggest(&self, py: Python, count: usize) -> PyResult<Vec<ReviewFields>> {
        let suggestions = self.run_query(py, move |posterior, _| posterior.suggest(count))?;
        Ok(suggestions.into_iter().map(Into::into).collect())
    }

    /// Writes each pair's probability into `matrix`, which is zero elsewhere.
    fn fill_matrix(&self, matrix: &Bound<PyArray2<f64>>) {
        let mut matrix = matrix.readwrite();
        let mut matrix = matrix.as_array_mut();
        self.posterior.pairs().for_each(|pair| matrix[(pair.row as usize, pair.column as usize)] = pair.probability);
    }

    fn list_pairs<'py>(&self, py: Python<'py>) -> PairArrays<'py> {
        PairArrays {
            row: PyArray1::from_iter(py, self.posterior.pairs().map(|pair| pair.row as i32)),
            column: PyArray1::from_iter(py, self.posterior.pairs().map(|pair| pair.column as i32)),
            probability: PyArray1::from_iter(py, self.posterior.pairs().map(|pair| pair.probability)),
        }
    }

    fn decide(&self, py: Python, rule: String) -> PyResult<DecisionFields> {
        self.run_query(py, move |posterior, run| posterior.decide(rule.parse()?, run)).map(Into::into)
    }

    /// `[draw][row]`: column indices, with -1 for none.
    fn sample_draws<'py>(&self, py: Python<'py>, count: Option<usize>) -> PyResult<Bound<'py, PyArray2<i64>>> {
        let draws = self.sample_matchings(py, count)?;
        let columns = draws.iter().flatten().copied().map(to_signed_index);
        PyArray1::from_iter(py, columns).reshape([draws.len(), self.posterior.rows.count()])
    }

    /// Draws in the form that `log_weight` receives.
    fn sample_truths<'py>(&self, py: Python<'py>, count: Option<usize>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let Posterior { rows, columns, read, .. } = &*self.posterior;
        let converter = MatchingConverter::new(py, read.is_some(), rows, columns);
        convert_draws(py, &self.sample_matchings(py, count)?, |partners| converter.convert(py, partners))
    }

    #[new]
    #[pyo3(signature = (payload, version = 1))]
    fn unpickle(payload: &[u8], version: u32) -> PyResult<Self> {
        let (stored, settings) = pickle::decode_result::<StoredV1, StoredV2>(payload, version)?;
        Ok(Self::new(stored.into(), settings))
    }

    fn __getnewargs__(&self) -> (Vec<u8>, u32) {
        pickle::encode_result(StoredV2::from(&*self.posterior), self.settings)
    }
}

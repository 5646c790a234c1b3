//! A solved ranking.

use std::sync::Arc;

use numpy::{PyArray1, PyArray2, PyArray3, PyArrayMethods};
use permutant::Run;
use permutant::rank::storage::{StoredV1, StoredV2};
use permutant::rank::{ParameterDraws, ParameterIndex, Ranking, Tournament, TruthKind};
use pyo3::prelude::*;
use pythonize::pythonize;

use super::truth::ItemNames;
use crate::callback::convert_draws;
use crate::pickle;
use crate::report::{Report, find_convergence_error};
use crate::supervisor::JobSettings;

/// The posterior, with the settings for further queries. Pickles refer to the class by its Python name.
#[pyclass(frozen, name = "Ranking", module = "permutant._permutant")]
pub struct RankingResult {
    ranking: Arc<Ranking>,
    settings: JobSettings,
}

/// The retained draws of one parameter, as a dict.
#[derive(IntoPyObject)]
struct ParameterFields<'py> {
    name: String,
    /// The name of the components' dimension, and the label of each; `None` for a scalar.
    dimension: Option<(String, Vec<String>)>,
    /// `[draw][component]`.
    draws: Bound<'py, PyArray2<f32>>,
}

impl RankingResult {
    pub fn new(ranking: Ranking, settings: JobSettings) -> Self {
        Self { ranking: ranking.into(), settings }
    }

    /// Runs `query` as a supervised job.
    pub fn run_query<T: Send + 'static>(
        &self,
        py: Python,
        query: impl FnOnce(&Ranking, &Run) -> permutant::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let ranking = self.ranking.clone();
        self.settings.run_job(py, move |run| query(&ranking, run))
    }
}

#[pymethods]
impl RankingResult {
    #[getter]
    fn report(&self) -> Report {
        Report(self.ranking.clone())
    }

    #[getter]
    fn convergence_error(&self, py: Python) -> PyResult<Option<Py<PyAny>>> {
        find_convergence_error(py, &*self.ranking)
    }

    #[getter]
    fn has_tournament_truth(&self) -> bool {
        self.ranking.truth_kind() == TruthKind::Tournament
    }

    /// `[a][b]`: the probability that item a ranks above item b.
    fn compute_pairwise_probabilities<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let table = self.run_query(py, Ranking::pairwise_probabilities)?;
        PyArray1::from_slice(py, table.values()).reshape([table.size(); 2])
    }

    fn list_parameters<'py>(&self, py: Python<'py>) -> PyResult<Vec<ParameterFields<'py>>> {
        let convert = |ParameterDraws { name, index, draws }: &ParameterDraws| {
            let dimension = match index {
                ParameterIndex::Scalar => None,
                ParameterIndex::Item => Some(("item".into(), self.ranking.items.clone())),
                ParameterIndex::Labels(labels) => Some((format!("{name}_label"), labels.clone())),
            };
            Ok(ParameterFields { name: name.clone(), dimension, draws: PyArray2::from_vec2(py, draws)? })
        };
        self.ranking.parameter_draws().iter().filter(|parameter| !parameter.draws.is_empty()).map(convert).collect()
    }

    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, self.ranking.summary())?)
    }

    fn decide<'py>(&self, py: Python<'py>, rule: String) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.run_query(py, move |ranking, run| ranking.decide(rule.parse()?, run))?)?)
    }

    /// `[draw][item]`: ranks from 1.
    fn sample_draws<'py>(&self, py: Python<'py>, count: Option<usize>) -> PyResult<Bound<'py, PyArray2<i64>>> {
        let draws = self.run_query(py, move |ranking, run| ranking.draws(count, run))?;
        let ranks = draws.iter().flatten().map(|&rank| i64::from(rank) + 1);
        PyArray1::from_iter(py, ranks).reshape([draws.len(), self.ranking.items.len()])
    }

    /// `[draw][a][b]`: whether a beats b.
    fn sample_tournaments<'py>(&self, py: Python<'py>, count: Option<usize>) -> PyResult<Bound<'py, PyArray3<bool>>> {
        let draws = self.run_query(py, move |ranking, run| ranking.tournaments(count, run))?;
        let item_count = self.ranking.items.len();
        let get_entry = |draw: &Tournament, index| draw.beats(index / item_count, index % item_count);
        let entries = draws.iter().flat_map(|draw| (0..item_count.pow(2)).map(move |index| get_entry(draw, index)));
        PyArray1::from_iter(py, entries).reshape([draws.len(), item_count, item_count])
    }

    /// Draws in the form that `log_prior` receives.
    fn sample_truths<'py>(&self, py: Python<'py>, count: Option<usize>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let names = ItemNames::new(py, &self.ranking.items);
        if self.has_tournament_truth() {
            let draws = self.run_query(py, move |ranking, run| ranking.tournaments(count, run))?;
            convert_draws(py, &draws, |tournament| names.convert_tournament(py, tournament))
        } else {
            let draws = self.run_query(py, move |ranking, run| ranking.orders(count, run))?;
            convert_draws(py, &draws, |order| names.convert_order(py, order))
        }
    }

    #[new]
    #[pyo3(signature = (payload, version = 1))]
    fn unpickle(payload: &[u8], version: u32) -> PyResult<Self> {
        let (stored, settings) = pickle::decode_result::<StoredV1, StoredV2>(payload, version)?;
        Ok(Self::new(stored.into(), settings))
    }

    fn __getnewargs__(&self) -> (Vec<u8>, u32) {
        pickle::encode_result(StoredV2::from(&*self.ranking), self.settings)
    }
}

//! The arguments of `match`, with one function for each kind of input.

use std::sync::LazyLock;

use numpy::{AllowTypeChange, PyArrayLike1, PyArrayLike2, PyUntypedArray, PyUntypedArrayMethods};
use permutant::io::ScoreOptions;
use permutant::matching::{Labels, MatchOptions, Scale, Scores};
use permutant::service::{MatchInput, MatchRequest, Request};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::{Deserialize, Serialize};

use crate::errors::{OptionError, to_exception};
use crate::keywords::KeywordSchema;
use crate::problems::Problems;
use crate::source::Source;
use crate::supervisor::JobSettings;

type FloatMatrix<'py> = PyArrayLike2<'py, f64, AllowTypeChange>;
/// The pandas index of the rows and that of the columns, where the table has them.
type PandasAxes<'py> = [Option<Bound<'py, PyAny>>; 2];

#[derive(Default, Serialize, Deserialize)]
struct MatchKeywords {
    #[serde(flatten)]
    options: MatchOptions,
    #[serde(flatten)]
    read: ScoreOptions,
    #[serde(flatten)]
    settings: JobSettings,
}

static SCHEMA: LazyLock<KeywordSchema> = LazyLock::new(KeywordSchema::new::<MatchKeywords>);

#[pyfunction]
pub fn list_match_keywords() -> Vec<&'static str> {
    SCHEMA.names()
}

#[pyfunction]
pub fn prepare_score_table(
    source: Source,
    axes: PandasAxes,
    known: Option<Source>,
    keywords: &Bound<PyDict>,
) -> PyResult<Problems> {
    prepare_tables(MatchInput::ScoreTable(source.0), axes, known, keywords)
}

#[pyfunction]
pub fn prepare_vector_tables(
    rows: Source,
    columns: Source,
    are_points: bool,
    axes: PandasAxes,
    known: Option<Source>,
    keywords: &Bound<PyDict>,
) -> PyResult<Problems> {
    let create_input = if are_points { MatchInput::PointTables } else { MatchInput::FeatureTables };
    prepare_tables(create_input(rows.0, columns.0), axes, known, keywords)
}

#[pyfunction]
pub fn prepare_matrix(
    py: Python,
    array: &Bound<PyUntypedArray>,
    known: Option<Source>,
    keywords: &Bound<PyDict>,
) -> PyResult<Problems> {
    let keywords: MatchKeywords = SCHEMA.parse(keywords)?;
    let &[row_count, column_count] = array.shape() else {
        return Err(OptionError::new_err(format!(
            "scores must have two dimensions, not the shape {:?}",
            array.shape()
        )));
    };
    Scores::check_size(row_count, column_count, array.len()).map_err(to_exception)?;
    let scale = keywords.options.required_scale().map_err(to_exception)?;
    let matrix = array.extract::<FloatMatrix>()?;
    let view = matrix.as_array();
    let scores = py.detach(|| {
        let values = view.as_standard_layout();
        Scores::from_matrix(row_count, column_count, values.as_slice().expect("the layout is row-major"), scale)
    });
    prepare_request(py, MatchInput::Arrays(scores.map_err(to_exception)?.into()), known, keywords)
}

#[pyfunction]
pub fn prepare_edges(
    py: Python,
    shape: (usize, usize),
    rows: PyArrayLike1<u32, AllowTypeChange>,
    columns: PyArrayLike1<u32, AllowTypeChange>,
    values: PyArrayLike1<f64, AllowTypeChange>,
    known: Option<Source>,
    keywords: &Bound<PyDict>,
) -> PyResult<Problems> {
    let keywords: MatchKeywords = SCHEMA.parse(keywords)?;
    let scale = keywords.options.required_scale().map_err(to_exception)?;
    let rows = rows.as_array();
    let columns = columns.as_array();
    let values = values.as_array();
    let edges = (0..values.len()).map(|index| (rows[index], columns[index], values[index]));
    let scores = py.detach(|| Scores::from_edges(shape.0, shape.1, edges.collect(), scale));
    prepare_request(py, MatchInput::Arrays(scores.map_err(to_exception)?.into()), known, keywords)
}

#[pyfunction]
pub fn prepare_vector_arrays(
    rows: FloatMatrix,
    columns: FloatMatrix,
    are_points: bool,
    known: Option<Source>,
    keywords: &Bound<PyDict>,
) -> PyResult<Problems> {
    let [dimension, column_dimension] = [&rows, &columns].map(|matrix| matrix.shape()[1]);
    if dimension != column_dimension {
        let message = format!("vectors of {dimension} and {column_dimension} numbers cannot be compared");
        return Err(OptionError::new_err(message));
    }
    let [rows, columns] = [rows, columns].map(|matrix| matrix.as_array().iter().copied().collect());
    let create_scores = if are_points { Scores::from_points } else { Scores::from_descriptors };
    let scores = create_scores(rows, columns, dimension).map_err(to_exception)?;
    prepare_request(keywords.py(), MatchInput::Arrays(scores.into()), known, SCHEMA.parse(keywords)?)
}

/// Rows and columns that a table leaves unnamed take their names from `axes`, before `known` refers to them.
fn prepare_tables(
    input: MatchInput,
    axes: PandasAxes,
    known: Option<Source>,
    keywords: &Bound<PyDict>,
) -> PyResult<Problems> {
    let py = keywords.py();
    let keywords: MatchKeywords = SCHEMA.parse(keywords)?;
    let read = keywords.read.clone();
    let options = keywords.options.clone();
    let groups = keywords.settings.run_job(py, move |_| input.read(&read, &options))?;
    let groups = groups.into_iter().map(|scores| apply_axes(scores, &axes)).collect::<PyResult<_>>()?;
    prepare_request(py, MatchInput::Groups(groups), known, keywords)
}

fn prepare_request(
    py: Python,
    input: MatchInput,
    known: Option<Source>,
    keywords: MatchKeywords,
) -> PyResult<Problems> {
    let MatchKeywords { options, read, settings } = keywords;
    // These scores are used as they are, so preparing them is quicker than waking a worker thread.
    let is_inline = known.is_none()
        && options.sharpness.is_none()
        && matches!(options.scale, Some(Scale::Cost | Scale::Log | Scale::Weight));
    let request = MatchRequest { input, known: known.map(|source| source.0), read, options };
    let batch = match is_inline {
        true => request.prepare(&permutant::Run::new(&settings.run, &())).map_err(to_exception)?,
        false => settings.run_job(py, |run| request.prepare(run))?,
    };
    Ok(Problems::from_matching(batch, settings))
}

fn apply_axes(scores: Scores, axes: &PandasAxes) -> PyResult<Scores> {
    if scores.group.is_some() || axes.iter().all(Option::is_none) {
        return Ok(scores);
    }
    let select_labels = |labels: &Labels, axis: &Option<Bound<PyAny>>| match (labels, axis) {
        (Labels::Numbered(_), Some(axis)) => {
            axis.try_iter()?.map(|name| Ok(name?.to_string())).collect::<PyResult<_>>().map(Labels::Named)
        }
        _ => Ok(labels.clone()),
    };
    let rows = select_labels(scores.rows(), &axes[0])?;
    let columns = select_labels(scores.columns(), &axes[1])?;
    scores.with_labels(rows, columns).map_err(to_exception)
}

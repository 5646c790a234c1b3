//! The text, tables and files of a result of either kind.

use std::path::PathBuf;
use std::sync::Arc;

use permutant::report::{
    self, Answer, AnswerKind, ColumnValues, MAIN_TABLE, OutputFormat, OutputWriter, ResultTable, TextOptions,
};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::errors::{OptionError, render_keyword, to_exception};

/// A result of either kind.
#[pyclass(frozen, from_py_object, module = "permutant._permutant")]
#[derive(Clone)]
pub struct Report(pub Arc<dyn Answer>);

#[pymethods]
impl Report {
    /// The terminal's text, with at most `max_rows` rows in each table.
    fn format_text(&self, max_rows: usize) -> String {
        if let Err(error) = self.0.metadata().check_converged() {
            return format!("There is no decision, since {}.", error.render(render_keyword));
        }
        let options = TextOptions {
            max_rows,
            max_width: None,
            render_option: render_keyword,
            format_export_hint: |table| match table {
                MAIN_TABLE => "For all of them, call to_frame().".into(),
                _ => format!("For the whole table, call to_frame(table=\"{table}\")."),
            },
        };
        report::format_text(&*self.0, &options).into_iter().map(|block| block.text).collect::<Vec<_>>().join("\n")
    }

    fn render_html(&self) -> String {
        report::render_fragment(&*self.0)
    }

    /// The names of the tables that this result has.
    #[getter]
    fn table_names(&self) -> Vec<&'static str> {
        [MAIN_TABLE].into_iter().chain(self.0.extra_sections().iter().map(|section| section.name)).collect()
    }

    /// Each chain's log weight.
    #[getter]
    fn traces(&self) -> Vec<Vec<f64>> {
        self.0.metadata().traces.to_vec()
    }
}

/// `message` with the options that it mentions spelled as keywords.
#[pyfunction]
pub fn render_keywords(message: &str) -> String {
    permutant::render_options(message, render_keyword)
}

/// The exception of a result that did not converge.
pub fn find_convergence_error(py: Python, answer: &dyn Answer) -> PyResult<Option<Py<PyAny>>> {
    answer.metadata().check_converged().err().map(|error| to_exception(error).into_py_any(py)).transpose()
}

/// One column of a table, as a dict.
#[derive(IntoPyObject)]
pub struct ColumnFields {
    name: String,
    /// `str`, `int` or `float`.
    type_name: &'static str,
    values: Py<PyAny>,
}

fn check_table_exists<'a>(reports: impl Iterator<Item = &'a Report> + Clone, table: &str) -> PyResult<()> {
    match reports.clone().next() {
        Some(first) if !reports.into_iter().any(|report| report.table_names().contains(&table)) => {
            let names = first.table_names().join(", ");
            Err(OptionError::new_err(format!("the result has no table {table:?}; its tables are {names}")))
        }
        _ => Ok(()),
    }
}

/// The table called `table` of each `(group, report)`, one below another.
#[pyfunction]
pub fn concatenate_tables(
    py: Python,
    reports: Vec<(Option<String>, Report)>,
    table: &str,
) -> PyResult<Vec<ColumnFields>> {
    check_table_exists(reports.iter().map(|(_, report)| report), table)?;
    let mut concatenated = ResultTable::default();
    py.detach(|| {
        for (group, report) in &reports {
            if let Some(part) = report.0.build_table(table) {
                concatenated.append_group(group.as_deref(), part);
            }
        }
    });
    let columns = concatenated.columns.into_iter().map(|column| {
        let name = column.name;
        Ok(match column.values {
            ColumnValues::Text(values) => ColumnFields { name, type_name: "str", values: values.into_py_any(py)? },
            ColumnValues::Integer(values) => ColumnFields { name, type_name: "int", values: values.into_py_any(py)? },
            ColumnValues::Float(values) => ColumnFields { name, type_name: "float", values: values.into_py_any(py)? },
        })
    });
    columns.collect()
}

/// The content that the command would write to `path`.
#[pyfunction]
pub fn render_file(py: Python, reports: Vec<Report>, path: PathBuf, table: Option<&str>) -> PyResult<Vec<u8>> {
    let kind = reports.first().map_or(AnswerKind::Ranking, |report| report.0.metadata().kind);
    let format = OutputFormat::from_path(&path, kind, table).map_err(to_exception)?;
    table.map(|table| check_table_exists(reports.iter(), table)).transpose()?;
    let title = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut writer = OutputWriter::new(format, table, &title, reports.len(), vec![]);
    py.detach(|| {
        reports.iter().try_for_each(|report| writer.add(&*report.0))?;
        Ok(writer.finish()?.unwrap_or_default())
    })
}

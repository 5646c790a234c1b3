//! The library's errors as exceptions, with options spelled as keywords.

use permutant::{Error, OptionMention};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

pyo3::import_exception!(permutant._errors, InputError);
pyo3::import_exception!(permutant._errors, OptionError);
pyo3::import_exception!(permutant._errors, TooLargeError);
pyo3::import_exception!(permutant._errors, InfeasibleError);
pyo3::import_exception!(permutant._errors, NotConvergedError);

/// An option's suggested value, in the type that its keyword takes.
#[derive(Clone, Copy, IntoPyObject)]
enum KeywordValue<'a> {
    Integer(i64),
    Float(f64),
    Text(&'a str),
}

impl<'a> KeywordValue<'a> {
    fn parse(text: &'a str) -> Self {
        match (text.parse(), text.parse::<f64>()) {
            (Ok(integer), _) => Self::Integer(integer),
            (_, Ok(float)) if float.is_finite() => Self::Float(float),
            _ => Self::Text(text.strip_circumfix('"', '"').unwrap_or(text)),
        }
    }
}

fn format_keyword_name(option: OptionMention) -> String {
    option.name.replace('-', "_")
}

/// `time_limit`, `time_limit=20` or `unranked="below"`.
pub fn render_keyword(option: OptionMention) -> String {
    let name = format_keyword_name(option);
    let Some(value) = option.value else { return name };
    match KeywordValue::parse(value) {
        KeywordValue::Text(text) => format!("{name}=\"{text}\""),
        KeywordValue::Integer(_) | KeywordValue::Float(_) => format!("{name}={value}"),
    }
}

/// The exception for `error`. Its `options` attribute lists each keyword that the message mentions, with its value.
pub fn to_exception(error: Error) -> PyErr {
    let message = error.render(render_keyword);
    let exception = match error {
        Error::Input { .. } => InputError::new_err(message),
        Error::TooLarge(_) => TooLargeError::new_err(message),
        Error::Infeasible(_) => InfeasibleError::new_err(message),
        Error::NotConverged(_) => NotConvergedError::new_err(message),
        _ => OptionError::new_err(message),
    };
    let convert_option = |option| (format_keyword_name(option), option.value.map(KeywordValue::parse));
    let options: Vec<_> = error.options().into_iter().map(convert_option).collect();
    Python::attach(|py| exception.value(py).setattr("options", options.into_py_any(py)?)).err().unwrap_or(exception)
}

/// An exception from either Python or the library, for library functions that are generic over their error.
pub struct AnyException(pub PyErr);

impl From<Error> for AnyException {
    fn from(error: Error) -> Self {
        Self(to_exception(error))
    }
}

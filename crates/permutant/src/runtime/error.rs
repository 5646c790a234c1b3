//! The error type. Every message names its cause and, where one exists, the fix.

use std::fmt;

use super::message::{OptionMention, render_options};

/// The result of any fallible operation in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. A first run that does not converge is not an error: its result has `converged: false`.
///
/// It displays as the command's message. [`Error::render`] spells the options that it mentions in another syntax.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Error {
    /// An input is invalid or ambiguous.
    Input {
        /// The input's name.
        file: String,
        /// The invalid line, counted from 1.
        line: Option<usize>,
        /// The invalid value, and the fix.
        message: String,
    },
    /// An option is out of range, or conflicts with another or with the data.
    Options(String),
    /// The job exceeds a size or memory limit.
    TooLarge(String),
    /// Every permutation has weight zero.
    Infeasible(String),
    /// A decision or draws were requested from a sampler that did not converge.
    NotConverged(String),
    /// The [`Watcher`](crate::Watcher) cancelled the run.
    Interrupted,
}

impl Error {
    /// An error in an input, at a line (`7`) or in the whole file (`None`).
    pub fn input(file: &str, line: impl Into<Option<usize>>, message: impl Into<String>) -> Self {
        Self::Input { file: file.into(), line: line.into(), message: message.into() }
    }

    /// The message, with each option that it mentions replaced by what `render_option` returns.
    pub fn render<'a>(&'a self, render_option: impl FnMut(OptionMention<'a>) -> String) -> String {
        let (prefix, message) = match self {
            Self::Input { file, line: Some(line), message } => (format!("{file}, line {line}: "), message.as_str()),
            Self::Input { file, line: None, message } => (format!("{file}: "), message.as_str()),
            Self::Options(message) | Self::TooLarge(message) | Self::Infeasible(message) => (String::new(), &**message),
            Self::NotConverged(message) => ("the sampler did not converge: ".into(), message.as_str()),
            Self::Interrupted => (String::new(), "interrupted"),
        };
        prefix + &render_options(message, render_option)
    }

    /// The options that the message mentions, in order.
    pub fn options(&self) -> Vec<OptionMention<'_>> {
        let mut options = vec![];
        self.render(|option| {
            options.push(option);
            String::new()
        });
        options
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.render(|option| option.to_string()))
    }
}

impl std::error::Error for Error {}

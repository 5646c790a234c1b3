//! An error in a table, with the options that might resolve it.

use crate::Error;
use crate::io::rankings::options::ReadOptions;

pub(super) type TableResult<T> = Result<T, Rejection>;

pub(super) struct Rejection {
    pub error: Error,
    /// Untested alternatives. Only those under which the sampled rows read consistently reach the message.
    pub suggestions: Vec<Suggestion>,
    /// Whether it applies only if no other layout fits.
    pub is_tentative: bool,
}

#[derive(Clone)]
pub(super) struct Suggestion {
    /// When it is the right one, as a clause to follow "If". It may be empty.
    pub condition: &'static str,
    /// All options, including those that the user gave.
    pub options: ReadOptions,
}

impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        Self { error, suggestions: vec![], is_tentative: false }
    }
}

impl Rejection {
    pub fn with_suggestions(mut self, suggestions: impl IntoIterator<Item = Suggestion>) -> Self {
        self.suggestions.extend(suggestions);
        self
    }

    pub fn into_tentative(self) -> Self {
        Self { is_tentative: true, ..self }
    }
}

impl Suggestion {
    /// The `options` as `edit` changes them.
    pub fn new(options: &ReadOptions, condition: &'static str, edit: impl FnOnce(&mut ReadOptions)) -> Self {
        let mut options = options.clone();
        edit(&mut options);
        Self { condition, options }
    }
}

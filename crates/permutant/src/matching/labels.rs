//! The names of rows and columns.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// The names of the rows, or of the columns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Labels {
    /// This many, numbered from 1.
    Numbered(usize),
    /// Named by the user.
    Named(Vec<String>),
    /// IDs that a typed source, such as Parquet or a data frame, stores as integers.
    Integer(Vec<i64>),
}

impl Labels {
    /// The number of labels.
    pub fn count(&self) -> usize {
        match self {
            Self::Numbered(count) => *count,
            Self::Named(names) => names.len(),
            Self::Integer(ids) => ids.len(),
        }
    }

    /// The name at a zero-based `index`.
    pub fn name(&self, index: u32) -> Cow<'_, str> {
        match self {
            Self::Numbered(_) => (index + 1).to_string().into(),
            Self::Named(names) => names[index as usize].as_str().into(),
            Self::Integer(ids) => ids[index as usize].to_string().into(),
        }
    }

    /// All the names, in order.
    pub fn names(&self) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.count() as u32).map(|index| self.name(index))
    }
}

//! The lines of an edge list, kept so that they can be written back with their probabilities.

use serde::{Deserialize, Serialize};

/// The type of a column, from the narrowest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum InputType {
    Integer,
    Float,
    Text,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct InputColumn {
    pub name: String,
    pub input_type: InputType,
}

/// The lines of one group, in input order. These field names are part of the [stored schema](super::storage).
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct InputLines {
    pub columns: Vec<InputColumn>,
    /// The cells, in row-major order.
    pub cells: Vec<String>,
    /// The row and column of each line. One is [`UNMATCHED`](super::UNMATCHED) if the line only declares the other.
    pub pairs: Vec<[u32; 2]>,
}

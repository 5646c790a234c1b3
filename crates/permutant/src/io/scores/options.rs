//! How to read scores.

use serde::{Deserialize, Serialize};

use crate::io::TableOptions;

/// A layout of scores, to override detection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum ScoreFormat {
    /// A cell for each pair, with or without labels
    Matrix,
    /// A line for each pair: row, column, value
    Edges,
}

/// How to read scores. By default the layout is detected from the content, and an ambiguous table is rejected.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Input"))]
#[serde(default)]
pub struct ScoreOptions {
    /// The layout of the table, where its content is ambiguous
    #[cfg_attr(feature = "clap", arg(long, value_name = "F"))]
    pub format: Option<ScoreFormat>,
    /// Keep the lines of an edge list, for the table `input`; implied by --output input=FILE
    #[cfg_attr(feature = "clap", arg(long))]
    pub keep_input: bool,
    /// Which part of the table to use.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub table: TableOptions,
}

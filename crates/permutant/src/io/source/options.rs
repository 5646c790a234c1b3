//! The input options that ranking and matching share.

use serde::{Deserialize, Deserializer, Serialize};

/// How to decode an input, and which part of its table to use.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct TableOptions {
    /// Use only these columns: names or FIRST..LAST ranges, separated by commas, or `all`
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLS"))]
    pub columns: Option<String>,
    /// Use only the rows where COLUMN=VALUE, or COLUMN!=VALUE; may be repeated
    #[cfg_attr(feature = "clap", arg(long = "where", value_name = "COLUMN=VALUE"))]
    #[serde(rename = "where", deserialize_with = "deserialize_one_or_many")]
    pub filters: Vec<String>,
    /// The sheet of a workbook, the file in a zip archive or the array in a JSON object to read
    #[cfg_attr(feature = "clap", arg(long, value_name = "S"))]
    pub sheet: Option<String>,
    /// The encoding of a text file, such as windows-1250 or shift_jis
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME"))]
    pub encoding: Option<String>,
    /// Solve one problem for each value in this column
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub by: Option<String>,
}

fn deserialize_one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string such as \"language=en\", or a list of strings")]
    enum OneOrMany {
        One(String),
        Many(Vec<String>),
    }
    Ok(match OneOrMany::deserialize(deserializer)? {
        OneOrMany::One(filter) => vec![filter],
        OneOrMany::Many(filters) => filters,
    })
}

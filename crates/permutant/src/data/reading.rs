//! How an input was parsed, so that a user can check it.

use std::fmt;

use itertools::Itertools;

use crate::Unranked;
use crate::runtime::message::{quote, quote_list};

/// How an input was read. It prints as one line.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Reading {
    /// The format recognised, such as `preflib`, `ranks` or `edges`. Pooled formats are joined by `+`.
    pub format: String,
    /// A table's columns, from the left.
    pub columns: Vec<ColumnRole>,
    /// What a ballot says of the items that it omits, if any ballot does.
    pub unranked: Option<Unranked>,
}

/// What a column was used for.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ColumnRole {
    /// Its header, or its number from 1.
    pub name: String,
    /// Such as `item`, `voter` or `ignored`.
    pub role: String,
}

impl fmt::Display for Reading {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.format.split('+').map(describe_format).format(" and "))?;
        let roles = self.columns.iter().map(|column| &column.role).unique().map(|role| {
            let names = self.columns.iter().filter(|column| column.role == *role).map(|column| &column.name);
            match &names.collect_vec()[..] {
                all @ [first, _, _, .., last] => {
                    format!("{role}: {} columns, {} to {}", all.len(), quote(first), quote(last))
                }
                names => format!("{role}: {}", quote_list(names)),
            }
        });
        if !self.columns.is_empty() {
            write!(formatter, " ({})", roles.format("; "))?;
        }
        match self.unranked {
            Some(Unranked::Below) => write!(formatter, ", with unranked items below the rest"),
            Some(Unranked::Unseen) => write!(formatter, ", with unranked items taken as unseen"),
            None => Ok(()),
        }
    }
}

/// A format's name in a sentence.
pub(crate) fn describe_format(format: &str) -> &str {
    match format {
        "preflib" => "a PrefLib file",
        "blt" => "a BLT file",
        "abif" => "an ABIF file",
        "trec" => "TREC runs",
        "orders" => "lists",
        "choices" => "a choice table",
        "ranks" => "a rank table",
        "scores" => "a score table",
        "long" => "a long table",
        "pairs" => "a pair log",
        "wins" => "a win matrix",
        "marks" => "a table of ballot marks",
        "matrix" => "a matrix",
        "edges" => "a list of edges",
        other => other,
    }
}

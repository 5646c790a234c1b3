//! The options for reading rankings.

use std::num::NonZeroUsize;

use crate::Unranked;
use crate::io::TableOptions;

/// A file format or table layout, to override detection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// PrefLib, current or from before 2022
    Preflib,
    /// Ballots for a single transferable vote
    Blt,
    /// The Aggregated Ballot Information Format
    Abif,
    /// Search runs, as trec_eval reads them
    Trec,
    /// A table whose cells are ranks
    Ranks,
    /// A table whose cells are items, best first
    Orders,
    /// A row for each voter and item
    Long,
    /// A row for each comparison of two items
    Pairs,
    /// A square matrix of how often each row's item beat each column's
    Wins,
}

/// Which end of a scale is better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Better {
    /// As with points or accuracy
    High,
    /// As with times or errors
    Low,
}

impl Better {
    /// A score as a rank, where lower is better.
    pub(super) fn score_to_rank(self, score: f64) -> f64 {
        if self == Self::High { -score } else { score }
    }
}

/// How to read rankings. The defaults detect the format from the content, and reject a file that is ambiguous.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
#[cfg_attr(feature = "clap", command(next_help_heading = "Input"))]
pub struct ReadOptions {
    /// The format or layout, where the content is ambiguous
    #[cfg_attr(feature = "clap", arg(long, value_name = "F"))]
    pub format: Option<Format>,
    /// Which part of a table to use.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub table: TableOptions,
    /// What a ballot says of the items that it leaves off
    #[cfg_attr(feature = "clap", arg(long))]
    pub unranked: Option<Unranked>,
    /// The numbers are scores, and this end is better
    #[cfg_attr(feature = "clap", arg(long))]
    pub scores: Option<Better>,
    /// These columns are the judges, and a row is an item; `all` is every column of numbers
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLS"))]
    pub judges: Option<String>,
    /// These columns are the items, and a row is a judge; `all` is every column of numbers
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLS"))]
    pub items: Option<String>,
    /// The columns that identify the voter: rows with the same value are not independent; `none` makes each row a voter
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLS"))]
    pub voter: Option<String>,
    /// The column that says how many voters a row represents; `none` counts each row once
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub count: Option<String>,
    /// Keep only the first N entries of each ballot
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub depth: Option<NonZeroUsize>,
    /// Names that differ in letter case are different items
    #[cfg_attr(feature = "clap", arg(long))]
    pub case_sensitive: bool,
    /// Rows of a pair log where this column is true have no side advantage
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub neutral: Option<String>,
    /// Numeric columns of a pair log that add to the first side's log odds; A:B is (A - B) / (A + B)
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLS"))]
    pub covariates: Option<String>,
    /// The column of dates or numbers in a pair log, along which ratings drift
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN"))]
    pub time: Option<String>,
}

impl ReadOptions {
    /// The flag and value of each option that is set and that only some formats use.
    pub(super) fn list_format_options(&self) -> Vec<(&'static str, String)> {
        let options = [
            ("--format", self.format.map(|format| format!("{format:?}").to_lowercase())),
            ("--columns", self.table.columns.clone()),
            ("--by", self.table.by.clone()),
            ("--where", self.table.filters.first().cloned()),
            ("--scores", self.scores.map(|better| format!("{better:?}").to_lowercase())),
            ("--judges", self.judges.clone()),
            ("--items", self.items.clone()),
            ("--voter", self.voter.clone()),
            ("--count", self.count.clone()),
            ("--depth", self.depth.map(|depth| depth.to_string())),
            ("--neutral", self.neutral.clone()),
            ("--covariates", self.covariates.clone()),
            ("--time", self.time.clone()),
        ];
        options.into_iter().filter_map(|(flag, value)| Some((flag, value?))).collect()
    }

    /// The first of those options, other than `--format`, that is not `supported`.
    pub(super) fn find_unsupported_option(&self, supported: &[&str]) -> Option<&'static str> {
        let mut flags = self.list_format_options().into_iter().map(|(flag, _)| flag);
        flags.find(|flag| *flag != "--format" && !supported.contains(flag))
    }
}

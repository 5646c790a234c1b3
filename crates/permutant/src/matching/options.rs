//! The options of a matching, shared by the command and by Python.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::decision::Rule;
use super::scale::Scale;
use crate::{Error, Result};

/// The meaning of the scores, the inference method and the decision rule.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Matching"))]
#[serde(default)]
pub struct MatchOptions {
    /// The scale of the scores
    #[cfg_attr(feature = "clap", arg(long, value_enum))]
    pub scale: Option<Scale>,
    /// With a linker's scores: the numbers of records in its two files
    #[cfg_attr(feature = "clap", arg(long, value_name = "N,M"))]
    pub sizes: Option<Sizes>,
    /// The score of leaving a row unmatched, or the column that holds it; lets any row or column stay unmatched
    #[cfg_attr(feature = "clap", arg(long, value_name = "V", allow_hyphen_values = true))]
    pub unmatched_row: Option<Unmatched>,
    /// Likewise for a column; in a matrix, a name is that of a row
    #[cfg_attr(feature = "clap", arg(long, value_name = "V", allow_hyphen_values = true))]
    pub unmatched_column: Option<Unmatched>,
    /// With --features: fit nothing, and let a pair cost C times the mean squared difference of its descriptors
    #[cfg_attr(feature = "clap", arg(long, value_name = "C", allow_negative_numbers = true))]
    pub sharpness: Option<f64>,
    /// With --points: fix the noise as normal, with this standard deviation on each axis
    #[cfg_attr(feature = "clap", arg(long, value_name = "S", allow_negative_numbers = true))]
    pub sigma: Option<f64>,
    /// With --points: allow only the pairs within this distance
    #[cfg_attr(feature = "clap", arg(long, value_name = "R", allow_negative_numbers = true))]
    pub radius: Option<f64>,
    /// The most candidates for each row (default: 10 with --points, 20 with --features)
    #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
    pub neighbors: Option<usize>,
    /// How to compute the probabilities
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub method: Method,
    /// With --method sequential: fix the proposal's temperature, which is otherwise tuned during burn-in
    #[cfg_attr(feature = "clap", arg(long, value_name = "RHO", allow_negative_numbers = true))]
    pub temperature: Option<f64>,
    /// hamming (fewest expected wrong rows), map (the likeliest matching) or above:P (the pairs likelier than P)
    #[cfg_attr(feature = "clap", arg(long, value_name = "RULE", default_value_t))]
    pub decide: Rule,
    /// List the K likeliest matchings, or all if there are fewer
    #[cfg_attr(feature = "clap", arg(long, value_name = "K"))]
    pub best: Option<usize>,
    /// List the N rows whose review would remove the most expected errors
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub next: Option<usize>,
}

impl MatchOptions {
    /// The scale, which has no default: a cost read as a weight gives the opposite answer.
    pub fn required_scale(&self) -> Result<Scale> {
        self.scale.ok_or_else(|| {
            Error::Options(
                "`--scale` is required: cost (lower is likelier), weight (likelihoods), log (log likelihoods), \
                 similarity, or a record linker's probability or log2-odds"
                    .into(),
            )
        })
    }

    pub(crate) fn has_unmatched_scores(&self) -> bool {
        self.unmatched_row.is_some() || self.unmatched_column.is_some()
    }

    pub(super) fn validate(&self) -> Result<()> {
        for (option, value) in [("sharpness", self.sharpness), ("sigma", self.sigma), ("radius", self.radius)] {
            validate_positive(option, value)?;
        }
        for (option, count) in [("neighbors", self.neighbors), ("best", self.best), ("next", self.next)] {
            validate_positive(option, count.map(|count| count as f64))?;
        }
        self.decide.validate()?;
        match self.temperature {
            Some(_) if self.method != Method::Sequential => {
                Err(Error::Options("`--temperature` requires `--method sequential`".into()))
            }
            temperature => validate_positive("temperature", temperature),
        }
    }
}

/// Rejects a `value` of `option` that is not positive and finite.
pub(super) fn validate_positive(option: &str, value: Option<f64>) -> Result<()> {
    match value {
        Some(value) if !(value > 0.0 && value.is_finite()) => {
            Err(Error::Options(format!("`--{option}` must be a number above 0, not {value}")))
        }
        _ => Ok(()),
    }
}

/// The score of staying unmatched, on the scale of the other scores.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Unmatched {
    /// One score for all.
    All(f64),
    /// A score for each row, or for each column.
    Each(Vec<f64>),
    /// The name of the input's column that holds a score for each.
    Column(String),
}

impl FromStr for Unmatched {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(text.trim().parse().map_or_else(|_| Self::Column(text.into()), Self::All))
    }
}

/// The numbers of records in a linker's two files, including those that are in no scored pair.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sizes(pub [usize; 2]);

impl FromStr for Sizes {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let counts = text
            .split_once(',')
            .and_then(|(rows, columns)| Some([rows.trim().parse().ok()?, columns.trim().parse().ok()?]));
        counts.map(Self).ok_or("expected two counts, as in 5000,4800")
    }
}

/// How to compute the probabilities.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Exactly for each block where that is fast, and by mcmc for the rest
    #[default]
    Auto,
    /// Exactly, or fail
    Exact,
    /// Metropolis-Hastings on alternating paths and cycles
    Mcmc,
    /// Volkovs and Zemel's Sequential Matching
    Sequential,
    /// Block Gibbs sampling (square problems)
    Gibbs,
    /// Dellaert's chain flipping (square problems)
    ChainFlip,
    /// Huber and Law's recursive partitioning (square problems)
    Partition,
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

//! Decision rules: which pairs to choose, given their marginal probabilities.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::marginals::EdgeMarginals;
use super::orientation::UNMATCHED;
use crate::optimize::assignment;
use crate::runtime::message::quote;
use crate::{Error, Result, Run};

/// Which pairs to choose.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Rule {
    /// The matching with the least expected Hamming loss: the fewest wrong rows.
    #[default]
    Hamming,
    /// The maximum a posteriori matching.
    Map,
    /// The pairs likelier than this threshold, which is at least 0.5 so that no two of them conflict.
    Above(f64),
}

impl Rule {
    pub(super) fn validate(self) -> Result<Self> {
        match self {
            Self::Above(threshold) if !(0.5..1.0).contains(&threshold) => Err(Error::Options(format!(
                "above:P needs P of at least 0.5 (or two pairs could share a row) and below 1, not {threshold}"
            ))),
            rule => Ok(rule),
        }
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match (text, text.strip_prefix("above:").map(str::parse)) {
            ("hamming", _) => Ok(Self::Hamming),
            ("map", _) => Ok(Self::Map),
            (_, Some(Ok(threshold))) => Self::Above(threshold).validate(),
            _ => Err(Error::Options(format!(
                "`--decide` takes hamming, map or above:P (as in above:0.9), not {}",
                quote(text)
            ))),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Hamming => formatter.write_str("hamming"),
            Self::Map => formatter.write_str("map"),
            Self::Above(threshold) => write!(formatter, "above:{threshold}"),
        }
    }
}

impl TryFrom<String> for Rule {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Rule> for String {
    fn from(rule: Rule) -> Self {
        rule.to_string()
    }
}

/// The pairs that a rule chose.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Decision {
    /// The rule.
    pub rule: Rule,
    /// Each chosen row and its column, zero-based, in row order.
    pub pairs: Vec<(u32, u32)>,
    /// The expected number of rows with the wrong partner, where having none counts as a partner.
    pub expected_loss: f64,
}

/// Each row's partner in the feasible matching with the least expected Hamming loss. This is a linear assignment
/// problem, in which a pair costs the probability that its row is unmatched minus its own probability.
pub(super) fn minimize_hamming_loss(marginals: &EdgeMarginals, unmatched_rows: &[f64], run: &Run) -> Result<Vec<u32>> {
    let EdgeMarginals { orientation, probabilities } = marginals;
    let get_costs = |row: usize| {
        probabilities.row(row).map(move |(column, probability)| match orientation.to_pair(row as u32, column) {
            Some((row, _)) => (column, unmatched_rows[row as usize] - probability),
            None => (column, 0.0),
        })
    };
    let assignment = assignment::solve(orientation.row_count, probabilities.column_count, get_costs, run)?;
    Ok(orientation.to_partners(assignment.expect("the MAP matching is feasible").columns))
}

/// Each row's partner among the pairs likelier than `threshold`.
pub(super) fn apply_threshold(marginals: &EdgeMarginals, row_count: usize, threshold: f64) -> Vec<u32> {
    // Rounding must not let two pairs of one row both pass when each has probability 0.5.
    const TOLERANCE: f64 = 1e-10;
    let mut partners = vec![UNMATCHED; row_count];
    for pair in marginals.pairs().filter(|pair| pair.probability > threshold + TOLERANCE) {
        partners[pair.row as usize] = pair.column;
    }
    partners
}

//! The conversion from scores to log weights.

use serde::{Deserialize, Serialize};

/// How a score becomes a weight.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Scale {
    /// The weight is exp(-value)
    Cost,
    /// The weight is exp(value)
    Log,
    /// The weight is the value
    Weight,
    /// A record linker's p: the weight is p/(1-p), times a fitted factor; anything may stay unmatched
    Probability,
    /// A record linker's match weight: the weight is 2^value, times a fitted factor; anything may stay unmatched
    Log2Odds,
    /// Any score that rises with likeness: the weights are fitted to --known; anything may stay unmatched
    Similarity,
}

impl Scale {
    /// The log weight of `score`, which is minus infinity if it forbids its pair. The error is the predicate of a
    /// sentence whose subject is the score.
    #[inline]
    pub(crate) fn to_log_weight(self, score: f64) -> Result<f64, &'static str> {
        let log_weight = match self {
            _ if score.is_nan() => return Err("is not a number; to forbid a pair, omit it"),
            Self::Cost => -score,
            Self::Log | Self::Similarity => score,
            Self::Weight if score < 0.0 => {
                return Err("is a negative weight; did you mean `--scale cost` or `--scale log`?");
            }
            Self::Weight => score.ln(),
            Self::Probability if !(0.0..=1.0).contains(&score) => {
                return Err(
                    "is not a probability between 0 and 1; did you mean `--scale log2-odds` or `--scale weight`?",
                );
            }
            // Linkers print 1 for any probability that rounds to it, so 1 is read as the smallest of those.
            Self::Probability => (score / (1.0 - score).max(f64::EPSILON / 4.0)).ln(),
            Self::Log2Odds => score * std::f64::consts::LN_2,
        };
        if log_weight == f64::INFINITY { Err("is an infinite weight; expected a finite score") } else { Ok(log_weight) }
    }

    /// The score that forbids a pair.
    pub fn forbidden_score(self) -> f64 {
        match self {
            Self::Cost => f64::INFINITY,
            Self::Log | Self::Log2Odds | Self::Similarity => f64::NEG_INFINITY,
            Self::Weight | Self::Probability => 0.0,
        }
    }

    /// Whether scores are odds against leaving both the row and the column unmatched.
    pub(crate) fn is_odds(self) -> bool {
        matches!(self, Self::Probability | Self::Log2Odds)
    }
}

//! The results of Plackett-Luce and Bradley-Terry.

use serde::{Deserialize, Serialize};

/// The JSON keys of the rating model, beside `worths`. Those that do not apply are omitted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RatingSummary {
    /// The covariates' coefficients, then the side advantage if it was fitted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coefficients: Option<Vec<Coefficient>>,
    /// The number of games or ballots that list each item.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison_counts: Option<Vec<f64>>,
    /// The number by which all counts were divided, so that the posterior has the variance that the voters show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub design_effect: Option<f64>,
    /// The standard deviation of a rating's change, in Elo points: over a year, or over one unit of a numeric time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drift: Option<f64>,
    /// Each item's ratings through time, oldest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<Vec<Vec<HistoryPoint>>>,
    /// The outcome probabilities of the requested matchups.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predictions: Option<Vec<Prediction>>,
}

/// The effect of a covariate or of the first side, in Elo points a unit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Coefficient {
    /// `side`, or the covariate as it was given.
    pub name: String,
    /// The posterior mean.
    pub mean: f64,
    /// The lower end of the credible interval.
    pub low: f64,
    /// The upper end of the credible interval.
    pub high: f64,
}

/// An item's Elo rating at one time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HistoryPoint {
    /// In the time column's own numbers, or for dates in days since 1970-01-01.
    pub time: f64,
    /// The time as YYYY-MM-DD, if the column holds dates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    /// The posterior mean.
    pub mean: f64,
    /// The lower end of the credible interval.
    pub low: f64,
    /// The upper end of the credible interval.
    pub high: f64,
}

/// The posterior probabilities of a game's outcomes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// The item listed first.
    pub first: String,
    /// The item listed second.
    pub second: String,
    /// The probability that the first item wins.
    pub win: f64,
    /// The probability of a tie.
    pub tie: f64,
    /// The probability that the first item loses.
    pub loss: f64,
}

//! The fitted state of Plackett-Luce and Bradley-Terry.

use serde::{Deserialize, Serialize};

/// What the summary and predictions require beside the parameter draws. It is stored with a result, so its field names
/// are fixed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RatingFit {
    /// The number by which all counts were divided.
    pub design_effect: f64,
    /// The probability that two equal items tie.
    pub even_tie_probability: f64,
    /// The number of groups of items that no comparison connects.
    pub component_count: usize,
    /// The variance that a log worth gains in one unit of time, if the games have times.
    pub drift_variance: Option<f64>,
    /// Each item's log worths through time, less the current one of the anchor, or else the current mean.
    pub history: Option<Vec<Vec<LogWorthMoments>>>,
}

/// The posterior of an item's log worth at one time.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct LogWorthMoments {
    pub time: f64,
    pub mean: f64,
    pub deviation: f64,
}

//! The input of one ranking problem.

use super::{Reading, Records};
use crate::Profile;

/// One ranking problem, as it was read.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Dataset {
    /// Its value in the `--by` column, or its TREC topic.
    pub group: Option<String>,
    /// The ballots, with duplicates merged.
    pub profile: Profile,
    /// What the profile omits of each input row: its order, its voter and its covariates.
    #[serde(default)]
    pub records: Records,
    /// How the input was parsed.
    pub read: Reading,
    /// Observations about the input, one sentence each.
    pub notes: Vec<String>,
}

impl From<Profile> for Dataset {
    fn from(profile: Profile) -> Self {
        Self { group: None, profile, records: Records::default(), read: Reading::default(), notes: vec![] }
    }
}

//! The options of Plackett-Luce and Bradley-Terry.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::data::Matchup;
use crate::runtime::message::quote;

/// Whether the first side of a game has an advantage, such as playing at home.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum SideAdvantage {
    /// Fit it if the log has sides, the term is identified and the data show it
    #[default]
    Auto,
    /// Always fit it
    On,
    /// Never fit it
    Off,
}

/// An item whose rating is fixed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Anchor {
    /// The item's name.
    pub item: String,
    /// Its Elo rating.
    pub rating: f64,
}

impl FromStr for Anchor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = |(item, rating): (&str, &str)| {
            let rating = rating.trim().parse().ok().filter(|rating: &f64| rating.is_finite())?;
            Some(Self { item: item.trim().into(), rating })
        };
        text.rsplit_once('=').and_then(parse).ok_or_else(|| {
            Error::Options(format!("`--anchor` must be ITEM=RATING with a finite rating, not {}", quote(text)))
        })
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}={}", self.item, self.rating)
    }
}

impl TryFrom<String> for Anchor {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Anchor> for String {
    fn from(anchor: Anchor) -> Self {
        anchor.to_string()
    }
}

/// The terms of the rating model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct RatingOptions {
    /// A term for being listed first in a game (home, white, slot A)
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t, ignore_case = true, help_heading = "Ratings"))]
    pub side_advantage: SideAdvantage,
}

/// The arguments of the rating model that name items.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RatingInputs {
    /// The item to which Elo ratings are relative. Without one, their mean is 1000.
    pub anchor: Option<Anchor>,
    /// The games whose outcomes the summary predicts.
    pub matchups: Option<Vec<Matchup>>,
}

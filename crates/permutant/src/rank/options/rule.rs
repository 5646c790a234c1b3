//! The built-in decision rules.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::rank::distance::Distance;
use crate::runtime::message::quote;
use crate::{Error, Result};

/// What to choose, and by which loss.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Rule {
    /// One item; the loss is 1 unless it is in the top K. `winner` is `Top(1)`.
    Top(usize),
    /// K items; the loss is the number of them outside the top K.
    Set(usize),
    /// The fewest items that contain the winner with this probability.
    Shortlist(f64),
    /// A whole order; the loss is its distance to the truth.
    Ranking(Distance),
    /// The plain posterior's mode (MAP order).
    Likeliest,
}

impl Default for Rule {
    fn default() -> Self {
        Self::Top(1)
    }
}

impl Rule {
    /// The K whose top-K probabilities the rule requires.
    pub fn top(self) -> usize {
        if let Self::Top(k) | Self::Set(k) = self { k } else { 1 }
    }

    /// Whether it chooses an order of all the items.
    pub fn is_order(self) -> bool {
        matches!(self, Self::Ranking(_) | Self::Likeliest)
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lowercase = text.trim().to_lowercase();
        let rule = match lowercase.split_once(':').unwrap_or((&lowercase, "")) {
            ("winner", "") => Some(Self::Top(1)),
            ("top", k) => k.parse().ok().map(Self::Top),
            ("set", k) => k.parse().ok().map(Self::Set),
            ("shortlist", p) => p.parse().ok().map(Self::Shortlist),
            ("ranking", "") => Some(Self::Ranking(Distance::Kendall)),
            ("ranking", "map") => Some(Self::Likeliest),
            ("ranking", distance) => serde_json::from_value(distance.into()).ok().map(Self::Ranking),
            _ => None,
        };
        rule.ok_or_else(|| {
            let rules =
                "winner, top:K, set:K, shortlist:P, or ranking with :kendall, :footrule, :spearman, :hamming or :map";
            Error::Options(format!("`--decide` must be {rules}, not {}", quote(text)))
        })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Top(1) => write!(formatter, "winner"),
            Self::Top(k) => write!(formatter, "top:{k}"),
            Self::Set(k) => write!(formatter, "set:{k}"),
            Self::Shortlist(p) => write!(formatter, "shortlist:{p}"),
            Self::Ranking(distance) => write!(formatter, "ranking:{}", format!("{distance:?}").to_lowercase()),
            Self::Likeliest => write!(formatter, "ranking:map"),
        }
    }
}

impl TryFrom<String> for Rule {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Rule> for String {
    fn from(rule: Rule) -> Self {
        rule.to_string()
    }
}

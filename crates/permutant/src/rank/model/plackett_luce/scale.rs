//! The scale on which worths are reported, and the lookup of items by name.

use std::cell::OnceCell;
use std::f64::consts::LN_10;

use foldhash::HashMap;

use crate::math::log_space::log_sum_exp;
use crate::rank::model::ModelInput;
use crate::runtime::message::{quote, quote_list};
use crate::{Error, Result};

/// Elo points for each unit of log odds.
pub const ELO_SCALE: f64 = 400.0 / LN_10;
const MEAN_ELO_RATING: f64 = 1000.0;

/// Finds items by their exact names, or else regardless of case.
pub struct ItemIndex<'a> {
    items: &'a [String],
    exact: HashMap<&'a str, usize>,
    /// `None` for a name that several items share.
    lowercase: OnceCell<HashMap<String, Option<usize>>>,
}

impl<'a> ItemIndex<'a> {
    pub fn new(items: &'a [String]) -> Self {
        Self { items, exact: items.iter().map(String::as_str).zip(0..).collect(), lowercase: OnceCell::new() }
    }

    /// `purpose` says in an error what named the item.
    pub fn find_item(&self, name: &str, purpose: &str) -> Result<usize> {
        let index_lowercase = || {
            let mut indices = HashMap::default();
            for (index, item) in self.items.iter().enumerate() {
                indices.entry(item.to_lowercase()).and_modify(|known| *known = None).or_insert(Some(index));
            }
            indices
        };
        let find_lowercase = || *self.lowercase.get_or_init(index_lowercase).get(&name.trim().to_lowercase())?;
        self.exact.get(name).copied().or_else(find_lowercase).ok_or_else(|| {
            Error::Options(format!(
                "{purpose} names the unknown item {}; the items are {}",
                quote(name),
                quote_list(self.items)
            ))
        })
    }
}

pub fn has_elo_ratings(input: &ModelInput) -> bool {
    input.profile().is_pair_log() || input.rating_inputs.anchor.is_some()
}

/// How a draw of centred log worths is reported.
#[derive(Clone, Copy)]
pub enum WorthScale {
    /// As shares of the total worth.
    Share,
    /// As Elo ratings, where the anchor, or else the mean, has the rating `origin`.
    Elo { anchor: Option<usize>, origin: f64 },
}

impl WorthScale {
    pub fn new(input: &ModelInput) -> Result<Self> {
        Ok(match &input.rating_inputs.anchor {
            Some(anchor) => {
                let item = ItemIndex::new(input.profile().items()).find_item(&anchor.item, "`--anchor`")?;
                Self::Elo { anchor: Some(item), origin: anchor.rating }
            }
            None if has_elo_ratings(input) => Self::Elo { anchor: None, origin: MEAN_ELO_RATING },
            None => Self::Share,
        })
    }

    /// The log worth to which one draw's worths are relative.
    pub fn compute_reference<T: Copy + Into<f64>>(self, log_worths: &[T]) -> f64 {
        match self {
            Self::Share => log_sum_exp(&log_worths.iter().map(|&log_worth| log_worth.into()).collect::<Vec<_>>()),
            Self::Elo { anchor, .. } => anchor.map_or(0.0, |item| log_worths[item].into()),
        }
    }

    /// From a log worth less the reference.
    pub fn convert(self, log_worth: f64) -> f64 {
        match self {
            Self::Share => log_worth.exp(),
            Self::Elo { origin, .. } => origin + ELO_SCALE * log_worth,
        }
    }
}

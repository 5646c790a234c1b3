//! Posterior draws of the truth and of a model's parameters.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::rank::tournament::Tournament;

/// One draw of the truth.
#[derive(Debug, Clone, PartialEq)]
pub enum TruthDraw {
    /// Each item's rank, from 0.
    Ranks(Vec<u32>),
    Tournament(Tournament),
}

impl TruthDraw {
    /// Each item's rank from 0. In a tournament, that is its number of defeats.
    pub fn ranks(&self) -> Cow<'_, [u32]> {
        match self {
            Self::Ranks(ranks) => ranks.into(),
            Self::Tournament(tournament) => tournament.defeats().into(),
        }
    }

    pub fn into_tournament(self) -> Tournament {
        match self {
            Self::Ranks(ranks) => Tournament::from_fn(ranks.len(), |a, b| ranks[a] < ranks[b]),
            Self::Tournament(tournament) => tournament,
        }
    }

    /// Increments `win_counts[other]` for each other item that `item` precedes.
    pub fn count_wins(&self, item: usize, win_counts: &mut [u32]) {
        match self {
            Self::Ranks(ranks) => {
                win_counts.iter_mut().zip(ranks).for_each(|(count, &rank)| *count += u32::from(ranks[item] < rank));
            }
            Self::Tournament(tournament) => {
                let counts = win_counts.iter_mut().enumerate();
                counts.for_each(|(other, count)| *count += u32::from(tournament.beats(item, other)));
            }
        }
    }
}

/// What the components of a parameter are indexed by.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ParameterIndex {
    /// It has one component.
    Scalar,
    /// It has one for each item.
    Item,
    /// It has one for each of these labels.
    Labels(Vec<String>),
}

/// The posterior draws of one named parameter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ParameterDraws {
    /// Such as `phi` or `log_worth`.
    pub name: String,
    /// What its components are indexed by.
    pub index: ParameterIndex,
    /// `[draw][component]`, chain after chain if there are chains, with the same number from each.
    pub draws: Vec<Vec<f32>>,
}

impl ParameterDraws {
    pub(crate) fn from_scalars(name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let draws = values.into_iter().map(|value| vec![value as f32]).collect();
        Self { name: name.into(), index: ParameterIndex::Scalar, draws }
    }
}

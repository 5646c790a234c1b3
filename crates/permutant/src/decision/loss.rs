//! Any loss on any decision space, estimated from posterior draws: Algorithm 1 of Hughes, Hwang and Xia.

use crate::rank::{Order, Tournament};
use crate::sampler::statistics::{mean, variance};
use crate::{Error, Result};

/// Neighbouring draws may be correlated, so errors come from the means of this many runs of them.
const BATCHES: usize = 32;

/// A posterior draw, as a loss sees it.
pub trait Draw {
    /// The truth that it stands for.
    type Truth: ?Sized;

    /// That truth.
    fn truth(&self) -> &Self::Truth;
}

impl Draw for Vec<u32> {
    type Truth = [u32];

    fn truth(&self) -> &[u32] {
        self
    }
}

impl Draw for Tournament {
    type Truth = Self;

    fn truth(&self) -> &Self {
        self
    }
}

/// What a choice `C` costs when the truth is `T`. Any `Fn(&T, &C) -> f64` is one.
pub trait Loss<T: ?Sized, C> {
    /// The loss.
    fn loss(&self, truth: &T, choice: &C) -> f64;
}

impl<T: ?Sized, C, F: Fn(&T, &C) -> f64> Loss<T, C> for F {
    fn loss(&self, truth: &T, choice: &C) -> f64 {
        self(truth, choice)
    }
}

/// What there is to choose from. Any collection or iterator is one.
pub trait DecisionSpace {
    /// One thing that could be chosen.
    type Choice;

    /// All of them.
    fn choices(self) -> Vec<Self::Choice>;
}

impl<I: IntoIterator> DecisionSpace for I {
    type Choice = I::Item;

    fn choices(self) -> Vec<I::Item> {
        self.into_iter().collect()
    }
}

/// The paper's exact Top-k loss: 0 if the item is one of k that each beat all the others, else 1.
#[derive(Debug, Clone, Copy)]
pub struct ExactTop(pub usize);

impl Loss<Order, u32> for ExactTop {
    fn loss(&self, order: &Order, item: &u32) -> f64 {
        f64::from(!order.iter().take(self.0).any(|top| top == item))
    }
}

impl Loss<Tournament, u32> for ExactTop {
    fn loss(&self, tournament: &Tournament, &item: &u32) -> f64 {
        f64::from(!tournament.top(self.0).is_some_and(|top| top.contains(&(item as usize))))
    }
}

/// The choice with the least expected loss.
#[derive(Debug, Clone, PartialEq)]
pub struct Best<C> {
    /// The choice.
    pub choice: C,
    /// Its mean loss over the draws.
    pub expected_loss: f64,
    /// The standard error of that mean.
    pub error: f64,
    /// Whether another choice is within two standard errors of their difference.
    pub tied: bool,
    /// The mean loss of every choice, in the order given.
    pub expected_losses: Vec<f64>,
}

/// The best choice of a space, by its mean loss over `draws` of the truth.
pub fn best_choice<T: Draw, D: DecisionSpace>(
    draws: &[T],
    loss: &impl Loss<T::Truth, D::Choice>,
    space: D,
) -> Result<Best<D::Choice>> {
    best_by_losses(space, |choice| Ok(draws.iter().map(|draw| loss.loss(draw.truth(), choice)).collect()))
}

/// The same, for a function that gives a choice's losses on all draws at once.
pub fn best_by_losses<D: DecisionSpace, E: From<Error>>(
    space: D,
    mut losses: impl FnMut(&D::Choice) -> Result<Vec<f64>, E>,
) -> Result<Best<D::Choice>, E> {
    let (mut choices, mut means, mut batches) = (space.choices(), vec![], vec![]);
    for choice in &choices {
        let losses = losses(choice)?;
        if losses.len() < 2 || losses.iter().any(|&loss| loss.is_nan() || loss == f64::NEG_INFINITY) {
            return Err(Error::Options("a loss needs at least two draws, and a number for each".into()).into());
        }
        means.push(mean(&losses));
        batches.push(losses.chunks(losses.len().div_ceil(BATCHES)).map(mean).collect::<Vec<_>>());
    }
    let best = (0..means.len()).min_by(|&a, &b| means[a].total_cmp(&means[b]));
    let best = best.ok_or(Error::Options("there is nothing to choose from".into()))?;
    let error = |batches: &[f64]| (variance(batches) / batches.len() as f64).sqrt();
    let tied = (0..means.len()).filter(|&other| other != best).any(|other| {
        let differences: Vec<f64> = batches[other].iter().zip(&batches[best]).map(|(a, b)| a - b).collect();
        means[other] == means[best] || means[other] - means[best] <= 2.0 * error(&differences)
    });
    let (expected_loss, error) = (means[best], error(&batches[best]));
    Ok(Best { choice: choices.swap_remove(best), expected_loss, error, tied, expected_losses: means })
}

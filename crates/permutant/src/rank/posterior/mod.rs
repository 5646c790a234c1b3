//! The posterior, in one form for every model and engine.

mod draws;
mod interval;
mod ratings;

pub use draws::{ParameterDraws, ParameterIndex, TruthDraw};
pub use interval::Interval;
pub use ratings::{LogWorthMoments, RatingFit};
use rayon::prelude::*;

use super::distance::Concentration;
use super::layout::Layout;
use super::options::Method;
use crate::Square;
use crate::sampler::Diagnostics;

/// Each item's probability of being in the top K.
#[derive(Debug, Clone)]
pub struct TopProbabilities {
    pub log_probabilities: Vec<f64>,
    /// Each standard error, divided by the probability.
    pub relative_errors: Vec<f64>,
}

/// One concentration of an exact posterior, which is a mixture over a grid.
#[derive(Debug, Clone, Copy)]
pub struct ExactComponent {
    pub concentration: Concentration,
    pub probability: f64,
    pub log_partition: f64,
}

#[derive(Debug, Clone)]
pub struct Posterior {
    pub layout: Layout,
    pub marginals: Vec<f64>,
    /// For the layout's K.
    pub top: TopProbabilities,
    /// The largest standard error of a marginal.
    pub error: f64,
    /// Chain after chain, if there are chains.
    pub draws: Vec<TruthDraw>,
    pub parameters: Vec<ParameterDraws>,
    /// Empty unless the posterior is exact and has a dispersion.
    pub exact_components: Vec<ExactComponent>,
    pub phi: Option<Interval>,
    pub rating_fit: Option<RatingFit>,
    pub method: Method,
    pub diagnostics: Diagnostics,
    /// Each chain's log weight.
    pub traces: Vec<Vec<f64>>,
}

impl Posterior {
    pub fn find_parameter(&self, name: &str) -> Option<&ParameterDraws> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }

    fn rank_row(&self, item: usize) -> &[f64] {
        &self.marginals[self.layout.rank(item, 0)..][..self.layout.size]
    }

    /// For the layout's K, or for any K if ranks are tabulated.
    pub fn compute_top_probabilities(&self, k: usize) -> TopProbabilities {
        if k == self.layout.top {
            return self.top.clone();
        }
        let probabilities = (0..self.layout.size).map(|item| self.rank_row(item)[..k].iter().sum::<f64>());
        let (log_probabilities, relative_errors) =
            probabilities.map(|probability| (probability.min(1.0).ln(), (self.error / probability).min(1.0))).unzip();
        TopProbabilities { log_probabilities, relative_errors }
    }

    /// Each item's credible interval of ranks, from 1: from the table of ranks, or else from the draws.
    pub fn compute_rank_intervals(&self, level: f64) -> Vec<[u32; 2]> {
        if !self.layout.ranks {
            let draws: Vec<_> = self.draws.iter().map(TruthDraw::ranks).collect();
            let compute_interval = |item: usize| {
                let interval =
                    Interval::from_draws(draws.iter().map(|ranks| f64::from(ranks[item] + 1)).collect(), level);
                [interval.low as u32, interval.high as u32]
            };
            return (0..self.layout.size).into_par_iter().map(compute_interval).collect();
        }
        let tail = Interval::tail_probability(level);
        Vec::from_fn(self.layout.size, |item| {
            let sums = self.rank_row(item).iter().scan(0.0, |sum, next| Some(std::mem::replace(sum, *sum + next)));
            [tail + 1e-9, 1.0 - tail - 1e-9]
                .map(|quantile| sums.clone().take_while(|&sum| sum < quantile).count() as u32)
        })
    }

    pub fn compute_first_probabilities(&self) -> Vec<f64> {
        Vec::from_fn(self.layout.size, |item| self.marginals[self.layout.first(item)].min(1.0))
    }

    /// Each item's mean rank, from 1.
    pub fn compute_mean_ranks(&self) -> Vec<f64> {
        let layout = self.layout;
        Vec::from_fn(layout.size, |item| 1.0 + layout.size as f64 * self.marginals[layout.mean(item)])
    }

    /// `[item][rank]`: tabulated, or else estimated from the draws.
    pub fn compute_rank_table(&self) -> Square {
        if self.layout.ranks {
            return Square::from_fn(self.layout.size, |item, rank| self.rank_row(item)[rank].min(1.0));
        }
        let mut table = Square::zeros(self.layout.size);
        let weight = 1.0 / self.draws.len() as f64;
        for draw in &self.draws {
            draw.ranks().iter().enumerate().for_each(|(item, &rank)| table[item][rank as usize] += weight);
        }
        table
    }

    /// `[before][after]`: tabulated, or else estimated from the draws.
    pub fn compute_pair_table(&self) -> Square {
        let item_count = self.layout.size;
        if self.layout.pairs {
            return Square::from_fn(item_count, |a, b| self.marginals[self.layout.pair(a, b)]);
        }
        let mut table = Square::zeros(item_count);
        table.values_mut().par_chunks_mut(item_count).enumerate().for_each(|(item, row)| {
            let mut win_counts = vec![0; item_count];
            self.draws.iter().for_each(|draw| draw.count_wins(item, &mut win_counts));
            let probabilities = win_counts.into_iter().map(|count| f64::from(count) / self.draws.len() as f64);
            row.iter_mut().zip(probabilities).for_each(|(entry, probability)| *entry = probability);
        });
        table
    }
}

//! Small random problems, and their posteriors by brute force.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::RngExt;

use super::{MatchOptions, Method, Posterior, Scale, Scores, UNMATCHED, Unmatched};
use crate::Random;
use crate::math::log_space::log_sum_exp;

/// A dense problem on the log scale.
pub struct TestProblem {
    pub row_count: usize,
    pub column_count: usize,
    pub log_weights: Vec<f64>,
    /// The unmatched log weights of the rows and of the columns.
    pub unmatched: Option<[Vec<f64>; 2]>,
}

impl TestProblem {
    /// Uniform log weights within `spread` of 0, with a fraction of the pairs forbidden.
    pub fn generate(
        row_count: usize,
        column_count: usize,
        spread: f64,
        forbidden_fraction: f64,
        rng: &mut Random,
    ) -> Self {
        let log_weights = Vec::from_fn(row_count * column_count, |_| match rng.random_bool(forbidden_fraction) {
            true => f64::NEG_INFINITY,
            false => rng.random_range(-spread..spread),
        });
        Self { row_count, column_count, log_weights, unmatched: None }
    }

    pub fn with_unmatched(self, spread: f64, rng: &mut Random) -> Self {
        let generate_side = |count| Vec::from_fn(count, |_| rng.random_range(-spread..spread));
        Self { unmatched: Some([self.row_count, self.column_count].map(generate_side)), ..self }
    }

    pub fn to_scores(&self) -> Scores {
        Scores::from_matrix(self.row_count, self.column_count, &self.log_weights, Scale::Log).unwrap()
    }

    pub fn to_options(&self, method: Method) -> MatchOptions {
        let [unmatched_row, unmatched_column] =
            [0, 1].map(|side| self.unmatched.as_ref().map(|sides| Unmatched::Each(sides[side].clone())));
        MatchOptions { method, unmatched_row, unmatched_column, ..MatchOptions::default() }
    }

    fn compute_log_weight(&self, partners: &[u32]) -> f64 {
        let matched_columns = partners.iter().filter(|&&column| column != UNMATCHED).collect_vec();
        let is_maximum = matched_columns.len() == self.row_count.min(self.column_count);
        if !matched_columns.iter().all_unique() || self.unmatched.is_none() && !is_maximum {
            return f64::NEG_INFINITY;
        }
        let get_unmatched = |side: usize, index: usize| self.unmatched.as_ref().map_or(0.0, |sides| sides[side][index]);
        let row_terms = partners.iter().enumerate().map(|(row, &column)| match column {
            UNMATCHED => get_unmatched(0, row),
            _ => self.log_weights[row * self.column_count + column as usize],
        });
        let free_columns = (0..self.column_count).filter(|&column| !partners.contains(&(column as u32)));
        row_terms.chain(free_columns.map(|column| get_unmatched(1, column))).sum()
    }

    pub fn enumerate(&self) -> EnumeratedPosterior {
        self.enumerate_with(|_| 0.0)
    }

    pub fn enumerate_with(&self, energy: impl Fn(&[u32]) -> f64) -> EnumeratedPosterior {
        let choices = (0..self.row_count).map(|_| (0..self.column_count as u32).chain([UNMATCHED]));
        let (log_weights, matchings): (Vec<f64>, Vec<_>) = (choices.multi_cartesian_product())
            .map(|partners| (self.compute_log_weight(&partners) - energy(&partners), partners))
            .filter(|(log_weight, _)| log_weight.is_finite())
            .unzip();
        let log_total = log_sum_exp(&log_weights);
        let probabilities = log_weights.iter().map(|log_weight| (log_weight - log_total).exp());
        EnumeratedPosterior { log_total, probabilities: matchings.into_iter().zip(probabilities).collect() }
    }
}

/// The probability of every feasible matching.
pub struct EnumeratedPosterior {
    pub log_total: f64,
    pub probabilities: BTreeMap<Vec<u32>, f64>,
}

impl EnumeratedPosterior {
    /// The largest error among the probabilities of pairs, unmatched rows and unmatched columns.
    pub fn measure_max_error(&self, posterior: &Posterior) -> f64 {
        let get_probability = |event: &dyn Fn(&[u32]) -> bool| -> f64 {
            self.probabilities.iter().filter(|(partners, _)| event(partners)).map(|(_, probability)| probability).sum()
        };
        let columns = 0..posterior.columns.count() as u32;
        let pairs = (0..posterior.rows.count()).cartesian_product(columns.clone().chain([UNMATCHED]));
        let pair_errors = pairs.map(|(row, column)| {
            posterior.probability(row as u32, column) - get_probability(&|partners| partners[row] == column)
        });
        let column_errors = columns.map(|column| {
            posterior.unmatched_columns[column as usize] - get_probability(&|partners| !partners.contains(&column))
        });
        pair_errors.chain(column_errors).map(f64::abs).max_by(f64::total_cmp).unwrap()
    }

    /// The total variation distance to the empirical distribution of `draws`.
    pub fn measure_total_variation(&self, draws: &[Vec<u32>]) -> f64 {
        let counts = draws.iter().counts();
        assert!(counts.keys().all(|&draw| self.probabilities.contains_key(draw)), "an infeasible matching was drawn");
        let get_frequency = |partners| counts.get(partners).map_or(0.0, |&count| count as f64 / draws.len() as f64);
        let errors = self.probabilities.iter().map(|(partners, probability)| get_frequency(partners) - probability);
        errors.map(f64::abs).sum::<f64>() / 2.0
    }
}

/// An energy that penalises adjacent rows whose columns descend.
pub fn penalize_descents(partners: &[u32]) -> f64 {
    0.9 * partners.array_windows().filter(|[a, b]| a > b).count() as f64
}

/// The length of the path through `partners`. As an energy it has two modes: the identity and its reversal.
pub fn measure_path_length(partners: &[u32]) -> f64 {
    partners.array_windows().map(|&[a, b]| f64::from(a.abs_diff(b))).sum()
}

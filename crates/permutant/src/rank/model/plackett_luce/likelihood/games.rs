//! Bradley-Terry as a logistic regression: log worths, sides and covariates are columns of one design matrix.

use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use foldhash::HashMap;
use rayon::prelude::*;

use super::super::linalg::{DesignMatrix, Gram, Lanes, compute_tiled_key, multiply_lanes};
use super::super::parameters::{ParameterLayout, Regressor};
use super::logistic::Logistic;
use super::{Likelihood, Observations, ScoreProjection, rotate_lanes};
use crate::data::Game;
use crate::math::permutation::invert;
use crate::math::simd::selected_level;
use crate::math::vector::{add_scaled, dot};
use crate::sampler::hamiltonian::LogDensity;

/// The rows whose log odds are computed together, so that their logistic functions vectorise.
const BLOCK_SIZE: usize = 128;
/// The least rows that one thread sums. It is fixed, so that sums do not depend on the thread count.
const MIN_TASK_SIZE: usize = 1 << 15;

/// A game as an outcome of one row of the design matrix.
#[derive(Clone, Copy)]
struct RowOutcome {
    row: u32,
    score: f32,
    count: f64,
}

/// The games of a pair log. Those with the same linear predictor, up to its sign, share a row.
pub struct GameTerms {
    design: Arc<DesignMatrix>,
    outcomes: Vec<RowOutcome>,
}

impl GameTerms {
    pub fn new(games: &[Game], layout: &ParameterLayout, regressors: &[Regressor]) -> Self {
        let mut design = DesignMatrix::new(layout.dimension());
        let mut add_row = |[lower, upper]: [u32; 2], values: &mut dyn Iterator<Item = f64>| {
            let worth = f64::from(lower != upper);
            let states = [(lower as usize, worth), (upper as usize, -worth)];
            design.push_row(states.into_iter().chain((layout.state_count()..).zip(values)));
        };
        let has_covariates = !regressors.iter().all(Regressor::is_side);
        let mut rows = HashMap::default();
        let mut outcomes = Vec::from_fn(games.len(), |index| {
            let game = games[index];
            let [first, second] = layout.get_game_states(index, game);
            let states = [first.min(second), first.max(second)];
            let sign: i8 = if first < second { 1 } else { -1 };
            let row = if has_covariates {
                let get_value =
                    |regressor: &Regressor| f64::from(sign) * regressor.get_value(index, game) / regressor.scale;
                add_row(states, &mut regressors.iter().map(get_value));
                index as u32
            } else {
                let next_row = rows.len() as u32;
                *rows.entry((states, sign * i8::from(game.has_sides && !regressors.is_empty()))).or_insert(next_row)
            };
            RowOutcome { row, score: if first < second { game.score } else { 1.0 - game.score }, count: game.count }
        });
        if !has_covariates {
            let mut rows: Vec<_> = rows.into_iter().collect();
            rows.par_sort_unstable_by_key(|&((states, side), _)| (compute_tiled_key(states), side));
            let sorted_rows = invert(&rows.iter().map(|&(_, row)| row).collect::<Vec<_>>());
            outcomes.iter_mut().for_each(|outcome| outcome.row = sorted_rows[outcome.row as usize]);
            rows.into_iter().for_each(|((states, side), _)| add_row(states, &mut std::iter::once(side.into())));
        }
        Self { design: Arc::new(design), outcomes }
    }

    /// Each game's p (1 - p), where p is its expected score at `position`.
    pub fn compute_binomial_variances(&self, position: &[f64]) -> impl Iterator<Item = f64> {
        let variances = map_log_odds(&self.design, position, Logistic::variance);
        self.outcomes.iter().map(move |outcome| variances[outcome.row as usize])
    }
}

/// A function of each row's outcome probabilities.
fn map_log_odds(design: &DesignMatrix, position: &[f64], convert: impl Fn(Logistic) -> f64 + Copy + Sync) -> Vec<f64> {
    #[simd]
    fn convert_all<S: Simd, F: Fn(Logistic) -> f64>(_: S, values: &mut [f64], convert: F) {
        for value in values {
            *value = convert(Logistic::new(*value));
        }
    }
    let mut values = vec![0.0; design.row_count()];
    values.par_chunks_mut(MIN_TASK_SIZE).enumerate().for_each(|(task, values)| {
        for (row, value) in (task * MIN_TASK_SIZE..).zip(&mut *values) {
            [*value] = design.row(row).gather(position.as_chunks().0);
        }
        dispatch!(selected_level(), simd => convert_all(simd, values, convert));
    });
    values
}

impl Observations for GameTerms {
    fn build_likelihood(&self, record_weight: &dyn Fn(usize) -> f64) -> Arc<dyn Likelihood> {
        let mut wins = vec![0.0; self.design.row_count()];
        let mut losses = wins.clone();
        for (record, outcome) in self.outcomes.iter().enumerate() {
            let count = record_weight(record) * outcome.count;
            wins[outcome.row as usize] += count * f64::from(outcome.score);
            losses[outcome.row as usize] += count * (1.0 - f64::from(outcome.score));
        }
        Arc::new(GameLikelihood { design: self.design.clone(), wins, losses })
    }

    fn project_scores(&self, position: &[f64], probes: &[Lanes], visit: &mut dyn FnMut(usize, ScoreProjection)) {
        let probabilities = map_log_odds(&self.design, position, |logistic| logistic.win);
        for (record, outcome) in self.outcomes.iter().enumerate() {
            let probability = probabilities[outcome.row as usize];
            let projected = self.design.row(outcome.row as usize).gather(probes);
            let residual = outcome.count * (f64::from(outcome.score) - probability);
            let weighted = projected.map(|value| outcome.count * probability * (1.0 - probability) * value);
            let projection = ScoreProjection {
                scores: projected.map(|value| residual * value),
                information: dot(&weighted, &projected),
                cross_information: multiply_lanes(weighted, rotate_lanes(projected)),
            };
            visit(record, projection);
        }
    }
}

struct GameLikelihood {
    design: Arc<DesignMatrix>,
    wins: Vec<f64>,
    losses: Vec<f64>,
}

impl GameLikelihood {
    fn evaluate_at_level(&self, level: Level, position: &[f64], gradient: &mut [f64]) -> f64 {
        let row_count = self.wins.len();
        // Each task has a gradient of its own, which must cost less than its rows.
        let task_size = MIN_TASK_SIZE.max(2 * position.len());
        let add_task = |task: usize, gradient: &mut [f64]| {
            let rows = task * task_size..row_count.min((task + 1) * task_size);
            dispatch!(level, simd => add_rows(simd, self, rows, position, gradient))
        };
        gradient.fill(0.0);
        if row_count <= task_size {
            return add_task(0, gradient);
        }
        let evaluate_task = |task| {
            let mut gradient = vec![0.0; position.len()];
            (add_task(task, &mut gradient), gradient)
        };
        let parts: Vec<_> = (0..row_count.div_ceil(task_size)).into_par_iter().map(evaluate_task).collect();
        parts.iter().for_each(|(_, part)| add_scaled(gradient, 1.0, part));
        parts.iter().map(|(value, _)| value).sum()
    }
}

/// The log likelihood of some rows. Adds its gradient to `gradient`.
#[simd]
fn add_rows<S: Simd>(
    _: S,
    likelihood: &GameLikelihood,
    rows: std::ops::Range<usize>,
    position: &[f64],
    gradient: &mut [f64],
) -> f64 {
    let mut surprisals = [0.0; BLOCK_SIZE];
    let mut values = [0.0; BLOCK_SIZE];
    for start in rows.clone().step_by(BLOCK_SIZE) {
        let block = start..rows.end.min(start + BLOCK_SIZE);
        for (row, value) in block.clone().zip(&mut values) {
            [*value] = likelihood.design.row(row).gather(position.as_chunks().0);
        }
        let counts = likelihood.wins[block.clone()].iter().zip(&likelihood.losses[block.clone()]);
        for ((value, surprisal), (&wins, &losses)) in values.iter_mut().zip(&mut surprisals).zip(counts) {
            let logistic = Logistic::new(*value);
            let upset_count = if *value > 0.0 { losses } else { wins };
            *surprisal += (wins + losses) * logistic.favourite_surprisal + upset_count * value.abs();
            *value = wins * logistic.loss - losses * logistic.win;
        }
        for (row, &residual) in block.zip(&values) {
            likelihood.design.row(row).scatter([residual], gradient.as_chunks_mut().0);
        }
    }
    -dot(&surprisals, &[1.0; BLOCK_SIZE])
}

impl LogDensity for GameLikelihood {
    fn evaluate(&self, position: &[f64], gradient: &mut [f64]) -> f64 {
        self.evaluate_at_level(selected_level(), position, gradient)
    }
}

impl Likelihood for GameLikelihood {
    fn compute_curvature(&self, position: &[f64]) -> Arc<Gram> {
        let mut weights = map_log_odds(&self.design, position, Logistic::variance);
        for ((weight, wins), losses) in weights.iter_mut().zip(&self.wins).zip(&self.losses) {
            *weight *= wins + losses;
        }
        Gram::from_weighted_rows(self.design.clone(), weights)
    }

    fn sum_third_derivatives(&self, position: &[f64], probes: &[Lanes]) -> Vec<f64> {
        let mut sums = vec![[0.0]; position.len()];
        let factors =
            map_log_odds(&self.design, position, |logistic| logistic.variance() * (logistic.win - logistic.loss));
        for (((row, factor), wins), losses) in self.design.rows().zip(factors).zip(&self.wins).zip(&self.losses) {
            let projected = row.gather(probes);
            row.scatter([(wins + losses) * factor * dot(&projected, &projected)], &mut sums);
        }
        sums.into_flattened()
    }

    fn term_count(&self) -> usize {
        self.wins.len()
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::Run;
    use crate::math::log_space::log_sigmoid;
    use crate::math::simd::available_levels;

    #[test]
    fn every_vector_width_and_task_split_matches_plain_code() {
        let mut rng = Run::default().random(0);
        let position = Vec::from_fn(7, |_| rng.random_range(-3.0..3.0));
        for row_count in [1, 300, MIN_TASK_SIZE + 77] {
            let mut design = DesignMatrix::new(7);
            (0..row_count)
                .for_each(|row| design.push_row([(row % 3, 1.0), (3 + row % 4, rng.random_range(-2.0..2.0))]));
            let [wins, losses] = [(); 2].map(|()| Vec::from_fn(row_count, |_| rng.random_range(0.0..3.0)));
            let mut expected_value = 0.0;
            let mut expected_gradient = [0.0; 7];
            for (index, row) in design.rows().enumerate() {
                let log_odds: f64 = row.entries().map(|(column, value)| value * position[column]).sum();
                expected_value += wins[index] * log_sigmoid(log_odds) + losses[index] * log_sigmoid(-log_odds);
                let residual = wins[index] - (wins[index] + losses[index]) * log_sigmoid(log_odds).exp();
                row.entries().for_each(|(column, value)| expected_gradient[column] += residual * value);
            }
            let likelihood = GameLikelihood { design: Arc::new(design), wins, losses };
            for (name, level) in available_levels() {
                let mut gradient = [f64::NAN; 7];
                let value = likelihood.evaluate_at_level(level, &position, &mut gradient);
                assert!((value / expected_value - 1.0).abs() < 1e-12, "{name}");
                assert!(gradient.iter().zip(expected_gradient).all(|(a, b)| (a - b).abs() < 1e-8), "{name}");
            }
        }
    }
}

//! Independent draws from the mixture of Laplace approximations, each moved to its posterior's mean.

use rayon::prelude::*;

use super::super::fit::LaplaceApproximation;
use super::super::linalg::{LANE_COUNT, extract_lane};
use super::{RatingDraw, RatingSampler};
use crate::rank::engine::InferenceRequest;
use crate::sampler::{Diagnostics, Estimates, Sample};
use crate::{Random, Result, Run};

/// The least draws of a converged run, and the least that are retained.
const MIN_DRAW_COUNT: usize = 400;
/// With this many draws, the end of a 90% interval has a standard error of 0.05 standard deviations.
const INTERVAL_DRAW_COUNT: usize = 2000;
const MAX_RETAINED_DRAW_COUNT: usize = 16_000;
/// The most values that the retained draws may have in all, unless that leaves too few draws.
const MAX_RETAINED_VALUE_COUNT: usize = 1 << 24;
/// About how many values are drawn between two checks of the error.
const ROUND_VALUE_COUNT: usize = 1 << 22;

impl RatingSampler<'_> {
    /// One batch of draws, each followed by its reflection in the mean if `is_antithetic`.
    fn sample_batch(
        &self,
        approximation: &LaplaceApproximation,
        is_antithetic: bool,
        rng: &mut Random,
        run: &Run,
    ) -> Result<Vec<RatingDraw>> {
        let deviations = approximation.precision.sample(rng, run)?;
        let signs: &[f64] = if is_antithetic { &[1.0, -1.0] } else { &[1.0] };
        let build_draw = |(lane, sign): (usize, &f64)| {
            let means = approximation.mode.iter().zip(&self.correction.mean_shift).map(|(mode, shift)| mode + shift);
            let position: Vec<f64> =
                means.zip(extract_lane(&deviations, lane)).map(|(mean, deviation)| mean + sign * deviation).collect();
            RatingDraw::new(&self.fit.extract_ratings(&position, rng), self.input.item_count)
        };
        Ok(itertools::iproduct!(0..LANE_COUNT, signs).map(build_draw).collect())
    }

    /// Draws until every probability has the run's precision, or until its time limit. Retains `draw_count` draws or
    /// more, memory permitting.
    pub(super) fn sample_gaussians(&self, draw_count: usize, run: &Run) -> Result<Sample> {
        let item_count = self.input.item_count;
        let affordable_count = (MAX_RETAINED_VALUE_COUNT / item_count).max(MIN_DRAW_COUNT);
        let min_count = draw_count.max(INTERVAL_DRAW_COUNT).min(affordable_count);
        let retained_count = affordable_count.min(MAX_RETAINED_DRAW_COUNT).max(min_count);
        // Reflections halve the solves. They lower the variance of monotone functions, but not of a table of ranks.
        let is_antithetic = !self.layout.ranks;
        let batch_size = LANE_COUNT << usize::from(is_antithetic);
        let round_batch_count = (ROUND_VALUE_COUNT / (batch_size * item_count)).clamp(4, 64);

        let mut sample = Sample::default();
        let mut marginal_sums = vec![0.0; self.layout.cells()];
        let mut squared_rank_sums = vec![0.0; item_count];
        let mut count = 0;
        let mut required_count = min_count;
        while count < required_count && (count == 0 || !run.is_timed_out()) {
            run.report_progress("sampling", (count as f64 / required_count as f64).max(run.elapsed() / run.time_limit));
            let sample_batch = |index: usize| {
                // The golden ratio's multiples spread the batches evenly over the mixture.
                let component = self.fit.select_component((index as f64 * std::f64::consts::GOLDEN_RATIO).fract());
                let approximation = &self.fit.mixture[component].approximation;
                self.sample_batch(approximation, is_antithetic, &mut run.random(index as u64), run)
            };
            let batch_count = (required_count - count).div_ceil(batch_size).next_multiple_of(4).min(round_batch_count);
            let indices = (count / batch_size..count / batch_size + batch_count).into_par_iter();
            let batches: Vec<_> = indices.map(sample_batch).collect::<Result<_>>()?;
            // The time limit may have interrupted an iterative solve.
            if count > 0 && run.is_timed_out() {
                break;
            }
            for draw in batches.into_iter().flatten() {
                run.check_cancelled()?;
                draw.accumulate(self.layout, &mut marginal_sums, 1.0);
                for (rank, &item) in draw.order.iter().enumerate() {
                    squared_rank_sums[item as usize] += (rank as f64 / item_count as f64).powi(2);
                }
                if count < retained_count {
                    draw.retain_in(&mut sample);
                }
                count += 1;
            }
            if count >= required_count {
                let error = self.estimate_marginals(&marginal_sums, &squared_rank_sums, count).error;
                required_count = (count as f64 * (error / run.precision).powi(2)).ceil() as usize;
            }
        }

        sample.estimates = self.estimate_marginals(&marginal_sums, &squared_rank_sums, count);
        let failure =
            (count < MIN_DRAW_COUNT || count <= round_batch_count * batch_size && run.is_timed_out()).then(|| {
                format!("the time limit ended the fit or its first {MIN_DRAW_COUNT} draws; try a longer `--time-limit`")
            });
        sample.diagnostics = Diagnostics { draws: count, failure, ..Diagnostics::default() };
        Ok(sample)
    }

    /// One bootstrap replicate's draws from `approximation`.
    pub(super) fn sample_replicate_gaussian(
        &self,
        approximation: &LaplaceApproximation,
        request: &InferenceRequest,
        marginal_sums: &mut [f64],
    ) -> Result<Sample> {
        let batch_count = request.draw_count.div_ceil(LANE_COUNT).max(1);
        let weight = request.unit_weight() / (batch_count * LANE_COUNT) as f64;
        let mut rng = request.run.random(1);
        let mut sample = Sample::default();
        for _ in 0..batch_count {
            for draw in self.sample_batch(approximation, false, &mut rng, &request.run)? {
                draw.accumulate(self.layout, marginal_sums, weight);
                if sample.draws.len() < request.draw_count {
                    draw.retain_in(&mut sample);
                }
            }
        }
        Ok(sample)
    }

    /// The means of `count` independent draws, and their standard errors.
    fn estimate_marginals(&self, marginal_sums: &[f64], squared_rank_sums: &[f64], count: usize) -> Estimates {
        let count = count as f64;
        let means: Vec<f64> = marginal_sums.iter().map(|sum| sum / count).collect();
        let compute_error = |mean_square: f64, mean: f64| ((mean_square - mean * mean).max(0.0) / count).sqrt() as f32;
        let mut errors: Vec<f32> = means.iter().map(|&mean| compute_error(mean, mean)).collect();
        for (item, sum) in squared_rank_sums.iter().enumerate() {
            errors[self.layout.mean(item)] = compute_error(sum / count, means[self.layout.mean(item)]);
        }
        let error = errors.iter().fold(count.recip(), |max, &error| max.max(error.into()));
        Estimates { means, errors, error }
    }
}

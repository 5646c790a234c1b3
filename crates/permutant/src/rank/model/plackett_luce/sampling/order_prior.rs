//! A move for posteriors with a prior on orders, whose discontinuities reject most Hamiltonian trajectories.
//!
//! An auxiliary point u is drawn near the position. The log density's linearisation at u, with its diagonal curvature,
//! makes the log worths independent but for the prior on orders, so single-item Metropolis steps on that surrogate need
//! no pass over the data. One last Metropolis test corrects for the surrogate (Liu 2001, "surrogate transitions").

use rand::RngExt;
use rand_distr::StandardNormal;

use super::super::fit::{LaplaceApproximation, LogPosterior};
use super::super::parameters::ParameterLayout;
use super::sort_descending;
use crate::Random;
use crate::rank::prior::OrderPrior;
use crate::sampler::hamiltonian::DensityPoint;

pub struct OrderPriorMove<'a> {
    posterior: &'a LogPosterior,
    layout: &'a ParameterLayout,
    prior: &'a OrderPrior,
    /// Each item's conditional precision at the mode.
    curvatures: Vec<f64>,
}

impl<'a> OrderPriorMove<'a> {
    pub fn new(approximation: &'a LaplaceApproximation, layout: &'a ParameterLayout, prior: &'a OrderPrior) -> Self {
        let curvatures = layout.get_current_log_worths(&approximation.precision.matrix().compute_diagonal());
        Self { posterior: &approximation.posterior, layout, prior, curvatures }
    }

    pub fn transition(&self, point: &mut DensityPoint, rng: &mut Random) {
        // The auxiliary variance, as a multiple of the conditional one. A random choice needs no tuning.
        let variance_ratio = rng.random_range(-2.0..2.0f64).exp();
        let initial = self.layout.get_current_log_worths(&point.position);
        let perturb = |(log_worth, curvature): (&f64, &f64)| {
            log_worth + (variance_ratio / curvature).sqrt() * rng.sample::<f64, _>(StandardNormal)
        };
        let auxiliary: Vec<f64> = initial.iter().zip(&self.curvatures).map(perturb).collect();
        let gradient = self.layout.get_current_log_worths(&self.evaluate(point, &auxiliary).gradient);

        let mut log_worths = initial.clone();
        let mut log_custom = self.compute_log_custom(&log_worths);
        let was_excluded = log_custom == f64::NEG_INFINITY;
        for _ in 0..2 * log_worths.len() {
            let item = rng.random_range(..log_worths.len());
            let precision = self.curvatures[item] * (1.0 + variance_ratio.recip());
            let mean = auxiliary[item] + gradient[item] / precision;
            // An autoregressive proposal of random width is reversible for the surrogate's normal factor.
            let width = 1.0 - rng.random::<f64>().powi(2);
            let noise = width * rng.sample::<f64, _>(StandardNormal) / precision.sqrt();
            let current = log_worths[item];
            let proposed = mean + (1.0 - width * width).sqrt() * (current - mean) + noise;

            let count_change = |other: f64| f64::from(other < proposed) - f64::from(other < current);
            let pair_delta = self.prior.log_odds.as_ref().map_or(0.0, |odds| {
                odds[item].iter().zip(&log_worths).map(|(odds, &other)| odds * count_change(other)).sum()
            });
            let keeps_order = log_worths.iter().all(|&other| other == current || count_change(other) == 0.0);
            log_worths[item] = proposed;
            let proposed_custom = if keeps_order { log_custom } else { self.compute_log_custom(&log_worths) };
            if log_custom == f64::NEG_INFINITY || rng.random::<f64>().ln() < pair_delta + proposed_custom - log_custom {
                log_custom = proposed_custom;
            } else {
                log_worths[item] = current;
            }
        }

        let compute_surrogate = |log_worths: &[f64]| -> f64 {
            let offsets = log_worths.iter().zip(&auxiliary).map(|(log_worth, auxiliary)| log_worth - auxiliary);
            let terms = offsets.zip(&gradient).zip(&self.curvatures);
            terms.map(|((offset, gradient), curvature)| offset * (gradient - curvature * offset / 2.0)).sum()
        };
        let proposed = self.evaluate(point, &log_worths);
        let surrogate_delta = compute_surrogate(&log_worths) - compute_surrogate(&initial);
        let log_ratio = proposed.log_density - point.log_density - surrogate_delta;
        if rng.random::<f64>().ln() < log_ratio || was_excluded && log_custom.is_finite() && log_ratio.is_finite() {
            *point = proposed;
        }
    }

    /// `point` with other current log worths.
    fn evaluate(&self, point: &DensityPoint, log_worths: &[f64]) -> DensityPoint {
        let mut position = point.position.clone();
        for (item, &log_worth) in log_worths.iter().enumerate() {
            position[self.layout.get_current_state(item)] = log_worth;
        }
        DensityPoint::new(self.posterior, position)
    }

    fn compute_log_custom(&self, log_worths: &[f64]) -> f64 {
        if self.prior.custom.is_some() { self.prior.evaluate_custom(&sort_descending(log_worths)) } else { 0.0 }
    }
}

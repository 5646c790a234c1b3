//! Hamiltonian Monte Carlo over any differentiable log density (Neal 2011, "MCMC using Hamiltonian dynamics").
//!
//! The metric is expected to approximate the target's precision. Every direction then oscillates with period 2π, and a
//! trajectory of a quarter period turns a fresh momentum into a nearly independent draw.

#[cfg(test)]
mod tests;

use std::f64::consts::FRAC_PI_2;

use rand::RngExt;

use crate::Random;
use crate::math::vector::{add_scaled, dot};

/// A trajectory whose energy rises by more than this has diverged. It is Stan's threshold.
const MAX_ENERGY_ERROR: f64 = 1000.0;
const MIN_ACCEPTANCE_RATE: f64 = 0.7;
const MAX_STEP_COUNT: usize = 64;
/// The transitions that one adaptation needs.
const MIN_ADAPTATION_WINDOW: usize = 4;
/// This fraction of the trajectories takes four times the steps, so that a chain can leave a region of high curvature.
const FINE_TRAJECTORY_FRACTION: f64 = 0.05;

/// A differentiable log density on real vectors.
pub trait LogDensity: Sync {
    /// The log density at `position`, up to a constant. Overwrites `gradient` with its gradient.
    fn evaluate(&self, position: &[f64], gradient: &mut [f64]) -> f64;
}

/// A positive definite mass matrix M.
pub trait Metric: Sync {
    /// A draw from Normal(0, M).
    fn sample_momentum(&self, rng: &mut Random) -> Vec<f64>;

    /// Replaces a momentum p by the velocity M⁻¹p.
    fn convert_to_velocity(&self, momentum: &mut [f64]);
}

/// A position, with the log density and its gradient there.
#[derive(Debug, Clone)]
pub struct DensityPoint {
    pub position: Vec<f64>,
    pub log_density: f64,
    pub gradient: Vec<f64>,
}

impl DensityPoint {
    pub fn new(density: &(impl LogDensity + ?Sized), position: Vec<f64>) -> Self {
        let mut gradient = vec![0.0; position.len()];
        let log_density = density.evaluate(&position, &mut gradient);
        Self { position, log_density, gradient }
    }
}

/// One chain's position and step size adaptation.
#[derive(Debug, Clone)]
pub struct HamiltonianState {
    pub point: DensityPoint,
    step_count: usize,
    /// The transitions since the last adaptation, and the sum of their acceptance probabilities.
    transition_count: usize,
    acceptance_sum: f64,
}

impl HamiltonianState {
    pub fn new(point: DensityPoint) -> Self {
        Self { point, step_count: 2, transition_count: 0, acceptance_sum: 0.0 }
    }

    /// Shortens the steps if too few trajectories were accepted. It is valid during burn-in only.
    pub fn adapt_step_size(&mut self) {
        if self.transition_count < MIN_ADAPTATION_WINDOW {
            return;
        }
        if self.acceptance_sum < MIN_ACCEPTANCE_RATE * self.transition_count as f64 {
            self.step_count = (3 * self.step_count).div_ceil(2).min(MAX_STEP_COUNT);
        }
        self.transition_count = 0;
        self.acceptance_sum = 0.0;
    }
}

/// How a transition ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TransitionOutcome {
    Accepted,
    Rejected,
    Diverged,
}

/// The Hamiltonian transition kernel.
pub struct HamiltonianKernel<'a, D: ?Sized, M> {
    pub density: &'a D,
    pub metric: &'a M,
}

impl<D: LogDensity + ?Sized, M: Metric> HamiltonianKernel<'_, D, M> {
    /// One transition that leaves the density times `exp(log_factor)` invariant. The factor need not be continuous: it
    /// only enters the acceptance test. A state whose factor is zero is left as if there were none.
    pub fn transition(
        &self,
        state: &mut HamiltonianState,
        log_factor: impl Fn(&[f64]) -> f64,
        rng: &mut Random,
    ) -> TransitionOutcome {
        let step_count = state.step_count * if rng.random_bool(FINE_TRAJECTORY_FRACTION) { 4 } else { 1 };
        let mut momentum = self.metric.sample_momentum(rng);
        let mut point = state.point.clone();
        let initial_energy = self.compute_energy(&point, &momentum);
        self.integrate(&mut point, &mut momentum, step_count);
        let energy_error = self.compute_energy(&point, &momentum) - initial_energy;

        state.transition_count += 1;
        if !energy_error.is_finite() || energy_error > MAX_ENERGY_ERROR {
            return TransitionOutcome::Diverged;
        }
        state.acceptance_sum += (-energy_error).exp().min(1.0);
        let initial_factor = log_factor(&state.point.position);
        let factor_delta = if initial_factor.is_finite() { log_factor(&point.position) - initial_factor } else { 0.0 };
        if rng.random::<f64>().ln() >= factor_delta - energy_error {
            return TransitionOutcome::Rejected;
        }
        state.point = point;
        TransitionOutcome::Accepted
    }

    fn compute_energy(&self, point: &DensityPoint, momentum: &[f64]) -> f64 {
        let mut velocity = momentum.to_vec();
        self.metric.convert_to_velocity(&mut velocity);
        dot(momentum, &velocity) / 2.0 - point.log_density
    }

    /// Leapfrog steps over a quarter period. With these step lengths they are exact on a Gaussian of precision M.
    fn integrate(&self, point: &mut DensityPoint, momentum: &mut [f64], step_count: usize) {
        let angle = FRAC_PI_2 / step_count as f64;
        let momentum_step = (angle / 2.0).tan();
        let position_step = angle.sin();
        let mut velocity = vec![0.0; momentum.len()];
        for _ in 0..step_count {
            add_scaled(momentum, momentum_step, &point.gradient);
            velocity.copy_from_slice(momentum);
            self.metric.convert_to_velocity(&mut velocity);
            add_scaled(&mut point.position, position_step, &velocity);
            point.log_density = self.density.evaluate(&point.position, &mut point.gradient);
            if !point.log_density.is_finite() {
                return;
            }
            add_scaled(momentum, momentum_step, &point.gradient);
        }
    }
}

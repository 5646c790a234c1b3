//! The posterior under one Gaussian prior, and Laplace's approximation to it.

use std::sync::Arc;

use rayon::prelude::*;

use super::super::likelihood::Likelihood;
use super::super::linalg::{Gram, GramSum, LANE_COUNT, Lanes, Precision, Solver};
use super::prior::GaussianPrior;
use crate::math::vector::{add_scaled, dot};
use crate::sampler::hamiltonian::{DensityPoint, LogDensity};
use crate::{Result, Run};

const MAX_NEWTON_STEP_COUNT: usize = 200;
const MAX_HALVING_COUNT: usize = 40;
/// Newton's method stops once its step's squared length, in posterior standard deviations, is below this for each
/// parameter. That last step is taken without another pass over the data.
const NEWTON_TOLERANCE: f64 = 1e-4;
/// The relative tolerance of the linear solve in a Newton step.
const FORCING_TOLERANCE: f64 = 1e-4;

/// The likelihood to the power `power`, times a Gaussian prior.
#[derive(Clone)]
pub struct LogPosterior {
    pub likelihood: Arc<dyn Likelihood>,
    pub power: f64,
    pub prior: GaussianPrior,
}

impl LogPosterior {
    /// Turns the log likelihood and its gradient into the log posterior and its gradient.
    fn apply_prior(&self, log_likelihood: f64, position: &[f64], gradient: &mut [f64]) -> f64 {
        let pull = self.prior.precision.multiply(position);
        gradient.iter_mut().zip(&pull).for_each(|(gradient, pull)| *gradient = self.power * *gradient - pull);
        self.power * log_likelihood - dot(position, &pull) / 2.0 + self.prior.log_normalizer
    }

    fn convert_point(&self, likelihood_point: &DensityPoint) -> DensityPoint {
        let mut point = likelihood_point.clone();
        point.log_density = self.apply_prior(point.log_density, &point.position, &mut point.gradient);
        point
    }

    pub fn build_hessian(&self, expansion: &LikelihoodExpansion) -> GramSum {
        let mut hessian = self.prior.precision.clone();
        hessian.0.push((self.power, expansion.curvature.clone()));
        hessian
    }
}

impl LogDensity for LogPosterior {
    fn evaluate(&self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let log_likelihood = self.likelihood.evaluate(position, gradient);
        self.apply_prior(log_likelihood, position, gradient)
    }
}

/// The log likelihood's second-order Taylor expansion at one position. Fits under similar priors share it.
pub struct LikelihoodExpansion {
    point: DensityPoint,
    curvature: Arc<Gram>,
}

impl LikelihoodExpansion {
    pub fn new(likelihood: &dyn Likelihood, position: Vec<f64>) -> Arc<Self> {
        Self::from_point(likelihood, DensityPoint::new(likelihood, position))
    }

    fn from_point(likelihood: &dyn Likelihood, point: DensityPoint) -> Arc<Self> {
        Arc::new(Self { curvature: likelihood.compute_curvature(&point.position), point })
    }
}

/// A Gaussian at a posterior's mode, with the posterior's curvature there.
pub struct LaplaceApproximation {
    pub posterior: LogPosterior,
    pub expansion: Arc<LikelihoodExpansion>,
    pub mode: Vec<f64>,
    pub precision: Precision,
    max_log_density: f64,
}

/// How a posterior's mean differs from its mode.
pub struct SkewnessCorrection {
    pub mean_shift: Vec<f64>,
    /// The largest shift of a parameter given the others, in units of its conditional standard deviation.
    pub max_standardized_shift: f64,
}

impl LaplaceApproximation {
    /// Newton's method with backtracking. It stops early at the time limit.
    pub fn new(
        posterior: LogPosterior,
        mut expansion: Arc<LikelihoodExpansion>,
        solver: &Solver,
        run: &Run,
    ) -> Result<Self> {
        for step_count in 0.. {
            run.check_cancelled()?;
            let DensityPoint { position, log_density, gradient } = posterior.convert_point(&expansion.point);
            let precision = Precision::new(posterior.build_hessian(&expansion), solver);
            let step = precision.solve(gradient.clone(), FORCING_TOLERANCE, run)?;
            let decrement = dot(&gradient, &step);
            let advance = |fraction: f64| {
                let mut position = position.clone();
                add_scaled(&mut position, fraction, &step);
                position
            };
            if decrement <= NEWTON_TOLERANCE * position.len() as f64 {
                let max_log_density = log_density + decrement / 2.0;
                return Ok(Self { mode: advance(1.0), posterior, expansion, precision, max_log_density });
            }
            let min_log_density = log_density - 1e-14 * log_density.abs();
            let improved = (0..MAX_HALVING_COUNT as i32)
                .take_while(|_| step_count < MAX_NEWTON_STEP_COUNT && !run.is_timed_out())
                .map(|halving_count| DensityPoint::new(&*posterior.likelihood, advance(0.5f64.powi(halving_count))))
                .find(|point| posterior.convert_point(point).log_density >= min_log_density);
            match improved {
                Some(point) => expansion = LikelihoodExpansion::from_point(&*posterior.likelihood, point),
                None => {
                    return Ok(Self { mode: position, posterior, expansion, precision, max_log_density: log_density });
                }
            }
        }
        unreachable!("the step count is bounded")
    }

    /// ln of the marginal likelihood times the prior of the scales, up to a constant that all priors share.
    pub fn compute_log_evidence(&self, run: &Run) -> Result<f64> {
        Ok(self.max_log_density - self.precision.compute_log_determinant(run)? / 2.0)
    }

    /// `batch_count` batches of draws from the Gaussian, less its mean.
    pub fn sample_probes(&self, batch_count: usize, run: &Run) -> Result<Vec<Vec<Lanes>>> {
        let sample_batch = |batch| self.precision.sample(&mut run.random(batch as u64), run);
        (0..batch_count).into_par_iter().map(sample_batch).collect()
    }

    /// The mean less the mode is H⁻¹ E[gradient] under the Gaussian, to third order in the log density. Random draws
    /// estimate that expectation.
    pub fn estimate_skewness_correction(&self, run: &Run) -> Result<SkewnessCorrection> {
        const BATCH_COUNT: usize = 4;
        let probes = self.sample_probes(BATCH_COUNT, run)?;
        let likelihood = &self.posterior.likelihood;
        let sums: Vec<_> =
            probes.par_iter().map(|probes| likelihood.sum_third_derivatives(&self.mode, probes)).collect();
        let mut mean_gradient = DensityPoint::new(&self.posterior, self.mode.clone()).gradient;
        let weight = self.posterior.power / (2 * BATCH_COUNT * LANE_COUNT) as f64;
        sums.iter().for_each(|sum| add_scaled(&mut mean_gradient, weight, sum));
        let mean_shift = self.precision.solve(mean_gradient, 0.0, run)?;
        // Conditional on the other parameters, neither the shift nor the deviation depends on the arbitrary level.
        let pull = self.precision.matrix().multiply(&mean_shift);
        let diagonal = self.precision.matrix().compute_diagonal();
        let standardized = pull.iter().zip(diagonal).map(|(pull, diagonal)| pull.abs() / diagonal.sqrt());
        Ok(SkewnessCorrection { max_standardized_shift: standardized.fold(0.0, f64::max), mean_shift })
    }
}

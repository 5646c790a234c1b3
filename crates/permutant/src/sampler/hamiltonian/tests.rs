use rand_distr::StandardNormal;

use super::*;
use crate::Run;
use crate::sampler::statistics::{mean, variance};

/// The logarithm of a Gamma(shape, 1) variable.
struct LogGamma(f64);

impl LogDensity for LogGamma {
    fn evaluate(&self, position: &[f64], gradient: &mut [f64]) -> f64 {
        gradient[0] = self.0 - position[0].exp();
        self.0 * position[0] - position[0].exp()
    }
}

struct ScalarMetric(f64);

impl Metric for ScalarMetric {
    fn sample_momentum(&self, rng: &mut Random) -> Vec<f64> {
        vec![self.0.sqrt() * rng.sample::<f64, _>(StandardNormal)]
    }

    fn convert_to_velocity(&self, momentum: &mut [f64]) {
        momentum[0] /= self.0;
    }
}

fn sample_gamma(shape: f64, log_factor: impl Fn(&[f64]) -> f64) -> Vec<f64> {
    let kernel = HamiltonianKernel { density: &LogGamma(shape), metric: &ScalarMetric(shape) };
    let mut state = HamiltonianState::new(DensityPoint::new(kernel.density, vec![0.0]));
    let mut rng = Run::default().random(0);
    Vec::from_fn(40_000, |_| {
        kernel.transition(&mut state, &log_factor, &mut rng);
        state.point.position[0].exp()
    })
}

#[test]
fn draws_have_the_moments_of_a_skewed_target() {
    let draws = sample_gamma(2.0, |_| 0.0);
    assert!((mean(&draws) - 2.0).abs() < 0.04, "{}", mean(&draws));
    assert!((variance(&draws) - 2.0).abs() < 0.12, "{}", variance(&draws));
}

#[test]
fn a_discontinuous_factor_truncates_the_target() {
    // An exponential variable that exceeds 0.5 has mean 1.5.
    let draws = sample_gamma(1.0, |position| if position[0].exp() > 0.5 { 0.0 } else { f64::NEG_INFINITY });
    assert!((mean(&draws) - 1.5).abs() < 0.04, "{}", mean(&draws));
}

#[test]
fn a_mismatched_metric_diverges_until_the_step_size_is_adapted() {
    let kernel = HamiltonianKernel { density: &LogGamma(400.0), metric: &ScalarMetric(1.0) };
    let mut state = HamiltonianState::new(DensityPoint::new(kernel.density, vec![400f64.ln()]));
    let mut rng = Run::default().random(0);
    let divergence_counts = Vec::from_fn(12, |_| {
        let outcomes = Vec::from_fn(50, |_| kernel.transition(&mut state, |_| 0.0, &mut rng));
        state.adapt_step_size();
        outcomes.into_iter().filter(|&outcome| outcome == TransitionOutcome::Diverged).count()
    });
    assert!(divergence_counts[0] > 25 && divergence_counts[11] == 0, "{divergence_counts:?}");
}

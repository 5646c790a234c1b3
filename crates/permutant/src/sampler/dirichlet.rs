//! Weights of the Bayesian bootstrap (Rubin 1981): n times a flat Dirichlet draw over n voters, summed by voter group.
//!
//! The replicates of one batch are antithetic: a group that weighs more in one weighs less in the others. Each replicate
//! has the right distribution, and their mean has a lower variance than that of independent replicates.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::Random;

/// The number of replicates whose weights are antithetic. Different batches are independent.
pub const BATCH_SIZE: usize = 5;

/// A weight for each voter group, for replicate `index` of a batch whose members all get the same `batch_rng`.
pub fn sample_weights(multiplicities: &[f64], index: usize, batch_rng: &mut Random, rng: &mut Random) -> Vec<f64> {
    let sample_weight = |&count: &f64| sample_gamma(count, sample_antithetic_normal(index, batch_rng), rng);
    let mut weights: Vec<f64> = multiplicities.iter().map(sample_weight).collect();
    let scale = multiplicities.iter().sum::<f64>() / weights.iter().sum::<f64>();
    weights.iter_mut().for_each(|weight| *weight *= scale);
    weights
}

/// Element `index` of [`BATCH_SIZE`] standard normal variables that sum to zero.
fn sample_antithetic_normal(index: usize, rng: &mut Random) -> f64 {
    const COUNT: f64 = BATCH_SIZE as f64;
    let normals = [(); BATCH_SIZE].map(|()| rng.sample::<f64, _>(StandardNormal));
    (normals[index] - normals.iter().sum::<f64>() / COUNT) * (COUNT / (COUNT - 1.0)).sqrt()
}

/// A Gamma variable by Marsaglia and Tsang (2000). The first proposal, which is usually accepted, uses `normal`.
fn sample_gamma(shape: f64, mut normal: f64, rng: &mut Random) -> f64 {
    if shape < 1.0 {
        return (sample_gamma(shape + 1.0, normal, rng) * rng.random::<f64>().powf(1.0 / shape)).max(f64::MIN_POSITIVE);
    }
    let centre = shape - 1.0 / 3.0;
    loop {
        let cube = (1.0 + normal / (9.0 * centre).sqrt()).powi(3);
        let uniform = rng.random::<f64>();
        let is_accepted = || uniform.ln() < normal * normal / 2.0 + centre * (1.0 - cube + cube.ln());
        if cube > 0.0 && (uniform < 1.0 - 0.0331 * normal.powi(4) || is_accepted()) {
            return centre * cube;
        }
        normal = rng.sample(StandardNormal);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Run;
    use crate::sampler::statistics::{mean, variance};

    #[test]
    fn weights_are_dirichlet_and_a_batch_varies_less_than_independent_replicates() {
        let run = Run::default();
        let multiplicities = [1.0, 0.5, 2.0, 4.5];
        let replicates = Vec::from_fn(100_000, |index| {
            let mut batch_rng = run.random((index / BATCH_SIZE) as u64);
            sample_weights(&multiplicities, index % BATCH_SIZE, &mut batch_rng, &mut run.random(!(index as u64)))
        });
        for (group, count) in multiplicities.into_iter().enumerate() {
            let weights: Vec<f64> = replicates.iter().map(|weights| weights[group]).collect();
            let batch_sums: Vec<f64> = weights.chunks(BATCH_SIZE).map(|batch| batch.iter().sum()).collect();
            let expected_variance = count * (8.0 - count) / 9.0;
            assert!((mean(&weights) - count).abs() < 0.01);
            assert!((variance(&weights) / expected_variance - 1.0).abs() < 0.03);
            assert!(variance(&batch_sums) < 0.8 * BATCH_SIZE as f64 * expected_variance);
        }
        // One voter of eight has less than the mean weight with probability 1 - (7/8)^7.
        let fraction = replicates.iter().filter(|weights| weights[0] < 1.0).count() as f64 / 1e5;
        assert!((fraction - (1.0 - 0.875f64.powi(7))).abs() < 0.005);
    }
}

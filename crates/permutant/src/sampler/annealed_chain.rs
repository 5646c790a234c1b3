//! The short chain of one bootstrap replicate, with an annealed burn-in.

use super::bootstrap::{BootstrapReplicate, ReplicateOutput};
use super::{Kernel, Sample};
use crate::math::log_space::sample_categorical;
use crate::{Random, Result};

/// A target that mixes only below this inverse temperature has barriers that slower annealing does little against.
const MULTIMODAL_INVERSE_TEMPERATURE: f64 = 0.2;
/// The length of one annealing run. A longer burn-in on a multimodal target makes several.
const ANNEALING_SWEEP_COUNT: f64 = 16.0;

/// A chain whose burn-in anneals from `min_inverse_temperature` to 1, so that it ends in a mode of high probability
/// rather than the nearest one.
pub struct AnnealedChain<'a, F> {
    pub replicate: BootstrapReplicate<'a>,
    /// The kernel at an inverse temperature.
    pub create_kernel: F,
    pub min_inverse_temperature: f64,
}

impl<K: Kernel, F: Fn(f64) -> K> AnnealedChain<'_, F> {
    /// Adds each retained sweep to `marginal_sums`, and returns up to `draw_count` draws.
    pub fn sample(&self, draw_count: usize, marginal_sums: &mut [f64]) -> Result<ReplicateOutput<Sample>> {
        let BootstrapReplicate { sweep_count, run, .. } = self.replicate;
        let kernel = (self.create_kernel)(1.0);
        let mut rng = run.random(u64::MAX >> 1);
        let mut burn_in_bias = vec![];
        let mut values = vec![];
        let mut add_to_bias = |values: &[f32], weight: f64| {
            burn_in_bias.resize(values.len(), 0.0);
            burn_in_bias.iter_mut().zip(values).for_each(|(sum, &value)| *sum += weight * f64::from(value));
        };
        let estimates_bias = self.replicate.estimates_bias();
        if estimates_bias {
            let short_count = sweep_count / 4;
            let mut state = self.burn_in(2 * short_count, &mut rng)?;
            for _ in 0..short_count {
                run.check_cancelled()?;
                kernel.sweep(&mut state, &mut rng);
                values.clear();
                kernel.monitor(&state, &mut values);
                add_to_bias(&values, -1.0 / short_count as f64);
            }
        }
        let mut sample = Sample::default();
        let mut state = self.burn_in(2 * sweep_count, &mut rng)?;
        for sweep in 0..sweep_count {
            run.check_cancelled()?;
            kernel.advance(&mut state, &mut rng, marginal_sums);
            values.clear();
            kernel.monitor(&state, &mut values);
            if estimates_bias {
                add_to_bias(&values, 1.0 / sweep_count as f64);
            }
            if (sweep + 1) * draw_count / sweep_count > sample.draws.len() {
                sample.draws.push(kernel.draw(&state));
                sample.monitored.push(values.clone());
            }
        }
        Ok(ReplicateOutput { value: sample, burn_in_bias })
    }

    /// Anneals from a random state. Of several annealing runs, one is selected by its weight in annealed importance
    /// sampling (Neal 2001).
    fn burn_in(&self, sweep_count: usize, rng: &mut Random) -> Result<K::State> {
        let is_multimodal = self.min_inverse_temperature < MULTIMODAL_INVERSE_TEMPERATURE;
        let run_count =
            if is_multimodal { (sweep_count as f64 / ANNEALING_SWEEP_COUNT).powf(0.75).ceil() as usize } else { 1 };
        let run_length = sweep_count / run_count;
        let target = (self.create_kernel)(1.0);
        let mut states = vec![];
        let mut log_weights = vec![];
        for _ in 0..run_count {
            let mut state = target.start(rng);
            let mut log_weight = 0.0;
            let mut previous = self.min_inverse_temperature;
            for sweep in 0..run_length {
                self.replicate.run.check_cancelled()?;
                let exponent = (1.0 - (sweep + 1) as f64 / (0.6 * run_length as f64)).max(0.0);
                let inverse_temperature = self.min_inverse_temperature.powf(exponent);
                if run_count > 1 && inverse_temperature > previous && sweep > 0 {
                    log_weight += (inverse_temperature - previous) * target.log_weight(&state);
                }
                previous = inverse_temperature;
                (self.create_kernel)(inverse_temperature).sweep(&mut state, rng);
                if sweep % 2 == 1 {
                    target.tune(&mut state);
                }
            }
            states.push(state);
            log_weights.push(log_weight);
        }
        Ok(states.swap_remove(sample_categorical(&mut log_weights, rng)))
    }
}

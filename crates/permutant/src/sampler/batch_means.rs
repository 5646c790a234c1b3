//! Means and their standard errors by the method of batch means, for batches of unequal size.

use rayon::prelude::*;

/// Estimated probabilities.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Estimates {
    /// Each probability's estimate.
    pub means: Vec<f64>,
    /// Each probability's standard error.
    pub errors: Vec<f32>,
    /// The largest standard error, and at least one over the number of observations.
    pub error: f64,
}

/// Running sums over batches that are nearly independent of each other.
pub struct BatchMeans {
    /// For each probability, the sum over batches of its total, and of its squared total over the batch size.
    sums: Vec<[f64; 2]>,
    batch_count: usize,
    observation_count: usize,
}

impl BatchMeans {
    /// The number of probabilities in one parallel task.
    const CHUNK_SIZE: usize = 1 << 13;

    pub fn new(marginal_count: usize) -> Self {
        Self { sums: vec![[0.0; 2]; marginal_count], batch_count: 0, observation_count: 0 }
    }

    /// The number of sweeps or replicates in all batches.
    pub fn observation_count(&self) -> usize {
        self.observation_count
    }

    /// Adds batches, each given as its size and its marginal sums, and resets those sums to zero.
    /// Each observation has been accumulated `repeat_count` times.
    pub fn add_batches<'a>(&mut self, batches: impl Iterator<Item = (usize, &'a mut [f64])>, repeat_count: usize) {
        let scale = 1.0 / repeat_count as f64;
        let mut tasks: Vec<_> = self.sums.chunks_mut(Self::CHUNK_SIZE).map(|sums| (sums, vec![])).collect();
        for (batch_size, totals) in batches.filter(|(batch_size, _)| *batch_size > 0) {
            self.batch_count += 1;
            self.observation_count += batch_size;
            for ((_, chunks), totals) in tasks.iter_mut().zip(totals.chunks_mut(Self::CHUNK_SIZE)) {
                chunks.push((1.0 / batch_size as f64, totals));
            }
        }
        tasks.into_par_iter().for_each(|(sums, chunks)| {
            for (inverse_size, totals) in chunks {
                for ([sum, square_sum], total) in sums.iter_mut().zip(totals) {
                    let total = std::mem::take(total) * scale;
                    *sum += total;
                    *square_sum += total * total * inverse_size;
                }
            }
        });
    }

    fn variances(&self) -> impl Iterator<Item = f64> {
        let inverse_count = 1.0 / self.observation_count as f64;
        let scale = inverse_count / self.batch_count.saturating_sub(1).max(1) as f64;
        self.sums.iter().map(move |[sum, square_sum]| (square_sum - sum * sum * inverse_count).max(0.0) * scale)
    }

    /// The largest standard error. A single batch has no variance estimate, so it gets a probability's upper bound.
    pub fn max_standard_error(&self) -> f64 {
        let max_variance = self.variances().fold(0.0, |max, variance| if variance > max { variance } else { max });
        if self.batch_count < 2 { 0.5 } else { max_variance.sqrt().max(1.0 / self.observation_count as f64) }
    }

    pub fn to_estimates(&self) -> Estimates {
        Estimates {
            means: self.sums.iter().map(|[sum, _]| sum / self.observation_count as f64).collect(),
            errors: self.variances().map(|variance| variance.sqrt() as f32).collect(),
            error: self.max_standard_error(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unequal_batches_are_weighted_by_size() {
        let mut batch_means = BatchMeans::new(2);
        let mut small = [10.0, 100.0];
        let mut large = [90.0, 300.0];
        batch_means.add_batches([(100, &mut small[..]), (300, &mut large[..])].into_iter(), 1);
        let estimates = batch_means.to_estimates();
        assert_eq!(estimates.means, [0.25, 1.0]);
        // 100 (0.1 - 0.25)² + 300 (0.3 - 0.25)² = 3, on one degree of freedom.
        assert!((estimates.error - (3.0f64 / 400.0).sqrt()).abs() < 1e-12);
        assert_eq!(estimates.errors[1], 0.0);
        assert_eq!([small, large], [[0.0; 2]; 2]);
    }
}

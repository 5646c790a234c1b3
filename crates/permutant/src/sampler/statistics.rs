//! Split R-hat and effective sample size, as ArviZ's `rhat(method="split")` and `ess(method="mean")` define them.

use crate::math::vector::dot;

/// One quantity's chains, each split in half, so that R-hat detects a trend within a chain.
pub struct Halves {
    /// The concatenated halves, each minus its own mean.
    centred: Vec<f64>,
    length: usize,
    /// The mean variance within a half.
    within_variance: f64,
    /// The variance of the halves' means.
    between_variance: f64,
}

impl Halves {
    /// From chains of equal length. `None` where R-hat is undefined: under four draws, or one constant value.
    pub fn new(chains: &[Vec<f64>]) -> Option<Self> {
        let first = *chains.first().filter(|chain| chain.len() >= 4)?.first()?;
        chains.iter().flatten().find(|&&value| value != first)?;
        let length = chains[0].len() / 2;
        let mut centred = Vec::with_capacity(2 * length * chains.len());
        let mut means = vec![];
        for half in chains.iter().flat_map(|chain| [&chain[..length], &chain[chain.len() - length..]]) {
            means.push(mean(half));
            centred.extend(half.iter().map(|value| value - means[means.len() - 1]));
        }
        let within_variance = dot(&centred, &centred) / (means.len() * (length - 1)) as f64;
        Some(Self { centred, length, within_variance, between_variance: variance(&means) })
    }

    fn pooled_variance(&self) -> f64 {
        self.within_variance * (1.0 - 1.0 / self.length as f64) + self.between_variance
    }

    /// Split R-hat: near 1 if the halves agree, and infinite if they are constant at different values.
    pub fn rhat(&self) -> f64 {
        (self.pooled_variance() / self.within_variance).sqrt()
    }

    fn autocorrelation(&self, lag: usize) -> f64 {
        let products: f64 = self.centred.chunks(self.length).map(|half| dot(half, &half[lag..])).sum();
        1.0 - (self.within_variance - products / self.centred.len() as f64) / self.pooled_variance()
    }

    /// The effective sample size of the mean, by Geyer's initial monotone sequence.
    pub fn ess(&self) -> f64 {
        let mut lag = 0;
        let (mut even, mut odd) = (1.0, self.autocorrelation(1));
        let mut time = -1.0;
        let mut min_pair_sum = f64::INFINITY;
        while lag + 4 < self.length && even + odd > 0.0 {
            min_pair_sum = min_pair_sum.min(even + odd);
            time += 2.0 * min_pair_sum;
            lag += 2;
            (even, odd) = (self.autocorrelation(lag), self.autocorrelation(lag + 1));
        }
        time += if even + odd >= 0.0 { even } else { even.max(0.0) };
        let draw_count = self.centred.len() as f64;
        draw_count / time.max(1.0 / draw_count.log10())
    }
}

/// The mean of some values.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The unbiased variance of some values.
pub fn variance(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::Run;

    fn simulate_autoregression(correlation: f64, chain: u64) -> Vec<f64> {
        let mut rng = Run::default().random(chain);
        let mut value = 0.0;
        let next = |_| {
            value = correlation * value + rng.random::<f64>() - 0.5;
            value
        };
        Vec::from_fn(20_000, next)
    }

    #[test]
    fn ess_matches_the_closed_form_of_an_autoregression() {
        for correlation in [-0.3, 0.0, 0.5, 0.9] {
            let chains = [0, 1, 2, 3].map(|chain| simulate_autoregression(correlation, chain));
            let halves = Halves::new(&chains).unwrap();
            let expected = 80_000.0 * (1.0 - correlation) / (1.0 + correlation);
            assert!((halves.ess() / expected - 1.0).abs() < 0.12, "{correlation}: {}", halves.ess());
            assert!(halves.rhat() < 1.005);
        }
    }

    #[test]
    fn constant_or_trending_chains_fail_and_a_shared_constant_is_unknown() {
        assert_eq!(Halves::new(&[vec![1.0; 50], vec![2.0; 50]]).unwrap().rhat(), f64::INFINITY);
        assert!(Halves::new(&[Vec::from_fn(50, |draw| draw as f64)]).unwrap().rhat() > 1.5);
        assert!(Halves::new(&[vec![1.0; 50], vec![1.0; 50]]).is_none());
    }
}

//! The distribution of the offset between two observations of a point: a multivariate Student's t with a diagonal scale.

use std::f64::consts::PI;

use itertools::{Itertools, izip};

/// The candidate degrees of freedom. The last is indistinguishable from a normal distribution.
const DEGREES_OF_FREEDOM: [i32; 11] = [2, 3, 4, 5, 6, 8, 12, 20, 40, 100, 100_000];
/// The number of links at which each axis's own variance weighs as much as that of all axes.
const POOLING_LINK_COUNT: f64 = 4.0;
/// A drift within this many standard errors of 0 is set to 0, and a larger one is shrunk.
const DRIFT_THRESHOLD: f64 = 2.0;
/// Pairs less likely than this are ignored by the M-step.
const MIN_PROBABILITY: f64 = 1e-5;
/// The degrees of freedom are chosen on a sample of at most this many pairs.
const MAX_TAIL_SAMPLE_COUNT: usize = 20_000;

#[derive(Clone)]
pub struct StudentNoise {
    pub drift: Vec<f64>,
    pub scales: Vec<f64>,
    min_scales: Vec<f64>,
    /// An index into `DEGREES_OF_FREEDOM`.
    tail_index: usize,
    has_fixed_scale: bool,
}

impl StudentNoise {
    /// A heavy-tailed starting point.
    pub fn new(drift: Vec<f64>, scales: Vec<f64>, min_scales: Vec<f64>) -> Self {
        let scales = scales.iter().zip(&min_scales).map(|(scale, &min_scale)| scale.max(min_scale)).collect();
        Self { drift, scales, min_scales, tail_index: 2, has_fixed_scale: false }
    }

    /// Normal noise with a standard deviation of `sigma` on every axis, of which only the drift is fitted.
    pub fn with_fixed_scale(self, sigma: f64) -> Self {
        Self {
            scales: vec![sigma; self.scales.len()],
            tail_index: DEGREES_OF_FREEDOM.len() - 1,
            has_fixed_scale: true,
            ..self
        }
    }

    /// `None` for normal noise.
    pub fn degrees_of_freedom(&self) -> Option<i32> {
        DEGREES_OF_FREEDOM[..DEGREES_OF_FREEDOM.len() - 1].get(self.tail_index).copied()
    }

    /// A function from an offset to its squared Mahalanobis distance.
    fn create_metric(&self) -> impl Fn(&[f64]) -> f64 {
        let precisions = self.scales.iter().map(|scale| scale.powi(-2)).collect_vec();
        move |offset| {
            izip!(offset, &self.drift, &precisions).map(|(x, drift, precision)| (x - drift).powi(2) * precision).sum()
        }
    }

    /// The log density at the mode, for unit scales.
    fn compute_log_normalizer(&self, degrees: i32) -> f64 {
        let half_dimension = self.scales.len() as f64 / 2.0;
        let degrees = f64::from(degrees);
        libm::lgamma(degrees / 2.0 + half_dimension)
            - libm::lgamma(degrees / 2.0)
            - half_dimension * (degrees * PI).ln()
    }

    /// The log density at the mode.
    pub fn compute_max_log_density(&self) -> f64 {
        self.compute_log_normalizer(DEGREES_OF_FREEDOM[self.tail_index])
            - self.scales.iter().map(|scale| scale.ln()).sum::<f64>()
    }

    /// A function from an offset to its density, relative to that at the mode.
    pub fn create_kernel(&self) -> impl Fn(&[f64]) -> f64 {
        let metric = self.create_metric();
        let degrees = DEGREES_OF_FREEDOM[self.tail_index];
        let exponent = degrees + self.scales.len() as i32;
        move |offset| {
            let base = f64::from(degrees) / (f64::from(degrees) + metric(offset));
            base.powi(exponent / 2) * if exponent % 2 == 1 { base.sqrt() } else { 1.0 }
        }
    }

    /// One parameter-expanded ECME step (Liu and Rubin, 1995; Kent, Tyler and Vardi, 1994) on `offsets`, which are true
    /// with these `probabilities`. Returns how much it changed a typical log density.
    pub fn maximize(&mut self, offsets: &[f64], probabilities: &[f64]) -> f64 {
        let previous = self.clone();
        let metric = previous.create_metric();
        let dimension = self.scales.len();
        let degrees = f64::from(DEGREES_OF_FREEDOM[self.tail_index]);
        let mut total_weight = 0.0;
        let mut sums = vec![[0.0; 2]; dimension];
        let mut tail_sample = Vec::new();
        let stride = probabilities.len().div_ceil(MAX_TAIL_SAMPLE_COUNT) | 1;
        let pairs = offsets
            .chunks_exact(dimension)
            .zip(probabilities)
            .filter(|(_, probability)| **probability > MIN_PROBABILITY);
        for (index, (offset, &probability)) in pairs.enumerate() {
            let squared_distance = metric(offset);
            let weight = probability * (degrees + dimension as f64) / (degrees + squared_distance);
            total_weight += weight;
            for ([sum, square_sum], x, drift) in izip!(&mut sums, offset, &previous.drift) {
                *sum += weight * x;
                *square_sum += weight * (x - drift).powi(2);
            }
            tail_sample.extend((index % stride == 0).then_some((probability, squared_distance)));
        }
        if total_weight == 0.0 {
            return 0.0;
        }
        for (drift, [sum, _], scale) in izip!(&mut self.drift, &sums, &self.scales) {
            let mean = sum / total_weight;
            *drift = mean * (1.0 - (DRIFT_THRESHOLD * scale / mean).powi(2) / total_weight).max(0.0);
        }
        if !self.has_fixed_scale {
            self.update_scales(sums.iter().map(|[_, square_sum]| (square_sum / total_weight).sqrt()), total_weight);
            self.update_tail(&tail_sample);
        }
        let scale_steps = self.scales.iter().zip(&previous.scales).map(|(new, old)| (new / old).ln().abs());
        let tail_step = f64::from(self.tail_index != previous.tail_index);
        metric(&self.drift).sqrt() + scale_steps.fold(0.0, f64::max) + tail_step
    }

    fn update_scales(&mut self, estimates: impl Iterator<Item = f64>, link_count: f64) {
        let log_scales =
            estimates.zip(&self.min_scales).map(|(scale, &min_scale)| scale.max(min_scale).ln()).collect_vec();
        let pooled = log_scales.iter().sum::<f64>() / log_scales.len() as f64;
        let pooling = POOLING_LINK_COUNT / (POOLING_LINK_COUNT + link_count);
        self.scales = log_scales.iter().map(|log_scale| (log_scale + pooling * (pooled - log_scale)).exp()).collect();
    }

    /// Moves to an adjacent number of degrees of freedom, if that raises the likelihood of `(probability, squared
    /// distance)` pairs by more than a margin, which prevents oscillation.
    fn update_tail(&mut self, sample: &[(f64, f64)]) {
        const MIN_GAIN: f64 = 0.1;
        let compute_log_likelihood = |index: usize| {
            let degrees = f64::from(DEGREES_OF_FREEDOM[index]);
            let log_normalizer = self.compute_log_normalizer(DEGREES_OF_FREEDOM[index]);
            let exponent = (degrees + self.scales.len() as f64) / 2.0;
            let terms =
                sample.iter().map(|(p, distance)| p * (log_normalizer - exponent * (1.0 + distance / degrees).ln()));
            terms.sum::<f64>() + MIN_GAIN * f64::from(index == self.tail_index)
        };
        let indices = self.tail_index.saturating_sub(1)..DEGREES_OF_FREEDOM.len().min(self.tail_index + 2);
        self.tail_index =
            indices.start + indices.map(compute_log_likelihood).position_max_by(f64::total_cmp).unwrap_or_default();
    }
}

//! The posterior of phi, on the scale t = ln(concentration) = ln(-ln phi), where it is close to normal.

use crate::Result;
use crate::math::log_space::log_sum_exp;
use crate::rank::distance::Concentration;
use crate::rank::posterior::Interval;

/// The log density of t when phi is uniform on (0, 1).
pub fn compute_log_prior(t: f64) -> f64 {
    t - t.exp()
}

/// Values of t in ascending order, each with its probability.
#[derive(Debug, Clone)]
pub struct DispersionPosterior(Vec<(f64, f64)>);

impl DispersionPosterior {
    /// From draws of t.
    pub fn from_log_concentrations(mut draws: Vec<f64>) -> Self {
        draws.sort_by(f64::total_cmp);
        Self(draws.iter().map(|&t| (t, 1.0 / draws.len() as f64)).collect())
    }

    /// By the trapezoid rule after a sinh transform, which makes the grid fine at the mode and coarse in the tails. It
    /// takes about 60 evaluations, whether the posterior is as wide as the prior or a millionth of that.
    pub fn from_log_likelihood(mut compute_log_likelihood: impl FnMut(Concentration) -> Result<f64>) -> Result<Self> {
        let mut compute_log_density =
            |t: f64| Ok(compute_log_prior(t) + compute_log_likelihood(Concentration(t.exp()))?);
        let (mode, width) = find_mode(&mut compute_log_density)?;
        let mut points = vec![mode];
        for sign in [-1.0, 1.0] {
            for u in (1..100).map(|step| sign * 0.2 * f64::from(step)) {
                let t = mode.t + width * u.sinh();
                let log_density = compute_log_density(t)? + u.cosh().ln();
                points.push(DensityPoint { t, log_density });
                if log_density < mode.log_density - 16.0 {
                    break;
                }
            }
        }
        points.sort_by(|a, b| a.t.total_cmp(&b.t));
        // With very many voters the log densities are so large that adding ln of the total to them would round it away.
        points.iter_mut().for_each(|point| point.log_density -= mode.log_density);
        let log_total = log_sum_exp(&points.iter().map(|point| point.log_density).collect::<Vec<_>>());
        Ok(Self(points.into_iter().map(|point| (point.t, (point.log_density - log_total).exp())).collect()))
    }

    /// Each concentration with its probability.
    pub fn points(&self) -> impl Iterator<Item = (Concentration, f64)> {
        self.0.iter().map(|&(t, probability)| (Concentration(t.exp()), probability))
    }

    /// The concentration at this quantile, with each point's probability spread halfway to its neighbours.
    pub fn compute_quantile(&self, quantile: f64) -> Concentration {
        let mut remainder = quantile;
        for (index, &(t, probability)) in self.0.iter().enumerate() {
            if remainder < probability {
                let previous = self.0[index.saturating_sub(1)].0;
                let next = self.0.get(index + 1).map_or(t, |next| next.0);
                return Concentration((t.midpoint(previous) + (next - previous) / 2.0 * remainder / probability).exp());
            }
            remainder -= probability;
        }
        Concentration(self.0[self.0.len() - 1].0.exp())
    }

    /// The mean of phi, and its credible interval.
    pub fn compute_interval(&self, level: f64) -> Interval {
        let tail = Interval::tail_probability(level);
        let mean = self.points().map(|(concentration, probability)| probability * concentration.to_phi()).sum();
        Interval { mean, low: self.compute_quantile(1.0 - tail).to_phi(), high: self.compute_quantile(tail).to_phi() }
    }
}

#[derive(Clone, Copy)]
struct DensityPoint {
    t: f64,
    log_density: f64,
}

/// The mode of a log density, and about one standard deviation.
///
/// The search starts at a high concentration and descends in small steps, because concentrated posteriors split into
/// blocks that are cheap to sum.
fn find_mode(compute_log_density: &mut impl FnMut(f64) -> Result<f64>) -> Result<(DensityPoint, f64)> {
    let mut evaluate = |t: f64| compute_log_density(t).map(|log_density| DensityPoint { t, log_density });
    let (mut previous, mut best) = (evaluate(1.0)?, evaluate(0.75)?);
    let mut step = -0.25;
    if previous.log_density > best.log_density {
        (previous, best) = (best, previous);
        step = 0.25;
    }
    let mut next = evaluate(best.t + step)?;
    while next.log_density > best.log_density {
        step *= 1.05;
        (previous, best, next) = (best, next, evaluate(next.t + step)?);
    }
    // Golden-section search, until the bracket is about as narrow as the posterior.
    while best.log_density - next.log_density.min(previous.log_density) > 2.0 && (next.t - previous.t).abs() > 1e-9 {
        if (next.t - best.t).abs() < (previous.t - best.t).abs() {
            (next, previous) = (previous, next);
        }
        let probe = evaluate(best.t + 0.382 * (next.t - best.t))?;
        if probe.log_density > best.log_density { (previous, best) = (best, probe) } else { next = probe }
    }
    let compute_slope = |a: DensityPoint, b: DensityPoint| (b.log_density - a.log_density) / (b.t - a.t);
    let curvature = 2.0 * (compute_slope(previous, best) - compute_slope(best, next)) / (next.t - previous.t);
    Ok((best, curvature.max(4.0).sqrt().recip()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The posterior of phi under the likelihood phi^a (1 - phi)^b, which is Beta(a + 1, b + 1).
    fn integrate_beta(a: f64, b: f64) -> Interval {
        let compute_log_likelihood = |Concentration(value)| Ok(-a * value + b * (-f64::exp_m1(-value)).ln());
        DispersionPosterior::from_log_likelihood(compute_log_likelihood).unwrap().compute_interval(0.9)
    }

    #[test]
    fn the_grid_recovers_beta_posteriors_of_any_width() {
        for (a, b) in [(0.0, 0.0), (3.0, 0.0), (0.0, 40.0), (30.0, 10.0), (9e6, 1e6), (1e9, 1e4)] {
            let phi = integrate_beta(a, b);
            let mean = (a + 1.0) / (a + b + 2.0);
            let deviation = (mean * (1.0 - mean) / (a + b + 3.0)).sqrt();
            assert!((phi.mean - mean).abs() < 1e-4 * deviation, "{a} {b}: {phi:?}");
            if b == 0.0 {
                let [low, high] = [0.05f64, 0.95].map(|quantile| quantile.powf(1.0 / (a + 1.0)));
                assert!((phi.low - low).abs() < 0.01 && (phi.high - high).abs() < 0.01, "{phi:?}");
            } else if a > 1e6 {
                assert!(((phi.high - phi.low) / (3.29 * deviation) - 1.0).abs() < 0.02, "{phi:?}");
            }
        }
    }
}

//! The design effect d: the variance of the voters' scores, as a multiple of the model's Fisher information.
//!
//! Dividing all counts by d gives the posterior the size of the sandwich variance. Ties make d smaller than 1. Voters
//! with tastes of their own, and ballots that the model fits badly, make it larger.

use super::super::input::{RatingInput, VoterPartition};
use super::super::likelihood::{GameTerms, Observations, ScoreProjection};
use super::super::linalg::{LANE_COUNT, add_scaled_lanes, extract_lane};
use super::laplace::LaplaceApproximation;
use crate::math::vector::dot;
use crate::sampler::hamiltonian::DensityPoint;
use crate::{Result, Run};

/// Binomial variance that is added to the games' own, so that a few ties do not make the ratings look certain.
const PRIOR_VARIANCE: f64 = 1.0;
const MIN_DESIGN_EFFECT: f64 = 0.1;

/// d for independent games. A score y with mean p has variance p (1 - p) - E[y (1 - y)].
pub fn compute_tie_effect(input: &RatingInput, terms: &GameTerms, position: &[f64]) -> f64 {
    let tie_variance: f64 =
        input.games.iter().map(|game| game.count * f64::from(game.score * (1.0 - game.score))).sum();
    if tie_variance == 0.0 {
        return 1.0;
    }
    let variance: f64 = terms
        .compute_binomial_variances(position)
        .zip(&*input.games)
        .map(|(variance, game)| game.count * variance)
        .sum();
    (1.0 - tie_variance / (variance + PRIOR_VARIANCE)).max(MIN_DESIGN_EFFECT)
}

/// Estimates of traces, summed over probes u ~ Normal(0, H⁻¹). Fᵥ and sᵥ are voter v's information and score.
#[derive(Default)]
struct TraceSums {
    /// Σ sᵥᵀ H⁻¹ sᵥ.
    score_variance: f64,
    /// Σ tr(H⁻¹Fᵥ).
    information: f64,
    /// Σ tr(H⁻¹Fᵥ)², where the trace is over one batch of probes.
    squared_information: f64,
    /// Σ tr(H⁻¹Fᵥ H⁻¹Fᵥ): what fitting the parameters takes from the scores' variance.
    leverage: f64,
}

impl TraceSums {
    fn add_voters(&mut self, projection: &ScoreProjection, multiplicity: f64) {
        let multiplicity = multiplicity.max(1.0);
        self.score_variance += dot(&projection.scores, &projection.scores) / multiplicity;
        self.information += projection.information;
        self.squared_information += projection.information.powi(2) / multiplicity;
        self.leverage += dot(&projection.cross_information, &projection.cross_information) / multiplicity;
    }

    /// tr(H⁻¹J) / tr(H⁻¹F), corrected for leverage (Rao and Scott 1981), or `None` if there is one voter in effect.
    fn compute_design_effect(&self, batch_count: usize) -> Option<f64> {
        let voter_count = self.information.powi(2) / (self.squared_information * batch_count as f64);
        // The leverage is 1 / voter_count of the information at least, and its estimate is noisy near 1.
        let residual_information = (self.information - self.leverage).max(0.1 * self.information);
        // With ν degrees of freedom, Student's 90% interval is about √(1 + 2 / ν) times the normal one.
        let student_factor = 1.0 + 2.0 / (voter_count - 1.0).max(1.0);
        (voter_count > 1.01).then(|| student_factor * self.score_variance / residual_information)
    }
}

/// d by the voters' scores, or `None` if the input has no voters to compare.
///
/// With several voter columns, the variances add up, less that of their intersection (Cameron, Gelbach and Miller 2011).
pub fn estimate_voter_effect(
    partitions: &[VoterPartition],
    observations: &dyn Observations,
    approximation: &LaplaceApproximation,
    run: &Run,
) -> Result<Option<f64>> {
    let [first, others @ ..] = partitions else { return Ok(None) };
    // A trace estimate's relative error falls with the probes times the parameters.
    let batch_count = (4096 / LANE_COUNT / approximation.mode.len()).clamp(2, 16);
    let probes = approximation.sample_probes(batch_count, run)?;
    let estimate = |partition: &VoterPartition| {
        let mut sums = TraceSums::default();
        for probes in &probes {
            run.check_cancelled()?;
            let mut groups = vec![ScoreProjection::default(); partition.multiplicities.len()];
            observations.project_scores(&approximation.mode, probes, &mut |record, projection| {
                let group = &mut groups[partition.groups[record] as usize];
                add_scaled_lanes(&mut group.scores, 1.0, projection.scores);
                add_scaled_lanes(&mut group.cross_information, 1.0, projection.cross_information);
                group.information += projection.information;
            });
            groups.iter().zip(&*partition.multiplicities).for_each(|(group, &count)| sums.add_voters(group, count));
        }
        Ok(sums.compute_design_effect(batch_count))
    };
    let effects: Vec<f64> =
        partitions.iter().filter_map(|partition| estimate(partition).transpose()).collect::<Result<_>>()?;
    if effects.len() < 2 {
        return Ok(effects.first().copied());
    }
    let shared_effect = estimate(&others.iter().fold(first.clone(), |all, other| all.intersect(other)))?.unwrap_or(1.0);
    let sum = effects.iter().map(|effect| (effect - shared_effect).max(0.0)).sum::<f64>();
    Ok(Some(shared_effect + sum))
}

/// For many voters, the largest ratio of J to H in any direction, beyond what sampling error would give.
///
/// Camps of voters make Plackett-Luce fit long ballots badly in a few directions, which the mean ratio hides. Power
/// iteration finds the largest eigenvalue of H⁻¹J. Under a correct model with m parameters and n voters, it would be
/// about (1 + √(m / n))² (Marchenko and Pastur 1967).
pub fn estimate_worst_case_effect(
    partition: &VoterPartition,
    observations: &dyn Observations,
    approximation: &LaplaceApproximation,
    run: &Run,
) -> Result<Option<f64>> {
    const MIN_VOTERS_PER_PARAMETER: f64 = 20.0;
    const ITERATION_COUNT: usize = 10;
    let LaplaceApproximation { mode, precision, .. } = approximation;
    let aspect_ratio = (mode.len() - 1) as f64 / partition.multiplicities.iter().sum::<f64>();
    if aspect_ratio * MIN_VOTERS_PER_PARAMETER > 1.0 {
        return Ok(None);
    }
    let mut direction: Vec<f64> = extract_lane(&precision.sample(&mut run.random(0), run)?, 0).collect();
    let mut eigenvalue = 0.0;
    for _ in 0..ITERATION_COUNT {
        run.check_cancelled()?;
        let norm = dot(&direction, &precision.matrix().multiply(&direction)).sqrt();
        if !norm.is_normal() {
            return Ok(None);
        }
        let probes: Vec<_> = direction.iter().map(|value| [value / norm; LANE_COUNT]).collect();
        let mut scores = vec![0.0; partition.multiplicities.len()];
        observations.project_scores(mode, &probes, &mut |record, projection| {
            let group = partition.groups[record] as usize;
            scores[group] += projection.scores[0] / partition.multiplicities[group].max(1.0);
        });
        // J u = Σ (sᵥ · u) sᵥ is the gradient of the likelihood that weights each voter by sᵥ · u.
        let likelihood = observations.build_likelihood(&|record| scores[partition.groups[record] as usize]);
        let product = DensityPoint::new(&*likelihood, mode.clone()).gradient;
        eigenvalue = dot(&direction, &product) / norm;
        direction = precision.solve(product, 1e-4, run)?;
    }
    Ok(Some(eigenvalue / (1.0 + aspect_ratio.sqrt()).powi(2)))
}

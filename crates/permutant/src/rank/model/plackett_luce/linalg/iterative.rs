//! Preconditioned conjugate gradients, and log determinants from the same recurrence.

use faer::{Mat, Side};

use super::tridiagonal::TridiagonalFactor;
use super::{GramSum, LANE_COUNT, Lanes, add_scaled_lanes, multiply_lanes};
use crate::math::buffer::LargeBuffer;
use crate::math::vector::dot;
use crate::{Result, Run};

/// The nodes of the Gauss quadrature for a log determinant.
const MAX_QUADRATURE_NODE_COUNT: usize = 24;
/// The root mean square error of a draw's entries, relative to their standard deviations.
const DRAW_TOLERANCE: f64 = 0.015;

/// When to stop. The tolerances bound rᵀ M⁻¹ r for the residual r and the preconditioner M.
#[derive(Clone, Copy)]
pub struct StoppingRule {
    pub relative_tolerance: f64,
    pub absolute_tolerance: f64,
    pub max_iteration_count: usize,
}

/// What a run of conjugate gradients did.
pub struct IterationLog<const N: usize> {
    pub is_converged: bool,
    initial_norms: [f64; N],
    step_lengths: Vec<[f64; N]>,
    norm_ratios: Vec<[f64; N]>,
}

pub struct ConjugateGradients<'a> {
    pub matrix: &'a GramSum,
    pub preconditioner: &'a TridiagonalFactor,
}

fn dot_lanes<const N: usize>(a: &[[f64; N]], b: &[[f64; N]]) -> [f64; N] {
    let mut sums = [0.0; N];
    a.iter().zip(b).for_each(|(&a, &b)| add_scaled_lanes(&mut sums, 1.0, multiply_lanes(a, b)));
    sums
}

/// A lane that has converged exactly stays where it is.
fn divide_lanes<const N: usize>(numerators: [f64; N], denominators: [f64; N]) -> [f64; N] {
    std::array::from_fn(|lane| if denominators[lane] > 0.0 { numerators[lane] / denominators[lane] } else { 0.0 })
}

impl ConjugateGradients<'_> {
    /// Replaces each lane of `vectors` by the solution for it.
    pub fn solve<const N: usize>(
        &self,
        vectors: &mut [[f64; N]],
        rule: StoppingRule,
        run: &Run,
    ) -> Result<IterationLog<N>> {
        self.solve_until(vectors, rule, &|_| false, run)
    }

    /// The iterations after which draws from Normal(0, H⁻¹) are within [`DRAW_TOLERANCE`] of those under `rule`.
    pub fn count_draw_iterations(&self, rule: StoppingRule, run: &Run) -> Result<usize> {
        let mut noise = self.matrix.sample_noise::<LANE_COUNT>(&mut Run::default().random(0));
        let mut draws = noise.clone();
        self.solve(&mut draws, rule, run)?;
        let is_accurate = |iterates: &[Lanes]| {
            let compute_squared_error = |(mut error, draw): (Lanes, &Lanes)| {
                add_scaled_lanes(&mut error, -1.0, *draw);
                dot(&error, &error) / dot(draw, draw)
            };
            let sum: f64 = iterates.iter().copied().zip(&draws).map(compute_squared_error).sum();
            sum <= DRAW_TOLERANCE.powi(2) * draws.len() as f64
        };
        Ok(self.solve_until(&mut noise, rule, &is_accurate, run)?.step_lengths.len())
    }

    fn solve_until<const N: usize>(
        &self,
        vectors: &mut [[f64; N]],
        rule: StoppingRule,
        is_accurate: &dyn Fn(&[[f64; N]]) -> bool,
        run: &Run,
    ) -> Result<IterationLog<N>> {
        let mut residuals = vectors.to_vec();
        vectors.fill([0.0; N]);
        // Products access these two at random, which huge pages make faster.
        let mut buffer = LargeBuffer::<f64>::zeroed(2 * N * vectors.len())?;
        let (directions, scratch) = buffer.as_chunks_mut::<N>().0.split_at_mut(vectors.len());
        directions.copy_from_slice(&residuals);
        self.preconditioner.solve(directions);
        let mut norms = dot_lanes(&residuals, directions);
        let tolerances = norms.map(|norm| (rule.relative_tolerance * norm).max(rule.absolute_tolerance));
        let mut log =
            IterationLog { is_converged: false, initial_norms: norms, step_lengths: vec![], norm_ratios: vec![] };
        while !log.is_converged && log.step_lengths.len() < rule.max_iteration_count {
            run.check_cancelled()?;
            scratch.fill([0.0; N]);
            self.matrix.add_product(1.0, directions, scratch);
            let step_lengths = divide_lanes(norms, dot_lanes(directions, scratch));
            for (((solution, residual), product), &direction) in
                vectors.iter_mut().zip(&mut residuals).zip(&mut *scratch).zip(&*directions)
            {
                add_scaled_lanes(solution, 1.0, multiply_lanes(step_lengths, direction));
                add_scaled_lanes(residual, -1.0, multiply_lanes(step_lengths, *product));
                *product = *residual;
            }
            self.preconditioner.solve(scratch);
            let previous_norms = std::mem::replace(&mut norms, dot_lanes(&residuals, scratch));
            let norm_ratios = divide_lanes(norms, previous_norms);
            for (direction, &preconditioned) in directions.iter_mut().zip(&*scratch) {
                *direction = multiply_lanes(norm_ratios, *direction);
                add_scaled_lanes(direction, 1.0, preconditioned);
            }
            log.step_lengths.push(step_lengths);
            log.norm_ratios.push(norm_ratios);
            log.is_converged = norms.iter().zip(tolerances).all(|(&norm, tolerance)| norm <= tolerance);
            if run.is_timed_out() || is_accurate(vectors) {
                break;
            }
        }
        Ok(log)
    }

    /// Stochastic Lanczos quadrature (Ubaru, Chen and Saad 2017), with the Lanczos matrix read from the coefficients of
    /// conjugate gradients. One run always has the same probes, so the estimate is smooth in the matrix.
    pub fn estimate_log_determinant(&self, run: &Run) -> Result<f64> {
        let mut probes = self.preconditioner.sample_noise::<LANE_COUNT>(&mut run.random(0));
        let rule = StoppingRule {
            relative_tolerance: 1e-5,
            absolute_tolerance: 0.01,
            max_iteration_count: MAX_QUADRATURE_NODE_COUNT,
        };
        let log = self.solve(&mut probes, rule, run)?;
        let sum: f64 = (0..LANE_COUNT).map(|lane| log.initial_norms[lane] * log.integrate_logarithm(lane)).sum();
        Ok(self.preconditioner.compute_log_determinant() + sum / LANE_COUNT as f64)
    }
}

impl<const N: usize> IterationLog<N> {
    /// e₁ᵀ ln(T) e₁ for one lane's Lanczos matrix T.
    fn integrate_logarithm(&self, lane: usize) -> f64 {
        let size = self.step_lengths.iter().take_while(|lengths| lengths[lane] > 0.0).count();
        let mut lanczos = Mat::<f64>::zeros(size, size);
        for row in 0..size {
            let step_length = self.step_lengths[row][lane];
            lanczos[(row, row)] += step_length.recip();
            if row + 1 < size {
                lanczos[(row + 1, row + 1)] = self.norm_ratios[row][lane] / step_length;
                lanczos[(row + 1, row)] = self.norm_ratios[row][lane].sqrt() / step_length;
            }
        }
        lanczos.self_adjoint_eigen(Side::Lower).map_or(0.0, |eigen| {
            (0..size).map(|node| eigen.U()[(0, node)].powi(2) * eigen.S()[node].max(f64::EPSILON).ln()).sum()
        })
    }
}

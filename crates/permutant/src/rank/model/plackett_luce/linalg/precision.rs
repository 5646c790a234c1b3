//! A positive definite matrix with the solver that suits its size and sparsity.

use std::sync::{Arc, OnceLock};

use faer::linalg::solvers::{Llt, Solve};
use faer::sparse::linalg::cholesky::SymbolicCholesky;
use faer::{MatMut, Side};

use super::iterative::{ConjugateGradients, StoppingRule};
use super::sparse::{SparseFactor, analyze_pattern};
use super::tridiagonal::TridiagonalFactor;
use super::{GramSum, Lanes, sample_normal_lanes};
use crate::math::vector::add_scaled;
use crate::sampler::hamiltonian::Metric;
use crate::{Random, Result, Run};

const MAX_DENSE_DIMENSION: usize = 500;
/// A matrix that conjugate gradients solve in this many iterations is not worth a sparse factorisation.
const FAST_ITERATION_COUNT: usize = 60;
const MAX_ITERATION_COUNT: usize = 20_000;
/// Relative additions to the diagonal, tried in turn, for counts so large that rounding swamps the prior.
const JITTERS: [f64; 5] = [0.0, 1e-15, 1e-13, 1e-10, 1e-6];

/// How to solve the matrices of one sparsity pattern.
#[derive(Clone)]
pub enum Solver {
    Dense,
    /// For schedules like ladders, which are badly conditioned but have little fill.
    Sparse(Arc<SymbolicCholesky<u32>>),
    /// For schedules like random pairing, which are well conditioned but have a dense factor.
    Iterative,
}

impl Solver {
    pub fn select(matrix: &GramSum, run: &Run) -> Result<Self> {
        if matrix.dimension() <= MAX_DENSE_DIMENSION {
            return Ok(Self::Dense);
        }
        let solver = ConjugateGradients { matrix, preconditioner: &matrix.to_band().factorize() };
        let rule = StoppingRule { max_iteration_count: FAST_ITERATION_COUNT, ..build_stopping_rule(matrix, 0.0) };
        if solver.solve(&mut matrix.sample_noise::<1>(&mut run.random(0)), rule, run)?.is_converged
            || run.is_timed_out()
        {
            return Ok(Self::Iterative);
        }
        Ok(Self::select_sparse(matrix).unwrap_or(Self::Iterative))
    }

    pub(super) fn select_sparse(matrix: &GramSum) -> Option<Self> {
        analyze_pattern(&matrix.to_sparse()?).map(Self::Sparse)
    }
}

/// The absolute tolerance is so tight because a direction of variance v shows in a draw's residual only as 1 / v. It
/// resolves the offset between two leagues that one game connects.
fn build_stopping_rule(matrix: &GramSum, relative_tolerance: f64) -> StoppingRule {
    let absolute_tolerance = 0.1 / matrix.dimension() as f64;
    StoppingRule { relative_tolerance, absolute_tolerance, max_iteration_count: MAX_ITERATION_COUNT }
}

enum Factor {
    Dense(Llt<f64>),
    Sparse(SparseFactor),
    Preconditioner(TridiagonalFactor),
}

/// The precision matrix H of a Gaussian.
pub struct Precision {
    matrix: GramSum,
    factor: Factor,
    draw_iteration_count: OnceLock<usize>,
}

fn view_as_matrix<const N: usize>(vectors: &mut [[f64; N]]) -> MatMut<'_, f64> {
    let row_count = vectors.len();
    MatMut::from_column_major_slice_mut(vectors.as_flattened_mut(), N, row_count).transpose_mut()
}

impl Precision {
    pub fn new(matrix: GramSum, solver: &Solver) -> Self {
        let factorize = |&jitter: &f64| match solver {
            Solver::Dense => {
                let mut dense = matrix.to_dense();
                (0..dense.nrows()).for_each(|row| dense[(row, row)] *= 1.0 + jitter);
                dense.llt(Side::Lower).ok().map(Factor::Dense)
            }
            Solver::Sparse(pattern) => {
                let mut sparse = matrix.to_sparse()?;
                (0..sparse.nrows()).for_each(|row| sparse[(row, row)] *= 1.0 + jitter);
                SparseFactor::new(&sparse, pattern.clone()).map(Factor::Sparse)
            }
            Solver::Iterative => None,
        };
        let factor = JITTERS.iter().find_map(factorize);
        let factor = factor.unwrap_or_else(|| Factor::Preconditioner(matrix.to_band().factorize()));
        Self { matrix, factor, draw_iteration_count: OnceLock::new() }
    }

    pub fn matrix(&self) -> &GramSum {
        &self.matrix
    }

    /// Multiplies each lane by H⁻¹, or by the inverse of the preconditioner if H has no factorisation.
    fn apply_factor<const N: usize>(&self, vectors: &mut [[f64; N]]) {
        match &self.factor {
            Factor::Dense(factor) => factor.solve_in_place(view_as_matrix(vectors)),
            Factor::Sparse(factor) => factor.solve(view_as_matrix(vectors)),
            Factor::Preconditioner(factor) => factor.solve(vectors),
        }
    }

    fn build_iterative_solver(&self) -> Option<ConjugateGradients<'_>> {
        let Factor::Preconditioner(preconditioner) = &self.factor else { return None };
        Some(ConjugateGradients { matrix: &self.matrix, preconditioner })
    }

    /// H⁻¹ times `vector`. An iterative solver may stop once the squared residual has fallen by `relative_tolerance`,
    /// and does stop at the time limit.
    pub fn solve(&self, mut vector: Vec<f64>, relative_tolerance: f64, run: &Run) -> Result<Vec<f64>> {
        let lanes = vector.as_chunks_mut::<1>().0;
        match self.build_iterative_solver() {
            Some(solver) => _ = solver.solve(lanes, build_stopping_rule(&self.matrix, relative_tolerance), run)?,
            None => self.apply_factor(lanes),
        }
        Ok(vector)
    }

    /// Independent draws from Normal(0, H⁻¹). Without a dense factor, each is H⁻¹ times a draw from Normal(0, H)
    /// (Papandreou and Yuille 2010).
    pub fn sample(&self, rng: &mut Random, run: &Run) -> Result<Vec<Lanes>> {
        if let Factor::Dense(factor) = &self.factor {
            let mut draws = Vec::from_fn(self.matrix.dimension(), |_| sample_normal_lanes(rng));
            factor.L().transpose().solve_upper_triangular_in_place(view_as_matrix(&mut draws));
            return Ok(draws);
        }
        let mut draws = self.matrix.sample_noise(rng);
        if let Some(solver) = self.build_iterative_solver() {
            let rule = build_stopping_rule(&self.matrix, 0.0);
            // Counting may use the thread pool, so it must not hold the cell's lock.
            let count =
                self.draw_iteration_count.get().copied().map_or_else(|| solver.count_draw_iterations(rule, run), Ok)?;
            let max_iteration_count = *self.draw_iteration_count.get_or_init(|| count);
            solver.solve(&mut draws, StoppingRule { max_iteration_count, ..rule }, run)?;
        } else {
            self.apply_factor(&mut draws);
        }
        Ok(draws)
    }

    /// ln det H: exact given a factorisation, and otherwise a stochastic estimate.
    pub fn compute_log_determinant(&self, run: &Run) -> Result<f64> {
        match &self.factor {
            Factor::Dense(factor) => {
                Ok(factor.L().diagonal().column_vector().iter().map(|entry| 2.0 * entry.ln()).sum())
            }
            Factor::Sparse(factor) => Ok(factor.compute_log_determinant()),
            Factor::Preconditioner(preconditioner) => {
                ConjugateGradients { matrix: &self.matrix, preconditioner }.estimate_log_determinant(run)
            }
        }
    }
}

/// The mass matrix is H if it has a dense or sparse factorisation, and otherwise its tridiagonal preconditioner.
impl Metric for Precision {
    fn sample_momentum(&self, rng: &mut Random) -> Vec<f64> {
        match &self.factor {
            Factor::Dense(factor) => {
                let mut momentum = vec![0.0; self.matrix.dimension()];
                for (index, column) in factor.L().col_iter().enumerate() {
                    let column = column.try_as_col_major().expect("the factor is stored by columns").as_slice();
                    add_scaled(&mut momentum[index..], sample_normal_lanes::<1>(rng)[0], &column[index..]);
                }
                momentum
            }
            Factor::Sparse(_) => self.matrix.sample_noise::<1>(rng).into_flattened(),
            Factor::Preconditioner(factor) => factor.sample_noise::<1>(rng).into_flattened(),
        }
    }

    fn convert_to_velocity(&self, momentum: &mut [f64]) {
        self.apply_factor::<1>(momentum.as_chunks_mut().0);
    }
}

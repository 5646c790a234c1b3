//! Symmetric tridiagonal matrices, which precondition the iterative solver.

use super::{add_scaled_lanes, sample_normal_lanes};
use crate::Random;

pub struct Tridiagonal {
    pub diagonal: Vec<f64>,
    /// Entry i joins rows i - 1 and i. The first is 0.
    pub subdiagonal: Vec<f64>,
}

/// L D Lᵀ, where L is unit lower bidiagonal.
pub struct TridiagonalFactor {
    pivots: Vec<f64>,
    multipliers: Vec<f64>,
}

impl Tridiagonal {
    pub fn zeros(dimension: usize) -> Self {
        Self { diagonal: vec![0.0; dimension], subdiagonal: vec![0.0; dimension] }
    }

    /// Factorises a positive definite matrix.
    pub fn factorize(self) -> TridiagonalFactor {
        let mut factor = TridiagonalFactor { pivots: self.diagonal, multipliers: self.subdiagonal };
        for row in 1..factor.pivots.len() {
            let coupling = factor.multipliers[row];
            factor.multipliers[row] /= factor.pivots[row - 1];
            // Rounding must not leave a pivot of zero.
            let diagonal = factor.pivots[row];
            factor.pivots[row] = (diagonal - coupling * factor.multipliers[row]).max(diagonal * f64::EPSILON);
        }
        factor
    }
}

impl TridiagonalFactor {
    pub fn compute_log_determinant(&self) -> f64 {
        self.pivots.iter().map(|pivot| pivot.ln()).sum()
    }

    pub fn solve<const N: usize>(&self, vectors: &mut [[f64; N]]) {
        let mut previous = [0.0; N];
        for (entry, multiplier) in vectors.iter_mut().zip(&self.multipliers) {
            add_scaled_lanes(entry, -multiplier, previous);
            previous = *entry;
        }
        let mut carry = [0.0; N];
        for ((entry, multiplier), pivot) in vectors.iter_mut().zip(&self.multipliers).zip(&self.pivots).rev() {
            add_scaled_lanes(&mut carry, pivot.recip(), *entry);
            *entry = carry;
            carry = carry.map(|value| -multiplier * value);
        }
    }

    /// Draws from Normal(0, this matrix).
    pub fn sample_noise<const N: usize>(&self, rng: &mut Random) -> Vec<[f64; N]> {
        let mut previous = [0.0; N];
        let sample_row = |(pivot, &multiplier): (&f64, &f64)| {
            let mut entry = sample_normal_lanes(rng).map(|normal| pivot.sqrt() * normal);
            let previous = std::mem::replace(&mut previous, entry);
            add_scaled_lanes(&mut entry, multiplier, previous);
            entry
        };
        self.pivots.iter().zip(&self.multipliers).map(sample_row).collect()
    }
}

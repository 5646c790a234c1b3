//! Multilinear polynomials in which a squared variable is 0, stored as tables indexed by subsets of the variables.

use fearless_simd::f64x4;
use fearless_simd::prelude::*;

use crate::math::subset::subsets;

/// A table of coefficients. Only the subsets of its support are visited, in contiguous runs that vectorise.
#[derive(Clone, Copy)]
pub struct Polynomial<'a> {
    pub coefficients: &'a [f64],
    /// The variables that appear in nonzero terms, as a bit set.
    pub support: usize,
}

impl Polynomial<'_> {
    /// The terms that lack the variable in the highest bit.
    #[inline(always)]
    pub fn without_top_variable(self) -> Self {
        let length = self.coefficients.len() / 2;
        Self { coefficients: &self.coefficients[..length], support: self.support & (length - 1) }
    }
}

#[derive(Clone, Copy)]
pub struct Monomial {
    pub coefficient: f64,
    /// A bit set.
    pub variables: usize,
}

/// The subsets of `set` as runs of consecutive integers: their common length, and their starts.
#[inline(always)]
pub fn list_runs(set: usize) -> (usize, impl Iterator<Item = usize>) {
    let run_length = 1 << set.trailing_ones();
    (run_length, subsets(set & !(run_length - 1)))
}

/// Adds `polynomial × monomial` to `sum`.
#[inline(always)]
pub fn add_product<S: Simd>(simd: S, sum: &mut [f64], polynomial: Polynomial, monomial: Monomial) {
    let Monomial { coefficient, variables } = monomial;
    let table = polynomial.coefficients;
    let other_variables = polynomial.support & !variables;
    if other_variables & 3 != 3 {
        return subsets(other_variables).for_each(|subset| sum[subset | variables] += coefficient * table[subset]);
    }
    let (run_length, starts) = list_runs(other_variables);
    for start in starts {
        let outputs = sum[start | variables..][..run_length].as_chunks_mut::<4>().0;
        for (output, input) in outputs.iter_mut().zip(table[start..][..run_length].as_chunks::<4>().0) {
            let input = f64x4::load_array_ref(simd, input);
            input.mul_add(coefficient, f64x4::load_array_ref(simd, output)).store_array(output);
        }
    }
}

/// The adjoint of [`add_product`]: adds to `polynomial_gradient`, and returns the derivative with respect to the
/// monomial's coefficient.
#[inline(always)]
pub fn backpropagate_product<S: Simd>(
    simd: S,
    sum_gradient: &[f64],
    polynomial: Polynomial,
    polynomial_gradient: &mut [f64],
    monomial: Monomial,
) -> f64 {
    let Monomial { coefficient, variables } = monomial;
    let table = polynomial.coefficients;
    let other_variables = polynomial.support & !variables;
    if other_variables & 3 != 3 {
        return subsets(other_variables).fold(0.0, |derivative, subset| {
            polynomial_gradient[subset] += coefficient * sum_gradient[subset | variables];
            derivative + table[subset] * sum_gradient[subset | variables]
        });
    }
    let (run_length, starts) = list_runs(other_variables);
    let mut derivative = f64x4::splat(simd, 0.0);
    for start in starts {
        let outputs = polynomial_gradient[start..][..run_length].as_chunks_mut::<4>().0;
        let inputs = sum_gradient[start | variables..][..run_length].as_chunks::<4>().0;
        let entries = table[start..][..run_length].as_chunks::<4>().0;
        for ((output, input), entries) in outputs.iter_mut().zip(inputs).zip(entries) {
            let input = f64x4::load_array_ref(simd, input);
            input.mul_add(coefficient, f64x4::load_array_ref(simd, output)).store_array(output);
            derivative += input * f64x4::load_array_ref(simd, entries);
        }
    }
    derivative.reduce_sum()
}

/// Rescales a table whose sum is far from 1, and returns the factor applied.
#[inline(always)]
pub fn normalize<S: Simd>(simd: S, table: &mut [f64]) -> f64 {
    let (vectors, tail) = table.as_chunks::<4>();
    let sums = vectors.iter().fold(f64x4::splat(simd, 0.0), |sums, vector| sums + f64x4::load_array_ref(simd, vector));
    let sum = sums.reduce_sum() + tail.iter().sum::<f64>();
    let factor = if (1e-6..1e20).contains(&sum) { 1.0 } else { sum.recip() };
    scale(table, factor);
    factor
}

/// Multiplies a table by `factor`, which is usually 1.
#[inline(always)]
pub fn scale(table: &mut [f64], factor: f64) {
    if factor != 1.0 {
        table.iter_mut().for_each(|entry| *entry *= factor);
    }
}

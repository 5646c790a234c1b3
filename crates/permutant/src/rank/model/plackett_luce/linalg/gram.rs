//! Positive semidefinite matrices of the form Bᵀ W B, as operators that are assembled only on demand.

use std::sync::{Arc, OnceLock};

use faer::sparse::SparseColMat;
use faer::sparse::linalg::matmul::sparse_sparse_matmul;
use faer::{Mat, Par};
use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::tridiagonal::Tridiagonal;
use super::{DesignMatrix, LANE_COUNT, SetCurvature, sample_normal_lanes};
use crate::Random;
use crate::math::simd::selected_level;
use crate::math::vector::add_scaled;

/// Bounds on the rows that one thread assembles. They are fixed, so that sums do not depend on the thread count.
const MIN_TASK_SIZE: usize = 1 << 15;
const MAX_TASK_COUNT: usize = 16;

enum Operator {
    Rows { design: Arc<DesignMatrix>, weights: Vec<f64> },
    Sets(SetCurvature),
}

/// Bᵀ W B for a linear map B and nonnegative diagonal weights W.
pub struct Gram {
    operator: Operator,
    dense: OnceLock<Mat<f64>>,
    sparse: OnceLock<Option<SparseColMat<u32, f64>>>,
    band: OnceLock<Tridiagonal>,
}

impl Gram {
    /// The most products of two entries that assembling a sparse matrix may take.
    const MAX_SPARSE_PRODUCT_COUNT: usize = 100_000_000;

    fn new(operator: Operator) -> Arc<Self> {
        Arc::new(Self { operator, dense: OnceLock::new(), sparse: OnceLock::new(), band: OnceLock::new() })
    }

    pub fn from_weighted_rows(design: Arc<DesignMatrix>, weights: Vec<f64>) -> Arc<Self> {
        Self::new(Operator::Rows { design, weights })
    }

    pub fn from_rows(design: DesignMatrix) -> Arc<Self> {
        let weights = vec![1.0; design.row_count()];
        Self::from_weighted_rows(Arc::new(design), weights)
    }

    pub fn from_sets(curvature: SetCurvature) -> Arc<Self> {
        Self::new(Operator::Sets(curvature))
    }

    fn dimension(&self) -> usize {
        match &self.operator {
            Operator::Rows { design, .. } => design.column_count(),
            Operator::Sets(sets) => sets.item_count(),
        }
    }

    pub(super) fn add_product<const N: usize>(
        &self,
        level: Level,
        scale: f64,
        vectors: &[[f64; N]],
        sums: &mut [[f64; N]],
    ) {
        dispatch!(level, simd => add_operator_product(simd, &self.operator, scale, vectors, sums));
    }

    /// Adds a draw from Normal(0, scale × this matrix) to each lane.
    fn add_noise<const N: usize>(&self, scale: f64, rng: &mut Random, sums: &mut [[f64; N]]) {
        match &self.operator {
            Operator::Rows { design, weights } => {
                for (row, weight) in design.rows().zip(weights) {
                    let deviation = (scale * weight).sqrt();
                    row.scatter(sample_normal_lanes(rng).map(|normal| deviation * normal), sums);
                }
            }
            Operator::Sets(sets) => sets.add_noise(scale, rng, sums),
        }
    }

    fn assemble_dense(&self) -> Mat<f64> {
        let dimension = self.dimension();
        match &self.operator {
            // A prior has few rows, which may be long.
            Operator::Rows { design, weights } if design.row_count() <= 2 * dimension => {
                let mut root = Mat::<f64>::zeros(dimension, design.row_count());
                for (index, (row, weight)) in design.rows().zip(weights).enumerate() {
                    row.entries().for_each(|(column, value)| root[(column, index)] = weight.sqrt() * value);
                }
                &root * root.transpose()
            }
            Operator::Rows { design, weights } => {
                let task_size = MIN_TASK_SIZE.max(dimension * dimension).max(weights.len() / MAX_TASK_COUNT);
                let assemble_rows = |(task, weights): (usize, &[f64])| {
                    let mut entries = vec![[0.0]; dimension * dimension];
                    for (index, weight) in (task * task_size..).zip(weights) {
                        let row = design.row(index);
                        for (column, value) in row.entries() {
                            row.scatter([weight * value], &mut entries[column * dimension..]);
                        }
                    }
                    entries
                };
                let parts: Vec<_> = weights.par_chunks(task_size).enumerate().map(assemble_rows).collect();
                Mat::from_fn(dimension, dimension, |row, column| {
                    parts.iter().map(|part| part[column * dimension + row][0]).sum()
                })
            }
            Operator::Sets(_) => {
                let multiply_identity = |block: usize| {
                    let unit = |row| std::array::from_fn(|lane| f64::from(row == block * LANE_COUNT + lane));
                    let mut columns = vec![[0.0; LANE_COUNT]; dimension];
                    self.add_product(selected_level(), 1.0, &Vec::from_fn(dimension, unit), &mut columns);
                    columns
                };
                let blocks = Vec::from_fn(dimension.div_ceil(LANE_COUNT), multiply_identity);
                Mat::from_fn(dimension, dimension, |row, column| blocks[column / LANE_COUNT][row][column % LANE_COUNT])
            }
        }
    }

    /// `None` if the matrix is too dense.
    fn assemble_sparse(&self) -> Option<SparseColMat<u32, f64>> {
        let Operator::Rows { design, weights } = &self.operator else { return None };
        if design.rows().map(|row| row.columns.len().pow(2)).sum::<usize>() > Self::MAX_SPARSE_PRODUCT_COUNT {
            return None;
        }
        let rows = design.rows().zip(weights);
        let values: Vec<f64> =
            rows.flat_map(|(row, weight)| row.values.iter().map(move |value| weight.sqrt() * value)).collect();
        let transpose = design.transpose_with(&values);
        let root = transpose.transpose().to_col_major().ok()?;
        sparse_sparse_matmul(transpose, root.as_ref(), 1.0, Par::Seq).ok()
    }

    /// The diagonal, and the off-diagonal entries of rows that only join two adjacent parameters, as drift does.
    fn assemble_band(&self) -> Tridiagonal {
        let mut band = Tridiagonal::zeros(self.dimension());
        match &self.operator {
            Operator::Rows { design, weights } => {
                for (row, weight) in design.rows().zip(weights) {
                    row.entries().for_each(|(column, value)| band.diagonal[column] += weight * value * value);
                    if let &[first, second] = row.columns
                        && first.abs_diff(second) == 1
                    {
                        band.subdiagonal[first.max(second) as usize] += weight * row.values[0] * row.values[1];
                    }
                }
            }
            Operator::Sets(sets) => band.diagonal = sets.compute_diagonal(),
        }
        band
    }
}

#[simd]
fn add_operator_product<S: Simd, const N: usize>(
    _: S,
    operator: &Operator,
    scale: f64,
    vectors: &[[f64; N]],
    sums: &mut [[f64; N]],
) {
    match operator {
        Operator::Rows { design, weights } => {
            // Separate loops for reads and writes keep more cache misses in flight.
            const BLOCK_SIZE: usize = 64;
            let mut factors = [[0.0; N]; BLOCK_SIZE];
            for (block, weights) in weights.chunks(BLOCK_SIZE).enumerate() {
                for offset in 0..weights.len() {
                    factors[offset] = [0.0; N];
                    let projection = design.row(block * BLOCK_SIZE + offset).gather(vectors);
                    super::add_scaled_lanes(&mut factors[offset], scale * weights[offset], projection);
                }
                for (offset, &factors) in factors[..weights.len()].iter().enumerate() {
                    design.row(block * BLOCK_SIZE + offset).scatter(factors, sums);
                }
            }
        }
        Operator::Sets(sets) => sets.add_product(scale, vectors, sums),
    }
}

/// A nonempty sum of Gram matrices, each with a scale. Sums that differ only in scales share the assembled terms.
#[derive(Clone)]
pub struct GramSum(pub Vec<(f64, Arc<Gram>)>);

impl GramSum {
    pub fn dimension(&self) -> usize {
        self.0[0].1.dimension()
    }

    /// Adds `scale` times the product with each lane of `vectors` to `sums`.
    pub fn add_product<const N: usize>(&self, scale: f64, vectors: &[[f64; N]], sums: &mut [[f64; N]]) {
        for (term_scale, gram) in &self.0 {
            gram.add_product(selected_level(), scale * term_scale, vectors, sums);
        }
    }

    pub fn multiply(&self, vector: &[f64]) -> Vec<f64> {
        let mut product = vec![[0.0]; vector.len()];
        self.add_product(1.0, vector.as_chunks().0, &mut product);
        product.into_flattened()
    }

    /// Draws from Normal(0, this matrix).
    pub(super) fn sample_noise<const N: usize>(&self, rng: &mut Random) -> Vec<[f64; N]> {
        let mut noise = vec![[0.0; N]; self.dimension()];
        self.0.iter().for_each(|(scale, gram)| gram.add_noise(*scale, rng, &mut noise));
        noise
    }

    pub(super) fn to_dense(&self) -> Mat<f64> {
        let mut sum = Mat::zeros(self.dimension(), self.dimension());
        for (scale, gram) in &self.0 {
            // Assembly uses the thread pool, so it must not hold the cell's lock.
            let term = gram.dense.get().unwrap_or_else(|| {
                let term = gram.assemble_dense();
                gram.dense.get_or_init(|| term)
            });
            (0..sum.ncols())
                .for_each(|column| add_scaled(sum.col_as_slice_mut(column), *scale, term.col_as_slice(column)));
        }
        sum
    }

    /// `None` if a term is too dense. The pattern does not depend on the scales or the weights.
    pub(super) fn to_sparse(&self) -> Option<SparseColMat<u32, f64>> {
        let mut sum = SparseColMat::try_new_from_triplets(self.dimension(), self.dimension(), &[]).ok()?;
        for (scale, gram) in &self.0 {
            let term = gram.sparse.get_or_init(|| gram.assemble_sparse()).as_ref()?;
            let add = |sum: Option<&f64>, term: Option<&f64>| sum.unwrap_or(&0.0) + scale * term.unwrap_or(&0.0);
            sum = faer::sparse::ops::binary_op(sum.as_ref(), term.as_ref(), add).ok()?;
        }
        Some(sum)
    }

    pub(super) fn to_band(&self) -> Tridiagonal {
        let mut sum = Tridiagonal::zeros(self.dimension());
        for (scale, gram) in &self.0 {
            let term = gram.band.get_or_init(|| gram.assemble_band());
            add_scaled(&mut sum.diagonal, *scale, &term.diagonal);
            add_scaled(&mut sum.subdiagonal, *scale, &term.subdiagonal);
        }
        sum
    }

    pub fn compute_diagonal(&self) -> Vec<f64> {
        self.to_band().diagonal
    }
}

//! Tables of coordinates or descriptors, and the dense costs between two of them.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f64x8};
use fearless_simd_macros::simd;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::math::csr::CsrMatrix;
use crate::math::simd;
use crate::{Error, Result, Run};

/// Squares of larger values could overflow.
pub(crate) const MAX_COORDINATE: f64 = 1e100;

/// Vectors of equal length, in row-major order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct VectorTable {
    pub dimension: usize,
    pub values: Vec<f64>,
}

impl VectorTable {
    pub fn new(values: Vec<f64>, dimension: usize) -> Result<Self> {
        if dimension == 0 || !values.len().is_multiple_of(dimension) {
            return Err(Error::Options(format!("{} values do not fill rows of {dimension}", values.len())));
        }
        if let Some(index) = values.iter().position(|value| value.is_nan() || value.abs() >= MAX_COORDINATE) {
            let position = format!("row {}, column {}", index / dimension + 1, index % dimension + 1);
            return Err(Error::input(
                "vectors",
                None,
                format!("{position}: expected a finite number, not {}", values[index]),
            ));
        }
        Ok(Self { dimension, values })
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.dimension
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[f64] {
        &self.values[index * self.dimension..][..self.dimension]
    }

    pub fn iter(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.dimension)
    }

    /// Replaces each value by `transform(axis, value)`.
    pub fn map(&self, transform: impl Fn(usize, f64) -> f64) -> Self {
        let values = self.values.iter().zip((0..self.dimension).cycle()).map(|(&value, axis)| transform(axis, value));
        Self { dimension: self.dimension, values: values.collect() }
    }
}

/// The vectors of the rows, and those of the columns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Observations {
    Points([VectorTable; 2]),
    Descriptors([VectorTable; 2]),
}

impl Observations {
    pub fn tables(&self) -> &[VectorTable; 2] {
        let (Self::Points(tables) | Self::Descriptors(tables)) = self;
        tables
    }
}

/// Fails if `run` is cancelled or has timed out, with `done_fraction` of the comparisons made.
pub(super) fn check_comparison_time(run: &Run, done_fraction: f64) -> Result<()> {
    run.check_cancelled()?;
    run.report_progress("comparing vectors", done_fraction);
    if !run.is_timed_out() {
        return Ok(());
    }
    let seconds = (1.5 * run.elapsed() / done_fraction.max(0.01)).ceil();
    Err(Error::TooLarge(format!("comparing the two tables exceeds the time limit; try `--time-limit {seconds}`")))
}

/// The log weight of every pair: `-sharpness` times the mean squared difference.
pub(super) fn compute_dense_log_weights(
    rows: &VectorTable,
    columns: &VectorTable,
    sharpness: f64,
    run: &Run,
) -> Result<CsrMatrix> {
    const BATCH_ROW_COUNT: usize = 256;
    let mut log_weights = CsrMatrix::with_capacity(columns.len(), rows.len(), rows.len() * columns.len());
    let mut distances = vec![0.0; BATCH_ROW_COUNT.min(rows.len()) * columns.len()];
    for batch in rows.values.chunks(BATCH_ROW_COUNT * rows.dimension) {
        let outputs = distances.par_chunks_mut(columns.len().max(1));
        outputs.zip(batch.par_chunks(rows.dimension)).for_each(|(distances, query)| {
            dispatch!(simd::selected_level(), simd => compute_squared_distances(simd, query, &columns.values, distances));
        });
        for row in 0..batch.len() / rows.dimension {
            for (column, distance) in (0..).zip(&distances[row * columns.len()..][..columns.len()]) {
                let cost = distance * (sharpness / rows.dimension as f64);
                if cost.is_finite() {
                    log_weights.push(column, -cost);
                }
            }
            log_weights.end_row();
        }
        if log_weights.row_count() < rows.len() {
            check_comparison_time(run, log_weights.row_count() as f64 / rows.len() as f64)?;
        }
    }
    Ok(log_weights)
}

#[simd]
fn compute_squared_distances<S: Simd>(simd: S, query: &[f64], references: &[f64], distances: &mut [f64]) {
    let (query_vectors, query_tail) = query.as_chunks::<8>();
    for (reference, distance) in references.chunks_exact(query.len()).zip(distances) {
        let (reference_vectors, reference_tail) = reference.as_chunks::<8>();
        let mut sum = f64x8::splat(simd, 0.0);
        for (a, b) in query_vectors.iter().zip(reference_vectors) {
            let difference = f64x8::load_array_ref(simd, a) - f64x8::load_array_ref(simd, b);
            sum += difference * difference;
        }
        let tail_sum: f64 = query_tail.iter().zip(reference_tail).map(|(a, b)| (a - b) * (a - b)).sum();
        *distance = sum.reduce_sum() + tail_sum;
    }
}

//! The permanent of a dense matrix and its gradient, by Glynn's (2010) formula.
//!
//! `perm A` is the mean, over all signs `δ` with the last one positive, of `Π_i δ_i × Π_j Σ_i δ_i a_ij`.
//! The terms cancel, so the matrix must be balanced: then none is above 1 and their mean is at least `n!/nⁿ`.
//!
//! The signs of the first rows vary across vector lanes, those of the next rows along a Gray code, and the rest from
//! one *segment* of that code to the next.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::{Result, Run, Square};

/// The number of rows whose signs vary across the lanes.
const LANE_ROW_COUNT: usize = 5;
const LANE_COUNT: usize = 1 << LANE_ROW_COUNT;
/// The number of vectors that hold all the lanes, at the narrowest width.
const MAX_VECTOR_COUNT: usize = LANE_COUNT / 2;
/// Each segment recomputes its sums, so rounding errors do not accumulate beyond this many Gray code bits.
const MAX_GRAY_ROW_COUNT: usize = 10;

pub const SUPPORTED_SIZES: RangeInclusive<usize> = LANE_ROW_COUNT + 1..=36;

/// A value for each column, padded to whole vectors.
type ColumnValues = [[f64; 8]; SUPPORTED_SIZES.end().div_ceil(8)];

/// A value for each sign pattern of the lane rows.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct LaneValues([f64; LANE_COUNT]);

impl LaneValues {
    const ZERO: Self = Self([0.0; LANE_COUNT]);

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, vector: usize) -> S::f64s {
        S::f64s::from_slice(simd, &self.0[vector * S::f64s::LEN..][..S::f64s::LEN])
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, vector: usize, values: S::f64s) {
        values.store_slice(&mut self.0[vector * S::f64s::LEN..][..S::f64s::LEN]);
    }
}

/// The permanent of a balanced matrix.
pub fn compute_permanent(matrix: &Square, level: Level, run: &Run) -> Result<f64> {
    let terms = GlynnTerms::new(matrix);
    let add_segment = |segment, sum: &mut [f64]| sum[0] += dispatch!(level, simd => sum_segment(simd, &terms, segment));
    Ok(terms.average_over_signs(1, add_segment, run)?[0])
}

/// The permanent of each minor of a balanced matrix, which is the gradient of its permanent.
pub fn compute_minors(matrix: &Square, level: Level, run: &Run) -> Result<Square> {
    let terms = GlynnTerms::new(matrix);
    let add_segment =
        |segment, sums: &mut [f64]| dispatch!(level, simd => accumulate_minors(simd, &terms, segment, sums));
    Ok(Square::from_values(matrix.size(), terms.average_over_signs(matrix.values().len(), add_segment, run)?))
}

/// -1 if `bit` is set in `pattern`, and otherwise 1.
#[inline(always)]
fn get_sign(pattern: usize, bit: usize) -> f64 {
    1.0 - 2.0 * f64::from((pattern >> bit & 1) as u8)
}

/// The product of all the signs in `pattern`.
#[inline(always)]
fn get_parity(pattern: usize) -> f64 {
    get_sign(pattern.count_ones() as usize, 0)
}

/// A matrix, laid out for the sum over signs.
struct GlynnTerms {
    size: usize,
    /// The lane rows' part of each column's signed sum, in pairs of columns. An odd size is padded with a column whose
    /// sum is always 1.
    lane_sums: Vec<[LaneValues; 2]>,
    lane_parities: LaneValues,
    /// The rows after the lane rows.
    rows: Vec<ColumnValues>,
    gray_row_count: usize,
}

impl GlynnTerms {
    fn new(matrix: &Square) -> Self {
        let size = matrix.size();
        let mut lane_sums = vec![[LaneValues::ZERO; 2]; size.div_ceil(2)];
        for (column, LaneValues(sums)) in lane_sums.as_flattened_mut()[..size].iter_mut().enumerate() {
            // Each row doubles the patterns: those with its sign positive, and then those with it negative.
            for row in 0..LANE_ROW_COUNT {
                for lane in 0..1 << row {
                    sums[lane + (1 << row)] = sums[lane] - matrix[row][column];
                    sums[lane] += matrix[row][column];
                }
            }
        }
        let mut rows = vec![ColumnValues::default(); size - LANE_ROW_COUNT];
        for (padded, row) in rows.iter_mut().zip(matrix.rows().skip(LANE_ROW_COUNT)) {
            padded.as_flattened_mut()[..size].copy_from_slice(row);
        }
        let gray_row_count = MAX_GRAY_ROW_COUNT.min(size - 1 - LANE_ROW_COUNT);
        Self { size, lane_sums, lane_parities: LaneValues(std::array::from_fn(get_parity)), rows, gray_row_count }
    }

    /// The mean over all signs of `length` values, to which `add_segment` adds the terms of one segment. Segments are
    /// grouped and summed in the same order on any number of threads.
    fn average_over_signs(
        &self,
        length: usize,
        add_segment: impl Fn(usize, &mut [f64]) + Sync,
        run: &Run,
    ) -> Result<Vec<f64>> {
        let sign_count = self.size - 1;
        let segment_count: usize = 1 << (sign_count - LANE_ROW_COUNT - self.gray_row_count);
        let task_count = (segment_count / 8).clamp(1, 256);
        let run_task = |task: usize| {
            let mut sums = vec![0.0; length];
            for segment in (task..segment_count).step_by(task_count) {
                run.check_cancelled()?;
                add_segment(segment, &mut sums);
            }
            run.report_progress("summing", task as f64 / task_count as f64);
            Ok(sums)
        };
        let partial_sums: Vec<Vec<f64>> = match task_count {
            1 => vec![run_task(0)?],
            _ => (0..task_count).into_par_iter().map(run_task).collect::<Result<_>>()?,
        };
        let pattern_count = (1u64 << sign_count) as f64;
        Ok(Vec::from_fn(length, |index| partial_sums.iter().map(|sums| sums[index]).sum::<f64>() / pattern_count))
    }

    /// The part of each column's signed sum that comes from the rows outside the lanes, whose signs are `pattern`.
    #[inline(always)]
    fn sum_rows<S: Simd>(&self, simd: S, pattern: usize) -> ColumnValues {
        let mut sums = ColumnValues::default();
        sums.as_flattened_mut()[self.size] = 1.0;
        for bit in 0..self.rows.len() {
            self.add_row(simd, bit, get_sign(pattern, bit), &mut sums);
        }
        sums
    }

    #[inline(always)]
    fn add_row<S: Simd>(&self, simd: S, bit: usize, factor: f64, sums: &mut ColumnValues) {
        for (vector, sums) in sums.iter_mut().enumerate() {
            let entries = f64x8::load_array_ref(simd, &self.rows[bit][vector]);
            entries.mul_add(factor, f64x8::load_array_ref(simd, sums)).store_array(sums);
        }
    }
}

#[simd]
#[expect(clippy::needless_range_loop, reason = "loops of a constant length keep the products in registers")]
fn sum_segment<S: Simd>(simd: S, terms: &GlynnTerms, segment: usize) -> f64 {
    let mut pattern = segment << terms.gray_row_count;
    let mut sums = terms.sum_rows(simd, pattern);
    let vector_count = LANE_COUNT / S::f64s::LEN;
    let mut total = S::f64s::splat(simd, 0.0);
    let lane_sums = &terms.lane_sums.as_flattened()[..terms.size];
    for step in 1..=1usize << terms.gray_row_count {
        let mut products = [S::f64s::splat(simd, get_parity(pattern)); MAX_VECTOR_COUNT];
        for (column, lane_sums) in lane_sums.iter().enumerate() {
            for vector in 0..vector_count {
                products[vector] *= lane_sums.load(simd, vector) + sums.as_flattened()[column];
            }
        }
        let mut signed_sum = products[0] * terms.lane_parities.load(simd, 0);
        for vector in 1..vector_count {
            signed_sum += products[vector] * terms.lane_parities.load(simd, vector);
        }
        total += signed_sum;
        let bit = step.trailing_zeros() as usize;
        pattern ^= 1 << bit;
        terms.add_row(simd, bit, 2.0 * get_sign(pattern, bit), &mut sums);
    }
    total.reduce_sum()
}

/// The state of two adjacent columns along a segment.
#[derive(Clone, Copy)]
struct ColumnPairState {
    /// The product over the columns before them.
    prefix: LaneValues,
    /// For each, the running total of the products over all the other columns.
    totals: [LaneValues; 2],
}

/// Adds to minor `(i, j)` each term's `δ_i` times its product over the columns other than `j`.
///
/// Those products come from prefixes and suffixes, two columns at a time, and go into running totals. The signed sum
/// of a row outside the lanes follows by summation by parts: whenever its sign changes, it adds twice the running
/// total, with the old sign; and at the end it adds the whole total, with the last sign.
#[simd]
#[expect(clippy::needless_range_loop, reason = "loops of a constant length keep the products in registers")]
fn accumulate_minors<S: Simd>(simd: S, terms: &GlynnTerms, segment: usize, minors: &mut [f64]) {
    let mut pattern = segment << terms.gray_row_count;
    let mut sums = terms.sum_rows(simd, pattern);
    let size = terms.size;
    let pair_count = terms.lane_sums.len();
    let vector_count = LANE_COUNT / S::f64s::LEN;
    let zero = S::f64s::splat(simd, 0.0);
    let mut pairs = vec![ColumnPairState { prefix: LaneValues::ZERO, totals: [LaneValues::ZERO; 2] }; pair_count];
    let mut sign_change_sums = vec![[zero; 2]; (terms.gray_row_count + 1) * pair_count];
    for step in 1..=1usize << terms.gray_row_count {
        let pairs = &mut pairs[..pair_count];
        let pair_sums = &sums.as_flattened().as_chunks::<2>().0[..pair_count];
        let mut products = [S::f64s::splat(simd, get_parity(pattern)); MAX_VECTOR_COUNT];
        for pair in 0..pair_count {
            let [left, right] = &terms.lane_sums[pair];
            let [left_sum, right_sum] = pair_sums[pair];
            for vector in 0..vector_count {
                pairs[pair].prefix.store::<S>(vector, products[vector]);
                products[vector] *= (left.load(simd, vector) + left_sum) * (right.load(simd, vector) + right_sum);
            }
        }
        let bit = step.trailing_zeros() as usize;
        let sign_change = 2.0 * get_sign(pattern, bit);
        let row_sums = &mut sign_change_sums[bit * pair_count..][..pair_count];
        let mut suffixes = [zero; MAX_VECTOR_COUNT];
        for vector in 0..vector_count {
            suffixes[vector] = terms.lane_parities.load(simd, vector);
        }
        for pair in (0..pair_count).rev() {
            let [left, right] = &terms.lane_sums[pair];
            let [left_sum, right_sum] = pair_sums[pair];
            let ColumnPairState { prefix, totals: [left_totals, right_totals] } = &mut pairs[pair];
            // Minus zero is the additive identity, so the compiler can omit the first addition.
            let mut lane_totals = [-zero; 2];
            for vector in 0..vector_count {
                let left = left.load(simd, vector) + left_sum;
                let right = right.load(simd, vector) + right_sum;
                let other_columns = prefix.load(simd, vector) * suffixes[vector];
                let left_total = other_columns.mul_add(right, left_totals.load(simd, vector));
                let right_total = other_columns.mul_add(left, right_totals.load(simd, vector));
                suffixes[vector] *= left * right;
                left_totals.store::<S>(vector, left_total);
                right_totals.store::<S>(vector, right_total);
                lane_totals[0] += left_total;
                lane_totals[1] += right_total;
            }
            row_sums[pair] = [
                lane_totals[0].mul_add(sign_change, row_sums[pair][0]),
                lane_totals[1].mul_add(sign_change, row_sums[pair][1]),
            ];
        }
        pattern ^= 1 << bit;
        terms.add_row(simd, bit, -sign_change, &mut sums);
    }

    for column in 0..size {
        // Folding the lanes in half sums out the sign of the last lane row.
        let LaneValues(totals) = &mut pairs[column / 2].totals[column % 2];
        for row in (0..LANE_ROW_COUNT).rev() {
            for lane in 0..1 << row {
                minors[row * size + column] += totals[lane] - totals[lane + (1 << row)];
                totals[lane] += totals[lane + (1 << row)];
            }
        }
        for bit in 0..size - LANE_ROW_COUNT {
            let sums = sign_change_sums.get(bit * pair_count + column / 2);
            let sign_change_sum = sums.map_or(0.0, |sums| sums[column % 2].reduce_sum());
            minors[(LANE_ROW_COUNT + bit) * size + column] += get_sign(pattern, bit) * totals[0] + sign_change_sum;
        }
    }
}

//! A point of the relaxation in 16-bit fixed point, for the fast separation of violated triangle inequalities.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use rand::RngExt;
use rayon::prelude::*;

use crate::math::simd;
use crate::{Random, Square};

/// The fixed-point representation of 1.
const ONE: i16 = 1 << 12;

/// The degree to which each item precedes each other, from `-ONE` to `ONE`.
pub struct PrecedenceMatrix(Square<i16>);

impl PrecedenceMatrix {
    /// The identity order.
    pub fn new(item_count: usize) -> Self {
        Self(Square::from_fn(item_count, |a, b| ONE * b.cmp(&a) as i16))
    }

    /// Sets the degree, from 0 to 1, to which the pair `a < b` is inverted.
    pub fn set_inversion(&mut self, pair: [u32; 2], inversion: f64) {
        let [a, b] = pair.map(|item| item as usize);
        let precedence = (f64::from(ONE) * (1.0 - 2.0 * inversion)) as i16;
        self.0[a][b] = precedence;
        self.0[b][a] = -precedence;
    }

    /// For each of the pairs `a < b`, the most violated triangle that puts `b` before `a`, if there is one.
    ///
    /// Ties are common, and are broken at random: the bound rises fastest on triangles that share few pairs.
    pub fn find_violated_triangles(&self, pairs: &[[u32; 2]], rng: &mut Random) -> Vec<[u32; 3]> {
        let starts = Vec::from_fn(pairs.len(), |_| rng.random_range(0..self.0.size()));
        let separate_pair = |(&[a, b], start): (&[u32; 2], usize)| {
            // The cycle b, a, c is violated where ba + ac - bc > ONE, by more than the quantisation error.
            let [row_a, row_b] = [a, b].map(|item| &self.0[item as usize]);
            let threshold = ONE + 4 - row_b[a as usize];
            let c = dispatch!(simd::selected_level(), simd => argmax_difference(simd, row_a, row_b, threshold, start))?;
            let mut triangle = [a, b, c as u32];
            triangle.sort_unstable();
            Some(triangle)
        };
        pairs.par_iter().zip(starts).with_min_len(1 << 11).filter_map(separate_pair).collect()
    }

    /// Rounds by random pivots, as in LP-KwikSort (Ailon, Charikar and Newman, 2008). If no triangle is violated, the
    /// result respects every integral precedence.
    pub fn sort_by_random_pivots(&self, items: &mut [u32], rng: &mut Random) {
        if items.len() < 2 {
            return;
        }
        items.swap(0, rng.random_range(0..items.len()));
        let pivot_row = &self.0[items[0] as usize];
        let threshold = rng.random_range(-ONE / 2..ONE / 2);
        let pivot_index = itertools::partition(&mut items[1..], |&item| pivot_row[item as usize] < threshold);
        items.swap(0, pivot_index);
        self.sort_by_random_pivots(&mut items[..pivot_index], rng);
        self.sort_by_random_pivots(&mut items[pivot_index + 1..], rng);
    }
}

/// The index of the largest `left - right`, if that is above `threshold`. A tie goes to the first index from `start`,
/// cyclically.
#[simd]
pub fn argmax_difference<S: Simd>(
    _simd: S,
    left: &[i16],
    right: &[i16],
    threshold: i16,
    start: usize,
) -> Option<usize> {
    const CHUNK_LENGTH: usize = 32;
    let subtract_from = |offset: usize| left[offset..].iter().zip(&right[offset..]).map(|(a, b)| a.wrapping_sub(*b));
    let max_difference = subtract_from(0).fold(threshold, i16::max);
    if max_difference == threshold {
        return None;
    }
    // Whole chunks are tested with no branch, which compiles to vector instructions.
    let may_contain_max = |&offset: &usize| {
        let chunks = left[offset..].first_chunk::<CHUNK_LENGTH>().zip(right[offset..].first_chunk::<CHUNK_LENGTH>());
        chunks.is_none_or(|(left, right)| {
            (0..CHUNK_LENGTH).fold(false, |any, index| any | (left[index].wrapping_sub(right[index]) == max_difference))
        })
    };
    let offsets = (start..left.len()).step_by(CHUNK_LENGTH).chain((0..start).step_by(CHUNK_LENGTH));
    offsets
        .filter(may_contain_max)
        .find_map(|offset| Some(offset + subtract_from(offset).position(|difference| difference == max_difference)?))
}

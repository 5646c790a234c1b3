//! Precision matrices that are sums of Gram matrices: solves, log determinants and Gaussian draws.

mod design;
mod gram;
mod iterative;
mod precision;
mod set_tree;
mod sparse;
#[cfg(test)]
mod tests;
mod tridiagonal;

pub use design::DesignMatrix;
pub use gram::{Gram, GramSum};
pub use precision::{Precision, Solver};
use rand::RngExt;
use rand_distr::StandardNormal;
pub use set_tree::{SetCurvature, SetTree};

use crate::Random;

/// The number of vectors that one pass over a matrix multiplies. Their entries for one row fill a cache line.
pub const LANE_COUNT: usize = 8;

/// One entry of each of [`LANE_COUNT`] vectors.
pub type Lanes = [f64; LANE_COUNT];

#[inline(always)]
pub fn add_scaled_lanes<const N: usize>(sums: &mut [f64; N], factor: f64, terms: [f64; N]) {
    // Working on a copy makes the loads and stores whole vectors.
    let mut updated = *sums;
    let mut lane = 0;
    while lane < N {
        updated[lane] += factor * terms[lane];
        lane += 1;
    }
    *sums = updated;
}

#[inline(always)]
pub fn multiply_lanes<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    std::array::from_fn(|lane| a[lane] * b[lane])
}

/// The sort key of a row that joins two parameters, the lower first. In this order, a pass over the rows reads the lower
/// ones sequentially, and the upper ones from a tile that fits in the cache.
pub fn compute_tiled_key([lower, upper]: [u32; 2]) -> u64 {
    const TILE_BITS: u32 = 11;
    (u64::from(upper >> TILE_BITS) << 32 | u64::from(lower)) << TILE_BITS | u64::from(upper % (1 << TILE_BITS))
}

/// One of the vectors that `vectors` interleaves.
pub fn extract_lane(vectors: &[Lanes], lane: usize) -> impl Iterator<Item = f64> {
    vectors.iter().map(move |lanes| lanes[lane])
}

#[inline(always)]
fn sample_normal_lanes<const N: usize>(rng: &mut Random) -> [f64; N] {
    std::array::from_fn(|_| rng.sample(StandardNormal))
}

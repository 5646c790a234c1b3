//! Operations on slices of floats.

/// The inner product over the shorter slice, in lanes that the compiler vectorises. The summation order is fixed,
/// unlike `algebraic_add`'s, so that a seed gives the same chain from every build.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let (a_chunks, a_remainder) = a[..length].as_chunks::<8>();
    let (b_chunks, b_remainder) = b[..length].as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..8 {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    lanes.iter().sum::<f64>() + a_remainder.iter().zip(b_remainder).map(|(a, b)| a * b).sum::<f64>()
}

/// Adds `factor * terms` to `sums`, over the shorter slice.
#[inline(always)]
pub fn add_scaled(sums: &mut [f64], factor: f64, terms: &[f64]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += factor * term;
    }
}

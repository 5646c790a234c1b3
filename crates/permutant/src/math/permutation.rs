//! Permutations, stored as slices of indices.

/// Converts an order into each item's rank from 0, or ranks into an order.
pub fn invert(permutation: &[u32]) -> Vec<u32> {
    let mut inverse = vec![0; permutation.len()];
    permutation.iter().zip(0..).for_each(|(&value, index)| inverse[value as usize] = index);
    inverse
}

/// The indices from the highest score to the lowest. The sort is stable.
pub fn argsort_descending(scores: &[f64]) -> Vec<u32> {
    let mut order: Vec<u32> = (0..scores.len() as u32).collect();
    order.sort_by(|&a, &b| scores[b as usize].total_cmp(&scores[a as usize]));
    order
}

/// A vector of `length` defaults, with `values[i]` at index `indices[i]`.
pub fn scatter<T: Copy + Default>(values: &[T], indices: &[u32], length: usize) -> Vec<T> {
    let mut scattered = vec![T::default(); length];
    values.iter().zip(indices).for_each(|(&value, &index)| scattered[index as usize] = value);
    scattered
}

//! The best order of a few items, by dynamic programming over subsets (Held and Karp, 1962).

use super::objective::{BestOrder, ROUNDING_TOLERANCE};
use crate::Square;
use crate::math::subset::members;

/// The best order of `items`, and exactly whether another is as good.
pub fn solve(margins: &Square<f64>, items: &[u32]) -> BestOrder {
    let item_count = items.len();
    // The cost of placing an item after a set is the sum of two lookups, one for each half of the set's bits.
    let low_bit_count = item_count / 2;
    let low_sums = compute_subset_sums(margins, items, &items[..low_bit_count]);
    let high_sums = compute_subset_sums(margins, items, &items[low_bit_count..]);
    let get_cost = |min_costs: &[f64], set: usize, last: usize| {
        min_costs[set ^ (1 << last)]
            + low_sums[(set & ((1 << low_bit_count) - 1)) * item_count + last]
            + high_sums[(set >> low_bit_count) * item_count + last]
    };
    let mut min_costs = vec![0.0; 1 << item_count];
    for set in 1..min_costs.len() {
        min_costs[set] = members(set).map(|last| get_cost(&min_costs, set, last)).fold(f64::INFINITY, f64::min);
    }

    let mut set = min_costs.len() - 1;
    let violation = min_costs[set];
    let mut order = items.to_vec();
    let mut tied = false;
    for entry in order.iter_mut().rev() {
        let max_cost = min_costs[set] + violation * ROUNDING_TOLERANCE;
        let mut minimizers = members(set).filter(|&last| get_cost(&min_costs, set, last) <= max_cost);
        let last = minimizers.next().expect("some member attains the minimum");
        tied |= minimizers.next().is_some();
        *entry = items[last];
        set ^= 1 << last;
    }
    BestOrder { order, violation, lower_bound: violation, proven: true, tied }
}

/// For each subset of `others` and then each of `items`, the sum of the item's positive margins over the subset.
fn compute_subset_sums(margins: &Square<f64>, items: &[u32], others: &[u32]) -> Vec<f64> {
    let mut sums = vec![0.0; items.len()];
    for &other in others {
        let previous_length = sums.len();
        sums.extend_from_within(..);
        for (sum, &item) in sums[previous_length..].iter_mut().zip(items.iter().cycle()) {
            *sum += margins[item as usize][other as usize].max(0.0);
        }
    }
    sums
}

//! Splits the items into blocks whose order among themselves is all but certain.

use crate::Square;
use crate::math::permutation::argsort_descending;

/// The largest probability with which items may cross a cut.
const TOLERANCE: f64 = 1e-9;

/// Blocks of items, from first to last.
#[derive(Debug, Clone, PartialEq)]
pub struct Split {
    /// Each block's items, roughly best first.
    pub blocks: Vec<Vec<u32>>,
    /// A bound on the probability that some item leaves its block.
    pub error: f64,
}

/// Splits items whose log odds of `a` before `b` are `concentration * margins[a][b]`.
///
/// If each a in A beats each b in B by log odds d(a, b), the probability that some b precedes some a is at most the sum
/// of exp(-d(a, b)). Every such a then wins more pairs than every such b, so sorting by pairs won lays out all cuts.
pub fn split(margins: &Square, concentration: f64) -> Split {
    let win_counts: Vec<f64> =
        margins.rows().map(|row| row.iter().filter(|&&margin| margin > 0.0).count() as f64).collect();
    let (order, min_log_odds) = (argsort_descending(&win_counts), -TOLERANCE.ln());
    let mut split = Split { blocks: vec![], error: 0.0 };
    // No cut before `reach` is possible. `leaks[j]` sums the probabilities that position j precedes one of those passed.
    let (mut start, mut reach, mut crossing_bounds) = (0, 0, vec![0.0; order.len()]);
    for (position, &item) in order.iter().enumerate() {
        reach = reach.max(position);
        for later in (reach + 1..order.len()).rev() {
            let log_odds = concentration * margins[item as usize][order[later] as usize];
            if log_odds < min_log_odds {
                reach = later;
                break;
            }
            crossing_bounds[later] += if log_odds < 3.0 * min_log_odds { (-log_odds).exp() } else { 0.0 };
        }
        if reach == position {
            let crossing_bound: f64 = crossing_bounds[position + 1..].iter().sum();
            if crossing_bound < TOLERANCE {
                split.blocks.push(order[start..=position].to_vec());
                split.error += crossing_bound;
                start = position + 1;
            }
        }
    }
    split
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_only_where_every_pair_across_is_firm() {
        let tiers = [2.0f64, 0.0, 1.0, 0.0, 1.0];
        let mut margins = Square::from_fn(5, |a, b| (tiers[b] - tiers[a]).clamp(-1.0, 1.0));
        let min_log_odds = split(&margins, 25.0);
        assert_eq!(min_log_odds.blocks, [vec![1, 3], vec![2, 4], vec![0]]);
        assert!((min_log_odds.error / (10.0 * (-25.0f64).exp()) - 1.0).abs() < 1e-9);
        // Each pair alone is firm at 21, but not six together.
        assert_eq!(split(&margins, 21.0).blocks.len(), 1);
        (margins[0][1], margins[1][0]) = (1.0, -1.0);
        assert_eq!(split(&margins, 1e3).blocks.len(), 1);
    }
}

//! The objective of the linear ordering problem, and its solution type.

use crate::Square;

/// Sums whose relative difference is below this count as equal, since rounding could separate them.
pub(super) const ROUNDING_TOLERANCE: f64 = 1e-12;

/// The best order found, and what is proven about it.
#[derive(Debug, Clone, PartialEq)]
pub struct BestOrder {
    /// The items, from first to last.
    pub order: Vec<u32>,
    /// The sum of the positive margins that the order contradicts.
    pub violation: f64,
    /// No order has a smaller violation than this.
    pub lower_bound: f64,
    /// Whether the bound meets the violation: no order is better by as much as a billionth of it.
    pub proven: bool,
    /// Whether another order is known to be as good. This is exact where no component has over 14 items.
    pub tied: bool,
}

/// The sum of the positive margins that `order` contradicts. It may list only some of the items.
pub fn violation(margins: &Square<f64>, order: &[u32]) -> f64 {
    list_pair_violations(margins, order).fold(0.0, |sum, margin| sum + margin)
}

/// The mean of the margins that `order` contradicts, which is the scale of the remaining trade-offs.
pub(super) fn compute_mean_violated_margin(margins: &Square<f64>, order: &[u32]) -> f64 {
    let accumulate = |(sum, count), margin: f64| (sum + margin, count + usize::from(margin > 0.0));
    let (sum, count) = list_pair_violations(margins, order).fold((0.0, 0), accumulate);
    sum / count as f64
}

/// For each pair, the margin that `order` contradicts, or 0.
fn list_pair_violations(margins: &Square<f64>, order: &[u32]) -> impl Iterator<Item = f64> {
    order.iter().enumerate().flat_map(move |(position, &item)| {
        let row = &margins[item as usize];
        order[..position].iter().map(|&earlier| row[earlier as usize].max(0.0))
    })
}

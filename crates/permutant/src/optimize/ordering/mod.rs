//! The linear ordering problem: the order that least contradicts a matrix of pairwise margins.
//!
//! Margins are antisymmetric, and `margins[a][b] > 0` favours `a` before `b`. An order's *violation* is the sum of the
//! positive margins that it contradicts. With margins of votes, Kemeny's order has the minimum violation.

mod branch_and_bound;
mod common_divisor;
mod components;
mod local_search;
mod objective;
mod precedence;
mod relaxation;
mod subset_dp;
#[cfg(test)]
mod tests;

use itertools::Itertools;

use self::local_search::LocalSearch;
pub use self::objective::{BestOrder, violation};
use crate::{Error, Result, Run, Square};

/// The work allowed for each second of the time limit. Work is an estimate in nanoseconds, so that a search stops at
/// the same point on every machine, and on most well before the time limit.
const WORK_PER_SECOND: f64 = 0.4e9;

/// The order with the minimum violation of the antisymmetric `margins`. If the proof is intractable or times out, this
/// is the best order found, with a lower bound.
pub fn best_order(margins: &Square<f64>, run: &Run) -> Result<BestOrder> {
    // Every component has a local optimum before any proof starts, and small ones go first, in case of a timeout.
    let mut components = find_local_optima(margins, run)?.into_iter().enumerate().collect_vec();
    components.sort_by_key(|(_, order)| order.len());
    let mut orders = vec![Vec::new(); components.len()];
    let mut best = BestOrder { order: Vec::new(), violation: 0.0, lower_bound: 0.0, proven: true, tied: false };
    for (index, order) in components {
        let component = solve_component(margins, order, run)?;
        best.violation += component.violation;
        best.lower_bound += component.lower_bound;
        best.proven &= component.proven;
        best.tied |= component.tied;
        orders[index] = component.order;
    }
    best.order = orders.concat();
    best.tied = best.tied || LocalSearch::new(margins, best.order.clone()).has_neutral_move();
    Ok(best)
}

/// A local optimum, found quickly and with no proof: moving any one item would not reduce its violation.
pub fn local_order(margins: &Square<f64>, run: &Run) -> Result<Vec<u32>> {
    Ok(find_local_optima(margins, run)?.concat())
}

/// Branch and bound is usually far faster than dynamic programming, but only the cost of the latter is known in
/// advance. So where both apply, that cost is the budget of branch and bound.
fn solve_component(margins: &Square<f64>, order: Vec<u32>, run: &Run) -> Result<BestOrder> {
    match order.len() {
        ..=14 => Ok(subset_dp::solve(margins, &order)),
        item_count @ ..=22 => {
            let best = branch_and_bound::solve(margins, order, (item_count << item_count) as f64, run)?;
            Ok(if best.proven || run.is_timed_out() { best } else { subset_dp::solve(margins, &best.order) })
        }
        _ => branch_and_bound::solve(margins, order, run.time_limit * WORK_PER_SECOND, run),
    }
}

/// A locally optimal order of each strongly connected component, in topological order.
fn find_local_optima(margins: &Square<f64>, run: &Run) -> Result<Vec<Vec<u32>>> {
    if !margins.values().iter().map(|margin| margin.abs()).sum::<f64>().is_finite() {
        return Err(Error::Options("the margins between items must be numbers with a finite sum".into()));
    }
    run.report_progress("ordering the items", 0.0);
    let components = components::find_strong_components(margins, run)?;
    components.iter().map(|items| Ok(LocalSearch::from_borda_order(margins, items).descend(run)?.order)).collect()
}

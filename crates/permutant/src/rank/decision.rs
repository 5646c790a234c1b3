//! The built-in rules: for each, the choice with the least expected loss.

use serde::{Deserialize, Serialize};

use super::distance::PositionCost;
use super::options::Rule;
use super::posterior::TopProbabilities;
use crate::math::permutation::{argsort_descending, invert};
use crate::optimize::assignment;
use crate::optimize::ordering::{self, BestOrder};
use crate::{Result, Run, Square};

/// Exact probabilities whose relative difference is below this are equal up to rounding.
const TOLERANCE: f64 = 1e-9;

/// The choice, and its expected loss.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// The rule that chose.
    pub rule: Rule,
    /// The chosen items, best first.
    pub items: Vec<String>,
    /// The expected loss; `None` where there is no posterior.
    pub expected_loss: Option<f64>,
    /// Whether another choice is as good, exactly or within the sampling error.
    pub tied: bool,
    /// The other items that are as good as the last one chosen.
    pub rivals: Vec<String>,
    /// For a whole order, its distance to the ballots.
    pub disagreements: Option<f64>,
    /// For a whole order, whether it is known to be optimal.
    pub proven: Option<bool>,
    /// For a whole order, the optimality gap: in disagreements for `ranking:map`, else in loss.
    pub gap: Option<f64>,
}

fn select_names(names: &[String], indices: &[u32]) -> Vec<String> {
    indices.iter().map(|&item| names[item as usize].clone()).collect()
}

impl Decision {
    /// The items that are likeliest to be in the top K.
    pub(super) fn from_top_probabilities(rule: Rule, names: &[String], top: &TopProbabilities) -> Self {
        let TopProbabilities { log_probabilities, relative_errors } = top;
        let order = argsort_descending(log_probabilities);
        let cumulative = order.iter().scan(0.0, |sum, &item| {
            *sum += log_probabilities[item as usize].exp();
            Some(*sum)
        });
        let cumulative: Vec<f64> = cumulative.collect();
        let chosen_count = match rule {
            Rule::Set(k) => k,
            Rule::Shortlist(level) => names.len().min(1 + cumulative.partition_point(|&sum| sum < level - TOLERANCE)),
            _ => 1,
        };
        let max_loss = if let Rule::Set(k) = rule { k as f64 } else { 1.0 };
        let last = order[chosen_count - 1] as usize;
        let is_tied_with_last = |&&item: &&u32| {
            // Two items that were never sampled in the top have no ratio, and are tied.
            let ratio = (log_probabilities[item as usize] - log_probabilities[last]).exp().min(1.0);
            1.0 - ratio <= TOLERANCE + 2.0 * (relative_errors[last] + ratio * relative_errors[item as usize])
        };
        let rivals: Vec<u32> = order[chosen_count..].iter().filter(is_tied_with_last).copied().collect();
        Self {
            rule,
            items: select_names(names, &order[..chosen_count]),
            expected_loss: Some((max_loss - cumulative[chosen_count - 1]).max(0.0)),
            tied: !rivals.is_empty(),
            rivals: select_names(names, &rivals),
            disagreements: None,
            proven: None,
            gap: None,
        }
    }

    pub(super) fn from_order(
        rule: Rule,
        names: &[String],
        best: &BestOrder,
        expected_loss: Option<f64>,
        ballot_distance: f64,
    ) -> Self {
        Self {
            rule,
            items: select_names(names, &best.order),
            expected_loss: expected_loss.map(|loss| loss.max(0.0)),
            tied: best.tied,
            rivals: vec![],
            disagreements: Some(ballot_distance),
            proven: Some(best.proven),
            gap: Some(if best.proven { 0.0 } else { best.violation - best.lower_bound }).filter(|gap| gap.is_finite()),
        }
    }
}

/// The order with the least expected Kendall distance to the truth, and that distance, given `[before][after]`.
pub fn minimize_pairwise_loss(mut pairs: Square, standard_error: f64, run: &Run) -> Result<(BestOrder, f64)> {
    let mut min_loss = 0.0;
    for a in 0..pairs.size() {
        for b in 0..a {
            let margin = pairs[a][b] - pairs[b][a];
            min_loss += pairs[a][b].min(pairs[b][a]);
            (pairs[a][b], pairs[b][a]) = (margin, -margin);
        }
    }
    let mut best = ordering::best_order(&pairs, run)?;
    let threshold = TOLERANCE + 4.0 * standard_error;
    best.tied |= best.order.windows(2).any(|pair| pairs[pair[0] as usize][pair[1] as usize] <= threshold);
    let expected_loss = min_loss + best.violation;
    Ok((best, expected_loss))
}

/// The order with the least expected positional distance to the truth, and that distance, given `[item][rank]`.
pub fn minimize_positional_loss(
    mut ranks: Square,
    cost: &dyn PositionCost,
    standard_error: f64,
    run: &Run,
) -> Result<(BestOrder, f64)> {
    (0..ranks.size()).for_each(|item| cost.convert_weights_to_costs(&mut ranks[item]));
    let best = find_min_cost_order(&ranks, 4.0 * standard_error, run)?;
    let expected_loss = best.violation;
    Ok((best, expected_loss))
}

/// The order with the least sum of `costs[item][rank]`. It is tied if swapping two items costs at most `slack`.
pub fn find_min_cost_order(costs: &Square, slack: f64, run: &Run) -> Result<BestOrder> {
    let order = invert(&assignment::cheapest(costs, run)?);
    let get_cost = |rank: usize, new_rank: usize| costs[order[rank] as usize][new_rank];
    let total: f64 = (0..order.len()).map(|rank| get_cost(rank, rank)).sum();
    let is_free_swap =
        |a, b| get_cost(a, b) + get_cost(b, a) <= (get_cost(a, a) + get_cost(b, b)) * (1.0 + TOLERANCE) + slack;
    let tied = (0..order.len()).any(|a| (0..a).any(|b| is_free_swap(a, b)));
    Ok(BestOrder { order, violation: total, lower_bound: total, proven: true, tied })
}

//! The main table of a ranking: a row for each item, best first.

use itertools::Itertools;

use crate::rank::Ranking;
use crate::report::format::format_level;
use crate::report::section::Section;
use crate::report::table::{ResultColumn, ResultTable};

pub(super) fn build_section(ranking: &Ranking) -> Section<'_> {
    let description = ranking.rank_intervals.as_ref().map_or_default(|_| {
        let level = format_level(ranking.level);
        format!("Each dot is a mean rank, and its bar contains the true rank with a probability of at least {level}.")
    });
    Section::new("The order", description, || build_table(ranking))
}

/// The items in the chosen order, if the decision is an order, or else by mean rank.
pub(super) fn sort_for_display(ranking: &Ranking) -> Vec<usize> {
    match ranking.decision.as_ref().filter(|decision| decision.rule.is_order()) {
        Some(decision) => {
            // A format that declares its items may give two of them the same name.
            let items = ranking.items.iter().enumerate().rev();
            let mut items_by_name = items.map(|(item, name)| (name, item)).into_group_map();
            decision.items.iter().filter_map(|name| items_by_name.get_mut(name)?.pop()).collect()
        }
        None => sort_by_mean_rank(ranking.mean_ranks.as_deref().unwrap_or_default()),
    }
}

/// Mean ranks that differ only by rounding error keep the input's order.
pub(super) fn sort_by_mean_rank(mean_ranks: &[f64]) -> Vec<usize> {
    (0..mean_ranks.len()).sorted_by_key(|&item| (mean_ranks[item] * 1e9).round() as u64).collect()
}

/// The value of each item in `order`, or blanks if there are no `values`.
fn gather<'a, T: Copy>(order: &'a [usize], values: &'a Option<Vec<T>>) -> impl Iterator<Item = Option<T>> + 'a {
    order.iter().map(|&item| Some(values.as_ref()?[item]))
}

fn build_table(ranking: &Ranking) -> ResultTable {
    let order = sort_for_display(ranking);
    let diagnostics = &ranking.diagnostics.sampler;
    let mut columns = vec![
        ResultColumn::integer("place", "#", 1..=order.len() as i64),
        ResultColumn::text("item", "Item", order.iter().map(|&item| ranking.items[item].clone())),
        ResultColumn::probability("p_first", "P(first)", diagnostics, gather(&order, &ranking.first_probabilities)),
    ];
    let top_count = ranking.problem().options().decide.top();
    if top_count > 1 {
        let probabilities = gather(&order, &ranking.log_top_probabilities).map(|log| log.map(f64::exp));
        columns.push(ResultColumn::probability("p_top", format!("P(top {top_count})"), diagnostics, probabilities));
    }
    columns.push(ResultColumn::float("mean_rank", "Mean rank", 2, gather(&order, &ranking.mean_ranks)));
    let build_bound = |name, index: usize| {
        let bounds = gather(&order, &ranking.rank_intervals).map(|interval| Some(i64::from(interval?[index])));
        ResultColumn::integer(name, "", bounds)
    };
    let level = ranking.level;
    columns.extend(ResultColumn::interval(level, build_bound("rank_low", 0), build_bound("rank_high", 1)));
    if ranking.worths.is_some() {
        columns.extend(super::ratings::build_worth_columns(ranking, &order));
    }
    ResultTable::new(columns)
}

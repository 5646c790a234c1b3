//! A ranking's decision as a sentence.

use itertools::Itertools;

use super::method::format_distance;
use crate::rank::{Decision, Distance, Ranking, Rule, TruthKind};
use crate::report::format::{format_count, format_name, format_names, format_no_decision, format_number};
use crate::report::resolution::ProbabilityResolution;

pub(super) fn format_verdict(ranking: &Ranking) -> String {
    match &ranking.decision {
        None => format_no_decision(&ranking.diagnostics.sampler),
        Some(_) if ranking.items.len() == 1 => format!("{} is the only item.", format_names(&ranking.items)),
        Some(decision) if decision.rule.is_order() => format_order(ranking, decision),
        Some(decision) => format_selection(ranking, decision),
    }
}

fn is_sampled(ranking: &Ranking) -> bool {
    ranking.diagnostics.sampler.draws > 0
}

fn format_tie_qualifier(ranking: &Ranking) -> &'static str {
    if is_sampled(ranking) { ", within the sampling error," } else { "" }
}

fn format_probability(ranking: &Ranking, probability: f64) -> String {
    ProbabilityResolution::from_diagnostics(&ranking.diagnostics.sampler).format_probability(probability)
}

/// A decision for one item or a set of items.
fn format_selection(ranking: &Ranking, decision: &Decision) -> String {
    let loss = decision.expected_loss.unwrap_or_default();
    let probability = format_probability(ranking, 1.0 - loss);
    let selected = format_names(&decision.items);
    let tied_items = format_names(&decision.items.last().into_iter().chain(&decision.rivals).collect_vec());
    let tie = format!("{tied_items} are tied{}", format_tie_qualifier(ranking));
    let boundary_tie = if decision.tied { format!("\n{tie} for its last place.") } else { String::new() };
    let criterion = match decision.rule {
        Rule::Shortlist(target) if ranking.truth_kind() == TruthKind::Tournament && 1.0 - loss < target - 1e-6 => {
            return format!(
                "No shortlist is long enough: the probability that any item beats all others is {probability}."
            );
        }
        Rule::Shortlist(_) => {
            return format!(
                "The shortlist is {selected}: it holds the winner with probability {probability}.{boundary_tie}"
            );
        }
        Rule::Set(k @ 2..) => {
            let hit_count =
                ProbabilityResolution::from_diagnostics(&ranking.diagnostics.sampler).format_hit_count(k, loss);
            return format!(
                "The best set of {k} is {selected}: on average, {hit_count} of them are in the top {k}.{boundary_tie}"
            );
        }
        Rule::Top(k @ 2..) => format!("the likeliest to be in the top {k}"),
        _ if ranking.truth_kind() == TruthKind::Tournament => "the likeliest to beat all others".into(),
        _ => "the likeliest winner".into(),
    };
    match decision.tied {
        true if is_sampled(ranking) => format!("{tie} as {criterion}; {selected} has probability {probability}."),
        true => format!("{tie} as {criterion}, each with probability {probability}."),
        false => format!("{selected} is {criterion}, with probability {probability}."),
    }
}

/// A decision for an order of all the items.
fn format_order(ranking: &Ranking, decision: &Decision) -> String {
    const MAX_LISTED_COUNT: usize = 8;
    let is_truncated = decision.items.len() > MAX_LISTED_COUNT;
    let listed = decision.items.iter().take(MAX_LISTED_COUNT).map(|item| format_name(item));
    let order = listed.chain(is_truncated.then(|| "…".into())).join(" > ");
    let criterion = if matches!(decision.rule, Rule::Ranking(_)) { "best" } else { "likeliest" };
    let ending = match (decision.rule, decision.expected_loss) {
        (Rule::Ranking(distance), Some(loss)) => {
            format!(", at an expected {} of {} from the true one.", format_distance(distance), format_number(loss))
        }
        (_, Some(loss)) => format!(", with probability {}.", format_probability(ranking, 1.0 - loss)),
        (_, None) if is_truncated => String::new(),
        (_, None) => ".".into(),
    };
    format!("The {criterion} order is {order}{ending}\n{}", format_optimality(ranking, decision))
}

fn format_optimality(ranking: &Ranking, decision: &Decision) -> String {
    let proof = match (decision.proven, decision.gap) {
        (Some(true), _) => "It is proven optimal".into(),
        (_, Some(gap)) => {
            format!("It is not proven optimal (another could be better by at most {})", format_number(gap))
        }
        _ => "It is not proven optimal".into(),
    };
    let distance = decision.disagreements.map_or_default(|disagreements| match ranking.problem().distance() {
        Distance::Kendall => {
            format!(", and has {} with the ballots", format_count(disagreements, "pairwise disagreement"))
        }
        other => format!(", and its {} to the ballots is {}", format_distance(other), format_number(disagreements)),
    });
    let tie = match decision.rule {
        _ if !decision.tied => String::new(),
        Rule::Likeliest => " It is tied with at least one other order.".into(),
        _ => format!(" It is tied{} with at least one other order.", format_tie_qualifier(ranking)),
    };
    format!("{proof}{distance}.{tie}")
}

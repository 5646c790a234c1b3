//! The sentences on a matching's decision, input and computation.

use crate::matching::{Decision, Method, Posterior, Rule};
use crate::report::format::{
    format_count, format_input_summary, format_level, format_no_decision, format_number, format_sampling_summary,
};

/// A row is counted as uncertain if its partner's probability is below this.
const CONFIDENCE_THRESHOLD: f64 = 0.9;

pub(super) fn format_verdict(posterior: &Posterior) -> String {
    let Some(decision) = &posterior.decision else {
        return format_no_decision(&posterior.diagnostics);
    };
    let row_count = format_count(posterior.rows.count() as f64, "row");
    let coverage = format!("{} of {row_count}", format_number(decision.pairs.len() as f64));
    match decision.rule {
        Rule::Hamming => format!("The best matching pairs {coverage}.\n{}", format_uncertainty(posterior, decision)),
        Rule::Map => format!("The likeliest matching pairs {coverage}.\n{}", format_uncertainty(posterior, decision)),
        Rule::Above(threshold) if decision.pairs.is_empty() => format!("No pair is likelier than {threshold}."),
        // The rows that this rule omits are undecided, so they do not count as errors.
        Rule::Above(threshold) => {
            let errors = decision.pairs.iter().map(|&(row, column)| 1.0 - posterior.probability(row, column));
            let error_count = format_expected_count(errors.sum(), "pair");
            format!("Pairs likelier than {threshold} cover {coverage}.\nExpect {error_count} to be wrong.")
        }
    }
}

fn format_uncertainty(posterior: &Posterior, decision: &Decision) -> String {
    let partners = posterior.partners();
    let uncertain = match partners.iter().filter(|(partner, _)| partner.probability < CONFIDENCE_THRESHOLD).count() {
        0 => "none is".into(),
        1 => "1 is".into(),
        count => format!("{} are", format_number(count as f64)),
    };
    let tolerance = 1e-9 + 2.0 * posterior.error;
    let tied_rows = partners.iter().filter(|(partner, runner_up)| {
        runner_up.is_some_and(|runner_up| (partner.probability - runner_up.probability).abs() <= tolerance)
    });
    let qualifier = if posterior.method == Method::Exact { "" } else { ", within the sampling error" };
    let ties = match tied_rows.count() {
        0 => String::new(),
        count => {
            format!(" In {}, the partner is tied with the runner-up{qualifier}.", format_count(count as f64, "row"))
        }
    };
    let error_count = format_expected_count(decision.expected_loss, "row");
    let threshold = format_level(CONFIDENCE_THRESHOLD);
    format!("Expect the wrong partner in {error_count}; {uncertain} less than {threshold} sure.{ties}")
}

/// An expected count, which is never rounded to 0.
fn format_expected_count(count: f64, noun: &str) -> String {
    match count {
        ..0.01 => format!("under 0.01 {noun}s"),
        ..10.0 => format_count(count, noun),
        _ => format_count(count.round(), noun),
    }
}

pub(super) fn format_method_summary(posterior: &Posterior) -> String {
    let row_count = posterior.rows.count();
    let column_count = posterior.columns.count();
    let dimensions =
        format!("{} and {}", format_count(row_count as f64, "row"), format_count(column_count as f64, "column"));
    let input = format_input_summary(&dimensions, posterior.read.as_ref());
    let format_sampler = |name| format_sampling_summary(name, &posterior.diagnostics, posterior.error);
    let computation = match posterior.method {
        Method::Exact if posterior.error > 0.0 => {
            format!("computed exactly, apart from pairs of total probability under {:.1e} in any row", posterior.error)
        }
        Method::Exact => "computed exactly".into(),
        Method::Auto | Method::Mcmc => format_sampler("MCMC"),
        Method::Sequential => format_sampler("Sequential Matching"),
        Method::Gibbs => format_sampler("block Gibbs"),
        Method::ChainFlip => format_sampler("chain flipping"),
        Method::Partition => format_sampler("recursive partitioning"),
    };
    let scope = match posterior.sampled_row_count() {
        count if count == 0 || count >= row_count.min(column_count) => String::new(),
        count => format!(" for {} of the smaller side, and exact for the rest", format_number(count as f64)),
    };
    let assumption =
        if posterior.fit.is_empty() { "the scores are calibrated" } else { "the fitted weights are right" };
    format!("{input} The posterior assumes that {assumption}, and was {computation}{scope}.")
}

//! The sentences on a ranking's input, model and computation.

use crate::rank::{Distance, Interval, Method, Ranking};
use crate::report::answer::Answer;
use crate::report::format::{
    format_count, format_input_summary, format_level, format_number, format_sampling_summary, format_significant,
    format_standard_error,
};

pub(super) fn format_method_summary(ranking: &Ranking) -> String {
    let items = format_count(ranking.items.len() as f64, "item");
    let voters = format_voters(ranking);
    let input = format_input_summary(&format!("{items} and {voters}"), ranking.metadata().read);
    let model = format_model(ranking);
    match ranking.method {
        Some(method) => {
            format!("{input} {model}{}. {}.", format_dispersion(ranking), format_posterior(ranking, method))
        }
        None => format!("{input} {model}; no posterior was computed, so the order's uncertainty is unknown."),
    }
}

/// A sum of fractional weights is not a number of voters.
fn format_voters(ranking: &Ranking) -> String {
    let profile = ranking.problem().profile();
    if profile.multiplicities().iter().all(|multiplicity| multiplicity.fract() == 0.0) {
        return format_count(ranking.voters, "voter");
    }
    let ballots = format_count(profile.ballots().count() as f64, "distinct ballot");
    format!("{ballots} with a total weight of {}", format_number(ranking.voters))
}

pub(super) fn format_distance(distance: Distance) -> String {
    format!("{distance:?} distance").replace("Footrule", "footrule")
}

fn format_model(ranking: &Ranking) -> String {
    ranking.model_name() + if ranking.problem().has_prior() { " under your prior" } else { "" }
}

fn format_dispersion(ranking: &Ranking) -> String {
    let options = ranking.problem().options();
    if let Some(phi) = options.phi {
        let phi = if phi < 1e-4 { format!("{phi:e}") } else { phi.to_string() };
        return format!(", with phi fixed at {phi}{}", if options.normalize { " on normalised counts" } else { "" });
    }
    ranking.phi.map_or_default(|Interval { mean, low, high }| {
        // Enough digits to distinguish the bounds.
        let digit_count = (2.0 - ((high - low) / high).log10()).clamp(2.0, 6.0) as usize;
        let [mean, low, high] = [mean, low, high].map(|phi| format_significant(phi, digit_count));
        format!(", with phi learned as {mean} ({} interval {low}–{high})", format_level(ranking.level))
    })
}

fn format_posterior(ranking: &Ranking, method: Method) -> String {
    let diagnostics = &ranking.diagnostics.sampler;
    let sampler = match method {
        Method::Exact => None,
        Method::Adjacent => Some("adjacent swaps"),
        Method::Independent => Some("independent proposals"),
        Method::Laplace => Some("Laplace approximation"),
        _ => Some("MCMC"),
    };
    match diagnostics.bags.filter(|_| ranking.bagged) {
        Some(bag_count) => format!(
            "Bagged posterior, which treats the voters as a sample: the mean of {}, each {} ({})",
            format_count(bag_count as f64, "bootstrap replicate"),
            sampler.map_or("solved exactly".into(), |sampler| format!("sampled by {sampler}")),
            format_standard_error(ranking.error),
        ),
        None => format!(
            "{}, {}",
            super::ratings::format_design_effect(ranking)
                .unwrap_or("Plain posterior, which assumes that the model is correctly specified".into()),
            sampler.map_or("computed exactly".into(), |name| format_sampling_summary(name, diagnostics, ranking.error)),
        ),
    }
}

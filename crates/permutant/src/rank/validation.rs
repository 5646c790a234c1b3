//! The checks of a problem that apply to every model.

use itertools::Itertools;

use super::model::{ModelInput, RankingModel, TruthKind};
use super::options::{Method, Model, Rule};
use crate::{Error, Result};

const MAX_MEMORY_GIB: f64 = 6.0;
const GIB: f64 = (1u64 << 30) as f64;

pub fn validate_input(input: &ModelInput, model: &dyn RankingModel) -> Result<()> {
    validate_ranges(input)?;
    validate_model_options(input, model)?;
    let options = &input.options;
    let profile = input.profile();
    let has_tournaments = model.truth_kind() == TruthKind::Tournament;
    let conflicts = [
        (options.normalize && options.phi.is_none(), "`--normalize` needs `--phi`"),
        (options.prior_phi.is_some() && input.prior_ballots.is_none(), "`--prior-phi` needs `--prior`"),
        (options.method == Method::Laplace, "`--method laplace` cannot be requested: use `--method auto`"),
        (
            input.prior_ballots.as_ref().is_some_and(|prior| prior.items() != profile.items()),
            "the prior must list the same items as the ballots",
        ),
        (
            profile.has_only_totals() && options.bags.is_some_and(|count| count > 0),
            "head-to-head totals have no individual voters to resample: omit `--bags`",
        ),
        (
            has_tournaments && input.order_prior.is_some(),
            "Condorcet's model needs a prior on tournaments, not on orders",
        ),
        (!has_tournaments && input.tournament_prior.is_some(), "a prior on tournaments requires `--model condorcet`"),
        (
            options.order_only && !matches!(options.decide, Rule::Top(1) | Rule::Likeliest),
            "`--order-only` computes the likeliest order: omit `--decide`",
        ),
    ];
    if let Some((_, message)) = conflicts.into_iter().find(|(is_conflict, _)| *is_conflict) {
        return Err(Error::Options(message.into()));
    }
    model.validate(input)?;
    let prior_bytes = if input.prior_ballots.is_some() { 16.0 * (input.item_count() as f64).powi(2) } else { 0.0 };
    validate_memory(input, model.estimate_memory(input) + prior_bytes, "these options")?;
    validate_rule(input, options.initial_rule())
}

fn validate_ranges(input: &ModelInput) -> Result<()> {
    let options = &input.options;
    for (name, value) in [("phi", options.phi), ("prior-phi", options.prior_phi)] {
        if let Some(value) = value.filter(|&value| !(value > 0.0 && value <= 1.0)) {
            return Err(Error::Options(format!("`--{name}` must be above 0 and at most 1, not {value}")));
        }
    }
    match options.level {
        Some(level) if !(level > 0.0 && level < 1.0) => {
            Err(Error::Options(format!("`--level` must be above 0 and below 1, such as 0.95, not {level}")))
        }
        _ => Ok(()),
    }
}

/// Rejects an option that belongs to other models, and names those.
fn validate_model_options(input: &ModelInput, model: &dyn RankingModel) -> Result<()> {
    let Some(option) = input.list_model_options().find(|option| !model.accepted_options().contains(option)) else {
        return Ok(());
    };
    let accepting = Model::ALL.into_iter().filter(|other| other.definition().accepted_options().contains(&option));
    let names = accepting.map(|other| serde_json::to_value(other).expect("a model serialises to its name"));
    let alternatives = names.map(|name| format!("`--model {}`", name.as_str().unwrap_or_default())).join(" or ");
    Err(Error::Options(format!(
        "{} does not take `--{option}`: omit it, or use {alternatives}",
        model.format_name(input)
    )))
}

/// Rejects `byte_count` bytes if they exceed the limit. `purpose` says what needs them.
pub fn validate_memory(input: &ModelInput, byte_count: f64, purpose: &str) -> Result<()> {
    if byte_count > MAX_MEMORY_GIB * GIB {
        return Err(Error::TooLarge(format!(
            "{} items would take {:.1} GiB for {purpose}, and the limit is {MAX_MEMORY_GIB} GiB; \
             `--model plackett-luce` takes the least, with no `--prior` and no decision on a whole order",
            input.item_count(),
            byte_count / GIB,
        )));
    }
    Ok(())
}

pub fn validate_rule(input: &ModelInput, rule: Rule) -> Result<()> {
    let item_count = input.item_count();
    match rule {
        Rule::Top(k) | Rule::Set(k) if !(1..=item_count).contains(&k) => {
            Err(Error::Options(format!("`--decide {rule}`: K must be between 1 and {item_count}, the number of items")))
        }
        Rule::Shortlist(probability) if !(probability > 0.0 && probability < 1.0) => {
            Err(Error::Options(format!("`--decide {rule}`: P must be above 0 and below 1")))
        }
        Rule::Ranking(_) => validate_memory(input, 8.0 * (item_count as f64).powi(2), "a table of probabilities"),
        _ => Ok(()),
    }
}

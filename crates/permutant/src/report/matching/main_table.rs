//! The main table of a matching: each row with its partner and runner-up, the most uncertain first.

use itertools::Itertools;

use crate::matching::{Candidate, Posterior};
use crate::report::section::Section;
use crate::report::table::{ResultColumn, ResultTable};

pub(super) struct RowSummary {
    pub index: u32,
    pub partner: Candidate,
    pub runner_up: Option<Candidate>,
}

/// A sort key that is equal for probabilities that differ only by rounding error.
pub(super) fn quantize_probability(probability: f64) -> u64 {
    (probability * 1e9).round() as u64
}

pub(super) fn sort_by_uncertainty(posterior: &Posterior) -> Vec<RowSummary> {
    let rows = (0..).zip(posterior.partners());
    let rows = rows.map(|(index, (partner, runner_up))| RowSummary { index, partner, runner_up });
    rows.sorted_by_key(|row| quantize_probability(row.partner.probability)).collect()
}

pub(super) fn build_section(posterior: &Posterior) -> Section<'_> {
    let description =
        "Each row's partner and its runner-up, the most uncertain rows first. \"(none)\" stands for having no partner.";
    Section::new("Rows and their partners", description, || build_table(posterior))
}

fn build_table(posterior: &Posterior) -> ResultTable {
    let rows = sort_by_uncertainty(posterior);
    let build_names = |name, title, select: fn(&RowSummary) -> Option<Candidate>| {
        let names = rows.iter().map(|row| Some(posterior.columns.name(select(row)?.column?).into_owned()));
        ResultColumn::text(name, title, names)
    };
    let build_probabilities = |name, select: fn(&RowSummary) -> Option<Candidate>| {
        let probabilities = rows.iter().map(|row| Some(select(row)?.probability));
        ResultColumn::probability(name, "Probability", &posterior.diagnostics, probabilities)
    };
    ResultTable::new([
        ResultColumn::text("row", "Row", rows.iter().map(|row| posterior.rows.name(row.index).into_owned())),
        build_names("partner", "Partner", |row| Some(row.partner)),
        build_probabilities("probability", |row| Some(row.partner)),
        build_names("runner_up", "Runner-up", |row| row.runner_up),
        build_probabilities("runner_up_probability", |row| row.runner_up),
    ])
}

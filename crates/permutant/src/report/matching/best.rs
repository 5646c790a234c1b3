//! The likeliest matchings: a summary of each, and all their pairs.

use itertools::{EitherOrBoth, Itertools};

use crate::matching::{Posterior, RankedMatching};
use crate::report::section::{Section, Visibility};
use crate::report::table::{ResultColumn, ResultTable};

pub(super) fn build_summary_section(posterior: &Posterior) -> Option<Section<'_>> {
    let best = &posterior.best;
    let first = best.first()?;
    let format_changes = |matching: &RankedMatching| {
        let rows = first.pairs.iter().merge_join_by(&matching.pairs, |a, b| a.0.cmp(&b.0));
        let mut changes = rows
            .filter_map(|pairs| match pairs {
                EitherOrBoth::Both(old, new) if old == new => None,
                EitherOrBoth::Both(_, &(row, column)) | EitherOrBoth::Right(&(row, column)) => {
                    Some((row, posterior.columns.name(column)))
                }
                EitherOrBoth::Left(&(row, _)) => Some((row, "(none)".into())),
            })
            .map(|(row, partner)| format!("{}: {partner}", posterior.rows.name(row)));
        changes.join("; ")
    };
    let build_table = move || {
        let probabilities = best.iter().map(|matching| matching.probability);
        ResultTable::new([
            ResultColumn::integer("rank", "Rank", 1..=best.len() as i64),
            ResultColumn::float("log_weight", "Log weight", 3, best.iter().map(|matching| matching.log_weight)),
            ResultColumn::probability("probability", "Probability", &posterior.diagnostics, probabilities),
            ResultColumn::text("changes", "Changes", best.iter().map(format_changes)),
        ])
    };
    Some(Section::new(
        "Likeliest matchings",
        "The likeliest matchings, and how each differs from the first.",
        build_table,
    ))
}

pub(super) fn build_pairs_section(posterior: &Posterior) -> Option<Section<'_>> {
    posterior.best.first()?;
    let build_table = || {
        let pairs = (1..)
            .zip(&posterior.best)
            .flat_map(|(rank, matching)| matching.pairs.iter().map(move |&pair| (rank, pair)));
        let rows = pairs.clone().map(|(_, (row, _))| posterior.rows.name(row).into_owned());
        let columns = pairs.clone().map(|(_, (_, column))| posterior.columns.name(column).into_owned());
        ResultTable::new([
            ResultColumn::integer("rank", "Rank", pairs.map(|(rank, _): (i64, _)| rank)),
            ResultColumn::text("row", "Row", rows),
            ResultColumn::text("column", "Column", columns),
        ])
    };
    Some(Section::new("Pairs of the likeliest matchings", "", build_table).with_visibility(Visibility::FileOnly))
}

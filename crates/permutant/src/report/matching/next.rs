//! The rows to review, each with its likeliest candidates.

use crate::matching::Posterior;
use crate::report::format::format_count;
use crate::report::section::Section;
use crate::report::table::{ResultColumn, ResultTable};

const LISTED_CANDIDATE_COUNT: usize = 3;

pub(super) fn build_section(posterior: &Posterior) -> Option<Section<'_>> {
    let suggestions = posterior.next.as_ref()?;
    let build_table = || {
        let rows = suggestions.iter().map(|suggestion| posterior.rows.name(suggestion.row).into_owned());
        let gains = suggestions.iter().map(|suggestion| suggestion.gain);
        let candidate_columns = (0..LISTED_CANDIDATE_COUNT).flat_map(|index| {
            let candidates = suggestions.iter().map(move |suggestion| suggestion.candidates.get(index));
            let names =
                candidates.clone().map(|candidate| Some(posterior.columns.name(candidate?.column?).into_owned()));
            let probabilities = candidates.map(|candidate| Some(candidate?.probability));
            let number = index + 1;
            [
                ResultColumn::text(format!("candidate_{number}"), format!("Candidate {number}"), names),
                ResultColumn::probability(
                    format!("probability_{number}"),
                    "Probability",
                    &posterior.diagnostics,
                    probabilities,
                ),
            ]
        });
        let columns = [ResultColumn::text("row", "Row", rows), ResultColumn::float("gain", "Gain", 2, gains)];
        ResultTable::new(columns.into_iter().chain(candidate_columns))
    };
    let total_gain: f64 = suggestions.iter().map(|suggestion| suggestion.gain).sum();
    let description = match suggestions.len() {
        0 => "No row is uncertain enough to be worth a review.".into(),
        count => format!(
            "Reviewing {} is expected to correct {}. Give the answers with `--known`.",
            format_count(count as f64, "row"),
            format_count(total_gain, "wrong row")
        ),
    };
    Some(Section::new("Rows to review", description, build_table))
}

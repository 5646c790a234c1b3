//! The report of a ranking.

mod heat_maps;
mod main_table;
mod method;
mod rank_probabilities;
mod ratings;
mod verdict;

use super::answer::{Answer, AnswerKind, DrawTable, ResultMetadata};
use super::section::{Section, SectionRegistry};
use crate::rank::Ranking;
use crate::{Result, Run};

/// Every section but the main one, in display order.
const SECTIONS: SectionRegistry<Ranking> = SectionRegistry(&[
    // One line for each section: its table's name, and its builder.
    ("coefficients", ratings::build_coefficient_section),
    ("predictions", ratings::build_prediction_section),
    ("history", ratings::build_history_section),
    ("rank_probabilities", rank_probabilities::build_section),
]);

impl Answer for Ranking {
    fn metadata(&self) -> ResultMetadata<'_> {
        ResultMetadata {
            kind: AnswerKind::Ranking,
            group: self.group.as_deref(),
            read: Some(&self.read).filter(|read| !read.format.is_empty()),
            notes: &self.notes,
            diagnostics: &self.diagnostics.sampler,
            error: self.error,
            traces: self.traces(),
        }
    }

    fn verdict(&self) -> String {
        verdict::format_verdict(self)
    }

    fn main_section(&self) -> Section<'_> {
        main_table::build_section(self).with_figures(|max_dimension| {
            let order = main_table::sort_for_display(self);
            heat_maps::build_figures(self, &order[..max_dimension.min(order.len())])
        })
    }

    fn extra_sections(&self) -> Vec<Section<'_>> {
        SECTIONS.build_sections(self)
    }

    fn table_names() -> Vec<&'static str> {
        SECTIONS.table_names()
    }

    fn method_summary(&self) -> String {
        method::format_method_summary(self)
    }

    fn to_json(&self) -> String {
        serde_json::to_string(self.summary()).expect("a summary has only string keys")
    }

    fn to_draws(&self, count: Option<usize>, run: &Run) -> Result<DrawTable> {
        Ok(DrawTable {
            key_header: "item",
            value_header: "rank",
            keys: self.items.clone(),
            value_labels: (1..=self.items.len()).map(|rank| rank.to_string()).collect(),
            draws: self.draws(count, run)?,
        })
    }

    fn fused_order(&self) -> Vec<&str> {
        let order = match &self.mean_ranks {
            Some(mean_ranks) => main_table::sort_by_mean_rank(mean_ranks),
            None => main_table::sort_for_display(self),
        };
        order.into_iter().map(|item| self.items[item].as_str()).collect()
    }
}

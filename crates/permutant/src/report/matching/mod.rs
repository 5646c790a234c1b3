//! The report of a matching.

mod best;
mod fit;
mod heat_map;
mod input;
mod main_table;
mod next;
mod pairs;
mod sentences;

use itertools::Itertools;

use super::answer::{Answer, AnswerKind, DrawTable, ResultMetadata};
use super::figure::Figure;
use super::section::{Section, SectionRegistry};
use crate::matching::Posterior;
use crate::{Result, Run};

/// Every section but the main one, in display order.
const SECTIONS: SectionRegistry<Posterior> = SectionRegistry(&[
    // One line for each section: its table's name, and its builder.
    ("fit", fit::build_section),
    ("best", best::build_summary_section),
    ("next", next::build_section),
    ("pairs", pairs::build_section),
    ("best_pairs", best::build_pairs_section),
    ("input", input::build_section),
]);

const DEFAULT_DRAW_COUNT: usize = 3200;

impl Answer for Posterior {
    fn metadata(&self) -> ResultMetadata<'_> {
        ResultMetadata {
            kind: AnswerKind::Matching,
            group: self.group.as_deref(),
            read: self.read.as_ref(),
            notes: &self.notes,
            diagnostics: &self.diagnostics,
            error: self.error,
            traces: &self.traces,
        }
    }

    fn verdict(&self) -> String {
        sentences::format_verdict(self)
    }

    fn main_section(&self) -> Section<'_> {
        main_table::build_section(self)
            .with_figures(|max_dimension| vec![Figure::HeatMap(heat_map::build_pair_map(self, max_dimension))])
    }

    fn extra_sections(&self) -> Vec<Section<'_>> {
        SECTIONS.build_sections(self)
    }

    fn table_names() -> Vec<&'static str> {
        SECTIONS.table_names()
    }

    fn method_summary(&self) -> String {
        sentences::format_method_summary(self)
    }

    fn to_json(&self) -> String {
        serde_json::to_string(&self.json()).expect("a posterior has only string keys")
    }

    fn to_draws(&self, count: Option<usize>, run: &Run) -> Result<DrawTable> {
        Ok(DrawTable {
            key_header: "row",
            value_header: "partner",
            keys: self.rows.names().map_into().collect(),
            value_labels: self.columns.names().map_into().collect(),
            draws: self.draws(count.or(self.retained_draw_count()).unwrap_or(DEFAULT_DRAW_COUNT), run)?,
        })
    }
}

//! The interface between a result and its output formats.

use super::section::{MAIN_TABLE, Section};
use super::table::ResultTable;
use crate::data::Reading;
use crate::sampler::Diagnostics;
use crate::{Error, Result, Run};

/// The kind of problem that a result solves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AnswerKind {
    /// An order of items.
    Ranking,
    /// A one-to-one pairing of rows and columns.
    Matching,
}

/// The fields that results of every kind have.
#[derive(Debug, Clone, Copy)]
pub struct ResultMetadata<'a> {
    /// The kind of problem.
    pub kind: AnswerKind,
    /// The value of `--by`, or the TREC topic.
    pub group: Option<&'a str>,
    /// How the input was parsed, if it was a file or a frame.
    pub read: Option<&'a Reading>,
    /// Observations about the input and the run. They may mention options.
    pub notes: &'a [String],
    /// The sampler's convergence diagnostics.
    pub diagnostics: &'a Diagnostics,
    /// The largest standard error of a probability.
    pub error: f64,
    /// Each chain's log weight.
    pub traces: &'a [Vec<f64>],
}

impl ResultMetadata<'_> {
    /// Fails with [`Error::NotConverged`] unless the result is exact or its sampler converged.
    pub fn check_converged(&self) -> Result<()> {
        self.diagnostics.failure.clone().map_or(Ok(()), |failure| Err(Error::NotConverged(failure)))
    }
}

/// Posterior draws, each of which gives every item a rank or every row a partner.
#[derive(Debug, Clone, PartialEq)]
pub struct DrawTable {
    /// `item` or `row`.
    pub(super) key_header: &'static str,
    /// `rank` or `partner`.
    pub(super) value_header: &'static str,
    pub(super) keys: Vec<String>,
    /// The label of each value in `draws`. A value past the end is a blank.
    pub(super) value_labels: Vec<String>,
    pub(super) draws: Vec<Vec<u32>>,
}

/// A result that can be reported. Names are escaped in its sentences, and unchanged in its tables.
pub trait Answer: Send + Sync {
    /// Its group, notes and diagnostics.
    fn metadata(&self) -> ResultMetadata<'_>;

    /// The decision in a sentence, or why there is none. A second line may add details.
    fn verdict(&self) -> String;

    /// A row for each item, best first; or for each row of a matching, the most uncertain first.
    fn main_section(&self) -> Section<'_>;

    /// The other sections that this result has, in display order.
    fn extra_sections(&self) -> Vec<Section<'_>>;

    /// The name of every table that a result of this kind can have, starting with [`MAIN_TABLE`].
    fn table_names() -> Vec<&'static str>
    where
        Self: Sized;

    /// How the input was parsed, which posterior this is, and how it was computed.
    fn method_summary(&self) -> String;

    /// The documented JSON, on one line.
    fn to_json(&self) -> String;

    /// `count` posterior draws; by default, those that the sampler kept, or 3,200 exact ones.
    fn to_draws(&self, count: Option<usize>, run: &Run) -> Result<DrawTable>;

    /// The items in the order of a fused search run. A matching has none.
    fn fused_order(&self) -> Vec<&str> {
        vec![]
    }

    /// Builds the table called `name`, if this result has it.
    fn build_table(&self, name: &str) -> Option<ResultTable> {
        if name == MAIN_TABLE {
            return Some(self.main_section().build_table());
        }
        Some(self.extra_sections().iter().find(|section| section.name == name)?.build_table())
    }
}

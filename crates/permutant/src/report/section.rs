//! A named part of a result: a title, a few sentences, a table and figures.

use super::figure::Figure;
use super::table::ResultTable;

/// The name of every result's first table.
pub const MAIN_TABLE: &str = "main";

/// What is displayed of a [`Section`]. Its table can always be written to a file or converted to a frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    /// The description and the table's first rows, and in HTML also the figures.
    Full,
    /// The description and how to export the table, and in HTML also the figures.
    Summary,
    /// Nothing as text. In HTML, the description and the figures.
    HtmlOnly,
    /// Nothing.
    FileOnly,
}

/// A part of a result. Its table and figures are built only for the outputs that use them.
pub struct Section<'a> {
    /// The name in `--output NAME=FILE` and in Python's `to_frame(table=NAME)`.
    pub name: &'static str,
    /// The heading.
    pub title: String,
    /// A few sentences, in which names are escaped. They may mention options.
    pub description: String,
    /// What is displayed.
    pub visibility: Visibility,
    table_builder: Box<dyn Fn() -> ResultTable + 'a>,
    figure_builder: Box<dyn Fn(usize) -> Vec<Figure> + 'a>,
}

impl<'a> Section<'a> {
    /// A fully visible section with no figures. It gets its name from the registry that lists it.
    pub fn new(title: impl Into<String>, description: impl Into<String>, table: impl Fn() -> ResultTable + 'a) -> Self {
        Self {
            name: MAIN_TABLE,
            title: title.into(),
            description: description.into(),
            visibility: Visibility::Full,
            table_builder: Box::new(table),
            figure_builder: Box::new(|_| vec![]),
        }
    }

    /// Adds figures to the HTML report. `figures` is given the maximum number of rows, columns or series in each.
    pub fn with_figures(self, figures: impl Fn(usize) -> Vec<Figure> + 'a) -> Self {
        Self { figure_builder: Box::new(figures), ..self }
    }

    /// Sets what is displayed.
    pub fn with_visibility(self, visibility: Visibility) -> Self {
        Self { visibility, ..self }
    }

    /// Builds the whole table.
    pub fn build_table(&self) -> ResultTable {
        (self.table_builder)()
    }

    /// Builds the figures, each with at most `max_dimension` rows, columns or series.
    pub fn build_figures(&self, max_dimension: usize) -> Vec<Figure> {
        (self.figure_builder)(max_dimension)
    }
}

/// Returns a section of a result, if the result has it. It must be cheap: the work belongs in the section's closures.
type SectionBuilder<A> = fn(&A) -> Option<Section<'_>>;

/// The optional sections of results of type `A`, by name, in display order.
pub(super) struct SectionRegistry<A: 'static>(pub &'static [(&'static str, SectionBuilder<A>)]);

impl<A> SectionRegistry<A> {
    pub fn table_names(&self) -> Vec<&'static str> {
        [MAIN_TABLE].into_iter().chain(self.0.iter().map(|&(name, _)| name)).collect()
    }

    pub fn build_sections<'a>(&self, answer: &'a A) -> Vec<Section<'a>> {
        self.0.iter().filter_map(|&(name, build)| Some(Section { name, ..build(answer)? })).collect()
    }
}

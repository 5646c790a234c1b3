//! Typed columns for files and frames, with the titles and formats that display them.

use super::format::format_level;
use super::resolution::ProbabilityResolution;
use crate::sampler::Diagnostics;

/// Columns of equal length.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ResultTable {
    /// The columns, from the left.
    pub columns: Vec<ResultColumn>,
}

/// One column of a [`ResultTable`]. Its constructors take values or `Option`s, where `None` is a blank.
#[derive(Debug, Clone, PartialEq)]
pub struct ResultColumn {
    /// Its header in a file or a frame, such as `mean_rank`.
    pub name: String,
    /// Its cells, from the top.
    pub values: ColumnValues,
    /// Its header on the terminal and in HTML.
    pub(super) title: String,
    pub(super) format: CellFormat,
}

/// A column's cells. `None` is a blank.
#[derive(Debug, Clone, PartialEq)]
pub enum ColumnValues {
    /// Names, unescaped.
    Text(Vec<Option<String>>),
    /// Ranks and counts.
    Integer(Vec<Option<i64>>),
    /// Probabilities and estimates.
    Float(Vec<Option<f64>>),
}

/// How a column's values are displayed. Files have them unrounded.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum CellFormat {
    Text,
    Decimals(usize),
    Percent(ProbabilityResolution),
    /// The upper bound of an interval, displayed in one cell with the previous column.
    UpperBound,
}

impl ResultColumn {
    /// A column of names. A blank is displayed as `(none)`.
    pub fn text(
        name: impl Into<String>,
        title: impl Into<String>,
        values: impl IntoIterator<Item: Into<Option<String>>>,
    ) -> Self {
        let values = ColumnValues::Text(values.into_iter().map(Into::into).collect());
        Self { name: name.into(), values, title: title.into(), format: CellFormat::Text }
    }

    /// A column of integers.
    pub fn integer(
        name: impl Into<String>,
        title: impl Into<String>,
        values: impl IntoIterator<Item: Into<Option<i64>>>,
    ) -> Self {
        let values = ColumnValues::Integer(values.into_iter().map(Into::into).collect());
        Self { name: name.into(), values, title: title.into(), format: CellFormat::Decimals(0) }
    }

    /// A column of numbers, displayed with `decimal_count` decimals.
    pub fn float(
        name: impl Into<String>,
        title: impl Into<String>,
        decimal_count: usize,
        values: impl IntoIterator<Item: Into<Option<f64>>>,
    ) -> Self {
        let values = ColumnValues::Float(values.into_iter().map(Into::into).collect());
        Self { name: name.into(), values, title: title.into(), format: CellFormat::Decimals(decimal_count) }
    }

    /// A column of probabilities, displayed as percentages to the resolution that `diagnostics` supports.
    pub fn probability(
        name: impl Into<String>,
        title: impl Into<String>,
        diagnostics: &Diagnostics,
        values: impl IntoIterator<Item: Into<Option<f64>>>,
    ) -> Self {
        let format = CellFormat::Percent(ProbabilityResolution::from_diagnostics(diagnostics));
        Self { format, ..Self::float(name, title, 0, values) }
    }

    /// Pairs two columns as the bounds of an interval at `level`. They are displayed as one, in the format of `low`,
    /// under a title such as "90% interval".
    pub fn interval(level: f64, low: Self, high: Self) -> [Self; 2] {
        let title = format!("{} interval", format_level(level));
        [Self { title, ..low }, Self { format: CellFormat::UpperBound, ..high }]
    }

    pub(super) fn get_number(&self, row: usize) -> Option<f64> {
        match &self.values {
            ColumnValues::Text(_) => None,
            ColumnValues::Integer(values) => values[row].map(|value| value as f64),
            ColumnValues::Float(values) => values[row],
        }
    }

    pub(super) fn get_text(&self, row: usize) -> Option<&str> {
        if let ColumnValues::Text(values) = &self.values { values[row].as_deref() } else { None }
    }
}

impl ColumnValues {
    fn len(&self) -> usize {
        match self {
            Self::Text(values) => values.len(),
            Self::Integer(values) => values.len(),
            Self::Float(values) => values.len(),
        }
    }

    fn prepend_blanks(&mut self, count: usize) {
        match self {
            Self::Text(values) => _ = values.splice(..0, vec![None; count]),
            Self::Integer(values) => _ = values.splice(..0, vec![None; count]),
            Self::Float(values) => _ = values.splice(..0, vec![None; count]),
        }
    }

    fn pad_with_blanks(&mut self, length: usize) {
        match self {
            Self::Text(values) => values.resize(length, None),
            Self::Integer(values) => values.resize(length, None),
            Self::Float(values) => values.resize(length, None),
        }
    }

    fn append(&mut self, other: Self) {
        match (self, other) {
            (Self::Text(values), Self::Text(other)) => values.extend(other),
            (Self::Integer(values), Self::Integer(other)) => values.extend(other),
            (Self::Float(values), Self::Float(other)) => values.extend(other),
            _ => unreachable!("a section gives a column the same type in every group"),
        }
    }
}

impl ResultTable {
    /// A table of `columns`, which must have equal lengths and distinct names.
    pub fn new(columns: impl IntoIterator<Item = ResultColumn>) -> Self {
        let table = Self { columns: columns.into_iter().collect() };
        debug_assert!(table.columns.iter().all(|column| column.values.len() == table.row_count()));
        table
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.columns.first().map_or(0, |column| column.values.len())
    }

    /// Appends the rows of `table`, after a `group` column if there is a `group`.
    ///
    /// Columns are matched by name and type. One that only some groups have is blank in the others.
    pub fn append_group(&mut self, group: Option<&str>, table: Self) {
        let previous_count = self.row_count();
        let added_count = table.row_count();
        let group_column = group.map(|group| ResultColumn::text("group", "Group", vec![group.to_owned(); added_count]));
        for mut column in group_column.into_iter().chain(table.columns) {
            // A column that was already extended is skipped, so two columns of one name stay apart.
            let is_match = |existing: &&mut ResultColumn| {
                existing.name == column.name
                    && std::mem::discriminant(&existing.values) == std::mem::discriminant(&column.values)
                    && existing.values.len() == previous_count
            };
            match self.columns.iter_mut().find(is_match) {
                Some(existing) => existing.values.append(column.values),
                None => {
                    column.values.prepend_blanks(previous_count);
                    self.columns.push(column);
                }
            }
        }
        self.columns.iter_mut().for_each(|column| column.values.pad_with_blanks(previous_count + added_count));
    }
}

//! Tables as they are displayed: rounded, with intervals in one cell, and without blank columns.

use comfy_table::{CellAlignment, ColumnConstraint, ContentArrangement, presets};

use super::format::{format_count, format_name};
use super::table::{CellFormat, ResultColumn, ResultTable};

/// One column of data, or the two bounds of an interval.
pub(super) struct DisplayColumn<'a> {
    pub column: &'a ResultColumn,
    pub upper_bound: Option<&'a ResultColumn>,
}

impl DisplayColumn<'_> {
    pub fn format_title(&self) -> String {
        format_name(&self.column.title)
    }

    pub fn is_text(&self) -> bool {
        self.column.format == CellFormat::Text
    }

    pub fn format_cell(&self, row: usize) -> String {
        let format_value = |column: &ResultColumn| match (self.column.format, column.get_number(row)) {
            (CellFormat::Text, _) => column.get_text(row).map_or("(none)".into(), format_name),
            (CellFormat::Percent(resolution), Some(probability)) => resolution.format_percent(probability),
            (CellFormat::Decimals(decimal_count), Some(number)) => format!("{number:.decimal_count$}"),
            _ => String::new(),
        };
        let low = format_value(self.column);
        match self.upper_bound.map(format_value) {
            Some(high) if high != low => format!("{low}{}{high}", if low.starts_with('-') { " to " } else { "–" }),
            _ => low,
        }
    }

    /// The smallest width at which the title and the first `row_count` cells are legible.
    fn compute_min_width(&self, row_count: usize, is_title_wrapped: bool) -> usize {
        const MIN_WRAPPED_TEXT_WIDTH: usize = 14;
        let cell_width = (0..row_count).map(|row| self.format_cell(row).chars().count()).max().unwrap_or(0);
        let title = self.format_title();
        let title_width = title.split(|character| is_title_wrapped && character == ' ').map(str::len).max();
        title_width.unwrap_or(0).max(if self.is_text() { cell_width.min(MIN_WRAPPED_TEXT_WIDTH) } else { cell_width })
    }
}

impl ResultTable {
    pub(super) fn display_columns(&self) -> Vec<DisplayColumn<'_>> {
        let is_displayed = |column: &ResultColumn| match column.format {
            CellFormat::Text => true,
            CellFormat::UpperBound => false,
            _ => (0..self.row_count()).any(|row| column.get_number(row).is_some()),
        };
        let displayed = self.columns.iter().enumerate().filter(|(_, column)| is_displayed(column));
        let find_upper_bound =
            |index| self.columns.get(index + 1).filter(|next: &&ResultColumn| next.format == CellFormat::UpperBound);
        displayed.map(|(index, column)| DisplayColumn { column, upper_bound: find_upper_bound(index) }).collect()
    }

    /// The first `max_rows` rows, aligned under their titles, and the number of the others.
    ///
    /// To fit `max_width`, titles and names wrap, and then columns are dropped from the right.
    pub fn to_text(&self, max_rows: usize, max_width: Option<u16>) -> String {
        const GAP: u16 = 2;
        const MIN_COLUMN_COUNT: usize = 3;
        let row_count = max_rows.min(self.row_count());
        let fits = |columns: &[DisplayColumn], is_title_wrapped| {
            let widths = columns.iter().map(|column| column.compute_min_width(row_count, is_title_wrapped));
            let width = widths.sum::<usize>() + usize::from(GAP) * columns.len().saturating_sub(1);
            max_width.is_none_or(|max_width| width <= max_width.into())
        };
        let mut columns = self.display_columns();
        let title_separator = if fits(&columns, false) { " " } else { "\n" };
        while columns.len() > MIN_COLUMN_COUNT && !fits(&columns, true) {
            columns.pop();
        }

        let mut layout = comfy_table::Table::new();
        layout
            .load_style(presets::NOTHING)
            .set_header(columns.iter().map(|column| column.format_title().replace(' ', title_separator)))
            .add_rows((0..row_count).map(|row| columns.iter().map(move |column| column.format_cell(row))));
        if let Some(max_width) = max_width {
            layout.set_content_arrangement(ContentArrangement::Dynamic).set_width(max_width);
        }
        for (index, (layout_column, column)) in layout.column_iter_mut().zip(&columns).enumerate() {
            layout_column.set_padding((if index == 0 { 0 } else { GAP }, 0));
            if !column.is_text() {
                layout_column.set_constraint(ColumnConstraint::ContentWidth).set_cell_alignment(CellAlignment::Right);
            }
        }
        match self.row_count() - row_count {
            0 => layout.trim_fmt(),
            omitted_count => format!("{}\n… and {}", layout.trim_fmt(), format_count(omitted_count as f64, "more row")),
        }
    }
}

//! Tables in HTML.

use std::ops::Range;

use itertools::Itertools;
use maud::{Markup, html};

use crate::report::display::DisplayColumn;
use crate::report::format::{format_count, format_number};
use crate::report::table::{ResultColumn, ResultTable};

/// As many rows as fit in `max_bytes`. Those after the first `expanded_count` are collapsed, unless they are few.
pub(super) fn render_table(table: &ResultTable, name: &str, expanded_count: usize, max_bytes: usize) -> Markup {
    let row_count = table.row_count();
    let expanded_count = if row_count <= 2 * expanded_count { row_count } else { expanded_count };
    let mut renderer = RowRenderer {
        columns: table.display_columns(),
        rank_bars: RankBars::from_table(table),
        max_bytes,
        byte_count: 0,
    };
    let (expanded, expanded_rendered_count) = renderer.render_rows(0..expanded_count);
    let (collapsed, collapsed_count) = renderer.render_rows(expanded_count..row_count);
    html! {
        (expanded)
        @if collapsed_count > 0 { details { summary { (format_count(collapsed_count as f64, "more row")) } (collapsed) } }
        @if expanded_rendered_count + collapsed_count < row_count {
            p.caption { "--output " (name) "=FILE.csv writes all " (format_number(row_count as f64)) " rows." }
        }
    }
}

struct RowRenderer<'a> {
    columns: Vec<DisplayColumn<'a>>,
    rank_bars: Option<RankBars<'a>>,
    max_bytes: usize,
    byte_count: usize,
}

impl RowRenderer<'_> {
    /// A table of those `rows` that fit in the remaining bytes, and their number.
    fn render_rows(&mut self, rows: Range<usize>) -> (Markup, usize) {
        let max_rank = self.rank_bars.as_ref().and_then(|bars| bars.find_max_rank(rows.clone()));
        let render_row = |row| {
            let bar = max_rank.and_then(|max_rank| self.rank_bars.as_ref()?.render_bar(row, max_rank));
            html! {
                tr {
                    @for column in &self.columns {
                        @if column.is_text() { th { bdi { (column.format_cell(row)) } } }
                        @else { td { (column.format_cell(row)) } }
                    }
                    (bar.unwrap_or_default())
                }
            }
        };
        let fits = |row: &Markup| {
            self.byte_count += row.0.len();
            self.byte_count <= self.max_bytes
        };
        let rendered_rows = rows.map(render_row).take_while(fits).collect_vec();
        let markup = html! {
            div.scroll { table.list {
                thead { tr {
                    @for column in &self.columns { th.number[!column.is_text()] { (column.format_title()) } }
                    @if let Some(max_rank) = max_rank {
                        th.span { div { span { "Rank 1" } span { (format_number(max_rank)) } } }
                    }
                } }
                tbody { @for row in &rendered_rows { (row) } }
            } }
        };
        (markup, rendered_rows.len())
    }
}

/// The columns from which each row's rank interval is drawn as a bar.
struct RankBars<'a> {
    low: &'a ResultColumn,
    mean: &'a ResultColumn,
    high: &'a ResultColumn,
}

impl<'a> RankBars<'a> {
    fn from_table(table: &'a ResultTable) -> Option<Self> {
        let find_column = |name| table.columns.iter().find(|column| column.name == name);
        Some(Self { low: find_column("rank_low")?, mean: find_column("mean_rank")?, high: find_column("rank_high")? })
    }

    fn find_max_rank(&self, rows: Range<usize>) -> Option<f64> {
        rows.filter_map(|row| self.high.get_number(row)).reduce(f64::max)
    }

    /// Rank r spans r - 1 to r on an axis from 0 to `max_rank`. Positions are in thousandths of the axis.
    fn render_bar(&self, row: usize, max_rank: f64) -> Option<Markup> {
        let ranks = [self.low.get_number(row)? - 1.0, self.mean.get_number(row)? - 0.5, self.high.get_number(row)?];
        let [start, mean, end] = ranks.map(|rank| (1000.0 * rank / max_rank).round().min(1000.0));
        Some(html! { td.span { i style={ "--a:" (start) ";--m:" (mean) ";--b:" (end) } {} } })
    }
}

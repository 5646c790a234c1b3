//! Heat maps as HTML tables, which reflow, print and work with screen readers.

use maud::{Markup, html};

use crate::report::figure::{HeatMap, HeatMapCell, Palette};
use crate::report::format::format_name;

pub(super) fn render_heat_map(map: &HeatMap) -> Markup {
    let column_count = map.column_labels.len();
    let max_label_length = map.column_labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
    let has_rotated_labels = max_label_length > 2 && max_label_length * column_count > 36;
    html! {
        div.scroll { table.map.rotated[has_rotated_labels] style={ "--n:" (column_count) } {
            thead { tr { td {} @for label in &map.column_labels { th { bdi { (format_name(label)) } } } } }
            tbody {
                @for (label, cells) in map.row_labels.iter().zip(map.cells.chunks(column_count.max(1))) {
                    tr {
                        th { bdi { (format_name(label)) } }
                        @for cell in cells {
                            @if let Some(cell) = cell { (render_cell(cell, map.palette)) } @else { td {} }
                        }
                    }
                }
            }
        } }
    }
}

fn render_cell(HeatMapCell { value, label, tooltip }: &HeatMapCell, palette: Palette) -> Markup {
    let intensity = match palette {
        Palette::Sequential => value.powf(0.7),
        Palette::Diverging => 0.6 * (2.0 * value - 1.0).abs().powf(0.6),
    };
    let is_low = palette == Palette::Diverging && *value < 0.5;
    let style = format!("--p:{:.0}", 100.0 * intensity);
    html! { td.low[is_low].dark[intensity > 0.72] style=(style) title=(tooltip) { (label) } }
}

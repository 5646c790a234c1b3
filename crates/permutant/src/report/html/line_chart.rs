//! Line charts. The lines are SVG, which stretches; the labels are HTML, which does not.

use itertools::Itertools;
use jiff::Timestamp;
use maud::{Markup, html};

use crate::report::figure::{LineChart, Series};
use crate::report::format::format_name;

const WIDTH: f64 = 800.0;
const HEIGHT: f64 = 200.0;
/// A longer series is thinned to about this many points.
const MAX_POINT_COUNT: usize = 160;
/// The approximate number of intervals between an axis's ticks.
const INTERVAL_COUNT: usize = 4;

/// An axis with evenly spaced ticks, the first and last of which are its ends.
struct Axis {
    min: f64,
    step: f64,
    interval_count: usize,
}

impl Axis {
    /// An axis from the smallest of `values` to the largest.
    fn from_range(values: impl Iterator<Item = f64>) -> Self {
        let (min, max) = values.minmax().into_option().unwrap_or_default();
        let margin = if min < max { 0.0 } else { INTERVAL_COUNT as f64 / 2.0 };
        let step = (max - min + 2.0 * margin) / INTERVAL_COUNT as f64;
        Self { min: min - margin, step, interval_count: INTERVAL_COUNT }
    }

    /// The axis extended so that its ticks are multiples of 1, 2 or 5 times a power of ten.
    fn round_ticks(self) -> Self {
        let magnitude = 10f64.powf(self.step.log10().floor());
        let factor = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * magnitude * 1.5 >= self.step).unwrap_or(10.0);
        let step = factor * magnitude;
        let min = (self.min / step).floor() * step;
        let max = self.min + self.step * self.interval_count as f64;
        Self { min, step, interval_count: (((max - min) / step).ceil() as usize).clamp(1, 4 * INTERVAL_COUNT) }
    }

    fn ticks(&self) -> impl DoubleEndedIterator<Item = f64> {
        (0..=self.interval_count).map(|index| self.min + self.step * index as f64)
    }

    /// The position of `value`, from 0 to 1.
    fn normalize(&self, value: f64) -> f64 {
        (value - self.min) / (self.step * self.interval_count as f64)
    }

    fn format_tick(&self, value: f64) -> String {
        let decimal_count = (-self.step.log10()).ceil().clamp(0.0, 12.0) as usize;
        format!("{:.decimal_count$}", value + 0.0)
    }
}

/// `days` since 1970-01-01 as an ISO date.
fn format_date(days: f64) -> Option<String> {
    Some(Timestamp::from_second((days * 86_400.0) as i64).ok()?.strftime("%Y-%m-%d").to_string())
}

fn select_finite_points(series: &Series) -> impl Iterator<Item = (f64, f64)> {
    series.points.iter().copied().filter(|(time, value)| time.is_finite() && value.is_finite())
}

pub(super) fn render_line_chart(chart: &LineChart) -> Markup {
    let all_points = || chart.series.iter().flat_map(select_finite_points);
    let time_axis = Axis::from_range(all_points().map(|(time, _)| time));
    let time_axis = if chart.is_calendar { time_axis } else { time_axis.round_ticks() };
    let value_axis = Axis::from_range(all_points().map(|(_, value)| value)).round_ticks();
    let to_y = |value| (HEIGHT * (1.0 - value_axis.normalize(value))).round();
    let format_points = |series: &Series| {
        let thinned = select_finite_points(series).step_by(series.points.len().div_ceil(MAX_POINT_COUNT).max(1));
        // Repeating the last point also makes a series of one point visible.
        let points = thinned.chain(select_finite_points(series).last());
        points.map(|(time, value)| format!("{:.0},{}", WIDTH * time_axis.normalize(time), to_y(value))).join(" ")
    };
    let format_time =
        |time| format_date(time).filter(|_| chart.is_calendar).unwrap_or_else(|| time_axis.format_tick(time));
    // Successive hues are a golden angle apart, so neighbours in the legend differ however many there are.
    let format_colour =
        |index: usize| format!("hsl({} 65% {}%)", (215 + 137 * index) % 360, [48, 60, 38][index / 5 % 3]);
    let has_legend = chart.series.iter().any(|series| !series.label.is_empty());
    html! {
        div.chart.labelled[has_legend] {
            div.values { @for value in value_axis.ticks().rev() { span { (value_axis.format_tick(value)) } } }
            svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } preserveAspectRatio="none" role="img" aria-label=(chart.caption) {
                @for value in value_axis.ticks() { path d={ "M0 " (to_y(value)) "H" (WIDTH) } {} }
                @for (index, series) in chart.series.iter().enumerate() {
                    polyline points=(format_points(series)) stroke=(format_colour(index)) {
                        @if has_legend { title { (format_name(&series.label)) } }
                    }
                }
            }
            div.times { @for time in time_axis.ticks() { span { (format_time(time)) } } }
        }
        @if has_legend {
            p.legend {
                @for (index, series) in chart.series.iter().enumerate() {
                    bdi style={ "--c:" (format_colour(index)) } { (format_name(&series.label)) }
                }
            }
        }
    }
}

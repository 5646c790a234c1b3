//! The data of the HTML report's figures.

use super::resolution::ProbabilityResolution;

/// A figure in the HTML report.
#[derive(Debug, Clone, PartialEq)]
pub enum Figure {
    /// A grid of shaded numbers.
    HeatMap(HeatMap),
    /// Labelled series through time.
    LineChart(LineChart),
}

/// A grid of shaded numbers.
#[derive(Debug, Clone, PartialEq)]
pub struct HeatMap {
    /// The heading; empty for none.
    pub title: String,
    /// The text above the grid.
    pub caption: String,
    /// How a value becomes a colour.
    pub palette: Palette,
    /// The label of each row.
    pub row_labels: Vec<String>,
    /// The label of each column.
    pub column_labels: Vec<String>,
    /// The cells in row-major order. `None` is a blank.
    pub cells: Vec<Option<HeatMapCell>>,
}

/// How a heat map's values become colours.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Palette {
    /// One hue, darker towards 1.
    Sequential,
    /// One hue above 0.5, and another below.
    Diverging,
}

/// One cell of a [`HeatMap`].
#[derive(Debug, Clone, PartialEq)]
pub struct HeatMapCell {
    /// From 0 to 1.
    pub value: f64,
    /// The text in the cell.
    pub label: String,
    /// The text shown on hover.
    pub tooltip: String,
}

impl HeatMapCell {
    /// `None` if `probability` rounds to 0%.
    pub(super) fn from_probability(probability: f64, resolution: ProbabilityResolution) -> Option<Self> {
        (probability > 0.005).then(|| Self {
            value: probability,
            label: if probability > 0.99 { ">99".into() } else { format!("{:.0}", 100.0 * probability) },
            tooltip: resolution.format_percent(probability),
        })
    }
}

/// Series on shared axes.
#[derive(Debug, Clone, PartialEq)]
pub struct LineChart {
    /// The heading; empty for none.
    pub title: String,
    /// The text above the chart.
    pub caption: String,
    /// Whether times are days since 1970-01-01, and so are labelled as dates.
    pub is_calendar: bool,
    /// The lines.
    pub series: Vec<Series>,
}

/// One line of a [`LineChart`].
#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    /// Its name in the legend; empty for none.
    pub label: String,
    /// `(time, value)`, in ascending order of time. A long series is thinned, and non-finite points are skipped.
    pub points: Vec<(f64, f64)>,
}

//! The rating model's columns and sections: worths, game counts, coefficients, history and predictions.

use super::main_table::sort_for_display;
use crate::rank::{Coefficient, HistoryPoint, Interval, Prediction, Ranking};
use crate::report::figure::{Figure, LineChart, Series};
use crate::report::format::format_number;
use crate::report::section::{Section, Visibility};
use crate::report::table::{ResultColumn, ResultTable};

/// The most items whose histories one chart shows.
const MAX_SERIES_COUNT: usize = 8;

/// The columns `name`, `name_low` and `name_high`, from each row's mean and interval.
fn build_estimate_columns(
    name: &str,
    title: &str,
    decimal_count: usize,
    level: f64,
    rows: impl Iterator<Item = Option<Interval>> + Clone,
) -> [ResultColumn; 3] {
    let build_column = |suffix: &str, select: fn(Interval) -> f64| {
        ResultColumn::float(format!("{name}{suffix}"), title, decimal_count, rows.clone().map(|row| row.map(select)))
    };
    let [low, high] =
        ResultColumn::interval(level, build_column("_low", |row| row.low), build_column("_high", |row| row.high));
    [build_column("", |row| row.mean), low, high]
}

/// The main table's columns for the items in `order`.
pub(super) fn build_worth_columns(ranking: &Ranking, order: &[usize]) -> Vec<ResultColumn> {
    let title = if ranking.has_elo_ratings() { "Elo" } else { "Worth" };
    // A fraction of the total worth is of the order of 1 / item_count.
    let decimal_count = if ranking.has_elo_ratings() { 0 } else { 3 + order.len().max(1).ilog10() as usize };
    let worths = order.iter().map(|&item| Some(ranking.worths.as_ref()?[item]));
    let mut columns =
        build_estimate_columns(&title.to_lowercase(), title, decimal_count, ranking.level, worths).to_vec();
    let counts = order.iter().map(|&item| Some(ranking.ratings.comparison_counts.as_ref()?[item]));
    let title = if ranking.problem().profile().is_pair_log() { "Games" } else { "Ballots" };
    let decimal_count = if counts.clone().flatten().all(|count| count.fract() == 0.0) { 0 } else { 2 };
    columns.push(ResultColumn::float("comparisons", title, decimal_count, counts));
    columns
}

pub(super) fn build_coefficient_section(ranking: &Ranking) -> Option<Section<'_>> {
    let coefficients = ranking.ratings.coefficients.as_ref().filter(|coefficients| !coefficients.is_empty())?;
    let description = "Elo points that each unit adds to the item listed first. The ratings are those at zero.";
    Some(Section::new("Coefficients", description, move || {
        let estimates =
            coefficients.iter().map(|&Coefficient { mean, low, high, .. }| Some(Interval { mean, low, high }));
        // Two digits of the narrowest interval's width.
        let min_width = coefficients.iter().map(|term| term.high - term.low).fold(f64::INFINITY, f64::min);
        let decimal_count = (1.0 - min_width.log10().floor()).clamp(0.0, 12.0) as usize;
        let names = ResultColumn::text("name", "Term", coefficients.iter().map(|term| term.name.clone()));
        ResultTable::new([names].into_iter().chain(build_estimate_columns(
            "elo",
            "Elo",
            decimal_count,
            ranking.level,
            estimates,
        )))
    }))
}

pub(super) fn build_history_section(ranking: &Ranking) -> Option<Section<'_>> {
    let history = ranking.ratings.history.as_ref()?;
    let is_calendar = history.iter().flatten().next()?.date.is_some();
    let mut description = String::from("The ratings are as of the last game.");
    if let Some(drift) = ranking.ratings.drift {
        let period = if is_calendar { "a year" } else { "one unit of time" };
        description += &format!(
            " They drift by about {} Elo points in {period}.",
            format_number(if drift < 10.0 { drift } else { drift.round() })
        );
    }
    let build_table = move || {
        let order = sort_for_display(ranking);
        let rows = order.iter().flat_map(|&item| history[item].iter().map(move |point| (item, point)));
        let items = ResultColumn::text("item", "Item", rows.clone().map(|(item, _)| ranking.items[item].clone()));
        let times = match is_calendar {
            true => ResultColumn::text("date", "Date", rows.clone().map(|(_, point)| point.date.clone())),
            false => ResultColumn::float("time", "Time", 1, rows.clone().map(|(_, point)| point.time)),
        };
        let estimates = rows.map(|(_, &HistoryPoint { mean, low, high, .. })| Some(Interval { mean, low, high }));
        ResultTable::new([items, times].into_iter().chain(build_estimate_columns(
            "elo",
            "Elo",
            0,
            ranking.level,
            estimates,
        )))
    };
    let build_figures = move |max_dimension: usize| {
        let build_series = |item: usize| Series {
            label: ranking.items[item].clone(),
            points: history[item].iter().map(|point| (point.time, point.mean)).collect(),
        };
        let leaders = sort_for_display(ranking).into_iter().take(max_dimension.min(MAX_SERIES_COUNT));
        let caption = "The posterior mean Elo ratings of today's leaders.".into();
        vec![Figure::LineChart(LineChart {
            title: String::new(),
            caption,
            is_calendar,
            series: leaders.map(build_series).collect(),
        })]
    };
    Some(
        Section::new("History", description, build_table)
            .with_figures(build_figures)
            .with_visibility(Visibility::Summary),
    )
}

pub(super) fn build_prediction_section(ranking: &Ranking) -> Option<Section<'_>> {
    let predictions = ranking.ratings.predictions.as_ref()?;
    Some(Section::new("Predictions", "The probabilities of each outcome for the item listed first.", move || {
        let build_column = |name, title, select: fn(&Prediction) -> f64| {
            ResultColumn::probability(name, title, &ranking.diagnostics.sampler, predictions.iter().map(select))
        };
        ResultTable::new([
            ResultColumn::text("first", "First", predictions.iter().map(|prediction| prediction.first.clone())),
            ResultColumn::text("second", "Second", predictions.iter().map(|prediction| prediction.second.clone())),
            build_column("win", "Win", |prediction| prediction.win),
            build_column("tie", "Tie", |prediction| prediction.tie),
            build_column("loss", "Loss", |prediction| prediction.loss),
        ])
    }))
}

/// What kind of posterior a rating model gave, if it is not a plain or a bagged one.
pub(super) fn format_design_effect(ranking: &Ranking) -> Option<String> {
    let design_effect = ranking.ratings.design_effect.filter(|_| ranking.problem().options().bags.is_none())?;
    Some(format!("Posterior with a design effect of {design_effect:.2} for ties and differences between voters"))
}

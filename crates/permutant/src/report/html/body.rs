//! One result in HTML: its verdict, sections, input and diagnostics.

use itertools::Itertools;
use maud::{Markup, html};

use super::heat_map::render_heat_map;
use super::line_chart::render_line_chart;
use super::table::render_table;
use crate::report::answer::{Answer, ResultMetadata};
use crate::report::figure::{Figure, LineChart, Series};
use crate::report::format::{escape_controls, format_name, format_number, format_significant, render_flags};
use crate::report::section::{Section, Visibility};

/// How much of a result is rendered.
#[derive(Clone, Copy)]
pub(super) struct SizeLimits {
    /// The rows of a heat map, and the rows of a table that are not collapsed.
    pub max_dimension: usize,
    /// The bytes of all tables together.
    pub max_table_bytes: usize,
}

pub(super) fn render_answer(answer: &dyn Answer, limits: SizeLimits) -> Markup {
    let metadata = answer.metadata();
    let verdict = answer.verdict();
    let (decision, details) = verdict.split_once('\n').unwrap_or((&verdict, ""));
    html! {
        @if let Some(group) = metadata.group { p.eyebrow { "Group " bdi { (format_name(group)) } } }
        h1.failure[!metadata.diagnostics.converged()] { (decision) }
        @if !details.is_empty() { p.lede { (details) } }
        (render_sections(answer, limits))
    }
}

/// Everything after the verdict. The estimates of a run that did not converge are omitted.
pub(super) fn render_sections(answer: &dyn Answer, limits: SizeLimits) -> Markup {
    let metadata = answer.metadata();
    let mut sections = vec![];
    if metadata.diagnostics.converged() {
        sections.push(answer.main_section());
        sections
            .extend(answer.extra_sections().into_iter().filter(|section| section.visibility != Visibility::FileOnly));
    }
    let table_count = sections.iter().filter(|section| section.visibility == Visibility::Full).count();
    let section_limits = SizeLimits { max_table_bytes: limits.max_table_bytes / table_count.max(1), ..limits };
    html! {
        @for section in &sections { (render_section(section, section_limits)) }
        section { h2 { "Input and method" } p { (answer.method_summary()) } (render_input(metadata)) }
        @if metadata.diagnostics.draws > 0 { section { h2 { "Diagnostics" } (render_diagnostics(metadata)) } }
    }
}

fn render_section(section: &Section, limits: SizeLimits) -> Markup {
    html! {
        section {
            h2 { (section.title) }
            p.caption { (render_flags(&section.description)) }
            @match section.visibility {
                Visibility::Full => {
                    (render_table(&section.build_table(), section.name, limits.max_dimension, limits.max_table_bytes))
                }
                Visibility::Summary => { p.caption { "--output " (section.name) "=FILE.csv writes this table." } }
                Visibility::HtmlOnly | Visibility::FileOnly => {}
            }
            @for figure in section.build_figures(limits.max_dimension) { (render_figure(&figure)) }
        }
    }
}

fn render_figure(figure: &Figure) -> Markup {
    let add_heading = |title: &str, caption: &str, content: Markup| {
        html! {
            figure.titled[!title.is_empty()] {
                @if !title.is_empty() { h2 { (title) } }
                @if !caption.is_empty() { p.caption { (caption) } }
                (content)
            }
        }
    };
    match figure {
        Figure::HeatMap(map) => add_heading(&map.title, &map.caption, render_heat_map(map)),
        Figure::LineChart(chart) => add_heading(&chart.title, &chart.caption, render_line_chart(chart)),
    }
}

/// The notes, and each column's role.
fn render_input(ResultMetadata { read, notes, .. }: ResultMetadata) -> Markup {
    const MAX_COUNT: usize = 40;
    let columns = read.map_or(&[][..], |read| &read.columns);
    html! {
        @if !notes.is_empty() {
            ul { @for note in notes.iter().take(MAX_COUNT) { li { (escape_controls(&render_flags(note))) } } }
        }
        dl.roles {
            @for role in columns.iter().map(|column| &column.role).unique() {
                @let members = columns.iter().filter(|column| column.role == *role).collect_vec();
                dt { (role) }
                dd {
                    @for column in members.iter().take(MAX_COUNT) { bdi { (format_name(&column.name)) } " " }
                    @if members.len() > MAX_COUNT { "and " (members.len() - MAX_COUNT) " more" }
                }
            }
        }
    }
}

fn render_diagnostics(ResultMetadata { diagnostics, error, traces, .. }: ResultMetadata) -> Markup {
    let format_optional = |count: Option<usize>| count.map(|count| format_number(count as f64));
    let statistics = [
        ("Largest standard error", Some(format_significant(error, 2))),
        ("Largest R-hat", diagnostics.rhat.map(|rhat| format!("{rhat:.3}"))),
        ("Smallest effective sample size", diagnostics.ess.map(|ess| format_number(ess.round()))),
        ("Bags", format_optional(diagnostics.bags)),
        ("Sweeps per bag", format_optional(diagnostics.bag_sweeps)),
        ("Chains", format_optional(diagnostics.chains)),
        ("Sweeps", format_optional(diagnostics.bags.is_none().then_some(diagnostics.draws))),
        ("Temperatures", format_optional(diagnostics.replicas)),
    ];
    html! {
        dl.statistics {
            @for (title, value) in statistics { @if let Some(value) = value { div { dt { (title) } dd { (value) } } } }
        }
        @if !traces.is_empty() { (render_figure(&build_trace_plot(traces))) }
    }
}

fn build_trace_plot(traces: &[Vec<f64>]) -> Figure {
    let build_series = |trace: &Vec<f64>| Series {
        label: String::new(),
        points: trace.iter().enumerate().map(|(index, &log_weight)| (index as f64, log_weight)).collect(),
    };
    Figure::LineChart(LineChart {
        title: String::new(),
        caption: "The log weight along each chain, thinned. Chains that agree overlap in one level band.".into(),
        is_calendar: false,
        series: traces.iter().map(build_series).collect(),
    })
}

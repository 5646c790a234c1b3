//! The HTML report: one page with no script and no external resources.

mod body;
mod heat_map;
mod line_chart;
mod table;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use self::body::{SizeLimits, render_answer, render_sections};
use super::answer::{Answer, AnswerKind};
use super::format::{format_count, format_name, format_number};

const STYLE: &str = include_str!("style.css");

// These limits keep a page under 2 MB.
const SINGLE_LIMITS: SizeLimits = SizeLimits { max_dimension: 24, max_table_bytes: 1_500_000 };
const GROUP_LIMITS: SizeLimits = SizeLimits { max_dimension: 12, max_table_bytes: 20_000 };
const MAX_GROUP_BYTES: usize = 1_700_000;
/// A notebook stores every output that it displays.
const NOTEBOOK_LIMITS: SizeLimits = SizeLimits { max_dimension: 20, max_table_bytes: 100_000 };

/// A result's report as a fragment of another page, such as a notebook. Its styles are scoped to it.
pub fn render_fragment(answer: &dyn Answer) -> String {
    wrap_in_article(render_answer(answer, NOTEBOOK_LIMITS)).into_string()
}

fn wrap_in_article(content: Markup) -> Markup {
    // MathJax would otherwise typeset a name between dollar signs.
    html! { style { (PreEscaped(STYLE)) } article.permutant.tex2jax_ignore.mathjax_ignore { (content) } }
}

/// A page to which results are added one by one.
pub(super) struct HtmlPage {
    title: String,
    kind: AnswerKind,
    body: String,
    expected_count: usize,
    group_count: usize,
    failed_count: usize,
    /// The groups of which only the verdict is shown.
    abbreviated_count: usize,
    omitted_count: usize,
}

impl HtmlPage {
    pub fn new(title: &str, expected_count: usize) -> Self {
        Self {
            title: format_name(title),
            kind: AnswerKind::Ranking,
            body: String::new(),
            expected_count,
            group_count: 0,
            failed_count: 0,
            abbreviated_count: 0,
            omitted_count: 0,
        }
    }

    pub fn add(&mut self, answer: &dyn Answer) {
        self.kind = answer.metadata().kind;
        match answer.metadata().group {
            Some(group) if self.expected_count > 1 => self.add_group(group, answer),
            _ => self.body += &render_answer(answer, SINGLE_LIMITS).into_string(),
        }
    }

    fn add_group(&mut self, group: &str, answer: &dyn Answer) {
        const VERDICT_BYTES: usize = 250;
        const MAX_EXPANDED_COUNT: usize = 3;
        let has_failed = !answer.metadata().diagnostics.converged();
        self.group_count += 1;
        self.failed_count += usize::from(has_failed);
        if self.body.len() > MAX_GROUP_BYTES {
            self.omitted_count += 1;
            return;
        }
        // Up to three quarters of the page is reserved for the verdicts of the remaining groups.
        let remaining_count = self.expected_count.saturating_sub(self.group_count);
        let reserved_bytes = (VERDICT_BYTES * remaining_count).min(MAX_GROUP_BYTES * 3 / 4);
        let heading = html! { b { bdi { (format_name(group)) } } span.failure[has_failed] { (answer.verdict()) } };
        let entry = if self.body.len() + reserved_bytes < MAX_GROUP_BYTES && self.abbreviated_count == 0 {
            html! {
                details.group open[self.expected_count <= MAX_EXPANDED_COUNT] {
                    summary { (heading) }
                    (render_sections(answer, GROUP_LIMITS))
                }
            }
        } else {
            self.abbreviated_count += 1;
            html! { p.group { (heading) } }
        };
        self.body += &entry.into_string();
    }

    pub fn finish(self) -> String {
        let kind = format!("{:?}", self.kind);
        let content = html! {
            p.eyebrow { (kind) " · " bdi { (self.title) } }
            @if self.group_count > 0 {
                h1 {
                    (format_count(self.group_count as f64, "group")) ", each with its own result."
                    @if self.failed_count > 0 {
                        " " span.failure { (format_number(self.failed_count as f64)) " did not converge." }
                    }
                }
            }
            @if self.abbreviated_count + self.omitted_count > 0 {
                p.caption {
                    "To keep this page small, only the first groups expand to show their details"
                    @if self.omitted_count > 0 {
                        ", and the last " (format_number(self.omitted_count as f64)) " are omitted"
                    }
                    ". A .csv or .json output has them all."
                }
            }
            (PreEscaped(&self.body))
            footer { "Made by Permutant " (env!("CARGO_PKG_VERSION")) }
        };
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="color-scheme" content="light dark";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { (kind) ": " (self.title) }
                }
                body { (wrap_in_article(content)) }
            }
        };
        page.into_string()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_selector_is_scoped() {
        let selectors = super::STYLE.lines().filter_map(|line| Some(line.split_once('{')?.0.trim()));
        for selector in selectors.filter(|selector| !selector.starts_with('@')) {
            // A comma inside `:is(..)` does not start a new selector.
            let top_level: String = selector.split(['(', ')']).step_by(2).collect();
            assert!(top_level.split(", ").all(|part| part.starts_with(".permutant")), "{selector}");
        }
    }
}

//! Results as files.

mod csv;
mod parquet;

use std::io::{self, Write};
use std::path::Path;

pub use self::csv::write_draws;
use super::answer::{Answer, AnswerKind};
use super::format::{escape_controls, is_control};
use super::html::HtmlPage;
use super::section::MAIN_TABLE;
use super::table::ResultTable;
use crate::runtime::message::quote;
use crate::{Error, Result};

/// A file format that results can be written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OutputFormat {
    /// One self-contained page.
    Html,
    /// A line of JSON for each result.
    Json,
    /// One table.
    Csv,
    /// One table, with typed columns.
    Parquet,
    /// A fused search run, for trec_eval.
    Trec,
}

impl OutputFormat {
    /// The format that the extension of `path` names, if it can hold a result of this `kind` or its named `table`.
    pub fn from_path(path: &Path, kind: AnswerKind, table: Option<&str>) -> Result<Self> {
        let reject = |cause: &str| Err(Error::Options(format!("{}: {cause}", path.display())));
        let format = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "html" | "htm" => Self::Html,
            "json" | "jsonl" => Self::Json,
            "csv" => Self::Csv,
            "parquet" => Self::Parquet,
            "trec" => Self::Trec,
            _ => return reject("an output must end in .html, .json, .csv, .parquet or .trec"),
        };
        match table {
            Some(table) if !format.is_table() => {
                reject(&format!("the output of table {} must end in .csv or .parquet", quote(table)))
            }
            _ if format == Self::Trec && kind != AnswerKind::Ranking => {
                reject("a .trec output is a ranking; write a matching to .html, .json, .csv or .parquet")
            }
            _ => Ok(format),
        }
    }

    fn is_table(self) -> bool {
        matches!(self, Self::Csv | Self::Parquet)
    }
}

/// Writes the results of all groups to one file.
pub struct OutputWriter<W> {
    format: OutputFormat,
    sink: W,
    table_name: String,
    /// Groups may differ in their columns, so the header is known only at the end.
    table: ResultTable,
    page: HtmlPage,
    is_empty: bool,
}

impl<W: Write + Send> OutputWriter<W> {
    /// A writer of at most `group_count` results. `table` defaults to the main one, and `title` heads an HTML page.
    pub fn new(format: OutputFormat, table: Option<&str>, title: &str, group_count: usize, sink: W) -> Self {
        Self {
            format,
            sink,
            table_name: table.unwrap_or(MAIN_TABLE).into(),
            table: ResultTable::default(),
            page: HtmlPage::new(title, group_count),
            is_empty: true,
        }
    }

    /// Adds the next result. One that lacks the table is skipped, and so is one that did not converge, except in HTML
    /// and JSON, which can say so.
    pub fn add(&mut self, answer: &dyn Answer) -> io::Result<()> {
        let metadata = answer.metadata();
        match self.format {
            OutputFormat::Html => self.page.add(answer),
            OutputFormat::Json => writeln!(self.sink, "{}", format_json_line(answer))?,
            _ if !metadata.diagnostics.converged() => return Ok(()),
            OutputFormat::Trec => write_trec_run(&answer.fused_order(), metadata.group, &mut self.sink)?,
            OutputFormat::Csv | OutputFormat::Parquet => match answer.build_table(&self.table_name) {
                Some(table) => self.table.append_group(metadata.group, table),
                None => return Ok(()),
            },
        }
        self.is_empty = false;
        Ok(())
    }

    /// Completes the file and returns the sink, or `None` if every result was skipped.
    pub fn finish(mut self) -> io::Result<Option<W>> {
        match self.format {
            _ if self.is_empty => return Ok(None),
            OutputFormat::Html => self.sink.write_all(self.page.finish().as_bytes())?,
            OutputFormat::Csv => csv::write_table(&self.table, &mut self.sink)?,
            OutputFormat::Parquet => parquet::write_table(self.table, &mut self.sink).map_err(io::Error::other)?,
            OutputFormat::Json | OutputFormat::Trec => {}
        }
        Ok(Some(self.sink))
    }
}

/// A result as one line of JSON. Characters that a terminal would interpret are written as `\u` escapes.
pub fn format_json_line(answer: &dyn Answer) -> String {
    let json = answer.to_json();
    let mut escaped = String::with_capacity(json.len());
    for chunk in json.split_inclusive(is_control) {
        match chunk.char_indices().next_back().filter(|&(_, last)| is_control(last)) {
            Some((end, last)) => escaped.extend([&chunk[..end], &format!("\\u{:04x}", last as u32)]),
            None => escaped += chunk,
        }
    }
    escaped
}

/// trec_eval sorts by score and splits at whitespace, so scores strictly decrease and whitespace is percent-encoded.
fn write_trec_run(order: &[&str], topic: Option<&str>, mut sink: impl Write) -> io::Result<()> {
    let encode = |name| escape_controls(name).replace(char::is_whitespace, "%20");
    let topic = encode(topic.unwrap_or("1"));
    for (index, item) in order.iter().enumerate() {
        writeln!(sink, "{topic} Q0 {} {} {} permutant", encode(item), index + 1, order.len() - index)?;
    }
    Ok(())
}

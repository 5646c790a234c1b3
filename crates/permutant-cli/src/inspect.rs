//! `permutant inspect`.

use std::io::{self, Write};
use std::path::PathBuf;

use permutant::data::Reading;
use permutant::io::{Inspection, InspectionContent, ReadOptions, Source, inspect};
use permutant::report::escape_controls;
use permutant::{Result, render_options};

use crate::terminal::{self, ExitStatus};

pub const EXAMPLES: &str = "\
Examples:
  permutant inspect poll.xlsx
  permutant inspect models.csv --scores high --judges all --json";

/// Text shows no more than so many groups, columns or items. JSON has them all.
const MAX_LISTED_COUNT: usize = 20;

#[derive(clap::Args)]
pub struct InspectArguments {
    /// Files of rankings, or one file of matching scores; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print each group as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: ReadOptions,
}

impl InspectArguments {
    pub fn run(self) -> Result<ExitStatus> {
        let sources: Vec<Source> = self.files.iter().map(Source::from).collect();
        let mut inspections = inspect(&sources, &self.read)?;
        for note in inspections.iter_mut().flat_map(|inspection| &mut inspection.notes) {
            *note = render_options(note, |option| option.to_string());
        }
        terminal::write_stdout(|stdout| match self.json {
            true => inspections.iter().try_for_each(|inspection| writeln!(stdout, "{}", inspection.to_json())),
            false => write_text(&inspections, stdout),
        })?;
        Ok(ExitStatus::Success)
    }
}

fn write_text(inspections: &[Inspection], stdout: &mut dyn Write) -> io::Result<()> {
    for (index, inspection) in inspections.iter().take(MAX_LISTED_COUNT).enumerate() {
        if index > 0 {
            writeln!(stdout)?;
        }
        format_lines(inspection).iter().try_for_each(|line| writeln!(stdout, "{}", escape_controls(line)))?;
    }
    describe_omitted(inspections.len(), "groups").map_or(Ok(()), |line| writeln!(stdout, "\n{line}"))
}

fn format_lines(Inspection { group, read, content, notes }: &Inspection) -> Vec<String> {
    let mut lines = Vec::from_iter(group.iter().map(|group| format!("Group: {group}")));
    lines.push(format!("Layout: {}", Reading { columns: vec![], ..read.clone() }));
    if !read.columns.is_empty() {
        lines.push("Columns:".into());
        // Adjacent columns with the same role share a line.
        for run in read.columns.chunk_by(|a, b| a.role == b.role) {
            lines.push(format!("  {}: {}", run[0].role, join_names(run.iter().map(|column| &column.name))));
        }
    }
    match content {
        InspectionContent::Rankings { items, voter_count, ballot_count, ballots } => {
            let round = |count: f64| (count * 1e3).round() / 1e3;
            lines.push(format!("Items ({}): {}", items.len(), join_names(items.iter())));
            lines.push(format!("Voters: {}", round(*voter_count)));
            lines.push(format!("Ballots ({}):", round(*ballot_count)));
            lines.extend(ballots.iter().map(|ballot| {
                let voter = ballot.voter.as_ref().map_or_default(|voter| format!("{voter}: "));
                let count = if ballot.count == 1.0 { String::new() } else { format!("{} x ", round(ballot.count)) };
                format!("  {voter}{count}{ballot}")
            }));
        }
        InspectionContent::Scores { row_count, column_count, edge_count, edges } => {
            lines.push(format!("Size: {row_count} rows by {column_count} columns"));
            lines.push(format!("Edges ({edge_count}):"));
            lines.extend(edges.iter().map(|edge| format!("  {} - {}: {}", edge.row, edge.column, edge.score)));
        }
    }
    lines.extend(notes.iter().map(|note| format!("Note: {note}")));
    lines
}

fn join_names<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> String {
    let omitted = describe_omitted(names.len(), "names");
    names.take(MAX_LISTED_COUNT).cloned().chain(omitted).collect::<Vec<_>>().join(", ")
}

fn describe_omitted(total_count: usize, noun: &str) -> Option<String> {
    (total_count > MAX_LISTED_COUNT).then(|| format!("and {} more {noun}", total_count - MAX_LISTED_COUNT))
}

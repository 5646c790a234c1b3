//! Standard output, standard error and the exit status. Colour and wrapping are for terminals only.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use console::{Term, style};
use permutant::report::{Answer, BlockStyle, MAIN_TABLE, TextBlock, TextOptions, escape_controls, format_text};
use permutant::{Error, Result, render_options};

const MAX_ROWS: usize = 30;
const MAX_ROWS_PER_GROUP: usize = 10;
const MAX_PROSE_WIDTH: u16 = 100;

/// How the command ended, in ascending order of severity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExitStatus {
    Success,
    NotConverged,
    InvalidInput,
}

impl ExitStatus {
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::InvalidInput => 2,
            Self::NotConverged => 3,
        }
    }
}

/// Writes to standard output, and returns whether it is still open. A closed pipe is not an error.
pub fn write_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<bool> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Ok(()) => Ok(true),
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(cause) => Err(Error::Options(format!("cannot write to standard output: {cause}"))),
    }
}

/// Writes the result of one of `group_count` groups as text.
pub fn write_answer(answer: &dyn Answer, group_count: usize, stdout: &mut dyn Write) -> io::Result<()> {
    let options = TextOptions {
        max_rows: if group_count > 1 { MAX_ROWS_PER_GROUP } else { MAX_ROWS },
        max_width: Term::stdout().size_checked().map(|(_, width)| width),
        render_option: |option| option.to_string(),
        format_export_hint: |table| match table {
            MAIN_TABLE => "For all of them, add --output table.csv or --output report.html.".into(),
            _ => format!("For the whole table, add --output {table}=table.csv."),
        },
    };
    let wrap = |text: String| match options.max_width {
        Some(width) => textwrap::fill(&text, usize::from(width.min(MAX_PROSE_WIDTH))),
        None => text,
    };
    if let Some(group) = answer.metadata().group {
        writeln!(stdout, "{}", style(format!("Group {}", escape_controls(group))).cyan().bold())?;
    }
    for TextBlock { style: block_style, text } in format_text(answer, &options) {
        let styled = match block_style {
            BlockStyle::Heading => style(wrap(text)).bold(),
            BlockStyle::Prose => style(wrap(text)),
            BlockStyle::Footer => style(wrap(text)).dim(),
            BlockStyle::Table | BlockStyle::Separator => style(text),
        };
        writeln!(stdout, "{styled}")?;
    }
    if group_count > 1 {
        writeln!(stdout)?;
    }
    Ok(())
}

/// A message may quote user text, so each line is escaped. A failure to write it cannot be reported anywhere.
fn write_stderr(label: impl Display, group: Option<&str>, message: &str) {
    let group = group.map_or_default(|group| format!("group {}: ", escape_controls(group)));
    let lines: Vec<_> = message.trim_end().split('\n').map(escape_controls).collect();
    _ = io::stderr().write_all(format!("{label}{group}{}\n", lines.join("\n")).as_bytes());
}

pub fn print_note(group: Option<&str>, note: &str) {
    write_stderr(style("note: ").yellow().for_stderr(), group, &render_options(note, |option| option.to_string()));
}

/// Prints the error of a group or of the whole run, and returns its exit status.
pub fn print_error(group: Option<&str>, error: &Error) -> ExitStatus {
    write_stderr(style("error: ").red().bold().for_stderr(), group, &error.to_string());
    if matches!(error, Error::NotConverged(_)) { ExitStatus::NotConverged } else { ExitStatus::InvalidInput }
}

/// Prints the requested help, or what is wrong with the arguments.
pub fn print_usage(error: &clap::Error) -> ExitStatus {
    match error.to_string().strip_prefix("error: ") {
        Some(message) => _ = print_error(None, &Error::Options(message.into())),
        None => _ = error.print(),
    }
    if error.use_stderr() { ExitStatus::InvalidInput } else { ExitStatus::Success }
}

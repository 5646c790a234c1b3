//! The output options, validated before any input is read.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use permutant::io::Source;
use permutant::report::{AnswerKind, OutputFormat};
use permutant::{Error, Result};

use crate::files::Destination;
use crate::terminal;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArguments {
    /// Print each result as one line of JSON
    #[arg(long)]
    json: bool,
    /// Also write a report (.html), JSON (.json), a fused run (.trec), or the main or the named table (.csv,
    /// .parquet); may be repeated
    #[arg(long = "output", short, value_name = "[TABLE=]FILE")]
    outputs: Vec<PathBuf>,
    /// Write posterior draws as CSV, each with every item's rank or every row's partner; - is standard output
    #[arg(long, value_name = "FILE")]
    pub draws: Option<PathBuf>,
    /// Number of draws to write (default: those that the sampler kept, or 3200 exact ones)
    #[arg(long, value_name = "N", requires = "draws")]
    draw_count: Option<NonZeroUsize>,
}

/// What standard output carries.
#[derive(Clone, Copy, PartialEq)]
pub enum StdoutContent {
    Text,
    Json,
    Draws,
}

/// One value of `--output`.
pub struct OutputFile {
    pub destination: Destination,
    pub format: OutputFormat,
    pub table: Option<&'static str>,
}

/// Where the results go.
pub struct OutputPlan {
    /// The heading of an HTML report.
    pub title: String,
    pub stdout_content: StdoutContent,
    pub files: Vec<OutputFile>,
    pub draws_file: Option<Destination>,
    pub draw_count: Option<usize>,
}

impl OutputPlan {
    /// No output may overwrite one of `inputs`, which also title the report, or one of `auxiliary_inputs`.
    pub fn new(
        arguments: OutputArguments,
        kind: AnswerKind,
        table_names: &[&'static str],
        inputs: &[PathBuf],
        auxiliary_inputs: &[PathBuf],
    ) -> Result<Self> {
        let reject = |message: &str| Err(Error::Options(message.into()));
        let all_inputs = [inputs, auxiliary_inputs].concat();
        if all_inputs.iter().filter(|&input| input == "-").count() > 1 {
            return reject("standard input can be read only once, but - is given twice");
        }
        let stdout_content = match arguments.draws.as_ref().is_some_and(|path| path == "-") {
            true if arguments.json => {
                return reject("`--draws -` and `--json` both write to standard output; omit one");
            }
            true => StdoutContent::Draws,
            false if arguments.json => StdoutContent::Json,
            false => StdoutContent::Text,
        };
        let check_output = |argument: &PathBuf| {
            let (table, path) = split_table_name(argument, table_names);
            let format = OutputFormat::from_path(path, kind, table)?;
            Ok(OutputFile { destination: Destination::new(path, &all_inputs)?, format, table })
        };
        let files: Vec<_> = arguments.outputs.iter().map(check_output).collect::<Result<_>>()?;
        let draws_path = arguments.draws.filter(|_| stdout_content != StdoutContent::Draws);
        let draws_file = draws_path.map(|path| Destination::new(&path, &all_inputs)).transpose()?;

        let mut paths = HashSet::new();
        let mut destinations = files.iter().map(|file| &file.destination).chain(&draws_file);
        if let Some(duplicate) = destinations.find(|destination| !paths.insert(&destination.path)) {
            return Err(duplicate.write_error("it is named for two outputs"));
        }
        let draw_count = arguments.draw_count.map(usize::from);
        Ok(Self { title: format_title(inputs), stdout_content, files, draws_file, draw_count })
    }
}

/// Splits `TABLE=FILE`. Any other prefix is part of the path, as in `phi=0.5.csv`.
fn split_table_name<'a>(argument: &'a Path, table_names: &[&'static str]) -> (Option<&'static str>, &'a Path) {
    let Some((prefix, path)) = argument.to_str().and_then(|argument| argument.split_once('=')) else {
        return (None, argument);
    };
    if let Some(table) = table_names.iter().find(|&&name| name == prefix) {
        return (Some(table), Path::new(path));
    }
    if prefix.chars().all(|character| character.is_ascii_alphabetic() || "_-".contains(character)) {
        let names = table_names.join(", ");
        let argument = argument.display();
        terminal::print_note(None, &format!("{argument} is taken as a file name: {prefix} is not a table ({names})."));
    }
    (None, argument)
}

fn format_title(inputs: &[PathBuf]) -> String {
    let format_name = |input: &PathBuf| Source::from(input.file_name().unwrap_or_default()).name();
    match inputs {
        [first, others @ ..] if others.len() > 2 => format!("{} and {} more files", format_name(first), others.len()),
        _ => inputs.iter().map(format_name).collect::<Vec<_>>().join(", "),
    }
}

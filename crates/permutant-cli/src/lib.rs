//! The `permutant` command as a function, for the binary and the Python package to call.
//!
//! It installs no signal handler. Ctrl-C ends the process, and since files are written atomically, leaves none
//! incomplete.

mod files;
mod inspect;
mod matching;
mod output;
mod progress;
mod ranking;
mod session;
mod simulate;
mod terminal;

use std::ffi::OsString;

use clap::{CommandFactory, Parser};
use permutant::Result;

use crate::terminal::ExitStatus;

const EXAMPLES: &str = "\
Examples:
  permutant rank poll.csv
  permutant rank poll.csv --output report.html
  permutant match costs.csv --scale cost

Exit status: 0 success; 2 invalid input or options; 3 the sampler did not converge.";

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  source <(permutant completions bash)
  permutant completions fish | source";

/// Bayesian ranking and matching: the best decision, and how sure it is
#[derive(Parser)]
#[command(name = "permutant", bin_name = "permutant", version, after_help = EXAMPLES, max_term_width = 110)]
enum Command {
    /// Find the true order from ballots, scores, battles or search runs
    #[command(after_help = ranking::EXAMPLES)]
    Rank(Box<ranking::RankArguments>),
    /// Pair two sets one to one, with the probability of each pair
    #[command(after_help = matching::EXAMPLES)]
    Match(Box<matching::MatchArguments>),
    /// Show how files are read: the layout, each column's role and the first ballots or edges
    #[command(after_help = inspect::EXAMPLES)]
    Inspect(Box<inspect::InspectArguments>),
    /// Draw ballots from Mallows' model, as a PrefLib file
    #[command(after_help = simulate::EXAMPLES)]
    Simulate(simulate::SimulateArguments),
    /// Print a shell's script for tab completion
    #[command(after_help = COMPLETIONS_EXAMPLES)]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command, whose own name is the first of `arguments`, and returns its exit status: 0 for success, 2 for
/// invalid input or options, and 3 if a sampler did not converge.
pub fn run(arguments: impl IntoIterator<Item: Into<OsString> + Clone>) -> u8 {
    let outcome = match Command::try_parse_from(arguments) {
        Ok(Command::Rank(arguments)) => arguments.run(),
        Ok(Command::Match(arguments)) => arguments.run(),
        Ok(Command::Inspect(arguments)) => arguments.run(),
        Ok(Command::Simulate(arguments)) => arguments.run(),
        Ok(Command::Completions { shell }) => print_completions(shell),
        Err(error) => Ok(terminal::print_usage(&error)),
    };
    outcome.unwrap_or_else(|error| terminal::print_error(None, &error)).code()
}

fn print_completions(shell: clap_complete::Shell) -> Result<ExitStatus> {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = vec![];
    clap_complete::generate(shell, &mut Command::command(), "permutant", &mut script);
    terminal::write_stdout(|stdout| stdout.write_all(&script)).map(|_| ExitStatus::Success)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// Flattened fields of the same name would silently share their values.
    #[test]
    fn argument_ids_are_unique() {
        for command in Command::command().get_subcommands() {
            let mut ids = HashSet::new();
            command.get_arguments().for_each(|argument| assert!(ids.insert(argument.get_id()), "{argument:?}"));
        }
    }
}

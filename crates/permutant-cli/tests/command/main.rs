//! The command, run as a user runs it.

mod documentation;
mod inspect;
mod matching;
mod output_files;
mod results;
mod terminal_output;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

/// Tea beats Coffee twice: at phi 0.5 the odds are 4 to 1.
const DRINKS: &str = "Tea > Coffee\nTea > Coffee\n";
/// The two matchings weigh 3 * 2 and 2 * 2.
const WEIGHTS: &str = ",x,y\na,3,2\nb,2,2\n";

/// A temporary working directory for the command.
struct TestDirectory(tempfile::TempDir);

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl TestDirectory {
    fn with_files(files: &[(&str, &str)]) -> Self {
        let directory = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, content)| fs::write(directory.path(name), content).unwrap());
        directory
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn list_files(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_permutant"));
        command.args(line.split(' ')).current_dir(&self.0).env_remove("CLICOLOR_FORCE").stdin(Stdio::null());
        command
    }

    fn run(&self, line: &str) -> Outcome {
        Outcome::from_command(&mut self.command(line))
    }

    /// The standard output of a run that must succeed.
    fn run_ok(&self, line: &str) -> String {
        let Outcome { status, stdout, stderr } = self.run(line);
        assert_eq!(status, 0, "{line}: {stderr}");
        stdout
    }

    /// Checks that a run exits with status 2 and `cause` in its message, with nothing on standard output.
    fn assert_rejected(&self, line: &str, cause: &str) {
        let Outcome { status, stdout, stderr } = self.run(line);
        assert_eq!((status, stdout.as_str()), (2, ""), "{line}: {stderr}");
        assert_contains(&stderr, cause);
    }
}

impl Outcome {
    fn from_command(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }
}

fn parse_json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[track_caller]
fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "{expected:?} is not in:\n{text}");
}

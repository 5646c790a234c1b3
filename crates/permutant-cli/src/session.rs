//! Runs a request, and sends each group's result to the terminal and the output files.

use permutant::report::{self, Answer, OutputWriter};
use permutant::service::{Request, Task};
use permutant::{Error, Result, RunOptions};

use crate::files::AtomicWriter;
use crate::output::{OutputFile, OutputPlan, StdoutContent};
use crate::progress::ProgressDisplay;
use crate::terminal::{self, ExitStatus};

/// A group that fails does not stop the others. The exit status is the worst group's.
pub fn run_request<R>(request: R, plan: OutputPlan, run_options: &RunOptions) -> Result<ExitStatus>
where
    R: Request<Task: Task<Solution: Answer>>,
{
    let progress = ProgressDisplay::new();
    let batch = run_options.start(&progress, |run| request.prepare(run))?;
    let mut session = Session::new(&plan, run_options, &progress, batch.tasks.len(), batch.find_common_notes())?;
    let outcome = batch.solve(run_options, &progress, Task::solve, |group, result| {
        match result {
            Ok(answer) => session.write_answer(&answer)?,
            Err(error) => session.record_error(group.as_deref(), &error),
        }
        // Once the pipe is closed, only files justify solving more groups.
        let has_files = !plan.files.is_empty() || plan.draws_file.is_some();
        if session.is_stdout_open || has_files { Ok(()) } else { Err(Error::Interrupted) }
    });
    match outcome {
        Ok(()) | Err(Error::Interrupted) => progress.suspend(|| session.commit_files()),
        Err(error) => Err(error),
    }
}

struct Session<'a> {
    plan: &'a OutputPlan,
    run_options: &'a RunOptions,
    progress: &'a ProgressDisplay,
    group_count: usize,
    /// The notes of every group, which are printed once.
    common_notes: Vec<String>,
    /// One for each of `plan.files`.
    writers: Vec<OutputWriter<AtomicWriter>>,
    draws_writer: Option<AtomicWriter>,
    has_written_draws: bool,
    is_stdout_open: bool,
    status: ExitStatus,
}

impl<'a> Session<'a> {
    fn new(
        plan: &'a OutputPlan,
        run_options: &'a RunOptions,
        progress: &'a ProgressDisplay,
        group_count: usize,
        common_notes: Vec<String>,
    ) -> Result<Self> {
        progress.suspend(|| common_notes.iter().for_each(|note| terminal::print_note(None, note)));
        let open_writer = |OutputFile { destination, format, table }: &OutputFile| {
            Ok(OutputWriter::new(*format, *table, &plan.title, group_count, destination.open()?))
        };
        Ok(Self {
            plan,
            run_options,
            progress,
            group_count,
            common_notes,
            writers: plan.files.iter().map(open_writer).collect::<Result<_>>()?,
            draws_writer: plan.draws_file.as_ref().map(|destination| destination.open()).transpose()?,
            has_written_draws: false,
            is_stdout_open: true,
            status: ExitStatus::Success,
        })
    }

    fn record_error(&mut self, group: Option<&str>, error: &Error) {
        self.status = self.status.max(self.progress.suspend(|| terminal::print_error(group, error)));
    }

    fn write_answer(&mut self, answer: &dyn Answer) -> Result<()> {
        let metadata = answer.metadata();
        self.is_stdout_open = self.progress.suspend(|| self.print_answer(answer))?;
        for (file, writer) in self.plan.files.iter().zip(&mut self.writers) {
            writer.add(answer).map_err(|cause| file.destination.write_error(cause))?;
        }
        match metadata.check_converged() {
            Ok(()) => self.write_draws(answer)?,
            Err(error) => self.record_error(metadata.group, &error),
        }
        Ok(())
    }

    /// Returns whether standard output is still open.
    fn print_answer(&self, answer: &dyn Answer) -> Result<bool> {
        let metadata = answer.metadata();
        for note in metadata.notes.iter().filter(|note| !self.common_notes.contains(note)) {
            terminal::print_note(metadata.group, note);
        }
        match self.plan.stdout_content {
            _ if !self.is_stdout_open => Ok(false),
            StdoutContent::Json => {
                terminal::write_stdout(|stdout| writeln!(stdout, "{}", report::format_json_line(answer)))
            }
            StdoutContent::Text if metadata.diagnostics.converged() => {
                terminal::write_stdout(|stdout| terminal::write_answer(answer, self.group_count, stdout))
            }
            StdoutContent::Text | StdoutContent::Draws => Ok(true),
        }
    }

    fn write_draws(&mut self, answer: &dyn Answer) -> Result<()> {
        let plan = self.plan;
        if plan.draws_file.is_none() && plan.stdout_content != StdoutContent::Draws {
            return Ok(());
        }
        let group = answer.metadata().group;
        let draws = match self.run_options.start(self.progress, |run| answer.to_draws(plan.draw_count, run)) {
            Ok(draws) => draws,
            Err(error) => {
                self.record_error(group, &error);
                return Ok(());
            }
        };
        let has_header = !std::mem::replace(&mut self.has_written_draws, true);
        match plan.draws_file.as_ref().zip(self.draws_writer.as_mut()) {
            Some((destination, writer)) => report::write_draws(&draws, group, has_header, writer)
                .map_err(|cause| destination.write_error(cause))?,
            None => {
                let print = || terminal::write_stdout(|stdout| report::write_draws(&draws, group, has_header, stdout));
                self.is_stdout_open = self.progress.suspend(print)?;
            }
        }
        Ok(())
    }

    /// Commits every file that has content. None is committed until all are complete.
    fn commit_files(self) -> Result<ExitStatus> {
        let mut status = self.status;
        let mut completed = vec![];
        for (OutputFile { destination, table, .. }, writer) in self.plan.files.iter().zip(self.writers) {
            match (writer.finish().map_err(|cause| destination.write_error(cause))?, table) {
                (None, Some(table)) if self.status == ExitStatus::Success => {
                    let cause = format!("with this input and these options, the result has no table {table}");
                    status = terminal::print_error(None, &destination.write_error(cause));
                }
                (writer, _) => completed.push((destination, writer)),
            }
        }
        let draws_writer = self.draws_writer.filter(|_| self.has_written_draws);
        completed.extend(self.plan.draws_file.as_ref().map(|destination| (destination, draws_writer)));
        for (destination, writer) in completed {
            match writer {
                Some(writer) => destination.commit(writer)?,
                None => terminal::print_note(None, &format!("{} was not written.", destination.name)),
            }
        }
        Ok(status)
    }
}

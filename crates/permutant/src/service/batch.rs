//! What ranking and matching share: requests, and the independent tasks that they are split into.

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{Progress, Result, Run, RunOptions, Watcher};

/// An input with its options.
pub trait Request: Send {
    /// The problem of one group.
    type Task: Task;

    /// Reads the input and splits it into groups. This is the only step that sees all groups, so parameters that
    /// they share are fitted here, on the clock of `run`.
    fn prepare(self, run: &Run) -> Result<TaskBatch<Self::Task>>;
}

/// The problem of one group, with everything needed to solve it.
pub trait Task: Send {
    /// Its result.
    type Solution: Send;

    /// The value of `--by`, or the TREC topic.
    fn group(&self) -> Option<&str>;

    /// The number of items, or the smaller side of a matching. Small tasks run concurrently, one on each thread.
    fn dimension(&self) -> usize;

    /// Observations about its input, which its result repeats.
    fn notes(&self) -> &[String];

    /// Computes the posterior and the decision.
    fn solve(self, run: &Run) -> Result<Self::Solution>;
}

/// The tasks of a request, in input order.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TaskBatch<T> {
    /// One task for each group, or a single one if there are no groups.
    pub tasks: Vec<T>,
}

impl<T: Task> TaskBatch<T> {
    /// The notes that every task has, and which therefore describe the whole input.
    pub fn find_common_notes(&self) -> Vec<String> {
        let candidates = self.tasks.first().map_or(&[][..], Task::notes).iter();
        candidates.filter(|note| self.tasks.iter().all(|task| task.notes().contains(note))).cloned().collect()
    }

    /// Solves each task with `solve_task`, which is [`Task::solve`] or a wrapper of it, and passes each group's name
    /// and result to `on_result`, in order.
    ///
    /// Every task has the same seed and its own clock. A task that fails does not stop the others; the first error
    /// from `on_result` does. With several tasks, `watcher` is told the fraction that is complete.
    pub fn solve<S: Send>(
        self,
        options: &RunOptions,
        watcher: &dyn Watcher,
        solve_task: impl Fn(T, &Run) -> Result<S> + Sync,
        mut on_result: impl FnMut(Option<String>, Result<S>) -> Result<()>,
    ) -> Result<()> {
        let task_count = self.tasks.len();
        let mut groups = self.tasks.iter().map(|task| task.group().map(String::from)).collect_vec().into_iter();
        let solved_count = AtomicUsize::new(0);
        let solve_and_count = |task, run: &Run| {
            run.check_cancelled()?;
            let result = solve_task(task, run);
            if task_count > 1 {
                let done = (solved_count.fetch_add(1, Ordering::Relaxed) + 1) as f64 / task_count as f64;
                watcher.progress(Progress { stage: "solving groups", done });
            }
            result
        };
        let forward_result = |result| {
            Run::new(options, watcher).check_cancelled()?;
            on_result(groups.next().flatten(), result)
        };
        let cancellation_only = CancellationOnly(watcher);
        let task_watcher = if task_count > 1 { &cancellation_only } else { watcher };
        options.start_each(task_watcher, self.tasks, Task::dimension, solve_and_count, forward_result)
    }
}

/// Forwards cancellation and drops progress.
struct CancellationOnly<'a>(&'a dyn Watcher);

impl Watcher for CancellationOnly<'_> {
    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }
}

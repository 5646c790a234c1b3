//! Jobs run on worker threads, while the calling thread releases the GIL, shows progress and polls for Ctrl-C.

use std::cell::RefCell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use permutant::{Progress, Run, RunOptions, Watcher};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::errors::to_exception;
use crate::thread_pool::JobPool;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How long the caller waits for a cancelled job. After that the job is detached, as when it is reading a large file.
const CANCEL_TIMEOUT: Duration = Duration::from_millis(500);

/// The keywords that control how a job runs.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(default)]
pub struct JobSettings {
    #[serde(flatten)]
    pub run: RunOptions,
    pub progress: bool,
    /// Whether the job calls Python. It then uses one thread, since more would only contend for the GIL.
    #[serde(skip)]
    pub has_callback: bool,
}

impl Default for JobSettings {
    fn default() -> Self {
        Self { run: RunOptions::default(), progress: true, has_callback: false }
    }
}

/// The state that a job shares with its caller.
#[derive(Default)]
pub struct JobState {
    is_cancelled: AtomicBool,
    progress: Mutex<Option<Progress>>,
    /// The first exception that a callback raised.
    exception: OnceLock<PyErr>,
}

impl Watcher for JobState {
    fn progress(&self, progress: Progress) {
        if let Ok(mut latest) = self.progress.try_lock() {
            *latest = Some(progress);
        }
    }

    fn cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}

thread_local! {
    /// The state of the job whose callbacks run on this thread.
    static CURRENT_JOB: RefCell<Option<Arc<JobState>>> = const { RefCell::new(None) };
}

/// Calls Python from a job. An exception cancels the job and is raised by its caller; later calls return `None`.
pub fn call_python<T>(call: impl FnOnce(Python) -> PyResult<T>) -> Option<T> {
    CURRENT_JOB.with_borrow(|state| {
        let state = state.as_ref().expect("a job with a callback runs on one thread, in `enable_callbacks`");
        if state.cancelled() {
            return None;
        }
        let record_exception = |exception| {
            state.exception.get_or_init(|| exception);
            state.is_cancelled.store(true, Relaxed);
        };
        Python::attach(call).map_err(record_exception).ok()
    })
}

impl JobSettings {
    /// The options for a job that is already confined to one thread if it must be, and so needs no second pool.
    pub fn worker_options(self) -> RunOptions {
        RunOptions { threads: self.run.threads.filter(|&count| count != 1 && !self.has_callback), ..self.run }
    }

    /// Runs `work` so that [`call_python`] can reach `state`.
    pub fn enable_callbacks<T: Send>(self, state: &Arc<JobState>, work: impl FnOnce() -> T + Send) -> T {
        if !self.has_callback {
            return work();
        }
        CURRENT_JOB.set(Some(state.clone()));
        // Attaching once creates the Python thread state, which every callback would otherwise create again.
        Python::attach(|py| py.detach(work))
    }

    /// Supervises a job of one run.
    pub fn run_job<T: Send + 'static>(
        self,
        py: Python,
        job: impl FnOnce(&Run) -> permutant::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        self.supervise(py, move |options, state| {
            options.start(&**state, |run| self.enable_callbacks(state, || job(run)))
        })
    }

    /// Supervises a job that starts its own runs.
    pub fn supervise<T: Send + 'static>(
        self,
        py: Python,
        job: impl FnOnce(RunOptions, &Arc<JobState>) -> permutant::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let state = Arc::new(JobState::default());
        let worker_state = state.clone();
        let (sender, mut receiver) = mpsc::sync_channel(1);
        let uses_all_cores = !self.has_callback && self.run.threads.is_none();
        let pool = if uses_all_cores { JobPool::take_cached()? } else { JobPool::new(1)? };
        pool.threads.spawn(move || _ = sender.send(job(self.worker_options(), &worker_state)));
        let outcome = self.wait_for_outcome(py, &state, &mut receiver).inspect_err(|_| {
            state.is_cancelled.store(true, Relaxed);
            _ = py.detach(move || receiver.recv_timeout(CANCEL_TIMEOUT));
        })?;
        if uses_all_cores {
            pool.return_to_cache();
        }
        match state.exception.get() {
            Some(exception) => Err(exception.clone_ref(py)),
            None => outcome.map_err(to_exception),
        }
    }

    fn wait_for_outcome<T: Send>(self, py: Python, state: &JobState, receiver: &mut Receiver<T>) -> PyResult<T> {
        let mut bar = None;
        let mut poll = || loop {
            let receiver = &mut *receiver;
            match py.detach(move || receiver.recv_timeout(POLL_INTERVAL)) {
                Ok(outcome) => return Ok(outcome),
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => return Err(PyRuntimeError::new_err("Permutant panicked")),
            }
            let latest = state.progress.lock().ok().and_then(|latest| *latest);
            if let Some(Progress { stage, done }) = latest.filter(|_| self.progress) {
                let bar = match &bar {
                    Some(bar) => bar,
                    None => bar.insert(py.import("permutant._progress")?.call_method0("ProgressBar")?),
                };
                bar.call_method1("update", (stage, done))?;
            }
        };
        let outcome = poll();
        bar.map(|bar| bar.call_method0("close")).transpose()?;
        outcome
    }
}

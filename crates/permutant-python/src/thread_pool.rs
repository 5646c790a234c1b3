//! A thread pool for one job at a time. In a shared pool, a job's clock would run while its threads served others.

use std::cell::Cell;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

thread_local! {
    /// The pool of this thread's previous job.
    static CACHED_POOL: Cell<Option<JobPool>> = const { Cell::new(None) };
}

pub struct JobPool {
    pub threads: ThreadPool,
    process_id: u32,
}

impl JobPool {
    /// A `thread_count` of 0 is one thread for each core. A panic ends only its job, not the interpreter.
    pub fn new(thread_count: usize) -> PyResult<Self> {
        let threads = ThreadPoolBuilder::new().num_threads(thread_count).panic_handler(drop).build();
        let threads = threads.map_err(|cause| PyRuntimeError::new_err(format!("cannot start threads: {cause}")))?;
        Ok(Self { threads, process_id: std::process::id() })
    }

    /// The cached pool, or else a new one with a thread for each core.
    pub fn take_cached() -> PyResult<Self> {
        match CACHED_POOL.take() {
            Some(pool) if pool.process_id == std::process::id() => Ok(pool),
            // A forked child inherits the pool without its threads, so it can neither use nor drop it.
            inherited => {
                std::mem::forget(inherited);
                Self::new(0)
            }
        }
    }

    pub fn return_to_cache(self) {
        CACHED_POOL.set(Some(self));
    }
}

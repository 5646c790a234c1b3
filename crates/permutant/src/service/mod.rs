//! From a request to one result for each group: the whole of what the command and Python call.
//!
//! [`Request::prepare`] reads the input and does the work that all groups share. [`TaskBatch::solve`] then solves each
//! group independently, here or, since a batch serialises, in another process.
//!
//! ```
//! use permutant::service::{RankRequest, Request, Task};
//! use permutant::{RunOptions, io};
//!
//! let sources = vec![io::Source::bytes("drinks", "Tea > Coffee\nTea > Coffee\n")];
//! let options = RunOptions::default();
//! let batch = options.start(&(), |run| RankRequest { sources, ..Default::default() }.prepare(run))?;
//! batch.solve(&options, &(), Task::solve, |group, ranking| {
//!     println!("{group:?}: {:?}", ranking?.decision);
//!     Ok(())
//! })?;
//! # Ok::<(), permutant::Error>(())
//! ```

mod batch;
mod matching;
mod ranking;

pub use batch::{Request, Task, TaskBatch};
pub use matching::{MatchInput, MatchRequest, MatchTask};
pub use ranking::{RankRequest, RankTask};

//! Bayesian ranking and matching: a posterior over permutations, and the decision with the least expected loss.
//!
//! [`io`] reads files into ballots or scores. [`rank`] and [`matching`] solve them, exactly where that is fast and
//! otherwise with the [`sampler`]. [`loss`] takes decisions under any loss, and [`report`] formats the results.
//! [`service`] joins reading and solving, for any number of groups.

pub mod data;
mod decision;
#[cfg(feature = "io")]
pub mod io;
pub mod matching;
mod math;
pub mod optimize;
pub mod rank;
#[cfg(feature = "report")]
pub mod report;
mod runtime;
pub mod sampler;
#[cfg(feature = "io")]
pub mod service;

pub use data::profile::{Profile, Unranked};
pub use decision::loss;
pub use math::simd;
pub use math::square::Square;
pub use runtime::error::{Error, Result};
pub use runtime::message::{OptionMention, render_options};
pub use runtime::run::{Progress, Random, Run, RunOptions, Watcher};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
#[doc = include_str!("../../../docs/matching.md")]
struct Manual;

//! What every computation shares: errors, messages, the clock, random streams and threads.

pub mod error;
mod groups;
pub mod message;
pub mod run;

//! Ranking.

pub mod request;
pub mod result;
pub mod solve;
mod truth;

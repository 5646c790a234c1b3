//! Matching.

pub mod best;
pub mod request;
pub mod result;
pub mod solve;
mod truth;

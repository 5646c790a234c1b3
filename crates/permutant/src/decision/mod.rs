//! Decisions under a loss function.

pub mod loss;

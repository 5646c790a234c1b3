//! The rating model on simulated pair logs, through the public API.

mod coverage;
mod invalid_input;
mod simulation;
mod terms;
mod variants;

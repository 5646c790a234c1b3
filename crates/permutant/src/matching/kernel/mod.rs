//! Markov chains over the matchings of a block: one move a file, and one [`MatchingSampler`] that runs any of them.

mod alias;
mod alternating_path;
mod blocks;
mod chain_flip;
mod forest;
mod gibbs;
mod log_partition;
mod partition;
mod proposal;
mod reassignment;
mod sampler;
mod sequential;
mod state;
#[cfg(test)]
mod tests;

pub(super) use blocks::{SamplingOutput, sample_blocks};
pub use sampler::MatchingSampler;
pub(super) use sampler::check_method;

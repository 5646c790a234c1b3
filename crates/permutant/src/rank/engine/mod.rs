//! Algorithms that compute a posterior over orders from its log weight's terms, for any model.

pub mod exact;
pub mod higher_order;
pub mod kernel;
mod output;
pub mod pairwise;
pub mod positional;
mod request;

pub use output::{ChainOutput, InferenceOutput};
pub use request::{InferenceRequest, SamplingMode};

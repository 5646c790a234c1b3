//! One driver for all Markov chains, one for bootstrap replicates, and their convergence diagnostics.
//!
//! Work is measured in sweeps and replicates, never in seconds, and sums are taken in a fixed order. So a run that ends
//! before its time limit gives the same result under any machine load and on any number of threads.

mod adapter;
pub(crate) mod annealed_chain;
pub(crate) mod batch_means;
pub(crate) mod bootstrap;
mod chains;
mod diagnostics;
mod dirichlet;
mod driver;
mod fixed_length;
pub(crate) mod hamiltonian;
mod kernel;
mod replica_exchange;
mod sample;
pub mod statistics;

pub(crate) use adapter::KernelAdapter;
pub use batch_means::Estimates;
pub use diagnostics::Diagnostics;
pub use driver::sample;
pub(crate) use driver::{MAX_MULTIMODAL_SIZE, sample_with_exchange_fallback, sample_with_replica_exchange};
pub use fixed_length::{Schedule, sample_fixed};
pub use kernel::Kernel;
pub(crate) use kernel::ProductKernel;
pub use sample::Sample;

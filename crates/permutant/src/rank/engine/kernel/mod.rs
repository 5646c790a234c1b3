//! Markov kernels on orders and tournaments, one in each module.

mod adjacent;
mod dispersion;
mod independent;
mod insertion;
mod metropolis;
#[cfg(test)]
mod tests;

pub use adjacent::Adjacent;
pub(in crate::rank) use dispersion::DispersionKernel;
pub use independent::Independent;
pub use insertion::{Block, Insertion};
pub(in crate::rank) use metropolis::MetropolisKernel;

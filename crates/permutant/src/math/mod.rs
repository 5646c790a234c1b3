//! Matrices, log-space arithmetic, bit sets and SIMD dispatch.

pub mod buffer;
pub mod csr;
pub mod log_space;
pub mod permutation;
pub mod simd;
pub mod square;
pub mod subset;
pub mod vector;

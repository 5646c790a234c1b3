//! The combinatorial optimisers behind decisions.

pub mod assignment;
pub(crate) mod k_best;
pub mod ordering;

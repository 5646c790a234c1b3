//! Exact inference on one block: Glynn's formula where it is dense, and variable elimination where its treewidth is low.

mod elimination;
mod elimination_order;
mod enumeration;
mod glynn;
mod huber_law;
mod plan;
mod subset_polynomial;
#[cfg(test)]
mod tests;
mod tree_decomposition;

pub(super) use elimination_order::{BlockGraph, order_by_reverse_cuthill_mckee};
pub(super) use enumeration::enumerate_matchings;
pub(super) use huber_law::HuberLawSampler;
pub(super) use plan::{BlockMarginals, ExactPlan, PlannedBlock};

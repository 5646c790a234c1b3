//! Kernels that a joint chain of the order and phi can wrap.

use crate::rank::distance::Concentration;
use crate::sampler::Kernel;

/// A kernel on orders whose concentration can change between sweeps.
pub trait DispersionKernel: Kernel {
    /// The order's distance to the ballots, up to a constant.
    fn compute_distance(&self, state: &Self::State) -> f64;

    fn set_concentration(&self, state: &mut Self::State, concentration: Concentration);
}

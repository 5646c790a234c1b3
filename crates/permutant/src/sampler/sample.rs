//! The output of a set of chains.

use super::{Diagnostics, Estimates};

/// The chains' estimates, draws and diagnostics.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sample {
    /// The kernel's marginal probabilities, averaged over every sweep after burn-in.
    pub estimates: Estimates,
    /// Evenly thinned draws, chain after chain, the same number from each.
    pub draws: Vec<Vec<u32>>,
    /// The monitored quantities at evenly thinned sweeps, chain after chain.
    pub monitored: Vec<Vec<f32>>,
    /// Each chain's log weight at those sweeps.
    pub traces: Vec<Vec<f64>>,
    /// Whether the chains converged.
    pub diagnostics: Diagnostics,
}

impl Sample {
    /// Retains about `max_count` evenly spaced draws, the same number from each chain.
    pub fn thin(&mut self, max_count: usize) {
        let chain_length = (self.draws.len() / self.diagnostics.chains.unwrap_or(1)).max(1);
        let stride = self.draws.len().div_ceil(max_count.max(1));
        let draws = self.draws.drain(..).enumerate();
        self.draws =
            draws.filter(|(index, _)| (index % chain_length).is_multiple_of(stride)).map(|(_, draw)| draw).collect();
    }
}

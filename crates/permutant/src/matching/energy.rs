//! Higher-order terms: costs that depend on several pairs at once.

use super::orientation::Orientation;

/// The cost of a matching beyond that of its pairs: its weight is multiplied by `exp(-energy)`.
///
/// A matching is each row's column, or [`UNMATCHED`](super::UNMATCHED). Any `Fn(&[u32]) -> f64` is an energy.
pub trait Energy: Sync {
    /// The energy of a complete matching. Infinity forbids it.
    fn energy(&self, partners: &[u32]) -> f64;

    /// The energy that a pair adds to a partial matching, in which the rows not yet visited are unmatched.
    ///
    /// It only guides the proposals of Sequential Matching, so an approximation costs time but never accuracy.
    fn increment(&self, _partial: &[u32], _row: u32, _column: u32) -> f64 {
        0.0
    }
}

impl<F: Fn(&[u32]) -> f64 + Sync> Energy for F {
    fn energy(&self, partners: &[u32]) -> f64 {
        self(partners)
    }
}

/// An energy as a function of canonical matchings.
#[derive(Clone, Copy)]
pub struct CanonicalEnergy<'a> {
    pub terms: &'a dyn Energy,
    pub orientation: Orientation,
}

impl CanonicalEnergy<'_> {
    /// The energy of matching the canonical rows to `columns`. Any value that is not finite becomes infinity.
    pub fn evaluate(&self, columns: impl IntoIterator<Item = u32>) -> f64 {
        let energy = self.terms.energy(&self.orientation.to_partners(columns));
        if energy.is_finite() { energy } else { f64::INFINITY }
    }
}

//! The interface of a Markov move over matchings.

use super::state::{MatchingState, TemperedTarget};
use crate::Random;

/// A sweep takes this many path steps for each row, which keeps the cost of accumulating marginals small beside it.
pub const STEPS_PER_ROW: f64 = 4.0;

/// A transition that leaves the target invariant. It may have several *variants*, among which burn-in divides the work.
pub trait MatchingMove: Send + Sync {
    fn variant_count(&self) -> usize {
        1
    }

    /// Proposes a change, and accepts or rejects it. Returns the work done, of which a sweep does one unit a row.
    fn apply(&self, variant: usize, target: &TemperedTarget, state: &mut MatchingState, rng: &mut Random) -> f64;

    /// Applies the move `count` times, with one dynamic dispatch.
    fn apply_many(
        &self,
        count: usize,
        variant: usize,
        target: &TemperedTarget,
        state: &mut MatchingState,
        rng: &mut Random,
    ) -> f64 {
        (0..count).map(|_| self.apply(variant, target, state, rng)).sum()
    }
}

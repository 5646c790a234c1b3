//! The greatest common divisor of the margins. Every violation is a multiple of it, so a lower bound can be rounded up.

use crate::Square;

/// The relative distance by which a margin may miss a multiple of the divisor: votes times a logarithm are not exact.
const DIVISIBILITY_TOLERANCE: f64 = 1e-10;

/// A number of which every margin is a multiple, if one was found.
pub struct CommonDivisor(Option<f64>);

impl CommonDivisor {
    /// The divisor of the margins among `items`, by Euclid's algorithm.
    pub fn from_margins(margins: &Square<f64>, items: &[u32]) -> Self {
        let entries = items.iter().flat_map(|&a| items.iter().map(move |&b| margins[a as usize][b as usize]));
        let positive_margins = entries.filter(|&margin| margin > 0.0);
        let max_margin = positive_margins.clone().fold(0.0, f64::max);
        let divides = |divisor: f64, margin: f64| compute_remainder(margin, divisor) <= DIVISIBILITY_TOLERANCE * margin;
        let mut divisor = max_margin;
        // Each pass ends at a margin that is not a multiple, so the last pass checks them all.
        while let Some(margin) = positive_margins.clone().find(|&margin| !divides(divisor, margin)) {
            let mut candidate = divisor;
            let mut remainder = margin;
            while remainder > DIVISIBILITY_TOLERANCE * max_margin {
                (candidate, remainder) = (remainder, compute_remainder(candidate, remainder));
            }
            // Dividing the old divisor discards the errors that Euclid's algorithm has magnified.
            let quotient = (divisor / candidate).round();
            divisor /= quotient;
            if quotient < 2.0 || divisor < 10.0 * DIVISIBILITY_TOLERANCE * max_margin {
                return Self(None);
            }
        }
        Self(Some(divisor))
    }

    /// The smallest possible violation that is not below `bound`.
    pub fn round_up(&self, bound: f64) -> f64 {
        self.0.map_or(bound, |divisor| ((bound * (1.0 - DIVISIBILITY_TOLERANCE) / divisor).ceil() * divisor).max(bound))
    }

    /// The divisor, or 0 if there is none.
    pub fn value(&self) -> f64 {
        self.0.unwrap_or(0.0)
    }
}

/// The distance from `value` to the nearest multiple of `divisor`.
fn compute_remainder(value: f64, divisor: f64) -> f64 {
    (value - divisor * (value / divisor + 0.5) as u64 as f64).abs()
}

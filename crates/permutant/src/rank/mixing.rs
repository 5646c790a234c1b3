//! The mixing-time bounds of Hughes, Hwang and Xia for their two chains (Theorems 3 and 5).

use serde::{Deserialize, Serialize};

use super::margins::sum_positive_entries;
use crate::optimize::ordering;
use crate::{Result, Run, Square};

/// The maximum number of items for which every cut, or every order under the prior, is considered.
const MAX_EXACT_ITEMS: usize = 22;
/// The total variation distance that a [`Mixing`] bound is for.
const VARIATION_DISTANCE: f64 = 0.01;

/// The quantities in the paper's bounds. Those that can overflow are given as base-10 logarithms too.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mixing {
    /// The max cut of the undirected weighted majority graph, or an upper bound on it.
    pub k_max: f64,
    /// Whether `k_max` is the max cut itself.
    pub k_max_exact: bool,
    /// The largest ratio between prior probabilities, or an upper bound; `None` if a custom prior gives none.
    pub d_max: Option<f64>,
    /// Its base-10 logarithm.
    pub log10_d_max: Option<f64>,
    /// Whether `d_max` is that ratio itself.
    pub d_max_exact: bool,
    /// log10 of a number of steps that is guaranteed to bring the chain within 0.01 of the posterior.
    pub log10_mixing_steps: Option<f64>,
}

/// What the bounds depend on.
pub(super) struct MixingInput {
    /// The margins, normalised if the problem's are.
    pub margins: Square,
    pub phi: f64,
    /// Whether the chain is Algorithm 2. Otherwise it is Algorithm 3.
    pub is_adjacent: bool,
    pub prior_log_odds: Option<Square>,
    /// If there is a custom prior: its ln d_max, if it gives one.
    pub custom_log_ratio: Option<Option<f64>>,
}

impl Mixing {
    pub(super) fn new(input: MixingInput, run: &Run) -> Result<Self> {
        let MixingInput { margins, phi, is_adjacent, prior_log_odds, custom_log_ratio } = input;
        let mut log_ratio = 0.0;
        let mut d_max_exact = custom_log_ratio.is_none();
        // The likeliest tournament agrees with all the prior's pairs and its reverse with none. An order may do neither.
        if let Some(log_odds) = prior_log_odds {
            let is_searched = is_adjacent && log_odds.size() <= MAX_EXACT_ITEMS;
            let best = is_searched.then(|| ordering::best_order(&log_odds, run)).transpose()?;
            d_max_exact &= !is_adjacent || best.as_ref().is_some_and(|best| best.proven);
            log_ratio = sum_positive_entries(&log_odds) - 2.0 * best.map_or(0.0, |best| best.lower_bound);
        }
        let log_d_max = custom_log_ratio.unwrap_or(Some(0.0)).map(|custom| custom + log_ratio);
        let (k_max, k_max_exact) = max_cut(&margins);
        let log_steps = log_d_max.map(|log_d_max| match is_adjacent {
            true => log_adjacent_steps(&margins, k_max, phi, log_d_max, VARIATION_DISTANCE),
            false => log_independent_steps(margins.size(), log_d_max, VARIATION_DISTANCE),
        });
        let to_log10 = |ln: f64| ln / std::f64::consts::LN_10;
        Ok(Self {
            k_max,
            k_max_exact,
            d_max: log_d_max.map(f64::exp),
            log10_d_max: log_d_max.map(to_log10),
            d_max_exact,
            log10_mixing_steps: log_steps.map(to_log10),
        })
    }
}

/// k_max, and whether it is exact. Beyond 22 items it is a bound: no cut has over m²/4 edges, so the sum of that many of the heaviest.
pub fn max_cut(margins: &Square) -> (f64, bool) {
    let item_count = margins.size();
    if item_count > MAX_EXACT_ITEMS {
        let mut edges: Vec<f64> = margins.values().iter().copied().filter(|&margin| margin > 0.0).collect();
        edges.sort_unstable_by(|a, b| b.total_cmp(a));
        return (edges.iter().take(item_count * item_count / 4).fold(0.0, |sum, edge| sum + edge), false);
    }
    // A Gray code moves one item across at a time.
    let mut sides = vec![1.0; item_count];
    let mut cut = 0.0;
    let mut max_cut = 0.0f64;
    for item in (1..1usize << item_count.saturating_sub(1)).map(|code| code.trailing_zeros() as usize) {
        cut += sides[item] * margins[item].iter().zip(&sides).map(|(margin, side)| margin.abs() * side).sum::<f64>();
        sides[item] = -sides[item];
        max_cut = max_cut.max(cut);
    }
    (max_cut, true)
}

/// Theorem 3, with the constants of its proof: ln of 2 m⁴ d_max³ phi^-k_max (ln(1/π) + ln(1/ε)) steps of Algorithm 2,
/// where the least posterior probability π is at least phi^(sum of margins) / (d_max m!).
pub fn log_adjacent_steps(margins: &Square, k_max: f64, phi: f64, log_d_max: f64, distance: f64) -> f64 {
    let log_orders: f64 = (1..=margins.size()).map(|item| (item as f64).ln()).sum();
    let start = log_orders + log_d_max - phi.ln() * sum_positive_entries(margins) - distance.ln();
    (2.0 * (margins.size() as f64).powi(4) * start).ln() + 3.0 * log_d_max - k_max * phi.ln()
}

/// Theorem 5: ln of the steps t of Algorithm 3 at which (1 - 1/d_max)^t / (2 √π) falls to ε. The likeliest of the
/// 2^(m(m-1)/2) tournaments has a posterior probability π of at least their inverse over d_max.
pub fn log_independent_steps(item_count: usize, log_d_max: f64, distance: f64) -> f64 {
    let log_tournaments = (item_count * item_count.saturating_sub(1) / 2) as f64 * std::f64::consts::LN_2;
    let start = (log_tournaments + log_d_max) / 2.0 - (2.0 * distance).ln();
    let log_rate = if log_d_max > 30.0 { -log_d_max } else { (-(-(-log_d_max).exp()).ln_1p()).ln() };
    (start.ln() - log_rate).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The paper's Proposition 1: one three-cycle of weight l has a max cut of 2l.
    fn create_cycle(item_count: usize, weight: f64) -> Square {
        let edge = |a: usize, b: usize| f64::from(a < 3 && b == (a + 1) % 3);
        Square::from_fn(item_count, |a, b| weight * (edge(a, b) - edge(b, a)))
    }

    #[test]
    fn the_max_cut_is_exact_or_bounded_above() {
        assert_eq!(max_cut(&create_cycle(9, 4.0)), (8.0, true));
        assert_eq!(max_cut(&create_cycle(40, 4.0)), (12.0, false));
        assert_eq!(max_cut(&Square::from_fn(7, |a, b| (b as f64 - a as f64).clamp(-1.0, 1.0))), (12.0, true));
    }

    #[test]
    fn the_bounds_follow_their_formulas() {
        let steps = log_adjacent_steps(&create_cycle(3, 2.0), 4.0, 0.5, 0.0, 0.01).exp();
        assert!((steps / (2.0 * 81.0 * 16.0 * (6.0 * 64.0 * 100.0f64).ln()) - 1.0).abs() < 1e-12);
        assert_eq!(log_independent_steps(5, 0.0, 0.01), 0.0);
        let steps = log_independent_steps(3, 2f64.ln(), 0.01).exp();
        assert!((0.5f64.powf(steps) * 16f64.sqrt() / 2.0 - 0.01).abs() < 1e-12);
    }
}

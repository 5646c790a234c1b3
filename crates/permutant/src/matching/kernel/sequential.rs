//! Sequential Matching (Volkovs and Zemel, 2012).
//!
//! The rows are visited in the order of their current columns. Each draws a free column with probability proportional
//! to `exp(-E/ρ)`, where `E` is the energy of the partial matching with that pair added. The product of those
//! probabilities is `Q(new | old)`, and the reverse move visits the rows in the new order.

use itertools::Itertools;
use rand::RngExt;

use super::proposal::MatchingMove;
use super::state::{MatchingState, TemperedTarget};
use crate::Random;
use crate::matching::block::{Block, NO_INDEX};
use crate::matching::orientation::UNMATCHED;

/// The values of ρ among which burn-in chooses.
const TEMPERATURES: [f64; 6] = [0.25, 0.5, 0.7, 1.0, 1.4, 2.5];

/// A temperature, with each edge's `exp(-E/ρ)`.
struct SequentialVariant {
    temperature: f64,
    weights: Vec<f64>,
}

/// Each temperature has one variant on the balanced energies, and one on the original ones.
///
/// Balancing keeps sharply peaked problems mixing. The original energies suit ranking: every item prefers the first
/// free rank, so a proposal stays near the current order.
pub struct SequentialMove(Vec<SequentialVariant>);

impl SequentialMove {
    pub fn new(block: &Block, temperature: Option<f64>) -> Self {
        let graph = &block.weights;
        let create_variant = |(&temperature, is_original): (&f64, bool)| {
            let to_log_weight =
                |(column, weight): (u32, f64)| weight.ln() - f64::from(is_original) * block.log_scales[column as usize];
            let weights = (0..graph.row_count()).flat_map(|row| {
                let log_weights = graph.row(row).map(to_log_weight);
                let row_max = log_weights.clone().fold(f64::NEG_INFINITY, f64::max);
                log_weights.map(move |log_weight| ((log_weight - row_max) / temperature).max(-690.0).exp())
            });
            SequentialVariant { temperature, weights: weights.collect() }
        };
        let temperatures = temperature.as_ref().map_or(&TEMPERATURES[..], std::slice::from_ref);
        Self(temperatures.iter().cartesian_product([false, true]).map(create_variant).collect())
    }

    /// Visits the rows in the order of `matched_rows`. `select_edge(row, weights, total weight)` returns the index,
    /// within the row, of the edge that it takes. Returns `ln Q`, unless some row has no free column.
    pub fn visit_rows(
        &self,
        variant: usize,
        target: &TemperedTarget,
        matched_rows: &[u32],
        mut select_edge: impl FnMut(usize, &[f64], f64) -> usize,
    ) -> Option<f64> {
        let graph = &target.block.weights;
        let variant = &self.0[variant];
        let mut partial =
            target.energy.map_or_default(|energy| energy.orientation.to_partners(vec![UNMATCHED; target.row_count()]));
        let mut free_mask = vec![1.0; graph.column_count];
        let mut weights = Vec::with_capacity(graph.column_count);
        let mut log_probability = 0.0;
        for &row in matched_rows.iter().filter(|&&row| row != NO_INDEX) {
            let edges = graph.edges(row as usize);
            let columns = &graph.columns[edges.clone()];
            weights.clear();
            let entries = variant.weights[edges].iter().zip(columns);
            weights.extend(entries.map(|(weight, &column)| weight * free_mask[column as usize]));
            if let Some(energy) = target.energy {
                let get_increment = |(&weight, &column): (&f64, &u32)| match energy.orientation.to_pair(row, column) {
                    _ if weight == 0.0 => f64::INFINITY,
                    Some((row, column)) => energy.terms.increment(&partial, row, column),
                    None => 0.0,
                };
                let increments = weights.iter().zip(columns).map(get_increment).collect_vec();
                let min_increment = increments.iter().copied().fold(f64::INFINITY, f64::min);
                for (weight, increment) in weights.iter_mut().zip(increments) {
                    *weight *= (target.inverse_temperature * (min_increment - increment) / variant.temperature).exp();
                }
            }
            let total = Some(weights.iter().sum::<f64>()).filter(|&total| total > 0.0)?;
            let index = select_edge(row as usize, &weights, total);
            log_probability += (weights[index] / total).ln();
            free_mask[columns[index] as usize] = 0.0;
            if let Some((row, column)) =
                target.energy.and_then(|energy| energy.orientation.to_pair(row, columns[index]))
            {
                partial[row as usize] = column;
            }
        }
        Some(log_probability)
    }
}

impl MatchingMove for SequentialMove {
    fn variant_count(&self) -> usize {
        self.0.len()
    }

    fn apply(&self, variant: usize, target: &TemperedTarget, state: &mut MatchingState, rng: &mut Random) -> f64 {
        let get_first_edge = |row: usize| target.block.weights.edges(row).start;
        let mut proposal = vec![NO_INDEX; target.row_count()];
        let log_forward = self.visit_rows(variant, target, &state.matched_rows, |row, weights, total| {
            let mut remainder = rng.random::<f64>() * total;
            let index = weights.iter().position(|weight| {
                remainder -= weight;
                remainder < 0.0
            });
            let index = index.or_else(|| weights.iter().rposition(|&weight| weight > 0.0)).unwrap_or_default();
            proposal[row] = (get_first_edge(row) + index) as u32;
            index
        });
        if let Some(log_forward) = log_forward {
            let old_log_weight = state.compute_pairwise_log_weight(target);
            state.matched_rows.fill(NO_INDEX);
            (0..).zip(proposal).for_each(|(row, edge)| _ = state.assign(row, edge, target.column(edge)));
            let log_reverse = self.visit_rows(variant, target, &state.matched_rows, |row, _, _| {
                state.accepted_edges[row] as usize - get_first_edge(row)
            });
            let log_weight_delta = state.compute_pairwise_log_weight(target) - old_log_weight;
            let log_ratio = log_weight_delta + log_reverse.unwrap_or(f64::NEG_INFINITY) - log_forward;
            state.accept_or_reject(log_ratio.exp(), target, rng);
        }
        target.row_count() as f64
    }
}

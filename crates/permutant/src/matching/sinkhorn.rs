//! Sinkhorn-Knopp (1967) balancing. It changes no probability, but makes a block's weights approximate its marginals.

use std::ops::Range;

use itertools::izip;

use super::block::Block;
use crate::math::vector::dot;

/// Iteration stops once the column sums differ from 1 by at most this much on average, and by the next in total.
const MEAN_TOLERANCE: f64 = 0.002;
const TOTAL_TOLERANCE: f64 = 0.3;
/// It also stops after this many edge visits, within the following limits on the iteration count.
const MAX_EDGE_VISITS: usize = 200_000_000;
const MIN_ITERATION_LIMIT: usize = 100;
const MAX_ITERATION_LIMIT: usize = 5_000;
/// Outside this range, products of scales could overflow.
const SCALE_RANGE: Range<f64> = 1e-140..1e140;

/// The outcome of balancing a block.
pub struct BalanceOutcome {
    /// The log of the factor by which the total weight was divided.
    pub log_scale: f64,
    /// Whether the scales stayed in range. If not, an edge may be far likelier than its weight suggests.
    pub is_in_range: bool,
}

impl Block {
    /// Scales rows and columns until the [padded matrix](Self::to_padded_matrix) is nearly doubly stochastic, with
    /// each row summing to 1.
    ///
    /// Plain iterations propagate a correction along a path of `n` rows in `n²` steps. Nesterov's momentum with
    /// gradient restarts (O'Donoghue and Candès, 2015) takes about `n`.
    pub fn balance(&mut self) -> BalanceOutcome {
        let free_count = self.free_column_count() as f64;
        let graph = &mut self.weights;
        let tolerance = TOTAL_TOLERANCE.min(MEAN_TOLERANCE * graph.column_count as f64);
        let max_iterations = (MAX_EDGE_VISITS / graph.len().max(1)).clamp(MIN_ITERATION_LIMIT, MAX_ITERATION_LIMIT);
        let mut row_sums = vec![0.0; graph.row_count()];
        // The sums of the row-normalised matrix, before each is multiplied by its column's scale.
        let mut column_sums = vec![0.0; graph.column_count];
        let mut scales = vec![1.0; graph.column_count];
        let mut scales_without_momentum = scales.clone();
        let mut steps_since_restart = 0.0;
        let mut is_in_range = true;
        for iteration in 1.. {
            let padding_scale = if free_count > 0.0 { free_count / dot(&self.free_weights, &scales) } else { 0.0 };
            column_sums.iter_mut().zip(&self.free_weights).for_each(|(sum, weight)| *sum = weight * padding_scale);
            for (row, sum) in row_sums.iter_mut().enumerate() {
                *sum = graph.row(row).map(|(column, weight)| weight * scales[column as usize]).sum();
                let inverse = sum.recip();
                graph.row(row).for_each(|(column, weight)| column_sums[column as usize] += weight * inverse);
            }
            let mut residual = 0.0;
            let mut directional_derivative = 0.0;
            for (sum, scale, previous_scale) in izip!(&column_sums, &scales, &scales_without_momentum) {
                residual += (sum * scale - 1.0).abs();
                directional_derivative += (sum * scale - 1.0) * (1.0 - sum * previous_scale);
                is_in_range &= SCALE_RANGE.contains(sum);
            }
            if residual <= tolerance || iteration == max_iterations || !is_in_range {
                break;
            }
            steps_since_restart = if directional_derivative > 0.0 { 0.0 } else { steps_since_restart + 1.0 };
            let momentum = f64::max(steps_since_restart - 3.0, 0.0) / (steps_since_restart + 1.0);
            for (sum, scale, previous_scale) in izip!(&column_sums, &mut scales, &mut scales_without_momentum) {
                *scale = sum.recip();
                let ratio = *scale / std::mem::replace(previous_scale, *scale);
                *scale *= if momentum > 0.0 { ratio.powf(momentum) } else { 1.0 };
            }
        }
        for (row, sum) in row_sums.iter().enumerate() {
            graph.edges(row).for_each(|edge| graph.values[edge] *= scales[graph.columns[edge] as usize] / sum);
        }
        let padding_sum = if free_count > 0.0 { dot(&self.free_weights, &scales) } else { 1.0 };
        self.free_weights.iter_mut().zip(&scales).for_each(|(weight, scale)| *weight *= scale / padding_sum);
        let mut log_scale = row_sums.iter().map(|sum| sum.ln()).sum::<f64>() + free_count * padding_sum.ln();
        for (total, increment) in self.log_scales.iter_mut().zip(scales.into_iter().map(f64::ln)) {
            *total += increment;
            log_scale -= increment;
        }
        BalanceOutcome { log_scale, is_in_range }
    }
}

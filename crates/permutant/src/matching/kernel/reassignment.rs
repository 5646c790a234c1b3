//! The distribution of a displaced row's next edge.
//!
//! An independent draw from the row's weights would often return to the column just lost, so that a path would only
//! diffuse. Any transition that is reversible under those weights is valid, and this one nearly minimises
//! backtracking, as the directed loops of Syljuåsen and Sandvik (2002) do. With `m` the weight of the row's heaviest
//! edge and `x = min(1, m / (1 - m))`, a row moves from another edge to the heaviest with probability `x`, and leaves
//! the heaviest with probability `x (1 - m) / m`. Otherwise it draws among the other edges.

use std::hint::select_unpredictable;
use std::ops::Range;

use rand::Rng;

use super::alias::{AliasTable, SampledEdge};
use crate::Random;
use crate::math::buffer::prefetch;
use crate::math::csr::CsrMatrix;

/// `x` is multiplied by this, so that every step is possible and the chain is aperiodic.
const DAMPING: f64 = 0.98;

#[derive(Clone, Copy)]
struct HeaviestEdge {
    edge: SampledEdge,
    /// The probability, times 2³², of choosing another edge: when coming from another edge, and from this one.
    thresholds: [u32; 2],
}

pub struct ReassignmentTable {
    heaviest_edges: Vec<HeaviestEdge>,
    other_edges: AliasTable,
}

impl ReassignmentTable {
    pub fn new(weights: &CsrMatrix) -> Self {
        let mut other_weights = weights.clone();
        let extract_heaviest = |row| {
            let edges = weights.edges(row);
            let edge =
                edges.clone().max_by(|&a, &b| weights.values[a].total_cmp(&weights.values[b])).unwrap_or_default();
            let weight = std::mem::take(&mut other_weights.values[edge]);
            let odds = weight / other_weights.values[edges].iter().sum::<f64>();
            let entry_probability = DAMPING * odds.min(1.0);
            let probabilities = [1.0 - entry_probability, entry_probability / odds];
            HeaviestEdge {
                edge: SampledEdge { edge: edge as u32, column: weights.columns[edge] },
                thresholds: probabilities.map(|probability| (probability * 2f64.powi(32)) as u32),
            }
        };
        let heaviest_edges = Vec::from_fn(weights.row_count(), extract_heaviest);
        Self { heaviest_edges, other_edges: AliasTable::new(&other_weights) }
    }

    pub fn prefetch(&self, rows: Range<usize>, edges: Range<usize>) {
        prefetch(&self.heaviest_edges[rows]);
        self.other_edges.prefetch(edges);
    }

    /// The next edge of `row`, which has been displaced from `lost_column`.
    #[inline]
    pub fn sample_edge(&self, weights: &CsrMatrix, row: u32, lost_column: u32, rng: &mut Random) -> SampledEdge {
        let HeaviestEdge { edge: heaviest, thresholds } = self.heaviest_edges[row as usize];
        let other = self.other_edges.sample_edge(weights, row, rng);
        select_unpredictable(rng.next_u32() < thresholds[usize::from(lost_column == heaviest.column)], other, heaviest)
    }
}

//! Walker's (1977) alias method: samples an edge of a row in proportion to its weight, in constant time.

use std::hint::select_unpredictable;
use std::ops::Range;

use rand::Rng;

use crate::Random;
use crate::math::buffer::prefetch;
use crate::math::csr::CsrMatrix;

/// An edge with its column, which is stored beside it to save a cache miss.
#[derive(Clone, Copy)]
pub struct SampledEdge {
    pub edge: u32,
    pub column: u32,
}

/// An equal fraction of a row's weight, divided between the slot's own edge and an alias.
#[derive(Clone, Copy)]
struct AliasSlot {
    /// The probability of the slot's own edge, times 2³².
    threshold: u32,
    column: u32,
    alias: SampledEdge,
}

/// One slot for each edge of a matrix.
pub struct AliasTable(Vec<AliasSlot>);

impl AliasTable {
    pub fn new(weights: &CsrMatrix) -> Self {
        let create_slot =
            |(edge, &column)| AliasSlot { threshold: u32::MAX, column, alias: SampledEdge { edge, column } };
        let mut slots: Vec<AliasSlot> = (0..).zip(&weights.columns).map(create_slot).collect();
        let mut underfull = Vec::new();
        let mut overfull = Vec::new();
        for row in 0..weights.row_count() {
            let edges = weights.edges(row);
            let slots_per_weight = edges.len() as f64 / weights.values[edges.clone()].iter().sum::<f64>();
            for edge in edges {
                let mass = weights.values[edge] * slots_per_weight;
                if mass < 1.0 { &mut underfull } else { &mut overfull }.push((edge, mass));
            }
            while let (Some((edge, mass)), Some((alias, alias_mass))) = (underfull.pop(), overfull.pop()) {
                slots[edge].threshold = (mass * 2f64.powi(32)) as u32;
                slots[edge].alias = SampledEdge { edge: alias as u32, column: weights.columns[alias] };
                let remainder = alias_mass - (1.0 - mass);
                if remainder < 1.0 { &mut underfull } else { &mut overfull }.push((alias, remainder));
            }
            underfull.clear();
            overfull.clear();
        }
        Self(slots)
    }

    pub fn prefetch(&self, edges: Range<usize>) {
        prefetch(&self.0[edges]);
    }

    #[inline]
    pub fn sample_edge(&self, weights: &CsrMatrix, row: u32, rng: &mut Random) -> SampledEdge {
        let edges = weights.edges(row as usize);
        let bits = rng.next_u64();
        let edge = edges.start + (((bits >> 32) * (edges.end - edges.start) as u64) >> 32) as usize;
        let AliasSlot { threshold, column, alias } = self.0[edge];
        select_unpredictable((bits as u32) < threshold, SampledEdge { edge: edge as u32, column }, alias)
    }
}

//! A block's margins, laid out for the insertion sampler.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Simd, dispatch, f32x16};
use fearless_simd_macros::simd;

use crate::Square;
use crate::math::{buffer, simd};

/// The maximum number of items in a group.
pub const LANES: usize = 16;
/// Items and slots are `u16`, and a gap's index shares an `i32` with 16 other bits.
const MAX_ITEM_COUNT: usize = 32_000;
/// The members of a group stand about this many positions apart, or in a small block at least the second number.
const SPACING: usize = 24;
const MIN_GROUP_COUNT: usize = 12;
/// A block of up to this size stays in the processor's nearer caches.
const CACHED_BYTES: usize = 1 << 19;

/// A number for each member of a group.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct LaneVector(pub [f32; LANES]);

impl LaneVector {
    pub const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }
}

/// A zeroed slice of [`LaneVector`]. It aligns itself, since memory that glibc has aligned is seldom used again once freed.
pub struct AlignedRows(Vec<f32>);

impl AlignedRows {
    pub fn new(length: usize) -> Self {
        Self(vec![0.0; (length + 1) * LANES - 1])
    }

    #[inline(always)]
    pub fn all(&self) -> &[LaneVector] {
        bytemuck::pod_align_to(&self.0).1
    }

    #[inline(always)]
    pub fn all_mut(&mut self) -> &mut [LaneVector] {
        bytemuck::pod_align_to_mut(&mut self.0).1
    }
}

/// Items that fill the ranks from `start` on, assigned to groups.
pub struct Block {
    pub(super) items: Vec<u32>,
    pub(super) start: usize,
    /// Each item's group times [`LANES`], plus its lane.
    pub(super) lane_slots: Vec<u16>,
    /// `[group][item]`: each member's log-weight delta from standing after the item, which is the item's margin over it.
    deltas: AlignedRows,
    pub(super) group_count: usize,
    /// What each item gains by going from the front to the end.
    pub(super) totals: Vec<f32>,
    /// The root mean square of the margins.
    pub(crate) rms_margin: f64,
    /// Whether `f32` sums the margins exactly, so that a chain's distance can be kept up by its gains.
    pub(super) has_integer_margins: bool,
}

impl Block {
    /// `items` should be roughly in order, so that the members of a group seldom meet.
    ///
    /// # Panics
    /// With more than 32,000 items.
    pub fn new(margins: &Square, items: &[u32], start: usize) -> Self {
        Self::with_group_count(margins, items, start, items.len().div_ceil(LANES).max(items.len().min(MIN_GROUP_COUNT)))
    }

    pub(crate) fn with_group_count(margins: &Square, items: &[u32], start: usize, group_count: usize) -> Self {
        assert!(items.len() <= MAX_ITEM_COUNT, "a block holds at most {MAX_ITEM_COUNT} items, not {}", items.len());
        let lane_slots = assign_slots(items.len(), group_count);
        let (deltas, totals) = (AlignedRows::new(group_count * items.len()), vec![0.0; items.len()]);
        let mut block = Self {
            items: items.to_vec(),
            start,
            lane_slots,
            deltas,
            group_count,
            totals,
            rms_margin: 0.0,
            has_integer_margins: true,
        };
        dispatch!(simd::selected_level(), simd => fill(simd, &mut block, margins));
        block
    }

    #[inline(always)]
    pub(super) fn group_deltas(&self, group: usize) -> &[LaneVector] {
        &self.deltas.all()[group * self.items.len()..][..self.items.len()]
    }

    /// Brings a group's gains into the cache, for the items that began in these positions.
    #[inline(always)]
    pub(super) fn prefetch_window(&self, group: usize, positions: Range<usize>) {
        if size_of_val(self.deltas.all()) > CACHED_BYTES {
            buffer::prefetch(&self.group_deltas(group)[positions]);
        }
    }

    /// An order's Kendall distance to the ballots, less half their comparisons.
    pub(super) fn distance(&self, order: &[u16]) -> f64 {
        -0.5 * dispatch!(simd::selected_level(), simd => sum_deltas(simd, self, order))
    }
}

/// Each item's slot. Runs of neighbours are assigned round-robin, so that a group keeps to one part of a long order.
fn assign_slots(size: usize, group_count: usize) -> Vec<u16> {
    let runs = (group_count / SPACING).max(1);
    let run = |run: usize| {
        let (first, end) = (run * group_count / runs, (run + 1) * group_count / runs);
        let lane_slot = move |offset: usize| ((first + offset % (end - first)) * LANES + offset / (end - first)) as u16;
        (0..end * size / group_count - first * size / group_count).map(lane_slot)
    };
    (0..runs).flat_map(run).collect()
}

#[simd]
fn fill<S: Simd>(simd: S, block: &mut Block, margins: &Square) {
    let (size, group_count, zero) = (block.items.len(), block.group_count, f32x16::splat(simd, 0.0));
    // Empty slots read a zero past the end of a row.
    let (mut slot_items, mut row) = (vec![[margins.size() as u32; LANES]; group_count], vec![0.0; margins.size() + 1]);
    let mut positions = vec![];
    for (position, (&item, &lane_slot)) in block.items.iter().zip(&block.lane_slots).enumerate() {
        slot_items.as_flattened_mut()[usize::from(lane_slot)] = item;
        positions.push((item as usize, position));
    }
    // The margins are read in the order in which they lie in memory.
    positions.sort_unstable();
    let (mut squares, deltas) = (0.0, block.deltas.all_mut());
    for (item, position) in positions {
        row.iter_mut().zip(&margins[item]).for_each(|(narrow, &margin)| *narrow = margin as f32);
        let (mut total, mut square, mut fraction) = (zero, zero, zero);
        for (group, members) in slot_items.iter().enumerate() {
            let mut lanes = LaneVector::ZERO;
            for lane in 0..LANES {
                lanes.0[lane] = row[members[lane] as usize];
            }
            deltas[group * size + position] = lanes;
            let lanes = lanes.load(simd);
            (total, square) = (total + lanes, lanes.mul_add(lanes, square));
            fraction = fraction.max((lanes - lanes.trunc()).abs());
        }
        block.totals[position] = -total.reduce_sum();
        squares += f64::from(square.reduce_sum());
        block.has_integer_margins &=
            fraction.reduce_max() == 0.0 && square.reduce_sum() * (size as f32) < 2f32.powi(40);
    }
    block.rms_margin = squares.sqrt() / size as f64;
}

/// The sum over all pairs of the later item's log-weight delta from standing after the earlier.
#[simd]
fn sum_deltas<S: Simd>(simd: S, block: &Block, order: &[u16]) -> f64 {
    let mut total = 0.0;
    for group in 0..block.group_count {
        let (rows, mut deltas) = (block.group_deltas(group), f32x16::splat(simd, 0.0));
        for &item in order {
            let lane_slot = usize::from(block.lane_slots[usize::from(item)]);
            if lane_slot / LANES == group {
                total += f64::from(deltas.to_array()[lane_slot % LANES]);
            }
            deltas += rows[usize::from(item)].load(simd);
        }
    }
    total
}

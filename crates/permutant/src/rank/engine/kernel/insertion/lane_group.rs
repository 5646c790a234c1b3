//! The inner loop of the insertion sampler: a group of items, one in each vector lane, is removed and reinserted.
//!
//! The items that stay leave gaps, and a member's log weight in each gap is a prefix sum of its margins, so one walk
//! along the order weighs every gap for all members. That proposes their moves. The pairs within the group, and the error
//! of a approximate exponential, then decide by Metropolis' rule which moves are kept.

use std::hint::{cold_path, select_unpredictable};

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x16, i32x16};
use fearless_simd_macros::simd;
use rand::Rng;

use super::block::{AlignedRows, Block, LANES, LaneVector};
use crate::Random;
use crate::math::subset;

/// Scratch space for one move.
pub struct MoveBuffers {
    fixed_items: Vec<u16>,
    /// For each gap, each member's log-weight delta from standing there, and its weights summed up to there.
    deltas: AlignedRows,
    sums: AlignedRows,
}

impl MoveBuffers {
    pub fn new(items: usize) -> Self {
        Self { fixed_items: vec![0; items], deltas: AlignedRows::new(items + 1), sums: AlignedRows::new(items + 1) }
    }
}

/// The items that move: those whose slot agrees with `slot` in the bits of `mask`.
#[derive(Clone, Copy)]
pub struct LaneGroup {
    lane_slot: u16,
    mask: u16,
}

impl LaneGroup {
    pub fn from_index(group_index: usize) -> Self {
        Self { lane_slot: (group_index * LANES) as u16, mask: !(LANES as u16 - 1) }
    }

    pub fn from_slot(lane_slot: u16) -> Self {
        Self { lane_slot, mask: u16::MAX }
    }
}

/// The result of a move.
#[derive(Default)]
pub struct MoveResult {
    /// How much less the order's distance is.
    pub delta: f32,
    /// The members that were proposed a position with a low acceptance probability.
    pub low_acceptance_count: u32,
    /// The first and the last position that a member has afterwards, if the window held any.
    pub span: Option<(usize, usize)>,
}

/// A member's position is its gap, then a random key that orders those in one gap, then a number of its own.
const GAP_SHIFT: u32 = 16;
const KEY: i32 = 0xfff0;
/// A move has a low acceptance probability below this.
const LOW_ACCEPTANCE: f32 = 0.02;

/// 2^(`scale` * `delta`) for gains up to 0, joined by straight lines between the whole powers, and at least 2^-60.
#[inline(always)]
fn approximate_weights<S: Simd>(deltas: f32x16<S>, scale: f32) -> f32x16<S> {
    const UNIT: f32 = (1 << 23) as f32;
    deltas.mul_add(scale * UNIT, 127.0 * UNIT).max(67.0 * UNIT).to_int::<i32x16<S>>().bitcast()
}

/// The members that a window held, in their order, and each lane's highest gain.
struct RemovedMembers {
    members: [u16; LANES],
    positions: [i32; LANES],
    count: usize,
    max_delta: LaneVector,
}

/// Takes the group out of the window, and notes in `scratch` the items that stay and the gains of their gaps.
#[simd]
#[inline(never)] // Inside `reinsert`, the loop's counters would not stay in registers.
fn remove<S: Simd>(
    simd: S,
    block: &Block,
    group: LaneGroup,
    window: &[u16],
    scratch: &mut MoveBuffers,
) -> RemovedMembers {
    let (lane_slots, zero) = (&block.lane_slots[..], f32x16::splat(simd, 0.0));
    let rows = &block.group_deltas(usize::from(group.lane_slot) / LANES)[..lane_slots.len()];
    let (fixed_items, deltas) =
        (&mut scratch.fixed_items[..window.len()], &mut scratch.deltas.all_mut()[1..][..window.len()]);
    let (mut members, mut positions, mut count) = ([0; LANES], [0; LANES], 0);
    let (mut delta, mut max_delta, mut fixed_count) = (zero, zero, 0);
    for &item in window {
        if lane_slots[usize::from(item)] & group.mask == group.lane_slot {
            cold_path();
            (members[count % LANES], positions[count % LANES]) = (item, (fixed_count as i32) << GAP_SHIFT);
            count += 1;
        } else {
            delta += rows[usize::from(item)].load(simd);
            max_delta = max_delta.max(delta);
            (fixed_items[fixed_count], deltas[fixed_count]) = (item, LaneVector(delta.to_array()));
            fixed_count += 1;
        }
    }
    RemovedMembers { members, positions, count, max_delta: LaneVector(max_delta.to_array()) }
}

/// Moves the group's members that are in `window`, within it. An order's weight is 2^(`scale` * gain).
#[inline(always)]
pub fn reinsert<S: Simd>(
    simd: S,
    block: &Block,
    group: LaneGroup,
    window: &mut [u16],
    scale: f32,
    scratch: &mut MoveBuffers,
    rng: &mut Random,
) -> MoveResult {
    let (lane_slots, zero) = (&block.lane_slots[..], f32x16::splat(simd, 0.0));
    let rows = block.group_deltas(usize::from(group.lane_slot) / LANES);
    let RemovedMembers { members, mut positions, count, max_delta } = remove(simd, block, group, window, scratch);
    if count == 0 {
        return MoveResult::default();
    }
    let (fixed_items, fixed_count, max_delta) = (&scratch.fixed_items, window.len() - count, max_delta.load(simd));
    let (members, positions) = (&members[..count], &mut positions[..count]);
    let (deltas, sums, mut total) =
        (&scratch.deltas.all()[..=fixed_count], &mut scratch.sums.all_mut()[..=fixed_count], zero);
    for (delta, sum) in deltas.iter().zip(&mut *sums) {
        total += approximate_weights(delta.load(simd) - max_delta, scale);
        *sum = LaneVector(total.to_array());
    }

    // Each member's own quantile, which is uniform, is rotated by about a half. The reverse is as likely, and the
    // member covers its distribution more evenly than by independent draws.
    let (mut lanes, mut bits, mut targets, mut proposed_gaps) = ([0; LANES], [0; LANES], [0.0; LANES], [0; LANES]);
    for (at, (&member, position)) in members.iter().zip(&mut *positions).enumerate() {
        let (lane, gap) = (usize::from(lane_slots[usize::from(member)]) % LANES, (*position >> GAP_SHIFT) as usize);
        let (position_bits, total) = (rng.next_u64(), sums[fixed_count].0[lane]);
        let (below, up_to) = (if gap > 0 { sums[gap - 1].0[lane] } else { 0.0 }, sums[gap].0[lane]);
        let antithetic_quantile = below
            + uniform(position_bits >> 16) * (up_to - below)
            + (0.25 + 0.5 * uniform(position_bits >> 40)) * total;
        (lanes[at], bits[at], targets[at]) =
            (lane, rng.next_u64(), antithetic_quantile - f32::from(antithetic_quantile >= total) * total);
        *position |= position_bits as i32 & KEY;
    }
    let mut gaps = sums.len();
    while gaps > 1 {
        for at in 0..count {
            let passed = sums[proposed_gaps[at] + gaps / 2 - 1].0[lanes[at] % LANES] <= targets[at];
            proposed_gaps[at] += select_unpredictable(passed, gaps / 2, 0);
        }
        gaps -= gaps / 2;
    }

    // By lane: where each member stands and would stand, and the log weight that the proposal gave those gaps.
    positions.sort_unstable();
    let (mut current_positions, mut old_deltas, mut new_deltas) =
        ([i32::MAX; LANES], LaneVector::ZERO, LaneVector::ZERO);
    let mut present = 0;
    for at in 0..count {
        let lane = lanes[at] % LANES;
        (current_positions[lane], present) = (positions[at] | at as i32, present | 1 << lane);
        (old_deltas.0[lane], new_deltas.0[lane]) =
            (deltas[(positions[at] >> GAP_SHIFT) as usize].0[lane], deltas[proposed_gaps[at]].0[lane]);
    }
    let (old_deltas, new_deltas) = (old_deltas.load(simd), new_deltas.load(simd));
    let proposal =
        approximate_weights(old_deltas - max_delta, scale) / approximate_weights(new_deltas - max_delta, scale);
    let (proposal, changes) = (proposal.to_array(), (new_deltas - old_deltas).to_array());

    // The members are updated by lane: updates that followed their present order would bias the chain.
    let (initial_positions, mut current_positions, mut outcome) =
        (current_positions, i32x16::load_array(simd, current_positions), MoveResult::default());
    for lane in subset::members(present) {
        let (old, at) = (initial_positions[lane], initial_positions[lane] as usize % LANES);
        let new = (proposed_gaps[at] as i32) << GAP_SHIFT | bits[at] as i32 & KEY | at as i32;
        let (is_own, margins) = (current_positions.simd_eq(old), rows[usize::from(members[at])].load(simd));
        let passed =
            current_positions.simd_lt(old).select(margins, zero) - current_positions.simd_lt(new).select(margins, zero);
        let change = changes[lane] + passed.reduce_sum();
        // The keys of k members in one gap fall in a given order with probability 1 / k!.
        let others = is_own.select(i32x16::splat(simd, -1), current_positions >> GAP_SHIFT);
        let with_old = others.simd_eq(old >> GAP_SHIFT).to_bitmask().count_ones();
        let with_new = others.simd_eq(new >> GAP_SHIFT).to_bitmask().count_ones();
        let ratio = (scale * change).exp2() * proposal[lane] * (1 + with_new) as f32 / (1 + with_old) as f32;
        let is_accepted = uniform(bits[at] >> 40) < ratio;
        positions[at] = select_unpredictable(is_accepted, new, old);
        current_positions = is_own.select(i32x16::splat(simd, positions[at]), current_positions);
        outcome.delta += select_unpredictable(is_accepted, change, 0.0);
        outcome.low_acceptance_count += u32::from(ratio < LOW_ACCEPTANCE);
    }

    positions.sort_unstable();
    let mut copied_count = 0;
    for (before, &position) in positions.iter().enumerate() {
        let gap = (position >> GAP_SHIFT) as usize;
        window[copied_count + before..gap + before].copy_from_slice(&fixed_items[copied_count..gap]);
        (window[gap + before], copied_count) = (members[position as usize % LANES], gap);
    }
    window[copied_count + count..].copy_from_slice(&fixed_items[copied_count..fixed_count]);
    MoveResult { span: Some(((positions[0] >> GAP_SHIFT) as usize, copied_count + count - 1)), ..outcome }
}

/// A number from 0 to 1, from the lowest 24 bits.
#[inline(always)]
fn uniform(bits: u64) -> f32 {
    (bits & 0xff_ffff) as f32 / (1 << 24) as f32
}

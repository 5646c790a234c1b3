//! The insertion sampler: each item in turn is taken out and put back, in proportion to the weights.

mod block;
mod lane_group;

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use rand::RngExt;
use rand::seq::SliceRandom;

pub use self::block::Block;
use self::block::LANES;
use self::lane_group::{LaneGroup, MoveBuffers, reinsert};
use super::DispersionKernel;
use crate::Random;
use crate::math::{log_space, simd};
use crate::rank::distance::Concentration;
use crate::rank::layout::Layout;
use crate::sampler::Kernel;

/// One move in this many looks at the whole order; the others stay in the group's window.
const FULL_MOVE_PERIOD: u32 = 8;
/// The items that also move alone, for each that burn-in saw with a low acceptance; and the minimum fraction that do.
const SINGLE_MOVES_PER_LOW_ACCEPTANCE: f64 = 4.0;
const MIN_SINGLE_FRACTION: f64 = 0.002;

/// The insertion sampler on one block, whose log odds are its margins times `sharpness`.
#[derive(Clone, Copy)]
pub struct Insertion<'a> {
    /// The items to order.
    pub block: &'a Block,
    /// Where their marginals are accumulated.
    pub layout: Layout,
    /// -ln phi.
    pub sharpness: f64,
    /// The power to which the weights are raised.
    pub heat: f64,
}

/// One chain of the insertion sampler.
pub struct InsertionState {
    order: Vec<u16>,
    /// The positions to which each group's moves are confined, and those that it has had since the last tuning.
    windows: Vec<Range<usize>>,
    visited: Vec<Range<usize>>,
    /// The fraction of the items that move alone in each sweep, and the low-acceptance moves and sweeps since the last tuning.
    single_fraction: f64,
    low_acceptance_count: u64,
    sweeps: u64,
    scratch: MoveBuffers,
    concentration: f64,
    distance: Option<f64>,
}

const EMPTY_RANGE: Range<usize> = Range { start: usize::MAX, end: 0 };

#[simd]
fn reinsert_all<S: Simd>(simd: S, block: &Block, state: &mut InsertionState, sharpness: f64, rng: &mut Random) {
    let size = state.order.len();
    let scale = (sharpness * std::f64::consts::LOG2_E).min(1e20) as f32;
    let single_count = (state.single_fraction * size as f64 + rng.random::<f64>()) as usize;
    let first = rng.random_range(0..size);
    let mut total_delta = 0.0;
    for move_index in 0..block.group_count + single_count {
        let (group, group_index) = match move_index.checked_sub(block.group_count) {
            None => (LaneGroup::from_index(move_index), move_index),
            Some(next) => {
                let lane_slot = block.lane_slots[(first + next) % size];
                (LaneGroup::from_slot(lane_slot), usize::from(lane_slot) / LANES)
            }
        };
        let window = if rng.random_ratio(1, FULL_MOVE_PERIOD) { 0..size } else { state.windows[group_index].clone() };
        block.prefetch_window(group_index, window.clone());
        let outcome = reinsert(simd, block, group, &mut state.order[window.clone()], scale, &mut state.scratch, rng);
        total_delta += f64::from(outcome.delta);
        state.low_acceptance_count += u64::from(outcome.low_acceptance_count);
        if let Some((first, last)) = outcome.span {
            let visited = &mut state.visited[group_index];
            *visited = visited.start.min(window.start + first)..visited.end.max(window.start + last + 1);
        }
    }
    state.sweeps += 1;
    state.distance = state.distance.map(|distance| distance - total_delta);
}

impl Insertion<'_> {
    pub(super) fn reinsert_at(&self, level: Level, state: &mut InsertionState, rng: &mut Random) {
        let sharpness = self.heat * state.concentration;
        dispatch!(level, simd => reinsert_all(simd, self.block, state, sharpness, rng));
    }

    /// Redraws where the order is cut, taken as a circle. This carries whole slates round a cycle, which single items
    /// could only cross through very light orders.
    fn rotate(&self, state: &mut InsertionState, rng: &mut Random) {
        let totals = state.order.iter().map(|&item| f64::from(self.block.totals[usize::from(item)]));
        let deltas = totals.scan(0.0, |sum, next| Some(std::mem::replace(sum, *sum + next))).collect::<Vec<f64>>();
        let sharpness = self.heat * state.concentration;
        let cut =
            log_space::sample_categorical(&mut deltas.iter().map(|delta| sharpness * delta).collect::<Vec<_>>(), rng);
        state.order.rotate_left(cut);
        state.distance = state.distance.map(|distance| distance - deltas[cut]);
    }
}

impl Kernel for Insertion<'_> {
    type State = InsertionState;

    fn start(&self, rng: &mut Random) -> InsertionState {
        let size = self.block.items.len();
        let group_count = self.block.group_count;
        let mut order: Vec<u16> = (0..size as u16).collect();
        order.shuffle(rng);
        InsertionState {
            distance: self.block.has_integer_margins.then(|| self.block.distance(&order)),
            order,
            windows: vec![0..size; group_count],
            visited: vec![EMPTY_RANGE; group_count],
            single_fraction: MIN_SINGLE_FRACTION,
            low_acceptance_count: 0,
            sweeps: 0,
            scratch: MoveBuffers::new(size),
            concentration: self.sharpness,
        }
    }

    fn sweep(&self, state: &mut InsertionState, rng: &mut Random) {
        self.reinsert_at(simd::selected_level(), state, rng);
        self.rotate(state, rng);
    }

    fn tune(&self, state: &mut InsertionState) {
        let size = state.order.len();
        for (window, visited) in state.windows.iter_mut().zip(&mut state.visited) {
            let visited = std::mem::replace(visited, EMPTY_RANGE);
            let padding = visited.len() / 4 + 32;
            *window = if visited.is_empty() {
                0..size
            } else {
                visited.start.saturating_sub(padding)..size.min(visited.end + padding)
            };
        }
        let moves = (std::mem::take(&mut state.sweeps) * size as u64).max(1) as f64;
        state.single_fraction =
            (SINGLE_MOVES_PER_LOW_ACCEPTANCE * std::mem::take(&mut state.low_acceptance_count) as f64 / moves)
                .clamp(MIN_SINGLE_FRACTION, 1.0);
    }

    fn log_weight(&self, state: &InsertionState) -> f64 {
        -self.heat * state.concentration * self.compute_distance(state)
    }

    fn draw(&self, state: &InsertionState) -> Vec<u32> {
        let mut ranks = vec![0; state.order.len()];
        state.order.iter().zip(self.block.start as u32..).for_each(|(&item, rank)| ranks[usize::from(item)] = rank);
        ranks
    }

    fn cells(&self) -> usize {
        self.layout.cells()
    }

    fn tally(&self, state: &InsertionState, marginal_sums: &mut [f64]) {
        let order = state.order.iter().map(|&item| self.block.items[usize::from(item)] as usize);
        self.layout.add_order(marginal_sums, self.block.start, order, 1.0);
    }

    fn advance(&self, state: &mut InsertionState, rng: &mut Random, marginal_sums: &mut [f64]) {
        self.reinsert_at(simd::selected_level(), state, rng);
        if rng.random_ratio(1, 4) {
            self.rotate(state, rng);
        }
        self.tally(state, marginal_sums);
    }
}

impl DispersionKernel for Insertion<'_> {
    fn compute_distance(&self, state: &InsertionState) -> f64 {
        state.distance.unwrap_or_else(|| self.block.distance(&state.order))
    }

    fn set_concentration(&self, state: &mut InsertionState, concentration: Concentration) {
        state.concentration = concentration.0;
    }
}

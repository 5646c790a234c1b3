//! Rank and pair probabilities, in one more pass over the subset table.
//!
//! The first |S| items are S with probability f(S) cut(S) f(rest) / Z, where cut(S) is the weight of putting S before
//! the rest. Summed over the sets of k items that hold an item, this is its probability of being in the top k.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::factors::SubsetProducts;
use super::table::{MAX_TABLE_ITEMS, SubsetTable};
use super::weight::Weight;
use crate::math::subset::members;
use crate::{Result, Run, Square};

/// The rows of one task. Tasks are fixed, and are summed in order, so that threads do not change the rounding.
const TASK_ROWS: usize = 1 << 9;

/// What a row of cut(S) f(rest) / Z needs beside the table.
struct CutWeights<W> {
    /// For each row's set and each item, the weight of putting the item before the set.
    after: SubsetProducts<W>,
    /// The cut among each column's own items.
    within: Vec<W>,
    inverse_total: W,
}

/// `[item][k]`: the probability of being in the top k; and `[b][a]`: the probability that a comes before b.
type Totals = (Square, Square);

impl<W: Weight> SubsetTable<W> {
    /// `[item][rank]`, and `[before][after]` if `pairs` are requested.
    pub(super) fn marginals(&self, pairs: bool, run: &Run) -> Result<(Square, Square)> {
        let factors = &self.factors;
        let (size, low, columns) = (factors.size, factors.low, 1usize << factors.low);
        let within = |set: usize| members(!set % columns).fold(W::ONE, |cut, b| cut * factors.column(b)[set]);
        let cuts = CutWeights {
            after: SubsetProducts::new(size, low, factors.middle, |b, a| factors.pairs[a][b]),
            within: Vec::from_fn(columns, within),
            inverse_total: W::from_ln(-self.total().ln()),
        };
        let rows = 1usize << (size - low);
        let task = |task| {
            let rows = task * TASK_ROWS..rows.min((task + 1) * TASK_ROWS);
            run.check_cancelled().map(|()| dispatch!(self.level, simd => sum_rows(simd, self, &cuts, rows, pairs)))
        };
        let parts: Vec<Totals> =
            (0..rows.div_ceil(TASK_ROWS)).into_par_iter().with_max_len(1).map(task).collect::<Result<_>>()?;
        let rank = |item: usize, k: usize| parts.iter().map(|(top, _)| top[item][k + 1] - top[item][k]).sum::<f64>();
        let pair = |a: usize, b: usize| parts.iter().map(|(_, later)| later[b][a]).sum::<f64>();
        Ok((
            Square::from_fn(self.items, |item, k| rank(item, k).clamp(0.0, 1.0)),
            Square::from_fn(if pairs { self.items } else { 0 }, |a, b| if a == b { 0.0 } else { pair(a, b) }),
        ))
    }
}

#[inline(always)]
fn load_octet<T: Copy>(values: &[T], octet: usize) -> [T; 8] {
    values.as_chunks().0[octet]
}

#[simd]
fn sum_rows<S: Simd, W: Weight>(
    _: S,
    table: &SubsetTable<W>,
    cuts: &CutWeights<W>,
    rows: Range<usize>,
    pairs: bool,
) -> Totals {
    let (factors, sums) = (&table.factors, &table.sums[..]);
    let (size, low, width) = (factors.size, factors.low, 1usize << factors.low);
    let (mut top, mut later) = (Square::zeros(size + 3), Square::zeros(size));
    // Probabilities by column wait here, by the size of the row's set or by last item, and go to the items at the end.
    let (mut by_size, mut by_last) =
        (vec![0.0; (size - low + 1) * width], vec![0.0; usize::from(pairs) * size * width]);
    let (mut before, mut after) = ([W::ONE; MAX_TABLE_ITEMS], [W::ONE; MAX_TABLE_ITEMS]);
    let mut ahead = vec![W::ONE; width];
    for high in rows {
        let rest = !high % (1 << (size - low));
        factors.rows.fill_products(high, &mut before);
        cuts.after.fill_products(rest, &mut after);
        ahead[0] = members(rest).fold(cuts.inverse_total, |cut, b| cut * before[low + b]);
        for item in 0..low {
            let (outside, inside) = ahead[..2 << item].split_at_mut(1 << item);
            for set in 0..outside.len().min(inside.len()) {
                (outside[set], inside[set]) = (outside[set] * before[item], outside[set] * after[item]);
            }
        }

        let (own, others, count) =
            (&sums[high << low..][..width], &sums[rest << low..][..width], high.count_ones() as usize);
        let (out, mut lanes) = (&mut by_size[count * width..][..width], [[0.0; 8]; 5]);
        for octet in 0..width / 8 {
            let (own, within, others) =
                (load_octet(own, octet), load_octet(&cuts.within, octet), load_octet(others, width / 8 - 1 - octet));
            let (mut rest, mut total) = (load_octet(&ahead, octet), load_octet(out, octet));
            let mut sized = lanes[octet.count_ones() as usize];
            for i in 0..8 {
                rest[i] = rest[i] * within[i] * others[7 - i];
                let probability = (own[i] * rest[i]).value();
                (total[i], sized[i]) = (total[i] + probability, sized[i] + probability);
            }
            ahead[8 * octet..][..8].copy_from_slice(&rest);
            out[8 * octet..][..8].copy_from_slice(&total);
            lanes[octet.count_ones() as usize] = sized;
        }
        let mut by_count = [0.0; 8];
        for (outer, lanes) in lanes.iter().enumerate() {
            for i in 0..8usize {
                by_count[outer + i.count_ones() as usize] += lanes[i];
            }
        }
        for bit in members(high) {
            let top = &mut top[low + bit][count..count + 8];
            for i in 0..8 {
                top[i] += by_count[i];
            }
        }

        // Each term of f(S) is the probability that its last item comes right after the others of S.
        for last in (0..low).chain(members(high << low)).filter(|_| pairs) {
            let (out, column) = (&mut by_last[last * width..][..width], factors.column(last));
            let mut total = 0.0;
            for set in (0..width).filter(|set| last >= low || set >> last & 1 == 1) {
                let probability =
                    (sums[(high << low | set) ^ 1 << last] * column[set] * before[last] * ahead[set]).value();
                out[set] += probability;
                total += probability;
            }
            members(high).for_each(|bit| later[last][low + bit] += total);
        }
    }
    for (count, probabilities) in by_size.chunks_exact(width).enumerate() {
        for (set, probability) in probabilities.iter().enumerate().filter(|(_, probability)| **probability > 0.0) {
            members(set).for_each(|item| top[item][count + set.count_ones() as usize] += probability);
        }
    }
    for (last, probabilities) in by_last.chunks_exact(width).enumerate() {
        probabilities
            .iter()
            .enumerate()
            .for_each(|(set, probability)| members(set).for_each(|item| later[last][item] += probability));
    }
    (top, later)
}

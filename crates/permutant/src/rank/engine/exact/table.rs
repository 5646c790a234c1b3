//! The subset table: f(S), the total weight of the orders of each set S, as a sum over the last item of S.
//!
//! A set's low bits pick a column of the table and its high bits a row. The weight of putting S before an item is
//! then a factor of the row times a factor of the column, so the inner loops are multiply-adds over whole rows.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::factors::TableFactors;
use super::weight::{LogWeight, Weight};
use crate::math::buffer::LargeBuffer;
use crate::math::subset::members;
use crate::math::{log_space, simd};
use crate::{Result, Run, Square};

/// The maximum number of items in one table, which then takes 2 GiB.
pub const MAX_TABLE_ITEMS: usize = 28;
/// No factor exceeds 1, so what underflows is under 28! * 1e-308, and is nothing beside a total above this.
const MIN_LINEAR_TOTAL: f64 = 1e-250;

/// What to read off the table beside the total.
#[derive(Debug, Clone, Copy, Default)]
pub struct Wanted {
    /// The probability of each item at each rank.
    pub ranks: bool,
    /// The probability of each item before each other.
    pub pairs: bool,
    /// The number of exact draws.
    pub draws: usize,
}

/// The answers to a [`Wanted`].
#[derive(Debug, Clone, Default)]
pub struct Sums {
    /// ln of the sum over orders of exp(-violation), an order's violation being the positive log odds it goes against.
    pub log_total: f64,
    /// `[item][rank]`, or empty.
    pub ranks: Square,
    /// `[before][after]`, or empty.
    pub pairs: Square,
    /// Each draw's ranks, from 0.
    pub draws: Vec<Vec<u32>>,
}

/// A fixed estimate of the time that a table of this many items takes.
pub fn estimate_seconds(items: usize) -> f64 {
    (items as f64).exp2() * (2.0 + 0.15 * items as f64) * 1e-9
}

/// Sums over all orders of up to 28 items, given the log odds of each before each other.
pub fn sum_orders(log_odds: &Square, outputs: Wanted, run: &Run) -> Result<Sums> {
    if log_odds.size() == 1 {
        let (ranks, pairs) = (Square::from_fn(outputs.ranks.into(), |_, _| 1.0), Square::zeros(outputs.pairs.into()));
        return Ok(Sums { log_total: 0.0, ranks, pairs, draws: vec![vec![0]; outputs.draws] });
    }
    let linear = SubsetTable::<f64>::fill(log_odds, simd::selected_level(), run)?;
    if linear.total() > MIN_LINEAR_TOTAL {
        return linear.read(outputs, run);
    }
    drop(linear);
    SubsetTable::<LogWeight>::fill(log_odds, simd::selected_level(), run)?.read(outputs, run)
}

/// f(S) for every set S.
pub(super) struct SubsetTable<W> {
    pub items: usize,
    pub level: Level,
    pub factors: TableFactors<W>,
    pub sums: LargeBuffer<W>,
}

impl<W: Weight> SubsetTable<W> {
    pub fn fill(log_odds: &Square, level: Level, run: &Run) -> Result<Self> {
        let factors = TableFactors::new(log_odds);
        let mut sums = LargeBuffer::zeroed(1 << factors.size)?;
        // A chunk needs only chunks whose index has one bit less, so those with equally many bits run side by side.
        let mut layers: Vec<Vec<_>> = (factors.low + factors.middle..=factors.size).map(|_| vec![]).collect();
        for (index, chunk) in sums.chunks_mut(1 << (factors.low + factors.middle)).enumerate() {
            layers[index.count_ones() as usize].push((index, chunk));
        }
        let mut done: Vec<&[W]> = vec![&[]; 1 << (layers.len() - 1)];
        for mut layer in layers {
            layer.par_iter_mut().with_max_len(1).try_for_each(|(index, chunk)| {
                dispatch!(level, simd => fill_chunk(simd, &factors, &done, *index, chunk));
                run.check_cancelled()
            })?;
            layer.into_iter().for_each(|(index, chunk)| done[index] = chunk);
        }
        Ok(Self { items: log_odds.size(), level, factors, sums })
    }

    pub fn total(&self) -> W {
        self.sums[self.sums.len() - 1]
    }

    pub fn read(&self, outputs: Wanted, run: &Run) -> Result<Sums> {
        let mut sums = Sums { log_total: self.total().ln(), ..Sums::default() };
        if outputs.ranks || outputs.pairs {
            (sums.ranks, sums.pairs) = self.marginals(outputs.pairs, run)?;
        }
        let mut rng = run.random(0);
        sums.draws = Vec::from_fn(outputs.draws, |_| self.draw(&mut rng));
        Ok(sums)
    }

    /// Picks the last item in proportion to its term of f(S), then the one before it, and so on.
    fn draw(&self, rng: &mut crate::Random) -> Vec<u32> {
        let (factors, sums) = (&self.factors, &self.sums[..]);
        let (mut set, mut ranks) = ((1usize << self.items) - 1, vec![0; self.items]);
        let (mut row, mut terms) = ([W::ONE; MAX_TABLE_ITEMS], [0.0; MAX_TABLE_ITEMS]);
        for rank in (1..self.items).rev() {
            factors.rows.fill_products(set >> factors.low, &mut row);
            for (term, last) in terms.iter_mut().zip(members(set)) {
                *term = (sums[set ^ 1 << last] * row[last] * factors.column(last)[set % (1 << factors.low)]).ln();
            }
            let last =
                members(set).nth(log_space::sample_categorical(&mut terms[..=rank], rng)).expect("one term an item");
            ranks[last] = rank as u32;
            set ^= 1 << last;
        }
        ranks
    }
}

/// Adds `earlier * column * row` to `sums`, entry by entry.
#[inline(always)]
fn add_term<W: Weight, const N: usize>(sums: &mut [W; N], earlier: &[W], column: &[W], row: W) {
    let (earlier, column) = (&earlier[..N], &column[..N]);
    for i in 0..N {
        sums[i] = sums[i] + earlier[i] * column[i] * row;
    }
}

#[simd]
fn fill_chunk<S: Simd, W: Weight>(_: S, factors: &TableFactors<W>, done: &[&[W]], index: usize, chunk: &mut [W]) {
    let (low, width, mut before) = (factors.low, 1 << factors.low, [W::ONE; MAX_TABLE_ITEMS]);
    for within in 0..1 << factors.middle {
        let (high, (above, rest)) = (index << factors.middle | within, chunk.split_at_mut(within << low));
        let row = &mut rest[..width];
        factors.rows.fill_products(high, &mut before);

        // The last item is one of the row's: the other sets are earlier rows.
        let mut terms = [(&[][..], &[][..], W::ONE); MAX_TABLE_ITEMS];
        for (term, bit) in members(high).enumerate() {
            let earlier = match bit.checked_sub(factors.middle) {
                None => &above[(within ^ 1 << bit) << low..],
                Some(bit) => &done[index ^ 1 << bit][within << low..],
            };
            terms[term] = (earlier, factors.column(low + bit), before[low + bit]);
        }
        let terms = &terms[..high.count_ones() as usize];
        for start in (0..width / 32).map(|strip| 32 * strip) {
            let mut sums = [W::ZERO; 32];
            for &(earlier, column, factor) in terms {
                add_term(&mut sums, &earlier[start..], &column[start..], factor);
            }
            row[start..][..32].copy_from_slice(&sums);
        }
        if high == 0 {
            row[0] = W::ONE;
        }

        // The last item is one of the column's: the other sets lie to the left, the nearest in the same eight.
        let row = row.as_chunks_mut::<8>().0;
        for octet in 0..row.len() {
            let mut sums = row[octet];
            for bit in members(octet) {
                add_term(&mut sums, &row[octet ^ 1 << bit], &factors.column(3 + bit)[8 * octet..], before[3 + bit]);
            }
            let mut nearest = [[W::ONE; 8]; 3];
            for item in 0..3 {
                let column = &factors.column(item)[8 * octet..][..8];
                for i in 0..8 {
                    nearest[item][i] = column[i] * before[item];
                }
            }
            let [a, b, c] = nearest;
            sums[1] = sums[1] + sums[0] * a[1];
            sums[2] = sums[2] + sums[0] * b[2];
            sums[4] = sums[4] + sums[0] * c[4];
            sums[3] = sums[3] + sums[2] * a[3] + sums[1] * b[3];
            sums[5] = sums[5] + sums[4] * a[5] + sums[1] * c[5];
            sums[6] = sums[6] + sums[4] * b[6] + sums[2] * c[6];
            sums[7] = sums[7] + sums[6] * a[7] + sums[5] * b[7] + sums[3] * c[7];
            row[octet] = sums;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rank::test_support::{assert_close, enumerate, generate_log_odds};

    const ALL: Wanted = Wanted { ranks: true, pairs: true, draws: 0 };

    #[test]
    fn the_table_agrees_with_enumeration_from_flat_to_underflowing_weights() {
        for size in 1..=8 {
            for scale in [0.0, 1.0, 30.0, 300.0, 1e5] {
                let log_odds = generate_log_odds(size, scale, size as u64);
                let (actual, truth) = (sum_orders(&log_odds, ALL, &Run::default()).unwrap(), enumerate(&log_odds));
                assert_close(&[actual.log_total], &[truth.log_total], 1e-9);
                assert_close(actual.ranks.values(), truth.ranks.values(), 1e-9);
                assert_close(actual.pairs.values(), truth.pairs.values(), 1e-9);
            }
        }
    }

    #[test]
    fn every_vector_width_agrees_with_the_log_domain_across_chunks() {
        let run = Run::default();
        for (size, scale) in [(11, 0.5), (16, 1.0), (16, 40.0)] {
            let log_odds = generate_log_odds(size, scale, 3);
            let truth =
                SubsetTable::<LogWeight>::fill(&log_odds, Level::fallback(), &run).unwrap().read(ALL, &run).unwrap();
            let mean_ranks = truth.ranks.rows().map(|row| row.iter().zip(0..).map(|(p, r)| p * f64::from(r)).sum());
            let defeats: Vec<f64> = truth.pairs.rows().map(|row| (size - 1) as f64 - row.iter().sum::<f64>()).collect();
            assert_close(&mean_ranks.collect::<Vec<_>>(), &defeats, 1e-9);
            for (_, level) in simd::available_levels() {
                let actual = SubsetTable::<f64>::fill(&log_odds, level, &run).unwrap().read(ALL, &run).unwrap();
                assert_close(&[actual.log_total], &[truth.log_total], 1e-9);
                assert_close(actual.ranks.values(), truth.ranks.values(), 1e-9);
                assert_close(actual.pairs.values(), truth.pairs.values(), 1e-9);
            }
        }
    }

    #[test]
    fn draws_follow_the_marginals() {
        for size in [3, 14] {
            let outputs = Wanted { draws: 10_000, ..ALL };
            let sums = sum_orders(&generate_log_odds(size, 1.0, 5), outputs, &Run::default()).unwrap();
            let compute_fraction =
                |item: usize, rank| sums.draws.iter().filter(|draw| draw[item] as usize == rank).count() as f64 / 1e4;
            assert_close(Square::from_fn(size, compute_fraction).values(), sums.ranks.values(), 0.02);
        }
    }
}

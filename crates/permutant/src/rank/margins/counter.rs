//! Counts ballots into margins, once or for every bag.

use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, dispatch, i16x32, u16x32};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::Margins;
use crate::data::Ballot;
use crate::math::simd;
use crate::{Profile, Square, Unranked};

/// The long ballots that are counted together, and the columns of a row that stay in registers while they pass.
const BATCH_SIZE: usize = 256;
const STRIP: usize = 64;
/// Levels are compared as `i16`, so larger profiles are counted pair by pair.
const MAX_VECTOR_ITEMS: usize = i16::MAX as usize;
/// A level that is not above any other as a signed number, nor below any as an unsigned one.
const UNSEEN: i16 = i16::MIN;
/// A replicate's weights, which vary by a voter or more, are rounded to no more than this.
const MAX_WEIGHT_UNIT: f64 = 1.0 / 32.0;

/// A profile, laid out for counting.
pub struct MarginCounter<'a> {
    profile: &'a Profile,
    /// For each voter group, the pairs that one of its voters put in a strict order.
    comparisons: Vec<f64>,
    /// Short ballots are counted pair by pair, and long ones by comparing whole vectors of levels.
    short: Vec<Ballot<'a>>,
    long: Vec<BallotBatch<'a>>,
}

struct BallotBatch<'a> {
    ballots: Vec<Ballot<'a>>,
    /// `[strip][ballot]`
    levels: Vec<[i16; STRIP]>,
    /// Whether there are no ties or gaps, so that the losses are what the wins leave of the total.
    is_strict: bool,
}

impl<'a> MarginCounter<'a> {
    pub fn new(profile: &'a Profile) -> Self {
        let (size, is_unranked_below) = (profile.items().len(), profile.unranked() == Unranked::Below);
        let mut comparisons = vec![0.0; profile.multiplicities().len()];
        for ballot in profile.ballots() {
            let mut later = if is_unranked_below { size } else { ballot.entries.len() };
            for tied in ballot.entries.chunk_by(|a, b| a.level == b.level) {
                later -= tied.len();
                comparisons[ballot.voter_group] += ballot.repeat_count * (tied.len() * later) as f64;
            }
        }
        let (long, short): (Vec<_>, _) =
            profile.ballots().partition(|ballot| ballot.entries.len() >= 8.max(size / 5) && size <= MAX_VECTOR_ITEMS);
        let long = long.chunks(BATCH_SIZE).map(|ballots| BallotBatch::new(ballots, size, is_unranked_below)).collect();
        Self { profile, comparisons, short, long }
    }

    /// The margins when each voter group has the given weight, or else its number of voters.
    pub fn compute_margins(&self, weights: Option<&[f64]>) -> Margins {
        self.compute_margins_at(simd::selected_level(), weights)
    }

    fn compute_margins_at(&self, level: Level, weights: Option<&[f64]>) -> Margins {
        let (max_unit, weights) =
            weights.map_or((0.0, self.profile.multiplicities()), |weights| (MAX_WEIGHT_UNIT, weights));
        let mut margins = self.count_short(weights);
        for group in &self.long {
            let weights =
                group.ballots.iter().map(|ballot| weights[ballot.voter_group] * ballot.repeat_count).collect();
            group.add(level, &mut margins, weights, max_unit);
        }
        Margins { margins, comparisons: crate::math::vector::dot(&self.comparisons, weights) }
    }

    fn count_short(&self, weights: &[f64]) -> Square {
        let (size, is_unranked_below) = (self.profile.items().len(), self.profile.unranked() == Unranked::Below);
        // With fewer pairs than the matrix has entries, it is quicker to write both sides than to mirror it.
        let is_sparse = self.short.len() < size * size
            && self.short.iter().map(|ballot| ballot.entries.len().pow(2)).sum::<usize>() < size * size;
        // A listed item beats an unlisted one; where both or neither are listed, the two terms cancel.
        let (mut margins, mut listed) = (Square::zeros(size), vec![0.0; size]);
        for ballot in &self.short {
            let (weight, mut later) = (weights[ballot.voter_group] * ballot.repeat_count, ballot.entries);
            for tied in ballot.entries.chunk_by(|a, b| a.level == b.level) {
                later = &later[tied.len()..];
                for winner in tied.iter().map(|entry| entry.item as usize) {
                    let row = &mut margins[winner];
                    later.iter().for_each(|loser| row[loser.item as usize] += weight);
                    if is_sparse {
                        later.iter().for_each(|loser| margins[loser.item as usize][winner] -= weight);
                    }
                    listed[winner] += weight;
                }
            }
        }
        if !is_sparse {
            convert_wins_to_margins(&mut margins);
        }
        if is_unranked_below && !self.short.is_empty() {
            for (a, own) in listed.iter().enumerate() {
                margins[a].iter_mut().zip(&listed).for_each(|(margin, other)| *margin += own - other);
            }
        }
        margins
    }
}

impl<'a> BallotBatch<'a> {
    fn new(ballots: &[Ballot<'a>], size: usize, is_unranked_below: bool) -> Self {
        let mut levels =
            vec![[if is_unranked_below { i16::MAX } else { UNSEEN }; STRIP]; size.div_ceil(STRIP) * ballots.len()];
        for (index, ballot) in ballots.iter().enumerate() {
            for entry in ballot.entries {
                let item = entry.item as usize;
                levels[item / STRIP * ballots.len() + index][item % STRIP] = entry.level as i16;
            }
        }
        let is_strict =
            ballots.iter().all(|ballot| ballot.entries[ballot.entries.len() - 1].level as usize + 1 == size);
        Self { ballots: ballots.to_vec(), levels, is_strict }
    }

    /// Counts in 16 bits, so the weights go in digit by digit, until none is left or the unit is `max_unit` or finer.
    fn add(&self, level: Level, margins: &mut Square, mut weights: Vec<f64>, max_unit: f64) {
        let size = margins.size();
        loop {
            let total: f64 = weights.iter().map(|weight| weight.abs()).sum();
            if total < f64::EPSILON * f64::EPSILON {
                return;
            }
            let unit = (total / 32_000.0).log2().ceil().exp2();
            let digit = |weight: &mut f64| {
                let digit = (*weight / unit + 0.5f64.copysign(*weight)) as i16;
                *weight -= f64::from(digit) * unit;
                digit
            };
            let digits: Vec<i16> = weights.iter_mut().map(digit).collect();
            let bands = margins.values_mut().par_chunks_mut(STRIP * size).enumerate().with_min_len(16);
            bands.for_each(|(band, rows)| match self.is_strict {
                true => dispatch!(level, simd => add_band::<_, true>(simd, rows, size, band, self, &digits, unit)),
                false => dispatch!(level, simd => add_band::<_, false>(simd, rows, size, band, self, &digits, unit)),
            });
            if unit <= max_unit {
                return;
            }
        }
    }
}

#[simd]
fn add_band<S: Simd, const STRICT: bool>(
    simd: S,
    rows: &mut [f64],
    size: usize,
    band: usize,
    group: &BallotBatch,
    digits: &[i16],
    unit: f64,
) {
    let (zero, total) = (i16x32::splat(simd, 0), digits.iter().sum::<i16>());
    // A row's level and weight on each ballot, doubled up: 32 bits are quicker to broadcast than 16.
    let mut own = vec![[0u32; 2]; digits.len()];
    for (a, row) in rows.chunks_exact_mut(size).enumerate().take(STRIP) {
        for ((own, levels), &digit) in own.iter_mut().zip(&group.levels[band * digits.len()..]).zip(digits) {
            let digit = if levels[a] == UNSEEN { 0 } else { digit };
            *own = [u32::from(levels[a] as u16) * 0x1_0001, u32::from(digit as u16) * 0x1_0001];
        }
        for (others, row) in group.levels.chunks_exact(digits.len()).zip(row.chunks_mut(STRIP)) {
            let mut sums = [zero; STRIP / 32];
            for (others, &[level, digit]) in others.iter().zip(&own) {
                let level: i16x32<S> = fearless_simd::u32x16::splat(simd, level).bitcast();
                let digit: i16x32<S> = fearless_simd::u32x16::splat(simd, digit).bitcast();
                for (vector, sum) in sums.iter_mut().enumerate() {
                    let others = i16x32::from_slice(simd, &others[32 * vector..][..32]);
                    *sum += level.simd_lt(others).select(digit, zero);
                    if !STRICT {
                        *sum -= level.bitcast::<u16x32<S>>().simd_gt(others.bitcast::<u16x32<S>>()).select(digit, zero);
                    }
                }
            }
            let mut margins = [0; STRIP];
            for (vector, &sum) in sums.iter().enumerate() {
                let margin = if STRICT { sum + sum - total } else { sum };
                margin.store_slice(&mut margins[32 * vector..][..32]);
            }
            row.iter_mut().zip(&margins).for_each(|(entry, &margin)| *entry += unit * f64::from(margin));
        }
        row[band * STRIP + a] = 0.0;
    }
}

/// Turns wins into margins, tile by tile for the cache's sake.
fn convert_wins_to_margins(wins: &mut Square) {
    const TILE: usize = 16;
    let size = wins.size();
    let values = wins.values_mut();
    for top in (0..size).step_by(TILE) {
        for left in (top..size).step_by(TILE) {
            for a in top..size.min(top + TILE) {
                for b in left.max(a + 1)..size.min(left + TILE) {
                    let margin = values[a * size + b] - values[b * size + a];
                    (values[a * size + b], values[b * size + a]) = (margin, -margin);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::Run;
    use crate::rank::test_support::generate_partial_profile;
    use crate::rank::{head_to_head, simulate};

    #[test]
    fn at_every_vector_width_margins_are_differences_of_wins_for_short_long_tied_and_heavy_ballots() {
        for (seed, (size, voters)) in
            [(1, 9), (2, 300), (7, 300), (33, 3), (33, 300), (70, 300)].into_iter().enumerate()
        {
            let is_strict = simulate(size, voters, 0.9, &mut Run::default().random(0)).unwrap();
            let ragged = [Unranked::Below, Unranked::Unseen]
                .map(|unranked| generate_partial_profile(size, voters as _, unranked, seed as u64));
            for profile in ragged.into_iter().chain([is_strict]) {
                let wins = head_to_head(&profile, &Vec::from_iter(0..size));
                for (name, level) in simd::available_levels() {
                    let margins = MarginCounter::new(&profile).compute_margins_at(level, None);
                    assert_eq!(margins.margins, Square::from_fn(size, |a, b| wins[a][b] - wins[b][a]), "{name}");
                    assert_eq!(margins.comparisons, wins.values().iter().sum::<f64>());
                }
            }
        }
    }

    #[test]
    fn a_bags_margins_are_within_a_fraction_of_a_voter_however_many_voters_there_are() {
        let (mut rng, names) = (Run::default().random(0), (0..10).map(|item| item.to_string()).collect::<Vec<_>>());
        for count in [1.0, 1e3, 1e12] {
            let orders = [(count, (0..10).collect()), (count, (0..10).rev().collect())];
            let profile = Profile::from_orders(names.clone(), orders, Unranked::Below).unwrap();
            let weights = [count + rng.random::<f64>(), count + rng.random::<f64>()];
            let margins = MarginCounter::new(&profile).compute_margins(Some(&weights)).margins;
            assert!(
                (margins[2][7] - (weights[0] - weights[1])).abs() <= MAX_WEIGHT_UNIT && margins[2][7] == -margins[7][2]
            );
        }
    }
}

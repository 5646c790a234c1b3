//! The truth in Condorcet's model: a winner for each pair, with cycles allowed.

use rand::Rng;

use crate::{Random, Square};

/// A winner for each pair of items.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Tournament {
    item_count: usize,
    /// One bit for each pair a < b, at b(b - 1)/2 + a, set if a wins.
    words: Vec<u32>,
}

/// The pairs a < b, in the order of their bits.
fn enumerate_pairs(item_count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..item_count).flat_map(|b| (0..b).map(move |a| (a, b)))
}

impl Tournament {
    /// The tournament in which, for each pair a < b, `a` wins if `first_wins(a, b)`.
    pub fn from_fn(item_count: usize, mut first_wins: impl FnMut(usize, usize) -> bool) -> Self {
        let mut words = vec![0; (item_count * item_count.saturating_sub(1) / 2).div_ceil(32)];
        enumerate_pairs(item_count)
            .enumerate()
            .for_each(|(bit, (a, b))| words[bit / 32] |= u32::from(first_wins(a, b)) << (bit % 32));
        Self { item_count, words }
    }

    /// A likeliest tournament: it follows every majority (the paper's Proposition 2).
    pub fn likeliest(margins: &Square) -> Self {
        Self::from_fn(margins.size(), |a, b| margins[a][b] >= 0.0)
    }

    pub(super) fn from_words(item_count: usize, words: Vec<u32>) -> Self {
        Self { item_count, words }
    }

    pub(super) fn words(&self) -> &[u32] {
        &self.words
    }

    /// The number of items.
    pub fn size(&self) -> usize {
        self.item_count
    }

    /// Whether `a` beats `b`.
    pub fn beats(&self, a: usize, b: usize) -> bool {
        let bit = a.max(b) * a.max(b).saturating_sub(1) / 2 + a.min(b);
        a != b && (self.words[bit / 32] >> (bit % 32) & 1 == 1) == (a < b)
    }

    /// For each pair, the winner and the loser.
    fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        let first_wins = |bit: usize| self.words[bit / 32] >> (bit % 32) & 1 == 1;
        enumerate_pairs(self.item_count)
            .enumerate()
            .map(move |(bit, (a, b))| if first_wins(bit) { (a, b) } else { (b, a) })
    }

    /// The number of items that beat each item.
    pub fn defeats(&self) -> Vec<u32> {
        let mut defeats = vec![0; self.item_count];
        self.edges().for_each(|(_, loser)| defeats[loser] += 1);
        defeats
    }

    /// The `k` items that each beat all the others, if they exist.
    pub fn top(&self, k: usize) -> Option<Vec<usize>> {
        // They have under k defeats each, the others at least k, and all their defeats are among themselves.
        let defeats = self.defeats();
        let top: Vec<usize> = (0..self.item_count).filter(|&item| (defeats[item] as usize) < k).collect();
        let defeat_count: usize = top.iter().map(|&item| defeats[item] as usize).sum();
        (top.len() == k && defeat_count == k * k.saturating_sub(1) / 2).then_some(top)
    }

    /// The sum of the positive margins that the tournament contradicts.
    pub fn violation(&self, margins: &Square) -> f64 {
        self.edges().map(|(winner, loser)| margins[loser][winner].max(0.0)).sum()
    }
}

/// Draws tournaments whose pairs are independent.
pub(super) struct BernoulliEdges {
    item_count: usize,
    /// For each pair, 2^63 times the probability that the first wins.
    thresholds: Vec<u64>,
}

impl BernoulliEdges {
    pub fn new(log_odds: &Square) -> Self {
        let compute_threshold = |(a, b): (usize, usize)| (2f64.powi(63) / (1.0 + (-log_odds[a][b]).exp())) as u64;
        Self {
            item_count: log_odds.size(),
            thresholds: enumerate_pairs(log_odds.size()).map(compute_threshold).collect(),
        }
    }

    pub fn sample_tournament(&self, rng: &mut Random) -> Tournament {
        let sample_word = |thresholds: &[u64]| {
            thresholds.iter().rev().fold(0, |word, &threshold| word << 1 | u32::from(rng.next_u64() >> 1 < threshold))
        };
        Tournament { item_count: self.item_count, words: self.thresholds.chunks(32).map(sample_word).collect() }
    }
}

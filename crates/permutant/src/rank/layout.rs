//! The index of each marginal probability in the one vector that engines accumulate and that samplers average.

/// The maximum number of items whose rank and pair probabilities are tabulated. Above it, draws replace the tables.
pub const MAX_TABULATED_ITEMS: usize = 1000;

/// The marginals of a posterior over ranks: for each item P(first), P(top K) and its mean rank as a fraction of the
/// item count, then optionally the tables `[item][rank]` and `[before][after]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    /// The number of items.
    pub size: usize,
    /// K.
    pub top: usize,
    /// Whether there is a table of rank probabilities.
    pub ranks: bool,
    /// Whether there is a table of the probabilities that one item precedes another.
    pub pairs: bool,
}

impl Layout {
    /// The marginals that a decision on the winner requires.
    pub fn new(item_count: usize) -> Self {
        Self { size: item_count, top: 1, ranks: item_count <= MAX_TABULATED_ITEMS, pairs: false }
    }

    /// The number of marginals.
    pub fn cells(&self) -> usize {
        self.size * (3 + self.size * (usize::from(self.ranks) + usize::from(self.pairs)))
    }

    /// The index of P(`item` is first).
    pub fn first(&self, item: usize) -> usize {
        3 * item
    }

    /// The index of P(`item` is in the top K).
    pub fn in_top(&self, item: usize) -> usize {
        3 * item + 1
    }

    /// The index of `item`'s mean rank from 0, divided by the number of items.
    pub fn mean(&self, item: usize) -> usize {
        3 * item + 2
    }

    /// The index of P(`item` has `rank`), from 0.
    pub fn rank(&self, item: usize, rank: usize) -> usize {
        self.size * (3 + item) + rank
    }

    /// The index of P(`a` precedes `b`).
    pub fn pair(&self, a: usize, b: usize) -> usize {
        self.cells() - self.size * (self.size - a) + b
    }

    /// Adds `probability` to the event that `item` has `rank`.
    #[inline]
    pub(crate) fn add_rank(&self, marginal_sums: &mut [f64], item: usize, rank: usize, probability: f64) {
        marginal_sums[self.mean(item)] += probability * (rank as f64 / self.size as f64);
        if rank < self.top {
            marginal_sums[self.in_top(item)] += probability;
            marginal_sums[self.first(item)] += if rank == 0 { probability } else { 0.0 };
        }
        if self.ranks {
            marginal_sums[self.rank(item, rank)] += probability;
        }
    }

    /// Adds `probability` to the event that the items of `order` have consecutive ranks from `first_rank`.
    pub(crate) fn add_order(
        &self,
        marginal_sums: &mut [f64],
        first_rank: usize,
        mut order: impl Iterator<Item = usize> + Clone,
        probability: f64,
    ) {
        let mut rank = first_rank;
        while let Some(item) = order.next() {
            self.add_rank(marginal_sums, item, rank, probability);
            rank += 1;
            if self.pairs {
                order.clone().for_each(|later| marginal_sums[self.pair(item, later)] += probability);
            }
        }
    }
}

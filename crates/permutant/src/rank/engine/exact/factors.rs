//! The weight of putting a set before an item, as a factor for its low bits times one for its high bits.

use super::table::MAX_TABLE_ITEMS;
use super::weight::Weight;
use crate::Square;

/// Smaller problems are padded to this size, so that a row fills whole vectors.
const MIN_TABLE_ITEMS: usize = 5;

/// For each subset of some items, and each item b, the product over the subset's a of `factor(a, b)`.
pub(super) struct SubsetProducts<W> {
    size: usize,
    middle_bits: usize,
    middle: Vec<W>,
    top: Vec<W>,
}

impl<W: Weight> SubsetProducts<W> {
    /// Over the items from `first` on, as two tables whose entries multiply.
    pub fn new(size: usize, first: usize, middle_bits: usize, factor: impl Fn(usize, usize) -> W) -> Self {
        let table = |items: std::ops::Range<usize>| {
            let mut products = vec![W::ONE; size << items.len()];
            for (bit, a) in items.enumerate() {
                let (without, with) = products.split_at_mut(size << bit);
                for (without, with) in without.chunks_exact(size).zip(with.chunks_exact_mut(size)) {
                    (0..size).for_each(|b| with[b] = without[b] * factor(a, b));
                }
            }
            products
        };
        Self { size, middle_bits, middle: table(first..first + middle_bits), top: table(first + middle_bits..size) }
    }

    /// The products of the subset `row`, by item.
    #[inline(always)]
    pub fn fill_products(&self, row: usize, products: &mut [W; MAX_TABLE_ITEMS]) {
        let middle = &self.middle[row % (1 << self.middle_bits) * self.size..][..self.size];
        let top = &self.top[(row >> self.middle_bits) * self.size..][..self.size];
        for item in 0..self.size.min(MAX_TABLE_ITEMS) {
            products[item] = middle[item] * top[item];
        }
    }
}

/// The weights of putting a set before an item.
pub(super) struct TableFactors<W> {
    /// The number of items, with padding.
    pub size: usize,
    /// The number of items whose bits pick a column.
    pub low: usize,
    /// The bits of a row's index that count within one thread's chunk of rows.
    pub middle: usize,
    /// `[a][b]`: the weight of a before b, which is 1 unless b beats a.
    pub pairs: Square<W>,
    /// For each item, the weight of putting each column's set before it.
    columns: Vec<W>,
    /// The same for each row's set.
    pub rows: SubsetProducts<W>,
}

impl<W: Weight> TableFactors<W> {
    pub fn new(log_odds: &Square) -> Self {
        let (items, size) = (log_odds.size(), log_odds.size().max(MIN_TABLE_ITEMS));
        let low = size.div_ceil(2).clamp(MIN_TABLE_ITEMS, 7);
        let middle = size.saturating_sub(14).clamp(6, 10).min(size - low);
        let pairs = Square::from_fn(size, |a, b| match a.max(b) {
            real if real < items && log_odds[a][b] < 0.0 => W::from_ln(log_odds[a][b]),
            padding if padding >= items && a > b => W::ZERO,
            _ => W::ONE,
        });
        let mut columns = vec![W::ONE; size << low];
        for (b, column) in columns.chunks_exact_mut(1 << low).enumerate() {
            for a in 0..low {
                let (without, with) = column.split_at_mut(1 << a);
                with.iter_mut().zip(without).for_each(|(with, without)| *with = *without * pairs[a][b]);
            }
        }
        let rows = SubsetProducts::new(size, low, middle, |a, b| pairs[a][b]);
        Self { size, low, middle, pairs, columns, rows }
    }

    #[inline(always)]
    pub fn column(&self, item: usize) -> &[W] {
        &self.columns[item << self.low..][..1 << self.low]
    }
}

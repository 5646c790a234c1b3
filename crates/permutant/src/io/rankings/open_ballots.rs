//! Ballots whose entries are interleaved in the input, as in a long table.

/// An item's rank on a ballot: lower is better, and equal ranks tie.
#[derive(Clone, Copy)]
pub(super) struct RankedItem {
    pub rank: f64,
    pub item: u32,
}

impl RankedItem {
    #[inline]
    pub fn new(item: u32, rank: f64) -> Self {
        // Adding 0 turns -0 into 0, so that the two sort as equal.
        Self { rank: rank + 0.0, item }
    }
}

#[derive(Clone, Default)]
pub(super) struct OpenBallot {
    /// The line of its first entry.
    pub line: usize,
    /// The ID of its voter, or empty.
    pub name: String,
    pub ranked_items: Vec<RankedItem>,
}

#[derive(Default)]
pub(super) struct OpenBallots {
    ballots: Vec<OpenBallot>,
    entry_count: usize,
}

impl OpenBallots {
    /// The ballot at `index`, which is blank at first.
    #[inline]
    pub fn get_or_insert(&mut self, index: usize, line: usize) -> &mut OpenBallot {
        if index >= self.ballots.len() {
            self.ballots.resize(index + 1, OpenBallot { line, ..OpenBallot::default() });
        }
        &mut self.ballots[index]
    }

    /// Adds an entry to the ballot at `index`, and returns the number of entries on all ballots.
    #[inline]
    pub fn push(&mut self, index: usize, ranked_item: RankedItem, line: usize) -> usize {
        self.get_or_insert(index, line).ranked_items.push(ranked_item);
        self.entry_count += 1;
        self.entry_count
    }

    pub fn into_vec(self) -> Vec<OpenBallot> {
        self.ballots
    }
}

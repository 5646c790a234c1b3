//! The weighted majority graph.

mod counter;

pub use counter::MarginCounter;

use crate::{Profile, Square, Unranked};

/// The weighted majority graph.
#[derive(Debug, Clone, PartialEq)]
pub struct Margins {
    /// `margins[a][b]`: the voters who put `a` before `b`, minus those who put `b` before `a`.
    pub margins: Square,
    /// The number of pairs that were put in a strict order, over all ballots.
    pub comparisons: f64,
}

impl Margins {
    /// The margins of a profile.
    pub fn of(profile: &Profile) -> Self {
        MarginCounter::new(profile).compute_margins(None)
    }

    /// The largest margin.
    pub fn largest(&self) -> f64 {
        self.margins.values().iter().copied().fold(0.0, f64::max)
    }

    /// Kendall's distance from an order of all the items, best first, to the ballots.
    pub fn disagreements(&self, order: &[u32]) -> f64 {
        let agreement = order.iter().enumerate().map(|(rank, &item)| {
            let row = &self.margins[item as usize];
            order[rank..].iter().map(|&later| row[later as usize]).sum::<f64>()
        });
        (self.comparisons - agreement.sum::<f64>()) / 2.0
    }

    /// The distance of the tournament that follows every majority. No order's is smaller.
    pub fn least_disagreements(&self) -> f64 {
        let row_sums = self.margins.rows().map(|row| row.iter().map(|margin| margin.abs()).sum::<f64>());
        (self.comparisons - row_sums.sum::<f64>() / 2.0) / 2.0
    }
}

/// The sum of the positive margins or log odds.
pub fn sum_positive_entries(margins: &Square) -> f64 {
    margins.values().iter().map(|margin| margin.max(0.0)).sum()
}

/// `wins[i][j]`: the voters who put `items[i]` strictly before `items[j]`.
pub fn head_to_head(profile: &Profile, items: &[usize]) -> Square {
    let absent = if profile.unranked() == Unranked::Below { f64::INFINITY } else { f64::NAN };
    let mut wins = Square::zeros(items.len());
    let mut levels = vec![absent; profile.items().len()];
    for ballot in profile.ballots() {
        ballot.entries.iter().for_each(|entry| levels[entry.item as usize] = f64::from(entry.level));
        for (i, &a) in items.iter().enumerate().filter(|&(_, &a)| levels[a].is_finite()) {
            for (wins, _) in wins[i].iter_mut().zip(items).filter(|&(_, &b)| levels[a] < levels[b]) {
                *wins += profile.multiplicities()[ballot.voter_group] * ballot.repeat_count;
            }
        }
        ballot.entries.iter().for_each(|entry| levels[entry.item as usize] = absent);
    }
    wins
}

//! Local search in the insertion neighbourhood: an item is removed, and reinserted at another position.

use rand::RngExt;
use rand_distr::Exp1;

use super::objective::{ROUNDING_TOLERANCE, compute_mean_violated_margin};
use crate::{Random, Result, Run, Square};

/// An order under improvement.
pub struct LocalSearch<'a> {
    margins: &'a Square<f64>,
    /// The items, from first to last.
    pub order: Vec<u32>,
    /// For each position, the sum of the violated margins that involve its item. No move of that item gains more.
    max_gains: Vec<f64>,
    /// The estimated nanoseconds spent.
    pub work: f64,
}

/// The effect of moving an item to another position.
struct InsertionMove {
    position: usize,
    /// The decrease in violation.
    gain: f64,
    /// A bound on the rounding error of `gain`.
    tolerance: f64,
}

impl<'a> LocalSearch<'a> {
    pub fn new(margins: &'a Square<f64>, order: Vec<u32>) -> Self {
        let mut max_gains = vec![0.0; order.len()];
        for (position, &item) in order.iter().enumerate() {
            let row = &margins[item as usize];
            let mut item_violation = 0.0;
            for (max_gain, &earlier) in max_gains.iter_mut().zip(&order[..position]) {
                let violation = row[earlier as usize].max(0.0);
                *max_gain += violation;
                item_violation += violation;
            }
            max_gains[position] = item_violation;
        }
        Self { margins, max_gains, work: order.len().pow(2) as f64, order }
    }

    /// Starts from `items` sorted by their summed margins, which is Borda's rule.
    pub fn from_borda_order(margins: &'a Square<f64>, items: &[u32]) -> Self {
        let sum_margins = |item: u32| items.iter().map(|&other| margins[item as usize][other as usize]).sum::<f64>();
        let mut scored_items: Vec<_> = items.iter().map(|&item| (sum_margins(item), item)).collect();
        scored_items.sort_by(|a, b| b.0.total_cmp(&a.0));
        Self::new(margins, scored_items.into_iter().map(|(_, item)| item).collect())
    }

    /// Moves items to their best positions until no move gains, or the run times out.
    pub fn descend(mut self, run: &Run) -> Result<Self> {
        let mut unmoved_count = 0;
        for (step, source) in (0..self.order.len()).cycle().enumerate() {
            if unmoved_count == self.order.len() || should_stop(step, run)? {
                break;
            }
            let mut destination = source;
            let mut best_gain = 0.0;
            self.for_each_move(source, 0.0, |insertion| {
                if insertion.gain > best_gain + insertion.tolerance {
                    destination = insertion.position;
                    best_gain = insertion.gain;
                }
            });
            self.move_item(source, destination);
            unmoved_count = if destination == source { unmoved_count + 1 } else { 0 };
        }
        Ok(self)
    }

    /// Simulated annealing with a linear cooling schedule, until `max_work` is spent.
    pub fn anneal(mut self, max_work: f64, rng: &mut Random, run: &Run) -> Result<Self> {
        let initial_temperature = 0.6 * compute_mean_violated_margin(self.margins, &self.order);
        let mut candidates = vec![0; self.order.len()];
        for step in 0.. {
            if self.work >= max_work || should_stop(step, run)? {
                break;
            }
            // A slice sampler (Neal, 2003): every position that loses less than `max_loss` is equally likely.
            let temperature = initial_temperature * (1.0 - 0.85 * self.work / max_work);
            let max_loss = temperature * rng.sample::<f64, _>(Exp1);
            let source = rng.random_range(0..candidates.len());
            candidates[0] = source;
            let mut candidate_count = 1;
            self.for_each_move(source, max_loss, |insertion| {
                candidates[candidate_count] = insertion.position;
                candidate_count += usize::from(insertion.gain >= -max_loss);
            });
            self.move_item(source, candidates[rng.random_range(0..candidate_count)]);
        }
        Ok(self)
    }

    /// Whether some item can move without increasing the violation.
    pub fn has_neutral_move(&mut self) -> bool {
        (0..self.order.len()).any(|source| {
            let mut is_neutral = false;
            self.for_each_move(source, 0.0, |insertion| is_neutral |= insertion.gain >= -insertion.tolerance);
            is_neutral
        })
    }

    /// Visits the moves of the item at `source`. It skips only moves that lose more than `max_loss`.
    fn for_each_move(&mut self, source: usize, max_loss: f64, mut visit: impl FnMut(InsertionMove)) {
        let row = &self.margins[self.order[source] as usize];
        let loss_limit = (self.max_gains[source] + max_loss) * (1.0 + ROUNDING_TOLERANCE);
        let margins = self.order.iter().map(|&other| row[other as usize]).enumerate();
        let earlier_count = scan_positions(margins.clone().take(source).rev(), loss_limit, &mut visit);
        let later_gains = margins.skip(source + 1).map(|(position, margin)| (position, -margin));
        let later_count = scan_positions(later_gains, loss_limit, &mut visit);
        // A lookup costs more as the margins outgrow the caches.
        self.work += ((earlier_count + later_count) * (2 + row.len() / 500) + 50) as f64;
    }

    fn move_item(&mut self, source: usize, destination: usize) {
        let item = self.order[source];
        let row = &self.margins[item as usize];
        let sign = if destination < source { 1.0 } else { -1.0 };
        let mut max_gain = self.max_gains[source];
        let mut position = source;
        while position != destination {
            let next = if destination < source { position - 1 } else { position + 1 };
            let gain = sign * row[self.order[next] as usize];
            self.order[position] = self.order[next];
            self.max_gains[position] = self.max_gains[next] - gain;
            max_gain -= gain;
            position = next;
        }
        self.order[destination] = item;
        self.max_gains[destination] = max_gain;
    }
}

/// Accumulates the `(position, gain)` of passing one item after another, until the losses alone exceed `loss_limit`.
/// Returns the number of positions read.
fn scan_positions(
    gains: impl Iterator<Item = (usize, f64)>,
    loss_limit: f64,
    mut visit: impl FnMut(InsertionMove),
) -> usize {
    let mut total_gain = 0.0;
    let mut total_loss = 0.0;
    let mut count = 0;
    for (position, gain) in gains {
        total_gain += gain;
        total_loss += 0.5 * (gain.abs() - gain);
        count += 1;
        if total_loss > loss_limit {
            break;
        }
        let tolerance = ROUNDING_TOLERANCE * (total_gain + 2.0 * total_loss);
        visit(InsertionMove { position, gain: total_gain, tolerance });
    }
    count
}

/// Checks for cancellation and timeout, once in 256 steps.
fn should_stop(step: usize, run: &Run) -> Result<bool> {
    if step % 256 == 255 { run.check_cancelled().map(|()| run.is_timed_out()) } else { Ok(false) }
}

//! Plackett-Luce: a ballot is a sequence of choices, each from a set of items in proportion to their worths.
//!
//! In a tied group of g, each member counts 1/g as chosen first of the group and 1 - 1/g as chosen last of it. For two
//! items that is half a vote for each order.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use rand::RngExt;

use super::super::linalg::{Gram, LANE_COUNT, Lanes, SetCurvature, SetTree, add_scaled_lanes, multiply_lanes};
use super::{Likelihood, Observations, ScoreProjection, rotate_lanes};
use crate::data::BallotEntry;
use crate::math::vector::{add_scaled, dot};
use crate::sampler::hamiltonian::{DensityPoint, LogDensity};
use crate::{Result, Run, Unranked};

/// The log likelihood is a difference of sums that grow with the counts. Larger totals are scaled down to this one,
/// at which rounding is still negligible, and so is the posterior's width.
const MAX_TOTAL_COUNT: f64 = 1e11;
/// Worths overflow if log worths are further than this from their midrange.
const MAX_LOG_WORTH: f64 = 650.0;

/// A ballot, and how often it was cast.
#[derive(Clone, Copy)]
pub struct WeightedBallot<'a> {
    pub entries: &'a [BallotEntry],
    pub count: f64,
}

struct ChoiceEvent {
    record: u32,
    item: u32,
    set: u32,
    count: f64,
}

/// A node of the tree, and the exclusive or of its items' random keys, which identifies the set.
#[derive(Clone, Copy)]
struct KeyedSet {
    node: u32,
    key: u128,
}

struct SetInterner {
    tree: SetTree,
    item_keys: Vec<u128>,
    nodes: HashMap<u128, u32>,
    ranges: HashMap<Range<u32>, Option<KeyedSet>>,
}

impl SetInterner {
    fn new(item_count: usize) -> Self {
        let mut rng = Run::default().random(0);
        Self {
            tree: SetTree { item_count, unions: vec![] },
            item_keys: Vec::from_fn(item_count, |_| rng.random()),
            nodes: HashMap::default(),
            ranges: HashMap::default(),
        }
    }

    fn unite(&mut self, left: KeyedSet, right: Option<KeyedSet>) -> KeyedSet {
        let Some(right) = right else { return left };
        let key = left.key ^ right.key;
        let node = *self.nodes.entry(key).or_insert_with(|| {
            self.tree.unions.push([left.node, right.node]);
            self.tree.node_count() as u32 - 1
        });
        KeyedSet { node, key }
    }

    fn insert(&mut self, set: Option<KeyedSet>, item: u32) -> KeyedSet {
        self.unite(KeyedSet { node: item, key: self.item_keys[item as usize] }, set)
    }

    /// The items in `range` but not in the sorted `listed`, as a union of the ranges of a segment tree.
    fn build_complement(&mut self, range: Range<u32>, listed: &[u32]) -> Option<KeyedSet> {
        if listed.len() == range.len() {
            return None;
        }
        if range.len() == 1 {
            return Some(self.insert(None, range.start));
        }
        if listed.is_empty()
            && let Some(&set) = self.ranges.get(&range)
        {
            return set;
        }
        let middle = range.start.midpoint(range.end);
        let (lower, upper) = listed.split_at(listed.partition_point(|&item| item < middle));
        let right = self.build_complement(middle..range.end, upper);
        let set = self.build_complement(range.start..middle, lower).map(|left| self.unite(left, right)).or(right);
        if listed.is_empty() {
            self.ranges.insert(range, set);
        }
        set
    }
}

/// The choices that some ballots amount to.
pub struct BallotChoices {
    tree: Arc<SetTree>,
    events: Vec<ChoiceEvent>,
}

impl BallotChoices {
    pub fn new(ballots: &[WeightedBallot], item_count: usize, unranked: Unranked, run: &Run) -> Result<Self> {
        let total_count: f64 = ballots.iter().map(|ballot| ballot.count * ballot.entries.len() as f64).sum();
        let count_scale = (MAX_TOTAL_COUNT / total_count).min(1.0);
        let mut sets = SetInterner::new(item_count);
        let mut events = vec![];
        for (record, ballot) in (0..).zip(ballots) {
            if record % 256 == 0 {
                run.check_cancelled()?;
            }
            let mut add_event = |item: u32, set: KeyedSet, fraction: f64| {
                if set.node != item {
                    events.push(ChoiceEvent {
                        record,
                        item,
                        set: set.node,
                        count: fraction * count_scale * ballot.count,
                    });
                }
            };
            let mut later = None;
            if unranked == Unranked::Below && ballot.entries.len() < item_count {
                let mut listed: Vec<u32> = ballot.entries.iter().map(|entry| entry.item).collect();
                listed.sort_unstable();
                later = sets.build_complement(0..item_count as u32, &listed);
            }
            for group in ballot.entries.chunk_by(|a, b| a.level == b.level).rev() {
                let offered = group.iter().fold(later, |set, entry| Some(sets.insert(set, entry.item)));
                let fraction = 1.0 / group.len() as f64;
                for entry in group {
                    add_event(entry.item, offered.expect("a group has an item"), fraction);
                    if group.len() > 1 {
                        add_event(entry.item, sets.insert(later, entry.item), 1.0 - fraction);
                    }
                }
                later = offered;
            }
        }
        Ok(Self { tree: Arc::new(sets.tree), events })
    }
}

/// The log worths less their midrange.
fn center_log_worths(position: &[f64]) -> Vec<f64> {
    let max = position.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let min = position.iter().copied().fold(f64::INFINITY, f64::min);
    position.iter().map(|log_worth| log_worth - min.midpoint(max)).collect()
}

fn compute_total_worths(tree: &SetTree, centered_log_worths: &[f64]) -> Vec<f64> {
    let worths = centered_log_worths.iter().map(|log_worth| log_worth.clamp(-MAX_LOG_WORTH, MAX_LOG_WORTH).exp());
    tree.compute_totals(worths.collect())
}

impl Observations for BallotChoices {
    fn build_likelihood(&self, record_weight: &dyn Fn(usize) -> f64) -> Arc<dyn Likelihood> {
        let mut win_counts = vec![0.0; self.tree.item_count];
        let mut set_counts = vec![0.0; self.tree.node_count()];
        for event in &self.events {
            let count = event.count * record_weight(event.record as usize);
            win_counts[event.item as usize] += count;
            set_counts[event.set as usize] += count;
        }
        Arc::new(ChoiceLikelihood { tree: self.tree.clone(), win_counts, set_counts })
    }

    fn project_scores(&self, position: &[f64], probes: &[Lanes], visit: &mut dyn FnMut(usize, ScoreProjection)) {
        let totals = compute_total_worths(&self.tree, &center_log_worths(position));
        let sets = SetCurvature::new(self.tree.clone(), &totals, vec![0.0; totals.len()]);
        let means = sets.compute_means(probes);
        let squares: Vec<_> = probes.iter().map(|probe| [dot(probe, probe)]).collect();
        let mean_squares = sets.compute_means(&squares);
        let products: Vec<_> = probes.iter().map(|&probe| multiply_lanes(probe, rotate_lanes(probe))).collect();
        let mean_products = sets.compute_means(&products);
        for events in self.events.chunk_by(|a, b| a.record == b.record) {
            let mut projection = ScoreProjection::default();
            for &ChoiceEvent { item, set, count, .. } in events {
                let mean = means[set as usize];
                add_scaled_lanes(&mut projection.scores, count, probes[item as usize]);
                add_scaled_lanes(&mut projection.scores, -count, mean);
                projection.information += count * (mean_squares[set as usize][0] - dot(&mean, &mean));
                add_scaled_lanes(&mut projection.cross_information, count, mean_products[set as usize]);
                add_scaled_lanes(&mut projection.cross_information, -count, multiply_lanes(mean, rotate_lanes(mean)));
            }
            visit(events[0].record as usize, projection);
        }
    }
}

/// How often each item was chosen, and how often each set was chosen from.
struct ChoiceLikelihood {
    tree: Arc<SetTree>,
    win_counts: Vec<f64>,
    set_counts: Vec<f64>,
}

impl LogDensity for ChoiceLikelihood {
    fn evaluate(&self, position: &[f64], gradient: &mut [f64]) -> f64 {
        let log_worths = center_log_worths(position);
        if !log_worths.iter().all(|log_worth| log_worth.abs() < MAX_LOG_WORTH) {
            return f64::NEG_INFINITY;
        }
        let totals = compute_total_worths(&self.tree, &log_worths);
        let mut log_likelihood = dot(&self.win_counts, &log_worths);
        // For each node, the sum of count / total over the sets that contain it.
        let mut exposures = vec![0.0; totals.len()];
        for (node, [left, right]) in self.tree.nodes().rev() {
            let mut exposure = exposures[node];
            if self.set_counts[node] != 0.0 {
                exposure += self.set_counts[node] / totals[node];
                log_likelihood -= self.set_counts[node] * totals[node].ln();
            }
            exposures[left] += exposure;
            exposures[right] += exposure;
        }
        for (item, gradient) in gradient.iter_mut().enumerate() {
            *gradient = self.win_counts[item] - totals[item] * exposures[item];
        }
        log_likelihood
    }
}

impl Likelihood for ChoiceLikelihood {
    fn compute_curvature(&self, position: &[f64]) -> Arc<Gram> {
        let totals = compute_total_worths(&self.tree, &center_log_worths(position));
        Gram::from_sets(SetCurvature::new(self.tree.clone(), &totals, self.set_counts.clone()))
    }

    /// By central differences.
    fn sum_third_derivatives(&self, position: &[f64], probes: &[Lanes]) -> Vec<f64> {
        const STEP: f64 = 0.1;
        let center = DensityPoint::new(self, position.to_vec());
        let mut sums = vec![0.0; position.len()];
        for (lane, step) in itertools::iproduct!(0..LANE_COUNT, [STEP, -STEP]) {
            let moved = position.iter().zip(probes).map(|(log_worth, probe)| log_worth + step * probe[lane]);
            let mut point = DensityPoint::new(self, moved.collect());
            if point.log_density.is_finite() {
                add_scaled(&mut point.gradient, -1.0, &center.gradient);
                add_scaled(&mut sums, STEP.powi(-2), &point.gradient);
            }
        }
        sums
    }

    fn term_count(&self) -> usize {
        self.tree.unions.len()
    }
}

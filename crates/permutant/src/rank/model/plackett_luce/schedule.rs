//! Who met whom: the connected components, and the weighted graph of opponents on which the prior rests.

use std::borrow::Cow;

use foldhash::HashMap;
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::input::RatingInput;
use super::linalg::compute_tiled_key;
use super::parameters::sort_chronologically;
use crate::Unranked;
use crate::data::Game;

/// Ballots have a graph of opponents only if they list at most this many pairs.
const MAX_BALLOT_PAIR_COUNT: usize = 4_000_000;
/// A schedule depends on the results if the test statistic, a standard normal otherwise, exceeds this.
const MIN_ADAPTIVITY_Z: f64 = 4.0;
/// On such a schedule, only this fraction of each item's games has full weight in the graph.
const EARLY_GAME_FRACTION: f64 = 0.2;
/// The weight of the other games, which keeps the graph's components as they are.
const LATE_GAME_WEIGHT: f64 = 0.005;

/// The groups of items that are connected by comparisons.
pub struct Components {
    /// Each item's component.
    pub labels: Vec<usize>,
    /// The number of items in each component.
    pub sizes: Vec<f64>,
}

impl Components {
    pub fn single(item_count: usize) -> Self {
        Self { labels: vec![0; item_count], sizes: vec![item_count as f64] }
    }

    pub fn from_input(input: &RatingInput) -> Self {
        if input.unranked == Unranked::Below && !input.ballots.is_empty() {
            return Self::single(input.item_count);
        }
        let mut sets = UnionFind::new(input.item_count);
        let ballot_pairs = input.ballots.iter().flat_map(|ballot| ballot.entries.array_windows());
        let game_pairs = input.games.iter().filter(|game| game.count > 0.0).map(|game| [game.first, game.second]);
        for [first, second] in game_pairs.chain(ballot_pairs.map(|pair: &[_; 2]| pair.map(|entry| entry.item))) {
            sets.union(first, second);
        }
        let mut root_labels = vec![None; input.item_count];
        let mut sizes = vec![];
        let assign_label = |root: u32| {
            let label = *root_labels[root as usize].get_or_insert(sizes.len());
            sizes.resize(sizes.len().max(label + 1), 0.0);
            sizes[label] += 1.0;
            label
        };
        Self { labels: sets.into_labeling().into_iter().map(assign_label).collect(), sizes }
    }
}

/// Two items that met, the lower index first, and how often.
#[derive(Clone, Copy)]
pub struct OpponentEdge {
    pub items: [u32; 2],
    pub weight: f64,
    /// Whether each of the two won or tied at least once.
    has_scored: [bool; 2],
}

impl OpponentEdge {
    /// `score` is that of the first of `items`.
    pub fn new(items: [u32; 2], score: f32, weight: f64) -> Self {
        let mut edge = Self { items, weight, has_scored: [score > 0.0, score < 1.0] };
        if items[0] > items[1] {
            edge.items.reverse();
            edge.has_scored.reverse();
        }
        edge
    }

    fn merge(self, other: Self) -> Self {
        let has_scored = [0, 1].map(|side| self.has_scored[side] || other.has_scored[side]);
        Self { weight: self.weight + other.weight, has_scored, ..self }
    }
}

fn merge_edges(edges: impl Iterator<Item = OpponentEdge>) -> Vec<OpponentEdge> {
    let mut merged: HashMap<[u32; 2], OpponentEdge> = HashMap::default();
    for edge in edges.filter(|edge| edge.weight > 0.0 && edge.items[0] != edge.items[1]) {
        merged.entry(edge.items).and_modify(|known| *known = known.merge(edge)).or_insert(edge);
    }
    let mut edges: Vec<_> = merged.into_values().collect();
    edges.par_sort_unstable_by_key(|edge| compute_tiled_key(edge.items));
    edges
}

/// The edges along which the likelihood has no maximum: those between strongly connected components of the graph of
/// wins (Ford 1957). Their weights sum to about 1 for each component.
pub fn find_separating_edges(edges: &[OpponentEdge], item_count: usize) -> Vec<OpponentEdge> {
    let mut graph = DiGraph::<(), ()>::with_capacity(item_count, 2 * edges.len());
    let nodes = Vec::from_fn(item_count, |_| graph.add_node(()));
    for edge in edges {
        for side in (0..2).filter(|&side| edge.has_scored[side]) {
            graph.add_edge(nodes[edge.items[side] as usize], nodes[edge.items[1 - side] as usize], ());
        }
    }
    let mut labels = vec![0; item_count];
    for (label, component) in kosaraju_scc(&graph).into_iter().enumerate() {
        component.into_iter().for_each(|node| labels[node.index()] = label);
    }
    let get_labels = |edge: &OpponentEdge| edge.items.map(|item| labels[item as usize]);
    let separating = edges.iter().filter(|edge| get_labels(edge)[0] != get_labels(edge)[1]);
    let degrees = separating.clone().flat_map(get_labels).counts();
    let reweight = |edge: &OpponentEdge| {
        let [first, second] = get_labels(edge).map(|label| degrees[&label] as f64);
        OpponentEdge { weight: first.min(second).recip(), ..*edge }
    };
    separating.map(reweight).collect()
}

/// The graph of opponents, or `None` where it says nothing, as when every ballot ranks all the items.
pub fn build_opponent_graph(input: &RatingInput) -> Option<Vec<OpponentEdge>> {
    let lengths = || input.ballots.iter().map(|ballot| ballot.entries.len());
    let has_partial_ballots = input.unranked == Unranked::Unseen && lengths().any(|length| length < input.item_count);
    let pair_count: usize = lengths().map(|length| length * length / 2).sum();
    if input.item_count < 3 || input.games.is_empty() && (!has_partial_ballots || pair_count > MAX_BALLOT_PAIR_COUNT) {
        return None;
    }
    let game_edges =
        input.games.iter().map(|game| OpponentEdge::new([game.first, game.second], game.score, game.count));
    let ballot_edges = input.ballots.iter().flat_map(|ballot| {
        let weight = ballot.count / (ballot.entries.len() as f64 - 1.0);
        ballot.entries.iter().array_combinations().map(move |[first, second]| {
            OpponentEdge::new([first.item, second.item], if first.level == second.level { 0.5 } else { 1.0 }, weight)
        })
    });
    Some(merge_edges(game_edges.chain(ballot_edges)))
}

/// If opponents were chosen from this log's results, as in Swiss rounds, the graph of the early games alone. The whole
/// graph would count those results twice. `log_worths` are fitted to all the games.
pub fn build_early_opponent_graph(input: &RatingInput, log_worths: &[f64]) -> Option<Vec<OpponentEdge>> {
    // Totals have no order.
    if input.games.iter().any(|game| game.count > 1.0) {
        return None;
    }
    let mut games: Cow<[Game]> = match input.timeline {
        Some(timeline) => sort_chronologically(&timeline.times).into_iter().map(|index| input.games[index]).collect(),
        None => Cow::Borrowed(&*input.games),
    };
    let mut totals = vec![OpponentTotals::default(); input.item_count];
    for (item, opponent, _) in games.iter().flat_map(list_perspectives) {
        totals[item].add(log_worths[opponent]);
    }
    let statistic = compute_adaptivity_z(&games, log_worths, &totals);
    if statistic.is_nan() || statistic.abs() < MIN_ADAPTIVITY_Z {
        return None;
    }
    if statistic < 0.0 {
        // The log lists the newest game first.
        games.to_mut().reverse();
    }
    let mut early_counts: Vec<f64> = totals.iter().map(|total| EARLY_GAME_FRACTION * total.count).collect();
    let weigh_game = |game: Game| {
        let items = [game.first, game.second];
        let is_early = items.iter().any(|&item| early_counts[item as usize] > 1e-9);
        items.iter().for_each(|&item| early_counts[item as usize] -= 1.0);
        OpponentEdge::new(items, game.score, game.count * if is_early { 1.0 } else { LATE_GAME_WEIGHT })
    };
    Some(merge_edges(games.iter().copied().map(weigh_game)))
}

#[derive(Clone, Copy, Default)]
struct OpponentTotals {
    count: f64,
    log_worth_sum: f64,
}

impl OpponentTotals {
    fn add(&mut self, log_worth: f64) {
        self.count += 1.0;
        self.log_worth_sum += log_worth;
    }
}

/// For each side of a game: the item, its opponent and its score.
fn list_perspectives(game: &Game) -> [(usize, usize, f64); 2] {
    let [first, second] = [game.first, game.second].map(|item| item as usize);
    [(first, second, game.score.into()), (second, first, 1.0 - f64::from(game.score))]
}

/// Tests whether an item's opponents are stronger after an unexpected win than before it. If the order of the games is
/// exchangeable, each term has mean 0.
fn compute_adaptivity_z(games: &[Game], log_worths: &[f64], totals: &[OpponentTotals]) -> f64 {
    let mut earlier = vec![OpponentTotals::default(); totals.len()];
    let mut sum = 0.0;
    let mut squared_sum = 0.0;
    for game in games {
        let mut term = 0.0;
        for (item, opponent, score) in list_perspectives(game) {
            let before = earlier[item];
            earlier[item].add(log_worths[opponent]);
            let later_count = totals[item].count - earlier[item].count;
            if before.count > 0.0 && later_count > 0.0 {
                let later_mean = (totals[item].log_worth_sum - earlier[item].log_worth_sum) / later_count;
                let residual = score - 1.0 / (1.0 + (log_worths[opponent] - log_worths[item]).exp());
                // The inverse standard deviation of the difference between the two means.
                let weight = (before.count * later_count / (before.count + later_count)).sqrt();
                term += weight * residual * (later_mean - before.log_worth_sum / before.count);
            }
        }
        sum += term;
        squared_sum += term * term;
    }
    sum / f64::sqrt(squared_sum)
}

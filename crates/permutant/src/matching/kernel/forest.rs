//! Blocked Gibbs sampling on spanning forests (Hamze and de Freitas, 2004), for sparse blocks whose rows may all stay
//! unmatched.
//!
//! Given the edges outside a spanning forest, the rest is a matching problem on a forest. One pass up and one pass down
//! redraw it exactly, and give its conditional marginals, whose average has far less variance than counts of matchings
//! have (Rao-Blackwellisation). A forest contains no cycle, so swaps are left to the alternating path move.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;
use rand::RngExt;

use super::state::MatchingState;
use crate::matching::belief_propagation::{Beliefs, MAX_WEIGHT};
use crate::matching::block::{Block, NO_INDEX};
use crate::math::csr::CsrMatrix;
use crate::{Random, Run};

const FOREST_COUNT: usize = 4;
/// A block with more edges for each row is far from any forest.
const MAX_MEAN_DEGREE: usize = 32;

/// A vertex of a forest. Vertex `v` is row `v`, or column `v - row count`.
#[derive(Clone, Copy)]
struct ForestNode {
    vertex: u32,
    /// The position of its parent. A root has the sentinel at position 0.
    parent: u32,
    /// The block's edge to its parent.
    edge: u32,
    /// That edge's odds against both its ends staying unmatched.
    odds: f64,
}

struct SpanningForest {
    /// A sentinel, and then the vertices in breadth-first order.
    nodes: Vec<ForestNode>,
    /// The position of each vertex in `nodes`.
    positions: Vec<u32>,
    /// Whether each of the block's edges is conditioned on.
    is_fixed: Vec<bool>,
}

/// The values of one node during an update.
#[derive(Clone, Copy, Default)]
pub struct NodeState {
    /// The total weight of its subtree, over that with the node unmatched. Infinite if a fixed edge covers it.
    total: f64,
    /// The conditional probability that it is not matched to its parent, divided by `total`: that it is unmatched.
    unmatched_probability: f64,
    /// A uniform draw below `total`, from which its children's weights are subtracted. Infinite once it is matched.
    remainder: f64,
}

pub struct ForestGibbsMove {
    forests: Vec<SpanningForest>,
    /// The edge by which each row stays unmatched.
    dummy_edges: Vec<u32>,
}

impl ForestGibbsMove {
    /// `None` unless every row has a column of its own, and a forest can hold `min_variance_fraction` of the edges'
    /// total variance.
    pub fn new(block: &Block, min_variance_fraction: f64) -> Option<Self> {
        let graph = &block.weights;
        let row_count = graph.row_count();
        if block.free_column_count() == 0 || graph.len() > MAX_MEAN_DEGREE * row_count {
            return None;
        }
        let mut degrees = vec![0; graph.column_count];
        graph.columns.iter().for_each(|&column| degrees[column as usize] += 1);
        let get_weight = |edge: usize| graph.values[edge] / block.free_weights[graph.columns[edge] as usize];
        let mut odds = CsrMatrix::with_capacity(graph.column_count, row_count, graph.len());
        let mut dummy_edges = Vec::with_capacity(row_count);
        for row in 0..row_count {
            let dummy = graph.edges(row).rfind(|&edge| degrees[graph.columns[edge] as usize] == 1)?;
            dummy_edges.push(dummy as u32);
            for edge in graph.edges(row) {
                let value = if edge == dummy { 0.0 } else { get_weight(edge) / get_weight(dummy) };
                odds.push(graph.columns[edge], Some(value).filter(|&value| value < MAX_WEIGHT)?);
            }
            odds.end_row();
        }
        let mut beliefs = Beliefs::new(&odds);
        (0..50).for_each(|_| beliefs.update(&odds, &odds.values));
        let variances = beliefs.probabilities.iter().map(|p| p * (1.0 - p).max(0.0)).collect_vec();
        let max_fixed_variance = (1.0 - min_variance_fraction) * variances.iter().sum::<f64>();
        let rng = &mut Run::default().random(0);
        let build_forest = |_| {
            let forest = SpanningForest::new(&odds, &dummy_edges, &variances, rng);
            let fixed_variances =
                variances.iter().zip(&forest.is_fixed).map(|(variance, &is_fixed)| variance * f64::from(is_fixed));
            (fixed_variances.sum::<f64>() <= max_fixed_variance).then_some(forest)
        };
        Some(Self { forests: (0..FOREST_COUNT).map(build_forest).collect::<Option<_>>()?, dummy_edges })
    }

    /// Redraws the edges of one of the forests, and calls `add_marginal(edge, probability)` with the conditional
    /// probability of each edge that has any.
    #[inline]
    pub fn update(
        &self,
        forest_index: usize,
        block: &Block,
        state: &mut MatchingState,
        scratch: &mut Vec<NodeState>,
        rng: &mut Random,
        mut add_marginal: impl FnMut(u32, f64),
    ) {
        let SpanningForest { nodes, positions, is_fixed } = &self.forests[forest_index % FOREST_COUNT];
        let columns = &block.weights.columns;
        let row_count = self.dummy_edges.len();
        scratch.clear();
        scratch.resize(nodes.len(), NodeState { total: 1.0, unmatched_probability: 0.0, remainder: f64::INFINITY });
        for (row, edge) in state.edges.iter_mut().enumerate() {
            if is_fixed[*edge as usize] {
                scratch[positions[row] as usize].total = f64::INFINITY;
                scratch[positions[row_count + columns[*edge as usize] as usize] as usize].total = f64::INFINITY;
                add_marginal(*edge, 1.0);
            } else {
                *edge = self.dummy_edges[row];
            }
        }
        for (position, node) in nodes.iter().enumerate().skip(1).rev() {
            scratch[node.parent as usize].total += node.odds / scratch[position].total;
        }
        for (position, node) in nodes.iter().enumerate().skip(1) {
            let total = scratch[position].total;
            let inverse_total = total.recip();
            let weight = node.odds * inverse_total;
            let parent = &mut scratch[node.parent as usize];
            let probability = weight * parent.unmatched_probability;
            parent.remainder -= weight;
            let mut remainder = (1.0 - rng.random::<f64>()) * total;
            if parent.remainder <= 0.0 {
                parent.remainder = f64::INFINITY;
                remainder = f64::INFINITY;
                state.edges[node.vertex.min(nodes[node.parent as usize].vertex) as usize] = node.edge;
            }
            scratch[position] =
                NodeState { total, unmatched_probability: (1.0 - probability).max(0.0) * inverse_total, remainder };
            add_marginal(node.edge, probability);
        }
        state.matched_rows.fill(NO_INDEX);
        for (row, &edge) in state.edges.iter().enumerate() {
            state.matched_rows[columns[edge as usize] as usize] = row as u32;
            add_marginal(self.dummy_edges[row], scratch[positions[row] as usize].unmatched_probability);
        }
        state.accepted_edges.copy_from_slice(&state.edges);
    }
}

impl SpanningForest {
    /// Kruskal's maximum spanning forest under randomly perturbed `variances`.
    fn new(odds: &CsrMatrix, dummy_edges: &[u32], variances: &[f64], rng: &mut Random) -> Self {
        let row_count = odds.row_count() as u32;
        let vertex_count = odds.row_count() + odds.column_count;
        let real_edges = (0..).zip(odds.entries()).filter(|&(edge, (row, ..))| edge != dummy_edges[row as usize]);
        let mut edges = real_edges
            .map(|(edge, (row, column, _))| {
                ((variances[edge as usize] * rng.random_range(0.5..1.0)) as f32, edge, [row, row_count + column])
            })
            .collect_vec();
        edges.sort_unstable_by_key(|&(key, edge, _)| (!key.to_bits(), edge));
        let mut components = UnionFind::<u32>::new(vertex_count);
        let mut is_fixed = vec![false; odds.len()];
        edges.iter().for_each(|&(_, edge, [a, b])| is_fixed[edge as usize] = !components.union(a, b));
        let tree_edges = edges.iter().filter(|&&(_, edge, _)| !is_fixed[edge as usize]);
        let arcs = tree_edges.flat_map(|&(_, edge, [a, b])| [(a, b, f64::from(edge)), (b, a, f64::from(edge))]);
        let adjacency = CsrMatrix::from_entries(vertex_count, vertex_count, arcs);

        let create_root = |vertex| ForestNode { vertex, parent: 0, edge: 0, odds: 0.0 };
        let mut nodes = vec![create_root(NO_INDEX)];
        let mut positions = vec![NO_INDEX; vertex_count];
        for row in 0..row_count {
            let mut position = nodes.len();
            nodes.extend((positions[row as usize] == NO_INDEX).then(|| create_root(row)));
            while let Some(&ForestNode { vertex, .. }) = nodes.get(position) {
                positions[vertex as usize] = position as u32;
                let children =
                    adjacency.row(vertex as usize).filter(|&(child, _)| positions[child as usize] == NO_INDEX);
                nodes.extend(children.map(|(vertex, edge)| ForestNode {
                    vertex,
                    parent: position as u32,
                    edge: edge as u32,
                    odds: odds.values[edge as usize],
                }));
                position += 1;
            }
        }
        Self { nodes, positions, is_fixed }
    }
}

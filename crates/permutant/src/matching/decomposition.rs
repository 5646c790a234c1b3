//! The Dulmage-Mendelsohn (1958) decomposition of a canonical problem into independent blocks.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;

use super::block::{Block, NO_INDEX, gather};
use super::problem::CanonicalProblem;
use crate::math::csr::CsrMatrix;

/// The canonical rows and columns of a block.
#[derive(Default)]
struct BlockMembers {
    rows: Vec<u32>,
    columns: Vec<u32>,
}

impl CanonicalProblem<'_> {
    /// The whole problem as one block, with the same row and column indices.
    pub fn to_single_block(&self) -> Block {
        let members = BlockMembers {
            rows: (0..self.log_weights.row_count() as u32).collect(),
            columns: (0..self.log_weights.column_count as u32).collect(),
        };
        self.extract_block(&self.scale_weights(), members, |column| column)
    }

    /// The blocks that have more than one matching. Every other row keeps its MAP column.
    pub fn split_into_blocks(&self) -> Vec<Block> {
        self.split_subgraph(|_| true)
    }

    /// The blocks of the subgraph whose edges satisfy `is_retained`, as every MAP edge must.
    pub fn split_subgraph(&self, is_retained: impl Fn(usize) -> bool) -> Vec<Block> {
        let graph = &*self.log_weights;
        let mut weights = self.scale_weights();
        weights.iter_mut().enumerate().filter(|(edge, _)| !is_retained(*edge)).for_each(|(_, weight)| *weight = 0.0);
        self.remove_inadmissible_edges(&mut weights);

        let mut components = UnionFind::<u32>::new(graph.column_count);
        for (row, map_column) in self.map_columns().enumerate() {
            for edge in graph.edges(row).filter(|&edge| weights[edge] > 0.0) {
                components.union(map_column, graph.columns[edge]);
            }
        }
        let roots = components.into_labeling();
        // Only a component with a second column becomes a block.
        let mut block_indices = vec![NO_INDEX; graph.column_count];
        let mut blocks = Vec::new();
        for (_, &root) in (0..).zip(&roots).filter(|(column, root)| column != *root) {
            if block_indices[root as usize] == NO_INDEX {
                block_indices[root as usize] = blocks.len() as u32;
                blocks.push(BlockMembers::default());
            }
        }
        let get_block_index = |column: u32| block_indices[roots[column as usize] as usize] as usize;
        let mut local_indices = vec![NO_INDEX; graph.column_count];
        for column in 0..graph.column_count as u32 {
            if let Some(members) = blocks.get_mut(get_block_index(column)) {
                local_indices[column as usize] = members.columns.len() as u32;
                members.columns.push(column);
            }
        }
        for (row, map_column) in (0..).zip(self.map_columns()) {
            if let Some(members) = blocks.get_mut(get_block_index(map_column)) {
                members.rows.push(row);
            }
        }
        let extract = |members| self.extract_block(&weights, members, |column| local_indices[column as usize]);
        blocks.into_iter().map(extract).collect()
    }

    fn extract_block(&self, scaled_weights: &[f64], members: BlockMembers, to_local: impl Fn(u32) -> u32) -> Block {
        let BlockMembers { rows, columns } = members;
        let graph = &*self.log_weights;
        let edge_capacity = rows.iter().map(|&row| graph.edges(row as usize).len()).sum();
        let mut weights = CsrMatrix::with_capacity(columns.len(), rows.len(), edge_capacity);
        let mut edges = Vec::with_capacity(edge_capacity);
        for &row in &rows {
            for edge in graph.edges(row as usize).filter(|&edge| scaled_weights[edge] > 0.0) {
                weights.push(to_local(graph.columns[edge]), scaled_weights[edge]);
                edges.push(edge as u32);
            }
            weights.end_row();
        }
        let log_scales = gather(&self.column_potentials, &columns);
        let to_free_weight = |&potential: &f64| if rows.len() < columns.len() { exp_or_zero(potential) } else { 0.0 };
        Block {
            weights,
            free_weights: log_scales.iter().map(to_free_weight).collect(),
            log_scales,
            rows,
            columns,
            edges,
        }
    }

    /// The weight of each edge under the dual potentials: at most 1, and 1 in the MAP matching.
    fn scale_weights(&self) -> Vec<f64> {
        let graph = &*self.log_weights;
        let add_potential = |edge: usize| graph.values[edge] + self.column_potentials[graph.columns[edge] as usize];
        let mut weights = Vec::with_capacity(graph.len());
        for (row, &map_edge) in self.map_edges.iter().enumerate() {
            let row_max = add_potential(map_edge as usize);
            weights.extend(graph.edges(row).map(|edge| exp_or_zero(add_potential(edge) - row_max)));
        }
        weights
    }

    /// Zeroes the edges that lie in no matching: those on no alternating cycle of the MAP matching.
    fn remove_inadmissible_edges(&self, weights: &mut [f64]) {
        let graph = &*self.log_weights;
        let is_dummy =
            |edge: usize| graph.columns[edge] as usize >= self.orientation.real_column_count && weights[edge] > 0.0;
        let are_rows_optional = (0..graph.row_count()).all(|row| is_dummy(graph.edges(row).end - 1));
        if are_rows_optional || weights.len() == graph.row_count() * graph.column_count && !weights.contains(&0.0) {
            return;
        }
        // An arc leads from a column to each column that its row could move to. One hub stands for all padding rows.
        let hub = NodeIndex::new(graph.column_count);
        let node_count = graph.column_count + 1;
        let mut arcs = DiGraph::<(), ()>::with_capacity(node_count, graph.len() + 2 * graph.column_count);
        (0..node_count).for_each(|_| _ = arcs.add_node(()));
        let mut is_matched = vec![false; graph.column_count];
        for (row, map_column) in self.map_columns().enumerate() {
            is_matched[map_column as usize] = true;
            for edge in graph.edges(row).filter(|&edge| weights[edge] > 0.0) {
                arcs.add_edge(map_column.into(), graph.columns[edge].into(), ());
            }
        }
        for (column, &potential) in self.column_potentials.iter().enumerate() {
            if !is_matched[column] {
                arcs.add_edge(NodeIndex::new(column), hub, ());
            }
            if exp_or_zero(potential) > 0.0 {
                arcs.add_edge(hub, NodeIndex::new(column), ());
            }
        }
        let mut components = vec![0; node_count];
        for (component, nodes) in petgraph::algo::kosaraju_scc(&arcs).into_iter().enumerate() {
            nodes.into_iter().for_each(|node| components[node.index()] = component);
        }
        for (row, map_column) in self.map_columns().enumerate() {
            for edge in graph.edges(row) {
                if components[graph.columns[edge] as usize] != components[map_column as usize] {
                    weights[edge] = 0.0;
                }
            }
        }
    }
}

/// `exp`, flushed to 0 where products with the result would be subnormal, and therefore slow.
fn exp_or_zero(log_weight: f64) -> f64 {
    if log_weight > -650.0 { log_weight.exp() } else { 0.0 }
}

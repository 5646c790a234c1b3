//! Heuristic elimination orders for the rows and columns of a block. None suits every graph, so each is tried.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;

use crate::matching::block::{Block, NO_INDEX};

/// The maximum number of vertices in the scope of a message.
pub const MAX_WIDTH: usize = 26;

/// A block as a bipartite graph. Its vertices are the rows, followed by the columns that constrain them.
pub struct BlockGraph<'a> {
    pub block: &'a Block,
    /// The vertex of each column. A column with one edge and a free weight of 1 needs none.
    pub column_vertices: Vec<u32>,
    pub vertex_count: usize,
}

impl<'a> BlockGraph<'a> {
    pub fn new(block: &'a Block) -> Self {
        // Each entry holds its column's degree until it is replaced.
        let mut column_vertices = vec![0; block.columns.len()];
        block.weights.columns.iter().for_each(|&column| column_vertices[column as usize] += 1);
        let mut vertex_count = block.rows.len();
        for (entry, &free_weight) in column_vertices.iter_mut().zip(&block.free_weights) {
            let needs_vertex = *entry > 1 || free_weight != 1.0;
            *entry = if needs_vertex { vertex_count as u32 } else { NO_INDEX };
            vertex_count += usize::from(needs_vertex);
        }
        Self { block, column_vertices, vertex_count }
    }

    pub fn column_vertex_count(&self) -> usize {
        self.vertex_count - self.block.rows.len()
    }

    /// Whether every row is adjacent to every column vertex.
    pub fn is_complete(&self) -> bool {
        let pendant_count = self.block.columns.len() - self.column_vertex_count();
        self.block.weights.len() - pendant_count >= self.block.rows.len() * self.column_vertex_count()
    }

    /// The larger side and then the smaller: the best order for a dense block.
    pub fn order_by_side(&self) -> Vec<u32> {
        let mut order: Vec<u32> = (0..self.vertex_count as u32).collect();
        if self.block.rows.len() < self.column_vertex_count() {
            order.reverse();
        }
        order
    }

    /// The neighbours of each vertex, unless there are more edges than a graph of [`MAX_WIDTH`] can have.
    pub fn build_adjacency_lists(&self) -> Option<Vec<Vec<u32>>> {
        if self.block.weights.len() > MAX_WIDTH * self.vertex_count + self.block.columns.len() {
            return None;
        }
        let mut adjacency = vec![Vec::new(); self.vertex_count];
        for (row, column, _) in self.block.weights.entries() {
            let vertex = self.column_vertices[column as usize];
            if vertex != NO_INDEX {
                adjacency[row as usize].push(vertex);
                adjacency[vertex as usize].push(row);
            }
        }
        Some(adjacency)
    }
}

/// Reverse breadth-first order from a peripheral vertex of a connected graph (Cuthill and McKee, 1969; George, 1971):
/// the best order for a banded block.
pub fn order_by_reverse_cuthill_mckee(adjacency: &[Vec<u32>]) -> Vec<u32> {
    let search_from = |root: u32| {
        let mut order = vec![root];
        let mut is_visited = vec![false; adjacency.len()];
        is_visited[root as usize] = true;
        for index in 0..adjacency.len() {
            let visit = |&&vertex: &&u32| !std::mem::replace(&mut is_visited[vertex as usize], true);
            order.extend(adjacency[order[index] as usize].iter().filter(visit));
        }
        order.reverse();
        order
    };
    search_from(search_from(0)[0])
}

/// The greedy minimum fill-in order (Rose, 1972): the best for a tree-like block. `None` if it exceeds [`MAX_WIDTH`].
pub fn order_by_min_fill(adjacency: &[Vec<u32>]) -> Option<Vec<u32>> {
    let vertex_count = adjacency.len();
    let mut adjacency: Vec<HashSet<u32>> = adjacency.iter().map(|list| list.iter().copied().collect()).collect();
    // The number of edges among each vertex's neighbours. A bipartite graph starts with none.
    let mut triangle_counts = vec![0; vertex_count];
    let get_key = |adjacency: &[HashSet<u32>], triangle_counts: &[usize], vertex: u32| {
        let degree = adjacency[vertex as usize].len();
        let fill_in = degree * degree.saturating_sub(1) / 2 - triangle_counts[vertex as usize];
        (degree <= MAX_WIDTH).then_some(Reverse((fill_in as u32, degree as u32, vertex)))
    };
    let mut queue: BinaryHeap<_> =
        (0..vertex_count as u32).filter_map(|vertex| get_key(&adjacency, &triangle_counts, vertex)).collect();
    let mut order = Vec::with_capacity(vertex_count);
    let mut is_eliminated = vec![false; vertex_count];
    let mut neighbors = Vec::new();
    let mut changed = Vec::new();
    while let Some(key @ Reverse((.., vertex))) = queue.pop() {
        if is_eliminated[vertex as usize] || get_key(&adjacency, &triangle_counts, vertex) != Some(key) {
            continue;
        }
        is_eliminated[vertex as usize] = true;
        order.push(vertex);
        neighbors.clear();
        neighbors.extend(&adjacency[vertex as usize]);
        for (index, &a) in neighbors.iter().enumerate() {
            for &b in &neighbors[..index] {
                if !adjacency[a as usize].contains(&b) {
                    let first_common = changed.len();
                    changed.extend(adjacency[a as usize].intersection(&adjacency[b as usize]));
                    changed[first_common..].iter().for_each(|&common: &u32| triangle_counts[common as usize] += 1);
                    for (source, target) in [(a, b), (b, a)] {
                        triangle_counts[source as usize] += changed.len() - first_common;
                        adjacency[source as usize].insert(target);
                    }
                }
            }
        }
        for &neighbor in &neighbors {
            adjacency[neighbor as usize].remove(&vertex);
            triangle_counts[neighbor as usize] -= neighbors.len() - 1;
        }
        changed.extend(&neighbors);
        changed.sort_unstable();
        changed.dedup();
        let remaining = changed.drain(..).filter(|&other| other != vertex);
        queue.extend(remaining.filter_map(|other| get_key(&adjacency, &triangle_counts, other)));
    }
    (order.len() == vertex_count).then_some(order)
}

//! Exact k-nearest-neighbour search: by a k-d tree in few dimensions, and by matrix products in many.
//!
//! The tree is our own because the dimension is known only at run time, and the libraries fix it at compile time.

use std::sync::atomic::{AtomicUsize, Ordering};

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use itertools::Itertools;
use rayon::prelude::*;

use super::vectors::{VectorTable, check_comparison_time};
use crate::math::vector::dot;
use crate::{Result, Run};

/// In more dimensions, a k-d tree visits most of its leaves.
const MAX_TREE_DIMENSION: usize = 12;
const LEAF_LENGTH: usize = 16;
/// The number of queries in one parallel task.
const BATCH_LENGTH: usize = 128;
/// The number of references in one matrix product, which then fits in the cache.
const TILE_LENGTH: usize = 512;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Neighbor {
    pub index: u32,
    pub squared_distance: f64,
}

/// The nearest neighbours so far, in increasing order of distance.
struct NearestList {
    neighbors: Vec<Neighbor>,
    capacity: usize,
    /// The squared distance that a new neighbour must beat.
    threshold: f64,
}

impl NearestList {
    fn new(capacity: usize) -> Self {
        Self { neighbors: Vec::with_capacity(capacity), capacity, threshold: f64::INFINITY }
    }

    #[inline]
    fn insert(&mut self, index: u32, squared_distance: f64) {
        if squared_distance >= self.threshold {
            return;
        }
        let neighbor = Neighbor { index, squared_distance };
        if self.neighbors.len() < self.capacity {
            self.neighbors.push(neighbor);
        }
        let mut position = self.neighbors.len() - 1;
        while position > 0 && self.neighbors[position - 1].squared_distance > squared_distance {
            self.neighbors[position] = self.neighbors[position - 1];
            position -= 1;
        }
        self.neighbors[position] = neighbor;
        if self.neighbors.len() == self.capacity {
            self.threshold = self.neighbors[self.capacity - 1].squared_distance;
        }
    }
}

/// A table of references, prepared for queries.
pub(super) struct NeighborIndex {
    /// In the order of the tree, or centred for matrix products.
    references: VectorTable,
    structure: IndexStructure,
}

enum IndexStructure {
    /// A k-d tree (Bentley, 1975). Node `k` splits its range in half, and has the children `2k` and `2k + 1`.
    Tree { indices: Vec<u32>, splits: Vec<(usize, f64)> },
    /// `|a - b|² = |a|² + |b|² - 2 a·b`, with the first reference as the origin to limit cancellation.
    Products { origin: Vec<f64>, squared_norms: Vec<f64> },
}

impl NeighborIndex {
    pub fn new(references: &VectorTable) -> Self {
        if references.dimension > MAX_TREE_DIMENSION && references.len() > 0 {
            let origin = references.get(0).to_vec();
            let references = references.map(|axis, value| value - origin[axis]);
            let squared_norms = references.iter().map(|vector| dot(vector, vector)).collect();
            return Self { references, structure: IndexStructure::Products { origin, squared_norms } };
        }
        let mut keyed_indices = (0..references.len() as u32).map(|index| (0.0, index)).collect_vec();
        let mut splits = vec![(0, 0.0); references.len().div_ceil(LEAF_LENGTH).next_power_of_two()];
        split_node(references, 1, &mut keyed_indices, &mut splits);
        let indices = keyed_indices.into_iter().map(|(_, index)| index).collect_vec();
        let values = indices.iter().flat_map(|&index| references.get(index as usize)).copied().collect();
        Self {
            references: VectorTable { dimension: references.dimension, values },
            structure: IndexStructure::Tree { indices, splits },
        }
    }

    /// The result of `summarize(query index, neighbours)` for each query, given its `count` nearest references, nearest
    /// first.
    pub fn map_nearest<T: Send>(
        &self,
        queries: &VectorTable,
        count: usize,
        summarize: impl Fn(usize, &[Neighbor]) -> T + Sync,
        run: &Run,
    ) -> Result<Vec<T>> {
        let done_count = AtomicUsize::new(0);
        let search_batch = |(batch_index, batch): (usize, &[f64])| {
            let done_count = done_count.fetch_add(BATCH_LENGTH, Ordering::Relaxed);
            if done_count >= 8 * BATCH_LENGTH {
                check_comparison_time(run, done_count as f64 / queries.len() as f64)?;
            }
            let lists = (batch_index * BATCH_LENGTH..).zip(self.search(batch, count.min(self.references.len())));
            Ok(lists.map(|(query, list)| summarize(query, &list.neighbors)).collect_vec())
        };
        let batches = queries.values.par_chunks(BATCH_LENGTH * queries.dimension).enumerate().map(search_batch);
        Ok(batches.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn search(&self, queries: &[f64], count: usize) -> Vec<NearestList> {
        let dimension = self.references.dimension;
        let mut lists = Vec::from_fn(queries.len() / dimension, |_| NearestList::new(count));
        match &self.structure {
            IndexStructure::Tree { indices, splits } => {
                for (query, list) in queries.chunks_exact(dimension).zip(&mut lists) {
                    search_node(query, 1, &self.references.values, indices, splits, list);
                }
            }
            IndexStructure::Products { origin, squared_norms } => {
                let centered =
                    queries.iter().zip(origin.iter().cycle()).map(|(value, origin)| value - origin).collect_vec();
                let queries = MatRef::from_column_major_slice(&centered, dimension, lists.len());
                let mut products = Mat::zeros(TILE_LENGTH.min(squared_norms.len()), lists.len());
                for (start, tile) in
                    (0..).step_by(TILE_LENGTH).zip(self.references.values.chunks(TILE_LENGTH * dimension))
                {
                    let tile = MatRef::from_row_major_slice(tile, tile.len() / dimension, dimension);
                    matmul(
                        products.as_mut().subrows_mut(0, tile.nrows()),
                        Accum::Replace,
                        tile,
                        queries,
                        -2.0,
                        Par::Seq,
                    );
                    for (index, (query, list)) in centered.chunks_exact(dimension).zip(&mut lists).enumerate() {
                        let query_norm = dot(query, query);
                        let terms = products.col_as_slice(index).iter().zip(&squared_norms[start..]);
                        for (reference, (product, norm)) in (start as u32..).zip(terms) {
                            list.insert(reference, (product + norm + query_norm).max(0.0));
                        }
                    }
                }
            }
        }
        lists
    }
}

/// Splits `entries` at the median of their widest axis, recursively. Each entry is a scratch key and an index.
fn split_node(references: &VectorTable, node: usize, entries: &mut [(f64, u32)], splits: &mut [(usize, f64)]) {
    if entries.len() <= LEAF_LENGTH {
        return;
    }
    let estimate_extent = |axis: usize| {
        let sample = entries.iter().step_by(entries.len().div_ceil(32));
        let values = sample.map(|&(_, index)| references.get(index as usize)[axis]);
        values.minmax().into_option().map_or(0.0, |(min, max)| max - min)
    };
    let axis = (0..references.dimension).map(estimate_extent).position_max_by(f64::total_cmp).unwrap_or_default();
    entries.iter_mut().for_each(|(key, index)| *key = references.get(*index as usize)[axis]);
    let middle = entries.len() / 2;
    splits[node] = (axis, entries.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0)).1.0);
    let (lower, upper) = entries.split_at_mut(middle);
    split_node(references, 2 * node, lower, splits);
    split_node(references, 2 * node + 1, upper, splits);
}

/// Searches the subtree of `node`, whose references have these `values` and `indices`.
fn search_node(
    query: &[f64],
    node: usize,
    values: &[f64],
    indices: &[u32],
    splits: &[(usize, f64)],
    list: &mut NearestList,
) {
    if indices.len() <= LEAF_LENGTH {
        for (reference, &index) in values.chunks_exact(query.len()).zip(indices) {
            list.insert(index, reference.iter().zip(query).map(|(a, b)| (a - b) * (a - b)).sum());
        }
        return;
    }
    let (axis, median) = splits[node];
    let offset = query[axis] - median;
    let value_halves: [_; 2] = values.split_at(indices.len() / 2 * query.len()).into();
    let index_halves: [_; 2] = indices.split_at(indices.len() / 2).into();
    let near = usize::from(offset >= 0.0);
    search_node(query, 2 * node + near, value_halves[near], index_halves[near], splits, list);
    if offset * offset < list.threshold {
        search_node(query, 2 * node + 1 - near, value_halves[1 - near], index_halves[1 - near], splits, list);
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn both_indices_match_brute_force() {
        let run = Run::default();
        let rng = &mut run.random(0);
        for (dimension, reference_count) in itertools::iproduct!([1, 2, 5, 20], [0, 3, 17, 700]) {
            // Integer coordinates produce duplicates and ties.
            let [queries, references] = [150, reference_count].map(|count| {
                let values = Vec::from_fn(count * dimension, |_| f64::from(rng.random_range(0..12)));
                VectorTable::new(values, dimension).unwrap()
            });
            let check_query = |query: usize, neighbors: &[Neighbor]| {
                let get_distance = |vector: &[f64]| -> f64 {
                    vector.iter().zip(queries.get(query)).map(|(a, b)| (a - b).powi(2)).sum()
                };
                let expected = references.iter().map(get_distance).sorted_by(f64::total_cmp).take(7);
                neighbors.iter().map(|neighbor| neighbor.squared_distance).eq(expected)
                    && neighbors.iter().all(|neighbor| {
                        get_distance(references.get(neighbor.index as usize)) == neighbor.squared_distance
                    })
            };
            let results = NeighborIndex::new(&references).map_nearest(&queries, 7, check_query, &run).unwrap();
            assert_eq!(results, [true; 150], "{dimension} dimensions, {reference_count} references");
        }
    }
}

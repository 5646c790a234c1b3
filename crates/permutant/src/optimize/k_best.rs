//! The k best assignments, by Murty's (1968) partitioning.
//!
//! Each subproblem is one shortest-path search from its parent's dual potentials (Miller, Stone and Cox, 1997), and is
//! searched only once its lower bound reaches the front of the queue. An assignment that costs at most `Δ` above the
//! optimum uses only edges whose reduced cost is at most `Δ`, so the search runs on those, and `Δ` grows until there
//! are enough assignments.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use crate::math::csr::CsrMatrix;
use crate::{Error, Result, Run};

const NO_INDEX: u32 = u32::MAX;
/// The limit on rows and columns, summed over the assignments held: about 1.5 GB.
const MAX_ENTRY_COUNT: usize = 50_000_000;

/// The edges of each of the `count` heaviest assignments of all rows of `weights`, heaviest first, or of all if there
/// are fewer. `best_edges` is the optimum, and `column_potentials` are its duals for the negated weights.
pub(crate) fn find_k_best(
    weights: &CsrMatrix,
    best_edges: &[u32],
    column_potentials: &[f64],
    count: usize,
    run: &Run,
) -> Result<Vec<Vec<u32>>> {
    let get_cost = |edge: usize| -weights.values[edge] - column_potentials[weights.columns[edge] as usize];
    let mut reduced_costs = Vec::with_capacity(weights.len());
    for (row, &best_edge) in best_edges.iter().enumerate() {
        reduced_costs.extend(weights.edges(row).map(|edge| get_cost(edge) - get_cost(best_edge as usize)));
    }
    let mut positive_costs = reduced_costs.iter().copied().filter(|&cost| cost > 1e-12).collect_vec();
    let mut rank = count.min(best_edges.len());
    loop {
        let max_excess = match rank < positive_costs.len() {
            true => *positive_costs.select_nth_unstable_by(rank, f64::total_cmp).1,
            false => f64::INFINITY,
        };
        let mut costs = CsrMatrix::with_capacity(weights.column_count, best_edges.len(), 0);
        let mut original_edges = Vec::new();
        let mut root_edges = Vec::with_capacity(best_edges.len());
        for (row, &best_edge) in best_edges.iter().enumerate() {
            for edge in weights.edges(row).filter(|&edge| reduced_costs[edge] <= max_excess) {
                root_edges.extend((edge == best_edge as usize).then_some(costs.len() as u32));
                original_edges.push(edge as u32);
                costs.push(weights.columns[edge], -weights.values[edge]);
            }
            costs.end_row();
        }
        let solutions = MurtySearch::new(&costs, max_excess).enumerate(root_edges, column_potentials, count, run)?;
        if solutions.len() == count || max_excess.is_infinite() {
            let to_original = |node: MurtyNode| node.edges.iter().map(|&edge| original_edges[edge as usize]).collect();
            return Ok(solutions.into_iter().map(to_original).collect());
        }
        rank += rank / 2 + 1;
    }
}

/// The optimum of a subproblem, with the partition of the subproblem's other assignments.
struct MurtyNode {
    /// The cost above the overall optimum.
    excess: f64,
    edges: Vec<u32>,
    matched_rows: Vec<u32>,
    column_potentials: Vec<f64>,
    forbidden_edges: Vec<u32>,
    /// A row and a lower bound on the extra cost of moving it, in increasing order of bound. Child `k` forbids the edge
    /// of row `k` in this list, and may move only the rows up to it.
    children: Vec<(u32, f64)>,
    /// The index of each row in `children`, or `NO_INDEX` if it is fixed.
    child_indices: Vec<u32>,
}

/// A child in the queue. The bits of a non-negative float sort as it does.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct QueuedChild {
    excess_bits: u64,
    is_lower_bound: bool,
    parent: usize,
    child: usize,
}

struct MurtySearch<'a> {
    costs: &'a CsrMatrix,
    max_excess: f64,
    /// The connected component of each column, and in each row of `component_columns`, the columns of one component.
    components: Vec<u32>,
    component_columns: CsrMatrix,
    distances: Vec<f64>,
    /// The row and edge that reach each column. A row of `NO_INDEX` means that the path frees the column.
    predecessors: Vec<(u32, u32)>,
    reached_columns: Vec<u32>,
    queue: BinaryHeap<Reverse<(u64, u32)>>,
    /// The first free column that the last search settled.
    free_column: Option<u32>,
}

impl<'a> MurtySearch<'a> {
    fn new(costs: &'a CsrMatrix, max_excess: f64) -> Self {
        let column_count = costs.column_count;
        let mut components = UnionFind::<u32>::new(column_count);
        for row in 0..costs.row_count() {
            costs.columns[costs.edges(row)].array_windows().for_each(|&[a, b]| _ = components.union(a, b));
        }
        let components = components.into_labeling();
        let memberships = components.iter().zip(0..).map(|(&component, column)| (component, column, 0.0));
        Self {
            costs,
            max_excess,
            component_columns: CsrMatrix::from_entries(column_count, column_count, memberships),
            components,
            distances: vec![f64::INFINITY; column_count],
            predecessors: vec![(NO_INDEX, NO_INDEX); column_count],
            reached_columns: Vec::new(),
            queue: BinaryHeap::new(),
            free_column: None,
        }
    }

    /// Up to `count` assignments within `max_excess`, cheapest first.
    fn enumerate(&mut self, edges: Vec<u32>, potentials: &[f64], count: usize, run: &Run) -> Result<Vec<MurtyNode>> {
        let max_count = MAX_ENTRY_COUNT / (edges.len() + potentials.len() + 16);
        let mut matched_rows = vec![NO_INDEX; potentials.len()];
        (0..).zip(&edges).for_each(|(row, &edge)| matched_rows[self.costs.columns[edge as usize] as usize] = row);
        let mut root = MurtyNode {
            excess: 0.0,
            children: (0..edges.len() as u32).map(|row| (row, 0.0)).collect(),
            child_indices: Vec::new(),
            edges,
            matched_rows,
            column_potentials: potentials.to_vec(),
            forbidden_edges: Vec::new(),
        };
        self.partition(&mut root);
        let queue_child = |nodes: &[MurtyNode], parent: usize, child: usize| {
            let excess = nodes[parent].excess + nodes[parent].children.get(child)?.1;
            Some(Reverse(QueuedChild { excess_bits: excess.to_bits(), is_lower_bound: true, parent, child }))
        };
        let mut nodes = vec![root];
        let mut queue = BinaryHeap::from_iter(queue_child(&nodes, 0, 0));
        while nodes.len() < count
            && let Some(Reverse(QueuedChild { is_lower_bound, parent, child, .. })) = queue.pop()
        {
            let path_length = self.find_shortest_path(&nodes[parent], child);
            if is_lower_bound {
                let excess_bits = path_length.map(|length| (nodes[parent].excess + length).to_bits());
                let entry =
                    excess_bits.map(|excess_bits| QueuedChild { excess_bits, is_lower_bound: false, parent, child });
                queue.extend(entry.map(Reverse).into_iter().chain(queue_child(&nodes, parent, child + 1)));
                continue;
            }
            run.check_cancelled()?;
            if nodes.len() >= max_count || run.is_timed_out() {
                let limit = if run.is_timed_out() { "`--time-limit`" } else { "the memory limit" };
                return Err(Error::TooLarge(format!(
                    "`--best {count}` exceeds {limit} after {} matchings",
                    nodes.len()
                )));
            }
            nodes.push(self.augment(&nodes[parent], child, path_length.expect("the same search succeeded before")));
            queue.extend(queue_child(&nodes, nodes.len() - 1, 0));
        }
        Ok(nodes)
    }

    /// The allowed edges of `row` other than its own, as `(edge, column, reduced cost)`.
    fn list_alternatives<'n>(
        &self,
        node: &'n MurtyNode,
        row: u32,
    ) -> impl Iterator<Item = (u32, u32, f64)> + use<'a, 'n> {
        let costs = self.costs;
        let get_cost = move |edge: u32| {
            costs.values[edge as usize] - node.column_potentials[costs.columns[edge as usize] as usize]
        };
        let own_edge = node.edges[row as usize];
        let own_cost = get_cost(own_edge);
        (costs.edges(row as usize).map(|edge| edge as u32))
            .filter(move |edge| *edge != own_edge && node.forbidden_edges.binary_search(edge).is_err())
            .map(move |edge| (edge, costs.columns[edge as usize], (get_cost(edge) - own_cost).max(0.0)))
    }

    /// Bounds the cost of moving each movable row by its cheapest other edge, plus the cheapest arc into its column.
    /// Rows that cannot move within `max_excess` become fixed.
    fn partition(&self, node: &mut MurtyNode) {
        let mut children = std::mem::take(&mut node.children);
        let mut min_entry_costs = vec![f64::INFINITY; self.costs.column_count];
        let mut free_potentials = vec![f64::INFINITY; self.costs.column_count];
        for (row, bound) in &mut children {
            *bound = f64::INFINITY;
            for (_, column, cost) in self.list_alternatives(node, *row) {
                let column = column as usize;
                *bound = bound.min(cost);
                min_entry_costs[column] = min_entry_costs[column].min(cost);
                if node.matched_rows[column] == NO_INDEX {
                    free_potentials[self.components[column] as usize] = node.column_potentials[column];
                }
            }
        }
        for (row, bound) in &mut children {
            let column = self.costs.columns[node.edges[*row as usize] as usize] as usize;
            let release_cost = free_potentials[self.components[column] as usize] - node.column_potentials[column];
            *bound += min_entry_costs[column].min(release_cost.max(0.0));
        }
        children.retain(|(_, bound)| bound.is_finite() && node.excess + bound <= self.max_excess);
        children.sort_unstable_by_key(|&(row, bound)| (bound.to_bits(), row));
        node.child_indices = vec![NO_INDEX; node.edges.len()];
        (0..).zip(&children).for_each(|(index, &(row, _))| node.child_indices[row as usize] = index);
        node.children = children;
    }

    /// Dijkstra's algorithm, from the row of `child` back to its own column. A path that reaches a free column may
    /// continue by freeing any column of the component, as if the problem were padded to a square.
    fn find_shortest_path(&mut self, node: &MurtyNode, child: usize) -> Option<f64> {
        self.reached_columns.drain(..).for_each(|column| self.distances[column as usize] = f64::INFINITY);
        self.queue.clear();
        self.free_column = None;
        let source_row = node.children[child].0;
        let target = self.costs.columns[node.edges[source_row as usize] as usize];
        let max_length = self.max_excess - node.excess;
        let relax = |search: &mut Self, column: u32, distance: f64, predecessor: (u32, u32)| {
            let row = node.matched_rows[column as usize];
            if distance <= max_length
                && distance < search.distances[column as usize].min(search.distances[target as usize])
                && (row == NO_INDEX || node.child_indices[row as usize] as usize <= child)
            {
                search.distances[column as usize] = distance;
                search.predecessors[column as usize] = predecessor;
                search.reached_columns.push(column);
                search.queue.push(Reverse((distance.to_bits(), column)));
            }
        };
        for (edge, column, cost) in self.list_alternatives(node, source_row) {
            relax(self, column, cost + 0.0, (source_row, edge));
        }
        while let Some(Reverse((distance_bits, column))) = self.queue.pop() {
            let distance = f64::from_bits(distance_bits);
            let row = node.matched_rows[column as usize];
            if distance >= self.distances[target as usize] {
                return Some(self.distances[target as usize]);
            } else if distance > self.distances[column as usize] {
                continue;
            } else if row != NO_INDEX {
                for (edge, column, cost) in self.list_alternatives(node, row) {
                    relax(self, column, distance + cost, (row, edge));
                }
            } else if self.free_column.is_none() {
                self.free_column = Some(column);
                for index in self.component_columns.edges(self.components[column as usize] as usize) {
                    let other = self.component_columns.columns[index];
                    let cost = node.column_potentials[column as usize] - node.column_potentials[other as usize];
                    relax(self, other, distance + cost.max(0.0), (NO_INDEX, NO_INDEX));
                }
            }
        }
        None
    }

    /// The optimum of `child`, from the path that the last search found.
    fn augment(&mut self, parent: &MurtyNode, child: usize, path_length: f64) -> MurtyNode {
        let source_row = parent.children[child].0;
        let source_edge = parent.edges[source_row as usize];
        let mut node = MurtyNode {
            excess: parent.excess + path_length,
            edges: parent.edges.clone(),
            matched_rows: parent.matched_rows.clone(),
            column_potentials: parent.column_potentials.clone(),
            forbidden_edges: parent.forbidden_edges.iter().copied().merge([source_edge]).collect(),
            children: parent.children[..=child].to_vec(),
            child_indices: Vec::new(),
        };
        for column in self.reached_columns.drain(..) {
            let distance = std::mem::replace(&mut self.distances[column as usize], f64::INFINITY);
            node.column_potentials[column as usize] -= (path_length - distance).max(0.0);
        }
        let mut column = self.costs.columns[source_edge as usize];
        loop {
            let (row, edge) = self.predecessors[column as usize];
            node.matched_rows[column as usize] = row;
            column = match row {
                NO_INDEX => self.free_column.expect("a column is freed only after a free one is reached"),
                _ => self.costs.columns[std::mem::replace(&mut node.edges[row as usize], edge) as usize],
            };
            if row == source_row {
                break;
            }
        }
        self.partition(&mut node);
        node
    }
}

//! A tree decomposition of a block: the schedule of [variable elimination](super::elimination), and its cost.

use std::cmp::Reverse;
use std::ops::Range;

use super::elimination_order::{BlockGraph, MAX_WIDTH, order_by_min_fill, order_by_reverse_cuthill_mckee};
use crate::matching::block::{Block, NO_INDEX};

/// The maximum number of table entries held at once: 2 GiB.
const MAX_TABLE_ENTRIES: usize = 1 << 28;
/// The cost of trying another elimination order.
const PLANNING_SECONDS_PER_VERTEX: f64 = 1e-6;

/// One way to cover a vertex that no earlier vertex is matched to.
#[derive(Clone, Copy)]
pub struct VertexChoice {
    /// The later vertex that it is matched to, as a bit of the message; 0 for none. During construction, this is that
    /// vertex's position in the order.
    pub partner: u32,
    /// The edge, unless the vertex is a column left free.
    pub edge: u32,
    pub weight: f64,
}

/// The elimination of one vertex. Its *message* is a table over the later vertices adjacent to its subtree, with the
/// last to be eliminated in the lowest bit. Its *bag* has one more bit on top, for the vertex itself.
pub struct EliminationNode {
    /// The range of its message in the buffer of all messages.
    pub message: Range<usize>,
    /// The vertices of its message, as bits of its parent's bag.
    pub scope: usize,
    choices: Range<usize>,
    children: Range<usize>,
}

/// The nodes in elimination order, so that children precede their parents.
#[derive(Default)]
pub struct TreeDecomposition {
    pub nodes: Vec<EliminationNode>,
    choices: Vec<VertexChoice>,
    children: Vec<u32>,
    /// The estimated time of all marginals.
    pub seconds: f64,
}

impl TreeDecomposition {
    /// The cheapest decomposition among several orders, if any fits in memory. The search stops once it would cost more
    /// than the best so far, or than `alternative_seconds`.
    pub fn find_cheapest(block: &Block, alternative_seconds: f64) -> Option<Self> {
        if alternative_seconds < PLANNING_SECONDS_PER_VERTEX * block.columns.len() as f64 {
            return None;
        }
        let graph = BlockGraph::new(block);
        let should_continue = |best: &Option<Self>| {
            let best_seconds = best.as_ref().map_or(alternative_seconds, |tree| tree.seconds.min(alternative_seconds));
            best_seconds > PLANNING_SECONDS_PER_VERTEX * graph.vertex_count as f64
        };
        let try_order = |best: Option<Self>, order: &[u32]| {
            best.into_iter().chain(Self::new(&graph, order)).min_by(|a, b| a.seconds.total_cmp(&b.seconds))
        };
        let mut best = None;
        if block.rows.len().min(graph.column_vertex_count()) <= MAX_WIDTH {
            best = try_order(best, &graph.order_by_side());
        }
        if !graph.is_complete()
            && should_continue(&best)
            && let Some(adjacency) = graph.build_adjacency_lists()
        {
            best = try_order(best, &order_by_reverse_cuthill_mckee(&adjacency));
            if should_continue(&best)
                && let Some(order) = order_by_min_fill(&adjacency)
            {
                best = try_order(best, &order);
            }
        }
        best
    }

    /// Symbolic elimination. Vertices are identified by their positions in `order`.
    fn new(graph: &BlockGraph, order: &[u32]) -> Option<Self> {
        let (mut choices, choice_ends) = list_choices(graph, order);
        let mut tree = Self { nodes: Vec::with_capacity(order.len()), ..Self::default() };
        let mut scopes = Vec::<u32>::with_capacity(choices.len());
        let mut scope_offsets = vec![0; order.len() + 1];
        // Each node's children, as a linked list.
        let mut last_children = vec![NO_INDEX; order.len()];
        let mut previous_siblings = vec![NO_INDEX; order.len()];
        let mut vertex_bits = vec![0; order.len()];
        let mut bag = Vec::with_capacity(choices.len().min(64));
        let mut message_offset = 0;
        let mut workspace_length = 0;
        for position in 0..order.len() {
            let first_choice = position.checked_sub(1).map_or(0, |previous| choice_ends[previous] as usize);
            let choice_range = first_choice..choice_ends[position] as usize;
            let first_child = tree.children.len();
            let mut child = last_children[position];
            while child != NO_INDEX {
                tree.children.push(child);
                child = previous_siblings[child as usize];
            }
            let children = &mut tree.children[first_child..];
            children.sort_by_key(|&child| Reverse(tree.nodes[child as usize].message.len()));

            let get_scope = |child: u32| &scopes[scope_offsets[child as usize]..scope_offsets[child as usize + 1]];
            let partners = choices[choice_range.clone()].iter().map(|choice| choice.partner);
            bag.clear();
            bag.extend(partners.filter(|&partner| partner != NO_INDEX));
            children.iter().for_each(|&child| bag.extend(get_scope(child)));
            bag.push(position as u32);
            bag.sort_unstable_by(|a, b| b.cmp(a));
            bag.dedup();
            let width = Some(bag.len() - 1).filter(|&width| width <= MAX_WIDTH)?;
            bag.iter().enumerate().for_each(|(bit, &vertex)| vertex_bits[vertex as usize] = 1 << bit);
            for choice in &mut choices[choice_range.clone()] {
                choice.partner = if choice.partner == NO_INDEX { 0 } else { vertex_bits[choice.partner as usize] };
            }
            for &child in &*children {
                let bits = get_scope(child).iter().map(|&vertex| vertex_bits[vertex as usize] as usize);
                tree.nodes[child as usize].scope = bits.sum();
            }

            workspace_length = workspace_length.max((children.len() + 3) << (width + 1));
            let message = message_offset..message_offset + (1 << width);
            message_offset = Some(message.end).filter(|end| end + workspace_length <= MAX_TABLE_ENTRIES)?;
            let children = first_child..tree.children.len();
            tree.nodes.push(EliminationNode { message, scope: 0, choices: choice_range, children });
            tree.seconds += tree.estimate_seconds(&tree.nodes[position]);
            scopes.extend(&bag[..width]);
            scope_offsets[position + 1] = scopes.len();
            if let Some(&parent) = bag[..width].last() {
                previous_siblings[position] = std::mem::replace(&mut last_children[parent as usize], position as u32);
            }
        }
        Some(Self { choices, ..tree })
    }

    /// The time of a node's forward and backward passes. It is a fixed formula, so every machine makes the same plan.
    fn estimate_seconds(&self, node: &EliminationNode) -> f64 {
        let count_subsets = |set: usize| (1u64 << set.count_ones()) as f64;
        let mut product_count = 0.0;
        let mut support = 0;
        for child in self.children(node) {
            let term_count = if child.children.is_empty() {
                child.choices.len() as f64 / 2.0
            } else {
                let overlap = (child.scope & support).count_ones();
                count_subsets(child.scope) * (0..overlap).fold(1.0, |fraction, _| fraction * 0.75)
            };
            product_count += if support == 0 { 0.0 } else { term_count * count_subsets(support) };
            support |= child.scope;
        }
        product_count += node.choices.len() as f64 * count_subsets(support) / 4.0;
        1e-9 * (150.0 + 2.0 * product_count + 6.0 * ((node.children.len() + 1) * node.message.len()) as f64)
    }

    pub fn choices(&self, node: &EliminationNode) -> &[VertexChoice] {
        &self.choices[node.choices.clone()]
    }

    /// The indices of the children of `node`, in decreasing order of message length.
    pub fn child_indices(&self, node: &EliminationNode) -> &[u32] {
        &self.children[node.children.clone()]
    }

    pub fn children(
        &self,
        node: &EliminationNode,
    ) -> impl DoubleEndedIterator<Item = &EliminationNode> + ExactSizeIterator {
        self.child_indices(node).iter().map(|&child| &self.nodes[child as usize])
    }
}

/// Every choice, grouped under the earlier of its two vertices, and the end of each group.
fn list_choices(graph: &BlockGraph, order: &[u32]) -> (Vec<VertexChoice>, Vec<u32>) {
    const UNMATCHED_CHOICE: VertexChoice = VertexChoice { partner: NO_INDEX, edge: NO_INDEX, weight: 0.0 };
    let mut positions = vec![0; order.len()];
    (0..).zip(order).for_each(|(position, &vertex)| positions[vertex as usize] = position);
    let get_column_position =
        |column: usize| positions.get(graph.column_vertices[column] as usize).copied().unwrap_or(NO_INDEX);
    let edge_choices = (0..).zip(graph.block.weights.entries()).map(|(edge, (row, column, weight))| {
        let row_position = positions[row as usize];
        let column_position = get_column_position(column as usize);
        (row_position.min(column_position), VertexChoice { partner: row_position.max(column_position), edge, weight })
    });
    let free_choices = (graph.block.free_weights.iter().enumerate())
        .map(|(column, &weight)| (get_column_position(column), VertexChoice { weight, ..UNMATCHED_CHOICE }))
        .filter(|(position, choice)| *position != NO_INDEX && choice.weight > 0.0);
    let all_choices = edge_choices.chain(free_choices);

    let mut offsets = vec![0; order.len() + 1];
    all_choices.clone().for_each(|(position, _)| offsets[position as usize + 1] += 1);
    (1..offsets.len()).for_each(|position| offsets[position] += offsets[position - 1]);
    let mut choices = vec![UNMATCHED_CHOICE; offsets[order.len()] as usize];
    all_choices.for_each(|(position, choice)| {
        choices[offsets[position as usize] as usize] = choice;
        offsets[position as usize] += 1;
    });
    (choices, offsets)
}

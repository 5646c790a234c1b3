//! Variable elimination along a tree decomposition (bucket elimination; Dechter, 1999).
//!
//! For each subset of later vertices, a node's message holds the total weight of the partial matchings that cover its
//! subtree and exactly that subset. A node multiplies its children's messages, and then its own vertex is either
//! covered already or makes a choice. Nothing is subtracted, so nothing cancels. Marginals are the derivatives of the
//! total, by reverse-mode differentiation (Darwiche, 2003). Draws descend the tree in the same order.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::subset_polynomial::{Monomial, Polynomial, add_product, backpropagate_product, list_runs, normalize, scale};
use super::tree_decomposition::{EliminationNode, TreeDecomposition};
use crate::matching::block::NO_INDEX;
use crate::matching::categorical::sample_weighted;
use crate::math::buffer::LargeBuffer;
use crate::math::subset::{index_among_subsets, subsets};
use crate::{Random, Result, Run};

/// A tree decomposition with all its upward messages.
pub struct VariableElimination<'a> {
    tree: &'a TreeDecomposition,
    level: Level,
    messages: LargeBuffer<f64>,
    /// The factor by which each message was rescaled.
    scale_factors: Vec<f64>,
    products: PrefixProducts,
    /// The log of the block's total weight.
    pub log_total: f64,
}

impl<'a> VariableElimination<'a> {
    /// Passes the messages from the leaves to the root.
    pub fn new(tree: &'a TreeDecomposition, level: Level, run: &Run) -> Result<Self> {
        let mut messages = LargeBuffer::zeroed(tree.nodes.last().map_or(0, |root| root.message.end))?;
        let mut products = PrefixProducts::default();
        let mut scale_factors = Vec::with_capacity(tree.nodes.len());
        let mut log_total = 0.0;
        for node in &tree.nodes {
            products.compute(tree, node, &messages, level, run)?;
            let message = &mut messages[node.message.clone()];
            let factor = dispatch!(level, simd => eliminate_vertex(simd, tree, node, products.last(), message));
            let factors = products.steps.iter().map(|step| step.scale_factor).chain([factor]);
            log_total -= factors.filter(|&factor| factor != 1.0).map(f64::ln).sum::<f64>();
            scale_factors.push(factor);
        }
        log_total += messages[messages.len() - 1].ln();
        Ok(Self { tree, level, messages, scale_factors, products, log_total })
    }

    /// The probability of each of the block's edges.
    pub fn compute_marginals(self, edge_count: usize, run: &Run) -> Result<Vec<f64>> {
        let Self { tree, level, mut messages, scale_factors, mut products, .. } = self;
        let mut marginals = vec![0.0; edge_count];
        // Once its parent has used a message, the gradient of the log total with respect to it overwrites it.
        messages.last_mut().into_iter().for_each(|total| *total = total.recip());
        let mut gradient = Vec::new();
        let mut prefix_gradient = Vec::new();
        for (node, factor) in tree.nodes.iter().zip(scale_factors).rev() {
            products.compute(tree, node, &messages, level, run)?;
            let message_gradient = &mut messages[node.message.clone()];
            scale(message_gradient, factor);
            gradient.clear();
            gradient.resize(message_gradient.len(), 0.0);
            gradient.extend_from_slice(message_gradient);
            let product = products.last();
            dispatch!(level, simd => backpropagate_vertex(simd, tree, node, product, &mut gradient, &mut marginals));
            for (step, child) in tree.children(node).enumerate().rev() {
                scale(&mut gradient, products.steps[step].scale_factor);
                let message = &mut messages[child.message.clone()];
                if step == 0 {
                    let (run_length, starts) = list_runs(child.scope);
                    for (entries, start) in message.chunks_exact_mut(run_length).zip(starts) {
                        entries.copy_from_slice(&gradient[start..][..run_length]);
                    }
                } else {
                    prefix_gradient.clear();
                    prefix_gradient.resize(gradient.len(), 0.0);
                    let prefix = products.get(step - 1);
                    dispatch!(level, simd => {
                        backpropagate_message(simd, &gradient, prefix, &mut prefix_gradient, message, child.scope)
                    });
                    std::mem::swap(&mut gradient, &mut prefix_gradient);
                }
            }
        }
        Ok(marginals)
    }

    /// Makes independent exact draws, and calls `write_edge(draw index, edge)` for each of their edges.
    pub fn sample(
        self,
        draw_count: usize,
        mut write_edge: impl FnMut(usize, u32),
        rng: &mut Random,
        run: &Run,
    ) -> Result<()> {
        let Self { tree, level, messages, mut products, .. } = self;
        // For each node whose parent has been sampled: the message entry that each draw selected.
        let mut selected_entries = vec![Vec::new(); tree.nodes.len() - 1];
        selected_entries.push(vec![0; draw_count]);
        for node in tree.nodes.iter().rev() {
            products.compute(tree, node, &messages, level, run)?;
            let product = products.last().coefficients;
            let vertex_bit = node.message.len();
            for (draw_index, entry) in selected_entries.pop().into_iter().flatten().enumerate() {
                let choices = tree.choices(node).iter().filter(|choice| choice.partner as usize & !entry == 0);
                let outcomes = choices.map(|choice| (entry ^ choice.partner as usize, Some(choice)));
                let (mut covered, choice) = sample_weighted(
                    outcomes.chain([(entry | vertex_bit, None)]),
                    |&(covered, choice)| product[covered] * choice.map_or(1.0, |choice| choice.weight),
                    rng,
                );
                if let Some(choice) = choice.filter(|choice| choice.edge != NO_INDEX) {
                    write_edge(draw_index, choice.edge);
                }
                for (step, &child_index) in tree.child_indices(node).iter().enumerate().rev() {
                    let child = &tree.nodes[child_index as usize];
                    let mut subset = covered & child.scope;
                    let mut entry = index_among_subsets(covered, child.scope);
                    if step > 0 {
                        let prefix = products.get(step - 1).coefficients;
                        let get_weight = |&(subset, entry): &(usize, usize)| {
                            prefix[covered ^ subset] * messages[child.message.start + entry]
                        };
                        (subset, entry) = sample_weighted(subsets(subset).zip(subsets(entry)), get_weight, rng);
                    }
                    selected_entries[child_index as usize].push(entry);
                    covered ^= subset;
                }
            }
        }
        Ok(())
    }
}

/// The products of the messages of a node's first child, of its first two children, and so on.
#[derive(Default)]
struct PrefixProducts {
    tables: Vec<f64>,
    table_length: usize,
    steps: Vec<ProductStep>,
}

struct ProductStep {
    support: usize,
    /// The factor by which the product was rescaled.
    scale_factor: f64,
}

impl PrefixProducts {
    fn compute(
        &mut self,
        tree: &TreeDecomposition,
        node: &EliminationNode,
        messages: &[f64],
        level: Level,
        run: &Run,
    ) -> Result<()> {
        let mut children = tree.children(node);
        self.table_length = 2 * node.message.len();
        self.steps.clear();
        self.tables.clear();
        self.tables.resize(self.table_length * children.len().max(1), 0.0);
        let first_child = children.next();
        let first_message = first_child.map_or(&[1.0][..], |child| &messages[child.message.clone()]);
        let mut support = first_child.map_or(0, |child| child.scope);
        let (run_length, starts) = list_runs(support);
        for (entries, start) in first_message.chunks_exact(run_length).zip(starts) {
            self.tables[start..][..run_length].copy_from_slice(entries);
        }
        self.steps.push(ProductStep { support, scale_factor: 1.0 });
        for (step, child) in children.enumerate() {
            let (coefficients, later_tables) = self.tables[step * self.table_length..].split_at_mut(self.table_length);
            let prefix = Polynomial { coefficients, support };
            let product = &mut later_tables[..self.table_length];
            let message = &messages[child.message.clone()];
            let scale_factor = dispatch!(level, simd => multiply_message(simd, product, prefix, message, child.scope));
            support |= child.scope;
            self.steps.push(ProductStep { support, scale_factor });
            run.check_cancelled()?;
        }
        run.check_cancelled()
    }

    /// The product of the messages up to and including that of child `step`.
    fn get(&self, step: usize) -> Polynomial<'_> {
        let coefficients = &self.tables[step * self.table_length..][..self.table_length];
        Polynomial { coefficients, support: self.steps[step].support }
    }

    fn last(&self) -> Polynomial<'_> {
        self.get(self.steps.len() - 1)
    }
}

/// Writes `prefix × message` to `product`, and returns the factor by which that was rescaled.
#[simd]
fn multiply_message<S: Simd>(simd: S, product: &mut [f64], prefix: Polynomial, message: &[f64], scope: usize) -> f64 {
    for (&coefficient, variables) in message.iter().zip(subsets(scope)) {
        if coefficient != 0.0 {
            add_product(simd, product, prefix, Monomial { coefficient, variables });
        }
    }
    normalize(simd, product)
}

/// The adjoint of [`multiply_message`]. It overwrites `message` with its gradient, except for entries of 0, which
/// carry no probability.
#[simd]
fn backpropagate_message<S: Simd>(
    simd: S,
    product_gradient: &[f64],
    prefix: Polynomial,
    prefix_gradient: &mut [f64],
    message: &mut [f64],
    scope: usize,
) {
    for (entry, variables) in message.iter_mut().zip(subsets(scope)) {
        if *entry != 0.0 {
            let monomial = Monomial { coefficient: *entry, variables };
            *entry = backpropagate_product(simd, product_gradient, prefix, prefix_gradient, monomial);
        }
    }
}

/// Writes a node's message, in which its vertex is covered already or makes one of its choices. Returns the factor by
/// which the message was rescaled.
#[simd]
fn eliminate_vertex<S: Simd>(
    simd: S,
    tree: &TreeDecomposition,
    node: &EliminationNode,
    product: Polynomial,
    message: &mut [f64],
) -> f64 {
    message.copy_from_slice(&product.coefficients[message.len()..]);
    for choice in tree.choices(node) {
        let monomial = Monomial { coefficient: choice.weight, variables: choice.partner as usize };
        add_product(simd, message, product.without_top_variable(), monomial);
    }
    normalize(simd, message)
}

/// The adjoint of [`eliminate_vertex`]. The upper half of `gradient` holds the message's gradient on entry.
#[simd]
fn backpropagate_vertex<S: Simd>(
    simd: S,
    tree: &TreeDecomposition,
    node: &EliminationNode,
    product: Polynomial,
    gradient: &mut [f64],
    marginals: &mut [f64],
) {
    let (uncovered_gradient, message_gradient) = gradient.split_at_mut(node.message.len());
    let uncovered = product.without_top_variable();
    for choice in tree.choices(node) {
        let monomial = Monomial { coefficient: choice.weight, variables: choice.partner as usize };
        let derivative = backpropagate_product(simd, message_gradient, uncovered, uncovered_gradient, monomial);
        if choice.edge != NO_INDEX {
            marginals[choice.edge as usize] = choice.weight * derivative;
        }
    }
}

//! Sets of items as unions of smaller sets, and the Hessian of the logarithms of their total worths.

use std::sync::Arc;

use super::{add_scaled_lanes, sample_normal_lanes};
use crate::Random;

/// A directed acyclic graph of sets. The first nodes are the single items, and each later one is the union of two
/// disjoint earlier ones. A total over a set costs one addition, and no subtraction can lose its precision.
#[derive(Debug, Clone)]
pub struct SetTree {
    pub item_count: usize,
    pub unions: Vec<[u32; 2]>,
}

impl SetTree {
    pub fn node_count(&self) -> usize {
        self.item_count + self.unions.len()
    }

    /// Each union's node and its two children, children first.
    #[inline(always)]
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (usize, [usize; 2])> + ExactSizeIterator {
        let unions = self.unions.iter().enumerate();
        unions.map(|(index, &[left, right])| (self.item_count + index, [left as usize, right as usize]))
    }

    /// Extends one value for each item to one total for each node.
    pub fn compute_totals(&self, mut values: Vec<f64>) -> Vec<f64> {
        values.resize(self.node_count(), 0.0);
        for (node, [left, right]) in self.nodes() {
            values[node] = values[left] + values[right];
        }
        values
    }
}

/// The Hessian of the sum over sets of count × ln(total worth), in the log worths.
///
/// A choice from a set is a sequence of binary choices between children. So the Hessian is a sum over unions of
/// n p (1 - p) u uᵀ, where n is the expected number of choices that reach the union, p is the left child's share, and
/// u · x is the difference between the children's worth-weighted means of x.
pub struct SetCurvature {
    tree: Arc<SetTree>,
    /// For each union, its children's shares of its worth.
    shares: Vec<[f64; 2]>,
    weights: Vec<f64>,
}

impl SetCurvature {
    /// From each node's total worth and its number of choices.
    pub fn new(tree: Arc<SetTree>, totals: &[f64], mut counts: Vec<f64>) -> Self {
        let shares: Vec<_> =
            tree.nodes().map(|(node, children)| children.map(|child| totals[child] / totals[node])).collect();
        let mut weights = vec![0.0; shares.len()];
        for (((node, [left, right]), share), weight) in tree.nodes().zip(&shares).zip(&mut weights).rev() {
            counts[left] += share[0] * counts[node];
            counts[right] += share[1] * counts[node];
            *weight = counts[node] * share[0] * share[1];
        }
        Self { tree, shares, weights }
    }

    pub fn item_count(&self) -> usize {
        self.tree.item_count
    }

    /// Each node's worth-weighted mean of `values`.
    #[inline(always)]
    pub fn compute_means<const N: usize>(&self, values: &[[f64; N]]) -> Vec<[f64; N]> {
        let mut means = Vec::with_capacity(self.tree.node_count());
        means.extend_from_slice(values);
        for ((_, [left, right]), share) in self.tree.nodes().zip(&self.shares) {
            let mut mean = [0.0; N];
            add_scaled_lanes(&mut mean, share[0], means[left]);
            add_scaled_lanes(&mut mean, share[1], means[right]);
            means.push(mean);
        }
        means
    }

    /// Adds the sum over unions of `factor(weight, children)` times u to `sums`.
    #[inline(always)]
    fn scatter<const N: usize>(&self, mut factor: impl FnMut(f64, [usize; 2]) -> [f64; N], sums: &mut [[f64; N]]) {
        let mut adjoints = vec![[0.0; N]; self.tree.node_count()];
        for (((node, children), share), &weight) in self.tree.nodes().zip(&self.shares).zip(&self.weights).rev() {
            let inherited = adjoints[node];
            let factors = factor(weight, children);
            for (side, sign) in [(0, 1.0), (1, -1.0)] {
                add_scaled_lanes(&mut adjoints[children[side]], share[side], inherited);
                add_scaled_lanes(&mut adjoints[children[side]], sign, factors);
            }
        }
        sums.iter_mut().zip(adjoints).for_each(|(sum, adjoint)| add_scaled_lanes(sum, 1.0, adjoint));
    }

    #[inline(always)]
    pub(super) fn add_product<const N: usize>(&self, scale: f64, vectors: &[[f64; N]], sums: &mut [[f64; N]]) {
        let means = self.compute_means(vectors);
        self.scatter(
            #[inline(always)]
            |weight, [left, right]| {
                std::array::from_fn(|lane| scale * weight * (means[left][lane] - means[right][lane]))
            },
            sums,
        );
    }

    pub(super) fn add_noise<const N: usize>(&self, scale: f64, rng: &mut Random, sums: &mut [[f64; N]]) {
        self.scatter(|weight, _| sample_normal_lanes(rng).map(|normal| (scale * weight).sqrt() * normal), sums);
    }

    pub(super) fn compute_diagonal(&self) -> Vec<f64> {
        let mut diagonal = vec![0.0; self.tree.node_count()];
        for (((node, children), share), weight) in self.tree.nodes().zip(&self.shares).zip(&self.weights).rev() {
            for (child, share) in children.into_iter().zip(share) {
                diagonal[child] += weight + share * share * diagonal[node];
            }
        }
        diagonal.truncate(self.item_count());
        diagonal
    }
}

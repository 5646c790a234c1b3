//! The target distribution of a chain, and its state.

use rand::RngExt;
use rand_distr::Exp1;

use crate::matching::block::{Block, NO_INDEX};
use crate::matching::energy::CanonicalEnergy;
use crate::optimize::assignment;
use crate::{Random, Run};

/// A balanced block and any higher-order terms, raised to the power `inverse_temperature`.
pub struct TemperedTarget<'a> {
    pub block: Block,
    pub energy: Option<CanonicalEnergy<'a>>,
    pub inverse_temperature: f64,
}

impl<'a> TemperedTarget<'a> {
    pub fn new(block: &Block, energy: Option<CanonicalEnergy<'a>>, inverse_temperature: f64) -> Self {
        let mut block = block.clone();
        if inverse_temperature != 1.0 {
            for weight in block.weights.values.iter_mut().chain(&mut block.free_weights) {
                *weight = weight.powf(inverse_temperature);
            }
            block.log_scales.iter_mut().for_each(|log_scale| *log_scale *= inverse_temperature);
        }
        block.balance();
        // Moves divide by these weights, and an initial state may leave any column free.
        block.free_weights.iter_mut().for_each(|weight| *weight = weight.max(1e-280));
        Self { block, energy, inverse_temperature }
    }

    pub fn row_count(&self) -> usize {
        self.block.rows.len()
    }

    #[inline]
    pub fn column(&self, edge: u32) -> u32 {
        self.block.weights.columns[edge as usize]
    }

    fn evaluate_energy(&self, edges: &[u32]) -> f64 {
        self.energy.map_or(0.0, |energy| energy.evaluate(edges.iter().map(|&edge| self.column(edge))))
    }
}

/// A matching, and a proposed change to it.
pub struct MatchingState {
    /// The edge of each row in the proposal.
    pub edges: Vec<u32>,
    /// The row of each column in the proposal.
    pub matched_rows: Vec<u32>,
    /// The edge of each row in the last accepted matching.
    pub accepted_edges: Vec<u32>,
    /// The rows that the proposal has assigned, possibly with repeats.
    modified_rows: Vec<u32>,
    /// The untempered higher-order energy of the accepted matching.
    pub energy: f64,
    /// The number of accepted changes to a row's column.
    pub change_count: u64,
    /// The number of evaluations of the higher-order terms.
    pub evaluation_count: u64,
}

impl MatchingState {
    /// Perturb-and-MAP (Papandreou and Yuille, 2011), with twice the Gumbel noise that would approximate the target.
    pub fn new_overdispersed(target: &TemperedTarget, rng: &mut Random) -> Self {
        let Block { weights, free_weights, .. } = &target.block;
        let mut costs = weights.clone();
        for (value, &column) in costs.values.iter_mut().zip(&weights.columns) {
            *value = (free_weights[column as usize] * rng.sample::<f64, _>(Exp1).powi(2) / *value).max(1e-305).ln();
        }
        let assignment =
            assignment::solve(target.row_count(), weights.column_count, |row| costs.row(row), &Run::default());
        let columns = assignment.ok().and_then(Result::ok).expect("a block has a matching").columns;
        let mut edges = Vec::with_capacity(columns.len());
        let mut matched_rows = vec![NO_INDEX; weights.column_count];
        for (row, column) in columns.into_iter().enumerate() {
            edges.extend(weights.find_edge(row, column).map(|edge| edge as u32));
            matched_rows[column as usize] = row as u32;
        }
        Self {
            accepted_edges: edges.clone(),
            energy: target.evaluate_energy(&edges),
            edges,
            matched_rows,
            modified_rows: Vec::new(),
            change_count: 0,
            evaluation_count: 0,
        }
    }

    /// Assigns `edge` to `row`, and returns the row displaced from `column`. The caller frees the row's old column.
    #[inline]
    pub fn assign(&mut self, row: u32, edge: u32, column: u32) -> u32 {
        self.edges[row as usize] = edge;
        self.modified_rows.push(row);
        std::mem::replace(&mut self.matched_rows[column as usize], row)
    }

    /// The log weight of the proposal's edges and free columns.
    pub fn compute_pairwise_log_weight(&self, target: &TemperedTarget) -> f64 {
        let Block { weights, free_weights, .. } = &target.block;
        let edge_factors = self.edges.iter().map(|&edge| weights.values[edge as usize]);
        let column_factors = free_weights
            .iter()
            .zip(&self.matched_rows)
            .map(|(&weight, &row)| if row == NO_INDEX { weight } else { 1.0 });
        // Logarithms are slow, so factors are multiplied for as long as the next one cannot cause an underflow.
        let mut log_weight = 0.0;
        let mut product = 1.0;
        edge_factors.chain(column_factors).for_each(|factor| {
            product *= factor;
            if product < 1e-20 {
                log_weight += f64::ln(std::mem::replace(&mut product, 1.0));
            }
        });
        log_weight + product.ln()
    }

    /// The Metropolis-Hastings step. `ratio` is the acceptance ratio without the higher-order terms.
    #[inline]
    pub fn accept_or_reject(&mut self, mut ratio: f64, target: &TemperedTarget, rng: &mut Random) {
        let mut energy = self.energy;
        if target.energy.is_some() && self.edges != self.accepted_edges {
            energy = target.evaluate_energy(&self.edges);
            self.evaluation_count += 1;
            // A chain that starts in a forbidden matching ignores the energy until it reaches an allowed one.
            if self.energy.is_finite() {
                ratio *= (target.inverse_temperature * (self.energy - energy)).exp();
            }
        }
        if rng.random::<f64>() < ratio {
            self.energy = energy;
            for row in self.modified_rows.drain(..) {
                let edge = self.edges[row as usize];
                self.change_count += u64::from(std::mem::replace(&mut self.accepted_edges[row as usize], edge) != edge);
            }
        } else {
            self.reject(target);
        }
    }

    /// Restores the last accepted matching.
    #[inline]
    pub fn reject(&mut self, target: &TemperedTarget) {
        for &row in &self.modified_rows {
            self.matched_rows[target.column(self.edges[row as usize]) as usize] = NO_INDEX;
        }
        for row in self.modified_rows.drain(..) {
            self.edges[row as usize] = self.accepted_edges[row as usize];
            self.matched_rows[target.column(self.edges[row as usize]) as usize] = row;
        }
    }
}

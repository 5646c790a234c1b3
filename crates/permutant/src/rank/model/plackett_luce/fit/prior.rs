//! Gaussian priors on the parameters, with heavy-tailed priors on their scales.
//!
//! The initial log worths x have (I - cA) x ~ Normal(0, s² I), where row i of A averages over item i's opponents. With
//! c = 0 the items are exchangeable. With c = 1 an item is expected to be as strong as its opponents: a simultaneous
//! autoregression on the schedule (Whittle 1954). From there, each log worth follows a Wiener process.

use std::sync::Arc;

use super::super::linalg::{DesignMatrix, Gram, GramSum, Precision, Solver};
use super::super::parameters::ParameterLayout;
use super::super::schedule::{Components, OpponentEdge};
use crate::{Result, Run};

/// The prior standard deviation of a regressor's effect on the log odds, per standard deviation of the regressor.
const COEFFICIENT_DEVIATION: f64 = 5.0;
/// The prior standard deviation of the gap between two groups of items, one of which has never lost to the other.
const SEPARATION_DEVIATION: f64 = 4.0;

/// ln s, and ln of the standard deviation of the drift over the log's whole time span.
#[derive(Debug, Clone, Copy)]
pub struct LogScales {
    pub spread: f64,
    pub drift: f64,
}

impl LogScales {
    /// The drift is half-Cauchy. The spread s has density s / (1 + s²)^(3/2), which has the same tail but vanishes at 0
    /// (as in Chung et al. 2013): data that say little of s must not make all items look equal.
    fn compute_log_prior(self) -> f64 {
        2.0 * self.spread - 1.5 * (2.0 * self.spread).exp().ln_1p() - self.drift.cosh().ln()
    }
}

/// A Gaussian prior with mean 0.
#[derive(Clone)]
pub struct GaussianPrior {
    pub precision: GramSum,
    /// ln of its normalising factor, plus the log prior density of its log scales.
    pub log_normalizer: f64,
}

/// The priors for one value of c.
#[derive(Clone)]
pub struct PriorFamily {
    worths: Arc<Gram>,
    /// ln det of `worths` on the initial states.
    log_determinant: f64,
    item_count: usize,
    drift: Option<Arc<Gram>>,
    increment_count: usize,
    /// The terms without a scale, which all families share: those of the coefficients and of separation.
    unscaled: Option<Arc<Gram>>,
}

impl PriorFamily {
    /// c = 0.
    ///
    /// Each of `separating_edges` adds a weak pseudo-observation that its two items are equal. Under c = 1, the gap
    /// between two groups that seldom meet has an almost flat prior, and would otherwise be almost unbounded.
    pub fn exchangeable(layout: &ParameterLayout, separating_edges: &[OpponentEdge]) -> Self {
        let [mut worths, mut drift, mut unscaled] = [(); 3].map(|()| DesignMatrix::new(layout.dimension()));
        let times = layout.state_times();
        let time_span = layout.compute_time_span();
        for item in 0..layout.item_count() {
            worths.push_row([(layout.get_states(item).start, 1.0)]);
            for state in layout.get_states(item).skip(1) {
                let weight = ((times[state] - times[state - 1]) / time_span).max(1e-8).sqrt().recip();
                drift.push_row([(state - 1, -weight), (state, weight)]);
            }
        }
        for column in layout.state_count()..layout.dimension() {
            unscaled.push_row([(column, COEFFICIENT_DEVIATION.recip())]);
        }
        for edge in separating_edges {
            let weight = edge.weight.sqrt() / SEPARATION_DEVIATION;
            let [first, second] = edge.items.map(|item| layout.get_states(item as usize).start);
            unscaled.push_row([(first, weight), (second, -weight)]);
        }
        Self {
            worths: Gram::from_rows(worths),
            log_determinant: 0.0,
            item_count: layout.item_count(),
            increment_count: drift.row_count(),
            drift: (drift.row_count() > 0).then(|| Gram::from_rows(drift)),
            unscaled: (unscaled.row_count() > 0).then(|| Gram::from_rows(unscaled)),
        }
    }

    /// c = 1, with this family's other terms.
    ///
    /// (I - A) x does not depend on a component's level, which one more row fixes through the component's first item.
    /// The likelihood does not depend on it either, so that row changes no difference between log worths.
    pub fn with_opponents(
        &self,
        edges: &[OpponentEdge],
        layout: &ParameterLayout,
        components: &Components,
        run: &Run,
    ) -> Result<Self> {
        let mut neighbors = vec![vec![]; self.item_count];
        let mut incidence = DesignMatrix::new(self.item_count);
        for &OpponentEdge { items: [first, second], weight, .. } in edges {
            neighbors[first as usize].push((second, weight));
            neighbors[second as usize].push((first, weight));
            incidence.push_row([(first as usize, weight.sqrt()), (second as usize, -weight.sqrt())]);
        }

        // With degrees d and Laplacian L, I - A = D⁻¹L. By the matrix-tree theorem, a component whose extra row has
        // squared weight w contributes w τ² Σ d² / Π d² to the determinant, where p τ = det(L + p e₁e₁ᵀ).
        let mut worths = DesignMatrix::new(layout.dimension());
        let mut squared_degree_sums = vec![0.0; components.sizes.len()];
        let mut log_determinant = 0.0;
        let get_state = |item: usize| layout.get_states(item).start;
        for (item, neighbors) in neighbors.into_iter().enumerate() {
            let degree = if neighbors.is_empty() { 1.0 } else { neighbors.iter().map(|(_, weight)| weight).sum() };
            let component = components.labels[item];
            if squared_degree_sums[component] == 0.0 {
                worths.push_row([(get_state(item), components.sizes[component].sqrt().recip())]);
                incidence.push_row([(item, f64::sqrt(degree))]);
                log_determinant -= components.sizes[component].ln() + 2.0 * f64::ln(degree);
            }
            if !neighbors.is_empty() {
                let opponents =
                    neighbors.into_iter().map(|(other, weight)| (get_state(other as usize), -weight / degree));
                worths.push_row(opponents.chain([(get_state(item), 1.0)]));
            }
            squared_degree_sums[component] += degree * degree;
            log_determinant -= 2.0 * degree.ln();
        }
        let laplacian = GramSum(vec![(1.0, Gram::from_rows(incidence))]);
        let solver = Solver::select(&laplacian, run)?;
        log_determinant += 2.0 * Precision::new(laplacian, &solver).compute_log_determinant(run)?;
        log_determinant += squared_degree_sums.into_iter().map(f64::ln).sum::<f64>();
        Ok(Self { worths: Gram::from_rows(worths), log_determinant, ..self.clone() })
    }

    pub fn has_drift(&self) -> bool {
        self.drift.is_some()
    }

    pub fn instantiate(&self, log_scales: LogScales) -> GaussianPrior {
        let LogScales { spread, drift } = log_scales;
        let mut terms = vec![((-2.0 * spread).exp(), self.worths.clone())];
        terms.extend(self.drift.clone().map(|gram| ((-2.0 * drift).exp(), gram)));
        terms.extend(self.unscaled.clone().map(|gram| (1.0, gram)));
        let log_determinant =
            self.log_determinant - 2.0 * (self.item_count as f64 * spread + self.increment_count as f64 * drift);
        let log_normalizer = log_determinant / 2.0 + log_scales.compute_log_prior();
        GaussianPrior { precision: GramSum(terms), log_normalizer }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_matrix_tree_determinant_matches_a_factorisation() {
        let pairs = [([0, 1], 2.0), ([1, 2], 0.5), ([0, 2], 7.0), ([2, 3], 1.0), ([5, 6], 3.0)];
        let edges = pairs.map(|(items, weight)| OpponentEdge::new(items, 0.5, weight));
        let components = Components { labels: vec![0, 0, 0, 0, 1, 2, 2], sizes: vec![4.0, 1.0, 2.0] };
        let layout = ParameterLayout::new(7, 0);
        let run = Run::default();
        let family =
            PriorFamily::exchangeable(&layout, &[]).with_opponents(&edges, &layout, &components, &run).unwrap();
        let log_scales = LogScales { spread: 0.7, drift: 0.0 };
        let prior = family.instantiate(log_scales);
        let expected = Precision::new(prior.precision, &Solver::Dense).compute_log_determinant(&run).unwrap() / 2.0;
        assert!((prior.log_normalizer - log_scales.compute_log_prior() - expected).abs() < 1e-9);
    }
}

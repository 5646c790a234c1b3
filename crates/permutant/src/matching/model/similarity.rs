//! Similarity scores: the log weight is a line in the score, fitted to the rows whose partners are known.
//!
//! Given the other rows, a row chooses among its candidates and staying unmatched by a conditional logit (McFadden,
//! 1974), in which each candidate's weight is multiplied by the probability that it is free. The M-step is one Newton
//! step on the log likelihood of the known rows' choices.

use super::em::{FittedWeights, KnownRow, MIN_EVENT_COUNT, WeightModel, join_graphs, list_known_rows, run_em};
use crate::matching::belief_propagation::{Beliefs, MAX_WEIGHT};
use crate::matching::scores::{FittedParameter, Scores};
use crate::math::csr::CsrMatrix;
use crate::runtime::message::format_count;
use crate::{Error, Result, Run};

/// The precision of the normal prior on each standardised coefficient. It keeps separable labels from diverging.
const PRIOR_PRECISION: f64 = 0.01;
/// Longer Newton steps are shortened to this.
const MAX_STEP_SIZE: f64 = 1.0;
/// With fewer known rows that have no partner, the labels say little about the intercept.
const MIN_UNMATCHED_COUNT: usize = 3;

struct SimilarityModel<'a> {
    /// The standardised scores.
    graph: &'a CsrMatrix,
    known_rows: Vec<KnownRow>,
    intercept: f64,
    slope: f64,
}

impl SimilarityModel<'_> {
    fn compute_weight(&self, score: f64) -> f64 {
        (self.intercept + self.slope * score).exp().min(MAX_WEIGHT)
    }
}

impl WeightModel for SimilarityModel<'_> {
    const IS_CONDITIONED: bool = false;

    fn compute_weights(&self, weights: &mut [f64]) {
        weights.iter_mut().zip(&self.graph.values).for_each(|(weight, &score)| *weight = self.compute_weight(score));
    }

    fn maximize(&mut self, beliefs: &Beliefs) -> f64 {
        let mut gradient = [-PRIOR_PRECISION * self.intercept, -PRIOR_PRECISION * self.slope];
        // The entries 00, 01 and 11 of the negative Hessian.
        let mut information = [PRIOR_PRECISION, 0.0, PRIOR_PRECISION];
        for known in &self.known_rows {
            let mut moments = [0.0; 3];
            for edge in self.graph.edges(known.row) {
                let score = self.graph.values[edge];
                let weight = self.compute_weight(score) * beliefs.get_cavity_probability(self.graph, edge);
                (0..).zip(&mut moments).for_each(|(power, moment)| *moment += weight * score.powi(power));
            }
            let [matched, mean, mean_square] = moments.map(|moment| moment / (1.0 + moments[0]));
            gradient[0] += f64::from(known.edge.is_some()) - matched;
            gradient[1] += known.edge.map_or(0.0, |edge| self.graph.values[edge]) - mean;
            information[0] += matched * (1.0 - matched);
            information[1] += mean * (1.0 - matched);
            information[2] += mean_square - mean * mean;
        }
        let determinant = information[0] * information[2] - information[1] * information[1];
        let intercept_step = (information[2] * gradient[0] - information[1] * gradient[1]) / determinant;
        let slope_step = (information[0] * gradient[1] - information[1] * gradient[0]) / determinant;
        let step_size = intercept_step.hypot(slope_step);
        let damping = (MAX_STEP_SIZE / step_size).min(1.0);
        self.intercept += damping * intercept_step;
        self.slope += damping * slope_step;
        step_size
    }
}

pub fn fit(groups: &[Scores], run: &Run) -> Result<FittedWeights> {
    let mut graph = join_graphs(groups.iter().map(|scores| &scores.log_weights))?;
    let mut known_rows = list_known_rows(&graph, groups);
    known_rows.retain(|known| !graph.edges(known.row).is_empty());
    let link_scores: Vec<f64> = known_rows.iter().filter_map(|known| Some(graph.values[known.edge?])).collect();
    if link_scores.is_empty() {
        return Err(Error::Options(
            "`--scale similarity` is fitted to labels: give `--known` with the partners of about 100 random rows, of \
             which at least one must be a scored pair"
                .into(),
        ));
    }
    // Centring among the true pairs makes the intercept nearly independent of the slope.
    let center = link_scores.iter().sum::<f64>() / link_scores.len() as f64;
    let mean_deviation = graph.values.iter().map(|score| (score - center).abs() / graph.len() as f64).sum::<f64>();
    let unit = if mean_deviation > 0.0 { mean_deviation / 4.0 } else { 1.0 };
    graph.values.iter_mut().for_each(|score| *score = (*score - center) / unit);

    let unmatched_count = known_rows.len() - link_scores.len();
    let mut model = SimilarityModel { graph: &graph, known_rows, intercept: 0.0, slope: 0.0 };
    let outcome = run_em(&mut model, &graph, groups, run)?;
    let SimilarityModel { intercept, slope, .. } = model;
    graph.values.iter_mut().for_each(|score| *score = intercept + slope * *score);
    let has_few_labels = (link_scores.len() as f64) < MIN_EVENT_COUNT || unmatched_count < MIN_UNMATCHED_COUNT;
    let weakness = has_few_labels.then(|| {
        let links = format_count(link_scores.len() as f64, "row");
        format!("`--known` has {links} with a partner and {unmatched_count} without")
    });
    let parameters = vec![
        FittedParameter::new("intercept", intercept - slope * center / unit),
        FittedParameter::new("slope", slope / unit),
        FittedParameter::new("links", outcome.beliefs.count_links()),
    ];
    Ok(FittedWeights { log_weights: graph, parameters, weakness: weakness.or_else(|| outcome.find_weakness()) })
}

//! The likeliest matchings, in order.

use super::model::resolve_weights;
use super::options::MatchOptions;
use super::orientation::UNMATCHED;
use super::problem::{CanonicalProblem, EdgeFilter};
use super::scores::Scores;
use crate::optimize::k_best::find_k_best;
use crate::{Error, Result, Run};

/// One of the likeliest matchings.
#[derive(Debug, Clone, PartialEq)]
pub struct RankedMatching {
    /// Each matched row and its column, zero-based, in row order.
    pub pairs: Vec<(u32, u32)>,
    /// The natural log of the product of its weights, including those of unmatched rows and columns.
    pub log_weight: f64,
    /// Its posterior probability, where the total weight is known.
    pub probability: Option<f64>,
}

/// The `count` likeliest matchings, likeliest first, or all if there are fewer.
///
/// This computes no marginals and no probabilities. For those too, set [`MatchOptions::best`] and call
/// [`solve`](super::solve).
pub fn find_best_matchings(
    scores: &Scores,
    count: usize,
    options: &MatchOptions,
    run: &Run,
) -> Result<Vec<RankedMatching>> {
    if count == 0 {
        return Err(Error::Options("`--best` must be at least 1".into()));
    }
    let scores = resolve_weights(scores, options, run)?;
    let problem = CanonicalProblem::new(&scores, options, EdgeFilter::All, run)?;
    let graph = &*problem.log_weights;
    let to_matching = |edges: Vec<u32>| {
        let partners = problem.orientation.to_partners(edges.iter().map(|&edge| graph.columns[edge as usize]));
        let edge_pairs = edges.iter().zip(&problem.map_edges);
        let differences =
            edge_pairs.map(|(&edge, &map_edge)| graph.values[edge as usize] - graph.values[map_edge as usize]);
        RankedMatching {
            pairs: (0..).zip(partners).filter(|&(_, column)| column != UNMATCHED).collect(),
            log_weight: problem.map_log_weight + differences.sum::<f64>(),
            probability: None,
        }
    };
    let assignments = find_k_best(graph, &problem.map_edges, &problem.column_potentials, count, run)?;
    let mut matchings: Vec<_> = assignments.into_iter().map(to_matching).collect();
    // Rounding can reverse a tie.
    matchings.sort_by(|a, b| b.log_weight.total_cmp(&a.log_weight));
    Ok(matchings)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::RngExt;

    use super::*;
    use crate::matching::testing::TestProblem;
    use crate::matching::{Method, solve};

    #[test]
    fn the_best_matchings_match_enumeration() {
        let run = Run::default();
        for seed in 0..600 {
            let rng = &mut run.random(seed);
            let [row_count, column_count] = [(); 2].map(|()| rng.random_range(1..=5));
            let spread = [2.0, 60.0][seed as usize / 2 % 2];
            let mut problem =
                TestProblem::generate(row_count, column_count, spread, [0.0, 0.4][seed as usize % 2], rng);
            if seed % 3 == 0 {
                problem = problem.with_unmatched(spread, rng);
            }
            if seed % 5 == 0 {
                problem.log_weights.iter_mut().for_each(|log_weight| *log_weight = log_weight.round());
            }
            let expected = problem.enumerate();
            let count = [3, 20, usize::MAX][rng.random_range(0..3)];
            let options = MatchOptions { best: Some(count), ..problem.to_options(Method::Auto) };
            let Ok(posterior) = solve(&problem.to_scores(), &options, &run) else {
                assert!(expected.probabilities.is_empty());
                continue;
            };
            assert_eq!(posterior.best.len(), count.min(expected.probabilities.len()), "seed {seed}");
            assert!(posterior.best.iter().map(|matching| &matching.pairs).all_unique());
            let sorted = expected.probabilities.values().sorted_by(|a, b| b.total_cmp(a));
            for (matching, probability) in posterior.best.iter().zip(sorted) {
                let mut partners = vec![UNMATCHED; row_count];
                matching.pairs.iter().for_each(|&(row, column)| partners[row as usize] = column);
                assert!((matching.log_weight - expected.log_total - probability.ln()).abs() < 1e-8, "seed {seed}");
                assert!((matching.probability.unwrap() - expected.probabilities[&partners]).abs() < 1e-9);
            }
        }
    }
}

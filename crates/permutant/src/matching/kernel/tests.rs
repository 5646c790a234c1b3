//! Every move, compared with enumeration.

use itertools::{Itertools, iproduct};

use super::MatchingSampler;
use super::alternating_path::AlternatingPathMove;
use super::forest::ForestGibbsMove;
use super::proposal::MatchingMove;
use super::sequential::SequentialMove;
use super::state::{MatchingState, TemperedTarget};
use crate::matching::energy::CanonicalEnergy;
use crate::matching::marginals::EdgeMarginals;
use crate::matching::problem::{CanonicalProblem, EdgeFilter};
use crate::matching::pruning::prune_blocks;
use crate::matching::testing::{TestProblem, measure_path_length, penalize_descents};
use crate::matching::{Energy, MatchOptions, Method, Pair, Posterior, Scale, Scores, solve, solve_with};
use crate::sampler::Kernel;
use crate::{Run, RunOptions, Square};

const SAMPLERS: [Method; 5] = [Method::Mcmc, Method::Sequential, Method::Gibbs, Method::ChainFlip, Method::Partition];

/// [`penalize_descents`], with approximate increments for Sequential Matching.
struct DescentEnergy;

impl Energy for DescentEnergy {
    fn energy(&self, partners: &[u32]) -> f64 {
        penalize_descents(partners)
    }

    fn increment(&self, partial: &[u32], row: u32, column: u32) -> f64 {
        0.7 * f64::from(row > 0 && partial[row as usize - 1] > column)
    }
}

/// The total variation distance between a chain and the posterior. `mutate` may corrupt the target of the chain.
fn measure_distance(problem: &TestProblem, method: Method, has_energy: bool, mutate: fn(&mut TemperedTarget)) -> f64 {
    let run = Run::default();
    let scores = problem.to_scores();
    let options = problem.to_options(method);
    let canonical = CanonicalProblem::new(&scores, &options, EdgeFilter::All, &run).unwrap();
    let energy = has_energy.then_some(CanonicalEnergy { terms: &DescentEnergy, orientation: canonical.orientation });
    let mut target = TemperedTarget::new(&canonical.to_single_block(), energy, 1.0);
    mutate(&mut target);
    let sampler = MatchingSampler::from_target(target, &options);
    let rng = &mut run.random(0);
    let mut chain = sampler.start(rng);
    let draws = Vec::from_fn(30_000, |index| {
        (0..2).for_each(|_| sampler.sweep(&mut chain, rng));
        if index < 100 {
            sampler.tune(&mut chain);
        }
        canonical.orientation.to_partners(sampler.draw(&chain))
    });
    let expected = problem.enumerate_with(|partners| f64::from(has_energy) * penalize_descents(partners));
    expected.measure_total_variation(&draws)
}

/// The error in the probability of an exact pair, in units of the stated error.
fn standardize_error(sampled: &Posterior, exact: Pair) -> f64 {
    (sampled.probability(exact.row, exact.column) - exact.probability).abs() / sampled.error
}

#[test]
fn every_move_preserves_the_posterior_of_a_square_problem() {
    let problem = TestProblem::generate(4, 4, 1.5, 0.15, &mut Run::default().random(2));
    for (method, has_energy) in iproduct!(SAMPLERS, [false, true]) {
        let distance = measure_distance(&problem, method, has_energy, |_| ());
        assert!(distance < 0.02, "{method}, {has_energy}: {distance}");
    }
}

#[test]
fn paths_and_sequential_matching_support_rectangles_and_unmatched_rows() {
    let rng = &mut Run::default().random(3);
    let problems = [
        TestProblem::generate(4, 2, 2.0, 0.1, rng),
        TestProblem::generate(3, 2, 2.5, 0.1, rng).with_unmatched(1.0, rng),
    ];
    for (problem, &method, has_energy) in iproduct!(&problems, &SAMPLERS[..2], [false, true]) {
        let distance = measure_distance(problem, method, has_energy, |_| ());
        assert!(distance < 0.02, "{method}, {has_energy}: {distance}");
    }
}

#[test]
fn the_forest_move_preserves_the_posterior_and_estimates_its_marginals() {
    let run = Run::default();
    let rng = &mut run.random(11);
    let problem = TestProblem::generate(4, 3, 1.5, 0.25, rng).with_unmatched(1.0, rng);
    let scores = problem.to_scores();
    let canonical = CanonicalProblem::new(&scores, &problem.to_options(Method::Auto), EdgeFilter::All, &run).unwrap();
    let target = TemperedTarget::new(&canonical.to_single_block(), None, 1.0);
    assert!(target.block.weights.len() > 4 + 6, "the graph must have a cycle");
    let forest = ForestGibbsMove::new(&target.block, 0.0).unwrap();
    let mut state = MatchingState::new_overdispersed(&target, rng);
    let mut marginals = target.block.weights.with_values(0.0);
    let mut scratch = Vec::new();
    let paths = AlternatingPathMove::new(&target, 4);
    let draws = Vec::from_fn(60_000, |index| {
        paths.apply(0, &target, &mut state, rng);
        forest.update(index, &target.block, &mut state, &mut scratch, rng, |edge, p| {
            marginals.values[edge as usize] += p / 60_000.0
        });
        canonical.orientation.to_partners(state.edges.iter().map(|&edge| target.column(edge)))
    });
    let expected = problem.enumerate();
    assert!(expected.measure_total_variation(&draws) < 0.025);
    let marginals = EdgeMarginals { orientation: canonical.orientation, probabilities: marginals };
    assert!(expected.measure_max_error(&Posterior::new(&scores, marginals, Vec::new())) < 0.01);
}

#[test]
fn pruning_stays_within_its_bounds() {
    let run = Run::default();
    let rng = &mut run.random(12);
    let mut problem = TestProblem::generate(24, 24, 9.0, 0.75, rng);
    problem.unmatched = Some([vec![0.0; 24], vec![0.0; 24]]);
    let scores = problem.to_scores();
    let exact = solve(&scores, &problem.to_options(Method::Exact), &run).unwrap();
    let canonical = CanonicalProblem::new(&scores, &problem.to_options(Method::Auto), EdgeFilter::All, &run).unwrap();
    let pruned = prune_blocks(&canonical, &canonical.split_into_blocks(), 0.01).unwrap();
    let retained_edges = pruned.blocks.iter().flat_map(|block| &block.edges).chain(&canonical.map_edges);
    let mut edges = canonical.log_weights.entries().collect_vec();
    edges = retained_edges.unique().map(|&edge| edges[edge as usize]).filter(|edge| edge.1 < 24).collect();
    assert!(edges.len() + 20 < scores.log_weights().count());
    let subgraph = Scores::from_edges(24, 24, edges, Scale::Log).unwrap();
    let approximate = solve(&subgraph, &problem.to_options(Method::Exact), &run).unwrap();
    assert!(exact.pairs().all(|pair| (approximate.probability(pair.row, pair.column) - pair.probability).abs() <= pruned.max_removed));
    assert!(exact.log_partition.unwrap() - approximate.log_partition.unwrap() <= pruned.total_removed);
}

#[test]
fn the_log_partition_is_within_its_stated_error() {
    let run = Run::default();
    let rng = &mut run.random(13);
    let band =
        (0..400u32).flat_map(|row| (row.saturating_sub(2)..400.min(row + 3)).map(move |column| (row, column, 0.0)));
    let problems = [
        TestProblem::generate(16, 16, 6.0, 0.0, rng),
        TestProblem::generate(18, 18, 2.0, 0.6, rng),
        TestProblem::generate(9, 14, 4.0, 0.2, rng),
        TestProblem::generate(14, 12, 4.0, 0.5, rng).with_unmatched(2.0, rng),
    ];
    let long_band = (Scores::from_edges(400, 400, band.collect(), Scale::Log).unwrap(), MatchOptions::default());
    for (scores, options) in
        problems.iter().map(|problem| (problem.to_scores(), problem.to_options(Method::Auto))).chain([long_band])
    {
        let [exact, sampled] = [Method::Exact, Method::Mcmc].map(|method| {
            let run = Run::new(&RunOptions { precision: 0.05, ..RunOptions::default() }, &());
            solve(&scores, &MatchOptions { method, ..options.clone() }, &run).unwrap()
        });
        let error = (sampled.log_partition.unwrap() - exact.log_partition.unwrap()).abs();
        assert!(error < 4.0 * sampled.log_partition_error, "{error} for {}", sampled.log_partition_error);
        assert!(scores.rows().count() > 20 || sampled.log_partition_error < 0.2);
    }
}

#[test]
fn a_wrong_acceptance_ratio_is_detected() {
    let rng = &mut Run::default().random(3);
    let tall = TestProblem::generate(4, 2, 2.0, 0.1, rng);
    let square = TestProblem::generate(4, 4, 1.5, 0.0, rng);
    for method in SAMPLERS {
        assert!(measure_distance(&square, method, true, |target| target.inverse_temperature = 0.5) > 0.05, "{method}");
    }
    for &method in &SAMPLERS[..2] {
        assert!(
            measure_distance(&tall, method, false, |target| target.block.free_weights.fill(1.0)) > 0.05,
            "{method}"
        );
    }
}

/// Proposition 1 of Volkovs and Zemel (2012).
#[test]
fn the_sequential_proposal_sums_to_one_from_every_matching() {
    let run = Run::default();
    let scores = TestProblem::generate(4, 4, 3.0, 0.0, &mut run.random(4)).to_scores();
    let problem = CanonicalProblem::new(&scores, &MatchOptions::default(), EdgeFilter::All, &run).unwrap();
    for energy in [None, Some(CanonicalEnergy { terms: &DescentEnergy, orientation: problem.orientation })] {
        let target = TemperedTarget::new(&problem.to_single_block(), energy, 1.0);
        let sequential = SequentialMove::new(&target.block, None);
        for (variant, matched_rows) in iproduct!(0..sequential.variant_count(), (0..4).permutations(4)) {
            let get_probability = |proposal: Vec<usize>| {
                sequential.visit_rows(variant, &target, &matched_rows, |row, _, _| proposal[row]).unwrap().exp()
            };
            assert!(((0..4).permutations(4).map(get_probability).sum::<f64>() - 1.0).abs() < 1e-12);
        }
    }
}

#[test]
fn every_method_matches_exact_marginals_beyond_one_gibbs_block() {
    let run = Run::default();
    let problem = TestProblem::generate(10, 10, 3.0, 0.2, &mut run.random(6));
    let exact = solve(&problem.to_scores(), &problem.to_options(Method::Exact), &run).unwrap();
    for method in SAMPLERS {
        let sampled = solve(&problem.to_scores(), &problem.to_options(method), &run).unwrap();
        assert!(sampled.converged && sampled.method == method && sampled.error <= 0.01);
        assert!(exact.pairs().all(|pair| standardize_error(&sampled, pair) < 4.5), "{method}");
    }
}

#[test]
fn rows_with_huge_weights_for_one_column_still_mix() {
    let unmatched = Some([vec![0.0; 3], vec![0.0]]);
    let problem = TestProblem { row_count: 3, column_count: 1, log_weights: vec![200.0, 201.0, 200.5], unmatched };
    let posterior = solve(&problem.to_scores(), &problem.to_options(Method::Mcmc), &Run::default()).unwrap();
    assert!(posterior.converged && problem.enumerate().measure_max_error(&posterior) < 4.5 * posterior.error);
}

#[test]
fn replica_exchange_crosses_energy_barriers() {
    let energy = |partners: &[u32]| 4.0 * measure_path_length(partners);
    let scores = Scores::from_matrix(9, 9, &Vec::from_fn(81, |index| f64::from(index == 0)), Scale::Log).unwrap();
    let [exact, sampled] = [Method::Exact, Method::Mcmc].map(|method| {
        solve_with(&scores, &energy, &MatchOptions { method, ..MatchOptions::default() }, &Run::default()).unwrap()
    });
    assert!(sampled.converged && sampled.diagnostics.replicas.is_some());
    assert!((sampled.probability(0, 0) - exact.probability(0, 0)).abs() < 4.5 * sampled.error);
}

#[test]
fn standard_errors_are_calibrated() {
    let problem = TestProblem::generate(14, 14, 12.0, 0.0, &mut Run::default().random(8));
    let exact = solve(&problem.to_scores(), &problem.to_options(Method::Exact), &Run::default()).unwrap();
    let mut errors = Vec::new();
    for seed in 0..40 {
        let run = Run::new(&RunOptions { seed, ..RunOptions::default() }, &());
        let sampled = solve(&problem.to_scores(), &problem.to_options(Method::Mcmc), &run).unwrap();
        let uncertain_pairs = exact.pairs().filter(|pair| (0.2..0.8).contains(&pair.probability));
        errors.extend(uncertain_pairs.map(|pair| standardize_error(&sampled, pair)));
    }
    assert!(errors.len() >= 200 && errors.iter().all(|&error| error < 5.0));
    assert!(errors.iter().filter(|&&error| error <= 2.0).count() as f64 >= 0.9 * errors.len() as f64);
}

#[test]
fn paths_that_start_in_windows_preserve_the_posterior() {
    let run = Run::default();
    let rng = &mut run.random(9);
    let problem = TestProblem::generate(5, 2, 2.0, 0.1, rng).with_unmatched(1.0, rng);
    let scores = problem.to_scores();
    let canonical = CanonicalProblem::new(&scores, &problem.to_options(Method::Mcmc), EdgeFilter::All, &run).unwrap();
    let mut block = canonical.to_single_block();
    block.reorder(&[3, 0, 4, 2, 1]);
    let target = TemperedTarget::new(&block, None, 1.0);
    let paths = AlternatingPathMove::new(&target, 2);
    let mut state = MatchingState::new_overdispersed(&target, rng);
    let draws = Vec::from_fn(40_000, |_| {
        paths.apply_many(20, 0, &target, &mut state, rng);
        let columns = state.edges.iter().map(|&edge| block.columns[target.column(edge) as usize]);
        canonical.orientation.to_partners(block.rows.iter().zip(columns).sorted().map(|(_, column)| column))
    });
    assert!(problem.enumerate().measure_total_variation(&draws) < 0.02);
}

#[test]
fn a_square_block_can_be_balanced_repeatedly() {
    let scores = TestProblem::generate(60, 60, 30.0, 0.0, &mut Run::default().random(1)).to_scores();
    let posterior = solve(&scores, &MatchOptions::default(), &Run::default()).unwrap();
    assert!(posterior.converged && posterior.traces.concat().iter().all(|log_weight| log_weight.is_finite()));
}

#[test]
fn a_light_edge_that_lies_in_very_many_matchings_is_sampled() {
    // Without the corner there is one matching. With it there are 2^118 more, which have the same total weight.
    let size = 120;
    let weights = Square::from_fn(size, |row, column| match (row, column) {
        (119, 0) => 0.5f64.powi(118),
        _ => f64::from(column >= row),
    });
    let scores = Scores::from_matrix(size, size, weights.values(), Scale::Weight).unwrap();
    let posterior = solve(&scores, &MatchOptions::default(), &Run::default()).unwrap();
    assert!(posterior.converged && (posterior.probability(119, 0) - 0.5).abs() < 4.5 * posterior.error);
}

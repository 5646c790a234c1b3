//! Whole problems, compared with enumeration and closed forms.

use std::assert_matches;

use itertools::Itertools;
use rand::RngExt;

use super::storage::{StoredV1, StoredV2};
use super::testing::{TestProblem, measure_path_length, penalize_descents};
use super::*;
use crate::{Error, Run, RunOptions, Square};

#[test]
fn exact_marginals_and_decisions_match_enumeration() {
    let run = Run::default();
    let mut feasible_count = 0;
    for seed in 0..500 {
        let rng = &mut run.random(seed);
        let [row_count, column_count] = [(); 2].map(|()| rng.random_range(1..=5));
        let spread = [1.0, 8.0, 690.0][seed as usize % 3];
        let mut problem = TestProblem::generate(row_count, column_count, spread, [0.0, 0.5][seed as usize % 2], rng);
        if seed % 5 < 2 {
            problem = problem.with_unmatched(spread, rng);
        }
        if seed % 10 == 0 || seed % 15 == 1 {
            problem.unmatched.as_mut().unwrap()[usize::from(seed % 10 != 0)][0] = f64::NEG_INFINITY;
        }
        let scores = problem.to_scores();
        let options = problem.to_options(Method::Auto);
        let expected = problem.enumerate();
        let log_total = log_permanent(&scores, &options, &run).unwrap();
        assert!(log_total == expected.log_total || (log_total - expected.log_total).abs() < 1e-9, "seed {seed}");
        let Ok(posterior) = solve(&scores, &options, &run) else {
            assert!(expected.probabilities.is_empty());
            continue;
        };
        feasible_count += 1;
        assert!(expected.measure_max_error(&posterior) < 1e-10, "seed {seed}");
        assert!((posterior.log_partition.unwrap() - expected.log_total).abs() < 1e-9);

        let compute_loss = |partners: &Vec<u32>| -> f64 {
            (0..).zip(partners).map(|(row, &column)| 1.0 - posterior.probability(row, column)).sum()
        };
        let min_loss = expected.probabilities.keys().map(compute_loss).fold(f64::INFINITY, f64::min);
        assert!((posterior.decision.as_ref().unwrap().expected_loss - min_loss).abs() < 1e-9, "seed {seed}");
        let (map_partners, _) = expected.probabilities.iter().max_by(|a, b| a.1.total_cmp(b.1)).unwrap();
        let map_pairs = (0..).zip(map_partners.iter().copied()).filter(|pair| pair.1 != UNMATCHED).collect_vec();
        assert_eq!(posterior.decide(Rule::Map, &run).unwrap().pairs, map_pairs);
    }
    assert!((400..490).contains(&feasible_count));
}

#[test]
fn exact_draws_follow_the_posterior() {
    let run = Run::default();
    let rng = &mut run.random(0);
    let problems = [
        TestProblem::generate(5, 3, 1.5, 0.2, rng),
        TestProblem::generate(3, 4, 1.5, 0.3, rng).with_unmatched(1.0, rng),
        TestProblem::generate(5, 5, 2.0, 0.3, rng),
    ];
    for problem in problems {
        let posterior = solve(&problem.to_scores(), &problem.to_options(Method::Exact), &run).unwrap();
        assert!(problem.enumerate().measure_total_variation(&posterior.draws(40_000, &run).unwrap()) < 0.025);
    }
}

#[test]
fn small_higher_order_problems_are_enumerated() {
    let run = Run::default();
    let rng = &mut run.random(1);
    let problems = [
        TestProblem::generate(5, 3, 1.0, 0.1, rng),
        TestProblem::generate(3, 3, 1.0, 0.2, rng).with_unmatched(1.0, rng),
    ];
    for problem in problems {
        let solve = |energy| solve_with(&problem.to_scores(), energy, &problem.to_options(Method::Auto), &run);
        let posterior = solve(&penalize_descents).unwrap();
        let expected = problem.enumerate_with(penalize_descents);
        assert!(expected.measure_max_error(&posterior) < 1e-12);
        assert!((posterior.log_partition.unwrap() - expected.log_total).abs() < 1e-12);
        assert!(expected.measure_total_variation(&posterior.draws(40_000, &run).unwrap()) < 0.025);
        assert_matches!(solve(&|_: &[u32]| f64::NAN), Err(Error::Infeasible(_)));
    }
}

#[test]
fn sampling_one_block_leaves_the_others_exact() {
    let dense_block = (0..40).cartesian_product(0..40).map(|(row, column)| (row, column, 1.0));
    let small_block = [(40, 40, 3.0), (40, 41, 2.0), (41, 40, 2.0), (41, 41, 2.0)];
    let scores = Scores::from_edges(42, 42, dense_block.chain(small_block).collect(), Scale::Weight).unwrap();
    let solve_on_threads = |thread_count| {
        let options = RunOptions { threads: Some(thread_count), ..RunOptions::default() };
        options.start(&(), |run| solve(&scores, &MatchOptions::default(), run)).unwrap()
    };
    let posterior = solve_on_threads(1);
    assert_eq!(posterior.method, Method::Mcmc);
    assert_eq!(posterior.sampled_row_count(), 40);
    let log_total = (1..=40).map(|factor| f64::from(factor).ln()).sum::<f64>() + 10f64.ln();
    assert!((posterior.log_partition.unwrap() - log_total).abs() < 4.5 * posterior.log_partition_error);
    assert!(posterior.converged && (posterior.probability(3, 7) - 0.025).abs() < 4.5 * posterior.error);
    assert!((posterior.probability(40, 40) - 0.6).abs() < 1e-12);
    assert!(posterior.draws(50, &Run::default()).unwrap().iter().all(|draw| draw.iter().copied().sorted().eq(0..42)));
    assert_eq!(posterior, solve_on_threads(3));

    let exact = MatchOptions { method: Method::Exact, ..MatchOptions::default() };
    assert_matches!(solve(&scores, &exact, &Run::default()), Err(Error::TooLarge(message)) if message.contains("40 rows"));
}

#[test]
fn an_unconverged_run_gives_no_decision_and_no_draws() {
    let scores = TestProblem::generate(60, 60, 3.0, 0.0, &mut Run::default().random(0)).to_scores();
    let run = Run::new(&RunOptions { time_limit: 1e-9, ..RunOptions::default() }, &());
    let options = MatchOptions::default();
    for posterior in [solve(&scores, &options, &run), solve_with(&scores, &penalize_descents, &options, &run)] {
        let posterior = posterior.unwrap();
        assert!(!posterior.converged && posterior.decision.is_none());
        assert_matches!(posterior.decide(Rule::Map, &Run::default()), Err(Error::NotConverged(_)));
        assert!(posterior.diagnostics.failure.as_ref().unwrap().contains("try `--time-limit "));
        assert_matches!(posterior.draws(1, &Run::default()), Err(Error::NotConverged(_)));
    }
}

#[test]
fn a_time_limit_below_the_exact_time_selects_sampling() {
    let scores = TestProblem::generate(30, 30, 1.0, 0.0, &mut Run::default().random(0)).to_scores();
    let run = Run::new(&RunOptions { time_limit: 1.0, ..RunOptions::default() }, &());
    assert_eq!(solve(&scores, &MatchOptions::default(), &run).unwrap().method, Method::Mcmc);
}

#[test]
fn comparing_vectors_stops_at_the_time_limit() {
    let values = Vec::from_fn(2_000, |index| index as f64);
    let scores = Scores::from_descriptors(values.clone(), values, 1).unwrap();
    let run = Run::new(&RunOptions { time_limit: 1e-9, ..RunOptions::default() }, &());
    for sharpness in [None, Some(1.0)] {
        let outcome = solve(&scores, &MatchOptions { sharpness, ..MatchOptions::default() }, &run);
        assert_matches!(outcome, Err(Error::TooLarge(message)) if message.contains("--time-limit"));
    }
}

#[test]
fn known_rows_condition_the_posterior() {
    let run = Run::default();
    for seed in 0..200 {
        let rng = &mut run.random(seed);
        let [row_count, column_count] = [(); 2].map(|()| rng.random_range(2..=4));
        let mut problem = TestProblem::generate(row_count, column_count, 2.0, 0.0, rng);
        if seed % 2 == 0 {
            problem = problem.with_unmatched(2.0, rng);
        }
        if seed % 4 == 0 {
            problem.unmatched.as_mut().unwrap()[1][0] = f64::NEG_INFINITY;
        }
        let partner = [0, 1, UNMATCHED][seed as usize % 3];
        let expected = problem.enumerate_with(|partners| if partners[1] == partner { 0.0 } else { f64::INFINITY });
        let mut scores = problem.to_scores();
        scores.set_known(vec![(1, partner)]).unwrap();
        match solve(&scores, &problem.to_options(Method::Auto), &run) {
            Ok(posterior) => assert!(expected.measure_max_error(&posterior) < 1e-10, "seed {seed}"),
            Err(_) => assert!(expected.probabilities.is_empty(), "seed {seed}"),
        }
    }
}

#[test]
fn inadmissible_edges_do_not_link_blocks() {
    let run = Run::default();
    let triangular = Square::from_fn(300, |row, column| if column / 2 >= row / 2 { 0.0 } else { f64::NEG_INFINITY });
    let (log_total, marginals) = Permanent::new(&triangular, &run).unwrap().compute_marginals(&run).unwrap();
    assert!((log_total - 150.0 * 2f64.ln()).abs() < 1e-9);
    assert_eq!(marginals[4][5..7], [0.5, 0.0]);
}

#[test]
fn serialization_round_trips() {
    let run = Run::default();
    let problem = TestProblem::generate(4, 3, 2.0, 0.1, &mut run.random(3));
    for method in [Method::Exact, Method::Mcmc] {
        let posterior = solve(&problem.to_scores(), &problem.to_options(method), &run).unwrap();
        let copy: Posterior = serde_json::from_value(serde_json::to_value(&posterior).unwrap()).unwrap();
        assert_eq!(copy, posterior);
    }
}

#[test]
fn version_1_migrates() {
    let matrix = |values: [f64; 4]| serde_json::json!({"starts": [0, 2, 4], "width": 2, "columns": [0, 1, 0, 1], "values": values});
    let mut stored = serde_json::json!({
        "rows": {"Named": ["a", "b"]}, "columns": {"Numbered": 2}, "group": null, "read": null, "notes": [],
        "method": "exact", "unmatched_rows": [0.0, 0.0], "unmatched_columns": [0.0, 0.0], "log_partition": 2.3,
        "error": 0.0, "diagnostics": {"draws": 0}, "traces": [],
        "decision": {"rule": "hamming", "pairs": [[0, 0], [1, 1]], "expected_loss": 0.8},
        "layout": {"transposed": false, "rows": 2, "shared": 2},
        "probabilities": matrix([0.6, 0.4, 0.4, 0.6]),
        "likeliest": [0, 1],
        "summed": [{
            "weights": matrix([1.0, 2.0 / 3.0, 1.0, 1.0]), "free": [0.0, 0.0], "log_scales": [0.0, 0.0],
            "rows": [0, 1], "columns": [0, 1], "edges": [0, 1, 2, 3],
        }],
        "pool": {"rows": [], "columns": [], "cumulative": []},
    });
    let migrate = |value: &serde_json::Value| {
        Posterior::from(StoredV2::from(serde_json::from_value::<StoredV1>(value.clone()).unwrap()))
    };
    let posterior = migrate(&stored);
    assert_eq!(posterior.probability(0, 1), 0.4);
    assert_eq!(posterior.decision, posterior.decide(Rule::Hamming, &Run::default()).ok());
    let identity_count = posterior.draws(4_000, &Run::default()).unwrap().iter().filter(|draw| draw[0] == 0).count();
    assert!(identity_count.abs_diff(2_400) < 140);

    stored["diagnostics"]["failure"] = "the chains disagree".into();
    assert_matches!(migrate(&stored), Posterior { converged: false, decision: None, .. });
}

#[test]
fn partners_have_runners_up_and_a_threshold_is_strict() {
    let scores = Scores::from_matrix(2, 1, &[6.0, 3.0], Scale::Weight).unwrap();
    let options = MatchOptions { unmatched_row: Some(Unmatched::All(1.0)), ..MatchOptions::default() };
    let posterior = solve(&scores, &options, &Run::default()).unwrap();
    let to_tenths = |candidate: Candidate| (candidate.column, (10.0 * candidate.probability).round());
    let partners =
        posterior.partners().into_iter().map(|(chosen, runner_up)| [chosen, runner_up.unwrap()].map(to_tenths));
    assert_eq!(partners.collect_vec(), [[(Some(0), 6.0), (None, 4.0)], [(None, 7.0), (Some(0), 3.0)]]);
    assert_eq!(posterior.decide(Rule::Above(0.55), &Run::default()).unwrap().pairs, [(0, 0)]);
    assert_eq!(posterior.decide(Rule::Above(0.6), &Run::default()).unwrap().pairs, []);
}

#[test]
fn an_empty_side_leaves_the_other_unmatched() {
    for (row_count, column_count) in [(0, 0), (0, 3), (3, 0)] {
        let scores = Scores::from_matrix(row_count, column_count, &[], Scale::Cost).unwrap();
        for unmatched_row in [Some(Unmatched::All(2.0)), None] {
            let options = MatchOptions { unmatched_row, ..MatchOptions::default() };
            let posterior = solve(&scores, &options, &Run::default()).unwrap();
            assert_eq!(posterior.unmatched_rows, vec![1.0; row_count]);
            assert_eq!(posterior.unmatched_columns, vec![1.0; column_count]);
        }
    }
}

#[test]
fn item_scores_rank_the_best_item_first() {
    let scores = Scores::from_item_scores(&[0.0, 2.0], 1.5).unwrap();
    let posterior = solve(&scores, &MatchOptions::default(), &Run::default()).unwrap();
    assert!((posterior.probability(1, 0) - 1.0 / (1.0 + (-1.5f64).exp())).abs() < 1e-12);
}

#[test]
fn errors_name_their_cause() {
    const INF: f64 = f64::INFINITY;
    let default = MatchOptions::default;
    let cases: [(usize, &[f64], MatchOptions, &str); _] = [
        (2, &[1.0, INF, 2.0, INF], default(), r#"rows "1", "2" compete for the one column "1""#),
        (3, &[1.0, INF, 2.0, INF, 3.0, INF], default(), r#"column "2" has no allowed row"#),
        (1, &[1.0, f64::NAN], default(), "row 1, column 2: NaN"),
        (1, &[-INF], default(), "infinite weight"),
        (2, &[1.0, 1e18, 2.0, 1e18], default(), "round away"),
        (1, &[1.0, 2.0], MatchOptions { method: Method::Gibbs, ..default() }, "gibbs needs a square"),
        (1, &[1.0], MatchOptions { temperature: Some(1.0), ..default() }, "--method sequential"),
        (1, &[1.0], MatchOptions { decide: Rule::Above(0.2), ..default() }, "at least 0.5"),
        (1, &[1.0], MatchOptions { unmatched_row: Some(Unmatched::Each(vec![])), ..default() }, "0 values for 1"),
    ];
    for (row_count, costs, options, expected) in cases {
        let scores = Scores::from_matrix(row_count, costs.len() / row_count, costs, Scale::Cost);
        let message = scores.and_then(|scores| solve(&scores, &options, &Run::default())).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn both_modes_of_a_bimodal_energy_get_their_weight() {
    let energy = |partners: &[u32]| 3.0 * measure_path_length(partners);
    let scores = Scores::from_matrix(7, 7, &Vec::from_fn(49, |index| f64::from(index == 0)), Scale::Log).unwrap();
    let solve = |method, seed| {
        let options = MatchOptions { method, ..MatchOptions::default() };
        solve_with(&scores, &energy, &options, &Run::default().fork(seed)).unwrap()
    };
    let expected = solve(Method::Exact, 0).probability(0, 0);
    for sampled in (0..12).map(|seed| solve(Method::Mcmc, seed)) {
        assert!(sampled.converged && sampled.diagnostics.replicas.is_some());
        assert!((sampled.probability(0, 0) - expected).abs() < 5.0 * sampled.error);
    }
}

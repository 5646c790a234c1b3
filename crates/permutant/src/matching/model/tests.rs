//! Each weight model, on data simulated from known parameters.

use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::fit_weights;
use crate::matching::{MatchOptions, Posterior, Scale, Scores, Sizes, UNMATCHED, solve};
use crate::{Random, Run, RunOptions};

fn sample_normal(rng: &mut Random) -> f64 {
    rng.sample(StandardNormal)
}

fn get_parameter(posterior: &Posterior, name: &str) -> f64 {
    posterior.fit.iter().find(|parameter| parameter.name == name).unwrap().value
}

fn is_poorly_determined(posterior: &Posterior) -> bool {
    posterior.notes.iter().any(|note| note.contains("poorly determined"))
}

/// Asserts that the expected number of wrong rows is near the actual one, where the first `link_count` rows are linked
/// to the columns of the same index. Returns the actual number.
fn assert_calibrated(posterior: &Posterior, link_count: u32) -> f64 {
    let decision = posterior.decision.as_ref().unwrap();
    let correct_count = decision.pairs.iter().filter(|&&(row, column)| row == column && row < link_count).count();
    let spurious_count = decision.pairs.iter().filter(|&&(row, _)| row >= link_count).count();
    let wrong_count = (link_count as usize - correct_count + spurious_count) as f64;
    let tolerance = 5.0 * (wrong_count + 1.0).sqrt();
    assert!((decision.expected_loss - wrong_count).abs() < tolerance, "{} for {wrong_count}", decision.expected_loss);
    assert!(!is_poorly_determined(posterior), "{:?}", posterior.notes);
    wrong_count
}

/// The log likelihood ratios of the pairs that have any, among 600 by 600 records of which 500 are linked.
fn simulate_log_ratios(rng: &mut Random) -> Vec<(u32, u32, f64)> {
    const SEPARATION: f64 = 4.0;
    let pairs = (0..600).cartesian_product(0..600).map(|(row, column)| {
        let signal = sample_normal(rng) + SEPARATION * f64::from(row == column && row < 500);
        (row, column, SEPARATION * (signal - SEPARATION / 2.0))
    });
    pairs.filter(|edge| edge.2 > -1.0).collect()
}

#[test]
fn a_linker_gets_the_offset_of_its_true_link_count() {
    let run = Run::default();
    let prior_odds = 500.0 / (600.0 * 600.0f64);
    let mut edges = simulate_log_ratios(&mut run.random(0));
    edges.iter_mut().for_each(|edge| edge.2 = (edge.2.exp() * prior_odds).log2());
    let scores = Scores::from_edges(600, 600, edges, Scale::Log2Odds).unwrap();
    let posterior = solve(&scores, &MatchOptions::default(), &run).unwrap();
    assert!((get_parameter(&posterior, "log2_offset") - 36f64.log2()).abs() < 1.0, "{:?}", posterior.fit);
    assert_calibrated(&posterior, 500);
    let too_small = MatchOptions { sizes: Some(Sizes([600, 599])), ..MatchOptions::default() };
    assert!(solve(&scores, &too_small, &run).unwrap_err().to_string().contains("too small"));
}

#[test]
fn a_similarity_gets_its_slope_from_known_rows() {
    let run = Run::default();
    let mut edges = simulate_log_ratios(&mut run.random(1));
    edges.iter_mut().for_each(|edge| edge.2 = 50.0 + 10.0 * edge.2);
    let mut scores = Scores::from_edges(600, 600, edges, Scale::Similarity).unwrap();
    assert!(solve(&scores, &MatchOptions::default(), &run).unwrap_err().to_string().contains("--known"));
    scores.set_known((0..600).step_by(3).map(|row| (row, if row < 500 { row } else { UNMATCHED })).collect()).unwrap();
    let posterior = solve(&scores, &MatchOptions::default(), &run).unwrap();
    assert!((get_parameter(&posterior, "slope") - 0.1).abs() < 0.03, "{:?}", posterior.fit);
    assert_eq!([posterior.probability(3, 3), posterior.probability(597, UNMATCHED)], [1.0; 2]);
    assert_calibrated(&posterior, 500);
}

/// Uniform points in a box, of which four fifths are seen again. Each axis is `[extent, sigma, drift]`.
fn simulate_points(count: usize, axes: &[[f64; 3]], rng: &mut Random) -> Scores {
    let mut tables = [Vec::new(), Vec::new()];
    for (index, [extent, sigma, drift]) in (0..count).cartesian_product(axes) {
        let position = extent * rng.random::<f64>();
        let source = if 5 * index < 4 * count { position } else { extent * rng.random::<f64>() };
        tables[0].push(position);
        tables[1].push(source + drift + sigma * sample_normal(rng));
    }
    let [rows, columns] = tables;
    Scores::from_points(rows, columns, axes.len()).unwrap()
}

#[test]
fn points_get_their_noise_and_drift_on_each_axis() {
    let run = Run::default();
    let scenes: [&[[f64; 3]]; _] = [
        &[[3e4, 1.0, 0.0]],
        &[[200.0, 1.0, 0.0], [200.0, 1.0, 0.0]],
        &[[300.0, 0.5, 9.0], [300.0, 0.5, -6.0], [0.0, 0.0, 0.0]],
        &[[1e-3, 1e-5, 0.0], [1e-3, 1e-5, 2e-5], [4e-3, 1e-4, 0.0]],
        &[[1.0, 0.004, 0.0], [1e3, 4.0, 0.0]],
        &[[10.0, 1.0, 0.0]; 16],
    ];
    for (seed, axes) in (0..).zip(scenes) {
        let posterior =
            solve(&simulate_points(1_000, axes, &mut run.random(seed)), &MatchOptions::default(), &run).unwrap();
        for (axis, [_, sigma, drift]) in (1..).zip(axes).filter(|(_, [extent, ..])| *extent > 0.0) {
            assert!(
                (get_parameter(&posterior, &format!("sigma_{axis}")) / sigma - 1.0).abs() < 0.2,
                "{:?}",
                posterior.fit
            );
            assert!(
                (get_parameter(&posterior, &format!("drift_{axis}")) - drift).abs() < 0.25 * sigma,
                "{:?}",
                posterior.fit
            );
        }
        assert!((get_parameter(&posterior, "links") - 800.0).abs() < 50.0, "{:?}", posterior.fit);
        assert_calibrated(&posterior, 800);
    }
}

#[test]
fn points_that_did_not_move_leave_the_noise_of_the_others() {
    let run = Run::default();
    for link_count in [600, 900] {
        let rng = &mut run.random(0);
        let rows = Vec::from_fn(2_000, |_| 500.0 * rng.random::<f64>());
        let columns = Vec::from_fn(2_000, |index| match index / 2 {
            ..600 => rows[index],
            row if row < link_count => rows[index] + sample_normal(rng),
            _ => 500.0 * rng.random::<f64>(),
        });
        let posterior = solve(&Scores::from_points(rows, columns, 2).unwrap(), &MatchOptions::default(), &run).unwrap();
        let pairs = &posterior.decision.as_ref().unwrap().pairs;
        assert!(pairs.len().abs_diff(link_count) < 20, "{} pairs, {:?}", pairs.len(), posterior.fit);
        assert!(pairs.iter().filter(|(row, column)| row != column).count() < 20);
    }
}

#[test]
fn sigma_and_radius_fix_the_scale_and_the_gate() {
    let scores = Scores::from_points(vec![0.0, 10.0], vec![0.5, 2.5, 13.5], 1).unwrap();
    let options = MatchOptions { sigma: Some(2.0), radius: Some(3.0), ..MatchOptions::default() };
    let posterior = solve(&scores, &options, &Run::default()).unwrap();
    assert_eq!(posterior.pairs().map(|pair| (pair.row, pair.column)).collect_vec(), [(0, 0), (0, 1)]);
    assert!((posterior.probability(0, 0) / posterior.probability(0, 1) - 0.75f64.exp()).abs() < 1e-3);
    assert!(is_poorly_determined(&posterior));
}

#[test]
fn groups_share_parameters_on_any_number_of_threads() {
    let rng = &mut Run::default().random(0);
    let groups = Vec::from_fn(120, |index| simulate_points(index % 3 * 5, &[[60.0, 1.0, 0.0]; 2], rng));
    let [groups, threaded_groups] = [1, 3].map(|thread_count| {
        let mut groups = groups.clone();
        let options = RunOptions { threads: Some(thread_count), ..RunOptions::default() };
        options.start(&(), |run| fit_weights(&mut groups, &MatchOptions::default(), run)).map(|()| groups).unwrap()
    });
    assert_eq!(groups, threaded_groups);
    assert!(groups.iter().map(|scores| &scores.fit).all_equal());
    let posterior = solve(&groups[1], &MatchOptions::default(), &Run::default()).unwrap();
    assert!((get_parameter(&posterior, "sigma_1") - 1.0).abs() < 0.15 && !is_poorly_determined(&posterior));
}

#[test]
fn degenerate_vectors_give_finite_probabilities() {
    let line = Vec::from_fn(40, |index| index as f64 * 1.5);
    let cases = [
        (vec![], vec![]),
        (vec![1.0], vec![]),
        (vec![], vec![1.0]),
        (vec![1.0], vec![1.0]),
        (vec![2.0; 14], vec![2.0; 14]),
    ];
    for ((rows, columns), create) in
        cases.into_iter().cartesian_product([Scores::from_points, Scores::from_descriptors])
    {
        let posterior = solve(&create(rows, columns, 1).unwrap(), &MatchOptions::default(), &Run::default()).unwrap();
        assert!(posterior.unmatched_rows.iter().all(|probability| (0.0..=1.0).contains(probability)));
        assert!(posterior.fit.iter().all(|parameter| parameter.value.is_finite()), "{:?}", posterior.fit);
        let copies = solve(&create(line.clone(), line.clone(), 1).unwrap(), &MatchOptions::default(), &Run::default());
        assert_eq!(assert_calibrated(&copies.unwrap(), 40), 0.0);
    }
}

#[test]
fn descriptors_separate_true_pairs_from_chance_neighbors() {
    let run = Run::default();
    let solve_with_links = |link_count: usize| {
        let rng = &mut run.random(0);
        let rows = Vec::from_fn(500 * 24, |_| sample_normal(rng));
        let columns = Vec::from_fn(500 * 24, |index| match index / 24 {
            row if row < link_count => 0.9 * rows[index] + 0.436 * sample_normal(rng),
            _ => sample_normal(rng),
        });
        solve(&Scores::from_descriptors(rows, columns, 24).unwrap(), &MatchOptions::default(), &run).unwrap()
    };
    assert!(assert_calibrated(&solve_with_links(300), 300) < 15.0);
    let unrelated = solve_with_links(0);
    assert!(unrelated.decision.as_ref().unwrap().pairs.len() < 10, "{:?}", unrelated.fit);
    assert!(is_poorly_determined(&unrelated));
}

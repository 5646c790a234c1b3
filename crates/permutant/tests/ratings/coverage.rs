//! 90% intervals contain the true ratings, on every kind of schedule.

use std::ops::Range;

use rand::RngExt;
use rand_distr::StandardNormal;
use serde_json::json;

use super::simulation::{SimulatedLog, compute_mean_width, solve_by_default};

fn check_coverage(log_count: u64, expected: Range<f64>, simulate: impl Fn(u64) -> SimulatedLog) {
    let compute_coverage = |log: SimulatedLog| log.compute_coverage(&solve_by_default(&log.text));
    let coverage = (0..log_count).map(simulate).map(compute_coverage).sum::<f64>() / log_count as f64;
    assert!(expected.contains(&coverage), "the coverage is {coverage}");
}

#[test]
fn random_pairs_with_and_without_ties_and_in_a_close_field() {
    for (deviation, tie_rate) in [(100.0, 0.0), (100.0, 0.45), (20.0, 0.0)] {
        check_coverage(15, 0.84..0.95, |seed| {
            SimulatedLog { tie_rate, ..SimulatedLog::new(seed, 30, deviation, "") }.with_random_games(2000)
        });
    }
}

fn simulate_ladder(seed: u64, item_count: usize, games_per_item: usize) -> SimulatedLog {
    let mut log = SimulatedLog::new(seed, item_count, 400.0, "");
    for index in 0..item_count * games_per_item {
        let lower = log.rng.random_range(..item_count);
        let mut pair = [lower, lower + log.rng.random_range(1..=8)];
        if pair[1] < item_count {
            pair.rotate_left(index % 2);
            log.play(pair, 0.0, "");
        }
    }
    log
}

#[test]
fn a_ladder_is_not_compressed() {
    check_coverage(15, 0.78..0.97, |seed| simulate_ladder(seed, 60, 70));
}

#[test]
fn a_chain_of_versions_is_not_compressed() {
    check_coverage(20, 0.78..0.99, |seed| {
        let mut log = SimulatedLog::new(seed, 30, 0.0, "");
        for item in 1..30 {
            log.ratings[item] = log.ratings[item - 1] + 60.0 + 30.0 * log.rng.sample::<f64, _>(StandardNormal);
        }
        (0..29 * 100).for_each(|index| _ = log.play([index % 29, index % 29 + 1], 0.0, ""));
        log
    });
}

#[test]
fn swiss_rounds_are_not_inflated_in_either_row_order() {
    for is_reversed in [false, true] {
        check_coverage(10, 0.75..0.95, |seed| {
            let mut log = SimulatedLog::new(seed, 60, 120.0, "");
            let mut points = [0.0; 60];
            for _ in 0..15 {
                let standings = points.map(|points| points + log.rng.random::<f64>() / 2.0);
                let mut order = Vec::from_iter(0..60);
                order.sort_by(|&a, &b| standings[a].total_cmp(&standings[b]));
                for (index, &(mut pair)) in order.as_chunks::<2>().0.iter().enumerate() {
                    pair.rotate_left(index % 2);
                    let score = log.play(pair, 0.0, "");
                    points[pair[0]] += score;
                    points[pair[1]] += 1.0 - score;
                }
            }
            let mut lines: Vec<&str> = log.text.lines().collect();
            if is_reversed {
                lines[1..].reverse();
            }
            SimulatedLog { text: lines.join("\n"), ..log }
        });
    }
}

#[test]
fn many_players_with_few_games_each() {
    check_coverage(1, 0.87..0.93, |seed| SimulatedLog::new(seed, 1200, 170.0, "").with_random_games(9000));
}

#[test]
fn a_long_ladder_keeps_its_span() {
    let mut log = SimulatedLog::new(0, 700, 0.0, "");
    log.ratings = Vec::from_fn(700, |item| 20.0 * item as f64);
    for index in 0..60_000 {
        let mut pair = [index % 694, index % 694 + log.rng.random_range(1..=6)];
        pair.rotate_left(usize::from(log.rng.random::<bool>()));
        log.play(pair, 0.0, "");
    }
    let ranking = solve_by_default(&log.text);
    let means = ranking.worths.iter().flatten().map(|worth| worth.mean);
    let span = means.clone().fold(f64::MIN, f64::max) - means.fold(f64::MAX, f64::min);
    assert!((span / 14_000.0 - 1.0).abs() < 0.12, "{span}");
}

#[test]
fn judges_and_prompts_with_tastes_each_widen_the_intervals() {
    let mut log = SimulatedLog::new(0, 10, 100.0, ",judge,prompt");
    let tastes = Vec::from_fn(80, |_| Vec::from_fn(10, |_| 100.0 * log.rng.sample::<f64, _>(StandardNormal)));
    for _ in 0..8000 {
        let pair = log.sample_pair();
        let [judge, prompt] = [0..40, 40..80].map(|range| log.rng.random_range(range));
        let offset = [judge, prompt].map(|voter: usize| tastes[voter][pair[0]] - tastes[voter][pair[1]]);
        log.play(pair, offset[0] + offset[1], &format!(",j{judge},p{prompt}"));
    }
    let [none, judge, prompt, both] = ["none", "judge", "prompt", "judge,prompt"]
        .map(|voter| compute_mean_width(&log.solve(json!({"voter": voter}))).powi(2));
    assert!(judge > 2.0 * none && prompt > 2.0 * none, "{none}, {judge}, {prompt}");
    assert!((both / (judge + prompt - none) - 1.0).abs() < 0.15, "{both}");
}

//! Exact sums.

use itertools::Itertools;
use permutant::Run;
use permutant::matching::{MatchOptions, Method, Scale, Scores, log_permanent, solve};
use permutant_bench::{header, in_turns, on_threads, time};
use serde_json::json;

use crate::common::{Result, with_method};
use crate::problems::{allow_misses, generate_dense, generate_scene, to_scores};

pub fn run_study() -> Result {
    header(
        "Dense blocks",
        "size | log permanent | all marginals | ratio | permanent on 2 threads | marginals on 2 threads",
    );
    for size in [20, 24, 28] {
        let scores = to_scores(&generate_dense("flat", size, 1));
        let options = with_method(Method::Exact);
        let total = in_turns(|threads| on_threads(threads, |run| time(|| log_permanent(&scores, &options, run)).0));
        let all_marginals = in_turns(|threads| on_threads(threads, |run| time(|| solve(&scores, &options, run)).0));
        let [permanent, marginals] = [total.0, all_marginals.0].map(|seconds| 1e3 * seconds);
        let speedups = format!("{:.2} times | {:.2} times", total.0 / total.1, all_marginals.0 / all_marginals.1);
        println!("| {size} | {permanent:.2} ms | {marginals:.2} ms | {:.1} | {speedups} |", all_marginals.0 / total.0);
    }
    header("Small problems, from an array to the decision", "size | all matched | rows may miss");
    for size in [5, 10] {
        let values = generate_dense("flat", size, 1);
        let microseconds = |options: MatchOptions| {
            let solve_once =
                || solve(&Scores::from_matrix(size, size, values.values(), Scale::Log)?, &options, &Run::default());
            1e4 * time(|| (0..100).try_for_each(|_| solve_once().map(drop))).0
        };
        println!(
            "| {size} | {:.1} µs | {:.1} µs |",
            microseconds(MatchOptions::default()),
            microseconds(allow_misses())
        );
    }
    Ok(())
}

/// What the peers compute.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum PeerTask {
    Marginals,
    Permanents,
}

/// Prints a line of JSON for each problem: its pairs' log weights, and our time and answer.
pub fn print_peer_problems(kind: PeerTask) -> Result {
    let run = Run::default();
    let print = |name: String, scores: &Scores, seconds: f64, answer: serde_json::Value| {
        let shape = [scores.rows().count(), scores.columns().count()];
        let pairs = scores.log_weights().collect_vec();
        println!("{}", json!({"name": name, "shape": shape, "pairs": pairs, "seconds": seconds, "answer": answer}));
    };
    match kind {
        PeerTask::Marginals => {
            let dense_problems =
                [12, 13, 14].map(|size| (format!("dense, {size}"), to_scores(&generate_dense("flat", size, 1))));
            let gated = [(50, 2.5), (50, 3.7), (50, 5.3), (200, 2.5), (200, 3.7), (200, 5.3), (2000, 2.5), (2000, 3.7)]
                .map(|(tracks, candidates)| {
                    (format!("{tracks} tracks, {candidates} candidates each"), generate_scene(tracks, candidates, 1).0)
                });
            for (name, scores) in dense_problems.into_iter().chain(gated) {
                let options = MatchOptions { method: Method::Exact, ..allow_misses() };
                let (seconds, posterior) = on_threads(1, |run| time(|| solve(&scores, &options, run)));
                let pairs = posterior?.pairs().map(|pair| (pair.row, pair.column, pair.probability)).collect_vec();
                print(name, &scores, seconds, json!(pairs));
            }
        }
        PeerTask::Permanents => {
            for (kind, size) in [("sharp", 20), ("flat", 20), ("flat", 24), ("flat", 28), ("flat", 32)] {
                let scores = to_scores(&generate_dense(kind, size, 1));
                let (seconds, log_total) = time(|| log_permanent(&scores, &MatchOptions::default(), &run));
                print(format!("{kind}, {size}"), &scores, seconds, json!(log_total?));
            }
        }
    }
    Ok(())
}

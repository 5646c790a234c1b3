//! Whether a sampled run's stated error is calibrated, on problems that can also be summed.

use itertools::Itertools;
use permutant::matching::{Energy, MatchOptions, Method, Scale, Scores, Unmatched, solve, solve_with};
use permutant::{Run, RunOptions, Square};
use permutant_bench::header;

use crate::common::Result;
use crate::problems::{build_cycle, generate_board, generate_dense, generate_scene, to_scores};

pub fn run_study(seeds: u64) -> Result {
    header(
        "Sampled probabilities against exact ones, in units of the run's stated error",
        "problem | converged runs | within 2: uncertain pairs | within 2: the worst such pair | largest error of any pair",
    );
    let default_options = MatchOptions::default;
    for kind in ["flat", "sharp", "clustered"] {
        print_coverage(
            &format!("{kind}, 20"),
            (to_scores(&generate_dense(kind, 20, 1)), default_options()),
            None,
            seeds,
        )?;
    }
    print_coverage("60 tracks, 5.3 candidates each", generate_scene(60, 5.3, 1), None, seeds)?;
    print_coverage("dominoes, 12 by 12, sharp", (generate_board(12, 12, 2.0, 1), default_options()), None, seeds)?;
    print_coverage("ring of 24 with two modes", (to_scores(&build_cycle(24)), default_options()), None, seeds)?;
    let contested = Scores::from_matrix(16, 9, generate_dense("sharp", 12, 2).values(), Scale::Log)?;
    let tiny_unmatched = MatchOptions { unmatched_row: Some(Unmatched::All(-60.0)), ..default_options() };
    print_coverage("16 rows and 9 columns, with a tiny unmatched weight", (contested, tiny_unmatched), None, seeds)?;
    let energy =
        |partners: &[u32]| 3.0 * partners.windows(2).map(|pair| f64::from(pair[0].abs_diff(pair[1]))).sum::<f64>();
    let log_weights = Square::from_fn(7, |row, column| f64::from(row + column == 0));
    print_coverage(
        "7 rows, an energy with two modes",
        (to_scores(&log_weights), default_options()),
        Some(&energy),
        seeds,
    )
}

fn print_coverage(
    name: &str,
    (scores, options): (Scores, MatchOptions),
    energy: Option<&dyn Energy>,
    seeds: u64,
) -> Result {
    let solve_by = |method, seed| {
        let run = Run::new(&RunOptions { seed, ..RunOptions::default() }, &());
        let options = MatchOptions { method, ..options.clone() };
        energy.map_or_else(|| solve(&scores, &options, &run), |energy| solve_with(&scores, energy, &options, &run))
    };
    let exact = solve_by(Method::Exact, 0)?.pairs().collect_vec();
    let mut covered_counts = vec![0.0; exact.len()];
    let mut converged_count = 0.0;
    let mut max_error = 0.0f64;
    for seed in 0..seeds {
        let sampled = solve_by(Method::Mcmc, seed)?;
        if sampled.converged() {
            converged_count += 1.0;
            for (pair, count) in exact.iter().zip(&mut covered_counts) {
                let error = (sampled.probability(pair.row, pair.column) - pair.probability).abs() / sampled.error;
                *count += f64::from(error <= 2.0);
                max_error = max_error.max(error);
            }
        }
    }
    // Pairs that are all but certain or impossible would inflate the coverage.
    let uncertain = exact.iter().zip(covered_counts).filter(|(pair, _)| (0.1..0.9).contains(&pair.probability));
    let coverages = uncertain.map(|(_, count)| 100.0 * count / converged_count).collect_vec();
    let mean = coverages.iter().sum::<f64>() / coverages.len() as f64;
    let worst = coverages.into_iter().fold(100.0, f64::min);
    println!("| {name} | {converged_count} of {seeds} | {mean:.1}% | {worst:.1}% | {max_error:.1} |");
    Ok(())
}

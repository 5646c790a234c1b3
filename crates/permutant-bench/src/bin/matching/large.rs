//! Large problems, with default options.

use permutant::RunOptions;
use permutant::matching::Posterior;
use permutant_bench::header;

use crate::common::{Result, time_solve};
use crate::problems::generate_scene;

fn format_outcome(posterior: &Posterior) -> String {
    format!(
        "{} | {} | {:.4}",
        posterior.sampled_row_count(),
        if posterior.converged() { "yes" } else { "no" },
        posterior.error
    )
}

pub fn time_gated_scenes() -> Result {
    header("Gated scenes", "tracks | candidates each | threads | time | a track | sampled rows | converged | error");
    for (tracks, candidates, threads) in
        [(100_000, 3.7, 2), (3_000, 8.0, 2), (10_000, 8.0, 1), (10_000, 8.0, 2), (30_000, 8.0, 2), (100_000, 8.0, 2)]
    {
        let (scores, options) = generate_scene(tracks, candidates, 1);
        let (seconds, posterior) =
            time_solve(&scores, &options, RunOptions { threads: Some(threads), ..RunOptions::default() })?;
        let microseconds = 1e6 * seconds / tracks as f64;
        println!(
            "| {tracks} | {candidates} | {threads} | {seconds:.2} s | {microseconds:.0} µs | {} |",
            format_outcome(&posterior)
        );
    }
    Ok(())
}

//! What the benchmarks share. Each binary prints Markdown tables of ratios measured in one run.

use std::path::{Path, PathBuf};
use std::time::Instant;

use permutant::data::Dataset;
use permutant::io::{ReadOptions, read_rankings};
use permutant::{Run, RunOptions, Unranked};

/// The shortest time of `job`, in seconds, over about a second of repeats (at least two), and its result.
pub fn time<T>(mut job: impl FnMut() -> T) -> (f64, T) {
    let first_start = Instant::now();
    let mut min_seconds = f64::INFINITY;
    let mut repeat_count = 0;
    loop {
        let start = Instant::now();
        let result = std::hint::black_box(job());
        min_seconds = min_seconds.min(start.elapsed().as_secs_f64());
        repeat_count += 1;
        if repeat_count >= 2 && first_start.elapsed().as_secs_f64() > 1.0 {
            return (min_seconds, result);
        }
    }
}

/// The shortest `seconds` on one thread and on two. They alternate, so that background load affects both.
pub fn in_turns(seconds: impl Fn(usize) -> f64) -> (f64, f64) {
    (0..4).fold((f64::INFINITY, f64::INFINITY), |(one, two), _| (one.min(seconds(1)), two.min(seconds(2))))
}

/// The geometric mean of some ratios.
pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

/// Prints a Markdown table's title and header, whose columns are separated by ` | `.
pub fn header(title: &str, columns: &str) {
    println!("\n### {title}\n\n| {columns} |\n|{}", "---|".repeat(columns.split(" | ").count()));
}

/// The files in `directory`, sorted by name.
pub fn files(directory: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(directory).unwrap_or_else(|cause| panic!("{}: {cause}", directory.display()));
    let mut files: Vec<_> = entries.map(|entry| entry.expect("a readable directory").path()).collect();
    files.sort();
    files
}

/// A file's name without its directory.
pub fn name(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into()
}

/// A PrefLib file, with the items left off a ballot below those on it.
pub fn read_ballots(file: &Path) -> Dataset {
    let options = ReadOptions { unranked: Some(Unranked::Below), ..ReadOptions::default() };
    read_rankings(&[file.to_path_buf().into()], &options).unwrap_or_else(|cause| panic!("{cause}")).remove(0)
}

/// Runs `job` on `threads` threads.
pub fn on_threads<T: Send>(threads: usize, job: impl FnOnce(&Run) -> T + Send) -> T {
    RunOptions { threads: Some(threads), ..RunOptions::default() }.start(&(), |run| Ok(job(run))).expect("threads")
}

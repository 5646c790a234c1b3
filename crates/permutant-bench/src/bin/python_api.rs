//! The Rust API's seconds on a problem that benchmarks/python_api.py sends as JSON on standard input.

use permutant::Run;
use permutant::matching::{self, MatchOptions, Scale, Scores};
use permutant::rank::Problem;
use permutant_bench::{read_ballots, time};
use serde_json::{Value, from_value};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut problem: Value = serde_json::from_reader(std::io::stdin().lock())?;
    let options = problem["options"].take();
    let seconds = if let Some(file) = problem["file"].as_str() {
        let options = from_value(options)?;
        let (seconds, ranking) = time(|| Problem::new(read_ballots(file.as_ref()), options).solve(&Run::default()));
        ranking.map(|_| seconds)?
    } else {
        let options: MatchOptions = from_value(options)?;
        let (row_count, column_count) = from_value(problem["shape"].take())?;
        let matrix: Option<Vec<f64>> = from_value(problem["matrix"].take())?;
        let edges: Option<Vec<(u32, u32, f64)>> = from_value(problem["edges"].take())?;
        let build_scores = || match &matrix {
            Some(costs) => Scores::from_matrix(row_count, column_count, costs, Scale::Cost),
            None => Scores::from_edges(row_count, column_count, edges.clone().unwrap_or_default(), Scale::Cost),
        };
        let (seconds, posterior) = time(|| matching::solve(&build_scores()?, &options, &Run::default()));
        posterior.map(|_| seconds)?
    };
    println!("{seconds}");
    Ok(())
}

//! Permutant's side of `benchmarks/kemeny.py`: reads a JSON matrix of margins, and times the search for its best order.

use permutant::optimize::ordering::best_order;
use permutant::{Run, Square};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rows: Vec<Vec<f64>> = serde_json::from_reader(std::io::stdin().lock())?;
    let margins = Square::from_values(rows.len(), rows.concat());
    let (seconds, best) = permutant_bench::time(|| best_order(&margins, &Run::default()));
    let best = best?;
    let report = serde_json::json!({
        "seconds": seconds, "order": best.order, "lower_bound": best.lower_bound, "proven": best.proven
    });
    println!("{report}");
    Ok(())
}

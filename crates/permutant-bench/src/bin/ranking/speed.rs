//! Speed of ranking: the exact table, the insertion sampler and the default run, each beside its baseline.

use std::path::Path;
use std::time::Instant;

use itertools::Itertools;
use permutant::optimize::ordering::local_order;
use permutant::rank::exact::{Wanted, sum_orders};
use permutant::rank::kernel::{Adjacent, Block, Insertion};
use permutant::rank::{Layout, Margins, Problem, RankOptions};
use permutant::sampler::Kernel;
use permutant::sampler::statistics::{Halves, mean, variance};
use permutant::{Run, RunOptions, Square};
use permutant_bench::{files, geometric_mean, header, in_turns, name, on_threads, read_ballots, time};
use rand::RngExt;

use crate::baselines::{enumeration, log_domain_table};

/// The PrefLib files with 140 to 885 items, at their learned dispersions.
const SAMPLED: [(&str, f64); 6] = [
    ("00051-00000012.soi", 0.986),
    ("00046-00000003.soc", 0.970),
    ("00050-00000001.soc", 0.999),
    ("00015-00000001.soc", 0.956),
    ("00010-00000001.soi", 0.988),
    ("00041-00000001.soc", 0.965),
];

pub fn exact(effort: f64) {
    header(
        "Exact rank probabilities, with no split",
        "items | baseline | its time | one thread | ratio | two threads | speed-up",
    );
    for size in [11, 16, 20, 22, 24, 26].into_iter().filter(|&size| effort >= 1.0 || size <= 20) {
        let mut random = Run::default().random(size as u64);
        let noise = Square::from_fn(size, |_, _| random.random::<f64>());
        let odds = Square::from_fn(size, |a, b| noise[a][b] - noise[b][a]);
        let ours =
            |run: &Run| time(|| sum_orders(&odds, Wanted { ranks: true, ..Wanted::default() }, run).unwrap().ranks);
        let (one, two) = in_turns(|threads| on_threads(threads, ours).0);
        let actual = ours(&Run::default()).1;
        let (baseline, (slow, truth)) = if size > 11 {
            ("scalar log-domain table", time(|| log_domain_table(&odds)))
        } else {
            ("enumeration", time(|| enumeration(&odds)))
        };
        assert!(actual.values().iter().zip(truth.values()).all(|(a, b)| (a - b).abs() < 1e-9), "the answers differ");
        let [slow_ms, one_ms, two_ms] = [slow, one, two].map(|seconds| 1e3 * seconds);
        println!(
            "| {size} | {baseline} | {slow_ms:.1} ms | {one_ms:.3} ms | {:.1} | {two_ms:.3} ms | {:.2} |",
            slow / one,
            one / two
        );
        if size == 26 {
            share_of_bandwidth(one);
        }
    }
}

/// The table of 26 items is cleared, written and read twice. It is filled in 2^9 chunks, each from 4.5 others on average.
fn share_of_bandwidth(seconds: f64) {
    const PASSES: f64 = 8.5;
    let table: Vec<u64> = (0..1 << 26).collect();
    let (pass, _) = time(|| std::hint::black_box(&table).iter().sum::<u64>());
    let rate = |seconds: f64| size_of_val(&table[..]) as f64 / seconds / 1e9;
    println!(
        "\nAt 26 items it moves {:.1} GB/s; a plain sum over as much memory, {:.1}.",
        rate(seconds / PASSES),
        rate(pass)
    );
}

/// What one chain achieves in a second, at worst over the items.
struct Rates {
    /// Effective samples of the rank, and of its squared deviation, which antithetic moves cannot flatter.
    ess: f64,
    spread_ess: f64,
    /// The variance between seeds of the mean rank.
    variance: f64,
}

/// Runs 16 chains of equal length for about `seconds` in all, after a burn-in of the same length, which is not timed.
fn rates<K: Kernel>(kernel: &K, mut state: K::State, seconds: f64) -> Rates {
    const CHAINS: usize = 16;
    let (mut random, started, mut sweeps) = (Run::default().random(0), Instant::now(), 0usize);
    while started.elapsed().as_secs_f64() < seconds / 4.0 {
        kernel.sweep(&mut state, &mut random);
        sweeps += 1;
        if sweeps.is_multiple_of(32) {
            kernel.tune(&mut state);
        }
    }
    let (mut marginal_sums, mut draws, started) = (vec![0.0; kernel.cells()], vec![], Instant::now());
    while started.elapsed().as_secs_f64() < seconds {
        kernel.advance(&mut state, &mut random, &mut marginal_sums);
        draws.push(kernel.draw(&state));
    }
    let (seconds, length) = (started.elapsed().as_secs_f64(), draws.len() / CHAINS);
    let mut worst = Rates { ess: f64::INFINITY, spread_ess: f64::INFINITY, variance: 0.0 };
    for item in 0..draws[0].len() {
        let ranks = draws.iter().map(|draw| f64::from(draw[item])).collect_vec();
        let (centre, means) = (mean(&ranks), ranks.chunks_exact(length).map(mean).collect_vec());
        let ess = |values: Vec<f64>| Halves::new(&[values]).map_or(f64::INFINITY, |halves| halves.ess() / seconds);
        worst.variance = worst.variance.max(variance(&means) * seconds / CHAINS as f64);
        worst.spread_ess = worst.spread_ess.min(ess(ranks.iter().map(|rank| (rank - centre).powi(2)).collect()));
        worst.ess = worst.ess.min(ess(ranks));
    }
    worst
}

pub fn sampler(directory: &Path, effort: f64) {
    let columns = "items | phi | Algorithm 2, ns a step | its ESS a second | ours | ratio | ratio for the spread | variance ratio";
    header("The worst item's rank, on one thread", columns);
    let mut ratios = vec![];
    for (file, phi) in SAMPLED {
        let margins = Margins::of(&read_ballots(&directory.join(file)).profile).margins;
        let (size, sharpness, mut random) = (margins.size(), -phi.ln(), Run::default().random(1));
        let (layout, order) = (Layout::new(size), local_order(&margins, &Run::default()).unwrap());
        let block = &Block::new(&margins, &order, 0);
        let insertion = Insertion { block, layout, sharpness, heat: 1.0 };
        let ours = rates(&insertion, insertion.start(&mut random), effort);
        // The baseline starts near the mode, gets longer, and records seldom enough for that to cost nothing.
        let mut adjacent = Adjacent::new(Square::from_fn(size, |a, b| sharpness * margins[a][b]), layout);
        adjacent.steps = 1000 * size;
        let (mut state, started) = (order, Instant::now());
        (0..20).for_each(|_| adjacent.sweep(&mut state, &mut random));
        let step = 1e9 * started.elapsed().as_secs_f64() / (20 * adjacent.steps) as f64;
        let theirs = rates(&adjacent, state, 6.0 * effort);
        let ratio = [ours.ess / theirs.ess, ours.spread_ess / theirs.spread_ess, theirs.variance / ours.variance];
        let shown = ratio.iter().map(|ratio| format!("{ratio:.1}")).join(" | ");
        println!("| {size} | {phi} | {step:.1} | {:.0} | {:.0} | {shown} |", theirs.ess, ours.ess);
        ratios.push(ratio);
    }
    let means = (0..3).map(|column| geometric_mean(&ratios.iter().map(|ratio| ratio[column]).collect_vec()));
    println!("| geometric mean | | | | | {} |", means.map(|mean| format!("{mean:.1}")).join(" | "));
}

/// Reads and ranks a file with default options on two threads: the seconds, and a row of the table.
fn run_default(file: &Path) -> (f64, String) {
    let started = Instant::now();
    let problem = Problem::new(read_ballots(file), RankOptions::default());
    let ranking =
        RunOptions { threads: Some(2), ..RunOptions::default() }.start(&(), |run| problem.solve(run)).unwrap();
    let (seconds, sampler) = (started.elapsed().as_secs_f64(), &ranking.diagnostics.sampler);
    let outcome = sampler.failure.clone().unwrap_or(format!("converged, error {:.4}", ranking.error));
    (seconds, format!("| {} | {} | {} | {seconds:.3} | {outcome} |", name(file), ranking.items.len(), sampler.draws))
}

pub fn elections(directory: &Path) {
    header("Default runs on elections: the median and the slowest", "file | items | bags | seconds | outcome");
    let runs =
        files(directory).iter().map(|file| run_default(file)).sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
    println!("{}\n{}", runs[runs.len() / 2].1, runs[runs.len() - 1].1);
}

pub fn large(directory: &Path) {
    header("Default runs on large files", "file | items | bags | seconds | outcome");
    files(directory).iter().for_each(|file| println!("{}", run_default(file).1));
}

//! Whether stated errors, intervals and probabilities are calibrated.

use std::path::Path;

use itertools::Itertools;
use permutant::data::ProfileBuilder;
use permutant::rank::{Method, Problem, RankOptions, Ranking, simulate};
use permutant::{Profile, Run, RunOptions, Unranked};
use permutant_bench::{files, header, read_ballots};
use rand::RngExt;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;

const SEEDS: u64 = 200;

fn solve(profile: &Profile, options: RankOptions, seed: u64, precision: f64) -> Ranking {
    let problem = Problem::new(profile.clone(), options);
    RunOptions { seed, precision, ..RunOptions::default() }.start(&(), |run| problem.solve(run)).unwrap()
}

fn ballots(size: usize, voters: usize, phi: f64, seed: u64) -> Profile {
    simulate(size, voters, phi, &mut Run::default().random(seed)).unwrap()
}

/// Five voter groups of equal size with unrelated orders.
fn generate_multimodal_profile(size: usize, voters: f64, seed: u64) -> Profile {
    let random = ballots(size, 5, 1.0, seed);
    let orders = random.ballots().map(|ballot| (voters, ballot.entries.iter().map(|entry| entry.item).collect()));
    Profile::from_orders(random.items().to_vec(), orders, Unranked::Below).unwrap()
}

pub fn errors() {
    let columns = "problem | converged | within two stated errors | worst, in stated errors";
    header("Sampled rank probabilities against exact ones, over 200 seeds", columns);
    let (bagged, fixed) = (RankOptions::default(), RankOptions { phi: Some(0.5), ..RankOptions::default() });
    let problems = [
        ("plain, easy: 16 items", ballots(16, 5, 0.9, 1), RankOptions { phi: Some(0.9), ..fixed }),
        ("plain, phi learned: 12 items", ballots(12, 5, 0.8, 2), RankOptions { bags: Some(0), ..bagged }),
        ("plain, multimodal: 18 items", generate_multimodal_profile(18, 12.0, 8), fixed),
        ("plain, multimodal: 20 items", generate_multimodal_profile(20, 12.0, 4), fixed),
        ("plain, multimodal: 22 items", generate_multimodal_profile(22, 100.0, 5), fixed),
        ("bagged, easy: 8 items", ballots(8, 20, 0.8, 6), bagged),
        ("bagged, multimodal: 12 items", generate_multimodal_profile(12, 50.0, 7), bagged),
    ];
    for (name, profile, options) in problems {
        let truth = solve(&profile, RankOptions { method: Method::Exact, ..options }, SEEDS, 0.001);
        let truth = truth.rank_probabilities.as_ref().unwrap().values();
        let runs = (0..SEEDS).map(|seed| solve(&profile, RankOptions { method: Method::Mcmc, ..options }, seed, 0.01));
        let (mut converged, mut uncertain, mut worst) = (0, vec![], 0.0f64);
        for run in runs.filter(|run| run.converged) {
            converged += 1;
            for (actual, truth) in run.rank_probabilities.as_ref().unwrap().values().iter().zip(truth) {
                let off = (actual - truth).abs() / run.error;
                worst = worst.max(off);
                // Probabilities near 0 or 1 would pass whatever the error.
                uncertain.extend((0.1..0.9).contains(truth).then_some(off <= 2.0));
            }
        }
        let within = 100.0 * uncertain.iter().filter(|&&within| within).count() as f64 / uncertain.len() as f64;
        println!("| {name} | {converged} | {within:.1}% | {worst:.1} |");
    }
}

pub fn coverage() {
    header(
        "90% intervals of the plain posterior, with phi drawn from its prior",
        "items | voters | runs | phi | ranks",
    );
    for (size, voters, runs) in [(6, 3, 2000), (10, 20, 2000), (40, 8, 300)] {
        let (mut phis, mut ranks) = (0, 0);
        for seed in 0..runs {
            let phi = 1.0 - Run::default().random(!seed).random::<f64>();
            let options = RankOptions {
                bags: Some(0),
                method: if size > 20 { Method::Mcmc } else { Method::Auto },
                ..Default::default()
            };
            let ranking = solve(&ballots(size, voters, phi, seed), options, seed, 0.02);
            phis += usize::from(ranking.phi.is_some_and(|actual| (actual.low..=actual.high).contains(&phi)));
            ranks += ranking
                .rank_intervals
                .iter()
                .flatten()
                .zip(1..)
                .filter(|([low, high], rank)| (low..=high).contains(&rank))
                .count();
        }
        let (phis, ranks) = (100.0 * phis as f64 / runs as f64, 100.0 * ranks as f64 / (runs as usize * size) as f64);
        println!("| {size} | {voters} | {runs} | {phis:.1}% | {ranks:.1}% |");
    }
}

/// Polls each electorate, and holds each claim "this item is (not) in the top k" to the electorate's Kemeny order.
pub fn calibration(directory: &Path) {
    println!("posterior,poll,said,true");
    let electorates =
        files(directory).into_iter().map(|file| read_ballots(&file).profile).filter(|all| all.voter_count() >= 100.0);
    let mut random = Run::default().random(0);
    for electorate in electorates {
        let kemeny = solve(&electorate, RankOptions { order_only: true, ..Default::default() }, 0, 0.01);
        let (kemeny, cast) = (&kemeny.decision.as_ref().unwrap().items, electorate.ballots().collect_vec());
        let voter =
            WeightedIndex::new(cast.iter().map(|ballot| electorate.multiplicities()[ballot.voter_group])).unwrap();
        for (size, seed) in [10, 100, 1000].into_iter().cartesian_product(0..3) {
            let mut poll = ProfileBuilder::default();
            (0..size).for_each(|_| poll.add_ballot(cast[voter.sample(&mut random)].entries, 1.0).unwrap());
            let poll = poll.finish(electorate.items().to_vec(), Unranked::Below).unwrap();
            for (posterior, bags) in [("bagged", None), ("plain", Some(0))] {
                let ranking = solve(&poll, RankOptions { bags, ..Default::default() }, seed, 0.01);
                for (item, row) in ranking.items.iter().zip(ranking.rank_probabilities.as_ref().unwrap().rows()) {
                    for k in 1..row.len() {
                        let (said, happened) = (row[..k].iter().sum::<f64>().min(1.0), kemeny[..k].contains(item));
                        println!(
                            "{posterior},{size},{:.6},{}",
                            said.max(1.0 - said),
                            u8::from(happened == (said > 0.5))
                        );
                    }
                }
            }
        }
    }
}

//! The experiments of Hughes, Hwang and Xia: phi = 0.9 on normalised margins, with an eighth of the samples as burn-in.

use std::collections::HashSet;
use std::path::Path;
use std::time::Instant;

use itertools::Itertools;
use permutant::io::{ReadOptions, read_rankings};
use permutant::rank::kernel::{Adjacent, Independent};
use permutant::rank::{Layout, Margins, Model, Problem, RankOptions, Rule, Tournament};
use permutant::sampler::Kernel;
use permutant::{Run, Square, Unranked};
use permutant_bench::{files, name};

use crate::baselines::enumeration;

const PHI: f64 = 0.9;

fn timed<T>(job: impl FnOnce() -> T) -> (T, f64) {
    let started = Instant::now();
    (job(), started.elapsed().as_secs_f64())
}

/// Algorithm 1 on one chain: the share of samples in which `count` finds each item at no loss.
fn shares<K: Kernel>(kernel: &K, size: usize, samples: usize, count: impl Fn(&K::State, &mut [f64])) -> Vec<f64> {
    let (mut random, mut counts, burn_in) = (Run::default().random(samples as u64), vec![0.0; size], samples / 8);
    let mut state = kernel.start(&mut random);
    for sample in 0..samples {
        kernel.sweep(&mut state, &mut random);
        if sample >= burn_in {
            count(&state, &mut counts);
        }
    }
    counts.into_iter().map(|count| count / (samples - burn_in) as f64).collect()
}

pub fn experiments(directory: &Path) {
    println!("file,items,model,method,samples,seconds,difference,right");
    let mut listed = HashSet::new();
    for file in files(directory) {
        let options = ReadOptions { unranked: Some(Unranked::Unseen), ..Default::default() };
        let profile = read_rankings(&[file.clone().into()], &options).unwrap().remove(0).profile;
        let (margins, size) = (Margins::of(&profile), profile.items().len());
        let odds = Square::from_fn(size, |a, b| -PHI.ln() * margins.margins[a][b] / margins.largest());
        for (model, top) in [(Model::Mallows, 1), (Model::Condorcet, size / 2)] {
            let options = RankOptions {
                model: Some(model),
                phi: Some(PHI),
                normalize: true,
                decide: Rule::Top(top),
                ..Default::default()
            };
            let problem = Problem::new(profile.clone(), options);
            let (ranking, seconds) = timed(|| problem.solve(&Run::default()).unwrap());
            let truth = ranking.log_top_probabilities.iter().flatten().map(|log| log.exp()).collect_vec();
            let best = |shares: &[f64]| {
                shares.iter().position_max_by(|a, b| a.total_cmp(b)).filter(|&best| shares[best] > 0.0)
            };
            let report = |method: &str, samples: usize, (shares, seconds): (Vec<f64>, f64)| {
                let difference: f64 = shares.iter().zip(&truth).map(|(a, b)| (a - b).abs()).sum();
                let right =
                    best(&shares).is_some_and(|item| truth[item] >= truth[best(&truth).unwrap()] * (1.0 - 1e-9));
                println!(
                    "{},{size},{model:?},{method},{samples},{seconds:e},{difference:e},{}",
                    name(&file),
                    u8::from(right)
                );
            };
            report("default", 0, (truth.clone(), seconds));
            if model == Model::Mallows {
                // Listing takes the same time for every file of a size, so the first stands for all.
                if listed.insert(size) {
                    report("enumeration", 0, timed(|| enumeration(&odds).rows().map(|ranks| ranks[0]).collect()));
                }
                let mut kernel = Adjacent::new(odds.clone(), Layout::new(size));
                kernel.steps = 1;
                for samples in (3..=7).map(|power| 10usize.pow(power)) {
                    report(
                        "paper",
                        samples,
                        timed(|| shares(&kernel, size, samples, |order, counts| counts[order[0] as usize] += 1.0)),
                    );
                }
            } else {
                let uniform = |_: &Tournament| 0.0;
                let mut kernel = Independent::new(odds.clone(), &uniform, Layout::new(size));
                kernel.from_likeliest = true;
                let count = |(drawn, _): &(Tournament, f64), counts: &mut [f64]| {
                    drawn.top(top).into_iter().flatten().for_each(|item| counts[item] += 1.0)
                };
                for samples in (3..=6).map(|power| 10usize.pow(power)) {
                    report("paper", samples, timed(|| shares(&kernel, size, samples, count)));
                }
            }
        }
    }
}

//! Volkovs and Zemel's experiments, on public data. docs/paper-matching.md says what stands in for theirs.

use std::path::Path;
use std::time::Instant;

use itertools::{Itertools, iproduct};
use permutant::matching::{MatchingSampler, Scores};
use permutant::sampler::Kernel;
use permutant::{Run, Square};
use serde_json::{Value, json};

use crate::common::{Result, with_method};
use crate::samplers::{SAMPLERS, compute_reference};

/// The problems that each curve is averaged over.
const PROBLEM_COUNT: usize = 3;
const BURN_IN: usize = 200;
/// The samples after which the distance is measured.
const CHECKPOINTS: [usize; 7] = [10, 30, 100, 300, 1_000, 3_000, 10_000];

/// Prints a line of JSON for each task, size, sharpness and sampler.
pub fn print_figure_data(data: &Path) -> Result {
    let relevance = predict_relevance(&std::fs::read_to_string(data.join("matching/lightgbm_rank.test"))?)?;
    let house = std::fs::read_to_string(data.join("matching/cmu_house_shape_context.csv"))?;
    let descriptors: Vec<Vec<f64>> =
        house.lines().skip(1).map(|line| line.split(',').skip(2).map(str::parse).collect()).try_collect()?;
    let ranking = |size: usize, sharpness, problem: usize| {
        Scores::from_item_scores(&relevance[50 * problem..][..size], sharpness)
    };
    let images = |size: usize, sharpness, problem: usize| {
        // A frame has 30 landmarks, so larger problems go on into the frame 20 later.
        let points = |frame: usize| {
            (0..size).flat_map(|index| descriptors[30 * (frame + index / 30 * 20) + index % 30].clone()).collect_vec()
        };
        Scores::from_features(&points(10 * problem), &points(10 * problem + 60), descriptors[0].len(), sharpness)
    };
    type Task<'a> = (&'a str, [f64; 3], &'a dyn Fn(usize, f64, usize) -> permutant::Result<Scores>);
    let tasks: [Task; 2] = [("ranking", [20.0, 60.0, 100.0], &ranking), ("house", [2.0, 6.0, 10.0], &images)];
    for ((task, sharpnesses, build_scores), size, level) in iproduct!(tasks, [8, 25, 50], 0..3) {
        let mut problems = Vec::new();
        for problem in 0..PROBLEM_COUNT {
            let scores = build_scores(size, sharpnesses[level], problem)?;
            let log_weights = Square::from_values(size, scores.log_weights().map(|pair| pair.2).collect());
            problems.push((compute_reference(&log_weights, 15_000_000, 1)?, log_weights));
        }
        for method in SAMPLERS {
            let mut runs = Vec::new();
            for (truth, log_weights) in &problems {
                runs.push(trace_chain(
                    &MatchingSampler::new(log_weights, &with_method(method), &Run::default())?,
                    truth,
                ));
            }
            println!(
                "{}",
                json!({"task": task, "size": size, "sharpness": sharpnesses[level], "method": method, "runs": runs})
            );
        }
    }
    Ok(())
}

/// One chain's time and distance from the truth at each checkpoint, and five rows' columns averaged over each 100 samples.
fn trace_chain(sampler: &MatchingSampler, truth: &Square) -> Value {
    let rng = &mut Run::default().random(0);
    let mut chain = sampler.start(rng);
    for _ in 0..BURN_IN {
        sampler.sweep(&mut chain, rng);
        sampler.tune(&mut chain);
    }
    let mut counts = vec![0.0; sampler.cells()];
    let mut elapsed = 0.0;
    let mut draws = Vec::new();
    let (seconds, distances): (Vec<f64>, Vec<f64>) = CHECKPOINTS
        .iter()
        .map(|&checkpoint| {
            let started = Instant::now();
            while draws.len() < checkpoint {
                sampler.advance(&mut chain, rng, &mut counts);
                draws.push(sampler.draw(&chain));
            }
            elapsed += started.elapsed().as_secs_f64();
            (elapsed, compute_hellinger(&sampler.to_matrix(&counts), checkpoint as f64, truth))
        })
        .unzip();
    let mean = |draws: &[Vec<u32>], row: usize| draws.iter().map(|draw| f64::from(draw[row] + 1)).sum::<f64>() / 100.0;
    let traces =
        (0..5).map(|row| draws.windows(100).step_by(25).map(|draws| mean(draws, row)).collect_vec()).collect_vec();
    json!({"samples": CHECKPOINTS, "seconds": seconds, "hellinger": distances, "traces": traces})
}

/// The mean over rows of the Hellinger distance between counted partners and the true probabilities.
fn compute_hellinger(counts: &Square, samples: f64, truth: &Square) -> f64 {
    let row = |(counts, truth): (&[f64], &[f64])| {
        let overlap: f64 = counts.iter().zip(truth).map(|(count, truth)| (count / samples * truth).sqrt()).sum();
        (1.0 - overlap).max(0.0).sqrt()
    };
    counts.rows().zip(truth.rows()).map(row).sum::<f64>() / truth.size() as f64
}

/// Each document's score under a linear model, fitted to the relevance labels by stochastic gradient descent.
fn predict_relevance(text: &str) -> Result<Vec<f64>> {
    type Features = Vec<(usize, f64)>;
    let document = |line: &str| {
        let (label, features) = line.split_once(' ')?;
        let feature =
            |text: &str| text.split_once(':').and_then(|(index, value)| index.parse().ok().zip(value.parse().ok()));
        Some((label.parse().ok()?, features.split_whitespace().map(feature).collect::<Option<_>>()?))
    };
    let documents: Option<Vec<(f64, Features)>> = text.lines().map(document).collect();
    let documents = documents.ok_or("a line of the ranking data is not in SVMlight's format")?;
    let last = documents.iter().flat_map(|(_, features)| features).map(|&(index, _)| index).max().unwrap_or(0);
    let mut weights = vec![0.0; last + 1];
    let predict = |weights: &[f64], features: &[(usize, f64)]| {
        features.iter().map(|&(index, value)| weights[index] * value).sum::<f64>()
    };
    for (label, features) in documents.iter().cycle().take(20 * documents.len()) {
        let residual = label - predict(&weights, features);
        features.iter().for_each(|&(index, value)| weights[index] += 1e-3 * residual * value);
    }
    Ok(documents.iter().map(|(_, features)| predict(&weights, features)).collect())
}

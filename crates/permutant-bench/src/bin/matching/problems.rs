//! Simulated problems.

use itertools::Itertools;
use permutant::matching::{MatchOptions, Scale, Scores, Unmatched};
use permutant::{Run, Square};
use rand::RngExt;
use rand_distr::{Poisson, StandardNormal};

/// The kinds of dense weights.
pub const KINDS: [&str; 3] = ["flat", "sharp", "clustered"];

/// Dense log weights: normal with a spread of 1 or of 8, or from noisy copies of points in clusters of about five.
pub fn generate_dense(kind: &str, size: usize, seed: u64) -> Square {
    let mut rng = Run::default().random(seed);
    let mut normal = || rng.sample::<f64, _>(StandardNormal);
    match kind {
        "flat" => Square::from_fn(size, |_, _| normal()),
        "sharp" => Square::from_fn(size, |_, _| 8.0 * normal()),
        _ => {
            let centres =
                (0..size.div_ceil(5)).map(|_| [(); 2].map(|()| (size as f64).sqrt() * normal())).collect_vec();
            let points = (0..size).map(|point| centres[point / 5].map(|x| x + 1.5 * normal())).collect_vec();
            let observed = points.iter().map(|point| point.map(|x| x + normal())).collect_vec();
            Square::from_fn(size, |a, b| {
                -((points[a][0] - observed[b][0]).powi(2) + (points[a][1] - observed[b][1]).powi(2)) / 2.0
            })
        }
    }
}

pub fn to_scores(log_weights: &Square) -> Scores {
    Scores::from_matrix(log_weights.size(), log_weights.size(), log_weights.values(), Scale::Log).expect("finite")
}

/// A tracker's frame: tracks spread evenly over a plane, so densely that each has about `candidates` detections within
/// three standard deviations. Nine in ten are detected, and there is a false detection for every five.
pub fn generate_scene(tracks: usize, candidates: f64, seed: u64) -> (Scores, MatchOptions) {
    const GATE: f64 = 3.0;
    let mut rng = Run::default().random(seed);
    let extent = (1.1 * tracks as f64 * std::f64::consts::PI * GATE * GATE / (candidates - 0.9)).sqrt();
    let clutter = rng.sample(Poisson::new(tracks as f64 / 5.0).expect("positive")) as usize;
    let mut positions = (0..tracks + clutter).map(|_| [(); 2].map(|()| extent * rng.random::<f64>())).collect_vec();
    let mut detections = positions.split_off(tracks);
    for position in &positions {
        if rng.random_bool(0.9) {
            detections.push(position.map(|x| x + rng.sample::<f64, _>(StandardNormal)));
        }
    }
    detections.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let max_log_weight = (0.9 / std::f64::consts::TAU / (0.2 * tracks as f64 / (extent * extent))).ln();
    let mut edges = Vec::new();
    for (track, [x, y]) in (0..).zip(positions) {
        let first = detections.partition_point(|detection| detection[0] < x - GATE);
        let nearby = (first as u32..).zip(&detections[first..]).take_while(|(_, detection)| detection[0] < x + GATE);
        let squared_distances =
            nearby.map(|(index, detection)| (index, (detection[0] - x).powi(2) + (detection[1] - y).powi(2)));
        edges.extend(
            squared_distances
                .filter(|pair| pair.1 < GATE * GATE)
                .map(|(detection, squared_distance)| (track, detection, max_log_weight - squared_distance / 2.0)),
        );
    }
    (Scores::from_edges(tracks, detections.len(), edges, Scale::Log).expect("finite"), allow_misses())
}

/// A track may go undetected, at a weight of 0.1.
pub fn allow_misses() -> MatchOptions {
    MatchOptions { unmatched_row: Some(Unmatched::All(0.1f64.ln())), ..MatchOptions::default() }
}

/// Dominoes on a board of an even height, with log weights of this spread: every change is a cycle.
pub fn generate_board(width: u32, height: u32, spread: f64, seed: u64) -> Scores {
    let mut rng = Run::default().random(seed);
    let to_index = |(x, y): (u32, u32)| (x * height + y) / 2;
    let mut edges = Vec::new();
    for (x, y) in (0..width).cartesian_product(0..height).filter(|(x, y)| (x + y) % 2 == 0) {
        let neighbors = [(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))];
        for white in neighbors.into_iter().filter(|&(x, y)| x < width && y < height) {
            edges.push((to_index((x, y)), to_index(white), spread * rng.sample::<f64, _>(StandardNormal)));
        }
    }
    let size = (width * height / 2) as usize;
    Scores::from_edges(size, size, edges, Scale::Log).expect("finite")
}

/// A cycle with just two likely matchings, which differ in every row.
pub fn build_cycle(size: usize) -> Square {
    Square::from_fn(size, |row, column| match (column + size - row) % size {
        0 => 0.0,
        1 => 0.7 / size as f64,
        _ => -40.0,
    })
}

//! Higher-order terms: matching two frames of the CMU house by descriptors, and then by their geometry too.
//!
//! `cargo run --release --example house_geometry -- DIRECTORY`, where the directory holds `cmu_house_landmarks.csv`
//! (frame, landmark, x, y) and `cmu_house_shape_context.csv` (frame, landmark, then the descriptor).

use std::error::Error;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use permutant::matching::{Energy, MatchOptions, Posterior, Scores, UNMATCHED, solve, solve_with};
use permutant::{Run, Square};

const FRAMES: [&str; 2] = ["1", "91"];
const SHARPNESS: f64 = 2.0;
/// The energy of changing the distance between two landmarks by a pixel.
const STIFFNESS: f64 = 0.002;

/// A rigid house keeps the distances between its landmarks, more or less.
struct Rigidity {
    left: Square,
    right: Square,
}

impl Rigidity {
    /// How much a pair strains its links to the other pairs.
    fn compute_strain(&self, others: &[u32], row: usize, column: u32) -> f64 {
        let links = others.iter().zip(&self.left[row]).filter(|(other, _)| **other != UNMATCHED);
        STIFFNESS
            * links.map(|(&other, before)| (self.right[column as usize][other as usize] - before).abs()).sum::<f64>()
    }
}

impl Energy for Rigidity {
    fn energy(&self, partners: &[u32]) -> f64 {
        partners.iter().enumerate().map(|(row, &column)| self.compute_strain(&partners[..row], row, column)).sum()
    }

    fn increment(&self, partial: &[u32], row: u32, column: u32) -> f64 {
        self.compute_strain(partial, row as usize, column)
    }
}

/// The numbers of each landmark in each of the two frames.
fn read_frames(file: &Path) -> Result<[Vec<Vec<f64>>; 2], Box<dyn Error>> {
    let text = std::fs::read_to_string(file).map_err(|cause| format!("{}: {cause}", file.display()))?;
    let [left, right] = FRAMES.map(|frame| {
        let lines = text.lines().filter(|line| line.split(',').next() == Some(frame));
        lines.map(|line| line.split(',').skip(2).map(str::parse).collect()).try_collect()
    });
    Ok([left?, right?])
}

fn compute_distances(points: Vec<Vec<f64>>) -> Square {
    Square::from_fn(points.len(), |a, b| (points[a][0] - points[b][0]).hypot(points[a][1] - points[b][1]))
}

/// Landmarks with the same number are true partners.
fn print_accuracy(name: &str, posterior: &Posterior) {
    let landmark_count = posterior.rows.count();
    let pairs = posterior.decision.iter().flat_map(|decision| &decision.pairs);
    let correct_count = pairs.filter(|(row, column)| row == column).count();
    let mean_probability =
        (0..landmark_count as u32).map(|row| posterior.probability(row, row)).sum::<f64>() / landmark_count as f64;
    let caveat = if posterior.converged() { "" } else { " (not converged)" };
    println!(
        "{name}: {correct_count} of {landmark_count} right; a true pair's mean probability is {mean_probability:.2}{caveat}"
    );
}

fn main() -> Result<(), Box<dyn Error>> {
    let directory = PathBuf::from(std::env::args_os().nth(1).ok_or("give the directory of the CMU house files")?);
    let [left, right] = read_frames(&directory.join("cmu_house_shape_context.csv"))?;
    let dimension = left.first().map_or(0, Vec::len);
    let scores = Scores::from_features(&left.concat(), &right.concat(), dimension, SHARPNESS)?;
    print_accuracy("descriptors", &solve(&scores, &MatchOptions::default(), &Run::default())?);

    let [left, right] = read_frames(&directory.join("cmu_house_landmarks.csv"))?.map(compute_distances);
    print_accuracy(
        "with geometry",
        &solve_with(&scores, &Rigidity { left, right }, &MatchOptions::default(), &Run::default())?,
    );
    Ok(())
}

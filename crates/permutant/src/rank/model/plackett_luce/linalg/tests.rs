use std::sync::Arc;

use rand::RngExt;

use super::*;
use crate::Run;
use crate::math::simd::available_levels;
use crate::math::vector::dot;
use crate::sampler::hamiltonian::Metric;

/// Random games among `dimension` items, at most `reach` indices apart, plus a ridge.
fn build_schedule_matrix(dimension: usize, reach: usize) -> GramSum {
    let mut rng = Run::default().random(1);
    let mut games = DesignMatrix::new(dimension);
    let mut ridge = DesignMatrix::new(dimension);
    for item in 0..dimension {
        ridge.push_row([(item, 1.0)]);
        (0..5).for_each(|_| games.push_row([(item, 1.0), ((item + rng.random_range(1..=reach)) % dimension, -1.0)]));
    }
    let weights = Vec::from_fn(games.row_count(), |_| rng.random());
    GramSum(vec![(0.3, Gram::from_rows(ridge)), (2.0, Gram::from_weighted_rows(Arc::new(games), weights))])
}

/// Choices from three overlapping sets of four items, plus a ridge.
fn build_set_matrix() -> GramSum {
    let tree = Arc::new(SetTree { item_count: 4, unions: vec![[0, 1], [2, 4], [5, 3], [4, 3]] });
    let totals = tree.compute_totals(vec![1.0, 2.0, 0.5, 4.0]);
    let counts = vec![0.0, 0.0, 0.0, 0.0, 0.0, 3.0, 5.0, 7.0];
    let mut ridge = DesignMatrix::new(4);
    (0..4).for_each(|item| ridge.push_row([(item, 1.0)]));
    GramSum(vec![(1.0, Gram::from_sets(SetCurvature::new(tree, &totals, counts))), (0.3, Gram::from_rows(ridge))])
}

fn list_solvers(matrix: &GramSum) -> impl Iterator<Item = Solver> {
    [Solver::Dense, Solver::Iterative].into_iter().chain(Solver::select_sparse(matrix))
}

#[test]
fn set_curvature_is_a_sum_of_multinomial_covariances() {
    let worths = [1.0, 2.0, 0.5, 4.0];
    let sets: [(&[usize], f64); 3] = [(&[0, 1, 2], 3.0), (&[0, 1, 2, 3], 5.0), (&[0, 1, 3], 7.0)];
    let matrix = build_set_matrix();
    for (row, column) in itertools::iproduct!(0..4, 0..4) {
        let mut expected = 0.3 * f64::from(row == column);
        for (set, count) in sets.iter().filter(|(set, _)| set.contains(&row) && set.contains(&column)) {
            let total: f64 = set.iter().map(|&item| worths[item]).sum();
            expected += count * worths[row] / total * (f64::from(row == column) - worths[column] / total);
        }
        assert!((matrix.to_dense()[(row, column)] - expected).abs() < 1e-12);
        assert!(row != column || (matrix.compute_diagonal()[row] - expected).abs() < 1e-12);
    }
}

#[test]
fn products_match_the_dense_matrix_at_every_vector_width() {
    for matrix in [build_schedule_matrix(30, 29), build_set_matrix()] {
        let dimension = matrix.dimension();
        let vectors: Vec<Lanes> = matrix.sample_noise(&mut Run::default().random(2));
        let dense = matrix.to_dense();
        for (name, level) in available_levels() {
            let mut products = vec![[0.0; LANE_COUNT]; dimension];
            matrix.0.iter().for_each(|(scale, gram)| gram.add_product(level, *scale, &vectors, &mut products));
            for (row, lane) in itertools::iproduct!(0..dimension, 0..LANE_COUNT) {
                let expected: f64 = (0..dimension).map(|column| dense[(row, column)] * vectors[column][lane]).sum();
                assert!((products[row][lane] - expected).abs() < 1e-9, "{name}");
            }
        }
    }
}

#[test]
fn solvers_agree_on_solutions_and_log_determinants() {
    let run = Run::default();
    // The first has a simplicial sparse factor, and the second a supernodal one.
    for matrix in [build_schedule_matrix(400, 3), build_schedule_matrix(400, 399)] {
        let expected = Vec::from_fn(400, |index| (index as f64).sin());
        let log_determinant = Precision::new(matrix.clone(), &Solver::Dense).compute_log_determinant(&run).unwrap();
        assert_eq!(list_solvers(&matrix).count(), 3);
        for solver in list_solvers(&matrix) {
            let is_iterative = matches!(solver, Solver::Iterative);
            let precision = Precision::new(matrix.clone(), &solver);
            let actual = precision.solve(matrix.multiply(&expected), 0.0, &run).unwrap();
            let tolerance = if is_iterative { 0.01 } else { 1e-9 };
            assert!(actual.iter().zip(&expected).all(|(actual, expected)| (actual - expected).abs() < tolerance));
            let error = precision.compute_log_determinant(&run).unwrap() - log_determinant;
            assert!(error.abs() < if is_iterative { 15.0 } else { 1e-8 }, "{error}");
        }
    }
}

#[test]
fn draws_have_the_inverse_as_covariance_and_momenta_have_the_metric() {
    const DRAW_COUNT: usize = 4000;
    let run = Run::default();
    for matrix in [build_schedule_matrix(12, 2), build_set_matrix()] {
        let contrast = Vec::from_fn(matrix.dimension(), |index| (index as f64).cos());
        let expected =
            dot(&contrast, &Precision::new(matrix.clone(), &Solver::Dense).solve(contrast.clone(), 0.0, &run).unwrap());
        for solver in list_solvers(&matrix) {
            let precision = Precision::new(matrix.clone(), &solver);
            let mut rng = run.random(3);
            let mut variance = 0.0;
            let mut kinetic_energy = 0.0;
            for _ in 0..DRAW_COUNT / LANE_COUNT {
                let draws = precision.sample(&mut rng, &run).unwrap();
                for lane in 0..LANE_COUNT {
                    variance += dot(&contrast, &Vec::from_iter(extract_lane(&draws, lane))).powi(2) / DRAW_COUNT as f64;
                    let momentum = precision.sample_momentum(&mut rng);
                    let mut velocity = momentum.clone();
                    precision.convert_to_velocity(&mut velocity);
                    kinetic_energy += dot(&momentum, &velocity) / (DRAW_COUNT * matrix.dimension()) as f64;
                }
            }
            assert!((variance / expected - 1.0).abs() < 0.1, "{variance} is not {expected}");
            assert!((kinetic_energy - 1.0).abs() < 0.05, "{kinetic_energy}");
        }
    }
}

#[test]
fn a_long_ladder_is_factorised_and_a_random_schedule_is_not() {
    let run = Run::default();
    let mut ladder = build_schedule_matrix(2000, 3);
    ladder.0[0].0 = 1e-6;
    assert!(matches!(Solver::select(&ladder, &run).unwrap(), Solver::Sparse(_)));
    assert!(matches!(Solver::select(&build_schedule_matrix(2000, 1999), &run).unwrap(), Solver::Iterative));
}

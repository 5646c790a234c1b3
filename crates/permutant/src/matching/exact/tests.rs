//! The exact engines, compared with each other and with closed forms, at every vector width.

use fearless_simd::Level;
use itertools::Itertools;
use rand::RngExt;

use super::ExactPlan;
use super::glynn::SUPPORTED_SIZES;
use super::tree_decomposition::TreeDecomposition;
use crate::Run;
use crate::matching::block::Block;
use crate::matching::problem::{CanonicalProblem, EdgeFilter};
use crate::matching::testing::TestProblem;
use crate::matching::{MatchOptions, Method, Posterior, Scale, Scores, log_permanent, solve};
use crate::math::simd;

fn create_both_plans(block: &Block) -> [ExactPlan; 2] {
    let tree = TreeDecomposition::find_cheapest(block, f64::INFINITY).unwrap();
    [ExactPlan::Elimination(tree), ExactPlan::Glynn { seconds: 0.0 }]
}

fn solve_with_defaults(scores: crate::Result<Scores>) -> Posterior {
    solve(&scores.unwrap(), &MatchOptions::default(), &Run::default()).unwrap()
}

#[test]
fn glynn_and_elimination_agree_at_every_vector_width() {
    let run = Run::default();
    let mut comparison_count = 0;
    for seed in 0..90 {
        let rng = &mut run.random(seed);
        let row_count = if seed < 2 { 17 } else { rng.random_range(6..=11) };
        let column_count = row_count + rng.random_range(0..3);
        let spread = [1.0, 12.0, 690.0][seed as usize % 3];
        let forbidden_fraction = [0.0, 0.4, 0.6, 0.7][seed as usize % 4];
        let mut problem = TestProblem::generate(row_count, column_count, spread, forbidden_fraction, rng);
        if row_count < 8 && seed % 2 == 1 {
            problem = problem.with_unmatched(spread, rng);
        }
        let scores = problem.to_scores();
        let problem = CanonicalProblem::new(&scores, &problem.to_options(Method::Exact), EdgeFilter::Significant, &run);
        let blocks = problem.map_or(vec![], |problem| problem.split_into_blocks());
        for block in blocks.iter().filter(|block| SUPPORTED_SIZES.contains(&block.columns.len())) {
            let plans = create_both_plans(block);
            let expected = plans[0].compute_marginals(block, Level::fallback(), &run).unwrap();
            for (plan, (name, level)) in plans.iter().cartesian_product(simd::available_levels()) {
                let actual = plan.compute_marginals(block, level, &run).unwrap();
                let mut errors = actual.probabilities.iter().zip(&expected.probabilities).map(|(a, b)| (a - b).abs());
                assert!(errors.all(|error| error < 1e-10), "seed {seed}, {name}");
                assert!((actual.log_total - expected.log_total).abs() < 1e-10, "seed {seed}, {name}");
                assert!((plan.compute_log_total(block, level, &run).unwrap() - expected.log_total).abs() < 1e-10);
            }
            comparison_count += 1;
        }
    }
    assert!(comparison_count > 60);
}

#[test]
fn both_engines_draw_from_the_posterior() {
    let run = Run::default();
    for row_count in [6, 4] {
        let problem = TestProblem::generate(row_count, 6, 2.0, 0.3, &mut run.random(5));
        let scores = problem.to_scores();
        let canonical = CanonicalProblem::new(&scores, &MatchOptions::default(), EdgeFilter::Significant, &run);
        let block = canonical.unwrap().to_single_block();
        for plan in create_both_plans(&block) {
            let mut draws = vec![vec![0; row_count]; 40_000];
            plan.fill_draws(&block, &mut draws, &mut run.random(0), &run).unwrap();
            assert!(problem.enumerate().measure_total_variation(&draws) < 0.025);
        }
    }
}

#[test]
fn derangements_are_counted_under_any_diagonal_scaling() {
    let size = 22;
    let get_shift = |index: usize| 300.0 * (index as f64).sin();
    let get_entry = |(row, column)| if row == column { f64::NEG_INFINITY } else { get_shift(row) - get_shift(column) };
    let log_weights = (0..size).cartesian_product(0..size).map(get_entry).collect_vec();
    let posterior = solve_with_defaults(Scores::from_matrix(size, size, &log_weights, Scale::Log));
    let log_factorial: f64 = (1..=size).map(|factor| (factor as f64).ln()).sum();
    assert!((posterior.log_partition.unwrap() - (log_factorial - 1.0)).abs() < 1e-10);
    assert!(posterior.pairs().all(|pair| (pair.probability - 1.0 / 21.0).abs() < 1e-11));
}

#[test]
fn a_chessboard_has_its_known_number_of_domino_tilings() {
    let squares = (0..8i32).cartesian_product(0..8i32);
    let black_squares = squares.clone().filter(|(x, y)| (x + y) % 2 == 0);
    let dominoes = black_squares.cartesian_product(squares).filter(|(a, b)| (a.0 - b.0).abs() + (a.1 - b.1).abs() == 1);
    let to_index = |(x, y): (i32, i32)| (4 * x + y / 2) as u32;
    let edges = dominoes.map(|(black, white)| (to_index(black), to_index(white), 1.0)).collect();
    let scores = Scores::from_edges(32, 32, edges, Scale::Weight).unwrap();
    let log_count = log_permanent(&scores, &MatchOptions::default(), &Run::default()).unwrap();
    assert!((log_count - 12_988_816f64.ln()).abs() < 1e-12);
}

#[test]
fn a_tridiagonal_matrix_is_exact_though_its_permanent_overflows() {
    let size = 5_000u32;
    let edges =
        (0..size).flat_map(|row| (row.saturating_sub(1)..size.min(row + 2)).map(move |column| (row, column, 0.0)));
    let posterior = solve_with_defaults(Scores::from_edges(size as usize, size as usize, edges.collect(), Scale::Log));
    // The permanent is a Fibonacci number.
    let golden_ratio = (1.0 + 5f64.sqrt()) / 2.0;
    let expected = f64::from(size + 1) * golden_ratio.ln() - 5f64.sqrt().ln();
    assert!((posterior.log_partition.unwrap() - expected).abs() < 1e-8);
    assert!((posterior.probability(2_500, 2_500) - 1.0 / 5f64.sqrt()).abs() < 1e-10);
}

#[test]
fn a_few_rows_among_many_columns_are_exact() {
    let posterior = solve_with_defaults(Scores::from_matrix(4, 3_000, &vec![0.0; 12_000], Scale::Cost));
    assert!((posterior.log_partition.unwrap() - (3_000.0 * 2_999.0 * 2_998.0 * 2_997f64).ln()).abs() < 1e-10);
    assert!(posterior.pairs().all(|pair| (3_000.0 * pair.probability - 1.0).abs() < 1e-10));
}

//! The solver, compared with enumeration and with dynamic programming.

use std::assert_matches;

use proptest::prelude::*;
use rand::RngExt;

use super::common_divisor::CommonDivisor;
use super::relaxation::LinearRelaxation;
use super::*;
use crate::{Random, RunOptions, Watcher};

fn build_antisymmetric(item_count: usize, mut margin: impl FnMut(usize, usize) -> f64) -> Square<f64> {
    let mut margins = Square::zeros(item_count);
    for a in 0..item_count {
        for b in a + 1..item_count {
            margins[a][b] = margin(a, b);
            margins[b][a] = -margins[a][b];
        }
    }
    margins
}

/// Margins of each kind that callers pass: odd, even and sparse votes; reals of one magnitude or many; probabilities.
fn generate_margins(item_count: usize, kind: u8, scale: f64, rng: &mut Random) -> Square<f64> {
    build_antisymmetric(item_count, |_, _| {
        scale
            * match kind {
                0 => f64::from(2 * rng.random_range(-1..1) + 1),
                1 => f64::from(2 * rng.random_range(-3..=3)),
                2 => f64::from(rng.random_range(-5..=5) / 4),
                3 => rng.random_range(-1.0..1.0),
                4 => rng.random_range(-1.0..1.0) * rng.random_range(-20.0..0.0_f64).exp(),
                _ => rng.random_range(-3.0..4.0_f64).clamp(-1.0, 1.0),
            }
    })
}

fn any_margins(sizes: std::ops::RangeInclusive<usize>) -> impl Strategy<Value = Square<f64>> {
    let scales = prop::sample::select(vec![1.0, 0.9_f64.ln().abs(), 1e-290, 1e290]);
    (sizes, 0..6_u8, scales, any::<u64>()).prop_map(|(item_count, kind, scale, seed)| {
        generate_margins(item_count, kind, scale, &mut Run::default().random(seed))
    })
}

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.max(b)
}

fn is_permutation(order: &[u32], item_count: usize) -> bool {
    order.iter().copied().sorted().eq(0..item_count as u32)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn matches_enumeration(margins in any_margins(0..=7)) {
        let item_count = margins.size();
        let violations = (0..item_count as u32).permutations(item_count).map(|order| violation(&margins, &order)).collect_vec();
        let min_violation = violations.iter().copied().fold(f64::INFINITY, f64::min);
        let best = best_order(&margins, &Run::default())?;
        prop_assert!(is_permutation(&best.order, item_count) && best.proven);
        prop_assert!(is_close(violation(&margins, &best.order), min_violation));
        prop_assert!(is_close(best.violation, min_violation) && is_close(best.lower_bound, min_violation));
        prop_assert_eq!(best.tied, violations.iter().filter(|&&other| is_close(other, min_violation)).count() > 1);
    }

    #[test]
    fn branch_and_bound_matches_dynamic_programming(margins in any_margins(8..=16)) {
        let run = Run::default();
        for order in find_local_optima(&margins, &run)?.into_iter().filter(|order| order.len() > 1) {
            let expected = subset_dp::solve(&margins, &order);
            // From a poor start, so that the relaxation has to find the best order as well.
            let actual = branch_and_bound::solve(&margins, order.into_iter().sorted().collect(), 1e9, &run)?;
            prop_assert!(actual.proven && is_close(actual.violation, expected.violation), "{actual:?}, not {expected:?}");
            prop_assert!(is_close(violation(&margins, &actual.order), expected.violation));
            prop_assert!(expected.tied || !actual.tied);
        }
    }

    #[test]
    fn the_dual_bound_never_exceeds_the_optimum(margins in any_margins(6..=12)) {
        let run = Run::default();
        let items = (0..margins.size() as u32).collect_vec();
        let best = subset_dp::solve(&margins, &items);
        if best.violation == 0.0 {
            return Ok(());
        }
        // Numbered by the best order, every variable is 0 in it.
        let mut relaxation = LinearRelaxation::new(&margins, &best.order);
        let mut rng = run.random(0);
        for round in 0..30 {
            prop_assert!(relaxation.iterate(&mut rng, &run)?.dual <= best.violation);
            if round == 15 {
                relaxation.fix_variable(0, false);
            }
        }
    }

    #[test]
    fn the_divisor_of_scaled_votes_is_found(votes in prop::collection::vec(-99_999..99_999, 9), phi in 0.01..0.99_f64) {
        let mut votes = [6, 10].into_iter().chain(votes.into_iter().map(|count| 2 * count));
        let margins = build_antisymmetric(5, |_, _| f64::from(votes.next().unwrap()) * phi.ln());
        let divisor = CommonDivisor::from_margins(&margins, &[0, 1, 2, 3, 4]);
        let two_votes = -2.0 * phi.ln();
        prop_assert!(is_close(divisor.round_up(6.001 * two_votes), 7.0 * two_votes));
        prop_assert!(is_close(divisor.round_up(7.0 * two_votes), 7.0 * two_votes));
    }

    #[test]
    fn vectorized_argmax_matches_scalar_code(
        rows in prop::collection::vec((-9..9_i16, -9..9_i16), 1..200),
        threshold in 10..18_i16,
        start in any::<prop::sample::Index>(),
    ) {
        let start = start.index(rows.len());
        let (first, second): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let positions = (start..first.len()).chain(0..start).filter(|&c| first[c] - second[c] > threshold);
        let expected = positions.min_by_key(|&c| second[c] - first[c]);
        for (name, level) in crate::math::simd::available_levels() {
            let actual = fearless_simd::dispatch!(level, simd => precedence::argmax_difference(simd, &first, &second, threshold, start));
            prop_assert_eq!(actual, expected, "{}", name);
        }
    }

    #[test]
    fn no_insertion_improves_a_local_optimum(margins in any_margins(1..=20)) {
        let order = local_order(&margins, &Run::default())?;
        prop_assert!(is_permutation(&order, margins.size()));
        for (from, to) in (0..order.len()).cartesian_product(0..order.len()) {
            let mut moved = order.clone();
            let item = moved.remove(from);
            moved.insert(to, item);
            prop_assert!(violation(&margins, &moved) >= violation(&margins, &order) * (1.0 - 1e-9));
        }
    }
}

/// `a` beats `b` if `b - a` is a square modulo the prime `item_count`. The relaxation is weak on these: they need branching.
fn build_paley_tournament(item_count: usize) -> Square<f64> {
    build_antisymmetric(item_count, |a, b| {
        if (1..item_count).any(|root| root * root % item_count == b - a) { 1.0 } else { -1.0 }
    })
}

fn create_run_with_timeout(time_limit: f64) -> Run<'static> {
    Run::new(&RunOptions { time_limit, ..Default::default() }, &())
}

#[test]
fn branching_closes_a_gap() {
    // The relaxation's optimum is a third of the 55 arcs, and the minimum feedback arc set has 20.
    let best = branch_and_bound::solve(&build_paley_tournament(11), (0..11).collect(), 1e9, &Run::default()).unwrap();
    assert_eq!((best.violation, best.lower_bound, best.proven), (20.0, 20.0, true));
}

#[test]
fn dynamic_programming_takes_over_when_branching_exceeds_its_budget() {
    let margins = build_paley_tournament(19);
    let best = best_order(&margins, &Run::default()).unwrap();
    assert_eq!((best.violation, best.lower_bound, best.proven), (64.0, 64.0, true));
    // The last budget reaches leaves but cannot finish the tree, so a search that skipped a branch would claim a proof.
    for (budget, time_limit) in [(1e9, 1e-9), (1e4, 60.0), (3e8, 60.0)] {
        let stopped =
            branch_and_bound::solve(&margins, (0..19).collect(), budget, &create_run_with_timeout(time_limit)).unwrap();
        assert!(is_permutation(&stopped.order, 19) && !stopped.proven);
        assert!(stopped.lower_bound <= 57.0 && stopped.violation == violation(&margins, &stopped.order));
    }
}

#[test]
fn noisy_votes_on_many_items_are_proven_on_any_number_of_threads() {
    let mut rng = Run::default().random(0);
    let mut generate_ballot = || (0..300).map(|item| f64::from(item) + rng.random_range(0.0..60.0)).collect_vec();
    let ballots = [(); 5].map(|()| generate_ballot());
    let margins =
        build_antisymmetric(300, |a, b| ballots.iter().map(|positions| (positions[b] - positions[a]).signum()).sum());
    let [one, three] = [1, 3].map(|threads| {
        RunOptions { threads: Some(threads), ..Default::default() }.start(&(), |run| best_order(&margins, run)).unwrap()
    });
    assert!(one.proven && one.violation < violation(&margins, &local_order(&margins, &Run::default()).unwrap()));
    assert_eq!(one, three);
}

#[test]
fn an_intractable_search_stops_deterministically() {
    let margins = generate_margins(70, 0, 1.0, &mut Run::default().random(0));
    let [first, second] =
        [(); 2].map(|()| branch_and_bound::solve(&margins, (0..70).collect(), 1e9, &Run::default()).unwrap());
    assert!(!first.proven && first.lower_bound > 0.8 * first.violation && first.lower_bound.fract() == 0.0);
    assert_eq!(first, second);
}

#[test]
fn incommensurable_margins_have_no_divisor() {
    for other_margin in [std::f64::consts::PI, 1.0 + 3e-10, 1e-13] {
        let margins = build_antisymmetric(3, |a, _| if a == 0 { 1.0 } else { other_margin });
        assert!(CommonDivisor::from_margins(&margins, &[0, 1, 2]).value() < 1e-4);
    }
}

#[test]
fn items_with_no_margins_keep_their_order() {
    let best = best_order(&Square::zeros(40), &Run::default()).unwrap();
    assert!(best.order.into_iter().eq(0..40) && best.proven && best.tied);
}

#[test]
fn non_finite_margins_are_rejected() {
    for margin in [f64::NAN, f64::INFINITY] {
        assert_matches!(best_order(&build_antisymmetric(3, |_, _| margin), &Run::default()), Err(Error::Options(_)));
    }
}

#[test]
fn a_proof_can_be_cancelled() {
    struct CancellingWatcher;
    impl Watcher for CancellingWatcher {
        fn cancelled(&self) -> bool {
            true
        }
    }
    let run = Run::new(&RunOptions::default(), &CancellingWatcher);
    assert_eq!(
        branch_and_bound::solve(&build_paley_tournament(19), (0..19).collect(), 1e9, &run),
        Err(Error::Interrupted)
    );
}

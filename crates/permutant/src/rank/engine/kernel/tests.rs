//! Every kernel against enumeration.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::*;
use crate::optimize::ordering::violation;
use crate::rank::distance::{BallotDistances, Concentration};
use crate::rank::exact::{Wanted, sum_orders};
use crate::rank::prior::CombinedPrior;
use crate::rank::test_support::{assert_close, enumerate_with, generate_log_odds};
use crate::rank::{Layout, Margins, Tournament, invert};
use crate::sampler::{Kernel, Schedule, sample_fixed};
use crate::{Random, Run, Square};

const SWEEPS: usize = 150_000;

type States = Vec<(Vec<u32>, f64)>;

/// The fraction of its sweeps after which a chain is in each state.
fn visits<K: Kernel>(kernel: &K, sweep: impl Fn(&K, &mut K::State, &mut Random)) -> HashMap<Vec<u32>, f64> {
    let mut rng = Run::default().random(0);
    let mut state = kernel.start(&mut rng);
    let draw = |_| {
        sweep(kernel, &mut state, &mut rng);
        (kernel.draw(&state), 1.0 / SWEEPS as f64)
    };
    (0..SWEEPS).map(draw).into_grouping_map().sum()
}

/// The total variation from the given states, with their log weights times `power`.
fn variation(visits: &HashMap<Vec<u32>, f64>, states: &States, power: f64) -> f64 {
    let total: f64 = states.iter().map(|(_, log)| (power * log).exp()).sum();
    let gap = |(state, log): &(_, f64)| (visits.get(state).unwrap_or(&0.0) - (power * log).exp() / total).abs();
    states.iter().map(gap).sum::<f64>() / 2.0
}

/// The chain must fit its target, and must not fit one whose acceptance ratios are too strong by half.
#[track_caller]
fn assert_fits(visits: &HashMap<Vec<u32>, f64>, states: &States) {
    let (right, wrong) = (variation(visits, states, 1.0), variation(visits, states, 1.5));
    assert!(right < 0.02 && wrong > 0.04, "{right} from its target, {wrong} from a wrong one");
}

#[track_caller]
fn assert_targets<K: Kernel>(kernel: &K, states: States) {
    assert_fits(&visits(kernel, K::sweep), &states);
}

fn orders(size: usize, log_weight: impl Fn(&[u32]) -> f64) -> States {
    (0..size as u32).permutations(size).map(|order| (invert(&order), log_weight(&order))).collect()
}

#[test]
fn insertion_and_adjacent_swaps_target_the_pair_terms() {
    for (size, seed) in [(2, 1), (3, 2), (4, 3), (4, 4)] {
        let (odds, layout) = (generate_log_odds(size, 2.0, seed), Layout::new(size));
        let odds = if size == 2 { Square::from_values(2, vec![0.0, 1.5, -1.5, 0.0]) } else { odds };
        let (block, states) =
            (Block::new(&odds, &(0..size as u32).collect_vec(), 0), orders(size, |o| -violation(&odds, o)));
        assert_targets(&Insertion { block: &block, layout, sharpness: 2.0, heat: 0.5 }, states.clone());
        assert_targets(&Adjacent::new(odds, layout), states);
    }
}

#[test]
fn overlapping_lane_groups_target_the_pair_terms_at_every_vector_width() {
    let (odds, layout) = (generate_log_odds(5, 2.0, 5), Layout::new(5));
    let states = orders(5, |order| -violation(&odds, order));
    for ((_, level), group_count) in crate::math::simd::available_levels().into_iter().cartesian_product([1, 2]) {
        let block = Block::with_group_count(&odds, &[0, 1, 2, 3, 4], 0, group_count);
        let kernel = Insertion { block: &block, layout, sharpness: 1.0, heat: 1.0 };
        assert_fits(&visits(&kernel, |kernel, state, rng| kernel.reinsert_at(level, state, rng)), &states);
    }
}

#[test]
fn insertion_is_uniform_without_signal() {
    let block = Block::new(&generate_log_odds(4, 5.0, 0), &[0, 1, 2, 3], 0);
    let kernel = Insertion { block: &block, layout: Layout::new(4), sharpness: 0.0, heat: 1.0 };
    assert!(variation(&visits(&kernel, Kernel::sweep), &orders(4, |_| 0.0), 1.0) < 0.02);
}

#[test]
fn windows_keep_the_marginals_and_the_running_distance() {
    // Five tiers of twelve hardly mix, so each has its own exact answer, and windows are far shorter than the order.
    let noise = generate_log_odds(60, 3.0, 7);
    let margins =
        Square::from_fn(
            60,
            |a, b| if a / 12 == b / 12 { noise[a][b].round() } else { 40.0 * (b as f64 - a as f64).signum() },
        );
    let (block, layout) = (Block::new(&margins, &(0..60).collect_vec(), 0), Layout::new(60));
    let kernel = Insertion { block: &block, layout, sharpness: 0.5, heat: 1.0 };
    let sample = sample_fixed(&kernel, Schedule { chains: 2, burn_in: 40, sweeps: 8000 }, &Run::default()).unwrap();
    for start in (0..60).step_by(12) {
        let odds = Square::from_fn(12, |a, b| 0.5 * margins[start + a][start + b]);
        let truth = sum_orders(&odds, Wanted { ranks: true, ..Wanted::default() }, &Run::default()).unwrap().ranks;
        let actual = Square::from_fn(12, |item, rank| sample.estimates.means[layout.rank(start + item, start + rank)]);
        assert_close(actual.values(), truth.values(), 0.02);
    }
    let distance =
        |ranks: &Vec<u32>| Margins { margins: margins.clone(), comparisons: 0.0 }.disagreements(&invert(ranks));
    assert_eq!(sample.traces[1].last(), sample.draws.last().map(|ranks| -0.5 * distance(ranks)).as_ref());
}

#[test]
fn metropolis_targets_pairwise_positional_and_custom_terms_together() {
    let custom = |order: &[u32]| if order[0] == 3 { f64::NEG_INFINITY } else { 0.4 * f64::from(order[1]) };
    let prior = CombinedPrior { log_odds: Some(generate_log_odds(4, 0.5, 1)), custom: Some(Arc::new(custom) as _) };
    let pairs = BallotDistances::Pairwise(Margins { margins: generate_log_odds(4, 2.0, 2), comparisons: 12.0 });
    for (distances, is_adjacent) in [&pairs, &BallotDistances::Positional(generate_log_odds(4, 2.0, 3))]
        .into_iter()
        .cartesian_product([false, true])
    {
        let kernel = MetropolisKernel {
            distances,
            prior: &prior,
            layout: Layout::new(4),
            concentration: Concentration(0.7),
            inverse_temperature: 1.0,
            is_adjacent,
        };
        assert_targets(&kernel, orders(4, |order| prior.evaluate(order) - 0.7 * distances.evaluate(order)));
    }
}

#[test]
fn the_independence_sampler_targets_likelihood_times_prior() {
    let (odds, prior) = (generate_log_odds(3, 2.0, 1), |tournament: &Tournament| f64::from(tournament.defeats()[0]));
    let tournaments = (0..8).map(|word| Tournament::from_words(3, vec![word]));
    let states = tournaments.map(|t| (t.words().to_vec(), prior(&t) - t.violation(&odds))).collect();
    assert_targets(&Independent::new(odds.clone(), &prior, Layout::new(3)), states);
    assert!(Tournament::likeliest(&odds).violation(&odds) == 0.0);
}

#[test]
fn replica_exchange_weighs_modes_that_plain_chains_cannot_cross() {
    let odds =
        Square::from_fn(5, |a, b| [0.0, 30.0, 0.0, 0.0, -30.0][(5 + b - a) % 5] * (1.0 + (a + b) as f64 / 200.0));
    let (layout, run) = (Layout::new(5), Run::default());
    let (distances, prior) = (
        BallotDistances::Pairwise(Margins { margins: odds.clone(), comparisons: 0.0 }),
        CombinedPrior { log_odds: None, custom: None },
    );
    let create_kernel = |inverse_temperature| MetropolisKernel {
        distances: &distances,
        prior: &prior,
        layout,
        concentration: Concentration(1.0),
        inverse_temperature,
        is_adjacent: true,
    };
    let sample = crate::sampler::sample_with_exchange_fallback(create_kernel, &run).unwrap();
    assert!(sample.diagnostics.converged() && sample.diagnostics.replicas.is_some());
    let truth = enumerate_with(5, |order| -violation(&odds, order)).ranks;
    assert_close(&sample.estimates.means[layout.rank(0, 0)..], truth.values(), 0.045);
}

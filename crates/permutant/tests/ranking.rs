//! Ranking through the public API, against enumeration, quadrature and simulation.

use std::assert_matches;

use itertools::Itertools;
use permutant::loss::{ExactTop, best_choice};
use permutant::rank::{
    Distance, Margins, Method, Model, Problem, RankOptions, Ranking, Rule, Tournament, invert, simulate,
};
use permutant::{Error, Profile, Run, RunOptions, Square, Unranked};
use rand::seq::SliceRandom;

fn ballots(size: usize, voters: usize, phi: f64, seed: u64) -> Profile {
    simulate(size, voters, phi, &mut Run::default().random(seed)).unwrap()
}

fn profile(size: usize, orders: impl IntoIterator<Item = (f64, Vec<u32>)>, unranked: Unranked) -> Profile {
    Profile::from_orders((0..size).map(|item| item.to_string()).collect(), orders, unranked).unwrap()
}

/// A few large voter groups with unrelated orders, whose posterior has many modes.
fn generate_multimodal_profile(size: usize, group_count: usize, voters: f64, seed: u64) -> Profile {
    let (mut random, mut order) = (Run::default().random(seed), (0..size as u32).collect_vec());
    let sample_group = |_| {
        order.shuffle(&mut random);
        (voters, order.clone())
    };
    profile(size, (0..group_count).map(sample_group), Unranked::Below)
}

fn fixed(phi: f64) -> RankOptions {
    RankOptions { phi: Some(phi), ..RankOptions::default() }
}

fn plain() -> RankOptions {
    RankOptions { bags: Some(0), ..RankOptions::default() }
}

fn solve_with_seed(problem: Problem, seed: u64) -> Ranking {
    RunOptions { seed, ..RunOptions::default() }.start(&(), |run| problem.solve(run)).unwrap()
}

fn solve(profile: &Profile, options: RankOptions) -> Ranking {
    solve_with_seed(Problem::new(profile.clone(), options), 1)
}

fn table(ranking: &Ranking) -> &[f64] {
    assert!(ranking.converged, "{:?}", ranking.diagnostics);
    ranking.rank_probabilities.as_ref().unwrap().values()
}

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    let max_difference = actual.iter().zip_eq(expected).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap();
    assert!(max_difference <= tolerance, "off by {max_difference}");
}

fn between(distance: Distance, a: &[u32], b: &[u32]) -> f64 {
    let (a, b) = (invert(a), invert(b));
    let gaps = a.iter().zip(&b).map(|(a, b)| f64::from(a.abs_diff(*b)));
    match distance {
        Distance::Kendall => {
            (0..a.len()).array_combinations().filter(|&[i, j]| (a[i] < a[j]) != (b[i] < b[j])).count() as f64
        }
        Distance::Footrule => gaps.sum(),
        Distance::Spearman => gaps.map(|gap| gap * gap).sum(),
        Distance::Hamming => gaps.filter(|&gap| gap > 0.0).count() as f64,
    }
}

fn to_ballots(distance: Distance, order: &[u32], profile: &Profile) -> f64 {
    let listed_items = |ballot: permutant::data::Ballot| ballot.entries.iter().map(|entry| entry.item).collect_vec();
    profile
        .ballots()
        .map(|ballot| profile.multiplicities()[ballot.voter_group] * between(distance, order, &listed_items(ballot)))
        .sum()
}

/// Every order with its probability.
fn posterior(size: usize, weight: impl Fn(&[u32]) -> f64) -> Vec<(Vec<u32>, f64)> {
    let orders = (0..size as u32).permutations(size).map(|order| (weight(&order), order)).collect_vec();
    let total: f64 = orders.iter().map(|(weight, _)| weight).sum();
    orders.into_iter().map(|(weight, order)| (order, weight / total)).collect()
}

fn compute_rank_table(posterior: &[(Vec<u32>, f64)]) -> Square {
    let compute_probability =
        |item, rank: usize| posterior.iter().filter(|(order, _)| order[rank] as usize == item).map(|x| x.1).sum();
    Square::from_fn(posterior[0].0.len(), compute_probability)
}

const DISTANCES: [Distance; 4] = [Distance::Kendall, Distance::Footrule, Distance::Spearman, Distance::Hamming];

#[test]
fn every_distance_method_and_prior_gives_the_enumerated_posterior() {
    let (data, earlier) = (ballots(5, 6, 0.8, 0), ballots(5, 2, 1.0, 1));
    let custom = |order: &[u32]| if order[0] == 0 { f64::NEG_INFINITY } else { 0.3 * f64::from(order[4]) };
    for (distance, priors) in DISTANCES.into_iter().cartesian_product(0..3) {
        let truth = compute_rank_table(&posterior(5, |order| {
            let prior = if priors > 0 { 0.5f64.powf(to_ballots(Distance::Kendall, order, &earlier)) } else { 1.0 };
            prior * 0.9f64.powf(to_ballots(distance, order, &data)) * if priors > 1 { custom(order).exp() } else { 1.0 }
        }));
        for (method, tolerance) in [(Method::Exact, 1e-9), (Method::Mcmc, 0.045), (Method::Adjacent, 0.045)] {
            let problem = Problem::new(data.clone(), RankOptions { distance: Some(distance), method, ..fixed(0.9) });
            let problem = if priors > 0 { problem.with_prior_ballots(earlier.clone()) } else { problem };
            let ranking = solve_with_seed(if priors > 1 { problem.with_prior(custom) } else { problem }, 1);
            assert_eq!(ranking.method, Some(method));
            assert_close(table(&ranking), truth.values(), tolerance);
        }
    }
}

#[test]
fn learning_phi_agrees_with_quadrature_in_every_distance() {
    let (data, identity) = (ballots(4, 7, 0.6, 2), [0, 1, 2, 3]);
    for distance in DISTANCES {
        let all = (0..4).permutations(4).map(|order| between(distance, &order, &identity)).collect_vec();
        let integral = |order: &[u32], power: f64| -> f64 {
            let total_distance = to_ballots(distance, order, &data) + power;
            let density = |phi: f64| phi.powf(total_distance) / all.iter().map(|&d| phi.powf(d)).sum::<f64>().powi(7);
            (0..500).map(|step| density((f64::from(step) + 0.5) / 500.0)).sum()
        };
        let truth = posterior(4, |order| integral(order, 0.0));
        let mean: f64 = truth.iter().map(|(order, p)| p * integral(order, 1.0) / integral(order, 0.0)).sum();
        for (method, tolerance) in [(Method::Exact, 1e-4), (Method::Mcmc, 0.045), (Method::Adjacent, 0.045)] {
            let ranking = solve(&data, RankOptions { distance: Some(distance), method, ..plain() });
            assert_close(table(&ranking), compute_rank_table(&truth).values(), tolerance);
            assert_close(&[ranking.phi.unwrap().mean], &[mean], tolerance / 3.0);
        }
    }
}

#[test]
fn every_rule_minimises_its_enumerated_loss() {
    let (data, run) = (ballots(5, 5, 0.9, 3), Run::default());
    let truth = posterior(5, |order| 0.7f64.powf(to_ballots(Distance::Kendall, order, &data)));
    let ranking = solve(&data, fixed(0.7));
    let rules =
        [Rule::Top(1), Rule::Top(3), Rule::Set(2), Rule::Likeliest].into_iter().chain(DISTANCES.map(Rule::Ranking));
    for rule in rules {
        let loss = |choice: &[u32], order: &[u32]| match rule {
            Rule::Top(k) => f64::from(!order[..k].contains(&choice[0])),
            Rule::Set(k) => choice[..k].iter().filter(|item| !order[..k].contains(item)).count() as f64,
            Rule::Ranking(distance) => between(distance, choice, order),
            _ => f64::from(choice != order),
        };
        let expected = |choice: &[u32]| truth.iter().map(|(order, p)| p * loss(choice, order)).sum::<f64>();
        let min_loss = truth.iter().map(|(choice, _)| expected(choice)).fold(f64::MAX, f64::min);
        let decision = ranking.decide(rule, &run).unwrap();
        let chosen =
            decision.items.iter().map(|name| data.items().iter().position(|item| item == name).unwrap() as u32);
        assert_close(&[decision.expected_loss.unwrap(), expected(&chosen.collect_vec())], &[min_loss; 2], 1e-9);
        assert_eq!(
            solve(&data, RankOptions { decide: rule, ..fixed(0.7) }).decision.as_ref().unwrap().items,
            decision.items
        );
        assert_eq!(rule.to_string().parse(), Ok(rule));
    }
    let first = ranking.first_probabilities.iter().flatten().sorted_by(|a, b| b.total_cmp(a)).collect_vec();
    assert_eq!(ranking.decide(Rule::Shortlist(first[0] + first[1] / 2.0), &run).unwrap().items.len(), 2);
    let best = best_choice(&ranking.orders(Some(10_000), &run).unwrap(), &ExactTop(1), 0..5u32).unwrap();
    assert!((best.expected_loss - (1.0 - first[0])).abs() < 4.0 * best.error && best.error < 0.01);
}

#[test]
fn a_cycle_is_a_tie_and_frozen_chains_give_no_decision() {
    let cycle = profile(3, [[0, 1, 2], [1, 2, 0], [2, 0, 1]].map(|order| (1000.0, order.to_vec())), Unranked::Below);
    for method in [Method::Exact, Method::Mcmc] {
        let ranking = solve(&cycle, RankOptions { method, ..fixed(0.5) });
        assert!(ranking.decision.as_ref().unwrap().tied);
        assert_close(table(&ranking), &[1.0 / 3.0; 9], 0.045);
    }
    let problem = Problem::new(cycle, RankOptions { method: Method::Adjacent, ..fixed(0.5) });
    let stuck = RunOptions { time_limit: 0.2, ..RunOptions::default() }.start(&(), |run| problem.solve(run)).unwrap();
    assert!(!stuck.converged && stuck.decision.is_none());
    assert_eq!(stuck.diagnostics.mixing.as_ref().unwrap().k_max, 2000.0);
    assert_matches!(stuck.draws(None, &Run::default()), Err(Error::NotConverged(_)));
}

#[test]
fn condorcets_model_agrees_with_listing_tournaments() {
    let data = ballots(5, 5, 0.7, 4);
    let margins = Margins::of(&data).margins;
    let tournament = |bits: u32| Tournament::from_fn(5, |a, b| bits >> (b * (b - 1) / 2 + a) & 1 == 1);
    let all = (0..1 << 10).map(tournament).map(|t| (0.6f64.powf(t.violation(&margins)), t)).collect_vec();
    let mean = |of: &dyn Fn(&Tournament) -> f64| {
        all.iter().map(|(w, t)| w * of(t)).sum::<f64>() / all.iter().map(|x| x.0).sum::<f64>()
    };
    let ranks = (0..5).map(|item| mean(&|t| f64::from(1 + t.defeats()[item]))).collect_vec();
    for k in 1..=5 {
        let top =
            (0..5).map(|item| mean(&|t| f64::from(t.top(k).is_some_and(|top| top.contains(&item))))).collect_vec();
        for (method, tolerance) in [(Method::Exact, 1e-9), (Method::Mcmc, 0.04), (Method::Independent, 0.045)] {
            let ranking =
                solve(&data, RankOptions { model: Some(Model::Condorcet), method, decide: Rule::Top(k), ..fixed(0.6) });
            assert_close(
                &ranking.log_top_probabilities.iter().flatten().map(|log| log.exp()).collect_vec(),
                &top,
                tolerance,
            );
            assert_close(ranking.mean_ranks.as_ref().unwrap(), &ranks, 2.0 * tolerance);
        }
    }
}

#[test]
fn rare_clean_cuts_are_sampled_as_subsets_and_never_decided_from_zeros() {
    let options = RankOptions { model: Some(Model::Condorcet), decide: Rule::Top(9), ..fixed(0.8) };
    for data in [ballots(18, 5, 0.9, 5), generate_multimodal_profile(18, 4, 5.0, 1)] {
        let [exact, sampled] =
            [Method::Exact, Method::Mcmc].map(|method| solve(&data, RankOptions { method, ..options }));
        let logs = exact.log_top_probabilities.iter().flatten().zip(sampled.log_top_probabilities.iter().flatten());
        let best = logs.clone().map(|(exact, _)| *exact).fold(f64::MIN, f64::max);
        assert!(best < -12.0, "{best}");
        logs.filter(|(exact, _)| **exact > best - 1.0)
            .for_each(|(exact, sampled)| assert_close(&[*sampled], &[*exact], 0.1));
        assert!(solve(&data, RankOptions { method: Method::Independent, ..options }).decision.is_none());
    }
}

#[test]
fn a_bagged_duel_has_a_beta_posterior_in_every_model() {
    // With phi near 0 each bag's majority wins, and P(Beta(7, 4) > 1/2) = 848/1024.
    let duel = profile(2, [(7.0, vec![0, 1]), (4.0, vec![1, 0])], Unranked::Below);
    for model in [Model::Mallows, Model::Condorcet] {
        let ranking = solve(&duel, RankOptions { model: Some(model), bags: Some(4000), ..fixed(1e-100) });
        assert_close(
            ranking.first_probabilities.as_ref().unwrap(),
            &[848.0 / 1024.0, 176.0 / 1024.0],
            4.0 * ranking.error,
        );
    }
}

#[test]
fn sampled_bags_agree_with_exact_bags_on_hard_problems() {
    let slates = (0..3).map(|turn| (11.0 - f64::from(turn), (0..15).map(|item| (item + 5 * turn) % 15).collect()));
    let problems = [
        (profile(15, slates, Unranked::Below), Distance::Kendall),
        (generate_multimodal_profile(14, 5, 1000.0, 0), Distance::Kendall),
        (generate_multimodal_profile(9, 5, 100.0, 0), Distance::Footrule),
    ];
    for (data, distance) in problems {
        let options = RankOptions { bags: Some(400), distance: Some(distance), ..fixed(0.87) };
        let [exact, sampled] =
            [Method::Exact, Method::Mcmc].map(|method| solve(&data, RankOptions { method, ..options }));
        assert_close(table(&sampled), table(&exact), 0.04);
    }
}

#[test]
fn standard_errors_are_calibrated() {
    for (data, phi) in [(ballots(10, 7, 0.8, 6), 0.8), (generate_multimodal_profile(14, 4, 12.0, 2), 0.5)] {
        let truth = solve(&data, fixed(phi));
        let errors = (0..12).flat_map(|seed| {
            let ranking =
                solve_with_seed(Problem::new(data.clone(), RankOptions { method: Method::Mcmc, ..fixed(phi) }), seed);
            let uncertain = table(&ranking).iter().zip(table(&truth)).filter(|(_, truth)| (0.1..0.9).contains(*truth));
            uncertain.map(|(actual, truth)| (actual - truth).abs() / ranking.error).collect_vec()
        });
        let errors = errors.sorted_by(f64::total_cmp).collect_vec();
        assert!(errors[errors.len() * 9 / 10] < 2.0 && errors[errors.len() - 1] < 5.0);
    }
}

#[test]
fn a_heavy_mode_with_a_small_basin_is_not_missed() {
    let orders = [
        (1000.0, [8, 6, 10, 1, 12, 3, 11, 4, 13, 7, 9, 5, 0, 2]),
        (1000.0, [8, 7, 0, 2, 9, 11, 5, 1, 6, 10, 13, 12, 4, 3]),
        (1001.0, [2, 5, 8, 4, 11, 3, 10, 13, 9, 0, 12, 7, 6, 1]),
        (1001.0, [1, 4, 6, 0, 11, 9, 5, 2, 3, 10, 13, 7, 8, 12]),
        (1001.0, [3, 13, 4, 0, 10, 6, 9, 2, 7, 8, 11, 1, 12, 5]),
        (1000.0, [10, 3, 12, 9, 11, 4, 5, 0, 7, 13, 8, 1, 6, 2]),
        (1000.0, [12, 0, 5, 13, 11, 10, 1, 6, 9, 4, 3, 7, 8, 2]),
    ];
    let data = profile(14, orders.map(|(voters, order)| (voters, order.to_vec())), Unranked::Below);
    let truth = solve(&data, fixed(0.5));
    for seed in 1..=5 {
        let sampled =
            solve_with_seed(Problem::new(data.clone(), RankOptions { method: Method::Mcmc, ..fixed(0.5) }), seed);
        assert_close(table(&sampled), table(&truth), 5.0 * sampled.error);
    }
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    for options in [RankOptions::default(), plain(), fixed(0.95)] {
        let on = |threads| {
            let problem = Problem::new(ballots(30, 6, 0.93, 7), options);
            RunOptions { threads: Some(threads), ..RunOptions::default() }.start(&(), |run| problem.solve(run)).unwrap()
        };
        assert_eq!(on(1).summary(), on(3).summary());
    }
}

#[test]
fn a_thousand_items_and_more_are_summarised_without_tables() {
    // Pairs of neighbours are split evenly, and all else is unanimous.
    let data = profile(1002, [0, 1].map(|flip| (20.0, (0..1002).map(|item| item ^ flip).collect())), Unranked::Below);
    let ranking = solve(&data, RankOptions { decide: Rule::Ranking(Distance::Footrule), ..fixed(0.1) });
    assert!(ranking.rank_probabilities.is_none() && ranking.method == Some(Method::Exact));
    assert_close(&ranking.mean_ranks.as_ref().unwrap()[998..], &[999.5, 999.5, 1001.5, 1001.5], 1e-9);
    assert_eq!(ranking.rank_intervals.as_ref().unwrap()[2], [3, 4]);
    assert_close(&[ranking.decision.as_ref().unwrap().expected_loss.unwrap()], &[501.0], 20.0);
}

#[test]
fn options_that_do_not_fit_are_rejected_with_a_hint() {
    let short = profile(40, [(1.0, vec![0, 1])], Unranked::Unseen);
    let cases = [
        (fixed(f64::NAN), "above 0"),
        (RankOptions { normalize: true, ..plain() }, "--phi"),
        (RankOptions { decide: Rule::Top(41), ..plain() }, "40"),
        (RankOptions { distance: Some(Distance::Footrule), ..plain() }, "kendall"),
        (RankOptions { model: Some(Model::PlackettLuce), ..fixed(0.5) }, "does not take --phi"),
        (RankOptions { method: Method::Exact, ..fixed(0.5) }, "40 items do not split"),
    ];
    for (options, hint) in cases {
        let message = Problem::new(short.clone(), options).solve(&Run::default()).err().unwrap().to_string();
        assert!(message.contains(hint), "{message}");
    }
    let huge = Problem::new(
        profile(20_000, [(1.0, vec![0])], Unranked::Unseen),
        RankOptions { model: Some(Model::Condorcet), ..plain() },
    );
    assert_matches!(huge.solve(&Run::default()).err(), Some(Error::TooLarge(_)));
    let wide = Problem::new(ballots(60, 5, 0.95, 0), RankOptions { distance: Some(Distance::Spearman), ..plain() });
    assert!(wide.solve(&Run::default()).err().unwrap().to_string().contains("set --phi"));
}

#[test]
fn three_bags_that_agree_do_not_rule_out_a_tie() {
    let duel = profile(2, [(900.0, vec![0, 1]), (100.0, vec![1, 0])], Unranked::Below);
    for (bag_count, expected) in [(3, true), (400, false)] {
        let ranking = solve(&duel, RankOptions { bags: Some(bag_count), ..RankOptions::default() });
        assert_eq!(ranking.decision.as_ref().unwrap().tied, expected);
    }
}

#[test]
fn phi_lies_inside_its_interval_at_the_largest_counts() {
    for minority in [1e14, 3e14, 7e14] {
        let duel = profile(2, [(1e15, vec![0, 1]), (minority, vec![1, 0])], Unranked::Below);
        let ranking = solve(&duel, plain());
        let phi = ranking.phi.unwrap();
        assert!((phi.low..=phi.high).contains(&phi.mean), "{phi:?}");
        assert_close(&[phi.mean], &[minority / 1e15], 1e-6);
        assert_close(ranking.first_probabilities.as_ref().unwrap(), &[1.0, 0.0], 1e-9);
    }
}

#[test]
fn weights_that_sum_to_one_are_not_called_one_voter() {
    let options = RankOptions { bags: Some(10), ..RankOptions::default() };
    let fractions = solve(&profile(2, [(0.75, vec![0, 1]), (0.25, vec![1, 0])], Unranked::Below), options);
    assert!(fractions.notes[0].contains("weights sum to at most 1"), "{:?}", fractions.notes);
    let single = solve(&profile(2, [(1.0, vec![0, 1])], Unranked::Below), options);
    assert!(single.notes[0].contains("one voter"), "{:?}", single.notes);
}

#[test]
fn the_level_sets_every_interval_and_pairwise_probabilities_are_enumerated() {
    let data = ballots(4, 5, 0.9, 3);
    let [narrow, wide] = [0.5, 0.99].map(|level| solve(&data, RankOptions { level: Some(level), ..plain() }));
    let [narrow_phi, wide_phi] = [&narrow, &wide].map(|ranking| ranking.phi.unwrap());
    assert!(wide_phi.low < narrow_phi.low && narrow_phi.high < wide_phi.high);
    assert_ne!(narrow.rank_intervals, wide.rank_intervals);
    let orders = posterior(4, |order| 0.7f64.powf(to_ballots(Distance::Kendall, order, &data)));
    let expected = Square::from_fn(4, |a, b| {
        orders.iter().filter(|(order, _)| invert(order)[a] < invert(order)[b]).map(|(_, p)| p).sum::<f64>()
    });
    let actual = solve(&data, fixed(0.7)).pairwise_probabilities(&Run::default()).unwrap();
    assert_close(actual.values(), expected.values(), 1e-9);
}

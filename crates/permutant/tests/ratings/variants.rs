//! Bags, methods, threads and degenerate logs.

use permutant::rank::{Method, Model, Problem, RankOptions};
use permutant::{Profile, Run, Unranked};
use rand::RngExt;
use serde_json::json;

use super::simulation::{SimulatedLog, compute_mean_width, get_worth, solve_by_default, solve_text};

#[test]
fn bags_double_the_variance_and_the_plain_posterior_ignores_ties() {
    let log = SimulatedLog::new(1, 10, 100.0, "").with_random_games(2000);
    let variances = [json!({}), json!({"bags": 400})].map(|options| compute_mean_width(&log.solve(options)).powi(2));
    assert!((variances[1] / variances[0] - 2.0).abs() < 0.25, "{variances:?}");

    let log = SimulatedLog { tie_rate: 0.5, ..SimulatedLog::new(2, 10, 100.0, "") }.with_random_games(2000);
    let variances = [json!({}), json!({"bags": 0})].map(|options| compute_mean_width(&log.solve(options)).powi(2));
    assert!((variances[0] / variances[1] - 0.5).abs() < 0.08, "{variances:?}");
}

#[test]
fn gaussian_draws_chains_and_the_mode_agree() {
    let log = SimulatedLog::new(3, 12, 200.0, "").with_random_games(1500);
    let [gaussian, chains] = [json!({}), json!({"method": "mcmc"})].map(|options| log.solve(options));
    assert_eq!((gaussian.method, chains.method), (Some(Method::Laplace), Some(Method::Mcmc)));
    assert_eq!(chains.diagnostics.sampler.divergences, Some(0));
    for (a, b) in gaussian.worths.iter().flatten().zip(chains.worths.iter().flatten()) {
        assert!((a.low - b.low).abs().max((a.high - b.high).abs()) < 0.1 * (b.high - b.low), "{a:?}, {b:?}");
    }
    let order = log.solve(json!({"order_only": true})).decision.clone().unwrap().items;
    assert!(order.is_sorted_by(|a, b| get_worth(&gaussian, a).mean > get_worth(&gaussian, b).mean - 3.0));
}

#[test]
fn a_seeded_result_does_not_depend_on_the_thread_count() {
    let log = SimulatedLog::new(4, 600, 150.0, "").with_random_games(5000);
    let [one, three] = [1, 3].map(|count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap();
        pool.install(|| solve_by_default(&log.text).summary().clone())
    });
    assert!(one == three);
}

#[test]
fn degenerate_logs_converge_to_finite_ratings() {
    let logs = [
        "a,b,1",
        "a,b,1e15",
        "a,b,1e15\nb,a,1e15\nb,c,1\nc,d,2",
        "a,b,0.001\nb,a,0.002",
        "a,b,50\nb,c,50\nc,d,50",
        "a,b,3\nc,d,3\nd,c,1",
    ];
    for rows in logs {
        let ranking = solve_by_default(&format!("winner,loser,count\n{rows}\n"));
        assert!(ranking.converged, "{rows}: {:?}", ranking.diagnostics);
        assert!(ranking.worths.iter().flatten().all(|worth| worth.low > -9e3 && worth.high < 11e3), "{rows}");
    }
    let ties = solve_by_default(&format!("model_a,model_b,winner\n{}", "a,b,tie\nb,c,tie\n".repeat(20)));
    assert!(ties.worths.iter().flatten().all(|worth| worth.low < 1000.0 && 1000.0 < worth.high));
}

#[test]
fn one_win_between_two_closed_groups_leaves_a_bounded_gap() {
    let mut log = SimulatedLog::new(5, 40, 0.0, "");
    log.ratings = Vec::from_fn(40, |item| 60.0 * item as f64);
    (0..3700).for_each(|index| _ = log.play([index % 37, index % 37 + 1], 0.0, ""));
    (0..1000).for_each(|_| _ = log.play([38, 39], 0.0, ""));
    log.text += "m38,m37,model_a\n";
    let ranking = log.solve(json!({"anchor": "m37=0"}));
    assert!((100.0..1000.0).contains(&get_worth(&ranking, "m38").mean), "{:?}", get_worth(&ranking, "m38"));
}

#[test]
fn in_a_bare_profile_an_item_without_games_is_as_uncertain_as_a_new_one() {
    let names = ["a", "b", "c", "new"].map(String::from).into();
    let games = [(750.0, vec![0, 1]), (250.0, vec![1, 0]), (750.0, vec![1, 2]), (250.0, vec![2, 1])];
    let profile = Profile::from_orders(names, games, Unranked::Unseen).unwrap();
    let options = RankOptions { model: Some(Model::PlackettLuce), ..RankOptions::default() };
    let ranking = Problem::new(profile, options).solve(&Run::default()).unwrap();
    let ratio = get_worth(&ranking, "a").mean / get_worth(&ranking, "b").mean;
    assert!((ratio - 3.0).abs() < 0.1, "{ratio}");
    assert!((0.08..0.3).contains(&ranking.first_probabilities.as_ref().unwrap()[3]));
    assert!(ranking.notes.iter().any(|note| note.contains("2 groups")));
}

#[test]
fn one_voters_repeated_lists_are_not_many_voters() {
    let mut text = String::from("farmer,first,second,third\n");
    for (farmer, order) in
        ["a,b,c", "b,a,c", "a,c,b", "c,b,a", "a,b,c", "b,c,a"].into_iter().cycle().take(30).enumerate()
    {
        text += &format!("f{farmer},{order}\n").repeat(4);
    }
    let [rows, farmers] = ["none", "farmer"].map(|voter| {
        let options =
            json!({"model": "plackett-luce", "voter": voter, "columns": "first,second,third", "anchor": "a=0"});
        compute_mean_width(&solve_text(&text, options).unwrap())
    });
    assert!((1.5..2.3).contains(&(farmers / rows)), "{rows}, {farmers}");
}

#[test]
fn camps_of_voters_raise_the_design_effect_and_ballots_from_the_model_do_not() {
    let [homogeneous, polarised] = [0.0, 2.5].map(|camp_effect| {
        let mut rng = Run::default().random(0);
        let orders = Vec::from_fn(2000, |voter| {
            // Half of the voters favour items 0 and 1, and half oppose them. Gumbel noise gives Plackett-Luce.
            let offset = if voter % 2 == 0 { camp_effect } else { -camp_effect };
            let utilities = Vec::from_fn(8, |item| f64::from(item < 2) * offset - (-rng.random::<f64>().ln()).ln());
            let mut order = Vec::from_iter(0..8u32);
            order.sort_by(|&a, &b| utilities[b as usize].total_cmp(&utilities[a as usize]));
            (1.0, order)
        });
        let profile = Profile::from_orders(Vec::from_fn(8, |item| item.to_string()), orders, Unranked::Below).unwrap();
        let options = RankOptions { model: Some(Model::PlackettLuce), ..RankOptions::default() };
        Problem::new(profile, options).solve(&Run::default()).unwrap().ratings.design_effect.unwrap()
    });
    assert!(homogeneous < 1.1 && polarised > 1.8, "{homogeneous}, {polarised}");
}

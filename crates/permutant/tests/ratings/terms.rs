//! Sides, covariates, time, anchors and predictions recover a simulation's parameters.

use permutant::Run;
use permutant::data::Matchup;
use permutant::rank::Ranking;
use rand::RngExt;
use serde_json::json;

use super::simulation::{SimulatedLog, get_worth, solve_by_default};

fn check_coefficients(ranking: &Ranking, expected: &[(&str, f64)]) {
    let coefficients = ranking.ratings.coefficients.as_ref().unwrap();
    assert_eq!(coefficients.len(), expected.len(), "{coefficients:?}");
    for (actual, (name, value)) in coefficients.iter().zip(expected) {
        assert!(actual.name == *name && (actual.mean - value).abs() < actual.high - actual.low, "{actual:?}");
        assert!(actual.high - actual.low < value.abs().max(40.0), "{actual:?}");
    }
}

#[test]
fn a_weak_item_that_is_always_listed_first_does_not_win() {
    let mut log = SimulatedLog::new(1, 8, 100.0, "");
    for _ in 0..4000 {
        let mut pair = log.sample_pair();
        if pair[1] == 0 {
            pair.reverse();
        }
        log.play(pair, 500.0, "");
    }
    let ranking = solve_by_default(&log.text);
    check_coefficients(&ranking, &[("side", 500.0)]);
    assert!(get_worth(&ranking, "m0").high < 1000.0);
    let without_side = log.solve(json!({"side_advantage": "off"}));
    assert_eq!(without_side.decision.as_ref().unwrap().items, ["m0"]);
}

#[test]
fn a_side_is_not_fitted_if_absent_or_unidentified_or_if_winners_are_listed_first() {
    let log = SimulatedLog::new(2, 8, 100.0, "").with_random_games(3000);
    check_coefficients(&solve_by_default(&log.text), &[]);
    check_coefficients(&log.solve(json!({"side_advantage": "on"})), &[("side", 0.0)]);

    let mut baseline = SimulatedLog::new(3, 20, 150.0, "");
    (0..3800).for_each(|index| _ = baseline.play([index % 19, 19], 0.0, ""));
    check_coefficients(&solve_by_default(&baseline.text), &[]);
    // One swapped game identifies the side, but only the prior on the ratings would suggest one.
    baseline.play([19, 3], 0.0, "");
    check_coefficients(&solve_by_default(&baseline.text), &[]);

    let sorted = format!("model_a,model_b,winner\n{}", "a,b,model_a\na,b,model_a\nb,a,model_a\n".repeat(100));
    check_coefficients(&solve_by_default(&sorted), &[]);
}

#[test]
fn covariates_of_any_magnitude_and_neutral_venues_enter_the_predictor() {
    let mut log = SimulatedLog { tie_rate: 0.3, ..SimulatedLog::new(4, 6, 100.0, ",len_a,len_b,bytes,neutral") };
    for _ in 0..6000 {
        let pair = log.sample_pair();
        let lengths = pair.map(|item| log.rng.random_range(100.0..(900.0 - 100.0 * item as f64)).round());
        let bytes = log.rng.random_range(-1e9..1e9);
        let is_neutral = log.rng.random_bool(0.4);
        let offset = 400.0 * (lengths[0] - lengths[1]) / (lengths[0] + lengths[1]) + 1e-7 * bytes;
        let cells = format!(",{},{},{bytes},{is_neutral}", lengths[0], lengths[1]);
        log.play(pair, offset + 80.0 * f64::from(!is_neutral), &cells);
    }
    let ranking = log.solve(json!({"covariates": "len_a:len_b,bytes", "neutral": "neutral", "anchor": "m2=1500"}));
    check_coefficients(&ranking, &[("len_a:len_b", 400.0), ("bytes", 1e-7), ("side", 80.0)]);
    assert_eq!(get_worth(&ranking, "m2").low, 1500.0);
    assert!((get_worth(&ranking, "m5").mean - 1500.0 - (log.ratings[5] - log.ratings[2])).abs() < 25.0);
    assert_eq!(ranking.ratings.comparison_counts.iter().flatten().sum::<f64>(), 12_000.0);

    // The covariate cancels the side.
    let matchup = Matchup { first: "m3".into(), second: "m3".into(), has_sides: true, covariates: vec![-0.2, 0.0] };
    let prediction = &ranking.predict(&[matchup], &Run::default()).unwrap()[0];
    for (actual, expected) in [(prediction.win, 0.35), (prediction.tie, 0.3), (prediction.loss, 0.35)] {
        assert!((actual - expected).abs() < 0.04, "{prediction:?}");
    }
}

#[test]
fn ratings_follow_an_improving_item_and_an_idle_one_is_uncertain() {
    let mut log = SimulatedLog::new(5, 8, 60.0, ",round");
    for round in 0..4000 {
        log.ratings[0] = -300.0 + 0.15 * f64::from(round);
        let pair = log.sample_pair();
        if round < 1000 || !pair.contains(&3) {
            log.play(pair, 0.0, &format!(",{round}"));
        }
    }
    let ranking = log.solve(json!({"time": "round"}));
    assert_eq!(ranking.decision.as_ref().unwrap().items, ["m0"]);
    assert_ne!(solve_by_default(&log.text).decision.as_ref().unwrap().items, ["m0"]);
    let [idle, active] = ["m3", "m4"].map(|name| get_worth(&ranking, name)).map(|worth| worth.high - worth.low);
    assert!(idle > 2.0 * active, "{idle}, {active}");
    let history =
        &ranking.ratings.history.as_ref().unwrap()[ranking.items.iter().position(|item| item == "m0").unwrap()];
    assert!(history.is_sorted_by(|a, b| a.time < b.time));
    assert!((350.0..700.0).contains(&(history[history.len() - 1].mean - history[0].mean)));
}

#[test]
fn games_at_one_time_have_no_drift() {
    let text = format!("model_a,model_b,winner,round\n{}", "a,b,model_a,7\nb,a,model_a,7\n".repeat(9));
    let ranking = super::simulation::solve_text(&text, json!({"time": "round"})).unwrap();
    assert_eq!((ranking.ratings.drift, ranking.ratings.history.as_ref().unwrap()[0].len()), (None, 1));
}

//! The samplers against numerical integration of the same posterior.

use std::sync::Arc;

use super::likelihood::{BallotChoices, Observations, WeightedBallot};
use super::*;
use crate::data::{BallotEntry, Records};
use crate::math::log_space::log_sum_exp;
use crate::rank::layout::Layout;
use crate::rank::options::SideAdvantage;
use crate::rank::prior::{Order, OrderPrior};
use crate::sampler::hamiltonian::DensityPoint;
use crate::{Profile, Square, Unranked};

/// P(item is first) for three items, on a grid over the two differences. The level is integrated exactly.
fn integrate_first_probabilities(fit: &FittedModel, order_prior: &OrderPrior) -> [f64; 3] {
    let mut probabilities = [0.0; 3];
    for component in &fit.mixture {
        let fit::LaplaceApproximation { posterior, mode, precision, .. } = &component.approximation;
        let level_pull = posterior.prior.precision.multiply(&[1.0; 3]);
        let steps = [1, 2].map(|item| {
            let contrast = Vec::from_fn(3, |index| f64::from(index == item) - f64::from(index == 0));
            let covariances = precision.solve(contrast, 0.0, &Run::default()).unwrap();
            (covariances[item] - covariances[0]).sqrt() / 6.0
        });
        // Half steps keep the grid off the boundaries between orders.
        let list_offsets = |item: usize| {
            let center = ((mode[item] - mode[0]) / steps[item - 1]).round();
            (-70..70).map(move |index| (center + f64::from(index) + 0.5) * steps[item - 1])
        };
        let mut log_weights = [vec![], vec![], vec![]];
        for (second, third) in itertools::iproduct!(list_offsets(1), list_offsets(2)) {
            let level = -(level_pull[1] * second + level_pull[2] * third) / level_pull.iter().sum::<f64>();
            let point = DensityPoint::new(posterior, vec![level, level + second, level + third]);
            let order = argsort_descending(&point.position);
            log_weights[order[0] as usize].push(point.log_density + order_prior.evaluate(&order));
        }
        let log_total = log_sum_exp(&log_weights.concat());
        for (probability, log_weights) in probabilities.iter_mut().zip(log_weights) {
            *probability += component.probability * log_weights.iter().map(|log| (log - log_total).exp()).sum::<f64>();
        }
    }
    probabilities
}

fn check_sampler(orders: &[(f64, &[u32])], order_prior: &OrderPrior, expected_method: Method) -> [f64; 3] {
    let orders = orders.iter().map(|&(count, order)| (count, order.to_vec()));
    let profile = Profile::from_orders(["a", "b", "c"].map(String::from).into(), orders, Unranked::Unseen).unwrap();
    let records = Records::default();
    let input = &RatingInput::new(&profile, &records);
    let mut run = Run::default();
    run.precision = 0.005;
    let settings =
        FitSettings { side_advantage: SideAdvantage::Off, applies_design_effect: true, has_order_prior: false };
    let fit = &FittedModel::new(input, settings, &run).unwrap();
    let correction = &fit.best().estimate_skewness_correction(&run).unwrap();
    let layout = Layout::new(3);
    let sampler = RatingSampler { input, fit, correction, order_prior, layout, forces_chains: false };
    let plan = InferencePlan {
        layout,
        draw_count: 0,
        method: Method::Auto,
        bagged_multiplicities: None,
        replicate_count: None,
        run,
    };
    let posterior = sampler.sample(&plan).unwrap();
    assert_eq!((posterior.method, &posterior.diagnostics.failure), (expected_method, &None));
    let expected = integrate_first_probabilities(fit, order_prior);
    for (actual, expected) in posterior.compute_first_probabilities().into_iter().zip(expected) {
        assert!((actual - expected).abs() < 0.02, "{actual} is not {expected}");
    }
    expected
}

const UNIFORM_PRIOR: OrderPrior = OrderPrior { log_odds: None, custom: None };
const FEW_BALLOTS: [(f64, &[u32]); 3] = [(3.0, &[0, 1, 2]), (2.0, &[1, 0, 2]), (1.0, &[2, 1])];

#[test]
fn chains_match_quadrature_on_few_games_and_few_ballots() {
    check_sampler(&[(3.0, &[0, 1]), (1.0, &[1, 2]), (1.0, &[2, 1])], &UNIFORM_PRIOR, Method::Mcmc);
    check_sampler(&FEW_BALLOTS, &UNIFORM_PRIOR, Method::Mcmc);
}

#[test]
fn gaussian_draws_match_quadrature_on_many_games() {
    let games: [(f64, &[u32]); 4] = [(160.0, &[0, 1]), (150.0, &[1, 0]), (130.0, &[1, 2]), (125.0, &[2, 1])];
    check_sampler(&games, &UNIFORM_PRIOR, Method::Laplace);
}

#[test]
fn chains_match_quadrature_under_priors_on_orders() {
    let uniform = check_sampler(&FEW_BALLOTS, &UNIFORM_PRIOR, Method::Mcmc);
    let log_odds = Square::from_fn(3, |a, b| 1.2 * (a as f64 - b as f64));
    let exclude_first = |order: &Order| if order[0] == 0 { f64::NEG_INFINITY } else { f64::from(order[0]) };
    let priors = [
        OrderPrior { log_odds: Some(log_odds), custom: None },
        OrderPrior { log_odds: None, custom: Some(Arc::new(exclude_first)) },
    ];
    for prior in priors {
        assert!(check_sampler(&FEW_BALLOTS, &prior, Method::Mcmc)[0] < uniform[0] - 0.2);
    }
}

#[test]
fn the_choice_likelihood_matches_its_definition_with_ties_gaps_and_extreme_worths() {
    let entries = [(4, 0), (1, 1), (6, 1), (2, 2)].map(|(item, level)| BallotEntry { item, level });
    let ballots = [WeightedBallot { entries: &entries, count: 3.0 }];
    let position = vec![0.3, 60.0, 58.0, -1.0, 90.0, 0.7, 59.0];
    for (unranked, unlisted) in [(Unranked::Unseen, &[][..]), (Unranked::Below, &[0, 3, 5])] {
        let compute_expected = |position: &[f64]| {
            let choose = |item: usize, others: &[usize]| {
                let offered: Vec<f64> =
                    [&[item], others, unlisted].concat().into_iter().map(|item| position[item]).collect();
                position[item] - log_sum_exp(&offered)
            };
            let tied = choose(1, &[6, 2]) + choose(6, &[1, 2]) + choose(1, &[2]) + choose(6, &[2]);
            3.0 * (choose(4, &[1, 6, 2]) + tied / 2.0 + choose(2, &[]))
        };
        let likelihood = BallotChoices::new(&ballots, 7, unranked, &Run::default()).unwrap().build_likelihood(&|_| 1.0);
        let point = DensityPoint::new(&*likelihood, position.clone());
        assert!((point.log_density - compute_expected(&position)).abs() < 1e-10);
        for (item, actual) in point.gradient.into_iter().enumerate() {
            let mut moved = position.clone();
            moved[item] += 1e-6;
            assert!((actual - (compute_expected(&moved) - compute_expected(&position)) / 1e-6).abs() < 1e-5);
        }
    }
}

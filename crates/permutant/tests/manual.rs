//! Uses every Rust name that the manual and the examples of version 0.1.0 show, so that none is renamed by accident.

use std::sync::atomic::{AtomicUsize, Ordering};

use permutant::loss::{DecisionSpace, ExactTop, Loss, best_choice};
use permutant::matching::{self, Energy, MatchOptions, Posterior, Scale, Scores, UNMATCHED};
use permutant::optimize::{assignment, ordering};
use permutant::rank::kernel::{Adjacent, Block, Independent, Insertion};
use permutant::rank::{Layout, Margins, Order, Prior, Problem, RankOptions, Ranking, Rule, Tournament, exact, mixing};
use permutant::report::Answer;
use permutant::sampler::statistics::Halves;
use permutant::sampler::{Kernel, Schedule, sample, sample_fixed};
use permutant::{Error, Profile, Progress, Random, Result, Run, RunOptions, Square, Unranked, Watcher, io};
use rand::RngExt;

#[track_caller]
fn assert_close(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "expected {expected}, got {actual}");
}

/// Two ballots for Tea over Coffee: at phi 0.5, the posterior odds are 4 to 1.
fn build_profile() -> Result<Profile> {
    Profile::from_orders(vec!["Tea".into(), "Coffee".into()], [(2.0, vec![0, 1])], Unranked::Below)
}

fn build_problem() -> Result<Problem> {
    Ok(Problem::new(build_profile()?, RankOptions { phi: Some(0.5), ..Default::default() }))
}

fn build_log_odds() -> Square {
    Square::from_fn(2, |a, b| 4f64.ln() * (b as f64 - a as f64))
}

#[test]
fn a_file_is_read_solved_and_reported() -> Result<()> {
    let source = io::Source::bytes("drinks", "Tea > Coffee\nTea > Coffee\n");
    let dataset = io::read_rankings(&[source], &Default::default())?.remove(0);
    let options = RankOptions { phi: Some(0.5), ..RankOptions::default() };
    let run_options = RunOptions { precision: 0.01, time_limit: 60.0, seed: 1, threads: Some(1) };
    run_options.start(&(), |run| {
        let ranking: Ranking = Problem::new(dataset, options).solve(run)?;
        assert!(ranking.converged);
        assert_eq!(ranking.decide(Rule::Top(1), run)?.items, ["Tea"]);
        assert_close(ranking.mean_ranks.as_ref().unwrap()[0], 1.2, 1e-9);
        assert_eq!(ranking.verdict(), "Tea is the likeliest winner, with probability 80.0%.");
        Ok(())
    })
}

#[derive(Default)]
struct CancelAfterProgress(AtomicUsize);

impl Watcher for CancelAfterProgress {
    fn progress(&self, Progress { stage, done }: Progress) {
        assert!(!stage.is_empty() && (0.0..=1.0).contains(&done));
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    fn cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed) > 0
    }
}

#[test]
fn a_watcher_follows_progress_and_cancels() {
    let options = RunOptions { precision: 1e-6, ..Default::default() };
    let result = options.start(&CancelAfterProgress::default(), |run| sample(&Bernoulli, run));
    assert!(matches!(result, Err(Error::Interrupted)));
}

/// Makes Coffee four times as likely to be first.
struct CoffeePrior;

impl Prior<Order> for CoffeePrior {
    fn log_prior(&self, order: &Order) -> f64 {
        f64::from(order[0]) * 4f64.ln()
    }

    fn log_largest_ratio(&self) -> Option<f64> {
        Some(4f64.ln())
    }
}

struct BothItems;

impl DecisionSpace for BothItems {
    type Choice = u32;

    fn choices(self) -> Vec<u32> {
        vec![0, 1]
    }
}

struct NotFirst;

impl Loss<Order, u32> for NotFirst {
    fn loss(&self, order: &Order, item: &u32) -> f64 {
        f64::from(order[0] != *item)
    }
}

#[test]
fn priors_losses_and_decision_spaces_are_traits() -> Result<()> {
    let run = Run::default();
    let balanced = build_problem()?.with_prior(CoffeePrior).solve(&run)?;
    assert_close(balanced.first_probabilities.as_ref().unwrap()[0], 0.5, 0.05);

    let orders = build_problem()?.solve(&run)?.orders(None, &run)?;
    let best = best_choice(&orders, &NotFirst, BothItems)?;
    assert_eq!(best.choice, 0);
    assert_close(best.expected_loss, 0.2, 5.0 * best.error);
    assert_eq!(best_choice(&orders, &ExactTop(1), 0..2)?.expected_loss, best.expected_loss);

    let prior = |tournament: &Tournament| if tournament.beats(1, 0) { 16f64.ln() } else { 0.0 };
    let tournaments = build_problem()?.with_tournament_prior(prior).solve(&run)?.tournaments(None, &run)?;
    assert_eq!(best_choice(&tournaments, &ExactTop(1), 0..2)?.choice, 1);
    Ok(())
}

#[test]
fn the_exact_ranking_engines_run_alone() -> Result<()> {
    let margins = Margins::of(&build_profile()?).margins;
    assert_eq!(margins[0][1], 2.0);
    assert!(Tournament::likeliest(&margins).beats(0, 1));
    assert_eq!(exact::split(&margins, 100.0).blocks, [[0], [1]]);
    let sums =
        exact::sum_orders(&build_log_odds(), exact::Wanted { ranks: true, ..Default::default() }, &Run::default())?;
    assert_close(sums.ranks[0][0], 0.8, 1e-6);
    assert_close(sums.log_total, 1.25f64.ln(), 1e-6);

    assert_eq!(mixing::max_cut(&margins), (2.0, true));
    assert!(mixing::log_adjacent_steps(&margins, 2.0, 0.5, 0.0, 0.01) > 0.0);
    assert!(mixing::log_independent_steps(2, 1.0, 0.01) > 0.0);
    Ok(())
}

/// Independent draws of 1 with probability 0.8.
struct Bernoulli;

impl Kernel for Bernoulli {
    type State = u32;

    fn start(&self, rng: &mut Random) -> u32 {
        rng.random_range(0..2)
    }

    fn sweep(&self, state: &mut u32, rng: &mut Random) {
        *state = rng.random_bool(0.8).into();
    }

    fn tune(&self, _state: &mut u32) {}

    fn log_weight(&self, state: &u32) -> f64 {
        f64::from(*state) * 4f64.ln()
    }

    fn draw(&self, state: &u32) -> Vec<u32> {
        vec![*state]
    }

    fn monitor(&self, state: &u32, values: &mut Vec<f32>) {
        values.push(*state as f32);
    }

    fn cells(&self) -> usize {
        1
    }

    fn tally(&self, state: &u32, marginal_sums: &mut [f64]) {
        marginal_sums[0] += f64::from(*state);
    }

    fn advance(&self, state: &mut u32, rng: &mut Random, marginal_sums: &mut [f64]) {
        self.sweep(state, rng);
        self.tally(state, marginal_sums);
    }
}

#[test]
fn the_samplers_run_any_kernel() -> Result<()> {
    let run = Run::default();
    let converged = sample(&Bernoulli, &run)?;
    assert_close(converged.estimates.means[0], 0.8, 0.05);
    let halves = Halves::new(&converged.traces).unwrap();
    assert!(halves.rhat() < 1.05 && halves.ess() > 100.0);

    let schedule = Schedule { chains: 2, burn_in: 100, sweeps: 4000 };
    let mut adjacent = Adjacent::new(build_log_odds(), Layout::new(2));
    adjacent.steps = 5;
    let block = Block::new(&build_log_odds(), &[0, 1], 0);
    let layout = Layout { size: 2, top: 1, ranks: true, pairs: false };
    let insertion = Insertion { block: &block, layout, sharpness: 2.0, heat: 0.5 };
    for draws in [sample_fixed(&adjacent, schedule, &run)?.draws, sample_fixed(&insertion, schedule, &run)?.draws] {
        assert_close(draws.iter().filter(|ranks| ranks[0] == 0).count() as f64 / draws.len() as f64, 0.8, 0.08);
    }

    let uniform_prior = |_: &Tournament| 0.0;
    let independent = Independent::new(build_log_odds(), &uniform_prior, Layout::new(2));
    assert_eq!(sample_fixed(&independent, schedule, &run)?.diagnostics.draws, 8000);
    Ok(())
}

#[test]
fn the_optimizers_run_alone() -> Result<()> {
    let run = Run::default();
    let best = ordering::best_order(&build_log_odds(), &run)?;
    assert_eq!(best.order, ordering::local_order(&build_log_odds(), &run)?);
    assert_eq!([best.violation, best.lower_bound], [0.0, 0.0]);
    assert!(best.proven && !best.tied);
    assert_eq!(assignment::cheapest(&Square::from_fn(2, |a, b| f64::from(a == b)), &run)?, [1, 0]);
    Ok(())
}

/// Multiplies the weight of a matching by 1/3 if it pairs the first row and column.
struct DiagonalPenalty;

impl Energy for DiagonalPenalty {
    fn energy(&self, partners: &[u32]) -> f64 {
        self.increment(&[UNMATCHED; 2], 0, partners[0])
    }

    fn increment(&self, _partial: &[u32], row: u32, column: u32) -> f64 {
        if row == 0 && column == 0 { 3f64.ln() } else { 0.0 }
    }
}

#[test]
fn matchings_are_solved_with_and_without_an_energy() -> Result<()> {
    let options = MatchOptions::default();
    let run = Run::default();
    let scores = Scores::from_matrix(2, 2, &[0.0, 3f64.ln(), 0.0, 0.0], Scale::Cost)?;
    let posterior: Posterior = matching::solve(&scores, &options, &run)?;
    assert!(posterior.converged() && posterior.rows.count() == 2);
    assert_close(posterior.probability(0, 0), 0.75, 1e-9);
    assert_eq!(posterior.decide(matching::Rule::Above(0.6), &run)?.pairs, [(0, 0), (1, 1)]);
    assert_close(matching::solve_with(&scores, &DiagonalPenalty, &options, &run)?.probability(0, 0), 0.5, 1e-9);

    for scores in
        [Scores::from_features(&[0.0, 1.0], &[1.0, 0.0], 1, 1.0)?, Scores::from_item_scores(&[0.0, 4.0], 1.0)?]
    {
        assert_close(matching::solve(&scores, &options, &run)?.probability(0, 1), 1.0 / (1.0 + (-2f64).exp()), 1e-9);
    }
    Ok(())
}

//! Pair logs with known ratings.

use std::f64::consts::LN_10;

use permutant::io::{ReadOptions, Source, read_rankings};
use permutant::rank::{Problem, RankOptions, Ranking};
use permutant::{Random, Result, Run};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde_json::{Value, json};

pub const ELO_SCALE: f64 = 400.0 / LN_10;

/// A log in the making, with items `m0`, `m1` and so on.
pub struct SimulatedLog {
    pub rng: Random,
    /// The true Elo ratings.
    pub ratings: Vec<f64>,
    pub tie_rate: f64,
    pub text: String,
}

impl SimulatedLog {
    /// Ratings in ascending order. `extra_header` names further columns, each after a comma.
    pub fn new(seed: u64, item_count: usize, deviation: f64, extra_header: &str) -> Self {
        let mut rng = Run::default().random(seed);
        let mut ratings = Vec::from_fn(item_count, |_| deviation * rng.sample::<f64, _>(StandardNormal));
        ratings.sort_by(f64::total_cmp);
        Self { rng, ratings, tie_rate: 0.0, text: format!("model_a,model_b,winner{extra_header}\n") }
    }

    pub fn sample_pair(&mut self) -> [usize; 2] {
        let item_count = self.ratings.len();
        let first = self.rng.random_range(..item_count);
        [first, (first + self.rng.random_range(1..item_count)) % item_count]
    }

    /// Plays a game in which the first item gains `offset` Elo points, and returns its score.
    pub fn play(&mut self, [first, second]: [usize; 2], offset: f64, extra_cells: &str) -> f64 {
        let expected = 1.0 / (1.0 + ((self.ratings[second] - self.ratings[first] - offset) / ELO_SCALE).exp());
        let tie = 4.0 * self.tie_rate * expected * (1.0 - expected);
        let (outcome, score) = match self.rng.random::<f64>() {
            uniform if uniform < tie => ("tie", 0.5),
            uniform if uniform < expected + tie / 2.0 => ("model_a", 1.0),
            _ => ("model_b", 0.0),
        };
        self.text += &format!("m{first},m{second},{outcome}{extra_cells}\n");
        score
    }

    pub fn with_random_games(mut self, game_count: usize) -> Self {
        for _ in 0..game_count {
            let pair = self.sample_pair();
            self.play(pair, 0.0, "");
        }
        self
    }

    pub fn solve(&self, options: Value) -> Ranking {
        solve_text(&self.text, options).unwrap()
    }

    /// The fraction of the items whose intervals contain their true ratings.
    pub fn compute_coverage(&self, ranking: &Ranking) -> f64 {
        let truths: Vec<f64> =
            ranking.items.iter().map(|name| self.ratings[name[1..].parse::<usize>().unwrap()]).collect();
        let offset = 1000.0 - truths.iter().sum::<f64>() / truths.len() as f64;
        let intervals = ranking.worths.iter().flatten().zip(&truths);
        intervals.filter(|(worth, truth)| (worth.low..=worth.high).contains(&(*truth + offset))).count() as f64
            / truths.len() as f64
    }
}

/// `options` holds reading options, ranking options and rating inputs, by their field names.
pub fn solve_text(text: &str, options: Value) -> Result<Ranking> {
    let read: ReadOptions = serde_json::from_value(options.clone()).unwrap();
    let dataset = read_rankings(&[Source::bytes("games.csv", text)], &read)?.remove(0);
    let rank: RankOptions = serde_json::from_value(options.clone()).unwrap();
    let mut run = Run::default();
    run.precision = 0.03;
    Problem::new(dataset, rank).with_rating_inputs(serde_json::from_value(options).unwrap()).solve(&run)
}

pub fn solve_by_default(text: &str) -> Ranking {
    solve_text(text, json!({})).unwrap()
}

pub fn get_worth(ranking: &Ranking, name: &str) -> permutant::rank::Interval {
    ranking.worths.as_ref().unwrap()[ranking.items.iter().position(|item| item == name).unwrap()]
}

pub fn compute_mean_width(ranking: &Ranking) -> f64 {
    ranking.worths.iter().flatten().map(|worth| worth.high - worth.low).sum::<f64>() / ranking.items.len() as f64
}

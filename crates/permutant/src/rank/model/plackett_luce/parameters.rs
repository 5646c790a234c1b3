//! The parameter vector: each item's log worths through time, then the regression coefficients.

use std::ops::Range;

use crate::data::{Game, Timeline};

/// An item's log worth is constant within a period. There are this many periods, unless the items are too many.
const MAX_PERIOD_COUNT: usize = 100;
const MIN_PERIOD_COUNT: usize = 4;
const TARGET_STATE_COUNT: usize = 40_000;

/// A term of the linear predictor beside the log worths.
#[derive(Clone, Copy)]
pub struct Regressor<'a> {
    pub name: &'a str,
    /// Its value in each game, or `None` for the side advantage.
    pub values: Option<&'a [f64]>,
    /// The values' standard deviation. The parameter is the coefficient times this.
    pub scale: f64,
}

impl Regressor<'_> {
    pub const SIDE: Self = Self { name: "side", values: None, scale: 1.0 };

    pub fn is_side(&self) -> bool {
        self.values.is_none()
    }

    pub fn get_value(&self, index: usize, game: Game) -> f64 {
        self.values.map_or(f64::from(game.has_sides), |values| values[index])
    }
}

/// Where each parameter is. A state is an item's log worth at one time; without times, each item has one.
pub struct ParameterLayout {
    state_starts: Vec<usize>,
    /// Each state's time. Empty without times, like `game_states`.
    state_times: Vec<f64>,
    game_states: Vec<[u32; 2]>,
    coefficient_count: usize,
}

impl ParameterLayout {
    pub fn new(item_count: usize, coefficient_count: usize) -> Self {
        Self { state_starts: (0..=item_count).collect(), state_times: vec![], game_states: vec![], coefficient_count }
    }

    /// Gives an item a state for each period in which it plays, at the mean time of those games, and one at the time of
    /// the log's last game. Periods are equally long on a scale that is half time and half the number of games.
    pub fn with_timeline(self, games: &[Game], timeline: &Timeline) -> Self {
        let times = &timeline.times;
        let order = sort_chronologically(times);
        let start = times[order[0]];
        let end = times[order[order.len() - 1]];
        let period_count = (TARGET_STATE_COUNT / self.item_count()).clamp(MIN_PERIOD_COUNT, MAX_PERIOD_COUNT) as f64;

        #[derive(Clone)]
        struct PeriodState {
            period: usize,
            game_count: f64,
            mean_time: f64,
        }
        let mut states: Vec<Vec<PeriodState>> = vec![vec![]; self.item_count()];
        let mut game_states = vec![[0; 2]; games.len()];
        let mut earlier_count = 0;
        for simultaneous in order.chunk_by(|&a, &b| times[a] == times[b]) {
            let time = times[simultaneous[0]];
            let progress = ((time - start) / (end - start)).midpoint(earlier_count as f64 / games.len() as f64);
            let period = (progress * period_count) as usize;
            earlier_count += simultaneous.len();
            for &index in simultaneous {
                game_states[index] = [games[index].first, games[index].second].map(|item| {
                    let states = &mut states[item as usize];
                    let empty = PeriodState { period, game_count: 0.0, mean_time: time };
                    let mut state = states.pop_if(|state| state.period == period).unwrap_or(empty);
                    state.game_count += 1.0;
                    state.mean_time += (time - state.mean_time) / state.game_count;
                    states.push(state);
                    states.len() as u32 - 1
                });
            }
        }

        let mut state_starts = vec![0];
        let mut state_times = vec![];
        for states in states {
            state_times.extend(states.iter().map(|state| state.mean_time));
            if states.last().is_none_or(|state| state.mean_time < end) {
                state_times.push(end);
            }
            state_starts.push(state_times.len());
        }
        for (states, game) in game_states.iter_mut().zip(games) {
            states[0] += state_starts[game.first as usize] as u32;
            states[1] += state_starts[game.second as usize] as u32;
        }
        Self { state_starts, state_times, game_states, ..self }
    }

    pub fn item_count(&self) -> usize {
        self.state_starts.len() - 1
    }

    pub fn state_count(&self) -> usize {
        self.state_starts[self.item_count()]
    }

    pub fn dimension(&self) -> usize {
        self.state_count() + self.coefficient_count
    }

    /// Each state's time, or nothing if the log has no times.
    pub fn state_times(&self) -> &[f64] {
        &self.state_times
    }

    /// The time from the first state to the last.
    pub fn compute_time_span(&self) -> f64 {
        let start = self.state_times.iter().copied().reduce(f64::min);
        start.zip(self.state_times.last()).map_or(0.0, |(start, end)| end - start)
    }

    /// An item's states, oldest first.
    pub fn get_states(&self, item: usize) -> Range<usize> {
        self.state_starts[item]..self.state_starts[item + 1]
    }

    /// An item's state at the end of the log.
    pub fn get_current_state(&self, item: usize) -> usize {
        self.state_starts[item + 1] - 1
    }

    pub fn get_current_log_worths(&self, position: &[f64]) -> Vec<f64> {
        Vec::from_fn(self.item_count(), |item| position[self.get_current_state(item)])
    }

    /// The states of the two sides of the game with this index.
    pub fn get_game_states(&self, index: usize, game: Game) -> [u32; 2] {
        self.game_states.get(index).copied().unwrap_or([game.first, game.second])
    }
}

/// The indices of `times` from earliest to latest. Equal times keep their order.
pub fn sort_chronologically(times: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..times.len()).collect();
    order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
    order
}

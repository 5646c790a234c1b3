//! Replica exchange (parallel tempering), with the deterministic even-odd swaps of Okabe and others (2001).

use rand::RngExt;

use super::statistics::variance;
use super::{Kernel, KernelAdapter, Schedule, sample_fixed};
use crate::{Random, Result, Run};

const MAX_LEVEL_COUNT: usize = 64;
const PILOT_SCHEDULE: Schedule = Schedule { chains: 8, burn_in: 32, sweeps: 128 };

/// One kernel at decreasing inverse temperatures, from the target itself to one whose chains mix without exchange.
pub struct ReplicaExchange<K> {
    levels: Vec<K>,
}

pub struct ReplicaStates<S> {
    states: Vec<S>,
    /// Even and odd neighbours swap alternately, which moves a state through the levels faster than diffusion would.
    is_odd_sweep: bool,
}

impl<K: Kernel> ReplicaExchange<K> {
    /// Spaces the levels so that neighbours' log weights overlap, by a pilot run on each.
    pub fn new(create_kernel: impl Fn(f64) -> K, run: &Run) -> Result<Self> {
        let mut levels = vec![];
        let mut inverse_temperature = 1.0;
        loop {
            let kernel = create_kernel(inverse_temperature);
            let pilot = sample_fixed(&kernel, PILOT_SCHEDULE, &run.fork(levels.len() as u64))?;
            levels.push(kernel);
            let is_mixed = pilot.diagnostics.rhat.is_some_and(|rhat| rhat < 1.04);
            if (is_mixed && levels.len() > 2) || levels.len() == MAX_LEVEL_COUNT || run.is_timed_out() {
                return Ok(Self { levels });
            }
            // Chains in different modes say nothing about the overlap, so only the within-chain variance counts.
            let variance = pilot.traces.iter().map(|trace| variance(trace)).sum::<f64>() / PILOT_SCHEDULE.chains as f64;
            inverse_temperature *= (-1.2 / variance.sqrt()).exp().max(0.5);
        }
    }

    pub fn level_count(&self) -> usize {
        self.levels.len()
    }
}

impl<K: Kernel> KernelAdapter for ReplicaExchange<K> {
    type Inner = K;
    type OuterState = ReplicaStates<K::State>;

    fn inner(&self) -> &K {
        &self.levels[0]
    }

    fn inner_state(replicas: &Self::OuterState) -> &K::State {
        &replicas.states[0]
    }

    fn inner_state_mut(replicas: &mut Self::OuterState) -> &mut K::State {
        &mut replicas.states[0]
    }

    fn create_state(&self, rng: &mut Random) -> Self::OuterState {
        ReplicaStates { states: self.levels.iter().map(|level| level.start(rng)).collect(), is_odd_sweep: false }
    }

    fn update_state(&self, ReplicaStates { states, is_odd_sweep }: &mut Self::OuterState, rng: &mut Random) {
        self.levels.iter().zip(&mut *states).for_each(|(level, state)| level.sweep(state, rng));
        *is_odd_sweep = !*is_odd_sweep;
        for colder in (usize::from(*is_odd_sweep)..self.levels.len() - 1).step_by(2) {
            let compute_delta = |level: &K| level.log_weight(&states[colder + 1]) - level.log_weight(&states[colder]);
            if rng.random::<f64>().ln() < compute_delta(&self.levels[colder]) - compute_delta(&self.levels[colder + 1])
            {
                states.swap(colder, colder + 1);
            }
        }
    }

    fn tune_state(&self, replicas: &mut Self::OuterState) {
        self.levels.iter().zip(&mut replicas.states).for_each(|(level, state)| level.tune(state));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Its state is the number of times that it was tuned.
    struct TuningCounter;

    impl Kernel for TuningCounter {
        type State = u32;

        fn start(&self, _: &mut Random) -> u32 {
            0
        }

        fn sweep(&self, _: &mut u32, _: &mut Random) {}

        fn tune(&self, count: &mut u32) {
            *count += 1;
        }

        fn log_weight(&self, _: &u32) -> f64 {
            0.0
        }

        fn draw(&self, count: &u32) -> Vec<u32> {
            vec![*count]
        }

        fn cells(&self) -> usize {
            0
        }

        fn tally(&self, _: &u32, _: &mut [f64]) {}
    }

    #[test]
    fn every_temperature_level_is_tuned() {
        let exchange = ReplicaExchange { levels: vec![TuningCounter, TuningCounter, TuningCounter] };
        let mut replicas = exchange.start(&mut Run::default().random(0));
        exchange.tune(&mut replicas);
        assert_eq!(replicas.states, [1, 1, 1]);
    }
}

//! What the tests of ranking share: random problems, and their answers by enumeration.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::engine::exact::Sums;
use crate::data::{BallotEntry, ProfileBuilder};
use crate::math::log_space;
use crate::optimize::ordering::violation;
use crate::{Profile, Run, Square, Unranked};

#[track_caller]
pub fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert!(
            (actual - expected).abs() <= tolerance * expected.abs().max(1.0),
            "at {index}: {actual}, not {expected}"
        );
    }
}

/// Antisymmetric log odds, uniform within `scale` of 0.
pub fn generate_log_odds(size: usize, scale: f64, seed: u64) -> Square {
    let mut rng = Run::default().random(seed);
    let noise = Square::from_fn(size, |_, _| scale * rng.random_range(-1.0..1.0));
    Square::from_fn(size, |a, b| {
        if a < b {
            noise[a][b]
        } else if a > b {
            -noise[b][a]
        } else {
            0.0
        }
    })
}

/// Ballots of every length, with ties, and some of them cast by very many voters.
pub fn generate_partial_profile(size: usize, ballots: usize, unranked: Unranked, seed: u64) -> Profile {
    let (mut rng, mut builder) = (Run::default().random(seed), ProfileBuilder::default());
    for ballot in 0..ballots {
        let (mut items, mut level) = ((0..size as u32).collect_vec(), 0);
        items.shuffle(&mut rng);
        items.truncate(rng.random_range(1..=size));
        let entry = |&item| {
            let entry = BallotEntry { item, level };
            level += u32::from(rng.random_ratio(3, 4));
            entry
        };
        builder
            .add_ballot(&items.iter().map(entry).collect_vec(), if ballot % 50 == 49 { 1e8 + 1.0 } else { 1.0 })
            .unwrap();
    }
    builder.finish((0..size).map(|item| item.to_string()).collect(), unranked).unwrap()
}

/// The sums over all orders of any log weight.
pub fn enumerate_with(size: usize, log_weight: impl Fn(&[u32]) -> f64) -> Sums {
    let orders = (0..size as u32).permutations(size).collect_vec();
    let logs = orders.iter().map(|order| log_weight(order)).collect_vec();
    let (log_total, mut ranks, mut pairs) = (log_space::log_sum_exp(&logs), Square::zeros(size), Square::zeros(size));
    for (order, log) in orders.iter().zip(logs) {
        let probability = (log - log_total).exp();
        for (rank, &item) in order.iter().enumerate() {
            ranks[item as usize][rank] += probability;
            order[rank + 1..].iter().for_each(|&later| pairs[item as usize][later as usize] += probability);
        }
    }
    Sums { log_total, ranks, pairs, draws: vec![] }
}

pub fn enumerate(odds: &Square) -> Sums {
    enumerate_with(odds.size(), |order| -violation(odds, order))
}

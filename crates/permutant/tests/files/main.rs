//! Reading tables of rankings.

mod advice;
mod grids;
mod invalid_input;
mod orders;
mod pair_logs;
mod perturbations;
mod pooling;
mod records;
mod round_trips;

use clap::Parser;
use itertools::Itertools;
use permutant::data::Dataset;
use permutant::io::{ReadOptions, Source, read_rankings};
use permutant::{Profile, Result};
use proptest::test_runner::{Config, RngSeed};

/// The ballots that most examples hold.
const POLL: &str = "2 A>B>C; 1 B>C>A; 1 C>A>B";

/// Options as a command line gives them.
fn parse_options(arguments: &str) -> ReadOptions {
    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        options: ReadOptions,
    }
    Command::parse_from(["rank"].into_iter().chain(arguments.split_whitespace())).options
}

fn read_groups(bytes: impl AsRef<[u8]>, arguments: &str) -> Result<Vec<Dataset>> {
    read_rankings(&[Source::bytes("votes", bytes)], &parse_options(arguments))
}

#[track_caller]
fn read_dataset(bytes: impl AsRef<[u8]>, arguments: &str) -> Dataset {
    let excerpt = String::from_utf8_lossy(bytes.as_ref()).chars().take(400).collect::<String>();
    let datasets = read_groups(bytes, arguments).unwrap_or_else(|error| panic!("{error}\n{excerpt}"));
    datasets.into_iter().exactly_one().expect("one group")
}

/// The ballots as sorted text, such as `2 A>B=C; 1 C`.
fn format_ballots(profile: &Profile) -> String {
    format_counts(profile.ballots().map(|ballot| {
        let levels = ballot.entries.chunk_by(|a, b| a.level == b.level);
        let mut levels =
            levels.map(|tied| tied.iter().map(|entry| &profile.items()[entry.item as usize]).sorted().join("="));
        (levels.join(">"), profile.multiplicities()[ballot.voter_group] * ballot.repeat_count)
    }))
}

fn format_counts(orders: impl Iterator<Item = (String, f64)>) -> String {
    let totals = orders.into_grouping_map().sum().into_iter().sorted_by(|a, b| a.0.cmp(&b.0));
    totals.map(|(order, count)| format!("{} {order}", (count * 1e9).round() / 1e9)).join("; ")
}

/// A text's ballots, or its error message.
fn describe_result(text: &str, arguments: &str) -> Result<String, String> {
    read_groups(text, arguments).map(|datasets| format_ballots(&datasets[0].profile)).map_err(|error| error.to_string())
}

/// Asserts that each text, under its options, gives the `expected` ballots.
#[track_caller]
fn assert_ballots(expected: &str, cases: &[(&str, &str)]) {
    let results = cases.iter().map(|(text, arguments)| (text, describe_result(text, arguments)));
    let failures = results.filter(|(_, actual)| actual.as_deref() != Ok(expected));
    let report = failures.map(|(text, actual)| format!("{text:.400}\n  gives {actual:?}\n")).join("\n");
    assert!(report.is_empty(), "expected {expected}, but\n{report}");
}

/// Asserts that each text, under its options, is rejected with a message that contains the third element.
#[track_caller]
fn assert_rejected(cases: &[(&str, &str, &str)]) {
    let results = cases.iter().map(|(text, arguments, expected)| (text, expected, describe_result(text, arguments)));
    let failures =
        results.filter(|(_, expected, actual)| !actual.as_ref().is_err_and(|message| message.contains(**expected)));
    let report = failures
        .map(|(text, expected, actual)| format!("{text:.400}\n  gives {actual:?}\n  not {expected}\n"))
        .join("\n");
    assert!(report.is_empty(), "{report}");
}

#[track_caller]
fn assert_noted(text: &str, arguments: &str, expected: &str) {
    let notes = read_dataset(text, arguments).notes.join(" ");
    assert!(notes.contains(expected), "{notes}");
}

fn configure_cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

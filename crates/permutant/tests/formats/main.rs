//! Containers, encodings and file formats: everything between bytes and rows or ballots.

mod arrow;
mod ballot_formats;
mod containers;
mod delimited;
mod encodings;
mod filters;
mod json;
mod workbooks;

use std::fmt::Debug;

use clap::Parser;
use itertools::Itertools;
use permutant::io::table::{RANK_SEPARATOR, TIE_SEPARATOR};
use permutant::io::{ReadOptions, Source, Table, read_rankings};
use permutant::{Profile, Result};
use proptest::test_runner::{Config, RngSeed};

fn parse_options(arguments: &str) -> ReadOptions {
    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        options: ReadOptions,
    }
    Command::parse_from(["rank"].into_iter().chain(arguments.split_whitespace())).options
}

/// A table whose first row is taken as its header.
fn open_table(bytes: impl AsRef<[u8]>, arguments: &str) -> Result<Table> {
    let mut table = Table::open(&Source::bytes("input", bytes), &parse_options(arguments).table)?;
    if table.has_header() != Some(false) {
        table.take_header();
    }
    Ok(table)
}

#[derive(Debug)]
struct TableContent {
    /// The header and the rows, with `|` between cells, and `>` and `=` inside lists.
    rows: Vec<String>,
    notes: String,
}

fn read_table(bytes: impl AsRef<[u8]>, arguments: &str) -> Result<TableContent> {
    let mut table = open_table(bytes, arguments)?;
    let mut rows = vec![table.header().join("|")];
    while let Some(row) = table.next_row()? {
        rows.push(row.cells().join("|").replace(RANK_SEPARATOR, ">").replace(TIE_SEPARATOR, "="));
    }
    Ok(TableContent { rows, notes: table.notes.join(" ") })
}

#[track_caller]
fn read_rows(bytes: impl AsRef<[u8]>, arguments: &str) -> Vec<String> {
    read_table(bytes, arguments).unwrap().rows
}

/// The ballots of each group as sorted text, such as `2 A>B=C; 1 C`, with ` / ` between groups.
fn read_ballots(bytes: impl AsRef<[u8]>, arguments: &str) -> Result<String> {
    let datasets = read_rankings(&[Source::bytes("input", bytes)], &parse_options(arguments))?;
    Ok(datasets.iter().map(|dataset| format_ballots(&dataset.profile)).join(" / "))
}

fn format_ballots(profile: &Profile) -> String {
    format_counts(profile.ballots().map(|ballot| {
        let groups = ballot.entries.chunk_by(|first, second| first.level == second.level);
        let mut groups =
            groups.map(|tied| tied.iter().map(|entry| &profile.items()[entry.item as usize]).sorted().join("="));
        (groups.join(">"), profile.multiplicities()[ballot.voter_group] * ballot.repeat_count)
    }))
}

fn format_counts(counts: impl Iterator<Item = (String, f64)>) -> String {
    let totals = counts.into_grouping_map().sum().into_iter().sorted_by(|first, second| first.0.cmp(&second.0));
    totals.map(|(order, count)| format!("{count} {order}")).join("; ")
}

#[track_caller]
fn assert_error(outcome: Result<impl Debug>, expected: &str) {
    let actual = outcome.expect_err(expected).to_string();
    // An error displays its options without their backticks.
    assert!(actual.contains(&expected.replace('`', "")), "{actual}\ndoes not contain\n{expected}");
}

fn configure_cases(case_count: u32) -> Config {
    Config { cases: case_count, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

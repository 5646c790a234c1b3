//! Advice in error messages. An option is suggested only if the sampled rows then read consistently.

use itertools::Itertools;

use super::cells::is_blank;
use super::column_profile::ColumnProfile;
use super::orders::overlap::Overlap;
use super::rejection::{Rejection, Suggestion};
use super::schema::TableSchema;
use crate::Error;
use crate::data::Dataset;
use crate::data::reading::describe_format;
use crate::io::rankings::options::{Better, Format, ReadOptions};
use crate::io::rankings::preview::preview_ballots;
use crate::runtime::message::{format_count, quote, quote_list};

/// The number of text columns that are searched for the contestants of a pair log.
const MAX_SEARCHED_COLUMN_COUNT: usize = 16;

/// The error of `rejection`, followed by each of its suggestions for which `read_sample` gives consistent ballots.
pub(super) fn append_advice(
    rejection: Rejection,
    options: &ReadOptions,
    read_sample: impl Fn(&ReadOptions) -> Option<Vec<Dataset>>,
) -> Error {
    let Error::Input { file, line, message } = rejection.error else { return rejection.error };
    let given = options.list_format_options();
    let advice = rejection.suggestions.iter().filter_map(|suggestion| {
        let added = suggestion.options.list_format_options().into_iter().filter(|option| !given.contains(option));
        let mentions = added.map(|(flag, value)| format!("`{flag} {value}`")).join(" ");
        let dataset = read_sample(&suggestion.options)?.into_iter().find(is_consistent)?;
        let ballot = preview_ballots(&dataset).find(|ballot| ballot.order.iter().flatten().nth(1).is_some())?;
        let condition =
            if suggestion.condition.is_empty() { String::new() } else { format!("If {}, ", suggestion.condition) };
        Some(format!(
            "{condition}{mentions} reads it as {} of {}, starting with {}",
            describe_format(&dataset.read.format),
            format_count(dataset.profile.items().len() as f64, "item"),
            quote(&ballot.to_string())
        ))
    });
    Error::Input { file, line, message: [message].into_iter().chain(advice.unique()).join(". ") }
}

/// Whether at least half of the ballots share an item with another.
fn is_consistent(Dataset { profile, .. }: &Dataset) -> bool {
    let mut counts = vec![0.0; profile.items().len()];
    for ballot in profile.ballots() {
        let count = (profile.multiplicities()[ballot.voter_group] * ballot.repeat_count).ceil();
        ballot.entries.iter().for_each(|entry| counts[entry.item as usize] += count);
    }
    let linked =
        profile.ballots().filter(|ballot| ballot.entries.iter().any(|entry| counts[entry.item as usize] > 1.0));
    let ballot_count = profile.ballots().count();
    ballot_count == 1 || 2 * linked.count() >= ballot_count
}

/// The error for a table that no layout fits, with the layouts that its cells would allow.
pub(super) fn suggest_layouts(schema: &TableSchema, rejection: Option<Rejection>) -> Rejection {
    let mut rejection = rejection.unwrap_or_else(|| reject_unknown_layout(schema));
    if schema.options.format.is_some() {
        return rejection;
    } else if schema.has_matching_labels() {
        let condition = "a cell says how often its row beat its column";
        rejection.suggestions = vec![schema.suggest(condition, |options| options.format = Some(Format::Wins))];
        return rejection;
    }
    let text_columns = schema.columns.iter().filter(|column| column.is_text).collect_vec();
    let overlap =
        Overlap::new(schema, schema.rows.iter().map(|row| text_columns.iter().map(|column| [&row[column.index]])));
    let is_list = overlap.has_moving_name() && overlap.are_names_recurring() && !overlap.do_most_rows_repeat_a_name();
    let suggestions = [
        suggest_pair_log(schema, &text_columns),
        suggest_scored_pairs(schema),
        suggest_long_table(schema, None),
        suggest_long_table(schema, Some(Better::High)),
        is_list.then(|| schema.suggest_orders()),
    ];
    rejection.with_suggestions(suggestions.into_iter().flatten())
}

fn reject_unknown_layout(schema: &TableSchema) -> Rejection {
    let header = schema.has_header().then(|| format!("the columns are {}", quote_list(schema.table.header())));
    let rows = schema.rows.iter().take(2).map(|row| format!("line {} has {}", row.line, quote_list(row.cells())));
    schema.reject(format!(
        "found no rankings: {}. Expected lines like A > B > C, or columns like winner,loser or voter,item,rank or \
         1st choice,2nd choice",
        header.into_iter().chain(rows).format("; ")
    ))
}

/// Two columns that share their names, and a third that mostly names one of the two.
fn suggest_pair_log(schema: &TableSchema, text_columns: &[&ColumnProfile]) -> Option<Suggestion> {
    let indices = text_columns.iter().map(|column| column.index).take(MAX_SEARCHED_COLUMN_COUNT).collect_vec();
    let names_winner = |contestants: [usize; 2], outcome: usize| {
        let headers = contestants.map(|index| schema.table.column_name(index));
        let matching = schema.rows.iter().filter(|row| {
            let cell = &row[outcome];
            !is_blank(cell) && (0..2).any(|side| *cell == row[contestants[side]] || *cell == headers[side])
        });
        2 * matching.count() > schema.rows.len()
    };
    let (first, second, outcome) = indices.iter().copied().tuple_windows().find_map(|(first, second)| {
        let others = indices.iter().copied().filter(|outcome| ![first, second].contains(outcome));
        Some((first, second, others.rev().find(|&outcome| names_winner([first, second], outcome))?))
    })?;
    Some(schema.suggest("each row is a game", |options| {
        options.format = Some(Format::Pairs);
        options.table.columns = Some(schema.format_columns([first, second, outcome]));
    }))
}

/// Two columns that share their names, and one of numbers.
fn suggest_scored_pairs(schema: &TableSchema) -> Option<Suggestion> {
    let [first, second, score] = &schema.columns[..] else { return None };
    let overlap = Overlap::new(
        schema,
        schema.rows.iter().map(|row| [first, second].map(|column| [&row[column.index]]).into_iter()),
    );
    let condition = "the last column is the first contestant's score";
    (first.is_text && score.is_numeric() && overlap.has_moving_name())
        .then(|| schema.suggest(condition, |options| options.format = Some(Format::Pairs)))
}

/// Three columns, of which the first two recur but never as a pair.
fn suggest_long_table(schema: &TableSchema, scores: Option<Better>) -> Option<Suggestion> {
    let [voter, item, value] = &schema.columns[..] else { return None };
    let is_recurring = |column: &ColumnProfile| (2..schema.rows.len()).contains(&column.distinct_count);
    let is_unique = schema.rows.iter().map(|row| (&row[voter.index], &row[item.index])).all_unique();
    let condition =
        if scores.is_some() { "a row is a voter, an item and a score" } else { "a row is a voter, an item and a rank" };
    (is_recurring(voter) && is_recurring(item) && item.is_text && is_unique && value.is_numeric()).then(|| {
        schema.suggest(condition, |options| {
            options.format = Some(Format::Long);
            options.scores = options.scores.or(scores);
        })
    })
}

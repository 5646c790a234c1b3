//! Long tables: `voter,item,rank`, `reviewer,paper,score` or `example_id,model,pass1`.

mod reader;

use itertools::Itertools;

use self::reader::LongReader;
use super::cells::parse_boolean;
use super::column_profile::ColumnProfile;
use super::layout::{Layout, assign_roles};
use super::rejection::{Rejection, TableResult};
use super::schema::TableSchema;
use super::vocabulary::{
    CONTESTS, ENTRANTS, ITEMS, JUDGES, METRICS, RANKS, RESPONDENTS, SAMPLES, SCORES, is_metadata, is_named,
};
use super::voter_columns::NamedColumn;
use crate::Unranked;
use crate::io::rankings::options::{Better, Format};
use crate::io::words::is_one_of;

struct LongColumns<'a> {
    /// The rows with the same labels in all of these make one ballot.
    voters: Vec<usize>,
    item: usize,
    value: &'a ColumnProfile,
}

pub(super) fn detect_layout(schema: &TableSchema) -> TableResult<Option<Layout>> {
    let given_voters = schema.voter_columns.iter().map(|column| column.index).collect_vec();
    let is_requested = schema.options.format == Some(Format::Long);
    let LongColumns { voters, item, value } = match (find_by_name(schema, &given_voters), &schema.columns[..]) {
        (Ok(Some(columns)), _) => columns,
        (_, [item, value]) if is_requested && !given_voters.is_empty() => {
            LongColumns { voters: given_voters, item: item.index, value }
        }
        (_, [voter, item, value]) if is_requested => LongColumns { voters: vec![voter.index], item: item.index, value },
        (Ok(None), _) if is_requested => {
            return Err(schema.reject("`--format long` requires `--columns` to name a voter, an item and a value"));
        }
        (result, _) => return result.map(|_| None),
    };
    let scores = schema.options.scores;
    let score_suggestions = vec![
        schema.suggest("a higher number is better", |options| options.scores = Some(Better::High)),
        schema.suggest("a lower number is better", |options| options.scores = Some(Better::Low)),
    ];
    if scores.is_none() && (is_named(&value.key, SCORES) || is_named(&value.key, METRICS)) {
        let message = format!("{} holds scores, which require `--scores`", schema.quote_columns([value.index]));
        return Err(schema.reject(message).with_suggestions(score_suggestions));
    }
    let others = schema.columns.iter().filter(|column| ![item, value.index].contains(&column.index));
    let others = others.filter(|column| !voters.contains(&column.index)).collect_vec();
    // In a per-sample log, `count` is the number of generations that a score averages.
    let is_weight = |column: &&&ColumnProfile| is_one_of(&column.key, "count|weight") && !is_named(&value.key, METRICS);
    if let Some(count) = others.iter().find(is_weight) {
        let name = schema.quote_columns([count.index]);
        let rejection = schema.reject(format!("each voter of a long table counts once, so {name} cannot be used"));
        return Err(rejection.with_suggestions([schema.suggest_without("it can be ignored", count.index)]));
    }

    let splitters = others.iter().filter(|column| column.distinct_count > 1).take(8);
    let split_suggestions = splitters.flat_map(|column| {
        let all_voters = schema.format_columns(voters.iter().copied().chain([column.index]));
        [
            schema.suggest("", |options| options.table.by = Some(schema.format_columns([column.index]))),
            schema.suggest("", |options| options.voter = Some(all_voters)),
        ]
    });
    let has_ranks = scores.is_none() || is_named(&value.key, RANKS);
    let reader = LongReader {
        voters: voters.iter().map(|&index| NamedColumn::new(schema, index)).collect(),
        item,
        value: value.index,
        scores,
        accepts_any_name: is_requested,
        score_suggestions,
        split_suggestions: split_suggestions.collect(),
    };
    let value_role = if has_ranks { "rank" } else { "score" };
    Ok(Some(Layout {
        format: "long",
        unranked: (!has_ranks).then_some(Unranked::Unseen),
        roles: assign_roles([(&voters, "voter"), (&[item], "item"), (&[value.index], value_role)]),
        options: &["--scores", "--voter", "--depth"],
        is_conclusive: false,
        read: Box::new(move |rows, builder| reader.read(rows, builder)),
    }))
}

/// The column of ranks or scores, and whether its name says so.
fn find_value_column<'a>(schema: &'a TableSchema) -> Option<(&'a ColumnProfile, bool)> {
    let has_scores = schema.options.scores.is_some();
    let is_boolean = |column: &ColumnProfile| schema.rows.iter().any(|row| parse_boolean(&row[column.index]).is_some());
    let has_values = |column: &&ColumnProfile| column.is_numeric() || is_boolean(column);
    let find = |names| schema.columns.iter().filter(|column| is_named(&column.key, names)).find(has_values);
    let priority = if has_scores { [SCORES, RANKS] } else { [RANKS, SCORES] };
    if let Some(column) = priority.into_iter().find_map(find) {
        return Some((column, true));
    }
    // Without a column of samples, a metric is one judge of a score table.
    let mut keys = schema.columns.iter().chain(&schema.voter_columns).map(|column| &column.key);
    let has_samples = keys.any(|key| is_named(key, SAMPLES) || key.ends_with(" id"));
    let metrics = schema.columns.iter().filter(|column| has_samples && is_named(&column.key, METRICS));
    if let Ok(column) = metrics.filter(has_values).exactly_one() {
        return Some((column, true));
    }
    // Any name will do for the only other column of numbers, as in `model,benchmark,accuracy`.
    let is_label = |key: &str| is_metadata(key) || is_named(key, ITEMS) || is_named(key, SAMPLES);
    let unknown = schema.columns.iter().filter(has_values).filter(|column| !is_label(&column.key)).exactly_one().ok();
    let column_count = schema.columns.len() + schema.voter_columns.len().min(1);
    unknown.filter(|_| column_count == 3 && has_scores).map(|column| (column, false))
}

/// The columns by their names. Of the voter and the item, one may be known only by elimination.
fn find_by_name<'a>(schema: &'a TableSchema, given_voters: &[usize]) -> TableResult<Option<LongColumns<'a>>> {
    let Some((value, is_value_named)) = find_value_column(schema) else { return Ok(None) };
    let mut voter = given_voters.first().copied();
    for names in [JUDGES, RESPONDENTS] {
        if voter.is_none() {
            let fits = |column: &ColumnProfile| is_named(&column.key, names);
            voter = schema
                .find_column("voter", fits, |options, name| options.voter = Some(name))
                .map_err(Rejection::into_tentative)?;
        }
    }
    let find_sole = |names| schema.columns.iter().filter(|column| is_named(&column.key, names)).exactly_one().ok();
    // Beside a model, an item or a document is the sample that it was tested on.
    let model = find_sole("model").filter(|_| schema.options.scores.is_some());
    let is_sample = |column: &ColumnProfile| {
        is_named(&column.key, SAMPLES) || (model.is_some() && is_named(&column.key, "item|doc|document"))
    };
    let is_item =
        |column: &ColumnProfile| Some(column.index) != voter && is_named(&column.key, ITEMS) && !is_sample(column);
    let items = schema.columns.iter().filter(|column| is_item(column)).map(|column| column.index).collect_vec();
    if items.len() > 1 {
        let rejection = schema.reject(format!("{} could each be the item", schema.quote_columns(items.clone())));
        return Err(rejection.with_suggestions(items.iter().take(3).map(|&index| schema.suggest_without("", index))));
    }
    let item = items.first().copied();

    // In a long table both voters and items recur, unlike in a leaderboard with a column of scores.
    let is_recurring = |column: &&ColumnProfile| column.distinct_count > 1 && column.distinct_count < schema.rows.len();
    let find_remaining = |known: usize| {
        let recurring = schema.columns.iter().chain(&schema.voter_columns).filter(is_recurring).collect_vec();
        let others = schema.columns.iter().filter(is_recurring);
        let others = others.filter(|column| ![known, value.index].contains(&column.index)).collect_vec();
        let plausible = others.iter().filter(|column| {
            others.len() == 1 || column.key.ends_with(" id") || (column.is_text && !is_metadata(&column.key))
        });
        let is_known_recurring = recurring.iter().any(|column| column.index == known);
        plausible.exactly_one().ok().filter(|_| is_value_named && is_known_recurring).map(|column| column.index)
    };
    let voter_by_elimination = voter.or_else(|| find_remaining(item?));
    let item = item.or_else(|| find_remaining(voter?));
    // A `race` or a `player` means other things too, so it counts only where nothing else does.
    let is_repeated = |column: &&ColumnProfile| column.distinct_count < schema.rows.len();
    let contest = find_sole(CONTESTS).filter(is_repeated);
    let is_log = |column: &&ColumnProfile| is_repeated(column) || !schema.table.is_fully_sampled();
    let samples = schema.columns.iter().filter(|column| is_sample(column)).filter(is_log);
    let sample = samples.min_by_key(|column| !column.key.ends_with(" id"));
    let voter = voter_by_elimination.or(contest.or(sample).map(|column| column.index));
    let item = item.or_else(|| find_sole(ENTRANTS).map(|column| column.index).filter(|&item| Some(item) != voter));
    let item = item.or_else(|| find_remaining(voter?));
    let voters = if given_voters.is_empty() { voter.into_iter().collect() } else { given_voters.to_vec() };
    Ok(item.filter(|_| !voters.is_empty()).map(|item| LongColumns { voters, item, value }))
}

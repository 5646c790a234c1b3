//! Tests whether the sampled numbers of a grid are ranks.

use itertools::Itertools;

use super::columns::{Axis, Grid, find_value_columns, suggest_axes};
use super::reader::suggest_scores;
use crate::io::Row;
use crate::io::rankings::tables::cells::{parse_rank, states_reversed_scale};
use crate::io::rankings::tables::column_profile::ColumnProfile;
use crate::io::rankings::tables::rank_checks::{
    RankEvidence, RankGaps, are_ranks, describe_invalid_ranks, is_unranked_code,
};
use crate::io::rankings::tables::rejection::{Rejection, TableResult};
use crate::io::rankings::tables::schema::TableSchema;
use crate::io::rankings::tables::vocabulary::{ITEMS, JUDGES, RANKS, RESPONDENTS, is_named};
use crate::io::words::{contains_word, is_one_of};
use crate::runtime::message::quote;

/// Words in the headers of numbers where higher is better.
const RATING_WORDS: &str = "rate|rating|ratings|score|scores|stars|points|pts|votes|wins|goals";
/// Words in the name of a program's column, such as `n_ranked`.
const BOOKKEEPING_WORDS: &str = "rank|ranks|ranked|count|num|n|total|flag|valid|status|code|index|type";
/// Ratings of so many items fill 1 to 5 without a gap, as ranks do.
const MIN_RATED_ITEM_COUNT: usize = 10;

/// So many ballots must be valid without gaps before the others may skip ranks.
const MIN_GAPLESS_COUNT: usize = 8;

/// Whether any sampled ballot has ties; or why the numbers of this `grid` are not ranks.
pub(super) fn check_ranks(schema: &TableSchema, grid: &Grid, is_trusted: bool) -> TableResult<bool> {
    let ballots: Vec<Vec<(&Row, usize)>> = match grid.axis {
        Axis::Items => {
            schema.rows.iter().map(|&row| grid.columns.iter().map(|&column| (row, column)).collect()).collect()
        }
        Axis::Judges => {
            let groups =
                schema.rows.iter().copied().into_group_map_by(|row| schema.group_column.map(|column| &row[column]));
            let ballots = groups.into_values().sorted_by_key(|rows| rows[0].line).cartesian_product(&grid.columns);
            ballots.map(|(rows, &column)| rows.into_iter().map(|row| (row, column)).collect()).collect()
        }
    };
    // Columns that extend beyond the sample are checked once they have been read.
    let is_complete = grid.axis == Axis::Items || schema.table.is_fully_sampled();
    let mut evidence = RankEvidence::default();
    let mut gapless_count = 0;
    let mut entry_count = 0.0;
    let mut max_rank_sum = 0.0;
    for cells in &ballots {
        let values: Vec<f64> =
            cells.iter().filter_map(|&(row, column)| parse_rank(row, column).transpose()).try_collect()?;
        let mut ranks = evidence.observe(&values, cells.len());
        let gaps = if is_complete || grid.gaps == RankGaps::Any { grid.gaps } else { RankGaps::Bounded };
        if !gaps.accepts(&mut ranks, if is_complete { cells.len() } else { usize::MAX }) {
            return Err(cells[0].0.input_error(describe_invalid_ranks(&values)).into());
        }
        gapless_count += usize::from(are_ranks(&mut ranks) && ranks.len() > 1);
        // Many items may share the last rank, as those that a voter did not bother with.
        if let Some(last) = ranks.last() {
            entry_count += ranks.partition_point(|rank| rank < last) as f64 + 1.0;
            max_rank_sum += last;
        }
    }
    if let Some(objection) = evidence.find_objection(schema.options.format.is_some()).filter(|_| is_complete) {
        return Err(schema.reject(objection));
    }
    // Ratings have ties, and a few scores out of many seldom start at 1 without a gap.
    let is_like_ranks =
        20 * evidence.tied_ballot_count <= ballots.len() && gapless_count >= MIN_GAPLESS_COUNT.max(ballots.len() / 5);
    if grid.gaps == RankGaps::Bounded && !is_like_ranks {
        return Err(schema.reject("too many ballots skip ranks"));
    }
    let has_ties = evidence.tied_ballot_count > 0;
    let is_like_ratings = 2.0 * max_rank_sum <= entry_count + 1.0 && has_ties;
    let is_doubtful = match grid.axis {
        Axis::Items => is_like_ratings && grid.columns.len() >= MIN_RATED_ITEM_COUNT && schema.options.format.is_none(),
        Axis::Judges => is_like_ratings || (grid.find_label_column(schema).is_none() && (has_ties || !is_complete)),
    };
    match is_doubtful && !is_trusted {
        true => Err(schema
            .reject("with so many ties, these numbers may be ratings")
            .with_suggestions(suggest_axes(schema, None))),
        false => Ok(has_ties),
    }
}

/// Rejects valid ranks whose headers or labels say that they are something else.
pub(super) fn check_headers(schema: &TableSchema, grid: &Grid, is_guessed: bool) -> TableResult<()> {
    let columns = schema.columns.iter().filter(|column| grid.contains(column)).collect_vec();
    let headers = grid.columns.iter().filter_map(|&column| schema.table.header().get(column)).map(String::as_str);
    let labels = schema.rows.iter().cartesian_product(&grid.columns).map(|(row, &column)| &row[column]);
    let is_rating =
        |column: &&ColumnProfile| contains_word(&column.key, RATING_WORDS) && !contains_word(&column.key, RANKS);
    let message = if let Some(text) =
        headers.chain(labels.filter(|cell| cell.len() > 4)).unique().find(|text| states_reversed_scale(text))
    {
        format!("{} says that a higher number is better, so these are not ranks", quote(text))
    } else if is_guessed
        && schema.options.format.is_none()
        && grid.gaps != RankGaps::Any
        && columns.iter().all(is_rating)
    {
        format!("{} names scores, although the numbers could be ranks", schema.quote_columns([grid.columns[0]]))
    } else {
        return check_bookkeeping(schema, grid, &columns, is_guessed);
    };
    Err(schema.reject(message).with_suggestions(suggest_scores(schema, grid)))
}

/// Rejects an item whose name alone looks like a program's variable.
fn check_bookkeeping(
    schema: &TableSchema,
    grid: &Grid,
    columns: &[&ColumnProfile],
    is_guessed: bool,
) -> TableResult<()> {
    let is_variable = |column: &&&ColumnProfile| {
        let is_identifier = schema.table.column_name(column.index).contains('_');
        (is_identifier && contains_word(&column.key, BOOKKEEPING_WORDS))
            || column.key.rsplit_once(' ').is_some_and(|(_, last)| is_one_of(last, "rank|ranks|ranked|count|flag"))
    };
    let variables = columns.iter().filter(is_variable).collect_vec();
    match variables.first() {
        Some(column) if is_guessed && grid.axis == Axis::Items && 2 * variables.len() < columns.len() => {
            let message =
                format!("{} looks like a program's variable, not an item", schema.quote_columns([column.index]));
            Err(reject_doubtful_item(schema, message, column.index))
        }
        _ => Ok(()),
    }
}

fn reject_doubtful_item(schema: &TableSchema, message: String, column: usize) -> Rejection {
    let as_item = schema.suggest("it is an item", |options| options.items = Some("all".into()));
    schema.reject(message).with_suggestions([
        schema.suggest_count(column),
        schema.suggest_without("it is something else", column),
        as_item,
    ])
}

/// Rejects ties that come from a win matrix, or from one column at an end of the grid, such as a group's code.
pub(super) fn check_ties(schema: &TableSchema, grid: &Grid) -> TableResult<()> {
    if schema.has_matching_labels() {
        return Err(schema.reject("the rows and the columns have the same names, so the numbers may be counts"));
    }
    let [first, _, .., last] = grid.columns[..] else { return Ok(()) };
    let remove =
        |end| Grid { columns: grid.columns.iter().copied().filter(|&column| column != end).collect(), ..*grid };
    let min_row_count = if grid.columns.len() > 3 { 2 } else { 4 };
    let is_evident = grid.axis == Axis::Items && grid.gaps != RankGaps::Any && schema.rows.len() >= min_row_count;
    match [first, last]
        .into_iter()
        .find(|&end| is_evident && matches!(check_ranks(schema, &remove(end), true), Ok(false)))
    {
        Some(column) => {
            let message = format!("all ties come from {}, which may not be an item", schema.quote_columns([column]));
            Err(reject_doubtful_item(schema, message, column))
        }
        None => Ok(()),
    }
}

/// A column at an end of the numbers, such as a count, without which the rows are ranks, and with which most are not.
pub(super) fn find_misfit_column(schema: &TableSchema) -> Option<usize> {
    let columns = find_value_columns(schema).iter().map(|column| column.index).collect_vec();
    let [first, _, .., last] = columns[..] else { return None };
    let invalid_rows = schema.rows.iter().filter(|row| {
        let values = columns.iter().filter_map(|&column| parse_rank(row, column).ok()?);
        !are_ranks(&mut values.filter(|&value| !is_unranked_code(value, columns.len())).collect_vec())
    });
    // A typo in a few rows is better reported by its line.
    let is_widespread = 2 * invalid_rows.count() >= schema.rows.len();
    [last, first].into_iter().filter(|_| is_widespread).find(|&end| {
        let columns = columns.iter().copied().filter(|&column| column != end).collect();
        check_ranks(schema, &Grid { axis: Axis::Items, columns, gaps: RankGaps::AfterTies }, false).is_ok()
    })
}

/// Whether another column's name says that the rows are not what this `grid` takes them for.
pub(super) fn is_contradicted(schema: &TableSchema, grid: &Grid, has_ties: bool) -> bool {
    let other_keys = || schema.columns.iter().filter(|column| !grid.contains(column)).map(|column| &column.key[..]);
    let has_voters = other_keys().any(|key| is_named(key, JUDGES) || is_named(key, RESPONDENTS) || key == "timestamp");
    match grid.axis {
        Axis::Items => has_ties && !has_voters && other_keys().any(|key| is_named(key, ITEMS)),
        Axis::Judges => has_voters,
    }
}

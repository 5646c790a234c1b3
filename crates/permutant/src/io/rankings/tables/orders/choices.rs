//! Choice tables and cast-vote records: `1st choice, 2nd choice, ...` with names in the cells.

use itertools::Itertools;

use super::name_syntax::{Delimiting, NameSyntax};
use super::overlap::{Overlap, check_padding, check_unrelated_column};
use crate::Unranked;
use crate::io::rankings::options::Format;
use crate::io::rankings::tables::cells::{CellKind, classify_cell};
use crate::io::rankings::tables::column_profile::ColumnProfile;
use crate::io::rankings::tables::layout::{Layout, assign_roles};
use crate::io::rankings::tables::rejection::TableResult;
use crate::io::rankings::tables::schema::TableSchema;
use crate::io::rankings::tables::vocabulary::{ORDINALS, find_positions, is_audit_column};
use crate::io::rankings::tables::voter_columns::VoterColumns;
use crate::io::words::is_one_of;

/// Columns with their positions, sorted by position.
type PositionColumns<'a> = Vec<(u32, &'a ColumnProfile)>;

pub(in super::super) fn detect_layout(schema: &TableSchema) -> TableResult<Option<Layout>> {
    let worded = find_worded_positions(schema);
    // LimeSurvey's codes are `Q1[1]`, `Q1[2]` and so on.
    let bracketed = collect_positions(schema, |column| {
        schema.table.header().get(column.index)?.strip_suffix(']')?.rsplit_once('[')?.1.parse().ok()
    });
    // Columns that are only numbered, as pandas writes them, say nothing of what a short row means.
    let (positions, unranked) = match [worded, bracketed].into_iter().find(|positions| positions.len() > 1) {
        Some(positions) => (positions, Some(Unranked::Below)),
        None => (collect_positions(schema, |column| column.key.parse().ok()), None),
    };
    let [(..=1, _), _, ..] = positions[..] else { return Ok(None) };
    let columns = positions.iter().map(|(_, column)| column.index).collect_vec();
    let is_requested = schema.options.format.is_some();
    let duplicate = positions.iter().map(|&(position, _)| position).duplicates().next();
    if !is_requested && !positions.iter().any(|(_, column)| column.is_text) {
        let has_worded_ranks = positions.iter().any(|(_, column)| column.worded_rank_count > 0);
        let has_one_position = positions.iter().map(|&(position, _)| position).all_equal();
        if schema.options.scores.is_some() || has_worded_ranks || has_one_position || !has_item_ids(schema, &columns) {
            return Ok(None);
        } else if unranked.is_none() {
            let as_ranks =
                schema.suggest("cell j is the rank of item j", |options| options.format = Some(Format::Ranks));
            let rejection = schema.reject("these numbers could be ranks or items");
            return Err(rejection.with_suggestions([as_ranks, schema.suggest_orders()]));
        }
    }
    if let Some(duplicate) = duplicate {
        let rivals = positions.iter().filter(|&&(position, _)| position == duplicate).map(|(_, column)| column.index);
        let rivals = schema.quote_columns(rivals);
        // The first contest ends where the positions stop rising.
        let in_file_order = positions.iter().sorted_by_key(|(_, column)| column.index).collect_vec();
        let contests = in_file_order.chunk_by(|a, b| a.0 < b.0).take(2).map(|contest| {
            let columns = schema.format_columns(contest.iter().map(|(_, column)| column.index));
            schema.suggest("", |options| options.table.columns = Some(columns))
        });
        let rejection = schema.reject(format!("{rivals} are the same position; pick one contest with `--columns`"));
        return Err(rejection.with_suggestions(contests));
    }
    let overlap = Overlap::new(schema, schema.rows.iter().map(|row| columns.iter().map(|&column| [&row[column]])));
    // Headers that differ only in their positions vouch for their columns, but `Council Place 2` may be a contest.
    let is_positional =
        |word: &str| word.parse::<u32>().is_ok() || is_one_of(word, ORDINALS) || is_one_of(word, "st|nd|rd|th");
    let stems =
        positions.iter().map(|(_, column)| column.key.split(' ').filter(|word| !is_positional(word)).collect_vec());
    let is_one_contest =
        stems.dedup().exactly_one().is_ok_and(|stem| !matches!(stem[..], [_, .., "place" | "position"]));
    if !is_one_contest {
        check_unrelated_column(schema, &overlap, &columns)?;
    }
    check_padding(schema, &overlap)?;

    let syntax =
        NameSyntax::new(schema, Delimiting::Columns, |row| columns.iter().map(|&column| &row[column]).collect())?;
    let voters = VoterColumns::for_ballots(schema, schema.find_count_column(|_| true)?, &columns);
    Ok(Some(Layout {
        format: "choices",
        unranked,
        roles: voters.extend_roles(assign_roles([(&columns, "choice")])),
        options: &["--count", "--voter", "--depth"],
        is_conclusive: false,
        read: Box::new(move |rows, builder| {
            voters.read_ballots(rows, builder, |row, _, count, collector| {
                let mut cells = columns.iter().map(|&column| &row[column]).enumerate();
                Ok(cells.try_for_each(|(position, cell)| syntax.rank_cell(cell, position, count, collector))?)
            })
        }),
    }))
}

fn collect_positions<'a>(
    schema: &'a TableSchema,
    parse: impl Fn(&ColumnProfile) -> Option<u32>,
) -> PositionColumns<'a> {
    let columns = schema.columns.iter().filter(|column| !is_audit_column(&column.key));
    columns.filter_map(|column| Some((parse(column)?, column))).sorted_by_key(|&(position, _)| position).collect()
}

/// The positions that the headers mention. In `Council Place 2 1st choice`, it is the mention that varies.
fn find_worded_positions<'a>(schema: &'a TableSchema) -> PositionColumns<'a> {
    let first = collect_positions(schema, |column| Some(find_positions(&column.key).first()?.position));
    let last = collect_positions(schema, |column| Some(find_positions(&column.key).last()?.position));
    let count_distinct = |columns: &PositionColumns| columns.iter().map(|&(position, _)| position).dedup().count();
    if count_distinct(&last) > count_distinct(&first) { last } else { first }
}

/// Whether numbers look like the IDs of items, which recur from row to row but seldom within one. They might
/// instead rate items that are called `Choice 1` and `Choice 2`.
fn has_item_ids(schema: &TableSchema, columns: &[usize]) -> bool {
    let cells = schema.rows.iter().map(|row| columns.iter().map(|&column| &row[column]));
    let is_id = |cell: &&str| classify_cell(cell) == CellKind::Name;
    let rows = cells.map(|cells| cells.filter(is_id).collect_vec()).collect_vec();
    let repeating_count = rows.iter().filter(|ids| !ids.iter().all_unique()).count();
    4 * repeating_count <= rows.len() && 2 * rows.iter().flatten().unique().count() <= rows.iter().flatten().count()
}

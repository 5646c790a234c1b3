//! Cast-vote records with a column of 0 and 1 for each candidate and rank, such as `Mayor:2:Oak` or `Oak (2nd)`.

use itertools::Itertools;

use crate::Unranked;
use crate::io::rankings::tables::cells::{is_blank, parse_flag, parse_worded_rank};
use crate::io::rankings::tables::layout::{Layout, assign_roles};
use crate::io::rankings::tables::rejection::TableResult;
use crate::io::rankings::tables::schema::TableSchema;
use crate::io::rankings::tables::voter_columns::VoterColumns;
use crate::runtime::message::quote;

/// The ways in which a header may separate its contest, rank and candidate.
const SEPARATORS: [&[&str]; 7] = [&[":"], &["(", ")", "[", "]"], &[" - "], &["_"], &["."], &["/"], &[" "]];

struct MarkColumn<'a> {
    index: usize,
    rank: u32,
    /// The header's other fields.
    fields: Vec<&'a str>,
}

/// Whether a cell is marked. Dominion may append a mark's density, as in `1 (85%)`.
#[inline]
fn parse_mark(cell: &str) -> Option<bool> {
    match cell {
        "x" | "X" => Some(true),
        _ => parse_flag(cell)
            .or_else(|| is_blank(cell).then_some(false))
            .or_else(|| parse_flag(cell.split_once(" (")?.0)),
    }
}

fn parse_header<'a>(index: usize, header: &'a str, separators: &[&str]) -> Option<MarkColumn<'a>> {
    let split =
        |fields: Vec<&'a str>, separator: &&str| fields.iter().flat_map(|field| field.split(*separator)).collect();
    let mut fields = separators.iter().fold(vec![header], split).into_iter().map(str::trim).collect_vec();
    // Clear Ballot writes `Choice_1_1:contest:rank:rule:candidate:party`.
    if let [code, contest, rank, _, candidate, _] = fields[..]
        && code.starts_with("Choice_")
    {
        return Some(MarkColumn { index, rank: rank.parse().ok()?, fields: vec![contest, candidate] });
    }
    fields.retain(|field| !field.is_empty());
    let parse_rank = |field: &str| field.parse().ok().or_else(|| parse_worded_rank(field).map(|rank| rank as u32));
    let ranks = fields.iter().enumerate().filter_map(|(position, field)| Some((position, parse_rank(field)?)));
    let (position, rank) = ranks.exactly_one().ok()?;
    fields.remove(position);
    (!fields.is_empty()).then_some(MarkColumn { index, rank, fields })
}

/// The columns whose headers, split at `separators`, give several candidates the ranks from 1.
fn find_mark_columns<'a>(
    schema: &TableSchema<'a>,
    indices: &[usize],
    separators: &[&str],
) -> Option<Vec<MarkColumn<'a>>> {
    let header = schema.table.header();
    let columns = indices.iter().filter_map(|&index| parse_header(index, header.get(index)?, separators)).collect_vec();
    let ranks = columns.iter().map(|column| (&column.fields, column.rank)).into_group_map();
    let counts_from_one = |ranks: &Vec<u32>| ranks.iter().copied().sorted().eq(1..=ranks.len() as u32);
    let is_grid = ranks.values().all(counts_from_one) && ranks.values().filter(|ranks| ranks.len() > 1).count() > 1;
    is_grid.then_some(columns)
}

pub(in super::super) fn detect_layout(schema: &TableSchema) -> TableResult<Option<Layout>> {
    let has_marks = |index: &usize| {
        let invalid_count = schema.rows.iter().filter(|row| parse_mark(&row[*index]).is_none()).count();
        4 * invalid_count <= schema.rows.len()
    };
    let indices = schema
        .columns
        .iter()
        .map(|column| column.index)
        .filter(|_| schema.has_header())
        .filter(has_marks)
        .collect_vec();
    let found = SEPARATORS
        .into_iter()
        .find_map(|separators| Some((separators, find_mark_columns(schema, &indices, separators)?)));
    let Some((separators, columns)) = found.filter(|_| schema.options.scores.is_none()) else { return Ok(None) };

    // The fields that all headers share name the contest.
    let first = &columns[0].fields;
    let min_length = columns.iter().map(|column| column.fields.len()).min().unwrap_or(1);
    let prefix_length =
        (0..min_length - 1).take_while(|&n| columns.iter().all(|column| column.fields[n] == first[n])).count();
    let is_shared_suffix =
        |n: &usize| columns.iter().all(|column| column.fields.iter().nth_back(*n) == first.iter().nth_back(*n));
    let suffix_length = (0..min_length - 1 - prefix_length).take_while(is_shared_suffix).count();
    let get_fields =
        |column: &MarkColumn| column.fields[prefix_length..column.fields.len() - suffix_length].join(separators[0]);
    if matches!(separators[0], ":" | " - ") && min_length > prefix_length + suffix_length + 1 {
        let contests =
            columns.chunk_by(|a, b| a.fields[prefix_length] == b.fields[prefix_length]).take(2).map(|contest| {
                let selected = schema.format_columns(contest.iter().map(|column| column.index));
                schema.suggest("", |options| options.table.columns = Some(selected))
            });
        let rejection = schema.reject("the columns of marks belong to several contests; pick one with `--columns`");
        return Err(rejection.with_suggestions(contests));
    }

    let names = columns.iter().map(get_fields).unique().collect_vec();
    let candidates: foldhash::HashMap<&String, usize> = names.iter().zip(0..).collect();
    let by_rank = columns.iter().map(|column| (column.rank, (column.index, candidates[&get_fields(column)])));
    let by_rank = by_rank.into_group_map().into_iter().sorted().map(|(_, columns)| columns).collect_vec();
    let mark_counts = schema.rows.iter().cartesian_product(&by_rank).map(|(row, columns)| {
        columns.iter().filter(|&&(index, _)| parse_mark(&row[index]) == Some(true)).count().min(2)
    });
    let mark_counts = mark_counts.counts();
    if 2 * mark_counts.get(&2).unwrap_or(&0) > *mark_counts.get(&1).unwrap_or(&0) {
        return Err(schema
            .reject("many ranks have several marks, so these are not the marks of ranked ballots")
            .into_tentative());
    }

    let indices = columns.iter().map(|column| column.index).collect_vec();
    let voters = VoterColumns::for_ballots(schema, schema.find_count_column(|_| true)?, &indices);
    Ok(Some(Layout {
        format: "marks",
        unranked: Some(Unranked::Below),
        roles: voters.extend_roles(assign_roles([(&indices, "mark")])),
        options: &["--count", "--voter", "--depth"],
        is_conclusive: true,
        read: Box::new(move |rows, builder| {
            let mut group_items: Vec<Vec<u32>> = vec![];
            voters.read_ballots(rows, builder, |row, group, count, collector| {
                group_items.resize(group_items.len().max(group + 1), vec![]);
                if group_items[group].is_empty() {
                    group_items[group] = collector.declare_items(&names)?;
                }
                for (rank, columns) in by_rank.iter().enumerate() {
                    let mut marked = None;
                    let mut mark_count = 0;
                    for &(index, candidate) in columns {
                        let invalid =
                            || format!("invalid mark {} in column {}: expected 0 or 1", quote(&row[index]), index + 1);
                        if parse_mark(&row[index]).ok_or_else(|| row.input_error(invalid()))? {
                            marked = Some(candidate);
                            mark_count += 1;
                        }
                    }
                    match marked {
                        Some(_) if mark_count > 1 => collector.skip_marks("overvote", count),
                        Some(candidate) => collector.rank_item(group_items[group][candidate], rank as f64),
                        None => {}
                    }
                }
                Ok(())
            })
        }),
    }))
}

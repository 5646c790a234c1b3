//! Rank tables. The columns that hold the ranks, and their axis, are found by testing each guess on the sample.

use itertools::Itertools;

use super::columns::{Axis, Grid, RequestedGrid, find_value_columns, has_reserved_name, split_question};
use super::rank_validation::{check_headers, check_ranks, check_ties, find_misfit_column, is_contradicted};
use super::reader::{build_layout, suggest_scores};
use crate::io::Row;
use crate::io::rankings::options::Format;
use crate::io::rankings::tables::column_profile::ColumnProfile;
use crate::io::rankings::tables::layout::Layout;
use crate::io::rankings::tables::rank_checks::RankGaps;
use crate::io::rankings::tables::rejection::{Rejection, TableResult};
use crate::io::rankings::tables::schema::TableSchema;
use crate::io::rankings::tables::vocabulary::{ITEMS, JUDGES, RESPONDENTS, find_positions, is_audit_column, is_named};

/// Guesses at the columns, with the axes to test them on.
struct Tier<'a> {
    guesses: Vec<Vec<usize>>,
    axes: &'a [Axis],
    gaps: RankGaps,
}

pub(in super::super) fn detect_layout(schema: &TableSchema) -> TableResult<Option<Layout>> {
    if schema.options.scores.is_some() || !schema.columns.iter().any(ColumnProfile::is_numeric) {
        return Ok(None);
    }
    let requested = RequestedGrid::new(schema)?;
    let is_guessed = requested.axis.is_none();
    let axes = match (requested.axis, schema.has_header(), schema.options.format) {
        (Some(axis), ..) => vec![axis],
        (None, true, _) if schema.options.count.is_some() || !schema.voter_columns.is_empty() => vec![Axis::Items],
        (None, true, _) => vec![Axis::Items, Axis::Judges],
        (None, false, Some(_)) => vec![Axis::Items],
        (None, false, None) => return Err(reject_bare_numbers(schema)),
    };
    let mut tiers = match requested.columns {
        Some(columns) => vec![Tier { guesses: vec![columns], axes: &axes, gaps: RankGaps::AfterTies }],
        None => list_tiers(schema, &axes),
    };
    if axes[0] == Axis::Items && !has_position_headers(schema) {
        let guesses = tiers.iter().take(2).map(|tier| tier.guesses.clone()).collect_vec();
        tiers.extend(guesses.into_iter().map(|guesses| Tier { guesses, axes: &axes[..1], gaps: RankGaps::Bounded }));
    }
    let mut first_rejection = None;
    for tier in tiers {
        let mut fits = vec![];
        for (columns, &axis) in tier.guesses.into_iter().cartesian_product(tier.axes) {
            let mut grid = Grid { axis, columns, gaps: tier.gaps };
            let filled =
                schema.columns.iter().filter(|column| grid.contains(column) && column.distinct_count > 0).collect_vec();
            // Cells like `2nd choice` are ranks, whatever they skip.
            if axis == tier.axes[0] && filled.iter().any(|column| column.worded_rank_count > 0) {
                grid.gaps = RankGaps::Any;
            }
            let allows_one_column = !is_guessed || (axis == Axis::Judges && schema.columns.len() == 2);
            if filled.len() > usize::from(!allows_one_column) {
                let is_trusted =
                    tier.axes.len() == 1 && (!is_guessed || grid.gaps == RankGaps::Any || !schema.has_header());
                match check_ranks(schema, &grid, is_trusted) {
                    Ok(has_ties) => fits.push((has_ties, grid)),
                    Err(rejection) => _ = first_rejection.get_or_insert((rejection, grid)),
                }
            }
        }
        match &fits.into_iter().min_set_by_key(|&(has_ties, _)| has_ties)[..] {
            [] => {}
            [(has_ties, grid)] if !is_guessed || !is_contradicted(schema, grid, *has_ties) => {
                check_headers(schema, grid, is_guessed)?;
                if *has_ties && is_guessed {
                    check_ties(schema, grid)?;
                }
                return build_layout(schema, grid.clone()).map(Some);
            }
            fits @ [_, _, ..] if fits.iter().all(|(_, grid)| grid.axis == Axis::Items) => {
                let starts = schema.quote_columns(fits.iter().map(|(_, grid)| grid.columns[0]));
                let suggestions = fits.iter().take(3).map(|(_, grid)| {
                    schema.suggest("", |options| {
                        options.table.columns = Some(schema.format_columns(grid.columns.clone()))
                    })
                });
                let rejection = schema.reject(format!("sets of ranks start at {starts}; pick one with `--columns`"));
                return Err(rejection.with_suggestions(suggestions));
            }
            _ => {
                let suggestions = [(Axis::Items, "each row is a judge"), (Axis::Judges, "each row is an item")]
                    .map(|(axis, condition)| schema.suggest(condition, |options| axis.select(options, "all".into())));
                return Err(schema
                    .reject("the rows or the columns could be the ballots")
                    .with_suggestions(suggestions));
            }
        }
    }
    let Some((rejection, grid)) = first_rejection else { return Ok(None) };
    let rejection = match (is_guessed && schema.has_header()).then(|| find_misfit_column(schema)).flatten() {
        Some(column) => schema
            .reject(format!("the rows are ranks but for {}", schema.quote_columns([column])))
            .with_suggestions([schema.suggest_count(column), schema.suggest_without("it is something else", column)]),
        None => rejection,
    };
    Err(rejection.with_suggestions(suggest_scores(schema, &grid)))
}

/// Whether the headers may be positions, under which the IDs of items look like ranks with gaps.
fn has_position_headers(schema: &TableSchema) -> bool {
    let parse_position = |column: &ColumnProfile| {
        let number = column.key.rsplit(' ').next()?.parse().ok();
        number.or_else(|| Some(find_positions(&column.key).last()?.position))
    };
    schema.columns.iter().filter_map(parse_position).unique().nth(1).is_some()
}

fn reject_bare_numbers(schema: &TableSchema) -> Rejection {
    let columns = schema.columns.iter().map(|column| column.index).sorted().collect_vec();
    let has_repeats =
        |row: &&Row| !columns.iter().map(|&column| &row[column]).filter(|cell| !["", "0"].contains(cell)).all_unique();
    let as_orders = (!schema.rows.iter().any(has_repeats)).then(|| schema.suggest_orders());
    let as_ranks = schema.suggest("cell j is the rank of item j", |options| options.format = Some(Format::Ranks));
    let as_scores =
        suggest_scores(schema, &Grid { axis: Axis::Items, columns, gaps: RankGaps::AfterTies }).into_iter().take(1);
    let rejection = schema.reject("numbers without a header could be ranks, items or scores");
    rejection.with_suggestions([as_ranks].into_iter().chain(as_orders).chain(as_scores))
}

/// A tier counts only if those before it fail.
fn list_tiers<'a>(schema: &TableSchema, axes: &'a [Axis]) -> Vec<Tier<'a>> {
    let profiles = find_value_columns(schema);
    let columns = profiles.iter().map(|column| column.index).collect_vec();

    let get_question = |&column: &usize| Some((split_question(schema.table.header().get(column)?).next()?.0, column));
    let by_question = columns.iter().filter_map(get_question).into_group_map().into_values();
    let by_question = by_question.filter(|columns| columns.len() > 1).sorted().collect();

    // The first column may number the rows, under a name that does not say so.
    let is_numbered = schema.has_header() && profiles.first().is_some_and(|first| first.is_row_number());
    let all = (0..=usize::from(is_numbered)).map(|start| columns[start..].to_vec()).collect();

    // An item may be called `Time` or `Weight`.
    let is_id = |key: &str| {
        let names = [JUDGES, RESPONDENTS, ITEMS, "|id|index|seed|last page|lastpage|cast vote record|cvr|row|no|nr"];
        names.iter().any(|names| is_named(key, names)) || key.ends_with(" id") || is_audit_column(key)
    };
    let reserved = schema.columns.iter().filter(|column| column.is_numeric() && has_reserved_name(column));
    let additions = reserved.filter(|column| !is_id(&column.key)).map(|column| column.index).take(5).powerset().skip(1);
    let widened = additions.map(|added| columns.iter().copied().chain(added).sorted().collect()).collect();

    // Other questions of a survey may have numeric answers too, beyond a column of text.
    let is_adjacent =
        |a: &usize, b: &usize| !schema.columns.iter().any(|column| column.is_text && (*a..*b).contains(&column.index));
    let runs = columns.chunk_by(|a, b| a + 1 == *b || is_adjacent(a, b)).collect_vec();
    let is_dominant = |run: &&[usize]| run.len() >= 3 && 2 * run.len() > columns.len() && run.len() < columns.len();
    let dominant = runs.into_iter().filter(is_dominant).map(<[usize]>::to_vec).collect();

    let items_only = if axes[0] == Axis::Items { &axes[..1] } else { &[] };
    [(by_question, &axes[..1]), (all, axes), (widened, axes), (dominant, items_only)]
        .map(|(guesses, axes)| Tier { guesses, axes, gaps: RankGaps::AfterTies })
        .into()
}

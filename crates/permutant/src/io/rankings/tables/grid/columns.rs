//! Which columns form a grid, and what they stand for.

use itertools::Itertools;

use crate::io::rankings::options::{Better, ReadOptions};
use crate::io::rankings::tables::cells::{is_blank, parse_score};
use crate::io::rankings::tables::column_profile::ColumnProfile;
use crate::io::rankings::tables::rank_checks::RankGaps;
use crate::io::rankings::tables::rejection::{Suggestion, TableResult};
use crate::io::rankings::tables::schema::TableSchema;
use crate::io::rankings::tables::vocabulary::{ENTRANTS, ITEMS, JUDGES, RESPONDENTS, is_metadata, is_named};
use crate::io::words::{fold_name, is_one_of};
use crate::runtime::message::quote;

/// What the columns of numbers stand for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Axis {
    Items,
    Judges,
}

impl Axis {
    pub fn select(self, options: &mut ReadOptions, columns: String) {
        *(if self == Self::Items { &mut options.items } else { &mut options.judges }) = Some(columns);
    }
}

/// One way to read the numbers.
#[derive(Clone)]
pub(super) struct Grid {
    pub axis: Axis,
    /// In ascending order.
    pub columns: Vec<usize>,
    pub gaps: RankGaps,
}

/// What `--items` or `--judges` says.
#[derive(Default)]
pub(super) struct RequestedGrid {
    pub axis: Option<Axis>,
    /// The columns, unless the option is `all`.
    pub columns: Option<Vec<usize>>,
}

impl RequestedGrid {
    pub fn new(schema: &TableSchema) -> TableResult<Self> {
        let (axis, names, flag) = match (&schema.options.items, &schema.options.judges) {
            (None, None) => return Ok(Self::default()),
            (Some(names), None) => (Axis::Items, names, "--items"),
            (None, Some(names)) => (Axis::Judges, names, "--judges"),
            (Some(_), Some(_)) => return Err(schema.reject("`--items` and `--judges` exclude each other")),
        };
        let columns = schema.table.find_columns(names, flag)?.into_iter().sorted().collect();
        Ok(Self { axis: Some(axis), columns: (!names.eq_ignore_ascii_case("all")).then_some(columns) })
    }
}

/// The numeric columns that are not metadata, and the empty ones, which may be items that nobody ranked.
pub(super) fn find_value_columns<'a>(schema: &'a TableSchema) -> Vec<&'a ColumnProfile> {
    let is_question = |column: &ColumnProfile| {
        ["?", "- Text"].iter().any(|end| schema.table.column_name(column.index).ends_with(end))
    };
    // A few short marks in an otherwise empty column are typos, and must not make its item vanish.
    let has_only_typos = |column: &ColumnProfile| {
        let cells = schema.rows.iter().map(|row| &row[column.index]).filter(|cell| !is_blank(cell)).collect_vec();
        cells.len() <= (schema.rows.len() / 2).min(3) && cells.iter().all(|cell| cell.chars().count() <= 6)
    };
    let is_prose = |column: &ColumnProfile| !column.is_numeric() && (is_question(column) || !has_only_typos(column));
    // Ranks show whether such a column is an item. Among scores, only its name can.
    let may_be_scored = |column: &ColumnProfile| {
        schema.options.scores.is_some() && is_one_of(&column.key, "age|time|duration|weight|frequency|votes|wins")
    };
    let is_excluded =
        |column: &ColumnProfile| schema.has_header() && has_reserved_name(column) && !may_be_scored(column);
    let columns = schema.columns.iter().filter(|column| !is_prose(column) && !is_excluded(column));
    columns.sorted_by_key(|column| column.index).collect()
}

/// Whether a column's name says that it is neither an item nor a judge.
pub(super) fn has_reserved_name(column: &ColumnProfile) -> bool {
    let key = &column.key;
    is_metadata(key) || column.is_count() || is_one_of(key, "rank|ranking|position") || is_named(key, ITEMS)
}

/// The ways in which `Question [Item]` and `Question - Item` can be split, as the question and the item.
pub(super) fn split_question(name: &str) -> impl Iterator<Item = (&str, &str)> {
    let find = |text: &str, separator| {
        text.match_indices(separator)
            .map(|(offset, _)| (offset, offset + str::len(separator)..text.len()))
            .collect_vec()
    };
    let bracketed = find(name.strip_suffix(']').unwrap_or_default(), "[");
    let splits = [bracketed, find(name, " - "), find(name, " – ")].concat();
    splits.into_iter().map(|(end, item)| (name[..end].trim(), name[item].trim()))
}

/// The options that read all numbers as scores with `better`, or as ranks, along each axis that the labels allow.
pub(super) fn suggest_axes(schema: &TableSchema, better: Option<Better>) -> Vec<Suggestion> {
    let has_column = |names| schema.columns.iter().any(|column| is_named(&column.key, names));
    let has_voters = has_column(JUDGES) || has_column(RESPONDENTS) || has_column("timestamp");
    let has_items = has_column(ITEMS) || has_column(ENTRANTS);
    let has_labels = schema.columns.iter().any(|column| column.is_text && column.distinct_count == schema.rows.len());
    let is_given = schema.options.items.is_some() || schema.options.judges.is_some();
    let candidates = match better {
        None => ["each row is a judge", "each row is an item"],
        Some(Better::High) => ["each row is a judge and higher is better", "each row is an item and higher is better"],
        Some(Better::Low) => ["each row is a judge and lower is better", "each row is an item and lower is better"],
    };
    let is_plausible = match is_given {
        true => [schema.options.items.is_some(), schema.options.judges.is_some()],
        false => [
            (has_voters || !has_items) && (better.is_none() || have_one_scale(schema)),
            !has_voters && (has_labels || has_items),
        ],
    };
    let axes =
        [Axis::Items, Axis::Judges].into_iter().zip(candidates).zip(is_plausible).filter(|&(_, plausible)| plausible);
    let suggest = |((axis, condition), _): ((Axis, &'static str), bool)| {
        schema.suggest(condition, |options| {
            options.scores = better;
            if !is_given {
                axis.select(options, "all".into());
            }
        })
    };
    axes.map(suggest).collect()
}

/// The minimum and maximum of the sampled scores in `columns`.
pub(super) fn find_range(schema: &TableSchema, columns: &[&ColumnProfile]) -> Option<(f64, f64)> {
    let cells = schema.rows.iter().cartesian_product(columns);
    cells.filter_map(|(row, column)| parse_score(row, column.index).ok()?).minmax().into_option()
}

/// Whether the ranges of the value columns overlap, as one judge's scores of several items do.
fn have_one_scale(schema: &TableSchema) -> bool {
    const MIN_ROW_COUNT: usize = 8;
    let ranges = find_value_columns(schema).into_iter().filter_map(|column| find_range(schema, &[column]));
    let ranges = ranges.sorted_by(|a, b| a.0.total_cmp(&b.0));
    let clusters = ranges.coalesce(|a, b| if b.0 <= a.1 + 1.0 { Ok((a.0, a.1.max(b.1))) } else { Err((a, b)) });
    schema.rows.len() < MIN_ROW_COUNT || clusters.count() == 1
}

impl Grid {
    pub fn contains(&self, column: &ColumnProfile) -> bool {
        self.columns.binary_search(&column.index).is_ok()
    }

    /// The column that names the items, where a row is an item. It need not be among `--columns`.
    pub fn find_label_column<'a>(&self, schema: &'a TableSchema) -> Option<&'a ColumnProfile> {
        let names_items = |column: &ColumnProfile| is_named(&column.key, ITEMS) || column.key == "name";
        let is_id = |column: &ColumnProfile| is_one_of(&column.key, "|id") || column.key.ends_with(" id");
        [&schema.columns, &schema.unselected_columns].into_iter().find_map(|columns| {
            let others = columns.iter().rev().filter(|column| column.distinct_count > 0 && !self.contains(column));
            let labels = others.filter(|column| column.is_text || names_items(column) || is_id(column));
            labels.max_by_key(|column| (column.is_text, names_items(column), column.distinct_count))
        })
    }

    /// The headers, without the longest question that they all share.
    pub fn list_item_names(&self, schema: &TableSchema) -> TableResult<Vec<String>> {
        if !schema.has_header() {
            return Ok((1..=self.columns.len()).map(|number| number.to_string()).collect());
        }
        let headers = self.columns.iter().map(|&column| schema.table.column_name(column)).collect_vec();
        let strip_question = |shared| -> Option<Vec<String>> {
            let strip =
                |name| split_question(name).find(|&(question, _)| question == shared).map(|(_, item)| item.into());
            headers.iter().map(String::as_str).map(strip).collect()
        };
        let longest_first = split_question(&headers[0]).map(|(question, _)| question).sorted().rev();
        let names =
            longest_first.filter(|_| headers.len() > 1).find_map(strip_question).unwrap_or_else(|| headers.clone());
        let get_key = |name: &&String| if schema.options.case_sensitive { name.to_string() } else { fold_name(name) };
        match names.iter().duplicates_by(get_key).next() {
            Some(name) => Err(schema.reject(format!("two columns name the item {}; rename one", quote(name)))),
            None => Ok(names),
        }
    }
}

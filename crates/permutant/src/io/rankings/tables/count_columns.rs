//! Integers under an unknown name, which may count voters in any language.

use foldhash::HashSet;
use itertools::Itertools;

use super::cells::is_blank;
use super::column_profile::ColumnProfile;
use super::layout::Layout;
use super::rejection::TableResult;
use super::schema::TableSchema;
use super::vocabulary::{JUDGES, RESPONDENTS, SCORES, SIDES, find_paired_keys, is_metadata, is_named};
use crate::io::words::contains_word;

/// Words in the names of integers that do not count voters.
const MEASUREMENTS: &str = "year|month|day|date|season|week|round|turn|seed|rank|elo|tokens|length|len|minutes|\
    seconds|winner|loser|home|away|goals|margin|attendance|game|match|board|table|prompt|question|query|topic|trial|\
    session|group|class|zip|postcode|phone|batch|tabulator|latency|ms|sets|box|remade";
/// Counts may run 1, 2, 3 by chance, but for no more rows than this.
const MAX_RUN_LENGTH: usize = 5;
/// So many rows that repeat an earlier one show that the table is not aggregated.
const MIN_DUPLICATE_ROW_COUNT: usize = 8;

/// Rejects a layout that ignores a column which could hold its counts.
pub(super) fn check_ignored_counts(schema: &TableSchema, layout: &Layout) -> TableResult<()> {
    let is_settled = schema.options.count.is_some() || layout.has_role("count") || layout.has_role("total");
    if is_settled || !layout.options.contains(&"--count") || layout.format == "scores" {
        return Ok(());
    }
    let data_columns = layout.list_data_columns();
    let used: HashSet<usize> = data_columns.iter().copied().collect();
    let ignored = schema.columns.iter().filter(|column| !used.contains(&column.index)).collect_vec();
    let per_side = if layout.format == "pairs" { find_per_side_columns(&ignored) } else { HashSet::default() };
    let candidates = ignored.iter().filter(|column| !per_side.contains(&column.index));
    let mut suspects = candidates.filter_map(|column| SuspectColumn::new(schema, column)).collect_vec();
    if suspects.is_empty() || ignored.iter().any(|column| marks_responses(schema, column)) {
        return Ok(());
    }

    // Ballots may be aggregated for each precinct, day or the like.
    let row_count = schema.rows.len();
    let suspect_indices: HashSet<usize> = suspects.iter().map(|suspect| suspect.column.index).collect();
    let strata = ignored.iter().filter(|column| 2 * column.distinct_count <= row_count);
    let strata = strata.map(|column| column.index).filter(|index| !suspect_indices.contains(index));
    let key_columns = data_columns.iter().copied().chain(strata).chain(schema.group_column).collect_vec();
    let keys = schema.rows.iter().map(|row| key_columns.iter().map(|&index| &row[index]).collect_vec());
    let duplicate_count = row_count - keys.unique().count();
    if duplicate_count >= MIN_DUPLICATE_ROW_COUNT {
        return Ok(());
    }

    let is_log_column = |column: &&ColumnProfile| is_named(&column.key, JUDGES) || contains_word(&column.key, "date");
    let is_log = layout.has_role("voter") || layout.has_role("time") || ignored.iter().any(is_log_column);
    if is_log || duplicate_count > 0 {
        // The table is less likely aggregated, so it takes more evidence. Several such columns are measurements.
        let are_measurements = suspects.len() > if layout.format == "pairs" { 1 } else { 2 };
        suspects
            .retain(|suspect| !are_measurements && !suspect.has_other_use(schema, &data_columns, duplicate_count > 0));
    }
    let Some(index) = suspects.first().map(|suspect| suspect.column.index) else { return Ok(()) };
    let message = format!("{} could say how many voters each row represents", schema.quote_columns([index]));
    Err(schema.reject(message).with_suggestions([
        schema.suggest_count(index),
        schema.suggest("it does not", |options| options.count = Some("none".into())),
    ]))
}

/// The columns that measure each contestant, such as `len_a` and `len_b`, or `FTHG` and `FTAG`.
fn find_per_side_columns(columns: &[&ColumnProfile]) -> HashSet<usize> {
    let keys = columns.iter().map(|column| column.key.as_str()).collect_vec();
    let by_word = find_paired_keys(&keys, SIDES).into_iter().flat_map(|pair| pair.indices);
    let differ_in_one_letter = |a: &str, b: &str| {
        a.len() > 1 && a.len() == b.len() && a.bytes().zip(b.bytes()).filter(|(a, b)| a != b).count() == 1
    };
    let by_letter = (1..keys.len()).filter(|&index| differ_in_one_letter(keys[index - 1], keys[index]));
    by_word.chain(by_letter.flat_map(|index| [index - 1, index])).map(|index| columns[index].index).collect()
}

/// Whether a column shows that each row is one person's response: by its name, or by its times of day.
fn marks_responses(schema: &TableSchema, column: &ColumnProfile) -> bool {
    let has_time = |cell: &str| {
        let mut windows = cell.as_bytes().array_windows();
        windows.any(|bytes| matches!(bytes, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']))
            && !cell.ends_with("00:00:00")
    };
    (is_named(&column.key, RESPONDENTS) && !column.is_count())
        || contains_word(&column.key, "timestamp|tstamp|email|cvr")
        || (contains_word(&column.key, "age") && column.is_numeric())
        || (2 * column.distinct_count > schema.rows.len() && schema.rows.iter().all(|row| has_time(&row[column.index])))
}

/// A column that may hold counts.
struct SuspectColumn<'a> {
    column: &'a ColumnProfile,
    numbers: Vec<f64>,
}

impl<'a> SuspectColumn<'a> {
    fn new(schema: &TableSchema, column: &'a ColumnProfile) -> Option<Self> {
        let key = &column.key;
        let is_known = is_metadata(key) || contains_word(key, MEASUREMENTS) || contains_word(key, SCORES);
        if (is_known && key != "number") || 2 * column.number_count <= schema.rows.len() {
            return None;
        }
        let filled = schema.rows.iter().filter(|row| !is_blank(&row[column.index]));
        let numbers = filled.filter_map(|row| row.parse_number(column.index).ok()).collect_vec();
        let are_integers = numbers.iter().all(|number| *number >= 0.0 && number.fract() == 0.0);
        let is_run = numbers.iter().tuple_windows().all(|(a, b)| b - a == 1.0);
        let has_unlikely_start = numbers.first().is_some_and(|first| !(1.0..100.0).contains(first));
        let is_serial = column.is_row_number() || (is_run && (has_unlikely_start || numbers.len() > MAX_RUN_LENGTH));
        (are_integers && !is_serial && numbers.iter().any(|&number| number > 1.0)).then_some(Self { column, numbers })
    }

    /// Whether each name in the `other` column always has the same number here.
    fn is_function_of(&self, schema: &TableSchema, other: usize) -> bool {
        let pairs = schema.rows.iter().map(|row| (&row[self.column.index], &row[other])).unique().collect_vec();
        2 * pairs.len() <= schema.rows.len() && pairs.iter().map(|(_, name)| name).all_unique()
    }

    /// Whether it looks like a setting, the answers to a question, codes of one length, or IDs.
    fn has_other_use(&self, schema: &TableSchema, data_columns: &[usize], has_duplicate_rows: bool) -> bool {
        let Self { column, numbers } = self;
        let magnitude = numbers.iter().map(|number| number.log10().floor()).all_equal_value();
        column.distinct_count == 1
            || data_columns.iter().any(|&other| self.is_function_of(schema, other))
            || schema.table.column_name(column.index).ends_with('?')
            || magnitude.is_ok_and(|magnitude| magnitude >= 3.0)
            || (column.is_increasing && ((has_duplicate_rows && column.index == 0) || numbers.len() > MAX_RUN_LENGTH))
    }
}

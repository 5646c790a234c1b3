//! The `--where` option.

use foldhash::HashMap;
use itertools::Itertools;

use super::row::Row;
use crate::io::words::fold_name;
use crate::runtime::message::{format_count, quote, quote_list};
use crate::{Error, Result};

/// The most cell values whose outcome a condition caches.
const MAX_CACHE_SIZE: usize = 1 << 12;

pub(super) struct RowFilter {
    conditions: Vec<Condition>,
    tested_count: usize,
    rejected_count: usize,
}

/// A column equals one of some values, or none of them.
struct Condition {
    column: usize,
    is_negated: bool,
    /// The values, normalized.
    values: Vec<String>,
    /// Whether a cell equals one of the values.
    cache: HashMap<String, bool>,
}

impl RowFilter {
    /// All expressions must hold, except that several `=` on one column are alternatives.
    pub fn parse(expressions: &[String], find_column: impl Fn(&str) -> Result<usize>) -> Result<Self> {
        let mut conditions: Vec<Condition> = vec![];
        for expression in expressions {
            let (name, value) =
                expression.split_once('=').filter(|(name, _)| !name.ends_with(['<', '>'])).ok_or_else(|| {
                    let expression = quote(expression);
                    Error::Options(format!("invalid `--where` {expression}: expected COLUMN=VALUE or COLUMN!=VALUE"))
                })?;
            let is_negated = name.ends_with('!');
            let column = find_column(name.trim_suffix('!'))?;
            let value = value.trim_prefix('=').trim();
            let unquoted = ['"', '\''].into_iter().find_map(|mark| value.strip_prefix(mark)?.strip_suffix(mark));
            let values = [value].into_iter().chain(unquoted).map(normalize_value);
            match conditions.iter_mut().find(|other| other.column == column && other.is_negated == is_negated) {
                Some(condition) => condition.values.extend(values),
                None => conditions.push(Condition {
                    column,
                    is_negated,
                    values: values.collect(),
                    cache: HashMap::default(),
                }),
            }
        }
        Ok(Self { conditions, tested_count: 0, rejected_count: 0 })
    }

    /// Whether `row` is retained. It is counted for the note.
    pub fn test_row(&mut self, row: &Row) -> bool {
        let is_retained = self.conditions.iter_mut().all(|condition| condition.test_cell(&row[condition.column]));
        self.tested_count += 1;
        self.rejected_count += usize::from(!is_retained);
        is_retained
    }

    pub fn columns(&self) -> Vec<usize> {
        self.conditions.iter().map(|condition| condition.column).unique().collect()
    }

    /// The values that `rows` have in the filtered columns, for a message.
    pub fn describe_values(&self, rows: &[Row], get_column_name: impl Fn(usize) -> String) -> String {
        let describe = |column: usize| {
            let values = quote_list(rows.iter().map(|row| &row[column]).unique());
            format!("{} has {values}", quote(&get_column_name(column)))
        };
        self.columns().into_iter().map(describe).join("; ")
    }

    pub fn format_note(&self) -> String {
        format!("`--where` dropped {} of {}.", self.rejected_count, format_count(self.tested_count as f64, "row"))
    }
}

impl Condition {
    fn test_cell(&mut self, cell: &str) -> bool {
        let is_equal = self.cache.get(cell).copied().unwrap_or_else(|| {
            let is_equal = self.values.contains(&normalize_value(cell));
            if self.cache.len() < MAX_CACHE_SIZE && cell.len() < 256 {
                self.cache.insert(cell.into(), is_equal);
            }
            is_equal
        });
        is_equal != self.is_negated
    }
}

/// Values are compared like names, so `True` equals `true`, and `2.0` equals `2`.
fn normalize_value(value: &str) -> String {
    let digits = value.trim_prefix('-');
    let is_decimal = digits.contains('.') && digits.parse::<f64>().is_ok();
    // Other fractions keep their zeros, since version 3.10 is not version 3.1.
    let integer = value.trim_end_matches('0').strip_suffix('.').filter(|_| is_decimal);
    fold_name(integer.unwrap_or(value))
}

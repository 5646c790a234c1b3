//! The columns of a JSON table: every key of every record, with nested fields named `a.b`.

use foldhash::HashMap;

use super::values::{ValueStream, describe_error, measure_depth, visit_entries};
use crate::io::source::CellType;
use crate::io::text::limits::{MAX_COLUMN_COUNT, MAX_NESTING_DEPTH, format_column_limit, format_nesting_limit};
use crate::{Error, Result};

/// Every row has a cell for every key, so this limit is lower than that on columns.
const MAX_KEY_COUNT: usize = 100_000;
/// A nested object with more distinct keys is a map of data, and remains one column.
const MAX_NESTED_KEY_COUNT: usize = 1000;
const DEPTH_CHECK_LEVEL: usize = 3;

#[derive(Default)]
pub(super) struct Schema {
    pub root: Field,
    /// Whether the text is one object, outside any array.
    pub is_single_object: bool,
    pub column_names: Vec<String>,
    pub is_integer: Vec<bool>,
}

/// A key, and the values that it has in any record.
#[derive(Default)]
pub(super) struct Field {
    pub column: Option<usize>,
    key: String,
    children: Vec<Field>,
    child_indexes: HashMap<String, usize>,
    has_too_many_keys: bool,
    has_integer: bool,
    /// Whether a value is neither an integer, null nor a flattened object.
    has_other_value: bool,
}

impl Schema {
    pub fn scan(mut values: ValueStream) -> Result<Self> {
        let mut schema = Self::default();
        let is_in_array = values.is_in_array();
        let mut record_count = 0;
        let mut first_bracket = None;
        let mut is_mixed = false;
        while let Some(line) = values.parse_next(|record| {
            let bracket = record.bytes().next();
            is_mixed = *first_bracket.get_or_insert(bracket) != bracket;
            schema.root.scan_entries(record, 0)
        })? {
            if is_mixed {
                return Err(Error::input(values.name(), line, "the rows must be all JSON objects or all lists"));
            }
            record_count += 1;
        }
        schema.is_single_object = !is_in_array && record_count == 1 && !schema.root.children.is_empty();
        for field in &mut schema.root.children {
            field.assign_columns("", &mut schema.column_names, &mut schema.is_integer);
        }
        if schema.column_names.len() > MAX_KEY_COUNT {
            return Err(Error::input(values.name(), None, format_key_limit()));
        }
        Ok(schema)
    }
}

impl Field {
    /// Whether its objects become columns.
    pub fn is_flattened(&self) -> bool {
        !self.has_too_many_keys
    }

    #[inline]
    pub fn find_child(&self, key: &str, position: usize) -> Option<&Self> {
        self.find_child_index(key, position).map(|index| &self.children[index])
    }

    /// Records usually repeat the order of their keys, so a key's `position` in its object is tried first.
    #[inline]
    fn find_child_index(&self, key: &str, position: usize) -> Option<usize> {
        let is_in_order = self.children.get(position).is_some_and(|child| child.key == key);
        if is_in_order { Some(position) } else { self.child_indexes.get(key).copied() }
    }

    /// Adds the keys of the first value in `json`, and returns its length.
    fn scan_entries(&mut self, json: &str, depth: usize) -> serde_json::Result<usize> {
        let mut position = 0;
        visit_entries(json, |key, value| {
            position += 1;
            let Some(key) = key else {
                return if position > MAX_COLUMN_COUNT { Err(format_column_limit()) } else { Ok(()) };
            };
            if self.has_too_many_keys {
                return Ok(());
            }
            let index = match self.find_child_index(key, position - 1) {
                Some(index) => index,
                None if self.children.len() == MAX_KEY_COUNT => return Err(format_key_limit()),
                None if depth > 0 && self.children.len() == MAX_NESTED_KEY_COUNT => {
                    let key = std::mem::take(&mut self.key);
                    *self = Self { key, has_too_many_keys: true, has_other_value: true, ..Self::default() };
                    return Ok(());
                }
                None => {
                    self.child_indexes.insert(key.into(), self.children.len());
                    self.children.push(Self { key: key.into(), ..Self::default() });
                    self.children.len() - 1
                }
            };
            self.children[index].scan_value(value, depth + 1)
        })
    }

    #[inline]
    fn scan_value(&mut self, value: &str, depth: usize) -> Result<(), String> {
        match value.as_bytes() {
            // Each level is parsed again, so the depth is measured once, near the top.
            [b'{', ..] if depth == DEPTH_CHECK_LEVEL && depth + measure_depth(value) > MAX_NESTING_DEPTH => {
                return Err(format_nesting_limit());
            }
            [b'{', ..] => _ = self.scan_entries(value, depth).map_err(|error| describe_error(&error))?,
            b"null" => {}
            _ if get_cell_type(value) == CellType::Integer => self.has_integer = true,
            _ => self.has_other_value = true,
        }
        Ok(())
    }

    fn assign_columns(&mut self, prefix: &str, names: &mut Vec<String>, is_integer: &mut Vec<bool>) {
        let name = format!("{prefix}{}", self.key);
        if self.children.is_empty() || self.has_integer || self.has_other_value {
            self.column = Some(names.len());
            names.push(name.clone());
            is_integer.push(self.has_integer && !self.has_other_value);
        }
        let prefix = name + ".";
        self.children.iter_mut().for_each(|child| child.assign_columns(&prefix, names, is_integer));
    }
}

fn format_key_limit() -> String {
    format!("the records exceed the limit of {MAX_KEY_COUNT} distinct keys")
}

#[inline]
pub(super) fn get_cell_type(value: &str) -> CellType {
    match value.as_bytes() {
        [b'"', ..] => CellType::String,
        [b'-' | b'0'..=b'9', digits @ ..] if digits.iter().all(u8::is_ascii_digit) => CellType::Integer,
        [b'-' | b'0'..=b'9', ..] => CellType::Float,
        _ => CellType::Untyped,
    }
}

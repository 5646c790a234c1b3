//! JSON records or lists: in an array, in an array inside an object, or one after another.
//!
//! A first pass collects the keys, since any record may introduce one. A second pass streams the rows.

mod schema;
mod values;
mod wrapper;

use std::borrow::Cow;

use itertools::Itertools;
use serde_json::value::RawValue;
pub(in crate::io) use values::{ValueStream, visit_entries};

use self::schema::{Field, Schema};
use self::values::{count_preamble_bytes, is_truncated, replace_non_finite};
use super::reader::{RowReader, RowStream};
use super::row::Row;
use crate::io::source::{RANK_SEPARATOR, TIE_SEPARATOR};
use crate::io::text::Text;
use crate::runtime::message::quote;
use crate::{Error, Result};

struct JsonReader {
    values: ValueStream,
    schema: Schema,
    notes: Vec<String>,
}

/// Whether the text starts like JSON, and not like a name in brackets.
pub(super) fn is_json(text: &Text) -> bool {
    let sample = &text.buffered()[count_preamble_bytes(text.buffered())..];
    let after_brackets = sample.trim_start_matches(['[', '{', ' ', '\t', '\n']);
    let brackets = sample[..sample.len() - after_brackets.len()].trim();
    let is_valid = |sample: &str| {
        let mut values = serde_json::Deserializer::from_str(sample).into_iter::<&RawValue>().take(2);
        values.all(|value| value.err().is_none_or(|error| is_truncated(&error, sample)))
    };
    (brackets.ends_with('{') && after_brackets.starts_with('"'))
        || (!brackets.is_empty() && (is_valid(sample) || is_valid(&replace_non_finite(sample).text)))
}

pub(super) fn open(mut text: Text) -> Result<RowStream> {
    let name = text.name.clone();
    let sheet = text.sheet.take();
    let mut notes = std::mem::take(&mut text.notes);
    let mut schema = Schema::scan(ValueStream::new(text.duplicate()?))?;
    if schema.is_single_object {
        if let Some(array) = wrapper::find_array(ValueStream::new(text.duplicate()?), sheet.as_deref())? {
            text = array.text;
            notes.push(array.note);
            schema = Schema::scan(ValueStream::new(text.duplicate()?))?;
        }
    } else if sheet.is_some() {
        return Err(Error::input(&name, None, "`--sheet` requires one JSON object, but the file has several"));
    }
    let column_names = schema.column_names.clone();
    let is_integer = schema.is_integer.clone();
    let stream = RowStream::new(JsonReader { values: ValueStream::new(text), schema, notes });
    Ok(match column_names.is_empty() {
        true => RowStream { has_list_rows: true, ..stream },
        false => stream.with_columns(column_names, is_integer),
    })
}

impl RowReader for JsonReader {
    fn read_row(&mut self, row: &mut Row) -> Result<bool> {
        let line = self.values.parse_next(|record| {
            row.clear();
            fill_row(record, &self.schema.root, row)
        })?;
        row.pad(self.schema.column_names.len());
        row.line = line.unwrap_or(0);
        Ok(line.is_some())
    }

    fn take_notes(&mut self) -> Vec<String> {
        self.notes.extend(self.values.take_notes());
        std::mem::take(&mut self.notes)
    }
}

/// Puts the first object or list of `json` in `row`, and returns its length.
fn fill_row(json: &str, parent: &Field, row: &mut Row) -> serde_json::Result<usize> {
    let mut position = 0;
    visit_entries(json, |key, value| {
        let Some(key) = key else {
            row.push(&format_value(value, &[TIE_SEPARATOR]), schema::get_cell_type(value));
            return Ok(());
        };
        let field = parent.find_child(key, position).ok_or("the file changed while it was read")?;
        position += 1;
        if field.is_flattened() && value.starts_with('{') {
            fill_row(value, field, row).map_err(|error| values::describe_error(&error))?;
        } else if let Some(column) = field.column {
            let cell = format_value(value, &[RANK_SEPARATOR, TIE_SEPARATOR]);
            if !row[column].is_empty() && row[column] != *cell.trim() {
                return Err(format!("the key {} has two values in one record", quote(key)));
            }
            row.set(column, &cell, schema::get_cell_type(value));
        }
        Ok(())
    })
}

/// A value as text. Lists of names are joined by `separators`, one for each level.
#[inline]
fn format_value<'a>(value: &'a str, separators: &[&str]) -> Cow<'a, str> {
    match (value.as_bytes(), separators) {
        (b"null", _) => "".into(),
        ([b'"', inside @ .., b'"'], _) if !inside.contains(&b'\\') => value[1..=inside.len()].into(),
        ([b'"', ..], _) => serde_json::from_str::<String>(value).map_or(value.into(), Cow::Owned),
        ([b'[', inside @ ..], [separator, inner_separators @ ..]) if !inside.trim_ascii_start().starts_with(b"{") => {
            let elements: Vec<&RawValue> = serde_json::from_str(value).unwrap_or_default();
            elements.into_iter().map(|element| format_value(element.get(), inner_separators)).join(separator).into()
        }
        _ => value.into(),
    }
}

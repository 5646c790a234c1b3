//! The top-level values of a JSON text, and the entries of one value.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::io::text::limits::MAX_JSON_VALUE_BYTES;
use crate::io::text::{Text, count_lines};
use crate::{Error, Result};

/// The elements of a top-level array of objects or lists, or else the top-level values.
pub(in crate::io) struct ValueStream {
    text: Text,
    /// Whether the top-level array is open.
    is_in_array: bool,
}

impl ValueStream {
    pub fn new(mut text: Text) -> Self {
        let sample = text.buffered();
        let body = &sample[count_preamble_bytes(sample)..];
        let elements = body.trim_start().strip_prefix('[');
        let elements = elements.filter(|elements| elements.trim_start().starts_with(['{', '[', ']']));
        let is_in_array = elements.is_some();
        let skipped = &sample[..sample.len() - elements.unwrap_or(body).len()];
        text.consume(skipped.len(), count_lines(skipped));
        Self { text, is_in_array }
    }

    pub fn name(&self) -> &str {
        &self.text.name
    }

    pub fn is_in_array(&self) -> bool {
        self.is_in_array
    }

    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.text.notes)
    }

    /// Calls `parse` on a text that starts with the next value, and returns that value's line. `parse` returns the
    /// value's length. It is called again if the text was incomplete.
    #[inline]
    pub fn parse_next(&mut self, mut parse: impl FnMut(&str) -> serde_json::Result<usize>) -> Result<Option<usize>> {
        while self.skip_to_value()? {
            let json = self.text.buffered();
            let line = self.text.line();
            let mut outcome = parse(json);
            let mut is_incomplete = outcome.as_ref().is_err_and(|error| is_truncated(error, json));
            if outcome.as_ref().is_err_and(serde_json::Error::is_syntax) {
                let standard = replace_non_finite(json);
                outcome = parse(&standard.text).and_then(|length| match length == standard.text.len() {
                    true => Ok(standard.original_length),
                    false => Err(de::Error::custom("unbalanced brackets")),
                });
                is_incomplete = outcome.is_err() && standard.original_length == json.len();
            }
            match outcome {
                Ok(length) => {
                    self.text.consume(length, count_lines(&json[..length]));
                    return Ok(Some(line));
                }
                Err(_) if is_incomplete && self.text.fill_buffer(MAX_JSON_VALUE_BYTES)? => {}
                Err(error) => {
                    let prefix = if error.is_data() { "" } else { "invalid JSON: " };
                    let message = format!("{prefix}{}", describe_error(&error));
                    return Err(Error::input(self.name(), line + error.line().saturating_sub(1), message));
                }
            }
        }
        Ok(None)
    }

    /// The text and the line of the next value.
    pub fn next_value(&mut self) -> Result<Option<(String, usize)>> {
        let mut value = String::new();
        let line = self.parse_next(|json| {
            visit_entries(json, |_, _| Ok(())).inspect(|&length| json[..length].clone_into(&mut value))
        })?;
        Ok(line.map(|line| (value, line)))
    }

    /// Consumes the text between values, and returns whether a value follows.
    #[inline]
    fn skip_to_value(&mut self) -> Result<bool> {
        loop {
            match self.text.buffered().as_bytes() {
                [b'\n', ..] => self.text.consume(1, 1),
                [b' ' | b'\t' | b',' | b'`', ..] => self.text.consume(1, 0),
                [0xEF, 0xBB, 0xBF, ..] => self.text.consume(3, 0),
                [b']', ..] if self.is_in_array => {
                    self.is_in_array = false;
                    self.text.consume(1, 0);
                }
                [_, ..] => return Ok(true),
                [] => match self.text.fill_buffer(MAX_JSON_VALUE_BYTES)? {
                    true => {}
                    false if self.is_in_array => {
                        return Err(self.text.input_error("the JSON array is not closed; is the file truncated?"));
                    }
                    false => return Ok(false),
                },
            }
        }
    }
}

/// An error's message without its position, which is relative to the record.
pub(super) fn describe_error(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line").map_or(&message[..], |(cause, _)| cause).into()
}

/// Whether more text might resolve `error`. A truncated number is reported as an invalid one.
pub(super) fn is_truncated(error: &serde_json::Error, json: &str) -> bool {
    error.is_eof() || (error.is_syntax() && json.ends_with(['-', '+', '.', 'e', 'E']))
}

/// The length of the leading empty lines, comments and Markdown code fence.
pub(super) fn count_preamble_bytes(text: &str) -> usize {
    let is_preamble = |line: &&str| line.trim().is_empty() || line.starts_with("//") || line.starts_with("```");
    text.split_inclusive('\n').take_while(is_preamble).map(str::len).sum()
}

/// The bytes of `json` that are not in a string, with their indexes.
fn bytes_outside_strings(json: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut is_in_string = false;
    let mut is_escaped = false;
    json.bytes().enumerate().filter(move |&(_, byte)| {
        is_in_string ^= byte == b'"' && !is_escaped;
        is_escaped = is_in_string && byte == b'\\' && !is_escaped;
        !is_in_string
    })
}

/// The most levels of objects in the valid value `json`.
pub(super) fn measure_depth(json: &str) -> usize {
    let depths = bytes_outside_strings(json).scan(0, |depth, (_, byte)| {
        *depth = *depth + usize::from(byte == b'{') - usize::from(byte == b'}');
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

pub(super) struct StandardJson {
    pub text: String,
    pub original_length: usize,
}

/// The first object or array of `json`, with standard values for the `NaN` and `Infinity` that Python writes.
pub(super) fn replace_non_finite(json: &str) -> StandardJson {
    let mut text = String::new();
    let mut copied_length = 0;
    let mut original_length = json.len();
    let mut depth = 0;
    for (index, byte) in bytes_outside_strings(json) {
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth > 1 => depth -= 1,
            b'}' | b']' => {
                original_length = index + 1;
                break;
            }
            b'N' | b'I' if index >= copied_length => {
                let (literal, replacement) = if byte == b'N' { ("NaN", "null") } else { ("Infinity", "1e999") };
                if json[index..].starts_with(literal) {
                    text.extend([&json[copied_length..index], replacement]);
                    copied_length = index + literal.len();
                }
            }
            _ => {}
        }
    }
    text.push_str(&json[copied_length..original_length]);
    StandardJson { text, original_length }
}

/// Calls `visit` with the key and the JSON text of each entry of the first value in `json`, and returns that value's
/// length. The elements of a list have no key.
#[inline]
pub(in crate::io) fn visit_entries<'a>(
    json: &'a str,
    visit: impl FnMut(Option<&str>, &'a str) -> Result<(), String>,
) -> serde_json::Result<usize> {
    let mut deserializer = serde_json::Deserializer::from_str(json);
    deserializer.deserialize_any(EntryVisitor(visit))?;
    Ok(deserializer.into_iter::<IgnoredAny>().byte_offset())
}

/// A JSON string, borrowed unless it has escapes.
#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

struct EntryVisitor<F>(F);

impl<'de, F: FnMut(Option<&str>, &'de str) -> Result<(), String>> Visitor<'de> for EntryVisitor<F> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON object or list for each row")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<(), A::Error> {
        while let Some((Key(key), value)) = object.next_entry::<Key, &RawValue>()? {
            self.0(Some(&key), value.get()).map_err(de::Error::custom)?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<(), A::Error> {
        while let Some(value) = list.next_element::<&RawValue>()? {
            self.0(None, value.get()).map_err(de::Error::custom)?;
        }
        Ok(())
    }
}

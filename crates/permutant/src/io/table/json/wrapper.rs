//! The rows inside a JSON object such as `{"version": 2, "battles": [...]}`.

use itertools::Itertools;

use super::values::{ValueStream, describe_error, visit_entries};
use crate::io::text::{Text, count_lines};
use crate::runtime::message::{quote, quote_list};
use crate::{Error, Result};

pub(super) struct WrappedArray {
    pub text: Text,
    pub note: String,
}

/// A value that is not an object.
struct Leaf<'a> {
    path: String,
    json: &'a str,
}

impl Leaf<'_> {
    /// The first character of the first element, if this is an array.
    fn first_element(&self) -> Option<char> {
        self.json.strip_prefix('[')?.trim_start().chars().next().filter(|&character| character != ']')
    }
}

/// The only array of rows in the next object, or the one at the path `requested`. `None` if the object is itself a row.
pub(super) fn find_array(mut values: ValueStream, requested: Option<&str>) -> Result<Option<WrappedArray>> {
    let name = values.name().to_owned();
    let Some((document, line)) = values.next_value()? else { return Ok(None) };
    let mut leaves = vec![];
    let mut has_scalar = false;
    let reject = |message: String| Error::input(&name, None, message);
    visit_entries(&document, |key, json| {
        has_scalar |= !json.starts_with(['{', '[']);
        collect_leaves(key.unwrap_or_default().into(), json, &mut leaves)
    })
    .map_err(|error| reject(describe_error(&error)))?;

    let arrays = leaves.iter().filter(|leaf| leaf.first_element().is_some()).collect_vec();
    let tables = arrays.iter().copied().filter(|leaf| matches!(leaf.first_element(), Some('{' | '['))).collect_vec();
    let list_paths = |leaves: &[&Leaf]| quote_list(leaves.iter().map(|leaf| &leaf.path));
    let array = match (requested, &tables[..]) {
        (None, []) if has_scalar || leaves.len() == 1 => return Ok(None),
        (_, []) => {
            return Err(reject("this JSON is one object; write an array with a record or a list for each row".into()));
        }
        (Some(path), _) => tables.iter().find(|leaf| leaf.path.eq_ignore_ascii_case(path)).ok_or_else(|| {
            reject(format!("`--sheet` names {}, but the arrays of rows are {}", quote(path), list_paths(&tables)))
        })?,
        // Other arrays may hold the names, labels or counts of rows that are lists.
        (None, [table]) if table.first_element() == Some('[') && arrays.len() > 1 => {
            return Err(reject(format!(
                "the arrays {} may describe one table; write it as records, or read the rows alone with `--sheet`",
                list_paths(&arrays)
            )));
        }
        (None, [table]) => table,
        (None, _) => {
            return Err(reject(format!("the arrays {} all hold rows; select one with `--sheet`", list_paths(&tables))));
        }
    };
    let ignored = leaves.iter().filter(|leaf| leaf.path != array.path).collect_vec();
    let mut note = format!("Read the JSON array {}.", quote(&array.path));
    if !ignored.is_empty() {
        note += &format!(" Ignored beside it: {}.", list_paths(&ignored));
    }
    let range = document.substr_range(array.json).expect("the array is part of the document");
    let first_line = line + count_lines(&document[..range.start]);
    let text = Text::from_utf8(&name, bytes::Bytes::from(document).slice(range), first_line)?;
    Ok(Some(WrappedArray { text, note }))
}

fn collect_leaves<'a>(path: String, json: &'a str, leaves: &mut Vec<Leaf<'a>>) -> Result<(), String> {
    const MAX_PATH_DEPTH: usize = 8;
    if !json.starts_with('{') || path.matches('.').count() >= MAX_PATH_DEPTH {
        leaves.push(Leaf { path, json });
        return Ok(());
    }
    let visit = |key: Option<&str>, value| collect_leaves(format!("{path}.{}", key.unwrap_or_default()), value, leaves);
    visit_entries(json, visit).map(drop).map_err(|error| describe_error(&error))
}

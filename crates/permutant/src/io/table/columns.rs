//! Columns as options name them.

use itertools::Itertools;

use super::Table;
use crate::Result;
use crate::io::words::fold_name;
use crate::runtime::message::{quote, quote_list};

/// The most comma-separated parts that one name in a list may have.
const MAX_NAME_PARTS: usize = 8;

impl Table {
    /// A column's header, or else its number from 1.
    pub fn column_name(&self, column: usize) -> String {
        let name = self.header.get(column).filter(|name| !name.is_empty());
        name.cloned().unwrap_or_else(|| (column + 1).to_string())
    }

    /// The column that `option` (such as `--by`) names, by its header in any letter case or by its number from 1.
    pub fn find_column(&self, name: &str, option: &str) -> Result<usize> {
        let option = option.trim_matches('`');
        match self.find_matches(name)[..] {
            [column] => Ok(column),
            [] => {
                let names = quote_list((0..self.column_count()).map(|column| self.column_name(column)));
                Err(self.input_error(format!("`{option}` names {}, but the columns are {names}", quote(name.trim()))))
            }
            ref matches => {
                let numbers = matches.iter().map(|column| column + 1).join(" or ");
                let name = quote(name);
                Err(self.input_error(format!("several columns are named {name}; in `{option}`, use {numbers}")))
            }
        }
    }

    /// The columns that `option` lists, in its order: names and `FIRST..LAST` ranges between commas, or `all`.
    pub fn find_columns(&self, list: &str, option: &str) -> Result<Vec<usize>> {
        if list.trim().eq_ignore_ascii_case("all") {
            return Ok((0..self.column_count()).collect());
        }
        let parts = list.split(',').collect_vec();
        let mut remainder = &parts[..];
        let mut columns = vec![];
        while !remainder.is_empty() {
            // Names may contain commas, so the longest prefix of parts that names something is taken.
            let find_prefix = |length: usize| self.find_range(&remainder[..length].join(","), option);
            let mut lengths = (2..=remainder.len().min(MAX_NAME_PARTS)).rev();
            let length = lengths.find(|&length| find_prefix(length).is_ok()).unwrap_or(1);
            columns.extend(find_prefix(length)?);
            remainder = &remainder[length..];
        }
        Ok(columns.into_iter().unique().collect())
    }

    fn find_range(&self, range: &str, option: &str) -> Result<Vec<usize>> {
        let (first, last) =
            range.split_once("..").filter(|_| self.find_matches(range).is_empty()).unwrap_or((range, range));
        let first = self.find_column(first, option)?;
        let last = self.find_column(last, option)?;
        Ok(if first <= last { (first..=last).collect() } else { (last..=first).rev().collect() })
    }

    fn find_matches(&self, name: &str) -> Vec<usize> {
        let name = name.trim();
        let folded_name = fold_name(name);
        let find_by = |predicate: &dyn Fn(&String) -> bool| {
            let columns = self.header.iter().positions(predicate).chain(self.aliases.iter().positions(predicate));
            Some(columns.unique().collect_vec()).filter(|columns| !columns.is_empty())
        };
        let parse_number = || name.parse().ok().filter(|number| (1..=self.column_count()).contains(number));
        find_by(&|header| header == name)
            .or_else(|| find_by(&|header| fold_name(header) == folded_name))
            .unwrap_or_else(|| parse_number().map(|number: usize| number - 1).into_iter().collect())
    }
}

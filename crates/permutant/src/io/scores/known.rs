//! The file of `--known`: a line for each reviewed row, with its partner, or a blank if it has none.

use std::borrow::Cow;

use foldhash::HashMap;
use itertools::Itertools;

use super::linker::find_id_columns;
use super::options::ScoreOptions;
use crate::Result;
use crate::io::words::{is_one_of, normalize_header};
use crate::io::{Row, Source, Table, TableOptions};
use crate::matching::{Labels, Scores, UNMATCHED};
use crate::runtime::message::{format_count, quote};

/// The indices of the rows, and of the columns, of one group by name.
struct GroupIndex {
    indices: [HashMap<String, u32>; 2],
    /// An edge list omits the items that have no candidates, so a name that it lacks is added.
    is_edge_list: bool,
    added_names: [Vec<String>; 2],
    pairs: Vec<(u32, u32)>,
}

impl GroupIndex {
    fn new(scores: &Scores) -> Self {
        // The items of an array are named by their zero-based positions.
        let index_labels = |labels: &Labels| match scores.read {
            Some(_) => labels.names().map(Cow::into_owned).zip(0..).collect(),
            None => (0..labels.count() as u32).map(|index| (index.to_string(), index)).collect(),
        };
        Self {
            indices: [scores.rows(), scores.columns()].map(index_labels),
            is_edge_list: scores.read.as_ref().is_some_and(|reading| reading.format == "edges"),
            added_names: Default::default(),
            pairs: Vec::new(),
        }
    }

    /// A data frame turns the ID 7 into 7.0 in a column with blanks.
    fn find(&self, side: usize, name: &str) -> Option<u32> {
        self.indices[side].get(name).or_else(|| self.indices[side].get(name.strip_suffix(".0")?)).copied()
    }

    fn find_or_add(&mut self, side: usize, line: &Row, column: usize) -> Result<u32> {
        let name = &line[column];
        match self.find(side, name) {
            Some(index) => Ok(index),
            None if side == 1 && is_one_of(name, "|(none)|NA") => Ok(UNMATCHED),
            None if self.is_edge_list && !name.is_empty() => {
                let index = self.indices[side].len() as u32;
                self.indices[side].insert(name.into(), index);
                self.added_names[side].push(name.into());
                Ok(index)
            }
            None => Err(line.input_error(format!("no {} is named {}", ["row", "column"][side], quote(name)))),
        }
    }
}

/// Reads known partners, and conditions `groups` on them. `options` are those that `groups` were read with.
pub fn read_known(source: &Source, options: &ScoreOptions, groups: &mut [Scores]) -> Result<()> {
    let mut table = Table::open(source, &TableOptions::default())?;
    let mut indices = groups.iter().map(GroupIndex::new).collect_vec();
    let names_item = |cell: &str| indices.iter().any(|index| (0..2).any(|side| index.find(side, cell).is_some()));
    if table.has_header().unwrap_or_else(|| !table.sample_rows()[0].cells().any(names_item)) {
        table.take_header();
    }
    let find_heading =
        |names: &str| table.header().iter().position(|heading| is_one_of(&normalize_header(heading), names));
    let group_column =
        options.table.by.as_ref().and_then(|by| find_heading(&normalize_header(by)).or(find_heading("group")));
    let [row_column, partner_column] = find_id_columns(&table)
        .or_else(|| Some([find_heading("row")?, find_heading("column|partner")?]))
        .or_else(|| (0..table.column_count()).filter(|&column| Some(column) != group_column).collect_array())
        .ok_or_else(|| {
            table.input_error("`--known` takes the two columns `row` and `column`, with a blank for no partner")
        })?;
    let group_indices: HashMap<_, _> =
        groups.iter().map(|scores| scores.group.clone().unwrap_or_default()).zip(0..).collect();
    while let Some(line) = table.next_row()? {
        let group = match group_column {
            Some(column) => {
                group_indices.get(&line[column]).copied().ok_or(format!("no group is named {}", quote(&line[column])))
            }
            None if indices.len() == 1 => Ok(0),
            None => indices.iter().positions(|index| index.find(0, &line[row_column]).is_some()).exactly_one().map_err(
                |_| {
                    format!(
                        "row {} is not in exactly one group; add the `--by` column to this file",
                        quote(&line[row_column])
                    )
                },
            ),
        };
        let index = &mut indices[group.map_err(|message| line.input_error(message))?];
        let pair = (index.find_or_add(0, line, row_column)?, index.find_or_add(1, line, partner_column)?);
        index.pairs.push(pair);
    }
    let row_count: usize = indices.iter().map(|index| index.pairs.len()).sum();
    let added_count: usize = indices.iter().map(|index| index.added_names[0].len()).sum();
    if added_count > 0 && added_count == row_count {
        return Err(
            table.input_error("none of its rows is among the scores; expected the row's ID, and then its partner's")
        );
    }
    for (scores, index) in groups.iter_mut().zip(indices) {
        let added_count = index.added_names.iter().map(Vec::len).sum::<usize>() as f64;
        scores.notes.extend(
            (added_count > 0.0)
                .then(|| format!("`--known` adds {} that no edge names.", format_count(added_count, "item"))),
        );
        scores.append_items(index.added_names);
        scores.set_known(index.pairs)?;
    }
    Ok(())
}

//! Win matrices: a cell says how often its row's item beat its column's.

use itertools::Itertools;

use crate::Unranked;
use crate::data::Game;
use crate::io::rankings::counts::check_count;
use crate::io::rankings::options::Format;
use crate::io::rankings::tables::cells::parse_score;
use crate::io::rankings::tables::layout::{Layout, assign_roles};
use crate::io::rankings::tables::rejection::TableResult;
use crate::io::rankings::tables::row_stream::check_cell_count;
use crate::io::rankings::tables::schema::TableSchema;
use crate::io::words::is_summary_label;
use crate::runtime::message::{quote, quote_list};

/// One group's items, and the rows that have been read.
#[derive(Clone, Default)]
struct MatrixState {
    items: Vec<u32>,
    /// The position of each item among the columns, until its row is read.
    pending: foldhash::HashMap<u32, usize>,
}

/// Counts could as well be ranks or scores, so this layout is never detected without `--format wins`.
pub(in super::super) fn detect_layout(schema: &TableSchema) -> TableResult<Option<Layout>> {
    if schema.options.format != Some(Format::Wins) {
        return Ok(None);
    }
    let first =
        schema.columns.first().filter(|column| column.is_text || (schema.has_header() && column.key.is_empty()));
    let label = first.map(|column| column.index);
    let indices = schema.columns.iter().map(|column| column.index).filter(|&index| Some(index) != label);
    let columns = indices.filter(|&index| !is_summary_label(&schema.table.column_name(index))).collect_vec();
    let names = match label {
        _ if schema.has_header() => columns.iter().map(|&index| schema.table.column_name(index)).collect_vec(),
        Some(label) => schema.rows.iter().map(|row| row[label].to_owned()).collect(),
        None => (1..=columns.len()).map(|number| number.to_string()).collect(),
    };
    if names.len() != columns.len() || names.len() < 2 {
        let shape = format!("{} rows and {} columns of counts", schema.rows.len(), columns.len());
        return Err(schema.reject(format!("`--format wins` requires a square matrix, but there are {shape}")));
    }
    let column_count = schema.table.column_count();
    Ok(Some(Layout {
        format: "wins",
        unranked: Some(Unranked::Unseen),
        roles: assign_roles([(label.as_slice(), "winner"), (&columns, "loser")]),
        options: &[],
        is_conclusive: true,
        read: Box::new(move |rows, builder| {
            let mut states: Vec<MatrixState> = vec![];
            rows.for_each_row(builder, |row, group, collector| {
                check_cell_count(row, column_count)?;
                states.resize(states.len().max(group + 1), MatrixState::default());
                let MatrixState { items, pending } = &mut states[group];
                if items.is_empty() {
                    *items = names.iter().map(|name| collector.intern_typed_name(name)).try_collect()?;
                    *pending = items.iter().copied().zip(0..).collect();
                }
                let name =
                    label.map_or(names.get(names.len() - pending.len()).map_or("", |name| name), |label| &row[label]);
                let first = collector.intern_typed_name(name)?;
                if pending.remove(&first).is_none() {
                    let message =
                        format!("the row {} is repeated or has no column: expected a square matrix", quote(name));
                    return Err(row.input_error(message).into());
                }
                for (&column, &second) in columns.iter().zip(&*items) {
                    let count = match parse_score(row, column) {
                        Ok(Some(count)) if second == first && count != 0.0 => {
                            Err(format!("the diagonal has {}: expected 0 or a blank", quote(&row[column])))
                        }
                        _ if second == first => continue,
                        count => check_count(count?.unwrap_or(0.0), &row[column]),
                    };
                    let count = count.map_err(|message| row.input_error(message))?;
                    collector.add_game(Game { first, second, score: 1.0, has_sides: false, count }, None, row.line)?;
                }
                Ok(())
            })?;
            match states.iter().find(|state| !state.pending.is_empty()) {
                Some(state) => {
                    let missing = quote_list(state.pending.values().sorted().map(|&position| &names[position]));
                    Err(rows
                        .input_error(None, format!("there is no row for {missing}: expected a square matrix"))
                        .into())
                }
                None => Ok(()),
            }
        }),
    }))
}

//! One order a row, without a header: `Tea > Coffee = Cocoa`, or `Tea,Coffee,Cocoa`.

use itertools::Itertools;

use super::name_syntax::{Delimiting, NameSyntax};
use super::overlap::{Overlap, check_padding, check_unrelated_column};
use super::typed_lists::{check_typed_lists, check_verbatim_lists, reject_unnamed_numbers};
use crate::io::Row;
use crate::io::rankings::options::Format;
use crate::io::rankings::tables::column_profile::ColumnProfile;
use crate::io::rankings::tables::layout::{Layout, assign_roles};
use crate::io::rankings::tables::rejection::TableResult;
use crate::io::rankings::tables::schema::TableSchema;
use crate::io::rankings::tables::vocabulary::is_metadata;
use crate::io::rankings::tables::voter_columns::VoterColumns;

pub(in super::super) fn detect_layout(schema: &TableSchema) -> TableResult<Option<Layout>> {
    let has_arrows = schema.table.separator() == Some(b'>');
    let is_requested = schema.options.format == Some(Format::Orders);
    let text_count = schema.columns.iter().filter(|column| column.is_text).count();
    let numeric_count = schema.columns.iter().skip(1).filter(|column| column.is_numeric()).count();
    if !is_requested && !has_arrows && (schema.has_header() || numeric_count >= text_count) {
        return Ok(None);
    }
    let delimiting = match () {
        _ if has_arrows => Delimiting::Arrows,
        _ if schema.has_list_rows() => Delimiting::Verbatim,
        // A bare `=` may be part of a name, as in `k=3`.
        _ => Delimiting::TypedColumns,
    };
    let count = schema.find_count_column(|_| true)?;
    let mut profiles = schema.columns.iter().collect_vec();
    if schema.has_header() {
        profiles.retain(|column| !is_metadata(&column.key) && Some(column.index) != count);
    }
    let may_have_labels = !has_arrows && (schema.has_header() || schema.table.has_header().is_none());
    if may_have_labels && schema.options.table.columns.is_none() {
        let is_unnamed = |column: &&&ColumnProfile| column.number_count == schema.rows.len() && !column.is_row_number();
        if let Some(column) = profiles.iter().find(is_unnamed).filter(|_| text_count > 0) {
            return Err(reject_unnamed_numbers(schema, column.index));
        }
        let is_label =
            |column: &ColumnProfile| (text_count > 0 && column.is_counter) || is_label_column(schema, column);
        profiles.retain(|column| column.index > 0 || !is_label(column));
    }
    let columns = profiles.iter().map(|column| column.index).collect_vec();
    let syntax = NameSyntax::new(schema, delimiting, |row| {
        select_present(&columns, row).iter().map(|&column| &row[column]).collect()
    })?;
    let overlap = Overlap::new(
        schema,
        schema
            .rows
            .iter()
            .map(|row| select_present(&columns, row).iter().map(|&column| syntax.split_ties(&row[column]))),
    );
    if !is_requested {
        let orders = schema.rows.iter().map(|&row| {
            let names = select_present(&columns, row).iter().flat_map(|&column| syntax.split_ties(&row[column]));
            (row, names.filter(|name| !name.is_empty()).collect_vec())
        });
        let orders = orders.collect_vec();
        if orders.iter().all(|(_, names)| names.len() < 2) {
            return Err(schema.reject("no line has two names; write an order on one line, as A > B > C"));
        } else if overlap.do_most_rows_repeat_a_name() {
            let message = "most rows repeat a name, as if the orders ran down the columns or a column named the winner";
            return Err(schema.reject(message).into_tentative());
        } else if delimiting == Delimiting::Verbatim {
            check_verbatim_lists(schema, &orders)?;
        } else {
            check_typed_lists(schema, &orders)?;
        }
        // Commas, unlike arrows, separate the columns of any table.
        if delimiting == Delimiting::TypedColumns && !overlap.has_moving_name() && !overlap.is_unanimous() {
            let rejection = schema.reject("found no rankings: no name occurs in two columns, as it would in lists");
            return Err(rejection.with_suggestions([schema.suggest_orders()]).into_tentative());
        }
    }
    if delimiting == Delimiting::TypedColumns {
        check_unrelated_column(schema, &overlap, &columns)?;
        check_padding(schema, &overlap)?;
    }

    // A row beyond the sample may be longer than any in it.
    let extra_start = if schema.options.table.columns.is_none() { schema.table.column_count() } else { usize::MAX };
    let voters = VoterColumns::for_ballots(schema, count, &columns);
    Ok(Some(Layout {
        format: "orders",
        unranked: None,
        roles: voters.extend_roles(assign_roles([(&columns, "choice")])),
        options: &["--count", "--voter", "--depth"],
        is_conclusive: false,
        read: Box::new(move |rows, builder| {
            voters.read_ballots(rows, builder, |row, _, count, collector| {
                for (position, column) in
                    select_present(&columns, row).iter().copied().chain(extra_start..row.cell_count()).enumerate()
                {
                    if has_arrows && row[column].starts_with('=') {
                        return Err(row.input_error("invalid operator >=: expected > or =").into());
                    }
                    syntax.rank_cell(&row[column], position, count, collector)?;
                }
                Ok(())
            })
        }),
    }))
}

/// Whether a column has a different label in each row, none of which occurs in another column.
fn is_label_column(schema: &TableSchema, column: &ColumnProfile) -> bool {
    if schema.rows.len() < 3 || column.distinct_count < schema.rows.len() {
        return false;
    }
    let others = schema.rows.iter().flat_map(|row| row.cells().enumerate()).filter(|&(index, _)| index != column.index);
    let counts = others.map(|(_, cell)| cell).filter(|cell| !cell.is_empty()).counts();
    // Where the other names do not recur either, these are just more of them.
    let are_others_recurring = 2 * counts.len() <= counts.values().sum();
    are_others_recurring && schema.rows.iter().all(|row| !counts.contains_key(&row[column.index]))
}

/// The `columns` less those beyond the end of `row`, so that one long list does not slow the short ones.
#[inline]
fn select_present<'a>(columns: &'a [usize], row: &Row) -> &'a [usize] {
    let is_contiguous = matches!(*columns, [first, .., last] if first + columns.len() == last + 1);
    if is_contiguous { &columns[..columns.len().min(row.cell_count())] } else { columns }
}

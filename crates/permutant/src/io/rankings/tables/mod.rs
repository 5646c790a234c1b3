//! Tables of rankings. Each layout examines the sampled rows, and exactly one must find evidence for itself.

mod advice;
mod cells;
mod column_profile;
mod count_columns;
mod grid;
mod header;
mod item_validation;
mod layout;
mod long;
mod non_data_rows;
mod orders;
mod pairs;
mod rank_checks;
mod rejection;
mod row_stream;
mod schema;
mod vocabulary;
mod voter_columns;

use itertools::Itertools;
pub use pairs::matchups::read_matchups;

use self::layout::{IGNORED, Layout};
use self::non_data_rows::NonDataFilter;
use self::rejection::{Rejection, TableResult};
use self::row_stream::{RowSource, RowStream};
use self::schema::TableSchema;
use super::dataset_builder::DatasetBuilder;
use super::options::{Format, ReadOptions};
use crate::data::reading::describe_format;
use crate::data::{ColumnRole, Dataset};
use crate::io::Table;
use crate::{Result, Unranked};

/// Returns a layout if the table shows evidence for it, or an error if that evidence is inconsistent.
type LayoutDetector = fn(&TableSchema) -> TableResult<Option<Layout>>;

/// Each detector, under the `--format` that selects it. Those that rely on column names come first, since their errors
/// are more specific. Within a format, the first detector that returns a layout wins.
const DETECTORS: [(Format, LayoutDetector); 9] = [
    (Format::Wins, pairs::win_matrix::detect_layout),
    (Format::Pairs, pairs::log::detect_layout),
    (Format::Long, long::detect_layout),
    (Format::Orders, orders::marks::detect_layout),
    (Format::Orders, orders::choices::detect_layout),
    (Format::Orders, orders::packed::detect_layout),
    (Format::Orders, orders::lists::detect_layout),
    (Format::Ranks, grid::ranks::detect_layout),
    (Format::Ranks, grid::scores::detect_layout),
];

pub(super) fn read_table(mut table: Table, options: &ReadOptions, builder: &mut DatasetBuilder) -> Result<()> {
    let filter = prepare_table(&mut table, options)?;
    read_rows(&mut table, &filter, options, builder).map_err(|rejection| {
        advice::append_advice(rejection, options, |options| read_sample(&table, &filter, options).ok())
    })
}

/// Takes the header rows, and returns the filter for the other rows that are not data.
fn prepare_table(table: &mut Table, options: &ReadOptions) -> Result<NonDataFilter> {
    item_validation::reject_markup(table)?;
    header::take_header(table, options)?;
    table.apply_filters()?;
    Ok(NonDataFilter::new(table))
}

fn read_rows(
    table: &mut Table,
    filter: &NonDataFilter,
    options: &ReadOptions,
    builder: &mut DatasetBuilder,
) -> TableResult<()> {
    let schema = TableSchema::new(table, filter, options)?;
    let layout = select_layout(&schema)?;
    count_columns::check_ignored_counts(&schema, &layout)?;
    describe_columns(&schema, &layout, builder);
    let settings = schema.to_stream_settings();
    let format = layout.format;
    layout.read_into(RowStream::new(RowSource::Table(table), filter, settings), builder)?;
    builder.notes.append(&mut table.notes);
    item_validation::validate_items(table, format, options, builder)
}

/// Reads only the sampled rows, to test a suggestion.
fn read_sample(table: &Table, filter: &NonDataFilter, options: &ReadOptions) -> TableResult<Vec<Dataset>> {
    let schema = TableSchema::new(table, filter, options)?;
    let mut builder = DatasetBuilder::new(options);
    let rows = RowStream::new(RowSource::Sample(table.sample_rows().iter()), filter, schema.to_stream_settings());
    select_layout(&schema)?.read_into(rows, &mut builder)?;
    Ok(builder.finish(Some(Unranked::Unseen))?)
}

fn select_layout(schema: &TableSchema) -> TableResult<Layout> {
    let ReadOptions { format, judges, items, .. } = schema.options;
    let requested = format.or((judges.is_some() || items.is_some()).then_some(Format::Ranks));
    let mut layouts: Vec<(Format, Layout)> = vec![];
    let mut tentative_rejection = None;
    for (format, detect) in DETECTORS {
        let is_superseded = layouts.last().is_some_and(|(last, layout)| *last == format || layout.is_conclusive);
        if is_superseded || requested.is_some_and(|requested| requested != format) {
            continue;
        }
        match detect(schema) {
            Ok(layout) => layouts.extend(layout.map(|layout| (format, layout))),
            // Any numbers might be a grid, so its errors are no evidence against another layout.
            Err(rejection) if rejection.is_tentative || format == Format::Ranks => {
                tentative_rejection.get_or_insert(rejection);
            }
            Err(rejection) => return Err(rejection),
        }
    }
    let layout = match layouts.into_iter().at_most_one() {
        Ok(Some((_, layout))) => layout,
        Ok(None) => return Err(advice::suggest_layouts(schema, tentative_rejection)),
        Err(layouts) => return Err(reject_ambiguous(schema, layouts.collect())),
    };
    match schema.options.find_unsupported_option(&[layout.options, &["--columns", "--by", "--where"]].concat()) {
        Some(flag) => Err(schema.reject(format!("`{flag}` does not apply to {}", describe_format(layout.format)))),
        None => Ok(layout),
    }
}

fn reject_ambiguous(schema: &TableSchema, layouts: Vec<(Format, Layout)>) -> Rejection {
    let mut readings = layouts.iter().map(|(_, layout)| {
        let columns = schema.quote_columns(layout.list_data_columns());
        format!("as {} in {columns}", describe_format(layout.format))
    });
    let rejection = schema.reject(format!("the layout is ambiguous: it can be read {}", readings.join(" or ")));
    rejection.with_suggestions(
        layouts.iter().map(|&(format, _)| schema.suggest("", |options| options.format = Some(format))),
    )
}

/// Records the role of each column, and notes the ignored ones.
fn describe_columns(schema: &TableSchema, layout: &Layout, builder: &mut DatasetBuilder) {
    let mut roles = vec![IGNORED; schema.table.column_count()];
    schema.table.filter_columns().into_iter().for_each(|column| roles[column] = "filter");
    for &(column, role) in layout.roles.iter().chain(&schema.group_column.map(|column| (column, "group"))) {
        roles[column] = role;
    }
    let ignored =
        schema.columns.iter().map(|column| column.index).filter(|&index| roles[index] == IGNORED).collect_vec();
    if !ignored.is_empty() {
        builder.notes.push(format!("Ignored columns: {}.", schema.quote_columns(ignored)));
    }
    if builder.columns.is_empty() && schema.has_header() {
        let to_role =
            |(index, role): (usize, &str)| ColumnRole { name: schema.table.column_name(index), role: role.into() };
        builder.columns = roles.into_iter().enumerate().map(to_role).collect();
    }
}

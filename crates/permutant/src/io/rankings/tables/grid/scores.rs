//! Score tables, such as models by benchmarks. Each judge's scores become an order.

use itertools::Itertools;

use super::columns::{Axis, Grid, RequestedGrid, find_range, find_value_columns, suggest_axes};
use super::reader::build_layout;
use crate::io::rankings::tables::column_profile::ColumnProfile;
use crate::io::rankings::tables::layout::Layout;
use crate::io::rankings::tables::rank_checks::RankGaps;
use crate::io::rankings::tables::rejection::TableResult;
use crate::io::rankings::tables::schema::TableSchema;
use crate::io::words::{contains_word, is_one_of};

/// Words for a model's specifications, which judge nothing.
const SPECIFICATIONS: &str = "params|parameters|tokens|dimensions|dims|flops|gb|mb|vram";
/// Words for a specification or for a criterion. The range of the values decides.
const POSSIBLE_SPECIFICATIONS: &str =
    "size|length|context|window|price|cost|latency|memory|year|released|downloads|likes|runtime|speed|throughput|votes";
const AGGREGATES: &str = "average|avg|mean|total";
const UNCERTAINTIES: &str = "stderr|std|stdev|sd|sem|ci";

pub(in super::super) fn detect_layout(schema: &TableSchema) -> TableResult<Option<Layout>> {
    if schema.options.scores.is_none() {
        return Ok(None);
    }
    let requested = RequestedGrid::new(schema)?;
    let mut profiles = find_value_columns(schema);
    if requested.columns.is_none() && !profiles.iter().any(|column| column.is_numeric()) {
        return Ok(None);
    }
    // Nothing in a table tells a benchmark from a model's size for certain, so the user has to.
    let Some(axis) = requested.axis else {
        let names = schema.quote_columns(profiles.iter().map(|column| column.index));
        let message = format!("a score table requires `--judges` or `--items` to say which of {names} count");
        return Err(schema.reject(message).with_suggestions(suggest_axes(schema, schema.options.scores)));
    };
    let columns = match requested.columns {
        Some(columns) => columns,
        None => {
            let is_unused = |column: &ColumnProfile| column.distinct_count == 0 && schema.table.is_fully_sampled();
            profiles.retain(|column| {
                let is_row_number = column.is_row_number() && column.distinct_count > 3;
                let is_no_judge = axis == Axis::Judges && (is_unused(column) || is_specification(&column.key));
                !is_row_number && !is_no_judge && !is_derived(&column.key)
            });
            if axis == Axis::Judges {
                check_ranges(schema, &profiles)?;
            }
            profiles.iter().map(|column| column.index).collect()
        }
    };
    (!columns.is_empty()).then(|| build_layout(schema, Grid { axis, columns, gaps: RankGaps::Any })).transpose()
}

fn is_specification(key: &str) -> bool {
    contains_word(key, SPECIFICATIONS)
        || ["model size", "data size", "context length", "context window", "size b"]
            .iter()
            .any(|words| key.contains(words))
}

/// Whether a column is computed from the others, as `Average (56 datasets)` is and `Average precision` is not.
fn is_derived(key: &str) -> bool {
    let is_qualifier = |word: &&str| {
        word.parse::<u32>().is_ok()
            || is_one_of(word, "overall|score|rank|win|rate|of|all|datasets|tasks|task|benchmarks")
    };
    let mut words = key.split(' ').filter(|word| !is_qualifier(word));
    (words.next().is_some_and(|word| is_one_of(word, AGGREGATES)) && words.next().is_none())
        || contains_word(key, UNCERTAINTIES)
        || key.contains("standard error")
}

/// Rejects a column such as `Price` whose values lie far outside the range of the other judges.
fn check_ranges(schema: &TableSchema, columns: &[&ColumnProfile]) -> TableResult<()> {
    let (doubtful, judges): (Vec<&ColumnProfile>, Vec<_>) =
        columns.iter().partition(|column| contains_word(&column.key, POSSIBLE_SPECIFICATIONS));
    let Some((min, max)) = find_range(schema, &judges) else { return Ok(()) };
    let is_outside = |value: f64| !(2.0 * min - max..=2.0 * max - min).contains(&value);
    let outliers = doubtful
        .iter()
        .filter(|column| find_range(schema, &[column]).is_some_and(|(low, high)| is_outside(low) || is_outside(high)));
    let outliers = outliers.map(|column| column.index).collect_vec();
    if outliers.is_empty() {
        return Ok(());
    }
    let all = columns.iter().map(|column| column.index);
    let others = all.clone().filter(|index| !outliers.contains(index));
    let message = format!("{} may describe the items and not judge them", schema.quote_columns(outliers.clone()));
    Err(schema.reject(message).with_suggestions([
        schema.suggest("so", |options| options.judges = Some(schema.format_columns(others))),
        schema.suggest("not", |options| options.judges = Some(schema.format_columns(all))),
    ]))
}

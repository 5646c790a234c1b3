//! Tables of games to predict: a pair log without outcomes.

use itertools::Itertools;

use super::detection::{find_column_pairs, find_ordered_pairs};
use super::game_columns::GameColumns;
use crate::Result;
use crate::data::Matchup;
use crate::io::rankings::options::ReadOptions;
use crate::io::rankings::tables::non_data_rows::NonDataFilter;
use crate::io::rankings::tables::row_stream::check_cell_count;
use crate::io::rankings::tables::schema::TableSchema;
use crate::io::rankings::tables::vocabulary::{SIDES, WINNER_LOSER, find_paired_keys, is_column_name};
use crate::io::words::normalize_header;
use crate::io::{Source, Table, TableOptions};

/// Reads the pairs of names in a table, with their covariates. An outcome column is ignored.
///
/// Of the `options`, only `covariates` and `neutral` apply, and the table may lack the column of `neutral`.
pub fn read_matchups(source: &Source, options: &ReadOptions) -> Result<Vec<Matchup>> {
    let mut table = Table::open(source, &TableOptions::default())?;
    if table.has_header().unwrap_or_else(|| options.covariates.is_some() || starts_with_header(&table)) {
        table.take_header();
    }
    let filter = NonDataFilter::new(&table);
    let matchup_options = ReadOptions { covariates: options.covariates.clone(), ..ReadOptions::default() };
    let schema = TableSchema::new(&table, &filter, &matchup_options).map_err(|rejection| rejection.error)?;
    let neutral = options.neutral.as_deref().filter(|name| schema.has_header() && table.find_column(name, "").is_ok());
    let game_columns = GameColumns::new(&schema, neutral, None)?;

    let sides = find_column_pairs(&schema, SIDES).into_iter().rev().max_by_key(|pair| pair.rank_as_contestants());
    let named = sides.or_else(|| find_ordered_pairs(&schema).first().copied()).map(|pair| pair.indices());
    let is_unused = |index: &usize| game_columns.list_roles().all(|(used, _)| used != *index);
    let Some(contestants) =
        named.or_else(|| schema.columns.iter().map(|column| column.index).filter(is_unused).collect_array())
    else {
        return Err(table.input_error("expected two columns of names, or columns like model_a,model_b or home,away"));
    };

    let column_count = table.column_count();
    let mut matchups = vec![];
    while let Some(row) = table.next_row()? {
        if filter.classify(row).is_some() {
            continue;
        }
        check_cell_count(row, column_count)?;
        let [first, second] = contestants.map(|column| row[column].to_owned());
        if first.is_empty() || second.is_empty() {
            return Err(row.input_error("a contestant is missing"));
        }
        let covariates = game_columns.covariates.iter().map(|covariate| covariate.parse(row)).try_collect()?;
        matchups.push(Matchup { first, second, has_sides: !game_columns.is_neutral(row)?, covariates });
    }
    Ok(matchups)
}

/// Whether the first row has known column names that do not recur as contestants.
fn starts_with_header(table: &Table) -> bool {
    let [first, body @ ..] = table.sample_rows() else { return false };
    let keys = first.cells().map(normalize_header).collect_vec();
    let keys = keys.iter().map(String::as_str).collect_vec();
    let has_pair = [SIDES, WINNER_LOSER].into_iter().any(|words| !find_paired_keys(&keys, words).is_empty());
    let recurs = |column: usize| body.iter().any(|row| (0..2).any(|other| row[other] == first[column]));
    !body.is_empty() && (has_pair || first.cells().any(is_column_name)) && !(0..2).any(recurs)
}

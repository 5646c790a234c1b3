//! Two tables of points or descriptors: a line for each item, and a column for each coordinate.

use foldhash::HashMap;
use itertools::Itertools;

use super::grid::{GridBuilder, GridSchema};
use super::groups::read_groups;
use super::options::ScoreOptions;
use super::schema::ScoreSchema;
use super::score_parser::ScoreParser;
use crate::io::{Source, Table};
use crate::matching::{MAX_COORDINATE, MatchOptions, Scale, Scores};
use crate::runtime::message::{quote, quote_list};
use crate::{Error, Result};

/// Reads the descriptors of the rows and those of the columns, into one problem for each group.
pub fn read_features(
    left: &Source,
    right: &Source,
    options: &ScoreOptions,
    matching: &MatchOptions,
) -> Result<Vec<Scores>> {
    read_vectors([left, right], options, matching, "descriptor", Scores::from_descriptors)
}

/// Reads the coordinates of the rows and those of the columns, into one problem for each group.
pub fn read_points(
    left: &Source,
    right: &Source,
    options: &ScoreOptions,
    matching: &MatchOptions,
) -> Result<Vec<Scores>> {
    read_vectors([left, right], options, matching, "coordinate", Scores::from_points)
}

/// One of the two tables.
struct VectorReader {
    table: Table,
    schema: ScoreSchema,
    grid: GridSchema,
}

fn read_vectors(
    sources: [&Source; 2],
    options: &ScoreOptions,
    matching: &MatchOptions,
    role: &str,
    create_scores: fn(Vec<f64>, Vec<f64>, usize) -> Result<Scores>,
) -> Result<Vec<Scores>> {
    if options.format.is_some() || options.keep_input {
        return Err(Error::Options(
            "`--format` and the table `input` apply to scores, not to `--points` or `--features`".into(),
        ));
    }
    let open_side = |side: usize| {
        let mut table = Table::open(sources[side], &options.table)?;
        let schema = ScoreSchema::detect(&mut table, options, matching)?;
        let grid = schema.to_grid(&table, side, "`--columns FIRST..LAST`")?;
        Ok(VectorReader { table, schema, grid })
    };
    let mut left = open_side(0)?;
    let mut right = open_side(1)?;
    right.align_columns(&left)?;
    let reading = left.schema.describe(&left.table, &format!("two tables of {role}s"), left.grid.list_roles(role));
    let groups = [left.read_groups(role)?, right.read_groups(role)?];
    // A group that one table lacks has no items on that side.
    let names = groups.iter().flatten().map(|(name, _)| name.clone()).unique().collect_vec();
    let mut groups = groups.map(HashMap::from_iter);
    let build_group = |name: Option<String>| {
        let [rows, columns] = groups.each_mut().map(|builders| builders.remove(&name).unwrap_or_default());
        let row_labels = rows.to_labels(&left.table, &left.grid, matching.sharpness.is_none())?;
        let column_labels = columns.to_labels(&right.table, &right.grid, matching.sharpness.is_none())?;
        let mut scores = create_scores(rows.values, columns.values, left.grid.number_columns.len())?;
        scores.unmatched_scores = [rows.unmatched_scores, columns.unmatched_scores];
        scores.group = name;
        scores.read = Some(reading.clone());
        scores.notes = [&left.table.notes[..], &right.table.notes].concat();
        scores.with_labels(row_labels, column_labels)
    };
    names.into_iter().map(build_group).collect()
}

impl VectorReader {
    /// Puts the columns in the order of those of `reference`, by name if both have a header.
    fn align_columns(&mut self, reference: &Self) -> Result<()> {
        let mut expected = reference.grid.list_number_headings(&reference.table);
        let mut actual = self.grid.list_number_headings(&self.table);
        // Letter case is ignored, unless it is all that tells two columns of one table apart.
        if [&expected, &actual].iter().all(|names| names.iter().map(|name| name.to_lowercase()).all_unique()) {
            expected.iter_mut().chain(&mut actual).for_each(|name| *name = name.to_lowercase());
        }
        let reject = |difference: String| {
            let name = reference.table.name();
            Err(self.table.input_error(format!(
                "its columns differ from those of {name}: {difference}; select them with `--columns`"
            )))
        };
        if !reference.table.header().is_empty() && !self.table.header().is_empty() && expected != actual {
            let unshared =
                expected.iter().chain(&actual).filter(|name| !expected.contains(name) || !actual.contains(name));
            let unshared = unshared.chain(expected.iter().duplicates()).chain(actual.iter().duplicates()).collect_vec();
            if !unshared.is_empty() {
                return reject(format!("they do not share {}", quote_list(unshared)));
            }
            let indices = expected.iter().filter_map(|name| actual.iter().position(|other| other == name));
            self.grid.number_columns = indices.map(|index| self.grid.number_columns[index]).collect();
        }
        if expected.len() == actual.len() {
            Ok(())
        } else {
            reject(format!("it has {}, not {}", actual.len(), expected.len()))
        }
    }

    fn read_groups(&mut self, role: &str) -> Result<Vec<(Option<String>, GridBuilder)>> {
        let mut parser = ScoreParser::new(Scale::Cost);
        read_groups(&mut self.table, self.schema.group_column, |builder: &mut GridBuilder, line| {
            builder.add_line(&self.grid, line, &mut parser, |_, column| match line.parse_number(column)? {
                value if value.abs() < MAX_COORDINATE => Ok(value),
                _ => Err(line.input_error(format!(
                    "{} in column {} is not a finite {role}",
                    quote(&line[column]),
                    column + 1
                ))),
            })
        })
    }
}

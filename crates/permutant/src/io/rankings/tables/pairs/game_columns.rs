//! The columns of `--neutral`, `--covariates` and `--time`.

use crate::Result;
use crate::io::Row;
use crate::io::rankings::tables::cells::{is_blank, parse_flag};
use crate::io::rankings::tables::schema::TableSchema;
use crate::io::rankings::tables::voter_columns::NamedColumn;
use crate::runtime::message::quote;

pub(super) struct GameColumns {
    neutral: Option<NamedColumn>,
    pub covariates: Vec<CovariateColumns>,
    pub time: Option<NamedColumn>,
}

/// A column `A`, or two for (A - B) / (A + B).
pub(super) struct CovariateColumns {
    pub name: String,
    first: usize,
    second: Option<usize>,
}

impl GameColumns {
    pub fn new(schema: &TableSchema, neutral: Option<&str>, time: Option<&str>) -> Result<Self> {
        let table = schema.table;
        let find = |name: Option<&str>, flag| {
            name.map(|name| Ok(NamedColumn::new(schema, table.find_column(name, flag)?))).transpose()
        };
        let mut covariates: Vec<CovariateColumns> = vec![];
        for name in schema.options.covariates.iter().flat_map(|names| names.split(',')).map(str::trim) {
            match (table.find_columns(name, "--covariates"), name.split_once(':')) {
                (Ok(columns), _) => covariates.extend(columns.iter().map(|&first| {
                    let is_name = columns.len() == 1 && name.parse::<usize>().is_err();
                    CovariateColumns {
                        name: if is_name { name.into() } else { table.column_name(first) },
                        first,
                        second: None,
                    }
                })),
                (Err(_), Some((first, second))) => covariates.push(CovariateColumns {
                    name: name.into(),
                    first: table.find_column(first, "--covariates")?,
                    second: Some(table.find_column(second, "--covariates")?),
                }),
                (Err(error), None) => return Err(error),
            }
        }
        Ok(Self { neutral: find(neutral, "--neutral")?, covariates, time: find(time, "--time")? })
    }

    pub fn list_roles(&self) -> impl Iterator<Item = (usize, &'static str)> {
        let covariates =
            self.covariates.iter().flat_map(|covariate| [Some(covariate.first), covariate.second]).flatten();
        let neutral = self.neutral.iter().map(|column| (column.index, "neutral"));
        covariates
            .map(|index| (index, "covariate"))
            .chain(neutral)
            .chain(self.time.iter().map(|column| (column.index, "time")))
    }

    /// Whether the game in `row` is at a neutral venue. A blank says that it is not.
    #[inline]
    pub fn is_neutral(&self, row: &Row) -> Result<bool> {
        let Some(NamedColumn { index, name }) = &self.neutral else { return Ok(false) };
        let cell = &row[*index];
        let by_word = || (is_blank(cell) || cell.eq_ignore_ascii_case("neutral")).then(|| !is_blank(cell));
        parse_flag(cell).or_else(by_word).ok_or_else(|| {
            row.input_error(format!(
                "invalid flag {} in {} of `--neutral`: expected true or false",
                quote(cell),
                quote(name)
            ))
        })
    }
}

impl CovariateColumns {
    #[inline]
    pub fn parse(&self, row: &Row) -> Result<f64> {
        let error = |reason: String| row.input_error(format!("the covariate {} {reason}", quote(&self.name)));
        let parse_number = |column: usize| match row.parse_number(column) {
            Ok(number) if number.is_finite() => Ok(number),
            _ if is_blank(&row[column]) => Err(error("is blank: expected a number".into())),
            Err(ambiguity) if row.is_number(column) => Err(ambiguity),
            _ => Err(error(format!("is {}: expected a finite number", quote(&row[column])))),
        };
        let first = parse_number(self.first)?;
        match self.second.map(parse_number).transpose()? {
            None => Ok(first),
            Some(second) if first < 0.0 || second < 0.0 => {
                Err(error(format!("has the values {first} and {second}: expected none below 0")))
            }
            Some(second) if first == second => Ok(0.0),
            Some(second) => Ok((0.5 * first - 0.5 * second) / (0.5 * first + 0.5 * second)),
        }
    }
}

//! Parses cells as scores.

use crate::Result;
use crate::io::Row;
use crate::matching::Scale;
use crate::runtime::message::{format_count, quote};

pub struct ScoreParser {
    pub scale: Scale,
    /// The number of cells that held a probability of exactly 1.
    certain_count: usize,
}

impl ScoreParser {
    pub fn new(scale: Scale) -> Self {
        Self { scale, certain_count: 0 }
    }

    /// The score in a cell, unless it is empty.
    #[inline]
    pub fn parse(&mut self, row: &Row, column: usize) -> Result<Option<f64>> {
        if row[column].is_empty() {
            return Ok(None);
        }
        let create_error =
            |reason| row.input_error(format!("{} in column {} {reason}", quote(&row[column]), column + 1));
        let score = row.parse_number(column).map_err(|error| match row.is_number(column) {
            true => error,
            false => create_error("is not a number; correct it, or leave it empty to forbid the pair"),
        })?;
        self.certain_count += usize::from(self.scale == Scale::Probability && score == 1.0);
        self.scale.to_log_weight(score).map(|_| Some(score)).map_err(create_error)
    }

    /// The score of staying unmatched, which may not be empty.
    pub fn parse_unmatched(&mut self, row: &Row, column: usize) -> Result<f64> {
        self.parse(row, column)?.ok_or_else(|| {
            row.input_error(format!("column {} is empty; expected the score of staying unmatched", column + 1))
        })
    }

    pub fn format_note(&self) -> Option<String> {
        (self.certain_count > 0).then(|| {
            format!(
                "A probability of exactly 1 ({}) was taken as rounded, with odds of 2^54; `--scale log2-odds` on the \
                 match weights distinguishes such pairs.",
                format_count(self.certain_count as f64, "pair")
            )
        })
    }
}

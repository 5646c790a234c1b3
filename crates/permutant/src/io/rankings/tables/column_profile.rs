//! Statistics of one column over the sampled rows.

use foldhash::HashMap;

use super::cells::{is_blank, is_unranked_word, parse_labeled_number, parse_worded_rank};
use super::vocabulary::is_count_name;
use crate::io::Row;
use crate::io::words::{is_one_of, normalize_header};

pub(super) struct ColumnProfile {
    pub index: usize,
    /// Its header as lower-case words.
    pub key: String,
    pub number_count: usize,
    /// The number of cells such as `2nd choice`.
    pub worded_rank_count: usize,
    /// The number of distinct cells that are not blank.
    pub distinct_count: usize,
    /// Whether most cells are other text, and most distinct ones too.
    pub is_text: bool,
    /// Whether it counts the rows, from 0 or 1.
    pub is_counter: bool,
    /// Whether its numbers increase from row to row, as IDs do.
    pub is_increasing: bool,
}

impl ColumnProfile {
    pub fn new(index: usize, name: &str, rows: &[&Row]) -> Self {
        let mut cells: HashMap<&str, (usize, &Row)> = HashMap::default();
        for row in rows.iter().filter(|row| !is_blank(&row[index])) {
            cells.entry(&row[index]).or_insert((0, row)).0 += 1;
        }
        let distinct_count = cells.len();
        let mut number_count = 0;
        let mut worded_rank_count = 0;
        let mut text_count = 0;
        let mut distinct_text_count = 0;
        for (cell, (count, row)) in cells {
            if row.is_number(index) {
                number_count += count;
            } else if parse_worded_rank(cell).is_some() {
                worded_rank_count += count;
            } else if parse_labeled_number(cell).is_some() {
                number_count += count;
            } else if !is_unranked_word(cell) {
                text_count += count;
                distinct_text_count += 1;
            }
        }
        let value_count = number_count + worded_rank_count;
        let counts_from = |first: usize| rows.iter().zip(first..).all(|(row, n)| row[index].parse() == Ok(n as f64));
        Self {
            index,
            key: normalize_header(name),
            number_count,
            worded_rank_count,
            distinct_count,
            is_text: (text_count > value_count && 2 * distinct_text_count > distinct_count)
                || (value_count == 0 && distinct_count > 0),
            is_counter: rows.len() > 1 && (counts_from(0) || counts_from(1)),
            is_increasing: rows.iter().map(|row| row[index].parse::<f64>().ok()).is_sorted_by(|a, b| a < b),
        }
    }

    /// Whether it holds ranks or scores, so that any other text in it is a typo.
    pub fn is_numeric(&self) -> bool {
        self.distinct_count > 0 && !self.is_text
    }

    /// Whether it is the first column, and counts the rows.
    pub fn is_row_number(&self) -> bool {
        self.is_counter && self.index == 0
    }

    /// Whether its name says how many voters a row represents. An increasing `n` or `number` does not.
    pub fn is_count(&self) -> bool {
        if is_one_of(&self.key, "n|number") { !self.is_increasing } else { is_count_name(&self.key) }
    }
}

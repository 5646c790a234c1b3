//! The `--time` column of a pair log: dates in common spellings, or plain numbers.

use itertools::Itertools;
use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};

use crate::data::Timeline;
use crate::data::interner::LabelInterner;
use crate::io::Row;
use crate::io::words::{is_one_of, normalize_header};
use crate::runtime::message::quote;
use crate::{Error, Result};

const SECONDS_PER_DAY: f64 = 86_400.0;
const MONTHS: &str = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec";
const WEEKDAYS: &str = "mon|tue|wed|thu|fri|sat|sun";

/// The distinct cells of the column, in all files. Whether the day or the month comes first is decided on all of them.
#[derive(Default)]
pub(super) struct TimeColumn {
    cells: LabelInterner,
    /// Each cell's time if the day comes first, and if the month does. The two are equal for an unambiguous cell.
    times: Vec<[Option<f64>; 2]>,
    is_calendar: bool,
    /// The first cell that rules out each of the two orders.
    counterexamples: [Option<usize>; 2],
    /// The error for the first cell whose time depends on the order.
    ambiguity: Option<Error>,
}

impl TimeColumn {
    /// The index of the time in a cell.
    #[inline]
    pub fn intern(&mut self, row: &Row, column: usize, column_name: &str) -> Result<u32> {
        let index = self.cells.intern(&row[column]);
        if index as usize == self.times.len() {
            self.parse_cell(row, column, column_name)?;
        }
        Ok(index)
    }

    fn parse_cell(&mut self, row: &Row, column: usize, column_name: &str) -> Result<()> {
        let cell = &row[column];
        let error =
            |reason: &str| row.input_error(format!("the time {} in {} {reason}", quote(cell), quote(column_name)));
        let is_number = row.is_number(column) && parse_compact_date(cell).is_none();
        let times = match is_number {
            true => [Some(row.parse_number(column)?).filter(|number| number.is_finite()); 2],
            false => parse_date(cell),
        };
        if times == [None; 2] {
            return Err(error("is invalid: expected a date such as 2026-03-31, or a number"));
        } else if self.times.is_empty() {
            self.is_calendar = !is_number;
        } else if self.is_calendar == is_number {
            return Err(error(&format!("and {} mix dates with plain numbers", quote(&self.cells[0]))));
        }
        match times.iter().position(Option::is_none) {
            Some(order) => {
                if let Some(other) = self.counterexamples[1 - order] {
                    return Err(error(&format!("and {} order day and month differently", quote(&self.cells[other]))));
                }
                self.counterexamples[order].get_or_insert(self.times.len());
            }
            None if times[0] != times[1] && self.ambiguity.is_none() => {
                let reason =
                    "is ambiguous: no date shows whether the day or the month is first; write it as YYYY-MM-DD";
                self.ambiguity = Some(error(reason));
            }
            None => {}
        }
        self.times.push(times);
        Ok(())
    }

    /// The times at `indices`, unless there are none.
    pub fn resolve(&self, indices: &[u32]) -> Result<Option<Timeline>> {
        let order = match (self.counterexamples, &self.ambiguity) {
            ([None, None], Some(error)) => return Err(error.clone()),
            ([Some(_), _], _) => 1,
            _ => 0,
        };
        let times = indices.iter().filter_map(|&index| self.times[index as usize][order]).collect();
        Ok((!indices.is_empty()).then_some(Timeline { is_calendar: self.is_calendar, times }))
    }
}

fn to_days(datetime: DateTime) -> f64 {
    datetime.duration_since(jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0)).as_secs_f64() / SECONDS_PER_DAY
}

/// A date such as `20260331`.
fn parse_compact_date(text: &str) -> Option<Date> {
    let date: Date = text.parse().ok().filter(|_| text.len() == 8)?;
    (1500..2200).contains(&date.year()).then_some(date)
}

/// Days since 1970-01-01 if the day precedes the month, and if it follows it.
fn parse_date(text: &str) -> [Option<f64>; 2] {
    if let Ok(timestamp) = text.parse::<Timestamp>() {
        return [Some(timestamp.duration_since(Timestamp::UNIX_EPOCH).as_secs_f64() / SECONDS_PER_DAY); 2];
    } else if let Ok(datetime) = text.parse() {
        return [Some(to_days(datetime)); 2];
    }
    let time_start = text.find(':').map_or(text.len(), |colon| text[..colon].trim_end_matches(char::is_numeric).len());
    let (date_text, time_text) = text.split_at(time_start);
    let Some(time) = parse_time_of_day(time_text) else { return [None; 2] };

    let key = normalize_header(date_text);
    let words = key
        .split(' ')
        .map(|word| if word.starts_with(char::is_numeric) { word } else { word.get(..3).unwrap_or(word) });
    let words = words.filter(|word| !is_one_of(word, WEEKDAYS) && !is_one_of(word, "st|nd|rd|th|of|at")).collect_vec();
    let is_month = |word: &str| is_one_of(word, MONTHS);
    let year_format = |year: &str| if year.len() == 2 { "%y" } else { "%Y" };
    let mut normalized = words.join(" ");
    let formats = match words[..] {
        [year, month] if year.len() == 4 => {
            normalized += " 1";
            [if is_month(month) { "%Y %b %d" } else { "%Y %m %d" }; 2].map(String::from)
        }
        [month, year] if year.len() == 4 => {
            normalized += " 1";
            [if is_month(month) { "%b %Y %d" } else { "%m %Y %d" }; 2].map(String::from)
        }
        [year, month, _] if year.len() == 4 => {
            [if is_month(month) { "%Y %b %d" } else { "%Y %m %d" }; 2].map(String::from)
        }
        [first, second, year] if matches!(year.len(), 2 | 4) => {
            let orders = match () {
                _ if is_month(first) => ["%b %d"; 2],
                _ if is_month(second) => ["%d %b"; 2],
                // Dates with periods are written day first.
                _ if date_text.contains('.') => ["%d %m"; 2],
                _ => ["%d %m", "%m %d"],
            };
            orders.map(|order| format!("{order} {}", year_format(year)))
        }
        _ => return [None; 2],
    };
    formats.map(|format| Date::strptime(format, &normalized).ok().map(|date| to_days(date.to_datetime(time))))
}

/// A time such as `14:05`, or `2:05:30 PM GMT+1`, whose zone is ignored. An empty `text` is midnight.
fn parse_time_of_day(text: &str) -> Option<Time> {
    let (clock, suffix) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != ':' && c != '.').unwrap_or(text.len()));
    let meridiem = suffix.trim_start().get(..2).filter(|word| is_one_of(&word.to_ascii_lowercase(), "am|pm"));
    match meridiem {
        _ if text.is_empty() => Some(Time::midnight()),
        Some(meridiem) => ["%I:%M:%S%.f %p", "%I:%M %p"]
            .iter()
            .find_map(|format| Time::strptime(format, format!("{clock} {meridiem}")).ok()),
        None => ["%H:%M:%S%.f", "%H:%M"].iter().find_map(|format| Time::strptime(format, clock).ok()),
    }
}

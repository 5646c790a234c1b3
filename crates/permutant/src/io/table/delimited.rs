//! CSV and other delimited text: separator detection, and the policy on quotes.
//!
//! Beyond RFC 4180, spaces may precede an opening quote, and a cell such as `"Rösti" special` keeps its quotes. An
//! unclosed quote is an error, where `csv_core` would take the following lines as one cell.

use csv_core::{ReadFieldResult, ReadRecordResult, ReaderBuilder, Terminator};
use itertools::Itertools;

use super::reader::{RowReader, RowStream};
use super::row::Row;
use crate::Result;
use crate::io::source::CellType;
use crate::io::text::limits::{MAX_COLUMN_COUNT, MAX_LINE_BYTES, format_column_limit};
use crate::io::text::{Text, count_byte, count_lines, trim};

/// In increasing priority, since commas also occur in names and numbers.
const SEPARATORS: [u8; 4] = *b"|,;\t";
/// The number of rows from which the separator is detected.
const DETECTION_ROW_COUNT: usize = 100;

struct DelimitedReader {
    text: Text,
    parser: RecordParser,
}

pub(super) fn open(text: Text) -> RowStream {
    let declared = text.peek_lines().next().and_then(|line| line.strip_prefix("sep=")?.bytes().next());
    let separator = declared.filter(u8::is_ascii_punctuation).unwrap_or_else(|| detect_separator(&text));
    let reader = DelimitedReader { text, parser: RecordParser::new(separator) };
    RowStream { separator: Some(separator), ..RowStream::new(reader) }
}

impl RowReader for DelimitedReader {
    fn read_row(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            match self.parser.parse_record(self.text.buffered(), row) {
                Ok(RecordExtent { byte_count, line_count }) => {
                    row.line = self.text.line();
                    self.text.consume(byte_count, line_count);
                    if row[0].starts_with("```") {
                        row.clear();
                    }
                    return Ok(true);
                }
                Err(RecordError::Incomplete) if self.text.fill_buffer(MAX_LINE_BYTES)? => {}
                Err(RecordError::Incomplete) if self.text.buffered().is_empty() => return Ok(false),
                Err(RecordError::TooManyColumns) => return Err(self.text.input_error(format_column_limit())),
                Err(_) => {
                    return Err(self.text.input_error("a quote opens here and is not closed; close it or remove it"));
                }
            }
        }
    }

    fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.text.notes)
    }
}

/// How well a separator splits the first rows. Greater is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SeparatorScore {
    split_row_count: usize,
    /// The number of rows with the most frequent number of cells.
    modal_row_count: usize,
}

fn score_separator(mut sample: &str, separator: u8) -> SeparatorScore {
    let mut parser = RecordParser::new(separator);
    let mut row = Row::new("");
    let mut cell_counts = vec![];
    while cell_counts.len() < DETECTION_ROW_COUNT
        && let Ok(extent) = parser.parse_record(sample, &mut row)
    {
        // A title with trailing separators is no evidence.
        cell_counts.extend((row.nonempty_cells().count() > 1).then_some(row.cell_count()));
        sample = &sample[extent.byte_count..];
    }
    let modal_row_count = cell_counts.iter().counts().into_values().max().unwrap_or(0);
    SeparatorScore { split_row_count: cell_counts.len(), modal_row_count }
}

fn detect_separator(text: &Text) -> u8 {
    // The buffer may end inside the first record.
    let sample = format!("{}\n", text.buffered());
    let scores = SEPARATORS.map(|separator| (score_separator(&sample, separator), separator));
    let (best_score, best) = scores.into_iter().max_by_key(|&(score, _)| score).expect("there are separators");
    let lines = text.peek_lines().filter(|line| !line.starts_with('#')).take(DETECTION_ROW_COUNT);
    // Typed lists may have commas in their names, but with a space after them.
    let is_tabular = |line: &&str| line.replace(", ", "").bytes().any(|byte| SEPARATORS.contains(&byte));
    let order_count = score_separator(&sample, b'>').split_row_count;
    if order_count > lines.clone().filter(is_tabular).count() && 4 * order_count > best_score.split_row_count {
        b'>'
    } else if best_score.split_row_count > 0 {
        best
    } else if lines.flat_map(str::split_whitespace).all(|word| word.parse::<f64>().is_ok()) {
        b' '
    } else {
        b','
    }
}

struct RecordExtent {
    byte_count: usize,
    line_count: usize,
}

enum RecordError {
    /// The text ends inside the record.
    Incomplete,
    UnclosedQuote,
    TooManyColumns,
}

struct RecordParser {
    reader: csv_core::Reader,
    separator: u8,
    /// The unescaped cells.
    output: Vec<u8>,
    /// The end of each cell in `output`.
    ends: Vec<usize>,
}

impl RecordParser {
    fn new(separator: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(separator).terminator(Terminator::Any(b'\n')).build();
        Self { reader, separator, output: vec![], ends: vec![0; 1 << 10] }
    }

    /// Puts the first record of `text` in `row`.
    #[inline]
    fn parse_record(&mut self, text: &str, row: &mut Row) -> Result<RecordExtent, RecordError> {
        row.clear();
        let blank_count = text.bytes().take_while(|&byte| byte == b'\n').count();
        if blank_count > 0 {
            return Ok(RecordExtent { byte_count: blank_count, line_count: blank_count });
        }
        if self.output.len() < text.len() {
            self.output = vec![0; text.len()];
        }
        match self.parse_standard_record(text, row) {
            Some(extent) => Ok(extent),
            None => self.parse_cell_by_cell(text, row),
        }
    }

    /// The fast path, for a complete record that follows RFC 4180.
    #[inline]
    fn parse_standard_record(&mut self, text: &str, row: &mut Row) -> Option<RecordExtent> {
        self.reader.reset();
        let (result, byte_count, output_length, cell_count) =
            self.reader.read_record(text.as_bytes(), &mut self.output, &mut self.ends);
        if result != ReadRecordResult::Record || self.separator == b' ' {
            return None;
        }
        let record = &text[..byte_count];
        let ends = &self.ends[..cell_count];
        let mut start = 0;
        if memchr::memchr(b'"', record.as_bytes()).is_none() && byte_count == output_length + cell_count {
            // The record is the cells and one separator after each, so it needs no second UTF-8 validation.
            row.text.push_str(record);
            for (separator_count, &end) in ends.iter().enumerate() {
                row.push_range(start..end + separator_count, CellType::Untyped);
                start = end + separator_count + 1;
            }
            return Some(RecordExtent { byte_count, line_count: 1 });
        }
        let output = str::from_utf8(&self.output[..output_length]).ok()?;
        row.text.push_str(output);
        let mut remainder = record.as_bytes();
        for &end in ends {
            remainder = skip_standard_cell(remainder, &output.as_bytes()[start..end])?;
            row.push_range(start..end, CellType::Untyped);
            start = end;
        }
        remainder.is_empty().then(|| RecordExtent { byte_count, line_count: self.reader.line() as usize - 1 })
    }

    fn parse_cell_by_cell(&mut self, text: &str, row: &mut Row) -> Result<RecordExtent, RecordError> {
        row.clear();
        let mut remainder = text.trim_prefix('\u{feff}');
        loop {
            if row.cell_count() == MAX_COLUMN_COUNT {
                return Err(RecordError::TooManyColumns);
            }
            remainder = remainder.trim_start_matches(' ');
            let mut length =
                memchr::memchr2(self.separator, b'\n', remainder.as_bytes()).ok_or(RecordError::Incomplete)?;
            let mut cell = &remainder[..length];
            if cell.starts_with('"') {
                self.reader.reset();
                let (result, byte_count, output_length) =
                    self.reader.read_field(remainder.as_bytes(), &mut self.output);
                let ReadFieldResult::Field { .. } = result else { return Err(RecordError::Incomplete) };
                let quoted = trim(&remainder[1..byte_count - 1]);
                if quoted.strip_suffix('"').is_some_and(|inside| inside.split("\"\"").all(|part| !part.contains('"'))) {
                    cell = str::from_utf8(&self.output[..output_length]).expect("only ASCII quotes were removed");
                    length = byte_count - 1;
                } else if remainder[..byte_count - 1].contains('\n') {
                    return Err(RecordError::UnclosedQuote);
                }
            }
            if length > 0 || self.separator != b' ' {
                row.push(cell, CellType::Untyped);
            }
            let is_last = remainder.as_bytes()[length] == b'\n';
            remainder = &remainder[length + 1..];
            if is_last {
                let byte_count = text.len() - remainder.len();
                return Ok(RecordExtent { byte_count, line_count: count_lines(&text[..byte_count]) });
            }
        }
    }
}

/// What follows the first cell of `record` and its separator, if that cell is the standard encoding of `value`.
#[inline]
fn skip_standard_cell<'a>(record: &'a [u8], value: &[u8]) -> Option<&'a [u8]> {
    if record.first() != Some(&b'"') {
        return record.get(value.len() + 1..).filter(|_| !value.trim_ascii_start().starts_with(b"\""));
    }
    let closing_quote = 1 + value.len() + count_byte(b'"', value);
    record.get(closing_quote + 2..).filter(|_| record[closing_quote] == b'"')
}

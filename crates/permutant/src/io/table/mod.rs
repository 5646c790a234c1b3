//! CSV, JSON, workbooks, Parquet, Arrow and frames as one stream of rows, with a sample of the first rows.

mod arrow;
mod columns;
mod delimited;
mod filter;
mod frame;
pub(super) mod json;
mod numbers;
mod prefetch;
mod reader;
mod row;
mod titles;
mod workbook;

pub use row::Row;

use self::filter::RowFilter;
use self::numbers::DecimalMark;
use self::reader::RowStream;
use super::container::BinaryFormat;
pub use super::source::{CellType, Frame, RANK_SEPARATOR, TIE_SEPARATOR, TableOptions};
use super::source::{Content, Source};
use crate::runtime::message::format_count;
use crate::{Error, Result};

const MAX_SAMPLE_ROWS: usize = 1000;
/// Past this size, the sample ends at `MIN_SAMPLE_ROWS`.
const MAX_SAMPLE_BYTES: usize = 1 << 24;
const MIN_SAMPLE_ROWS: usize = 4;
/// A shorter table does not repay starting a thread.
const PREFETCH_START_ROW: usize = 4096;

/// The rows of a source, without titles and empty rows.
///
/// Inspect the [`sample_rows`](Self::sample_rows), call [`take_header`](Self::take_header) if the first is a header,
/// call [`apply_filters`](Self::apply_filters), and then stream the rows with [`next_row`](Self::next_row).
pub struct Table {
    stream: RowStream,
    sample: Vec<Row>,
    /// The number of sampled rows that `next_row` has returned.
    streamed_sample_count: usize,
    is_fully_sampled: bool,
    is_exhausted: bool,
    current: Row,
    header: Vec<String>,
    /// The line of the last header row, or 0.
    header_line: usize,
    /// The names in an earlier header row, which also select columns.
    aliases: Vec<String>,
    /// The values of `--where`, until they are applied.
    pending_filters: Vec<String>,
    filter: Option<RowFilter>,
    read_count: usize,
    empty_row_count: usize,
    /// What was skipped or assumed. It is complete after the last row.
    pub notes: Vec<String>,
}

impl Table {
    /// Opens a source and reads its sample, which has at least one row.
    pub fn open(source: &Source, options: &TableOptions) -> Result<Self> {
        Self::new(&source.name(), source.open_with(options)?, options)
    }

    pub(super) fn new(name: &str, content: Content, options: &TableOptions) -> Result<Self> {
        let mut stream = match content {
            Content::Frame(frame) => frame::open(name, frame)?,
            Content::Text(text) if json::is_json(&text) => json::open(text)?,
            Content::Text(text) => delimited::open(text),
            Content::Binary { format, input, sheet } => match format {
                BinaryFormat::Xlsx | BinaryFormat::Ods | BinaryFormat::Xls => {
                    workbook::open(name, format, input, sheet.as_deref())?
                }
                _ => arrow::open(name, format, input)?,
            },
        };
        let mut table = Self {
            sample: stream.column_names.take().map(|names| Row::from_names(name, &names)).into_iter().collect(),
            notes: stream.reader.take_notes(),
            stream,
            streamed_sample_count: 0,
            is_fully_sampled: false,
            is_exhausted: false,
            current: Row::new(name),
            header: vec![],
            header_line: 0,
            aliases: vec![],
            pending_filters: options.filters.clone(),
            filter: None,
            read_count: 0,
            empty_row_count: 0,
        };
        table.fill_sample()?;
        if table.has_header().is_none() && !table.has_list_rows() {
            table.notes.extend(titles::remove_titles(&mut table.sample, table.stream.separator));
        }
        table.detect_decimal_mark();
        if table.sample.is_empty() { Err(table.input_error("the input is empty")) } else { Ok(table) }
    }

    fn fill_sample(&mut self) -> Result<()> {
        let mut byte_count: usize = self.sample.iter().map(Row::byte_count).sum();
        while self.sample.len() < if byte_count < MAX_SAMPLE_BYTES { MAX_SAMPLE_ROWS } else { MIN_SAMPLE_ROWS } {
            if !self.advance()? {
                self.is_fully_sampled = true;
                break;
            }
            byte_count += self.current.byte_count();
            self.sample.push(self.current.clone());
        }
        Ok(())
    }

    fn detect_decimal_mark(&mut self) {
        let cells = || self.sample.iter().flat_map(Row::text_cells);
        // Where only cells like `1,234` have a comma, semicolons between cells imply that it is the decimal mark.
        let has_comma = |cell: &str| cell.contains(',') && numbers::is_number(cell);
        let is_comma_implied = || self.separator() == Some(b';') && cells().any(has_comma);
        let mark = DecimalMark::detect(cells()).or_else(|| is_comma_implied().then_some(DecimalMark::Comma));
        if let Some(mark) = mark {
            self.sample.iter_mut().chain([&mut self.current]).for_each(|row| row.decimal_mark = mark);
        }
    }

    /// The source's name.
    pub fn name(&self) -> &str {
        &self.current.file
    }

    /// An error in the table as a whole.
    pub fn input_error(&self, message: impl Into<String>) -> Error {
        Error::input(self.name(), None, message)
    }

    /// The first rows, up to a thousand, less those taken as headers.
    pub fn sample_rows(&self) -> &[Row] {
        &self.sample
    }

    /// Whether the sample contains every row.
    pub fn is_fully_sampled(&self) -> bool {
        self.is_fully_sampled
    }

    /// Whether the first row is a header, if the source declares that, as JSON records, Parquet and frames do.
    pub fn has_header(&self) -> Option<bool> {
        self.stream.has_header
    }

    /// Whether the rows are lists in JSON or in memory, rather than lines of a text or a sheet.
    pub(super) fn has_list_rows(&self) -> bool {
        self.stream.has_list_rows
    }

    /// The separator of a delimited text.
    pub fn separator(&self) -> Option<u8> {
        self.stream.separator
    }

    /// Whether the source stores every value below the header of `column` as an integer. A delimited text has no types.
    pub fn is_integer_column(&self, column: usize) -> bool {
        self.stream.integer_columns.contains(column, self.header_line)
    }

    /// Takes the first sampled row as the names of the columns.
    pub fn take_header(&mut self) {
        if !self.sample.is_empty() {
            let row = self.sample.remove(0);
            self.header_line = row.line;
            self.aliases = std::mem::replace(&mut self.header, row.cells().map(String::from).collect());
            self.aliases.truncate(self.header.len());
        }
    }

    /// Replaces the names of the columns.
    pub(super) fn set_header(&mut self, names: Vec<String>) {
        self.header = names;
    }

    /// Removes the first sampled row if it satisfies `predicate`.
    pub(super) fn skip_row_if(&mut self, predicate: impl Fn(&Row) -> bool) {
        if self.sample.first().is_some_and(predicate) {
            self.sample.remove(0);
        }
    }

    /// The names of the columns, or none before [`take_header`](Self::take_header).
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// The number of columns: the header's, or else the maximum in the sample.
    pub fn column_count(&self) -> usize {
        match self.header.len() {
            0 => self.sample.iter().map(Row::cell_count).max().unwrap_or(0),
            count => count,
        }
    }

    /// Applies `--where` to the sample, which it refills, and to all later rows. Call it once the header is taken.
    pub fn apply_filters(&mut self) -> Result<()> {
        let expressions = std::mem::take(&mut self.pending_filters);
        if expressions.is_empty() {
            return Ok(());
        }
        let mut filter = RowFilter::parse(&expressions, |name| self.find_column(name, "--where"))?;
        let sampled_values = filter.describe_values(&self.sample, |column| self.column_name(column));
        self.sample.retain(|row| filter.test_row(row));
        if self.is_exhausted {
            self.notes.push(filter.format_note());
        }
        self.filter = Some(filter);
        self.fill_sample()?;
        self.detect_decimal_mark();
        if self.sample.is_empty() {
            return Err(self.input_error(format!("no row satisfies `--where`; in the first rows, {sampled_values}")));
        }
        Ok(())
    }

    /// The columns that `--where` names, once it is applied.
    pub fn filter_columns(&self) -> Vec<usize> {
        self.filter.as_ref().map_or_default(RowFilter::columns)
    }

    /// The next row that is not empty, starting with the sample.
    #[inline]
    pub fn next_row(&mut self) -> Result<Option<&Row>> {
        if self.streamed_sample_count == 0 {
            self.apply_filters()?;
        }
        if self.streamed_sample_count < self.sample.len() {
            self.streamed_sample_count += 1;
            return Ok(self.sample.get(self.streamed_sample_count - 1));
        }
        Ok(self.advance()?.then_some(&self.current))
    }

    #[inline]
    fn advance(&mut self) -> Result<bool> {
        while !self.is_exhausted {
            self.read_count += 1;
            if self.read_count == PREFETCH_START_ROW {
                prefetch::start_prefetch(&mut self.stream.reader, &self.current.file);
            }
            if !self.stream.reader.read_row(&mut self.current)? {
                self.finish();
            } else if self.current.is_empty() {
                self.empty_row_count += 1;
            } else if self.filter.as_mut().is_none_or(|filter| filter.test_row(&self.current)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn finish(&mut self) {
        self.is_exhausted = true;
        self.notes.extend(self.stream.reader.take_notes());
        self.notes.extend(self.filter.as_ref().map(RowFilter::format_note));
        // In a text or a sheet, an empty row is only spacing.
        if self.empty_row_count > 0 && (self.has_header().is_some() || self.has_list_rows()) {
            self.notes.push(format!("Skipped {}.", format_count(self.empty_row_count as f64, "empty row")));
        }
    }
}

//! Parquet files, and Arrow IPC files and streams.

mod values;

use std::io::{BufReader, Cursor};
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::ArrowStringType;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::file::reader::ChunkReader;

use self::values::{ValueWriter, create_writer, get_cell_type};
use super::reader::{RowReader, RowStream};
use super::row::Row;
use crate::io::container::{BinaryFormat, Input};
use crate::io::source::{CellType, RANK_SEPARATOR, TIE_SEPARATOR};
use crate::io::text::limits::{MAX_COLUMN_COUNT, MAX_NESTING_DEPTH, format_column_limit, format_nesting_limit};
use crate::runtime::message::quote_list;
use crate::{Error, Result};

const BATCH_ROW_COUNT: usize = 4096;

type BoxedError = Box<dyn std::error::Error>;

struct ArrowReader {
    name: String,
    format: BinaryFormat,
    batches: Box<dyn RecordBatchReader + Send>,
    columns: Vec<Column>,
    /// A writer for each column of the current batch.
    writers: Vec<ValueWriter>,
    /// The unread rows of the current batch.
    rows: std::ops::Range<usize>,
    /// The line that the last row would have in the table's CSV.
    line: usize,
    notes: Vec<String>,
}

/// A field that is not a struct.
struct Column {
    name: String,
    /// Its index in the schema, and then in each enclosing struct.
    path: Vec<usize>,
    /// `None` if its type has no text form.
    cell_type: Option<CellType>,
}

pub(super) fn open(name: &str, format: BinaryFormat, input: Input) -> Result<RowStream> {
    let batches = run_decoder(name, format, || open_batches(format, input))?;
    let schema = batches.schema();
    let index_names = find_pandas_index(&schema);
    let mut columns = vec![];
    for (index, field) in schema.fields().iter().enumerate() {
        flatten_field(field, "", vec![index], &mut columns).map_err(|message| Error::input(name, None, message))?;
    }
    // pandas stores its index last, but writes it first in CSV, where an unnamed level has an empty name.
    columns.sort_by_key(|column| !index_names.contains(&column.name));
    columns
        .iter_mut()
        .filter(|column| column.name.starts_with("__index_level_"))
        .for_each(|column| column.name.clear());
    let unsupported: Vec<_> =
        columns.extract_if(.., |column| column.cell_type.is_none()).map(|column| column.name).collect();
    let notes = (!unsupported.is_empty())
        .then(|| format!("Skipped columns of unsupported types: {}.", quote_list(unsupported)));
    let names = columns.iter().map(|column| column.name.clone()).collect();
    let is_integer = columns.iter().map(|column| column.cell_type == Some(CellType::Integer)).collect();
    let notes = notes.into_iter().collect();
    let reader =
        ArrowReader { name: name.into(), format, batches, columns, writers: vec![], rows: 0..0, line: 1, notes };
    Ok(RowStream::new(reader).with_columns(names, is_integer))
}

/// Converts the errors of `decode`. The decoders panic on some corrupt input, which is an error too.
fn run_decoder<T>(name: &str, format: BinaryFormat, decode: impl FnOnce() -> Result<T, BoxedError>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err("the data is corrupt".into()));
    let format = if format == BinaryFormat::Parquet { "Parquet" } else { "Arrow" };
    outcome.map_err(|cause| Error::input(name, None, format!("cannot read the file as {format}: {cause}")))
}

fn open_batches(format: BinaryFormat, mut input: Input) -> Result<Box<dyn RecordBatchReader + Send>, BoxedError> {
    Ok(match (format, input.file.take()) {
        (BinaryFormat::Parquet, Some(file)) => open_parquet(file)?,
        (BinaryFormat::Parquet, None) => open_parquet(input.into_bytes()?)?,
        (BinaryFormat::ArrowFile, Some(file)) => Box::new(FileReader::try_new_buffered(file, None)?),
        (BinaryFormat::ArrowFile, None) => Box::new(FileReader::try_new(Cursor::new(input.into_bytes()?), None)?),
        _ => Box::new(StreamReader::try_new(BufReader::new(input.reader), None)?),
    })
}

fn open_parquet(input: impl ChunkReader + 'static) -> Result<Box<dyn RecordBatchReader + Send>, BoxedError> {
    // Views point into a dictionary page, so a repeated name is neither copied nor validated again.
    let options = ArrowReaderOptions::new().with_arrow_string_type(Some(ArrowStringType::Utf8View));
    let builder = ParquetRecordBatchReaderBuilder::try_new_with_options(input, options)?;
    // Only the builder's schema has the file's metadata.
    let schema = builder.schema().clone();
    Ok(Box::new(RecordBatchIterator::new(builder.with_batch_size(BATCH_ROW_COUNT).build()?, schema)))
}

fn find_pandas_index(schema: &Schema) -> Vec<String> {
    let metadata = schema.metadata().get("pandas").and_then(|json| serde_json::from_str(json).ok());
    let metadata: serde_json::Value = metadata.unwrap_or_default();
    let levels = metadata["index_columns"].as_array().into_iter().flatten();
    levels.filter_map(|level| level.as_str().map(String::from)).collect()
}

fn flatten_field(field: &Field, prefix: &str, path: Vec<usize>, columns: &mut Vec<Column>) -> Result<(), String> {
    let name = format!("{prefix}{}", field.name());
    match field.data_type() {
        _ if columns.len() == MAX_COLUMN_COUNT => Err(format_column_limit()),
        _ if path.len() > MAX_NESTING_DEPTH => Err(format_nesting_limit()),
        DataType::Struct(children) => children.iter().enumerate().try_for_each(|(index, child)| {
            flatten_field(child, &format!("{name}."), [&path[..], &[index]].concat(), columns)
        }),
        data_type => {
            columns.push(Column { name, path, cell_type: get_cell_type(data_type) });
            Ok(())
        }
    }
}

/// A writer for the field at `path` inside `array`. A field of a null struct is null, whatever it stores.
fn create_field_writer(array: &ArrayRef, path: &[usize]) -> ValueWriter {
    let [index, path @ ..] = path else { return create_writer(array, &[RANK_SEPARATOR, TIE_SEPARATOR]) };
    let write_field = create_field_writer(array.as_struct().column(*index), path);
    let Some(nulls) = array.nulls().cloned() else { return write_field };
    Box::new(move |row, output| {
        if nulls.is_valid(row) {
            write_field(row, output);
        }
    })
}

impl ArrowReader {
    fn read_batch(&mut self) -> Result<Option<RecordBatch>> {
        run_decoder(&self.name, self.format, || Ok(self.batches.next().transpose()?))
    }
}

impl RowReader for ArrowReader {
    fn read_row(&mut self, row: &mut Row) -> Result<bool> {
        let index = loop {
            if let Some(index) = self.rows.next() {
                break index;
            }
            let Some(batch) = self.read_batch()?.filter(|_| !self.columns.is_empty()) else { return Ok(false) };
            let create = |column: &Column| create_field_writer(batch.column(column.path[0]), &column.path[1..]);
            self.writers = self.columns.iter().map(create).collect();
            self.rows = 0..batch.num_rows();
        };
        self.line += 1;
        row.clear();
        row.line = self.line;
        for (write_value, column) in self.writers.iter().zip(&self.columns) {
            let start = row.text.len();
            write_value(index, &mut row.text);
            let cell_type = column.cell_type.filter(|_| row.text.len() > start).unwrap_or_default();
            row.push_range(start..row.text.len(), cell_type);
        }
        Ok(true)
    }

    fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }
}

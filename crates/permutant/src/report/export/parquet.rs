//! Tables as Parquet.

use std::io::Write;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;

use crate::report::table::{ColumnValues, ResultTable};

pub(super) fn write_table(table: ResultTable, sink: impl Write + Send) -> Result<()> {
    let columns = table.columns.into_iter().map(|column| (column.name, convert_to_array(column.values), true));
    let batch = RecordBatch::try_from_iter_with_nullable(columns)?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = ArrowWriter::try_new(sink, batch.schema(), Some(properties))?;
    writer.write(&batch)?;
    writer.close().map(drop)
}

fn convert_to_array(values: ColumnValues) -> ArrayRef {
    match values {
        ColumnValues::Text(values) => match parse_integer_ids(&values) {
            Some(ids) => Arc::new(ids),
            None => Arc::new(StringArray::from(values)),
        },
        ColumnValues::Integer(values) => Arc::new(Int64Array::from(values)),
        ColumnValues::Float(values) => Arc::new(Float64Array::from(values)),
    }
}

/// The names as integers, if every one round-trips, so that integer IDs join back to their source. "007" does not.
fn parse_integer_ids(names: &[Option<String>]) -> Option<Int64Array> {
    let parse_id = |name: &String| name.parse::<i64>().ok().filter(|id| id.to_string() == *name);
    names.iter().flatten().next()?;
    names.iter().map(|name| name.as_ref().map_or(Some(None), |name| parse_id(name).map(Some))).collect()
}

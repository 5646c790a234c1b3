//! Parquet and Arrow.

use std::sync::Arc;

use arrow_array::builder::{ListBuilder, StringBuilder};
use arrow_array::types::Int8Type;
use arrow_array::*;
use arrow_ipc::writer::{FileWriter, StreamWriter};
use arrow_schema::{Field, Schema};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use crate::containers::compress;
use crate::{assert_error, open_table, read_ballots, read_rows, read_table};

/// The batch, `repeat_count` times, as Parquet, as an Arrow file and as an Arrow stream.
fn write_formats(batch: &RecordBatch, repeat_count: usize) -> [Vec<u8>; 3] {
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut parquet = ArrowWriter::try_new(vec![], batch.schema(), Some(properties)).unwrap();
    let mut file = FileWriter::try_new(vec![], &batch.schema()).unwrap();
    let mut stream = StreamWriter::try_new(vec![], &batch.schema()).unwrap();
    for _ in 0..repeat_count {
        parquet.write(batch).unwrap();
        parquet.flush().unwrap();
        file.write(batch).unwrap();
        stream.write(batch).unwrap();
    }
    [parquet.into_inner().unwrap(), file.into_inner().unwrap(), stream.into_inner().unwrap()]
}

fn create_pair_log(row_count: usize) -> RecordBatch {
    let winners: DictionaryArray<Int8Type> = ["A", "B", "A"].into_iter().cycle().take(row_count).collect();
    let losers = StringArray::from_iter_values(["B", "A", "B"].into_iter().cycle().take(row_count));
    RecordBatch::try_from_iter([("winner", Arc::new(winners) as ArrayRef), ("loser", Arc::new(losers))]).unwrap()
}

#[test]
fn every_batch_is_read() {
    for bytes in write_formats(&create_pair_log(3000), 2) {
        assert_eq!(read_ballots(&bytes, "").unwrap(), "4000 A>B; 2000 B>A");
        assert_eq!(read_ballots(compress(&bytes, niffler::Format::Gzip), "").unwrap(), "4000 A>B; 2000 B>A");
    }
}

#[test]
fn column_types_become_text() {
    let mut orders = ListBuilder::new(ListBuilder::new(StringBuilder::new()));
    orders.append_value([Some(vec![Some("A")]), Some(vec![Some("B"), Some("C")])]);
    orders.append_null();
    let languages: ArrayRef = Arc::new(LargeStringArray::from(vec!["en", "stale"]));
    let fields = vec![Field::new("language", languages.data_type().clone(), true)];
    let batch = RecordBatch::try_from_iter([
        ("id", Arc::new(UInt64Array::from(vec![Some(u64::MAX), None])) as ArrayRef),
        ("name", Arc::new([Some("NA"), None].into_iter().collect::<DictionaryArray<Int8Type>>())),
        ("score", Arc::new(Float32Array::from(vec![1.234, f32::NEG_INFINITY]))),
        ("price", Arc::new(Decimal128Array::from(vec![-150, 5]).with_precision_and_scale(9, 2).unwrap())),
        ("tie", Arc::new(BooleanArray::from(vec![true, false]))),
        ("day", Arc::new(Date32Array::from(vec![20_455, -1]))),
        ("local", Arc::new(TimestampMillisecondArray::from(vec![86_400_000, -500]))),
        ("utc", Arc::new(TimestampMicrosecondArray::from(vec![0, 61_000_000]).with_timezone("+01:00"))),
        ("uuid", Arc::new(BinaryArray::from_vec(vec![b"\xff\x01", b"text"]))),
        ("order", Arc::new(orders.finish())),
        ("meta", Arc::new(StructArray::new(fields.into(), vec![languages], Some(vec![true, false].into())))),
    ]);
    let expected = [
        "id|name|score|price|tie|day|local|utc|uuid|order|meta.language",
        "18446744073709551615|NA|1.234|-1.50|true|2026-01-02|1970-01-02|1970-01-01T00:00:00Z|ff01|A>B=C|en",
        "||-inf|0.05|false|1969-12-31|1969-12-31T23:59:59.5|1970-01-01T00:01:01Z|text||",
    ];
    for bytes in write_formats(&batch.unwrap(), 1) {
        assert_eq!(read_rows(&bytes, ""), expected);
        let table = open_table(&bytes, "").unwrap();
        assert_eq!([0, 1, 2].map(|column| table.is_integer_column(column)), [true, false, false]);
    }
}

#[test]
fn pandas_index_is_the_first_column() {
    let columns: Vec<ArrayRef> = vec![Arc::new(Int32Array::from(vec![5])), Arc::new(StringArray::from(vec!["A"]))];
    let fields = ["x", "__index_level_0__"].into_iter().zip(&columns);
    let fields: Vec<_> = fields.map(|(name, column)| Field::new(name, column.data_type().clone(), true)).collect();
    let metadata = [("pandas".to_owned(), r#"{"index_columns": ["__index_level_0__"]}"#.to_owned())];
    let schema = Schema::new(fields).with_metadata(std::collections::HashMap::from(metadata));
    for bytes in write_formats(&RecordBatch::try_new(schema.into(), columns).unwrap(), 1) {
        assert_eq!(read_rows(bytes, ""), ["|x", "A|5"]);
    }
}

#[test]
fn truncated_file_is_an_error() {
    for bytes in write_formats(&create_pair_log(300), 1) {
        assert_error(read_table(&bytes[..bytes.len() - 100], ""), "cannot read the file as");
    }
}

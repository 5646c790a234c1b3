//! Arrow values as the text of cells.

use std::fmt::{Display, Write};
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, OffsetSizeTrait, downcast_integer_array};
use arrow_schema::{DataType, TimeUnit};
use jiff::SignedDuration;
use jiff::civil::{DateTime, Time, date};

use crate::io::source::CellType;

/// Appends the value at an index to a string. A null appends nothing.
pub(super) type ValueWriter = Box<dyn Fn(usize, &mut String) + Send>;

const NANOSECONDS_PER_DAY: i128 = 86_400_000_000_000;

/// The type of a column's cells, or `None` if `create_writer` does not support it.
pub(super) fn get_cell_type(data_type: &DataType) -> Option<CellType> {
    use DataType::*;
    match data_type {
        _ if data_type.is_integer() => Some(CellType::Integer),
        Decimal32(_, 0) | Decimal64(_, 0) | Decimal128(_, 0) | Decimal256(_, 0) => Some(CellType::Integer),
        _ if data_type.is_numeric() => Some(CellType::Float),
        Duration(_) => Some(CellType::Float),
        Utf8 | LargeUtf8 | Utf8View | Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => Some(CellType::String),
        Null | Boolean | Date32 | Date64 | Timestamp(..) | Time32(_) | Time64(_) => Some(CellType::Untyped),
        Dictionary(_, values) => get_cell_type(values),
        List(element) | LargeList(element) | FixedSizeList(element, _) | Map(element, _) => {
            get_cell_type(element.data_type()).map(|_| CellType::Untyped)
        }
        Struct(fields) => {
            fields.iter().all(|field| get_cell_type(field.data_type()).is_some()).then_some(CellType::Untyped)
        }
        _ => None,
    }
}

/// A writer for `array`. Lists are joined by `separators`, one for each level, as in JSON.
pub(super) fn create_writer(array: &ArrayRef, separators: &'static [&'static str]) -> ValueWriter {
    let write_value = create_non_null_writer(array, separators);
    let Some(nulls) = array.nulls().filter(|nulls| nulls.null_count() > 0).cloned() else { return write_value };
    Box::new(move |index, output| {
        if nulls.is_valid(index) {
            write_value(index, output);
        }
    })
}

fn create_non_null_writer(array: &ArrayRef, separators: &'static [&'static str]) -> ValueWriter {
    use DataType::*;
    /// A writer that applies `$write` to the output and a value of the array `$typed`.
    macro_rules! writer {
        ($typed:expr, $write:expr) => {{
            let typed = $typed.clone();
            Box::new(move |index, output: &mut String| $write(output, typed.value(index)))
        }};
    }
    match array.data_type() {
        Utf8 => writer!(array.as_string::<i32>(), String::push_str),
        LargeUtf8 => writer!(array.as_string::<i64>(), String::push_str),
        Utf8View => writer!(array.as_string_view(), String::push_str),
        Binary => writer!(array.as_binary::<i32>(), write_bytes),
        LargeBinary => writer!(array.as_binary::<i64>(), write_bytes),
        BinaryView => writer!(array.as_binary_view(), write_bytes),
        FixedSizeBinary(_) => writer!(array.as_fixed_size_binary(), write_bytes),
        Boolean => writer!(array.as_boolean(), write_display),
        Float16 => writer!(array.as_primitive::<Float16Type>(), write_display),
        Float32 => writer!(array.as_primitive::<Float32Type>(), write_display),
        Float64 => writer!(array.as_primitive::<Float64Type>(), write_display),
        Decimal32(..) => create_decimal_writer::<Decimal32Type>(array),
        Decimal64(..) => create_decimal_writer::<Decimal64Type>(array),
        Decimal128(..) => create_decimal_writer::<Decimal128Type>(array),
        Decimal256(..) => create_decimal_writer::<Decimal256Type>(array),
        Date32 | Date64 | Timestamp(..) | Time32(_) | Time64(_) | Duration(_) => create_temporal_writer(array),
        Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let write_value = create_writer(dictionary.values(), separators);
            // Every key of an empty dictionary is null.
            let keys = if dictionary.values().is_empty() { vec![] } else { dictionary.normalized_keys() };
            Box::new(move |index, output| write_value(keys[index], output))
        }
        List(_) => create_offset_list_writer::<i32>(array, separators),
        LargeList(_) => create_offset_list_writer::<i64>(array, separators),
        &FixedSizeList(_, length) => {
            let length = length as usize;
            let get_range = move |index| index * length..(index + 1) * length;
            create_list_writer(array.as_fixed_size_list().values(), get_range, separators)
        }
        Map(..) => {
            let entries: ArrayRef = std::sync::Arc::new(array.as_map().entries().clone());
            let offsets = array.as_map().offsets().clone();
            create_list_writer(&entries, move |index| offsets[index] as usize..offsets[index + 1] as usize, &[])
        }
        Struct(_) => create_struct_writer(array),
        _ => downcast_integer_array!(array => writer!(array, write_display), _ => Box::new(|_, _| {})),
    }
}

fn write_display(output: &mut String, value: impl Display) {
    _ = write!(output, "{value}");
}

/// Text, or else hexadecimal digits, so that distinct IDs remain distinct.
fn write_bytes(output: &mut String, bytes: &[u8]) {
    match str::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => output.push_str(text),
        _ => bytes.iter().for_each(|byte| write_display(output, format_args!("{byte:02x}"))),
    }
}

fn create_decimal_writer<T: DecimalType>(array: &ArrayRef) -> ValueWriter {
    let decimals = array.as_primitive::<T>().clone();
    Box::new(move |index, output| output.push_str(&decimals.value_as_string(index)))
}

/// Dates and times in ISO 8601, and durations in seconds.
fn create_temporal_writer(array: &ArrayRef) -> ValueWriter {
    use DataType::*;
    let data_type = array.data_type().clone();
    let nanoseconds_per_tick = match data_type {
        Timestamp(unit, _) | Time32(unit) | Time64(unit) | Duration(unit) => match unit {
            TimeUnit::Second => 1_000_000_000,
            TimeUnit::Millisecond => 1_000_000,
            TimeUnit::Microsecond => 1000,
            TimeUnit::Nanosecond => 1,
        },
        Date64 => 1_000_000,
        _ => NANOSECONDS_PER_DAY,
    };
    let data = array.to_data();
    Box::new(move |index, output| {
        let ticks = match data_type {
            Date32 | Time32(_) => data.buffer::<i32>(0)[index].into(),
            _ => data.buffer::<i64>(0)[index],
        };
        let nanoseconds = i128::from(ticks) * nanoseconds_per_tick;
        let duration = SignedDuration::new((nanoseconds / 1_000_000_000) as i64, (nanoseconds % 1_000_000_000) as i32);
        match (&data_type, DateTime::from(date(1970, 1, 1)).checked_add(duration)) {
            (Duration(_), _) | (_, Err(_)) => write_display(output, duration.as_secs_f64()),
            (Time32(_) | Time64(_), Ok(moment)) => write_display(output, moment.time()),
            // With a time zone, the stored value is in UTC.
            (Timestamp(_, Some(_)), Ok(moment)) => write_display(output, format_args!("{moment}Z")),
            (_, Ok(moment)) if moment.time() == Time::midnight() => write_display(output, moment.date()),
            (_, Ok(moment)) => write_display(output, moment),
        }
    })
}

fn create_offset_list_writer<O: OffsetSizeTrait>(array: &ArrayRef, separators: &'static [&'static str]) -> ValueWriter {
    let lists = array.as_list::<O>();
    let offsets = lists.offsets().clone();
    create_list_writer(
        lists.values(),
        move |index| offsets[index].as_usize()..offsets[index + 1].as_usize(),
        separators,
    )
}

/// Lists of structs, and lists deeper than `separators`, are written in brackets.
fn create_list_writer(
    elements: &ArrayRef,
    get_range: impl Fn(usize) -> Range<usize> + Send + 'static,
    separators: &'static [&'static str],
) -> ValueWriter {
    let separators = if matches!(elements.data_type(), DataType::Struct(_)) { &[] } else { separators };
    let write_element = create_writer(elements, separators.get(1..).unwrap_or_default());
    let [open, separator, close] = separators.first().map_or(["[", ", ", "]"], |separator| ["", separator, ""]);
    Box::new(move |index, output| {
        output.push_str(open);
        for (position, element) in get_range(index).enumerate() {
            output.push_str(if position > 0 { separator } else { "" });
            write_element(element, output);
        }
        output.push_str(close);
    })
}

fn create_struct_writer(array: &ArrayRef) -> ValueWriter {
    let structs = array.as_struct();
    let fields = structs.fields().clone();
    let writers: Vec<_> = structs.columns().iter().map(|column| create_writer(column, &[])).collect();
    Box::new(move |index, output| {
        output.push('{');
        for (position, (field, write_field)) in fields.iter().zip(&writers).enumerate() {
            write_display(output, format_args!("{}{:?}: ", if position > 0 { ", " } else { "" }, field.name()));
            write_field(index, output);
        }
        output.push('}');
    })
}

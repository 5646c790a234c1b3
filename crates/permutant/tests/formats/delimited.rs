//! CSV and other delimited text.

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::{assert_error, configure_cases, open_table, read_rows, read_table};

#[test]
fn typed_quotes_are_tolerated() {
    for (line, expected) in [
        (r#"A, "Fish, chips" ,C"#, "A|Fish, chips|C"),
        (r#"A, "x,",C"#, "A|x,|C"),
        (r#""Rösti" special,5" disk,"""A"" team""#, r#""Rösti" special|5" disk|"A" team"#),
        ("\u{feff}\"a,b\",c,d", "a,b|c|d"),
    ] {
        assert_eq!(read_rows(format!("x,y,z\n1,2,3\n{line}\n"), "")[2], expected);
    }
    assert_eq!(read_rows(" 1  2 3\n4 5   6 \n", ""), ["1|2|3", "4|5|6"]);
}

#[test]
fn unclosed_quote_is_an_error() {
    for text in ["x,y\nA,\"B\nB,A\n", "x,y\nA,\"B\nB,A\nC,\"D\"\n"] {
        assert_error(read_table(text, ""), "line 2: a quote opens here");
    }
}

#[test]
fn rows_have_their_first_lines() {
    let table = open_table("x,y\r\n\r\n1,\"two\r\nlines\"\r\n2, \"a\rb\"\r\n3,c", "").unwrap();
    assert_eq!(table.sample_rows().iter().map(|row| row.line).collect_vec(), [3, 5, 7]);
    assert!(!table.is_integer_column(0));
}

#[test]
fn long_table_keeps_its_order_and_its_last_error() {
    let rows = (0..30_000).map(|index| format!("{index},x")).collect_vec();
    let text = rows.join("\n");
    assert_eq!(read_rows(&text, ""), rows.iter().map(|row| row.replace(',', "|")).collect_vec());
    assert_error(read_table(text + "\n1,\"x", ""), "line 30001: a quote opens here");
}

#[test]
fn column_limit_is_enforced() {
    let write_row = |cell_count: usize| "1,".repeat(cell_count - 1) + "1";
    assert_eq!(open_table(write_row(1 << 20), "").unwrap().column_count(), 1 << 20);
    assert_error(read_table(write_row((1 << 20) + 1), ""), "line 1: this row exceeds the limit of 1048576 columns");
}

proptest! {
    #![proptest_config(configure_cases(300))]

    #[test]
    fn written_cells_are_read_back(
        cells in vec(vec("[a\",;\t\né ]{0,6}", 3), 1..8),
        separator in select(&b",;\t"[..]),
        quote_style in select(&[csv::QuoteStyle::Always, csv::QuoteStyle::Necessary][..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).quote_style(quote_style).from_writer(vec![]);
        writer.write_record(["w", "x", "y", "z"]).unwrap();
        for row in &cells {
            writer.write_record(["é"].into_iter().chain(row.iter().map(String::as_str))).unwrap();
        }
        let expected = cells.iter().map(|row| format!("é|{}", row.iter().map(|cell| cell.trim()).join("|")));
        prop_assert_eq!(&read_rows(writer.into_inner().unwrap(), "")[1..], expected.collect_vec());
    }
}

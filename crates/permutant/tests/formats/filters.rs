//! The `--where` option.

use permutant::io::TableOptions;
use serde_json::json;

use crate::{assert_error, open_table, read_ballots, read_rows, read_table};

const LOG: &str = "id,language,year,rated\n1,en,2025.0,True\n2,de,2026,true\n3,EN,2026,false\n4,,2026,true\n";

#[test]
fn conditions_select_rows() {
    for (arguments, expected) in [
        ("--where language=en", "13"),
        ("--where Language==de", "2"),
        ("--where language!=en", "24"),
        ("--where language=", "4"),
        ("--where language=en --where 2='de'", "123"),
        ("--where language!=en --where language!=de", "4"),
        ("--where year=2026 --where rated=TRUE", "24"),
        ("--where year=2025", "1"),
    ] {
        let ids: String = read_rows(LOG, arguments)[1..].iter().map(|row| &row[..1]).collect();
        assert_eq!(ids, expected, "{arguments}");
    }
    assert_eq!(read_rows("id,version\n1,3.1\n2,3.10", "--where version=3.1")[1..], ["1|3.1"]);
}

#[test]
fn dropped_rows_are_counted_past_the_sample() {
    assert_eq!(read_table(LOG, "--where language=de").unwrap().notes, "`--where` dropped 3 of 4 rows.");
    let log = format!("winner,loser,split\n{}{}", "A,B,train\n".repeat(2500), "B,A,test\n".repeat(1200));
    let mut table = open_table(&log, "--where split=test").unwrap();
    table.apply_filters().unwrap();
    assert_eq!(table.sample_rows().len(), 1000);
    assert_eq!(table.filter_columns(), [2]);
    assert_eq!(read_table(&log, "--where split=test").unwrap().notes, "`--where` dropped 2500 of 3700 rows.");
    assert_eq!(read_ballots(&log, "--where split=test").unwrap(), "1200 B>A");
}

#[test]
fn invalid_conditions_are_errors() {
    assert_error(read_table(LOG, "--where language=fr"), r#""language" has "en", "de", "EN", """#);
    assert_error(read_table(LOG, "--where tongue=en"), "`--where` names \"tongue\"");
    assert_error(read_table(LOG, "--where year>=2026"), "expected COLUMN=VALUE");
    assert_error(read_table(LOG, "--where language"), "expected COLUMN=VALUE");
}

#[test]
fn serialized_option_is_a_string_or_a_list() {
    for value in [json!("a=b"), json!(["a=b"])] {
        let options: TableOptions = serde_json::from_value(json!({ "where": value })).unwrap();
        assert_eq!(options.filters, ["a=b"]);
    }
}

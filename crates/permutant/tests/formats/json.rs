//! JSON tables.

use crate::{assert_error, open_table, read_ballots, read_rows, read_table};

#[test]
fn framings_are_equivalent() {
    let records = [r#"{"a": "x", "b": 1}"#, r#"{"b": 2, "a": "y"}"#];
    let array = format!("[\n{}\n]", records.join(",\n"));
    for text in [
        records.join("\n"),
        format!("\u{feff}{array}"),
        format!("```json\n{array}\n```"),
        format!(r#"{{"version": NaN, "models": ["x", "y"], "rows": {array}}}"#),
        format!(r#"{{"data": {{"page": 1, "rows": {array}}}}}"#),
    ] {
        assert_eq!(read_rows(&text, ""), ["a|b", "x|1", "y|2"], "{text}");
    }
    assert_eq!(read_rows(records[0], ""), ["a|b", "x|1"]);
    assert_eq!(read_ballots(r#"{"ballots": [["A", "B"], ["A", ["B"]]]}"#, "").unwrap(), "2 A>B");
}

#[test]
fn ambiguous_wrapper_requires_the_option() {
    let text = r#"{"models": [{"name": "x"}], "battles": [{"a": "x", "b": "y"}]}"#;
    assert_error(read_table(text, ""), r#""models", "battles" all hold rows; select one with `--sheet`"#);
    let table = read_table(text, "--sheet battles").unwrap();
    assert_eq!(table.rows, ["a|b", "x|y"]);
    assert_eq!(table.notes, r#"Read the JSON array "battles". Ignored beside it: "models"."#);
    assert_error(read_table(r#"{"orders": [["A", "B"]], "counts": [7]}"#, ""), "may describe one table");
    assert_error(read_table(r#"{"winner": {"0": "A"}, "loser": {"0": "B"}}"#, ""), "one object");
    assert_error(read_table(r#"{"winner": ["A"], "loser": ["B"]}"#, ""), "one object");
}

#[test]
fn nested_fields_are_columns() {
    let text = r#"{"id": 1, "meta": null, "order": ["A", ["B", "C"]], "chat": [{"text": "a"}]}
                  {"id": 2, "meta": {"language": "en", "user": {"id": 7}}, "order": []}"#;
    let expected = ["id|meta.language|meta.user.id|order|chat", r#"1|||A>B=C|[{"text": "a"}]"#, "2|en|7||"];
    assert_eq!(read_rows(text, ""), expected);
    assert_eq!(read_rows(text, "--where meta.user.id=7")[1..], expected[2..]);
    let with_map: String = (0..1100).map(|index| format!(r#"{{"a": 1, "map": {{"k{index}": 0}}}}"#)).collect();
    assert_eq!(read_rows(with_map, "")[..2], ["a|map", r#"1|{"k0": 0}"#]);
}

#[test]
fn late_key_is_a_column() {
    let text = r#"{"winner": "A", "loser": "B"}"#.repeat(20_000) + r#"{"winner": "A", "loser": "B", "tie": true}"#;
    assert_eq!(read_ballots(text, "").unwrap(), "1 A=B; 20000 A>B");
}

#[test]
fn numbers_keep_their_types() {
    let text = r#"{"id": 7, "code": 1, "score": 1.234, "size": "1,5"}
                  {"id": null, "code": "007", "score": -Infinity, "size": "2,5"}
                  {"id": -8, "code": 3, "score": NaN, "size": "NaN Infinity"}"#;
    let table = open_table(text, "").unwrap();
    let [first, second, third] = table.sample_rows() else { panic!("expected three rows") };
    assert_eq!([first.parse_number(2), first.parse_number(3)], [Ok(1.234), Ok(1.5)]);
    assert_eq!(second.parse_number(2), Ok(f64::NEG_INFINITY));
    assert_eq!([&third[2], &third[3]], ["", "NaN Infinity"]);
    assert_eq!([0, 1, 2, 3].map(|column| table.is_integer_column(column)), [true, false, false, false]);
}

#[test]
fn empty_records_are_counted() {
    assert_eq!(read_table(r#"[{"a": 1}, {}, {"a": null}]"#, "").unwrap().notes, "Skipped 2 empty rows.");
}

#[test]
fn invalid_json_is_an_error_with_its_line() {
    for (text, expected) in [
        ("[\n{\"a\": 1},\n{\"a\":}]", "line 3: invalid JSON"),
        ("{\"rows\": [\n{\"a\": 1},\n{\"a\": 1, \"a\": 2}]}", "line 3: the key \"a\" has two values"),
        ("[{\"a\": 1}", "truncated"),
        ("{\"a\": 1}\n{\"a\": Nope}", "line 2: invalid JSON"),
        ("{\"a\": 1}\n[1]", "line 2: the rows must be all JSON objects or all lists"),
    ] {
        assert_error(read_table(text, ""), expected);
    }
}

#[test]
fn limits_are_enforced() {
    let nest = |depth| format!("[{}1{}]", r#"{"a":"#.repeat(depth), "}".repeat(depth));
    assert_eq!(read_rows(nest(64), "")[1], "1");
    assert_error(read_table(nest(65), ""), "limit of 64 levels");
    let keys: String = (0..100_001).map(|index| format!("{{\"k{index}\":1}}")).collect();
    assert_error(read_table(keys, ""), "limit of 100000 distinct keys");
    assert_error(read_table(format!("[[{}1]]", "1,".repeat(1 << 20)), ""), "limit of 1048576 columns");
}

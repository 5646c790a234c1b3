//! xlsx, ods and xls.

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::containers::write_zip;
use crate::{assert_error, configure_cases, open_table, read_rows, read_table};

/// The `sheetData` of rows with `|` between cells. `=F:V` is a formula with the value V, `@N` is a date, and a row
/// that starts with `~` is hidden.
fn write_sheet_data(rows: &[&str]) -> String {
    let write_cell = |cell: &str| match (cell.split_once(':'), cell.strip_prefix('@')) {
        _ if cell.is_empty() => "<c/>".into(),
        (Some((formula, value)), _) => format!("<c><f>{}</f><v>{value}</v></c>", &formula[1..]),
        (_, Some(serial)) => format!(r#"<c s="1"><v>{serial}</v></c>"#),
        _ if cell.parse::<f64>().is_ok() => format!("<c><v>{cell}</v></c>"),
        _ => format!(r#"<c t="inlineStr"><is><t>{cell}</t></is></c>"#),
    };
    let write_row = |row: &&str| {
        let cells = row.trim_start_matches('~').split('|').map(write_cell).join("");
        format!(r#"<row hidden="{}">{cells}</row>"#, u8::from(row.starts_with('~')))
    };
    format!("<sheetData>{}</sheetData>", rows.iter().map(write_row).join(""))
}

/// A workbook with sheets named `S0`, `S1` and so on, and `settings` after its list of sheets.
fn write_xlsx(sheets: &[String], settings: &str) -> Vec<u8> {
    const NAMESPACE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let indexes = || 0..sheets.len();
    let entries = indexes().map(|index| format!(r#"<sheet name="S{index}" r:id="r{index}"/>"#)).join("");
    let link = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{NAMESPACE}/{kind}" Target="{target}"/>"#)
    };
    let links = indexes().map(|index| link(&format!("r{index}"), "worksheet", &format!("worksheets/{index}.xml")));
    let styles = r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>"#;
    let mut members: Vec<(String, String)> = [
        ("[Content_Types].xml", "<Types/>".into()),
        ("_rels/.rels", format!("<Relationships>{}</Relationships>", link("r", "officeDocument", "xl/workbook.xml"))),
        (
            "xl/workbook.xml",
            format!(r#"<workbook xmlns:r="{NAMESPACE}"><sheets>{entries}</sheets>{settings}</workbook>"#),
        ),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{}</Relationships>", links.format(""))),
        ("xl/styles.xml", styles.into()),
    ]
    .map(|(path, xml)| (path.into(), xml))
    .into();
    members.extend(
        indexes()
            .map(|index| (format!("xl/worksheets/{index}.xml"), format!("<worksheet>{}</worksheet>", sheets[index]))),
    );
    write_zip(&members.iter().map(|(path, xml)| (path.as_str(), xml.as_bytes())).collect_vec())
}

fn write_ods(rows: &str) -> Vec<u8> {
    let table = format!(r#"<table:table table:name="Votes">{rows}</table:table>"#);
    let content = format!("<office:document-content><office:body>{table}</office:body></office:document-content>");
    write_zip(&[
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", content.as_bytes()),
    ])
}

fn write_ods_cell(text: &str, attributes: &str) -> String {
    format!(r#"<table:table-cell office:value-type="string" {attributes}><text:p>{text}</text:p></table:table-cell>"#)
}

#[test]
fn typed_cells_are_not_parsed_as_text() {
    let rows = ["id|size|score|date", "7|1,5|5.455|@46024", "8|2,5|2|@46024.5"];
    let workbook = write_xlsx(&[write_sheet_data(&rows)], "");
    assert_eq!(read_rows(&workbook, "")[1..], ["7|1,5|5.455|2026-01-02", "8|2,5|2|2026-01-02T12:00:00"]);
    let table = open_table(&workbook, "").unwrap();
    assert_eq!([1, 2].map(|column| table.sample_rows()[0].parse_number(column)), [Ok(1.5), Ok(5.455)]);
    assert_eq!([0, 1, 2].map(|column| table.is_integer_column(column)), [true, false, false]);
}

#[test]
fn uncomputed_formula_is_an_error() {
    let write =
        |formula: &str, settings| write_xlsx(&[write_sheet_data(&["a|b", "1|2", &format!("3|{formula}")])], settings);
    let recalculation = r#"<calcPr fullCalcOnLoad="1"/>"#;
    assert_eq!(read_rows(write("=A3+1:4", recalculation), "")[2], "3|4");
    assert_eq!(read_rows(write("=A3-3:0", ""), "")[2], "3|0");
    for workbook in [write("=A3+1:", ""), write("=A3+1:0", recalculation)] {
        assert_error(read_table(workbook, ""), "line 3: the formula in column 2 has no computed value");
    }
    let row = format!(
        r#"<table:table-row>{}<table:table-cell table:formula="of:=1"/></table:table-row>"#,
        write_ods_cell("a", "")
    );
    assert_error(read_table(write_ods(&row), ""), "line 1: the formula in column 2");
}

#[test]
fn merged_ranges_are_filled() {
    let data = write_sheet_data(&["Poll", "", "group|A|B|C", "x|1||3", "|3|2|1", "y|2|1|3"]);
    let ranges = ["A4:A5", "A1:D2", "B4:C4"].map(|range| format!(r#"<mergeCell ref="{range}"/>"#)).join("");
    let table = read_table(write_xlsx(&[format!("{data}<mergeCells>{ranges}</mergeCells>")], ""), "").unwrap();
    assert_eq!(table.rows, ["group|A|B|C", "x|1|1|3", "x|3|2|1", "y|2|1|3"]);
    assert!(table.notes.contains("Filled 2 cells"), "{}", table.notes);
}

#[test]
fn hidden_cells_are_included_and_counted() {
    let data = write_sheet_data(&["a|b", "~1|2", "3|4", "~"]);
    let sheet = format!(r#"<cols><col min="2" max="16384" hidden="1"/></cols>{data}"#);
    let table = read_table(write_xlsx(&[sheet], ""), "").unwrap();
    assert_eq!(table.rows, ["a|b", "1|2", "3|4"]);
    assert!(table.notes.contains("1 hidden row;") && table.notes.contains("1 hidden column;"), "{}", table.notes);
}

#[test]
fn sheet_is_unique_or_selected() {
    let table = write_sheet_data(&["a|b", "1|2", "3|4"]);
    let with_notes = read_table(write_xlsx(&[write_sheet_data(&["Read me", "=1+1:"]), table.clone()], ""), "").unwrap();
    assert_eq!(with_notes.notes, r#"Read the sheet "S1", and skipped "S0"."#);
    let two_tables = write_xlsx(&[table, write_sheet_data(&["c|d", "5|6"])], "");
    assert_error(read_table(&two_tables, ""), r#""S0", "S1" all hold data"#);
    assert_error(read_table(&two_tables, "--sheet S2"), r#"the sheets are "S0", "S1""#);
    assert_eq!(read_rows(write_zip(&[("book.xlsx", &two_tables)]), "--sheet s1"), ["c|d", "5|6"]);
}

#[test]
fn ods_is_read() {
    let write_row =
        |attributes, cells: [String; 2]| format!("<table:table-row {attributes}>{}</table:table-row>", cells.join(""));
    let number = r#"<table:table-cell office:value-type="float" office:value="1.234"/>"#;
    let rows = [
        write_row("", ["voter", "score"].map(|name| write_ods_cell(name, ""))),
        write_row("", [write_ods_cell("Ann", r#"table:number-rows-spanned="3""#), number.into()]),
        write_row(
            r#"table:number-rows-repeated="2" table:visibility="filter""#,
            ["<table:covered-table-cell/>".into(), write_ods_cell("2,5", "")],
        ),
    ];
    let table = read_table(write_ods(&rows.join("")), "").unwrap();
    assert_eq!(table.rows, ["voter|score", "Ann|1.234", "Ann|2,5", "Ann|2,5"]);
    assert!(table.notes.contains("2 hidden rows"), "{}", table.notes);
    let cells = [write_ods_cell("a", r#"table:number-columns-repeated="16000""#), String::new()];
    let excessive = write_row(r#"table:number-rows-repeated="5000""#, cells);
    assert_error(read_table(write_ods(&excessive), ""), "limit of 20000000 cells");
}

#[test]
fn xls_is_read() {
    let expected = ["voter|item|score|date", "Ann|Café|1.234|2026-01-01", "Ann|Tea|2|2026-01-02"];
    assert_eq!(read_rows(include_bytes!("fixtures/scores.xls"), ""), expected);
}

proptest! {
    #![proptest_config(configure_cases(300))]

    #[test]
    fn corrupt_input_gives_rows_or_an_error(bytes in vec(any::<u8>(), 0..200), position in 0.0..0.99) {
        let mut workbook = write_xlsx(&[write_sheet_data(&["a|b", "1|2"])], "");
        let start = (position * workbook.len() as f64) as usize;
        workbook.splice(start..start + bytes.len() / 50, bytes.iter().copied().take(bytes.len() / 50));
        for error in [bytes, workbook].into_iter().filter_map(|file| read_table(file, "").err()) {
            prop_assert!(error.to_string().starts_with("input"), "{}", error);
        }
    }
}

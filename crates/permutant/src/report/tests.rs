//! Sections in every output format, on a result that has one of each visibility.

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;

use super::*;
use crate::sampler::Diagnostics;
use crate::{Result, Run};

const HOSTILE_NAME: &str = "=<b>\x1b";

struct MockAnswer {
    group: Option<&'static str>,
    diagnostics: Diagnostics,
    /// The name of the main table's last column.
    column_name: &'static str,
}

impl MockAnswer {
    fn new(group: Option<&'static str>, column_name: &'static str) -> Self {
        Self { group, diagnostics: Diagnostics::default(), column_name }
    }
}

fn build_history_chart(_: usize) -> Vec<Figure> {
    let points = (0..=1000).map(|day| (10_957.0 + f64::from(day), 990.0 + f64::from(day) / 10.0)).collect();
    let series = vec![Series { label: HOSTILE_NAME.into(), points }];
    vec![Figure::LineChart(LineChart { title: "".into(), caption: "".into(), is_calendar: true, series })]
}

impl Answer for MockAnswer {
    fn metadata(&self) -> ResultMetadata<'_> {
        let Self { group, diagnostics, .. } = self;
        ResultMetadata {
            kind: AnswerKind::Ranking,
            group: *group,
            read: None,
            notes: &[],
            diagnostics,
            error: 0.0,
            traces: &[],
        }
    }

    fn verdict(&self) -> String {
        "Verdict.".into()
    }

    fn main_section(&self) -> Section<'_> {
        Section::new("Main", "", || {
            ResultTable::new([
                ResultColumn::text("id", "ID", [Some("12".to_owned()), None]),
                ResultColumn::text("code", "Code", ["007", "8"].map(String::from)),
                ResultColumn::integer(self.column_name, self.column_name, [1 << 40, 2]),
            ])
        })
    }

    fn extra_sections(&self) -> Vec<Section<'_>> {
        let build_coefficients = || {
            let build_bound = |name, value: f64| ResultColumn::float(name, "", 1, [value]);
            ResultTable::new(ResultColumn::interval(0.95, build_bound("low", -1.0), build_bound("high", 2.0)))
        };
        let fail = || -> ResultTable { panic!("a table that is not displayed must not be built") };
        let mut sections = vec![
            Section::new("Coefficients", "Set `--level 0.9` to change it.", build_coefficients),
            Section::new("History", "Ratings drift.", fail).with_visibility(Visibility::Summary),
            Section::new("Spread", "", fail).with_visibility(Visibility::HtmlOnly).with_figures(build_history_chart),
            Section::new("Memberships", "", fail).with_visibility(Visibility::FileOnly),
        ];
        sections.iter_mut().zip(&Self::table_names()[1..]).for_each(|(section, name)| section.name = name);
        sections
    }

    fn table_names() -> Vec<&'static str> {
        vec![MAIN_TABLE, "coefficients", "history", "spread", "memberships"]
    }

    fn method_summary(&self) -> String {
        "Method.".into()
    }

    fn to_json(&self) -> String {
        "{}".into()
    }

    fn to_draws(&self, _: Option<usize>, _: &Run) -> Result<DrawTable> {
        Err(crate::Error::Interrupted)
    }
}

fn write_file(format: OutputFormat, table: Option<&str>, answers: &[MockAnswer]) -> Option<Vec<u8>> {
    let mut writer = OutputWriter::new(format, table, "title", answers.len(), vec![]);
    answers.iter().for_each(|answer| writer.add(answer).unwrap());
    writer.finish().unwrap()
}

fn write_text_file(format: OutputFormat, table: Option<&str>, answers: &[MockAnswer]) -> String {
    String::from_utf8(write_file(format, table, answers).unwrap()).unwrap()
}

#[test]
fn text_has_the_visible_sections_in_the_front_ends_syntax() {
    let options = TextOptions {
        max_rows: 1,
        max_width: None,
        render_option: |option| format!("{}={}", option.name, option.value.unwrap()),
        format_export_hint: |name| format!("Export {name}."),
    };
    let blocks = format_text(&MockAnswer::new(None, "n"), &options);
    let lines: Vec<_> = blocks.into_iter().map(|block| block.text).collect();
    let expected = "\
Verdict.

ID  Code              n
12  007   1099511627776
… and 1 more row
Export main.

Coefficients
Set level=0.9 to change it.

95% interval
 -1.0 to 2.0

History
Ratings drift.
Export history.

Method.";
    assert_eq!(lines.join("\n"), expected);
}

#[test]
fn html_has_the_visible_sections_and_escapes_their_labels() {
    let page = write_text_file(OutputFormat::Html, None, &[MockAnswer::new(None, HOSTILE_NAME)]);
    for expected in
        ["Set --level 0.9 to", "-1.0 to 2.0", "--output history=FILE.csv", "2000-01-01", "2002-09-27", ">1100<"]
    {
        assert!(page.contains(expected), "{expected}");
    }
    assert!(!page.contains("Memberships") && !page.contains("=<b>") && !page.contains('\x1b'));
    let points = page.split_once("<polyline points=\"").unwrap().1.split_once('"').unwrap().0;
    assert!(points.starts_with("0,") && points.contains(" 800,") && points.split(' ').count() < 200, "{points}");
}

#[test]
fn groups_with_different_columns_share_one_header() {
    let answers = [MockAnswer::new(Some("a"), "n"), MockAnswer::new(Some("b"), "=m")];
    let expected = "\
group,id,code,n,'=m
a,12,007,1099511627776,
a,,8,2,
b,12,007,,1099511627776
b,,8,,2
";
    assert_eq!(write_text_file(OutputFormat::Csv, None, &answers), expected);
    assert_eq!(write_text_file(OutputFormat::Csv, Some("coefficients"), &answers), "group,low,high\na,-1,2\nb,-1,2\n");
    assert_eq!(write_file(OutputFormat::Csv, Some("predictions"), &answers), None);
}

#[cfg(feature = "io")]
#[test]
fn parquet_keeps_integers_and_integer_ids() {
    let file = bytes::Bytes::from(write_file(OutputFormat::Parquet, None, &[MockAnswer::new(None, "n")]).unwrap());
    let batch =
        parquet::arrow::arrow_reader::ParquetRecordBatchReader::try_new(file, 8).unwrap().next().unwrap().unwrap();
    let read_integers = |name: &str| batch[name].as_primitive::<Int64Type>().iter().collect::<Vec<_>>();
    assert_eq!(read_integers("id"), [Some(12), None]);
    assert_eq!(read_integers("n"), [Some(1 << 40), Some(2)]);
    assert_eq!(batch["code"].as_string::<i32>().value(0), "007");
}

//! Every layout round-trips, and no text makes a reader panic.

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};

use crate::{configure_cases, format_ballots, format_counts, read_dataset, read_groups};

const NAMES: [&str; 6] = ["Crêpes", "Fish, chips", "Dal", "The \"Rösti\"", "No. 5", "O’Brien"];

/// Groups of tied items, best first.
type Order = Vec<Vec<usize>>;
type Rows = Vec<Vec<String>>;

/// Orders of some of the items, with ties if `has_ties`.
fn generate_orders(has_ties: bool) -> impl Strategy<Value = Vec<Order>> {
    let items = subsequence((0..NAMES.len()).collect_vec(), 1..=NAMES.len()).prop_shuffle();
    let order = (items, vec(0..3, NAMES.len())).prop_map(move |(items, gaps)| {
        items.chunk_by(|&item, _| has_ties && gaps[item] == 0).map(<[usize]>::to_vec).collect()
    });
    vec(order, 1..12)
}

/// An order with each item written by `item`, and with these separators within and between groups.
fn format_order(order: &Order, item: impl Fn(usize) -> String, [tie_separator, rank_separator]: [&str; 2]) -> String {
    order.iter().map(|tied| tied.iter().map(|&index| item(index)).sorted().join(tie_separator)).join(rank_separator)
}

fn get_name(item: usize) -> String {
    NAMES[item].into()
}

fn format_expected(orders: &[Order]) -> String {
    format_counts(orders.iter().map(|order| (format_order(order, get_name, ["=", ">"]), 1.0)))
}

/// Each listed item with its rank.
fn list_ranks(order: &Order) -> impl Iterator<Item = (usize, usize)> {
    order.iter().zip(1..).flat_map(|(tied, rank)| tied.iter().map(move |&item| (item, rank)))
}

/// A way to save a text.
#[derive(Debug, Clone)]
struct FileStyle {
    separator: u8,
    quote_all: bool,
    line_end: &'static str,
    encoding: &'static str,
}

fn generate_styles() -> impl Strategy<Value = FileStyle> {
    let encodings = select(&["UTF-8", "UTF-8 with BOM", "UTF-16", "Windows-1252"][..]);
    (select(&b",;\t"[..]), any::<bool>(), select(&["\n", "\r\n", "\r", "\n\n"][..]), encodings)
        .prop_map(|(separator, quote_all, line_end, encoding)| FileStyle { separator, quote_all, line_end, encoding })
}

impl FileStyle {
    fn encode_text(&self, text: &str) -> Vec<u8> {
        let text = text.replace('\n', self.line_end);
        match self.encoding {
            "UTF-8" => text.into(),
            "UTF-8 with BOM" => format!("\u{feff}{text}").into(),
            "UTF-16" => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => encoding_rs::WINDOWS_1252.encode(&text).0.into(),
        }
    }

    fn encode_csv(&self, rows: &Rows) -> Vec<u8> {
        let quoting = if self.quote_all { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary };
        let mut writer = csv::WriterBuilder::new().delimiter(self.separator).quote_style(quoting).from_writer(vec![]);
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        self.encode_text(str::from_utf8(&writer.into_inner().unwrap()).unwrap())
    }

    /// A table with a header, as CSV, as a JSON array and as JSON lines.
    fn encode_tables(&self, header: &[String], rows: impl Iterator<Item = Vec<String>>) -> [Vec<u8>; 3] {
        let rows = [header.to_vec()].into_iter().chain(rows).collect_vec();
        let records = rows[1..].iter().map(|row| header.iter().zip(row).map(|(key, cell)| (key, json!(cell))));
        let records = records.map(Value::from_iter).collect_vec();
        [
            self.encode_csv(&rows),
            self.encode_text(&format!("{:#}", json!(records))),
            self.encode_text(&records.iter().join("\n")),
        ]
    }
}

fn to_row(cells: impl IntoIterator<Item: ToString>) -> Vec<String> {
    cells.into_iter().map(|cell| cell.to_string()).collect()
}

#[track_caller]
fn assert_round_trip(files: impl IntoIterator<Item = Vec<u8>>, arguments: &str, orders: &[Order]) {
    for file in files {
        let profile = read_dataset(&file, &format!("--unranked below {arguments}")).profile;
        assert_eq!(format_ballots(&profile), format_expected(orders), "\n{}", String::from_utf8_lossy(&file));
    }
}

/// Tokens of every format, so that random texts get past detection.
const TOKENS: &[&str] = &[
    "\n", "\n", "\n", ",", ",", ",", ";", "\t", " ", ">", "=", ":", "\"", "{", "}", "[", "]", "/", "-", "#", "0", "1",
    "2", "3", "1,5", "1e999", "nan", "A", "B", "é", "tie", "1st", "2nd", "Q [A]", "Q [B]", "Q - ", "Total", "\r",
    "\u{feff}",
];
const PREFIXES: &[&str] = &[
    "",
    "# NUMBER ALTERNATIVES: 3\n",
    "2\n1,A\n2,B\n2,2,1\n",
    "3 1\n1 1 0\n",
    "1:A>B\n",
    "1 Q0 A 1 1 r\n",
    "A,B,C\n",
    "[[\"A\"],",
    "voter,item,rank\n",
    "a,b,winner,judge\n",
    "count,1st,2nd\n",
    "{\"A\":1,\"B\":",
    "ResponseId,Q,R\nResponse ID,Q - A\n",
    "sep=",
    "A:1,B:1,A:2,B:2\n",
    "a,b,wins,losses\n",
    ",A,B\nA,",
    "V1,Q_1,Q_2\nResponseID,",
    ",M,M\n,A(1),A(2)\nCvrNumber",
];
const ARGUMENTS: &[&str] = &[
    "",
    "--unranked below",
    "--by 1",
    "--columns 2..3",
    "--judges all",
    "--scores high --items all",
    "--voter 1",
    "--scores low --judges 2 --by 1",
    "--format preflib",
    "--format blt",
    "--format abif",
    "--format trec",
    "--format ranks",
    "--format orders --unranked unseen",
    "--format long",
    "--format pairs",
    "--format wins",
    "--depth 1",
    "--format pairs --time 3 --columns 1,2",
    "--covariates 3:4 --neutral 4",
    "--voter 1,2",
];

proptest! {
    #![proptest_config(configure_cases(100))]

    #[test]
    fn lists_round_trip(mut orders in generate_orders(true), style in generate_styles()) {
        orders.insert(0, (0..NAMES.len()).map(|item| vec![item]).collect());
        let typed = orders.iter().map(|order| format_order(order, get_name, [" = ", " > "])).join("\n");
        let lists = orders.iter().map(|order| order.iter().map(|tied| to_row(tied.iter().map(|&item| NAMES[item]))).collect_vec());
        assert_round_trip([style.encode_text(&typed)], "", &orders);
        assert_round_trip([style.encode_text(&json!(lists.collect_vec()).to_string())], "--format orders", &orders);
    }

    #[test]
    fn choice_tables_round_trip(orders in generate_orders(false), style in generate_styles()) {
        let header = to_row((1..=6).map(|position| format!("Choice {position}")));
        let rows = orders.iter().map(|order| to_row(order.iter().map(|tied| NAMES[tied[0]]).pad_using(6, |_| "")));
        assert_round_trip(style.encode_tables(&header, rows), "", &orders);
        let rows = orders.iter().zip(1..).map(|(order, id)| vec![id.to_string(), format_order(order, get_name, ["", ";"]) + ";"]);
        assert_round_trip(style.encode_tables(&to_row(["ID", "Ranking"]), rows), "", &orders);
    }

    #[test]
    fn grids_round_trip(orders in generate_orders(true), style in generate_styles()) {
        let cell = |order, item, show: fn(usize) -> String| list_ranks(order).find(|mark| mark.0 == item).map_or("NA".into(), |mark| show(mark.1));
        let header = to_row(NAMES.map(|name| format!("Lunch? [{name}]")));
        let rows = orders.iter().map(|order| to_row((0..6).map(|item| cell(order, item, |rank| rank.to_string()))));
        assert_round_trip(style.encode_tables(&header, rows), "--items all", &orders);

        let header = to_row(["Dish".into()].into_iter().chain((0..orders.len()).map(|judge| format!("J{judge}"))));
        let scores = |item| orders.iter().map(move |order| cell(order, item, |rank| format!("{},25", 12 - rank)));
        let rows = (0..6).map(|item| to_row([get_name(item)].into_iter().chain(scores(item))));
        assert_round_trip(style.encode_tables(&header, rows), "--scores high --judges all", &orders);
    }

    #[test]
    fn long_tables_round_trip(orders in generate_orders(true), style in generate_styles()) {
        let marks = orders.iter().enumerate().flat_map(|(voter, order)| list_ranks(order).map(move |mark| (mark, voter)));
        let rows = marks.sorted().map(|((item, rank), voter)| vec![voter.to_string(), get_name(item), rank.to_string()]);
        assert_round_trip(style.encode_tables(&to_row(["voter", "item", "rank"]), rows), "", &orders);
    }

    #[test]
    fn pair_logs_round_trip(battles in vec((0..6usize, 1..6usize, 0..3usize), 1..30), style in generate_styles()) {
        let battles = battles.into_iter().map(|(a, step, outcome)| (a, (a + step) % 6, outcome)).collect_vec();
        let order = |&(a, b, outcome): &(usize, usize, usize)| [vec![vec![a], vec![b]], vec![vec![b], vec![a]], vec![vec![a, b]]][outcome].clone();
        let rows = battles.iter().map(|&(a, b, outcome)| to_row([NAMES[a], NAMES[b], ["model_a", NAMES[b], "tie"][outcome]]));
        assert_round_trip(style.encode_tables(&to_row(["model_a", "model_b", "winner"]), rows), "", &battles.iter().map(order).collect_vec());
    }
}

proptest! {
    #![proptest_config(configure_cases(5000))]

    #[test]
    fn any_text_gives_ballots_or_a_message(
        prefix in select(PREFIXES), tokens in vec(select(TOKENS), 0..30), arguments in select(ARGUMENTS),
    ) {
        match read_groups(format!("{prefix}{}", tokens.concat()), arguments) {
            Ok(datasets) => prop_assert!(!datasets.is_empty() && datasets.iter().all(|dataset| dataset.profile.voter_count() > 0.0)),
            Err(error) => prop_assert!(error.to_string().starts_with("votes"), "{}", error),
        }
    }
}

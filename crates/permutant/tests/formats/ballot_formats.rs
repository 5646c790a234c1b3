//! PrefLib, BLT, ABIF and search runs.

use itertools::Itertools;
use permutant::io::{Source, read_rankings, write_preflib};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::subsequence;

use crate::{assert_error, configure_cases, format_counts, parse_options, read_ballots};

const POLL: &str = "2 A>B>C; 1 B>C>A; 1 C>A>B";
const BLT_NAMES: &str = "0\n\"A\"\n\"B\"\n\"C\"\n\"Title\"";

#[track_caller]
fn assert_ballots(expected: &str, texts: &[&str]) {
    for text in texts {
        assert_eq!(read_ballots(text, "").as_deref(), Ok(expected), "\n{text}");
    }
}

#[track_caller]
fn assert_errors(cases: &[(&str, &str)]) {
    cases.iter().for_each(|(text, expected)| assert_error(read_ballots(text, ""), expected));
}

fn detect_format(text: &str) -> Option<String> {
    let datasets = read_rankings(&[Source::bytes("input", text)], &parse_options("--unranked below"));
    datasets.ok().map(|datasets| datasets[0].read.format.clone())
}

#[test]
fn preflib_is_read() {
    let names = "# ALTERNATIVE NAME 1: A\n# ALTERNATIVE NAME 2: B\n# ALTERNATIVE NAME 3: C\n";
    assert_ballots(
        POLL,
        &[
            &format!("# NUMBER VOTERS: 4\n{names}2: 1,2,3\n1: 2, 3, 1\n1: 3,{{1}},2\n0: 3,2,1"),
            "3\n0,A \n1,B \n2,C \n4,4,4\n1,0,1,2,\n1,{},0,1,2\n1,1,2,1,0\n1,2,0,1",
        ],
    );
    assert_errors(&[
        (&format!("{names}1: 1,9"), "line 4: item 9"),
        (&format!("{names}-1: 1,2"), "line 4: invalid voter count \"-1\""),
        (&format!("{names}1: {{1,2"), "line 4: a brace"),
        (&format!("# NUMBER VOTERS: 3\n{names}2: 1,2"), "declares 3 voters"),
        (&format!("{names}1: {}", "1,".repeat(1 << 20)), "line 4: this row exceeds the limit"),
        ("# NUMBER ALTERNATIVES: 4000000000\n1: 1", "4000000000 items exceed the limit"),
    ]);
}

#[test]
fn blt_ballot_dialects_are_read() {
    let sections = [
        "3 1\n2 1 2 3 0\n1 2 - 3 1 0# late\n1 3 1 2 0\n",
        "3 1,\n2 1 2 3 0,\n1 2 3 1 0,,\n1 3 1 2 0,\n",
        "3 1 2 1 2 3 0 1 2 3\n1 0 1 3 1 2 0 ",
        "/* a /* nested */\ncomment */ 3 1\n[nick a b c] [tie c b a ]\n[droop meek]\n2 a b 3 0\n1 b c a 0\n1 c a b 0\n",
        "3 1\n(first one) 1 2 3 0\n(2) 1 2 3 0\n(3) 2 3 1 0\n(4) 3 1 2 0\n",
        "3 1\n(a) 1 1 2 3 0\n(b) 1 1 2 3 0\n(c) 1 2 3 1 0\n(d) 1 3 1 2 0\n",
        "3 1\n(a) 2 1 2 3 0\n(b) 1 2 3 1 0\n(c) 1 3 1 2 0\n",
        "3 1\n(a) 2 1 2 3 0\n1 2 3 1 0\n1 3 1 2 0\n",
    ];
    sections.iter().for_each(|section| assert_ballots(POLL, &[&format!("{section}{BLT_NAMES}")]));
    for withdrawal in ["-4", "[withdrawn 4]"] {
        assert_ballots(
            POLL,
            &[&format!("4 1\n{withdrawal}\n2 4 1 2 3 0\n1 2 3=4 1 0\n1 3 1 2 0\n0\nA\nB\nC\nD\nTitle")],
        );
    }
}

#[test]
fn blt_name_dialects_are_read() {
    let read_names = |names: &str| read_ballots(format!("3 1\n1 1 2 3 0\n0\n{names}"), "");
    for (names, expected) in [
        (r#""A" "B" "C" "Title" "Source""#, "1 A>B>C"),
        ("\"A\" \"B\"\n\"C #1\" # \"comment\"\n\"Title\"", "1 A>B>C #1"),
        ("# ALTERNATIVE NAME 1: A (x)\n# ALTERNATIVE NAME 2: B\n# ALTERNATIVE NAME 3: C\nWard", "1 A (x)>B>C"),
        ("A (x),\nO'B,\nC#,\nWard,", "1 A (x)>O'B>C#"),
        ("\"A\" \"x\"\n\"B\" \"y\"\n\"C\" \"z\"\n\"Ward\"", "1 A, x>B, y>C, z"),
        ("\"\"\"A\"\" \"\"x\"\"\"\n\"\"\"B\"\" \"\"y\"\"\"\n\"\"\"C\"\" \"\"z\"\" \"\nWard", "1 A, x>B, y>C, z"),
        ("\"A \"\"x\"\"\"\n\"B\"\n\"C\"\nWard", "1 A \"x\">B>C"),
    ] {
        assert_eq!(read_names(names).as_deref(), Ok(expected), "{names}");
    }
    assert_error(read_names("\"A\" \"x\"\n\"B\"\n\"C\"\n\"Ward\""), "two candidates, or one with a party");
    assert_error(read_names("\"A\"\n\"B\""), "found 2 names for 3 candidates");
}

#[test]
fn invalid_blt_is_an_error() {
    assert_errors(&[
        ("2 1\n1 1 3 0\n0\nA\nB", "line 2: invalid candidate \"3\""),
        ("2 1\n1 1 2 0\n", "truncated"),
        (&format!("3 1\n1 1 2\n1 3 2 0\n{BLT_NAMES}"), "line 2: this ballot does not end with 0"),
        (&format!("3 1\n[seats 2]\n1 1 0\n{BLT_NAMES}"), "line 2: unknown option"),
        (&format!("3 1\n(a) 1 2 3 0\n(b) 1 3 2 0\n{BLT_NAMES}"), "a weight or the first choice"),
    ]);
}

#[test]
fn abif_delimiters_give_the_order() {
    assert_ballots(
        POLL,
        &[
            "{\"title\": \"Poll\"}\n=a:[A]\n=b:[B]\n2:a>b>C # most\n1: a, b/5, [C]/3\n1:\"C\"/9>a/2>b/-1",
            "2: A/5 > B/0 > C/0\n1: B > C/1 > A\n1: C/1 > A/2 > B/3",
        ],
    );
    let notes = read_rankings(&[Source::bytes("input", "{ballotcount: 9}\n2: A/1 > B/2")], &parse_options(""));
    let notes = notes.unwrap()[0].notes.join(" ");
    assert!(notes.contains("declares 9 ballots") && notes.contains("scores on 2 ballots contradict"), "{notes}");
    assert_errors(&[
        ("1: A > [B", "line 1: the name \"[B\""),
        ("1: Fish, chips > Tea", "commas give no order"),
        ("=a:[A]\n=a:[B]\n1: a", "two names"),
    ]);
}

#[test]
fn search_runs_are_read() {
    let concatenated = "1 Q0 C 1 1 r\n1 Q0 B 2 2 r\n1 Q0 A 3 3 r\n1 Q0 A 0 9 s\n1 Q0 B 0 8 s\n1 Q0 C 0 -1 s\n\
                        1\tQ0\tB\t1\t3\tt\n1 Q0 C 2 2 t\n1 Q0 A 3 1 t\n1 Q0 C 1 3 u\n1 Q0 A 2 2 u\n1 Q0 B 3 1e-3 u";
    assert_ballots(POLL, &[concatenated]);
    assert_ballots("1 A>B; 1 C>D", &["1 Q0 A 1 2 r\n1 Q0 B 2 1 r\n1 Q0 C 1 2 s\n1 Q0 D 2 1 s"]);
    assert_ballots(
        "1 A>B>C / 1 D",
        &[
            "# run\n1 Q0 A 1 3 r extra\n1 Q0 B 2 2 r more fields\n1 Q0 C 3 1 r\n2 Q0 D 1 1 r",
            "1 Q0 A 0 3 r-0\n1 Q0 B 0 2 r-1\n1 Q0 C 0 1 r-2\n2 Q0 D 0 1 r-3",
            "1 0 A 1 3 dense\n1 0 B 2 2 sparse\n1 0 C 3 1 dense\n2 0 D 1 1 dense",
            "1 iter A 1 3 r\n1 iter B 2 2 r\n1 iter C 3 1 r\n2 iter D 1 1 r",
            r#"{"1": {"C": 0.5, "A": 2.5, "B": 1}, "2": {"D": 1}}"#,
        ],
    );
    assert_errors(&[
        ("1 Q0 A 1 2 r\n1 Q0 B 2 x r", "line 2: invalid score \"x\""),
        ("1 Q0 A 1 2 r\n1 Q0 A 2 1 r", "line 2: this run retrieves the document twice"),
    ]);
}

#[test]
fn run_is_named_by_its_file_or_its_tag() {
    let sources = [
        Source::bytes("bm25.trec", "1 Q0 A 1 2 default\n2 Q0 B 1 2 default"),
        Source::bytes("dense.trec", "1 Q0 B 1 2 default"),
        Source::bytes("joined.trec", "1 Q0 A 1 2 r\n1 Q0 A 1 2 s\n2 Q0 B 1 2 s"),
    ];
    let datasets = read_rankings(&sources, &parse_options("")).unwrap();
    assert_eq!(datasets[0].records.voters[0].labels, ["bm25.trec", "dense.trec", "r", "s"]);
    assert_eq!(datasets[1].records.voters[0].labels, ["bm25.trec", "s"]);
}

#[test]
fn formats_require_positive_evidence() {
    for (text, format) in [
        ("9:15,2,1\n9:40,1,2", "preflib"),
        ("2 1\n1 0\n0 0", "blt"),
        (r#"{"Ann": {"A": 1, "B": 2}, "Bo": {"B": 1, "C": 2}}"#, "trec"),
        (r#"{"A": {"0": 1.5, "1": 2}, "B": {"0": 2, "1": 1}}"#, "trec"),
        ("Ann x Tea 1 2 Milk\nBo y Tea 2 1 Milk\nCy z Tea 3 1 Milk", "trec"),
    ] {
        assert_ne!(detect_format(text).as_deref(), Some(format), "{text}");
    }
    let numbered = "1: A > B\n2: B > A\n3: B > A";
    assert_errors(&[(numbered, "could label the lines"), ("7: 1,2\n8: 2,1\n9: 1,2", "`--format preflib`")]);
    assert_eq!(read_ballots(numbered, "--format abif").unwrap(), "1 A>B; 5 B>A");
}

const NAMES: [&str; 6] = ["Crêpes", "Fish, chips", "Dal", "The \"Rösti\"", "No. 5", "O’Brien"];

/// Groups of tied items, best first.
type Order = Vec<Vec<usize>>;

fn generate_orders() -> impl Strategy<Value = Vec<Order>> {
    let items = subsequence((0..NAMES.len()).collect_vec(), 1..=NAMES.len()).prop_shuffle();
    let order = (items, vec(0..3, NAMES.len()))
        .prop_map(|(items, gaps)| items.chunk_by(|&item, _| gaps[item] == 0).map(<[usize]>::to_vec).collect());
    vec(order, 1..12)
}

fn format_order(order: &Order, format_item: fn(usize) -> String, [tie, rank]: [&str; 2]) -> String {
    order.iter().map(|tied| tied.iter().map(|&item| format_item(item)).sorted().join(tie)).join(rank)
}

proptest! {
    #![proptest_config(configure_cases(100))]

    #[test]
    fn written_ballots_are_read_back(orders in generate_orders()) {
        let write_ballots = |prefix: &str, separators, suffix: &str| {
            let orders = orders.iter().map(|order| format_order(order, |item| (item + 1).to_string(), separators));
            orders.map(|order| format!("{prefix}{order}{suffix}\n")).join("")
        };
        let write_names = |write: fn(&str, usize) -> String| NAMES.iter().zip(1..).map(|(name, number)| write(name, number) + "\n").join("");
        let count = orders.len();
        let legacy_names = write_names(|name, number| format!("{number},{name}"));
        let legacy = format!("6\n{legacy_names}{count},{count},{count}\n{}", write_ballots("1,{", [",", "},{"], "}"));
        let blt_names = write_names(|name, _| format!("\"{name}\""));
        let blt = format!("6 1\n{}0\n{blt_names}\"Lunch\"", write_ballots("1 ", ["=", " "], " 0"));
        let abif = write_names(|name, number| format!("=c{number}:[{name}]")) + &write_ballots("1:c", ["=c", ">c"], "");
        let mut preflib = vec![];
        let datasets = read_rankings(&[Source::bytes("input", &blt)], &parse_options("")).unwrap();
        write_preflib(&datasets[0].profile, "Lunch", &mut preflib).unwrap();

        let expected = format_counts(orders.iter().map(|order| (format_order(order, |item| NAMES[item].into(), ["=", ">"]), 1.0)));
        for text in [legacy, blt, abif, String::from_utf8(preflib).unwrap()] {
            prop_assert_eq!(&read_ballots(&text, "--unranked below").unwrap(), &expected, "\n{}", text);
        }
    }
}

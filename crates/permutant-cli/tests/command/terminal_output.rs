//! Control characters, narrow terminals and pipes.

use std::process::Stdio;

use permutant::report::Answer;
use permutant::{Profile, Run, Unranked, rank};

use crate::{TestDirectory, assert_contains, parse_json_lines};

const NAMES: [&str; 5] = ["<script>", "=1+1", "red\x1b[31m", "ab\u{202e}cd", "csi\u{9b}2J"];

#[track_caller]
fn assert_no_controls(text: &str) {
    assert!(!text.contains(['\x1b', '\u{202e}', '\u{9b}']), "{text:?}");
}

#[test]
fn names_are_escaped_in_every_output() {
    let declared: String = (1..).zip(NAMES).map(|(n, name)| format!("# ALTERNATIVE NAME {n}: {name}\n")).collect();
    let ballots = format!("# NUMBER ALTERNATIVES: 5\n{declared}3: 1,2,3,4,5\n");
    let edges = NAMES.map(|name| format!("{name},{name},{name},1\n")).concat();
    let directory = TestDirectory::with_files(&[
        ("in.soc", &ballots),
        ("in.csv", &format!("g\u{202e},row,column,weight\n{edges}")),
    ]);
    for line in ["rank in.soc --phi 0.5 --decide ranking -o out.trec", "match in.csv --scale weight --by g\u{202e}"] {
        let stdout = directory.run_ok(&format!("{line} -o out.html -o out.csv -o out.json --draws draws.csv"));
        assert_contains(&stdout, r"red\u{1b}[31m");
        assert_no_controls(&stdout);
        for name in ["out.trec", "out.html", "out.csv", "out.json", "draws.csv"] {
            assert_no_controls(&directory.read(name));
        }
        assert!(
            directory.read("out.html").contains("&lt;script&gt;") && !directory.read("out.html").contains("<script")
        );
        for table in [directory.read("out.csv"), directory.read("draws.csv")] {
            assert!(table.contains("'=1+1") && !table.contains(",=") && !table.contains("\n="), "{table}");
        }
    }
    let json = parse_json_lines(&directory.run_ok("rank in.soc --phi 0.5 --json"));
    assert_eq!(json[0]["items"], serde_json::json!(NAMES));
}

#[test]
fn messages_are_escaped() {
    let directory = TestDirectory::with_files(&[("in.soc", "# NUMBER ALTERNATIVES: 2\n1: 1,x\u{202e}\x1b[2J\n")]);
    for line in ["rank in.soc", "rank no\x1b[2J\u{202e}file", "rank in.soc --model \u{202e}\x1b[2J"] {
        let outcome = directory.run(line);
        assert_eq!(outcome.status, 2);
        assert_contains(&outcome.stderr, r"\u{202e}");
        assert_no_controls(&outcome.stderr);
    }
}

#[test]
fn a_table_fits_a_narrow_terminal_and_aligns_wide_characters() {
    let items = ["東京タワー", "A name much too long for a narrow terminal", "é"].map(String::from).to_vec();
    let profile = Profile::from_orders(items, [(1.0, vec![0, 1, 2])], Unranked::Below).unwrap();
    let options = rank::RankOptions { phi: Some(0.5), ..Default::default() };
    let table = rank::Problem::new(profile, options).solve(&Run::default()).unwrap().main_section().build_table();
    let widths = |width| table.to_text(3, width).lines().map(console::measure_text_width).collect::<Vec<_>>();
    assert_eq!(widths(None), [80; 4]);
    for max_width in [30, 40, 50, 79] {
        assert!(widths(Some(max_width)).iter().all(|&width| width <= max_width.into()), "{max_width}");
        assert_contains(&table.to_text(3, Some(max_width)), "terminal");
    }
}

#[test]
fn a_closed_pipe_is_not_an_error_and_files_are_still_written() {
    let directory = TestDirectory::with_files(&[("in.txt", crate::DRINKS)]);
    for line in [
        "simulate --size 9 --voters 9 --phi 1",
        "rank in.txt --phi 1 -o out.csv",
        "rank in.txt --phi 1 --draws - --draw-count 9000",
        "completions zsh",
        "-h",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let outcome = crate::Outcome::from_command(directory.command(line).stdout(writer));
        assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""), "{line}");
    }
    assert_contains(&directory.read("out.csv"), "Coffee");
}

#[test]
fn ballots_can_be_piped_in() {
    let directory = TestDirectory::with_files(&[]);
    let mut source =
        directory.command("simulate --size 4 --voters 50 --phi 0.3").stdout(Stdio::piped()).spawn().unwrap();
    let outcome =
        crate::Outcome::from_command(directory.command("rank - --phi 0.3").stdin(source.stdout.take().unwrap()));
    assert!(source.wait().unwrap().success());
    assert_contains(&outcome.stdout, "Item 1 is the likeliest winner");
}

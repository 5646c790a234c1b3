//! Output files, and the protection of inputs.

use std::fs;

use crate::{DRINKS, Outcome, TestDirectory, WEIGHTS, assert_contains, parse_json_lines};

#[test]
fn every_output_format_contains_the_result() {
    let directory =
        TestDirectory::with_files(&[("in.txt", "Coffee > Green tea\nGreen tea > Coffee\nGreen tea > Coffee\n")]);
    let stdout = directory.run_ok("rank in.txt --phi 0.25 --json -o out.json -o out.CSV -o out.trec -o out.html");
    assert_eq!(directory.read("out.json"), stdout);
    assert_eq!(directory.read("out.trec"), "1 Q0 Green%20tea 1 2 permutant\n1 Q0 Coffee 2 1 permutant\n");
    let table = directory.read("out.CSV");
    let first = table.strip_prefix("place,item,p_first,mean_rank,rank_low,rank_high\n1,Green tea,").unwrap();
    assert!((first.split(',').next().unwrap().parse::<f64>().unwrap() - 0.8).abs() < 1e-6, "{table}");
    let page = directory.read("out.html");
    for part in ["Green tea is the likeliest winner", "Rank probabilities", "title=\"2 to 1\">67<", "from lists"] {
        assert_contains(&page, part);
    }
    assert!(["http:", "https:", "src=", "href=", "url(", "<script"].iter().all(|fetch| !page.contains(fetch)));
}

#[test]
fn the_report_of_a_sampled_run_plots_each_chain() {
    let directory = TestDirectory::with_files(&[("in.csv", WEIGHTS)]);
    let stdout = directory.run_ok("match in.csv --scale weight --method mcmc --json -o out.html");
    let page = directory.read("out.html");
    assert_eq!(parse_json_lines(&stdout)[0]["diagnostics"]["chains"], page.matches("<polyline").count());
    assert_contains(&page, "Pair probabilities");
}

#[test]
fn draws_follow_the_posterior() {
    let directory =
        TestDirectory::with_files(&[("in.txt", DRINKS), ("in.csv", WEIGHTS), ("one.csv", ",x\na,3\nb,1\n")]);
    for (line, header, [likely, other], probability) in [
        ("rank in.txt --phi 0.5", "Tea,Coffee", ["1,2", "2,1"], 0.8),
        ("match in.csv --scale weight", "a,b", ["x,y", "y,x"], 0.6),
        ("match one.csv --scale weight", "a,b", ["x,", ",x"], 0.75),
    ] {
        directory.run_ok(&format!("{line} --draws draws.csv --draw-count 5000"));
        let draws = directory.read("draws.csv");
        let count = |row| draws.lines().filter(|&line| line == row).count();
        assert_eq!((draws.lines().next(), count(likely) + count(other)), (Some(header), 5000));
        assert!((count(likely) as f64 / 5000.0 - probability).abs() < 0.03, "{line}");
    }
}

#[test]
fn groups_share_one_header() {
    let directory = TestDirectory::with_files(&[("in.csv", "frame,row,column,weight\n7,a,x,1\n8,b,y,1\n")]);
    directory.run_ok("match in.csv --scale weight --by frame -o out.csv --draws draws.csv --draw-count 2");
    let table = "group,row,partner,probability,runner_up,runner_up_probability\n7,a,x,1,,\n8,b,y,1,,\n";
    assert_eq!(directory.read("out.csv"), table);
    assert_eq!(directory.read("draws.csv"), "group,draw,row,partner\n7,1,a,x\n7,2,a,x\n8,1,b,y\n8,2,b,y\n");
}

#[test]
fn reports_stay_under_two_megabytes() {
    let name = "&".repeat(100);
    let edges = |group: fn(usize) -> usize| -> String {
        let lines = (0..8000).map(|row| format!("{},{name}{row},{name}{row},1\n", group(row)));
        lines.fold("frame,row,column,weight\n".to_owned(), |all, line| all + &line)
    };
    let directory = TestDirectory::with_files(&[("one.csv", &edges(|_| 0)), ("many.csv", &edges(|row| row))]);
    for (input, expected) in [("one.csv", "writes all 8,000 rows"), ("many.csv", "are omitted")] {
        directory.run_ok(&format!("match {input} --scale weight --by frame --json -o out.html"));
        let page = directory.read("out.html");
        assert!(page.len() < 2_000_000 && page.contains(expected), "{input}: {} bytes", page.len());
    }
}

#[test]
fn an_output_is_checked_before_the_input_is_read() {
    let directory = TestDirectory::with_files(&[]);
    fs::create_dir(directory.path("directory.csv")).unwrap();
    directory.assert_rejected("rank missing -o out.pdf", "must end in .html");
    directory.assert_rejected("rank missing -o nowhere/out.csv", "cannot write nowhere/out.csv");
    directory.assert_rejected("rank missing -o directory.csv", "not a regular file");
    directory.assert_rejected("rank missing --draws new/", "cannot write new/");
    directory.assert_rejected("rank missing -o out.csv --draws directory.csv/../out.csv", "two outputs");
    directory.assert_rejected("match missing -o out.trec", "a .trec output is a ranking");
    directory.assert_rejected("rank missing -o out.csv", "missing");
    assert_eq!(directory.list_files(), ["directory.csv"]);
}

#[test]
fn no_input_is_overwritten() {
    let directory = TestDirectory::with_files(&[("in.csv", DRINKS), ("other.csv", DRINKS)]);
    fs::hard_link(directory.path("in.csv"), directory.path("hard.csv")).unwrap();
    for line in [
        "rank in.csv -o in.csv",
        "rank other.csv in.csv -o ./in.csv",
        "rank in.csv --draws hard.csv",
        "rank other.csv --prior in.csv -o in.csv",
        "match --features other.csv in.csv --sharpness 1 -o in.csv",
    ] {
        directory.assert_rejected(line, "overwrite an input");
    }
    let redirected = Outcome::from_command(
        directory.command("rank - -o in.csv").stdin(fs::File::open(directory.path("in.csv")).unwrap()),
    );
    assert_contains(&redirected.stderr, "overwrite an input");
    assert_eq!(directory.read("in.csv"), DRINKS);
}

#[cfg(unix)]
#[test]
fn links_are_followed() {
    let directory = TestDirectory::with_files(&[("in.csv", DRINKS), ("old.csv", "old")]);
    std::os::unix::fs::symlink("in.csv", directory.path("input.csv")).unwrap();
    std::os::unix::fs::symlink("old.csv", directory.path("output.csv")).unwrap();
    directory.assert_rejected("rank in.csv -o input.csv", "overwrite an input");
    directory.assert_rejected("rank input.csv -o in.csv", "overwrite an input");
    directory.run_ok("rank in.csv --phi 0.5 -o output.csv");
    assert_contains(&directory.read("old.csv"), "1,Tea,");
}

#[test]
fn a_named_table_is_written_for_every_group() {
    let edges = "frame,row,column,weight\n7,a,x,3\n7,a,y,1\n8,b,y,1\n";
    let directory = TestDirectory::with_files(&[("in.csv", edges), ("in.txt", DRINKS)]);
    directory.run_ok("match in.csv --scale weight --by frame -o pairs=out.csv -o pairs=out.parquet");
    let table = directory.read("out.csv");
    let rows: Vec<_> = table.lines().map(|line| line.rsplit_once(',').unwrap()).collect();
    assert_eq!(rows.iter().map(|row| row.0).collect::<Vec<_>>(), ["group,row,column", "7,a,x", "7,a,y", "8,b,y"]);
    assert!((rows[1].1.parse::<f64>().unwrap() - 0.75).abs() < 1e-9, "{table}");
    assert!(fs::read(directory.path("out.parquet")).unwrap().starts_with(b"PAR1"));

    directory.run_ok("rank in.txt --phi 1 -o rank_probabilities=ranks.csv -o main=main.csv");
    let expected = "item,rank,probability\nTea,1,0.5\nTea,2,0.5\nCoffee,1,0.5\nCoffee,2,0.5\n";
    assert_eq!(directory.read("ranks.csv"), expected);
    assert!(directory.read("main.csv").starts_with("place,item,"));
}

#[test]
fn a_missing_table_is_an_error_and_an_unknown_prefix_is_a_file_name() {
    let directory = TestDirectory::with_files(&[("in.txt", DRINKS)]);
    directory.assert_rejected("rank in.txt -o rank_probabilities=out.html", "must end in .csv or .parquet");
    let outcome = directory.run("rank in.txt --order-only -o rank_probabilities=out.csv");
    assert_eq!(outcome.status, 2);
    assert_contains(&outcome.stderr, "no table rank_probabilities");

    let outcome = directory.run("rank in.txt --phi 0.5 -o phi=0.5.csv");
    assert_contains(&outcome.stderr, "phi is not a table (main, ");
    assert_eq!(directory.list_files(), ["in.txt", "phi=0.5.csv"]);
}

#[test]
fn draws_replace_the_result_on_standard_output() {
    let directory = TestDirectory::with_files(&[("in.txt", DRINKS)]);
    let stdout = directory.run_ok("rank in.txt --phi 0.5 --draws - --draw-count 20");
    assert_eq!(directory.list_files(), ["in.txt"]);
    directory.run_ok("rank in.txt --phi 0.5 --draws draws.csv --draw-count 20");
    assert_eq!(stdout, directory.read("draws.csv"));
    directory.assert_rejected("rank in.txt --draws - --json", "--draws - and --json");
}

//! The options and tables of `match`.

use crate::{TestDirectory, assert_contains, parse_json_lines};

const LINKS: &str = "unique_id_l,unique_id_r,match_weight,zip\n9,3,2.0,007\n7,3,1,\n8,4,-1,12\n";

#[test]
fn input_lines_come_back_with_probabilities_and_survive_parquet() {
    let directory = TestDirectory::with_files(&[("links.csv", LINKS), ("known.csv", "row,column\n9,\n")]);
    let flags = "--scale log2-odds --unmatched-row 0";
    directory.run_ok(&format!("match links.csv {flags} --known known.csv --output input=out.parquet"));
    directory.run_ok(&format!("match out.parquet {flags} --output input=out.csv"));
    let output = directory.read("out.csv");
    let lines: Vec<Vec<&str>> = output.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(lines[0][3..], ["zip", "probability", "posterior_probability"]);
    assert_eq!([lines[1][0], lines[1][3]], ["9", "007"]);
    for (line, expected) in lines[1..].iter().zip([[0.0, 4.0 / 7.0], [2.0 / 3.0, 2.0 / 7.0], [1.0 / 3.0; 2]]) {
        assert!(
            line[4..]
                .iter()
                .zip(expected)
                .all(|(cell, expected)| (cell.parse::<f64>().unwrap() - expected).abs() < 1e-9)
        );
    }
}

#[test]
fn the_fit_the_best_matchings_and_the_reviews_are_reported() {
    let directory = TestDirectory::with_files(&[("links.csv", LINKS)]);
    let line = "match links.csv --scale log2-odds --sizes 4,4 --best 9 --next 1";
    let result = &parse_json_lines(&directory.run_ok(&format!("{line} --json")))[0];
    assert!(result["fit"]["log2_offset"].as_f64().unwrap() > 0.0);
    let probabilities =
        result["best"].as_array().unwrap().iter().map(|matching| matching["probability"].as_f64().unwrap());
    assert!((probabilities.sum::<f64>() - 1.0).abs() < 1e-9);
    assert_eq!(result["next"][0]["candidates"].as_array().unwrap().len(), 2);
    directory.run_ok(&format!("{line} --output report.html"));
    for expected in ["log2_offset", "poorly determined", "Likeliest matchings", "Rows to review"] {
        assert_contains(&directory.read("report.html"), expected);
    }
}

#[test]
fn options_of_another_kind_of_input_are_rejected() {
    let directory = TestDirectory::with_files(&[("links.csv", LINKS), ("points.csv", "x,y\n1.5,2\n4,5.5\n")]);
    directory.assert_rejected("match links.csv --scale log2-odds", "--sizes N,M");
    directory.assert_rejected("match links.csv --scale log2-odds --sizes 2,4", "too small");
    directory.assert_rejected("match points.csv --scale cost --sigma 1", "requires --points");
    directory.assert_rejected("match --points points.csv points.csv --unmatched-row 1", "is fitted");
    directory.assert_rejected("match --points points.csv points.csv --radius -1", "above 0");
}

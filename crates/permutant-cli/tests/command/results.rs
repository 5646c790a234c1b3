//! The printed results and the exit status.

use std::fmt::Write;

use crate::{DRINKS, Outcome, TestDirectory, WEIGHTS, assert_contains, parse_json_lines};

#[test]
fn a_ranking_prints_a_verdict_a_table_and_a_method_summary() {
    let stdout = TestDirectory::with_files(&[("in.txt", DRINKS)]).run_ok("rank in.txt --phi 0.5");
    let expected = "\
Tea is the likeliest winner, with probability 80.0%.

#  Item    P(first)  Mean rank  90% interval
1  Tea        80.0%       1.20           1–2
2  Coffee     20.0%       1.80           1–2

Read 2 items and 2 voters from lists";
    assert!(stdout.starts_with(expected), "{stdout}");
    assert_contains(&stdout, "phi fixed at 0.5. Plain posterior");
}

#[test]
fn each_decision_rule_has_a_verdict() {
    // With one ballot at phi 0.5, the six orders weigh 8, 4, 4, 2, 2 and 1 out of 21.
    let directory = TestDirectory::with_files(&[("in.txt", "A > B > C\n")]);
    for (options, sentence) in [
        ("--decide top:2", "A is the likeliest to be in the top 2, with probability 85.7%."),
        ("--decide set:2", "The best set of 2 is A and B: on average, 1.57 of them are in the top 2."),
        ("--decide shortlist:0.8", "The shortlist is A and B: it holds the winner with probability 85.7%."),
        ("--decide ranking:map", "The likeliest order is A > B > C, with probability 38.1%.\nIt is proven optimal"),
        ("--decide ranking", "The best order is A > B > C, at an expected Kendall distance of 0.9 from"),
        ("--order-only", "The likeliest order is A > B > C.\nIt is proven optimal, and has 0 pairwise"),
        ("--model condorcet --decide shortlist:0.9", "any item beats all others is 77.8%."),
        ("--model condorcet", "A is the likeliest to beat all others, with probability 44.4%."),
    ] {
        assert_contains(&directory.run_ok(&format!("rank in.txt --phi 0.5 {options}")), sentence);
    }
}

#[test]
fn ties_are_reported_and_no_probability_is_rounded_to_certainty() {
    let directory = TestDirectory::with_files(&[("tie.txt", "A > B\nB > A\n"), ("sure.txt", &DRINKS.repeat(500))]);
    assert_contains(&directory.run_ok("rank tie.txt --phi 0.5"), "A and B are tied as the likeliest winner");
    assert_contains(&directory.run_ok("rank tie.txt --order-only"), "tied with at least one other order");
    let decisive = directory.run_ok("rank sure.txt --phi 0.5");
    assert!(decisive.contains("over 99.9%") && decisive.contains("<0.1%") && !decisive.contains("100"), "{decisive}");
}

#[test]
fn the_default_reports_an_estimated_phi_and_bagging() {
    let stdout = TestDirectory::with_files(&[("in.txt", "A > B > C\nB > A > C\nA > C > B\n")]).run_ok("rank in.txt");
    assert_contains(&stdout, "with phi learned as 0.");
    assert_contains(&stdout, "Bagged posterior");
}

#[test]
fn a_pair_log_shows_elo() {
    let directory = TestDirectory::with_files(&[("in.csv", "winner,loser\nA,B\nA,B\nB,C\nC,A\n")]);
    assert_contains(&directory.run_ok("rank in.csv -o out.csv"), "Elo  90% interval");
    assert_contains(&directory.read("out.csv"), "rank_high,elo,elo_low,elo_high,comparisons\n");
}

#[test]
fn prior_ballots_have_the_weight_of_data() {
    let directory = TestDirectory::with_files(&[("in.txt", DRINKS), ("prior.txt", "Coffee > Tea\n")]);
    let stdout = directory.run_ok("rank in.txt --phi 0.5 --prior prior.txt");
    assert_contains(&stdout, "probability 66.7%");
    assert_contains(&stdout, "under your prior");
}

#[test]
fn a_matching_lists_uncertain_rows_first() {
    let directory = TestDirectory::with_files(&[("in.csv", ",w,x,y\nsure,1,,\na,,3,2\nb,,2,2\n")]);
    let expected = "\
The best matching pairs 3 of 3 rows.
Expect the wrong partner in 0.8 rows; 2 are less than 90% sure.

Row   Partner  Probability  Runner-up  Probability
a     x              60.0%  y                40.0%
b     y              60.0%  x                40.0%
sure  w             >99.9%  (none)
";
    assert_contains(&directory.run_ok("match in.csv --scale weight"), expected);
    assert_contains(
        &directory.run_ok("match in.csv --scale weight --decide above:0.9"),
        "1 of 3 rows.\nExpect under 0.01 pairs",
    );
}

#[test]
fn a_long_table_is_truncated_only_on_the_terminal() {
    let directory = TestDirectory::with_files(&[]);
    directory.run_ok("simulate --size 50 --voters 9 --phi 0.1 --output in.soc");
    let stdout = directory.run_ok("rank in.soc --order-only --output out.csv");
    assert_contains(&stdout, "Item 30\n… and 20 more rows\nFor all of them, add --output");
    assert_contains(&directory.read("out.csv"), "\n50,Item 50,");
}

#[test]
fn an_unconverged_run_has_no_decision() {
    let directory = TestDirectory::with_files(&[("out.csv", "old")]);
    directory.run_ok("simulate --size 200 --voters 3 --phi 1 -o in.soc");
    let line = "rank in.soc --phi 0.9 --method adjacent --time-limit 0.001";
    let outcome = directory.run(&format!("{line} -o out.csv -o out.html --draws draws.csv"));
    assert_eq!((outcome.status, outcome.stdout.as_str()), (3, ""));
    assert_contains(&outcome.stderr, "did not converge");
    assert_eq!(directory.list_files(), ["in.soc", "out.csv", "out.html"]);
    assert_eq!(directory.read("out.csv"), "old");
    assert_contains(&directory.read("out.html"), "There is no decision");

    let outcome = directory.run(&format!("{line} --json"));
    let json = &parse_json_lines(&outcome.stdout)[0];
    assert_eq!((outcome.status, &json["converged"]), (3, &false.into()));
    assert!(json["decision"].is_null() && json["mean_ranks"].is_array());
}

/// A long table of groups of these sizes, in each of which three voters order the items differently.
fn build_grouped_table(sizes: &[(usize, usize)]) -> String {
    let mut table = "question,voter,item,rank\n".to_owned();
    for &(group, size) in sizes {
        for (voter, item) in (0..3).flat_map(|voter| (0..size).map(move |item| (voter, item))) {
            writeln!(table, "q{group},v{voter},i{item},{}", (item + voter * group) % size + 1).unwrap();
        }
    }
    table
}

#[test]
fn concurrent_groups_equal_separate_runs() {
    let sizes: Vec<_> = (0..9).map(|group| (group, 3 + group % 3)).collect();
    let directory = TestDirectory::with_files(&[
        ("all.csv", &build_grouped_table(&sizes)),
        ("one.csv", &build_grouped_table(&sizes[7..8])),
    ]);
    let run = |line| directory.run_ok(&format!("rank {line} --by question --json --precision 0.03"));
    let all = run("all.csv --threads 3");
    assert_eq!(all, run("all.csv --threads 1"));
    assert_eq!(parse_json_lines(&all)[7], parse_json_lines(&run("one.csv"))[0]);
    assert_eq!(parse_json_lines(&all)[7]["group"], "q7");
}

#[test]
fn a_failed_group_does_not_stop_the_others() {
    let directory = TestDirectory::with_files(&[("in.csv", &build_grouped_table(&[(1, 2), (90, 900), (3, 4)]))]);
    let slow = directory.run("rank in.csv --by question --phi 0.9 --method adjacent --time-limit 1 -o out.csv");
    assert_eq!(slow.status, 3);
    assert_contains(&slow.stderr, "group q90: the sampler did not converge");
    assert!(slow.stdout.contains("Group q3") && !slow.stdout.contains("q90"));
    assert_eq!(directory.read("out.csv").lines().count(), 1 + 2 + 4);

    let rejected = directory.run("rank in.csv --by question --phi 0.9 --method exact --json");
    assert_eq!((rejected.status, parse_json_lines(&rejected.stdout).len()), (2, 2));
    assert_contains(&rejected.stderr, "group q90: ");
}

#[test]
fn a_common_note_is_printed_once_and_a_group_note_names_its_group() {
    let table = "My poll\n\n".to_owned()
        + &build_grouped_table(&[(1, 3), (2, 3)])
        + "q2,late,i0,1\nq2,late,i1,1\nq2,late,i2,3\n";
    let notes = TestDirectory::with_files(&[("in.csv", &table)]).run("rank in.csv --by question --phi 0.5").stderr;
    assert_eq!((notes.matches("My poll").count(), notes.matches("note: group q2: ").count()), (1, 1), "{notes}");
}

#[test]
fn simulation_is_seeded_and_its_phi_is_recovered() {
    let directory = TestDirectory::with_files(&[]);
    let line = "simulate --size 6 --voters 4000 --phi 0.6";
    directory.run_ok(&format!("{line} -o in.soc"));
    assert_eq!(directory.run_ok(line), directory.read("in.soc"));
    assert_ne!(directory.run_ok(&format!("{line} --seed 2")).lines().last(), directory.read("in.soc").lines().last());
    let phi = parse_json_lines(&directory.run_ok("rank in.soc --bags 0 --json"))[0]["phi"]["mean"].as_f64().unwrap();
    assert!((phi - 0.6).abs() < 0.02, "{phi}");
}

#[test]
fn invalid_input_and_options_are_rejected() {
    let directory = TestDirectory::with_files(&[("in.txt", DRINKS), ("in.csv", WEIGHTS)]);
    directory.assert_rejected("rank missing.csv", "missing.csv");
    directory.assert_rejected("rank in.txt --phi 2", "--phi must be");
    directory.assert_rejected("rank in.txt --threads 0", "--threads must be");
    directory.assert_rejected("rank in.txt --decide best", "shortlist:P");
    directory.assert_rejected("rank in.txt --order-only --draws out.csv", "omit --draws");
    directory.assert_rejected("rank - --prior -", "only once");
    directory.assert_rejected("match in.csv", "--scale");
    directory.assert_rejected("match in.csv --features in.csv in.csv", "cannot be used with");
    directory.assert_rejected("simulate --size 0 --voters 1 --phi 0.5", "--size must be");
}

#[test]
fn every_model_gives_the_same_ranks_at_every_vector_width() {
    let directory = TestDirectory::with_files(&[]);
    directory.run_ok("simulate --size 40 --voters 12 --phi 0.8 --output votes.soc");
    for model in ["mallows", "condorcet", "plackett-luce"] {
        let mean_ranks = |width| {
            let mut command = directory.command(&format!("rank votes.soc --json --bags 100 --model {model}"));
            let answer =
                parse_json_lines(&Outcome::from_command(command.env("PERMUTANT_SIMD", width)).stdout).remove(0);
            serde_json::from_value::<Vec<f64>>(answer["mean_ranks"].clone()).unwrap()
        };
        let scalar = mean_ranks("none");
        for (width, _) in permutant::simd::available_levels() {
            // The bags are the same, but rounding may send their chains different ways.
            assert!(mean_ranks(width).iter().zip(&scalar).all(|(a, b)| (a - b).abs() < 0.5), "{model}, {width}");
        }
    }
}

#[test]
fn a_prior_that_does_not_fit_one_group_fails_only_that_group() {
    let table = build_grouped_table(&[(1, 2), (2, 3)]);
    let directory = TestDirectory::with_files(&[("in.csv", &table), ("prior.txt", "i2 > i1 > i0\n")]);
    let outcome = directory.run("rank in.csv --by question --phi 0.5 --prior prior.txt --json");
    assert_eq!((outcome.status, parse_json_lines(&outcome.stdout).len()), (2, 1));
    assert_contains(&outcome.stderr, "group q1: prior.txt");
}

#[test]
fn fractional_weights_are_not_called_voters() {
    let directory = TestDirectory::with_files(&[("in.csv", "A,B,weight\n1,2,0.75\n2,1,0.25\n")]);
    let stdout = directory.run_ok("rank in.csv --format ranks --count weight --phi 0.5");
    assert_contains(&stdout, "Read 2 items and 2 distinct ballots with a total weight of 1 from");
}

//! `permutant inspect`.

use serde_json::json;

use crate::{TestDirectory, WEIGHTS, assert_contains, parse_json_lines};

const LOG: &str = "judge,left,right,result,note\nann,Tea,Milk,1,\nbo,Tea,Milk,0.25,late\nbo,Tea,Milk,*,\n";

#[test]
fn text_has_the_roles_the_counts_and_the_first_ballots() {
    let expected = "\
Layout: a pair log
Columns:
  voter: judge
  contestant: left, right
  outcome: result
  ignored: note
Items (2): Tea, Milk
Voters: 2
Ballots (2):
  ann: Tea > Milk
  bo: Milk > Tea (score 0.75)
Note: Ignored columns: \"note\".
Note: Skipped 1 game without an outcome.
";
    assert_eq!(TestDirectory::with_files(&[("log.csv", LOG)]).run_ok("inspect log.csv"), expected);
}

#[test]
fn json_has_a_line_for_each_group() {
    let directory = TestDirectory::with_files(&[("log.csv", LOG)]);
    let groups = parse_json_lines(&directory.run_ok("inspect log.csv --by judge --json"));
    assert_eq!([&groups[0]["group"], &groups[1]["group"]], ["ann", "bo"]);
    assert_eq!(
        groups[0]["ballots"],
        json!([{"order": [["Tea"], ["Milk"]], "count": 1.0, "voter": null, "score": null}])
    );
}

#[test]
fn incomplete_ballots_are_shown_with_the_option_that_they_require() {
    let output = TestDirectory::with_files(&[("lists.txt", "A > B > C\nC > A\n")]).run_ok("inspect lists.txt");
    assert_contains(&output, "  C > A\n");
    assert_contains(&output, "Use --unranked below if");
}

#[test]
fn matching_scores_are_shown_as_edges_unless_an_option_is_for_rankings() {
    let directory = TestDirectory::with_files(&[("weights.csv", WEIGHTS), ("typo.csv", "A,B\n1,2\n2,one\n2,1\n")]);
    assert_contains(&directory.run_ok("inspect weights.csv"), "Edges (4):\n  a - x: 3\n  a - y: 2\n");
    directory.assert_rejected("inspect weights.csv --unranked below", "are not ranks");
    directory.assert_rejected("inspect typo.csv", "line 3: invalid value \"one\"");
}

#[test]
fn control_characters_are_escaped() {
    let directory = TestDirectory::with_files(&[("lists.txt", "A\u{1b}[2J > B\nB > A\u{1b}[2J\n")]);
    assert!(!directory.run_ok("inspect lists.txt").contains('\u{1b}'));
}

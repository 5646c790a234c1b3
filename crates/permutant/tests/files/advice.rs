//! An error suggests an option only if the table then reads, and shows what that reading is.

use itertools::Itertools;

use crate::{describe_result, read_groups};

/// The options of each suggestion in the error for `text`.
fn list_suggestions(text: &str, arguments: &str) -> Vec<String> {
    let message = describe_result(text, arguments).expect_err("the table is rejected");
    let sentences = message.split(". ").filter_map(|sentence| sentence.split_once(" reads it as "));
    sentences.map(|(advice, _)| advice[advice.find("--").expect("an option")..].to_owned()).collect()
}

#[test]
fn suggestions_are_the_options_that_work() {
    for (text, expected) in [
        ("A,B,C\n5,3,4\n1,2,3", &["--scores high --items all"][..]),
        ("Model,x,y\nA,0.5,0.7\nB,0.6,0.1", &["--scores high --judges all"]),
        ("A,B,C\n1,3,3\n3,1,3", &["--scores high --items all", "--scores low --items all"]),
        ("1,2,3\n3,1,2", &["--format ranks", "--format orders", "--scores high --items all"]),
        ("5,5,4\n3,5,3", &["--scores high --items all"]),
        ("best,next\nA,B\nB,A\nA,B", &["--format orders"]),
        ("Heim,Gast,Sieger\nA,B,A\nB,C,C\nC,A,A", &["--format pairs --columns Heim..Sieger"]),
        ("Wer,Was,Platz\nx,A,1\nx,B,2\ny,B,1\ny,A,2", &["--format long", "--format long --scores high"]),
        ("voter,item,rank,round\nx,A,1,1\nx,B,2,1\nx,A,2,2\nx,B,1,2", &["--by round", "--voter voter,round"]),
        ("1st,2nd,Anzahl\nA,B,5\nB,A,12", &["--count Anzahl", "--count none"]),
        ("model_a,model_b,score\nOak,Elm,0.7\nElm,Yew,0.2", &["--format pairs"]),
        ("name,city\nAnn,Rome\nBo,Oslo\nCy,Rome", &[]),
        ("A,B,C\n1,2,3\n2,1,thre\n3,2,1", &[]),
    ] {
        let suggestions = list_suggestions(text, "");
        assert_eq!(suggestions, expected.iter().copied().collect_vec(), "{text}");
        for arguments in suggestions {
            assert!(read_groups(text, &arguments).is_ok(), "{text}\n{arguments}");
        }
    }
}

#[test]
fn a_suggestion_shows_the_first_ballot() {
    let message = describe_result("A,B,C\n5,3,4\n1,2,3", "").unwrap_err();
    let expected = "--scores high --items all reads it as a score table of 3 items, starting with \"A > C > B\"";
    assert!(message.ends_with(expected), "{message}");
}

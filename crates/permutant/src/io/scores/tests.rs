//! Tables as people save them, and what each must be read as.

use itertools::Itertools;

use super::*;
use crate::io::Source;
use crate::matching::{MatchOptions, Posterior, Scale, Scores, fit_weights, solve};
use crate::{Result, Run};

fn parse_flags(flags: &str) -> (ScoreOptions, MatchOptions) {
    #[derive(clap::Parser)]
    struct Flags {
        #[command(flatten)]
        read: ScoreOptions,
        #[command(flatten)]
        matching: MatchOptions,
    }
    let flags = <Flags as clap::Parser>::parse_from(std::iter::once("match").chain(flags.split_whitespace()));
    (flags.read, flags.matching)
}

/// Each problem as `group: row-column=log weight ...`, or the error message.
fn format_problems(problems: Result<Vec<Scores>>) -> String {
    let format_problem = |scores: &Scores| {
        let format_pair = |(row, column, value): (u32, u32, f64)| {
            format!(
                "{}-{}={}",
                scores.rows().name(row),
                scores.columns().name(column),
                (value * 1e3).round() / 1e3 + 0.0
            )
        };
        scores.group.iter().map(|group| format!("{group}:")).chain(scores.log_weights().map(format_pair)).join(" ")
    };
    problems.map_or_else(|error| error.to_string(), |problems| problems.iter().map(format_problem).join("; "))
}

fn read_text(text: &str, flags: &str) -> String {
    let (read, mut matching) = parse_flags(flags);
    matching.scale.get_or_insert(Scale::Log);
    format_problems(read_scores(&Source::bytes("file", text), &read, &matching))
}

#[test]
fn matrices_are_read_with_or_without_labels() {
    let cases = [
        ("5", "1-1=5"),
        ("1,2\n3,4", "1-1=1 1-2=2 2-1=3 2-2=4"),
        ("1,2,\n3,4,\n\n", "1-1=1 1-2=2 2-1=3 2-2=4"),
        (",11,8\n8,,7", "1-2=11 1-3=8 2-1=8 2-3=7"),
        (",1,2\n1,,3\n2,3,", "1-2=1 1-3=2 2-1=1 2-3=3 3-1=2 3-2=3"),
        (",1,\n,2,3", "1-2=1 2-2=2 2-3=3"),
        ("0,1\n1,-inf", "1-1=0 1-2=1 2-1=1"),
        (",x,y\na,1,2\nA,,4", "a-x=1 a-y=2 A-y=4"),
        ("who;x;y\na;1,5;2\nb;3;4", "a-x=1.5 a-y=2 b-x=3 b-y=4"),
        ("x,y\n1,2\n3,4", "1-x=1 1-y=2 2-x=3 2-y=4"),
        ("x\ty\na\t1\t2\nb\t3\t4", "a-x=1 a-y=2 b-x=3 b-y=4"),
        ("a,1,2\nb,3,4", "a-1=1 a-2=2 b-1=3 b-2=4"),
        (",0,1\n0,5,6\n1,7,8", "0-0=5 0-1=6 1-0=7 1-1=8"),
        ("0,1\n5.5,6\n7,8", "1-0=5.5 1-1=6 2-0=7 2-1=8"),
        (",17,4\na,5,6", "a-17=5 a-4=6"),
        (",17,4\n9,5.5,6\n3,7,8", "9-17=5.5 9-4=6 3-17=7 3-4=8"),
        ("Employee,x,y,z\n107,$1,$2,$3", "107-x=1 107-y=2 107-z=3"),
        ("name,maths,biology\na,1,2\nb,3,4", "a-maths=1 a-biology=2 b-maths=3 b-biology=4"),
        ("who,x,y,Notes\na,1,2,late\nb,3,4,", "a-x=1 a-y=2 b-x=3 b-y=4"),
        ("track_id,x,y,z\n7,1,2,3", "7-x=1 7-y=2 7-z=3"),
    ];
    for (text, pairs) in cases {
        assert_eq!(read_text(text, ""), pairs, "{text:?}");
    }
    assert_eq!(read_text("a,b,c\n1,1,2", "--format matrix"), "1-a=1 1-b=1 1-c=2");
    assert_eq!(read_text("who,x,y,z\na,1,2,3", "--columns z,x"), "a-z=3 a-x=1");
}

#[test]
fn edges_are_read_on_every_scale() {
    let linker = "match_weight,match_probability,unique_id_l,unique_id_r\n2,0.8,7,9";
    let cases = [
        ("a,x,1\nb,x,2\na,y,", "", "a-x=1 b-x=2"),
        ("from,to,cost\na,x,1\nb,x,inf", "--scale cost", "a-x=-1"),
        ("from,to,w\na,1,1\na,2,0", "--scale weight", "a-1=0"),
        ("from,to,cost\na,7,1", "", "a-7=1"),
        ("a,b,c\n01,1,2\n1,1,3", "--format edges", "01-1=2 1-1=3"),
        (linker, "--scale log2-odds --sizes 9,9", "7-9=1.386"),
        (linker, "--scale probability --sizes 9,9", "7-9=1.386"),
        (linker, "--columns 4,3,match_weight", "9-7=2"),
        (",from,to,v\n3,a,x,1\n9,a,y,2", "", "a-x=1 a-y=2"),
        (",track,det,weight\n3,7,1,3", "--format edges", "7-1=3"),
        ("student,project,points\na,1,3\nb,2,2", "", "a-1=3 b-2=2"),
        ("from,to,v,Remarks\na,x,1,late", "", "a-x=1"),
        ("odds,from,to\n1,a,x", "", "a-x=1"),
        ("a,x,1", "--scale probability --sizes 9,9", "a-x=37.43"),
        ("frame,t,d,v\n1,a,x,1\n2,b,x,2\n1,a,y,3", "--by frame", "1: a-x=1 a-y=3; 2: b-x=2"),
    ];
    for (text, flags, pairs) in cases {
        assert_eq!(read_text(text, flags), pairs, "{text:?}");
    }
}

#[test]
fn errors_give_their_position_and_a_hint() {
    let cases = [
        ("1,2,3\n4,5,nan\n1,1,1", "", "line 2: \"nan\" in column 3"),
        ("1,oops,3\n4,5,6\n1,1,1", "", "line 1: \"oops\" in column 2"),
        ("1,2\noops,5\n1,1", "", "line 2: \"oops\" in column 1"),
        ("NA,2\nNA,5\n1,1", "", "line 1: \"NA\" in column 1"),
        ("1,2\n-3,1", "--scale weight", "line 2: \"-3\" in column 1 is a negative weight"),
        ("a,x,1.5", "--scale probability", "not a probability"),
        ("1,2,3\n4,5\n1,1,1", "", "line 2: the line has 2 cells"),
        ("1,2\n4,5,6\n1,1", "", "line 2: the line has 3 cells"),
        ("r,c,v\np,x,1\nq,y,1\np,x,2", "", "line 4: the pair \"p\", \"x\" is on line 2 too"),
        ("r,c,v\np,x,1\n,y,1", "", "line 3: column 1 is empty"),
        (",x,y\na,1,2\na,3,4", "", "line 3: \"a\" names two rows"),
        (",x,x\na,1,2", "", "\"x\" names two columns"),
        ("1,\n,\n2,3", "", "line 2: this empty line"),
        ("a,b,c\n1,1,2\n1,2,5", "", "--format edges or --format matrix"),
        ("1,1,0.5\n1,2,0.3\n2,1,0.1", "", "--format edges or --format matrix"),
        (",101,102\n7,5,6\n9,7,8", "", "line 1: this line could hold scores or"),
        ("who,x,y,z\n1,5,6,7\n2,7,8,9\n3,1,1,1", "", "head it `id`"),
        ("l,r,v,town\na,x,1,Leeds\nb,x,2,York", "", "--columns ROW,COLUMN,VALUE"),
        ("l,r,v", "", "no numbers"),
        (",#DIV/0!,8\n8,2,7\n1,,3", "", "line 1: \"#DIV/0!\" in column 2"),
        (",x,y\na,1,2\nTotal,1,2", "", "\"Total\" seems to hold totals"),
        (",x,y,Average\na,1,3,2", "", "\"Average\" seems to hold totals or means"),
        ("Name,ID,x,y\na,101,1,2\nb,102,3,4", "", "\"ID\" seems to hold IDs"),
        ("Kunde,x,y,z\n101,5,6,7\n102,7,8,9\n107,1,1,1", "", "head it `id`"),
        ("who,x,y,z,Total\na,1,2,3,6\nb,4,5,6,15", "--columns x..z", "--format edges or --format matrix"),
        ("from,to,cost\na,x,2 km\nb,x,3 km", "", "line 2: \"2 km\""),
        (",x,y\na,1,-\nb,2,3", "", "leave it empty to forbid the pair"),
        (",track,det,weight\n3,7,1,3\n9,7,2,2", "", "--format edges or --format matrix"),
        ("1", "--sharpness 2", "--features"),
    ];
    for (text, flags, cause) in cases {
        assert!(read_text(text, flags).contains(cause), "{text:?}: {}", read_text(text, flags));
    }
}

#[test]
fn descriptors_are_compared_by_column_name() {
    let compare = |left: &str, right: &str, flags: &str| {
        let (read, matching) = parse_flags(&format!("--sharpness 3 {flags}"));
        let groups = read_features(&Source::bytes("left", left), &Source::bytes("right", right), &read, &matching);
        format_problems(
            groups.and_then(|mut groups| fit_weights(&mut groups, &matching, &Run::default()).map(|()| groups)),
        )
    };
    assert_eq!(compare("0,0\n1,2", "1,3", ""), "1-1=-15 2-1=-1.5");
    assert_eq!(compare("name,x,y\na,1,2", "name,y,x\nb,2,3", ""), "a-b=-6");
    assert_eq!(compare("id,x,y,z\n7,1,2,9", "id,x,y\n8,3,2", "--columns x..y"), "7-8=-6");
    assert_eq!(compare("g,x\np,1\nq,2", "g,x\nq,4\nr,0", "--by g"), "p:; q: 1-1=-12; r:");
    assert!(compare("x,y\n1,2", "x,z\n1,2", "").contains("do not share \"y\", \"z\""));
    assert_eq!(compare("X,Y,id\n1,2,a", "name,y,x\nb,2,3", ""), "a-b=-6");
    assert!(compare("1,2", "1,2,3", "").contains("it has 3, not 2"));
    assert!(compare("1,2\n3,inf", "1,2", "").contains("left, line 2"));
    assert!(compare("name,x\na,1\nTotal,1", "name,x\nb,2", "").contains("\"Total\" seems to hold totals"));
    let long = (0..19).join(".5,");
    assert_eq!(compare(&long, &long.replace("3.5", "22.5").replace("122.5", "32.5"), ""), "1-1=-114");
}

const SPLINK_HEADER: &str = "match_weight,source_dataset_l,source_dataset_r,unique_id_l,unique_id_r";

#[test]
fn only_links_between_two_distinct_sets_are_accepted() {
    let three_sources = format!("{SPLINK_HEADER}\n1,a,b,1,4\n2,a,c,1,7\n3,b,c,4,7\n4,b,c,1,2");
    let deduplication = "match_weight,unique_id_l,unique_id_r\n1,1,2\n2,2,10";
    let symmetric = ",b,a\na,1,0\nb,0,1";
    let cases = [
        (&*three_sources, "", "line 3: source_dataset_l and source_dataset_r are \"a\" and \"c\" here"),
        (&three_sources, "--where source_dataset_l=b", "4-7=2.079 1-2=2.773"),
        (&format!("{SPLINK_HEADER}\n1,a,a,1,4"), "", "linked with itself"),
        (deduplication, "", "one file with itself"),
        (deduplication, "--columns unique_id_l,unique_id_r,match_weight", "one file with itself"),
        (deduplication, "--format edges", "1-2=0.693 2-10=1.386"),
        ("match_weight,unique_id_l,unique_id_r\n1,1,2\n2,2,1", "", "1-2=0.693 2-1=1.386"),
        (symmetric, "", "one set with itself"),
        (symmetric, "--format matrix", "a-b=0.693"),
        (",a,b\na,0,1\nb,2,0", "", "b-a=1.386"),
        (",0,1\n0,0,1\n1,1,0", "", "0-1=0.693"),
    ];
    for (text, flags, expected) in cases {
        let actual = read_text(text, &format!("--scale log2-odds --sizes 9,9 {flags}"));
        assert!(actual.contains(expected), "{text:?} {flags}: {actual}");
    }
    assert!(read_text("a,x,0.5", "--scale probability").contains("--sizes N,M"));
}

fn solve_groups(text: &str, known: Option<&str>, flags: &str) -> Result<Vec<Posterior>> {
    let (read, matching) = parse_flags(&format!("--scale weight {flags}"));
    let mut groups = read_scores(&Source::bytes("file", text), &read, &matching)?;
    known.map_or(Ok(()), |known| read_known(&Source::bytes("known", known), &read, &mut groups))?;
    groups.iter().map(|scores| solve(scores, &matching, &Run::default())).collect()
}

fn list_unmatched_percentages(posteriors: Result<Vec<Posterior>>) -> String {
    let format_group = |posterior: &Posterior| posterior.unmatched_rows.iter().map(|p| (100.0 * p).round()).join(" ");
    posteriors.map_or_else(|error| error.to_string(), |posteriors| posteriors.iter().map(format_group).join("; "))
}

#[test]
fn unmatched_scores_come_from_a_column() {
    let cases = [
        ("f,t,d,w,miss\n1,a,x,3,1\n2,a,x,1,4\n2,b,,,2", "--by f --unmatched-row miss", "25; 80 100"),
        ("t,d,w,clutter\na,x,3,9", "--unmatched-column clutter", "75"),
        ("t,d,w,miss\na,x,1,\na,y,1,2", "--unmatched-row miss", "50"),
        (",x,miss\na,1,2\nclutter,2,", "--unmatched-row miss --unmatched-column clutter", "80"),
        ("t,d,w,miss\na,x,1,1\na,y,1,2", "--unmatched-row miss", "line 3: --unmatched-row is 2 here, but 1"),
        ("t,d,w,miss\na,x,1,\nb,y,1,2", "--unmatched-row miss", "is empty for \"a\""),
        ("t,d,w\na,x,1", "--unmatched-row miss", "names \"miss\""),
        (",x\na,1", "--unmatched-column clutter", "no row has that label"),
    ];
    for (text, flags, expected) in cases {
        let actual = list_unmatched_percentages(solve_groups(text, None, flags));
        assert!(actual == expected || expected.len() > 11 && actual.contains(expected), "{text:?}: {actual}");
    }
}

#[test]
fn known_rows_are_read_as_people_save_them() {
    let edges = "unique_id_l,unique_id_r,w\n1,7,2\n2,7,1\n2,8,1";
    let grouped = "f,t,d,w\np,a,x,1\nq,a,x,1\nq,b,y,1";
    let cases = [
        (edges, "row,column\n1,7", "", "0 50"),
        (edges, "1,7", "", "0 50"),
        (edges, "column,note,row\n7.0,sure,1\n,,2", "", "0 100"),
        (edges, "row,column\n1,\n", "", "100 33"),
        (edges, "row,column\n1,8\n3,", "", "0 50 100"),
        (grouped, "f,row,column\nq,a,x", "--by f", "50; 0 50"),
        (grouped, "row,column\nb,", "--by f", "50; 50 100"),
        (grouped, "row,column\na,x", "--by f", "not in exactly one group"),
        (edges, "row,column\n1,7\n2,7", "", "column \"7\" two different partners"),
        (edges, "row\n1", "", "takes the two columns"),
        (edges, "row,column\n7,1", "", "none of its rows"),
        (",x\na,1", "row,column\na,y", "", "line 2: no column is named \"y\""),
    ];
    for (text, known, flags, expected) in cases {
        let actual = list_unmatched_percentages(solve_groups(text, Some(known), &format!("--unmatched-row 1 {flags}")));
        assert!(actual == expected || expected.len() > 11 && actual.contains(expected), "{known:?}: {actual}");
    }
}

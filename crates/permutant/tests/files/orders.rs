//! Lists, choice tables and cast-vote records, as people and their tools write them.

use permutant::Unranked::Below;
use permutant::io::{Frame, Source, read_rankings};

use crate::{POLL, assert_ballots, assert_noted, assert_rejected, parse_options, read_dataset};

#[test]
fn lists() {
    assert_ballots(
        POLL,
        &[
            ("A > B > C\n a>b>c.\nB > C > A\nC > A > B", ""),
            ("A > B > C\n,\nA > B > C\nB > C > A\n;;\nC > A > B", ""),
            ("Our poll\n\nA > B > C\nA > B > C\n# day two\nB > C > A\nC > A > B", ""),
            ("```text\nA,B,C\nA,B,C\nB,C,A\nC,A,B\n```", ""),
            ("ann,A,B,C\nbo,A,B,C\ncy,B,C,A\ndi,C,A,B", ""),
            ("ann,A>B>C\nbo,A>B>C\ncy,B>C>A\ndi,C>A>B", ""),
            ("ranking,num_voters\nA > B > C,2\nB > C > A,1\nC > A > B,1", ""),
            ("voter,best,middle,worst\n1,A,B,C\n2,A,B,C\n3,B,C,A\n4,C,A,B", "--format orders"),
            (r#"[["A","B","C"],["A","B","C"],["B","C","A"],["C","A","B"]]"#, ""),
            (r#"[{"order":["A","B","C"],"n":2},{"order":["B","C","A"],"n":1},{"n":1,"order":["C","A","B"]}]"#, ""),
        ],
    );
    assert_ballots("1 A>B>X; 1 A>B>Y; 1 B>A>Z", &[("A,B,X\nA,B,Y\nB,A,Z", "--unranked below")]);
    assert_eq!(read_dataset("x>5,Tea\nx>5,Tea", "").profile.items(), ["x>5", "Tea"]);
    assert_ballots("3 A>B", &[("A,B\nA,B\nA,B", "")]);
    assert_ballots("1 A>B=C", &[("A > B = C", ""), (r#"[["A",["B","C"]]]"#, "--format orders")]);
    assert_ballots("1 k=1>k=2; 1 k=2>k=1", &[("k=1,k=2\nk=2,k=1", "")]);
    assert_ballots(
        "1 A; 1 A>B; 1 B>A>Z",
        &[("A\nA,B\nB,A,Z", "--unranked below"), ("B,A,Z\nA,B\nA", "--unranked below")],
    );
}

#[test]
fn choice_tables() {
    assert_ballots(
        POLL,
        &[
            ("Third choice,Second choice,First choice,# of votes\nC,B,A,2\nA,C,B,1\nB,A,C,1", ""),
            ("# of votes,Lunch [1st],Lunch [2nd],Lunch [3rd]\n2,A,B,C\n1,B,C,A\n1,C,A,B", ""),
            (
                "CVR,Mayor Choice 1 (4),Mayor Choice 2 (5),Mayor Choice 3 (6),Mayor Choice 4 (7)\n\
          1,A,B,C,undervote\n2,A,OVERVOTE.,B,C\n3,B,B,C,A\n4,C,A,,B",
                "",
            ),
            (
                "id,Last page,Seed,Q [Rank 1],Q [Rank 2],Q [Rank 3]\n1,2,881,A,B,C\n2,1,5,A,B,C\n4,2,73,B,C,A\n7,2,9,C,A,B",
                "",
            ),
            ("#,Rank these,Ticks\nf3,\"A,B,C\",\"x,y\"\ne4,\"A,B,C\",x\nb1,\"B,C,A\",\"x,y\"\nc7,\"C, A, B\",y", ""),
            (",0,1,2\n0,A,B,C\n1,A,B,C\n2,B,C,A\n3,C,A,B", ""),
            ("ID,Days,Lunch?\n1,Mon;Tue;,A;B;C;\n2,Mon;,A;B;C;\n3,Tue;Wed;,B;C;A;\n4,Mon;Tue;Wed;,C;A;B;", ""),
        ],
    );
    assert_ballots(
        "1 17>4; 2 4>17",
        &[("Number,1st,2nd\n5,17,4\n8,4,17\n9,4,17", ""), ("rank1,rank2\n17,4\n4,17.0\n4,17", "")],
    );
    let dataset = read_dataset("1st,2nd\nA,\nB,A\n", "");
    assert_eq!((dataset.profile.unranked(), dataset.read.unranked), (Below, Some(Below)));
}

#[test]
fn padding_words_are_not_items() {
    assert_ballots(
        "1 A>B; 1 B; 1 C>A>B",
        &[
            ("1st,2nd,3rd\nA,B,none\nB,None,\nC,A,B", ""),
            ("1st,2nd,3rd\nA,none,B\nB,none,none\nC,A,B", ""),
            ("1st,2nd,3rd\nA,B,0\nB,?,#N/A\nC,A,B", ""),
            ("A,B,none\nB,no choice,--\nC,A,B", "--unranked below"),
        ],
    );
    assert_noted("1st,2nd\nA,none\nB,A", "", "Skipped 1 mark");
    assert_ballots(
        "1 L1>None; 1 None>L1",
        &[("1st,2nd\nL1,None\nNone,L1", "--format orders"), ("L1>None\nNone>L1", "")],
    );
    assert_ballots("1 EU>NA; 1 NA>EU", &[("NA > EU\nEU > NA", ""), (r#"[["NA","EU"],["EU","NA"]]"#, "")]);
}

#[test]
fn names_in_a_programs_lists_are_never_split() {
    for names in [["x>5", "x>3"], ["k = 1", "k = 2"], ["a;b", "a"], ["a > b = c", "d"]] {
        let orders = [names, [names[1], names[0]], names];
        let records = orders.map(|order| serde_json::json!({ "ranking": order }));
        let mut frame = Frame::without_header();
        orders.iter().for_each(|order| frame.push_row(order));
        let texts = [serde_json::json!(orders), serde_json::json!(records)].map(|json| json.to_string());
        for source in texts.map(|text| Source::bytes("json", text)).into_iter().chain([Source::frame("frame", frame)]) {
            assert_eq!(read_rankings(&[source], &parse_options("")).unwrap()[0].profile.items(), names);
        }
    }
}

#[test]
fn position_headers_in_other_spellings() {
    let rows = "A,B,C\nA,B,C\nB,C,A\nC,A,B";
    let indexed = "1,A,B,C\n2,A,B,C\n3,B,C,A\n4,C,A,B";
    assert_ballots(
        POLL,
        &[
            (&format!("Council Place 2 1st choice,Council Place 2 2nd choice,Council Place 2 3rd choice\n{rows}"), ""),
            (&format!("Rank 1 for Position 4,Rank 2 for Position 4,Rank 3 for Position 4\n{rows}"), ""),
            (&format!("1,2,3\n{rows}"), ""),
            (&format!(",1,2,3\n{indexed}"), ""),
            (&format!("Voter,1,2,3\n{indexed}"), ""),
            (&format!("id,Q1[1],Q1[2],Q1[3]\n{indexed}"), ""),
            (&format!("best,middle,worst\n{rows}"), "--format orders"),
        ],
    );
}

#[test]
fn cast_vote_marks() {
    assert_ballots(
        "1 A; 1 A>B>C; 1 B>C; 1 C=D>A; 1 D>B",
        &[
            ("1st,2nd,3rd\nA,B,C\nA,under,ｕｎｄｅｒ\nover,B,C\nD,A|C,B\nC=D,A,", ""),
            ("1st,2nd,3rd\nA,B,C\nA,A,A\nB,Over-Vote,C\nD,A | Write-in,B\nC = D,[blank],A", ""),
            ("1st,2nd,3rd\nA,B,C\nA,NA,NA\nB,NA,C\nD,B,NA\nD=C,A,$UNDERVOTE", ""),
        ],
    );
    assert_noted("1st,2nd\nA,undervote\nB,A\nA|B,B", "", "Skipped 2 marks naming no item: \"undervote\", \"A|B\"");
    assert_ballots(
        "1 1>2>3; 2 3; 1 3>1",
        &[
            ("Rank_1,Rank_2,Rank_3\n1,2,3\n3,0,0\n3,1,0\n3,0,0", ""),
            ("Rank_1,Rank_2,Rank_3\n1,2,3\n3,-99,-99\n3,1,-99\n3,,", ""),
        ],
    );
    assert_ballots("1 0>1>2; 1 2>0>1; 1 2>1>0", &[("1st,2nd,3rd\n0,1,2\n2,0,1\n2,1,0", "")]);
    assert_rejected(&[("1st,2nd,3rd\nA,leer,leer\nB,leer,leer\nB,A,C\nC,A,B", "", "\"leer\" only fills the ends")]);
}

#[test]
fn names_that_look_like_blanks() {
    assert_ballots("1 A>NA>B; 1 B>A>NA; 1 NA>A>B", &[("1st,2nd,3rd\nA,NA,B\nNA,A,B\nB,A,NA", "")]);
    assert_ballots("1 Bo>Nan; 1 Nan>Bo", &[("1st,2nd\nNan,Bo\nBo,Nan", ""), ("Nan,Bo\n1,2\n2,1", "--items all")]);
    assert_ballots("1 A>null; 1 null>A", &[("null > A\nA > null", "")]);
    let top_two = "1st,2nd\nNA,EU\nEU,AS\nAS,AF\nEU,NA";
    assert_rejected(&[(top_two, "", "line 2: \"NA\" could be an item")]);
    assert_ballots("1 AS>AF; 1 EU>AS; 1 EU>NA; 1 NA>EU", &[(top_two, "--format orders")]);
}

#[test]
fn columns_of_marks() {
    let rows = "1,0,0,0,1,0\n0,0,1,1,0,0\n1,1,0,0,0,1\n0,1,0,0,0,0";
    let format_table = |name: fn(usize, &str) -> String| {
        let names = (1..=2).flat_map(|rank| ["A", "B", "C"].map(|item| name(rank, item)));
        format!("{}\n{rows}", names.collect::<Vec<_>>().join(","))
    };
    let dominion = "General,5.10\n,Mayor,Mayor,Mayor,Mayor,Mayor,Mayor\n,A(1),B(1),C(1),A(2),B(2),C(2)\nCvrNumber,,,,,,\n\
        1,1,0,0,0,1,0\n2,0,0,1,1,0,0\n3,1,1,0,0,0,1\n4,0,1,0,0,0,0";
    assert_ballots(
        "1 A>B; 1 B; 1 C; 1 C>A",
        &[
            (&format_table(|rank, item| format!("Mayor:{rank}:{item}")), ""),
            (&format_table(|rank, item| format!("Choice_{item}_1:Mayor:{rank}:Vote For 1:{item}:Party {item}")), ""),
            (&format_table(|rank, item| format!("{item}({rank})")), ""),
            (&format_table(|rank, item| format!("Mayor - {item} - Rank {rank}")), ""),
            (&format_table(|rank, item| format!("rank{rank}_{item}")), ""),
            (dominion, ""),
        ],
    );
    let contests = "M:1:A,M:1:B,M:2:A,M:2:B,C:1:X,C:1:Y,C:2:X,C:2:Y\n1,0,0,1,0,1,1,0";
    assert_rejected(&[(contests, "", "several contests; pick one with --columns. --columns 1..4 reads")]);
}

#[test]
fn typeform_names_may_contain_commas() {
    let table = "#,Rank these\nf3,\"Fish, chips,Dal,Pho\"\ne4,\"Pho,Fish, chips,Dal\"\nb1,\"Dal,Pho,Fish, chips\"";
    assert_eq!(read_dataset(table, "").profile.items(), ["Fish, chips", "Dal", "Pho"]);
    let spaced = "#,Rank these\nf3,\"Fish, chips, Dal, Pho\"\ne4,\"Pho, Fish, chips, Dal\"";
    assert_rejected(&[(spaced, "", "\"Fish, chips\" in \"Rank these\" could be one item or two")]);
}

//! Rank tables, score tables and long tables.

use permutant::Unranked::Unseen;

use crate::{POLL, assert_ballots, assert_noted, assert_rejected, read_dataset, read_groups};

#[test]
fn rank_tables() {
    assert_ballots(
        POLL,
        &[
            ("Student,A,B,C\n1,1,2,3\n2,1,2,3\n3,3,1,2\n4,2,3,1", ""),
            ("A,B,C,Count,Any thoughts?\n1,2,3,1,\n1,2,3,1,\n3,1,2,1,\n2,3,1,1,", ""),
            ("Dish;Ann;Bo;Cy;Di\nA;1;1;3;2\nB;2;2;1;3\nC;3;3;2;1\nTotal;6;6;6;6", ""),
            ("Dish,2021,2022,2023,2024\nA,1,1,3,2\nB,2,2,1,3\nC,3,3,2,1", ""),
            ("| A | B | C |\n|---|:-:|---|\n| 1 | 2 | 3 |\n| 1 | 2 | 3 |\n| 3 | 1 | 2 |\n| 2 | 3 | 1 |", ""),
            ("A,B,C\r\r\n1,2,3\r\r\n1,2,3\r\r\n\u{feff}A,B,C\r3,1,2\n2.0,3.0,1.0", ""),
            (
                "Age,Q [A],Q [B],Q [C],Stars [x],Stars [y]\n30,1st,2nd,3rd,5,4\n2,1st,2nd,3rd,3,3\n1,3rd,1st,2nd,1,5\n9,2nd,3rd,1st,2,2",
                "",
            ),
            (
                "Status,ResponseId,Q1_1,Q1_2,Q1_3\nResponse Type,Response ID,Eat - now - A,Eat - now - B,Eat - now - C\n\
          1,R0,3,2,1\n0,R1,1,2,3\n0,R2,1,2,3\n0,R3,3,1,2\n0,R4,2,3,1",
                "--columns Q1_1..Q1_3",
            ),
            (
                "Respondent ID,Rank these,,,Age\n,A,B,C,Response\n901,1,2,3,30\n902,1,2,3,41\n903,3,1,2,25\n904,2,3,1,60",
                "",
            ),
        ],
    );
    assert_ballots("1 Size>Time>Weight; 1 Time>Weight>Size", &[("Voter,Size,Time,Weight\nx,1,2,3\ny,3,1,2", "")]);
    assert_ballots("1 A=B>C>D; 1 A>B=C>D", &[("A,B,C,D\n1,2,2,4\n1,1,2,3", "")]);
    assert_ballots(
        "1 2>3>1",
        &[("3,1,2", "--format ranks"), ("3 1 2", "--format ranks"), ("2,3,1", "--format orders")],
    );
    assert_ballots("1 B>A", &[("item,rank\nA,2\nB,1", "")]);
    assert_noted("A,B,C\n1,2,\n1,2,\n2,1,N/A", "--unranked below", "Nobody ranked \"C\"");
}

#[test]
fn scores_become_orders() {
    assert_ballots(
        POLL,
        &[
            (
                "Rank,Model,Org,w,x,y,z\n1,A,p,90%,\"1,200.5\",0.1,5\n2,B,p,80%,999,0.3,-1\n3,C,q,70%,12,0.2,7",
                "--scores high --judges all",
            ),
            ("Model;Size;w;x;y;z\nA;7;0,1;1,250;3;2\nB;70;0,2;1,5;1;3\nC;13;0,3;2;2;1", "--scores low --judges w..z"),
            (
                "Model,Size,w,x,y,z\nA,7,1,1,3,2\nB,70,2,2,1,3\nC,13,3,3,2,1\nMean,30,2,2,2,2",
                "--scores low --judges all --columns w..z",
            ),
            (
                "model,benchmark,accuracy\nA,w,3\nA,x,3\nA,y,1\nA,z,2\nB,w,2\nB,x,2\nB,y,3\nB,z,1\nC,w,1\nC,x,1\nC,y,2\nC,z,3",
                "--scores high",
            ),
            ("Dish,Rank,Voter\nA,1,w\nB,2,w\nC,3,w\nA,1,x\nB,2,x\nC,3,x\nA,3,y\nB,1,y\nC,2,y\nA,2,z\nB,3,z\nC,1,z", ""),
        ],
    );
    assert_ballots("1 Price>Weight", &[("Price,Weight,Total\n5,4,9", "--scores high --items all")]);
    assert_ballots(
        "1 10>11; 1 11>10",
        &[("userId,movieId,rating,timestamp\n1,10,4,7\n1,11,3,7\n2,10,2,8\n2,11,5,8", "--scores high")],
    );
    assert_ballots("1 Mean>A=B", &[("Method,x\nA,0\nB,-0\nMean,7", "--scores high --judges x")]);
    assert_eq!(read_dataset("Model,x,y\nA,1,NA\nB,2,5", "--scores high --judges all").profile.unranked(), Unseen);
}

#[test]
fn columns_of_ranks_are_checked_beyond_the_sample() {
    let rows = (1..=1500).map(|rank| format!("item {rank},{rank},{}\n", 1501 - rank));
    let text = format!("Film,Ann,Bo\n{}", rows.collect::<String>());
    let profile = read_dataset(&text, "").profile;
    assert_eq!((profile.items().len(), profile.voter_count()), (1500, 2.0));
    assert!(read_groups(text + "last,1700,", "").unwrap_err().to_string().contains("in \"Ann\""));
}

#[test]
fn survey_exports() {
    let legacy = "V1,V2,V7,Q1_1,Q1_2,Q1_3\nResponseID,ResponseSet,Status,Rank - or not-A,Rank - or not-B,Rank - or not-C\n\
        R1,x,0,1,2,3\nR2,x,16,1,2,3\nR3,x,4,3,1,2\nR4,x,0,2,3,1\nR5,x,8,3,2,1\nR6,x,17,3,2,1";
    let labeled = "StartDate,Status,ResponseId,A,B,C\nx,IP Address,R1,1,2,3\nx,Imported,R2,1,2,3\nx,Offline,R3,3,1,2\n\
        x,IP Address,R4,2,3,1\nx,Survey Preview Spam,R5,3,2,1\nx,Spam,R6,3,2,1";
    assert_ballots(
        POLL,
        &[
            (legacy, ""),
            (labeled, ""),
            (
                "Q (1 = first choice) [A],Q (1 = first choice) [B],Q (1 = first choice) [C]\n1,2,3\n1,2,3\n3,1,2\n2,3,1",
                "",
            ),
            ("A,B,C\n1 (best),2,3 (worst)\n1 - Most liked,2,3\n3 (worst),#1,2\n2,3 (worst),1 (best)", ""),
            ("A,B,C,City,Children\n1,2,3,Rome,4\n1,2,3,Oslo,0\n3,1,2,Rome,2\n2,3,1,Bern,7", "--count none"),
        ],
    );
    assert_noted(legacy, "", "Skipped 2 preview, test or spam responses");
    assert_rejected(&[
        ("A,B,C\n1 (worst),2,3 (best)\n2,3 (best),1 (worst)", "", "says that a higher number is better"),
        ("Q (3 = best) [A],Q (3 = best) [B],Q (3 = best) [C]\n1,2,3\n2,3,1", "", "says that a higher number is better"),
        ("Rate these [A],Rate these [B]\n1,2\n2,1\n1,2", "", "names scores"),
        ("id,Q1[1],Q1[2],Q1[3]\n1,2,1,3\n2,3,1,2", "", "--format orders reads it as a choice table"),
    ]);
}

#[test]
fn codes_among_ranks_are_blanks() {
    assert_ballots(
        "1 A>B; 1 B>C>A; 1 C",
        &[
            ("A,B,C\n1,2,0\n3,1,2\n0,0,1", "--unranked below"),
            ("A,B,C\n1,2,-99\n3,1,2\n99,.,1", "--unranked below"),
            ("A,B,C,overvote_rank\n1,2,,3\n3,1,2,\n,Not ranked,1,2", "--unranked below"),
            ("Driver,x,y,z\nA,1,3,DNS\nB,2,1,Ret\nC,DNF,2,1", "--unranked below --judges all"),
            (
                "race,driver,position\nx,A,1\nx,B,2\nx,C,DNF\ny,A,3\ny,B,1\ny,C,2\nz,A,DSQ\nz,B,0\nz,C,1",
                "--unranked below",
            ),
        ],
    );
    assert_noted("A,B,C\n1,2,0\n3,1,2\n0,0,1", "--unranked below", "Read 3 marks among the ranks");
    assert_rejected(&[
        ("A,B,C\n0,1,2\n2,0,1\n1,2,0\n0,2,1", "--unranked below", "every ballot has a 0"),
        ("voter,item,rank\nx,A,0\nx,B,1\ny,A,1\ny,B,0", "--unranked below", "every ballot has a 0"),
        ("A,B,C\n1,1,0\n1,1,1\n0,1,1\n0,0,1", "--unranked below", "may be scores"),
        ("A,B,C,Exhausted Rank\n1,2,,3\n2,1,3,\n3,1,2,", "--unranked below", "\"Exhausted Rank\" looks like"),
        ("A,B,C,n_ranked\n1,2,,3\n2,1,3,\n3,1,2,", "--unranked below", "\"n_ranked\" looks like a program's variable"),
    ]);
}

#[test]
fn ranks_may_have_gaps_if_many_other_ballots_have_none() {
    let table = format!("A,B,C\n{}1,,3", "1,2,3\n3,1,2\n".repeat(4));
    assert_ballots("4 A>B>C; 1 A>C; 4 B>C>A", &[(&table, "--unranked below")]);
    assert_rejected(&[(&format!("{table}\n1,2,33"), "--unranked below", "are not ranks")]);
}

#[test]
fn specifications_and_averages_are_not_judges() {
    let table = "Model,Params (B),Max Tokens,Average (2 datasets),x,x_stderr,Average precision\nA,7,512,1,0.9,1,0.8\nB,70,900,2,0.5,2,0.6";
    assert_ballots("2 A>B", &[(table, "--scores high --judges all")]);
    assert_ballots("1 A>B; 1 B>A", &[("Flat,Size,Light\nA,4,2\nB,2,5", "--scores high --judges all")]);
    assert_rejected(&[("Model,Size,x\nA,7,0.9\nB,70,0.5", "--scores high --judges all", "If so, --judges x reads")]);
}

#[test]
fn per_sample_logs() {
    assert_ballots(
        "1 A=B; 1 A>B",
        &[
            ("example_id,model,pass1\n0,A,1\n1,A,0\n0,B,0\n1,B,0", "--scores high"),
            (
                "benchmark_id,example_id,model,pass1,count\nh,0,A,1,5\nh,1,A,0,5\nh,0,B,0.2,5\nh,1,B,0,5",
                "--scores high --voter example_id",
            ),
            ("doc_id,model,correct\n7,A,True\n7,B,False\n8,A,True\n8,B,True", "--scores high"),
            ("question,system,bleu\nq,A,31\nq,B,20\nr,A,5\nr,B,5", "--scores high"),
            (
                "benchmark,example_id,model,acc\nh,0,A,1\nh,0,B,0\nh,1,A,1\nh,1,B,1\nk,0,A,0",
                "--scores high --where benchmark=h",
            ),
        ],
    );
    let rows = ["A", "B"].map(|model| {
        (0..1200).map(|example| format!("e{example},{model},{}\n", u8::from(model == "A"))).collect::<String>()
    });
    assert_ballots("1200 A>B", &[(&format!("example_id,model,pass1\n{}", rows.concat()), "--scores high")]);
    assert_rejected(&[(
        "example_id,model,pass1\n0,A,1\n0,A,0\n0,B,0\n0,B,1",
        "--scores high",
        "one row for each voter and item",
    )]);
}

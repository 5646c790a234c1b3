//! Counts, names, groups, several files and priors.

use permutant::Unranked::Unseen;
use permutant::io::{Frame, Source, read_prior, read_rankings};

use crate::{assert_ballots, assert_noted, format_ballots, parse_options, read_dataset, read_groups};

#[test]
fn count_columns() {
    assert_ballots(
        "5 A>B; 2 B>A",
        &[
            ("1st,2nd,Anzahl\nA,B,5\nB,A,2", "--count anzahl"),
            ("Stimmen,order\n5,A>B\n2,B>A", "--count Stimmen"),
            ("winner,loser,qty\nA,B,5\nB,A,2", ""),
            ("A,B,Anzahl\n1,2,5\n2,1,2", "--count Anzahl"),
            ("5,A,B\n2,B,A", "--count 1"),
        ],
    );
    assert_ballots(
        "1 A>B; 1 B>A",
        &[
            ("1st,2nd,weight\nA,B,5\nB,A,2", "--count none"),
            ("Age,1st,2nd\n34,A,B\n22,B,A", ""),
            ("Teilnehmer,1st,2nd\n101,A,B\n102,B,A", ""),
            ("Name,Age,A,B\nx,34,1,2\ny,22,2,1", "--items all"),
            ("Zeit,Alter,1st,2nd\n2.1.2026 10:11:12,34,A,B\n2.1.2026 10:40:02,22,B,A", ""),
            ("voter,Matrikel,1st,2nd\nann,48213,A,B\nbo,10293,B,A", ""),
            ("date,How long have you been here?,1st,2nd\n2026-01-02,7,A,B\n2026-01-03,3,B,A", ""),
            ("date,winner,loser,attendance\n2026-01-02,A,B,950\n2026-01-03,B,A,12000", ""),
            ("Teilnehmer,best,next\n0,A,B\n1,B,A", "--format orders"),
        ],
    );
    let survey = format!("1st,2nd,Mood\n{}", "A,B,4\nB,A,2\n".repeat(10));
    assert_ballots("10 A>B; 10 B>A", &[(&survey, "")]);
    let moods = (0..20).map(|row| format!("x{},y,{}\n", row % 12, 2 + row % 7)).collect::<String>();
    assert_eq!(read_dataset(format!("1st,2nd,Mood\n{moods}"), "").profile.voter_count(), 20.0);
    let with_ids = format!("one,winner,loser\n{}", "7,A,B\n3,B,A\n".repeat(3));
    assert_ballots("3 A>B; 3 B>A", &[(&with_ids, "")]);
    assert_ballots("5 A>B; 2 B>A", &[("Ort,1st,2nd,count\np,A,B,5\nq,B,A,2\nSumme,,,7", "")]);
}

#[test]
fn typed_names_merge_and_declared_ones_do_not() {
    assert_eq!(
        read_dataset("CAFE\u{301} > Straße\nCafé > STRASSE\nCafé\u{a0}> Straße", "").profile.items(),
        ["Café", "Straße"]
    );
    let declared = "# ALTERNATIVE NAME 1: Li\n# ALTERNATIVE NAME 2: LI\n# ALTERNATIVE NAME 3: Li\n1: 1,2,3";
    assert_eq!(read_dataset(declared, "").profile.items(), ["Li", "LI", "Li (2)"]);
    assert_noted("Tea>Milk\nMilk>Tea\nTea>Milk\nTae>Milk", "--unranked below", "check the spelling: \"Tae\"");
}

#[test]
fn case_sensitive_names_stay_distinct() {
    assert_ballots(
        "2 Ab>ab; 1 ab>Ab",
        &[
            ("Ab > ab\nab > Ab\nAb > ab", "--case-sensitive"),
            ("Ab,ab\n1,2\n2,1\n1,2", "--case-sensitive"),
            ("left,right,winner\nAb,ab,Ab\nAb,ab,ab\nab,Ab,Ab", "--case-sensitive"),
        ],
    );
}

#[test]
fn frames_are_recognised_like_files() {
    let mut table = Frame::with_header(["A", "B", "C"]);
    let mut orders = Frame::without_header();
    for (ranks, order) in [([1, 2, 2], [&["A"][..], &["B", "C"]]), ([3, 1, 1], [&["C", "B"], &["A"]])] {
        table.push_row(ranks);
        orders.push_order(order);
    }
    for frame in [table, orders] {
        let datasets = read_rankings(&[Source::frame("frame", frame)], &parse_options("")).unwrap();
        assert_eq!(format_ballots(&datasets[0].profile), "1 A>B=C; 1 B=C>A");
    }
}

#[test]
fn groups_are_separate_problems() {
    for (text, arguments) in [
        ("q,winner,loser\nx,A,B\ny,C,A\nx,A,B", "--by q"),
        ("q,voter,item,rank\nx,1,A,1\ny,1,C,1\nx,1,B,2\ny,1,A,2\nx,2,A,1\nx,2,B,2", "--by q"),
        ("q,Model,u,v\nx,A,9,9\nx,B,1,1\ny,C,5,\ny,A,4,", "--by q --scores high --judges all"),
        ("x Q0 A 1 2 r\nx Q0 B 2 1 r\ny Q0 C 1 2 r\ny Q0 A 2 1 r\nx Q0 A 1 2 s\nx Q0 B 2 1 s", ""),
    ] {
        let groups = read_groups(text, arguments).unwrap().into_iter();
        let groups: Vec<_> =
            groups.map(|dataset| format!("{}: {}", dataset.group.unwrap(), format_ballots(&dataset.profile))).collect();
        assert_eq!(groups, ["x: 2 A>B", "y: 1 C>A"], "{text}");
    }
}

#[test]
fn files_pool_by_name() {
    let read_both =
        |texts: [&str; 2]| read_rankings(&texts.map(|text| Source::bytes("votes", text)), &parse_options(""));
    let pooled = read_both(["B,A\n1,2\n1,2\n2,1", "1st,2nd\nA,\nb,a"]).unwrap().remove(0);
    assert_eq!((&format_ballots(&pooled.profile)[..], &pooled.read.format[..]), ("1 A; 1 A>B; 3 B>A", "ranks+choices"));
    assert!(read_both(["winner,loser\nA,B", "1st,2nd\nC,A"]).unwrap_err().to_string().contains("--unranked"));
}

#[test]
fn a_prior_is_over_the_items_of_the_data() {
    let items = ["A", "B", "C"].map(String::from);
    let prior = |text, arguments| read_prior(&Source::bytes("prior", text), &items, &parse_options(arguments));
    let complete = prior("c > a > b", "--format pairs --by q").unwrap();
    assert_eq!((complete.items(), &format_ballots(&complete)[..]), (&items[..], "1 C>A>B"));
    assert_eq!(prior("C > A", "--unranked unseen").unwrap().unranked(), Unseen);
    assert!(prior("C > A", "").unwrap_err().to_string().contains("--unranked"));
    assert!(prior("C > Z", "").unwrap_err().to_string().contains("\"Z\""));
}

#[test]
fn examples_are_read_in_their_formats() {
    for (file, arguments, format, items, voters) in [
        ("battles.csv", "", "pairs", 6, 30.0),
        ("benchmarks.csv", "--scores high --judges Reasoning..Recall", "scores", 6, 7.0),
        ("choices.csv", "", "choices", 5, 150.0),
        ("lists.txt", "", "orders", 4, 7.0),
        ("runs/bm25.trec", "", "trec", 6, 1.0),
        ("survey.csv", "", "ranks", 5, 28.0),
    ] {
        let path = format!("{}/../../examples/{file}", env!("CARGO_MANIFEST_DIR"));
        let dataset = read_rankings(&[path.into()], &parse_options(arguments)).unwrap().remove(0);
        assert_eq!(
            (&dataset.read.format[..], dataset.profile.items().len(), dataset.profile.voter_count()),
            (format, items, voters)
        );
    }
}

#[test]
fn the_item_limit_is_far_above_that_of_the_dense_models() {
    let games: String = (0..30_000).map(|game| format!("p{game},p{}\n", game + 1)).collect();
    assert_eq!(read_dataset(format!("winner,loser\n{games}"), "").profile.items().len(), 30_001);
}

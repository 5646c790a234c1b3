//! The games and ballots one by one, with their voters, covariates and times.

use itertools::Itertools;
use permutant::Unranked::Below;
use permutant::data::{Dataset, Game, Matchup};
use permutant::io::{Source, read_matchups, read_rankings};

use crate::{assert_ballots, assert_rejected, format_ballots, parse_options, read_dataset, read_groups};

/// Each record's label in the voter column at `position`.
fn list_labels(dataset: &Dataset, position: usize) -> Vec<&str> {
    let column = &dataset.records.voters[position];
    column.indices.iter().map(|&index| column.labels[index as usize].as_str()).collect()
}

fn format_records(Dataset { profile, records, .. }: &Dataset) -> Vec<String> {
    let get_names =
        |record| profile.record_entries(record).iter().map(|entry| &profile.items()[entry.item as usize]).join("");
    records.ballots.iter().map(|&record| format!("{} {}", record.count, get_names(record))).collect()
}

fn read_files(texts: &[&str], arguments: &str) -> Dataset {
    let sources = texts.iter().zip(["x", "y"]).map(|(text, name)| Source::bytes(name, text)).collect_vec();
    read_rankings(&sources, &parse_options(arguments)).unwrap().remove(0)
}

#[test]
fn games_keep_their_order_sides_and_counts() {
    let game = |first, second, score, has_sides, count| Game { first, second, score, has_sides, count };
    let log = "home,away,result,neutral,count\nA,B,0,FALSE,1\nB,A,0.25,yes,2\nA,A,1,,1\nB,A,*,,1\nB,A,1,,0";
    let games = read_dataset(log, "--neutral neutral").records.games.rows;
    assert_eq!(games, [game(0, 1, 0.0, true, 1.0), game(1, 0, 0.25, false, 2.0)]);
    assert_eq!(read_dataset("winner,loser\nA,B", "").records.games.rows, [game(0, 1, 1.0, false, 1.0)]);
    let totals = read_dataset("home,away,home_wins,away_wins,draws\nA,B,3,0,2", "").records.games.rows;
    assert_eq!(totals, [game(0, 1, 1.0, true, 3.0), game(0, 1, 0.5, true, 2.0)]);
    assert!(!read_dataset("player1,player2,win1,win2\nA,B,3,2", "").records.games.rows[0].has_sides);
    assert_rejected(&[
        ("home,away,result,venue\nA,B,1,Rome", "--neutral venue", "line 2: invalid flag \"Rome\" in \"venue\""),
        ("winner,loser,venue\nA,B,1", "--neutral venue", "requires a log with sides"),
    ]);
}

#[test]
fn a_probability_is_a_soft_label_only_if_it_always_favours_the_winner() {
    let log = format!("model_a,model_b,winner,p_b\n{}", "X,Y,model_a,0.25\nX,Y,model_b,0.875\n".repeat(10));
    let list_scores =
        |log: &str| read_dataset(log, "").records.games.rows[..2].iter().map(|game| game.score).collect_vec();
    assert_eq!(list_scores(&log), [0.75, 0.125]);
    assert_eq!(list_scores(&format!("{log}X,Y,model_a,0.6")), [1.0, 0.0]);
    assert_ballots("10 X>Y; 10 Y>X", &[(&log, "")]);
}

#[test]
fn covariates_are_columns_or_relative_differences() {
    let log = "a,b,winner,len_a,len_b,rest,one\nX,Y,a,30,10,-2,1\nX,Y,,1,1,,1\nX,Y,b,0,0,1.5,1";
    let covariates = read_dataset(log, "--covariates len_a:len_b,rest").records.games.covariates;
    let covariates = covariates.iter().map(|covariate| (&covariate.name[..], &covariate.values[..])).collect_vec();
    assert_eq!(covariates, [("len_a:len_b", &[0.5, 0.0][..]), ("rest", &[-2.0, 1.5])]);
    assert_rejected(&[
        (log, "--covariates one", "the covariate \"one\" of --covariates is constant"),
        (log, "--covariates rest:len_a", "line 2: the covariate \"rest:len_a\" has the values -2 and 30"),
        (log, "--covariates winner", "line 2: the covariate \"winner\" is \"a\""),
        (&log.replace("1.5", "NA"), "--covariates rest", "line 4: the covariate \"rest\" is blank"),
        (log, "--covariates len_a:len_c", "\"len_c\""),
    ]);
}

fn format_timed_log(times: &[&str]) -> String {
    format!("winner\tloser\twhen\n{}", times.iter().map(|time| format!("A\tB\t{time}")).join("\n"))
}

#[test]
fn dates_in_common_spellings() {
    // 2026-03-04 is day 20,516.
    for (cells, expected) in [
        (
            &["2026-03-04", "2026/3/4", "2026.03.04", "20260304", "4 March 2026", "Mar 4th, 2026", "Wed, 04-Mar-26"][..],
            20_516.0,
        ),
        (&["04.03.2026", "4.3.26"], 20_516.0),
        (
            &["2026-03-04T18:00:00", "2026-03-04 18:00", "2026-03-04T20:00:00+02:00", "2026/03/04 6:00:00 PM GMT+1"],
            20_516.75,
        ),
        (&["2026-03", "March 2026"], 20_513.0),
    ] {
        let timeline = read_dataset(format_timed_log(cells), "--time when").records.games.timeline.unwrap();
        assert_eq!((timeline.is_calendar, timeline.times), (true, vec![expected; cells.len()]));
    }
    let read_times = |cells| read_dataset(format_timed_log(cells), "--time when").records.games.timeline.unwrap();
    assert_eq!(read_times(&["04/03/2026", "13/03/2026"]).times, [20_516.0, 20_525.0]);
    assert_eq!(read_times(&["03/04/2026", "03/13/2026"]).times, [20_516.0, 20_525.0]);
    let rounds = read_times(&["2026", "2.5"]);
    assert_eq!((rounds.is_calendar, rounds.times), (false, vec![2026.0, 2.5]));
    assert_rejected(&[
        (
            &format_timed_log(&["01/01/2026", "04/03/2026"]),
            "--time when",
            "line 3: the time \"04/03/2026\" in \"when\" is ambiguous",
        ),
        (&format_timed_log(&["13/03/2026", "03/14/2026"]), "--time when", "order day and month differently"),
        (&format_timed_log(&["2026-02-30"]), "--time when", "\"2026-02-30\" in \"when\" is invalid"),
        (&format_timed_log(&["2026-03-04", ""]), "--time when", "line 3: the time \"\""),
        (&format_timed_log(&["2026-03-04", "7"]), "--time when", "mix dates with plain numbers"),
    ]);
}

#[test]
fn each_group_has_its_own_games_covariates_and_times() {
    let log = "q,a,b,winner,x,day\nu,X,Y,a,1,5\nv,Y,X,a,2,6\nu,X,Y,b,3,7\nv,X,Y,a,4,5";
    let games = read_groups(log, "--by q --covariates x --time day").unwrap().remove(1).records.games;
    assert_eq!((games.rows.len(), &games.covariates[0].values[..]), (2, &[2.0, 4.0][..]));
    assert_eq!(games.timeline.unwrap().times, [6.0, 5.0]);
}

#[test]
fn voters_may_cast_several_ballots() {
    for (text, arguments) in [
        ("farmer,plot,ranking\n7,p,A>B\n7,q,B>A\n9,p,A>B", "--voter farmer,plot"),
        ("farmer,plot,A,B\n7,p,1,2\n7,q,2,1\n9,p,1,2", "--voter farmer,plot"),
        ("farmer,plot,1st,2nd\n7,p,A,B\n7,q,B,A\n9,p,A,B", "--voter farmer,plot"),
        ("farmer,plot,winner,loser\n7,p,A,B\n7,q,B,A\n9,p,A,B", "--voter farmer,plot"),
        ("farmer,plot,item,rank\n7,p,A,1\n7,q,A,2\n9,p,A,1\n7,p,B,2\n7,q,B,1\n9,p,B,2", "--voter farmer,plot"),
    ] {
        let dataset = read_dataset(text, arguments);
        assert_eq!(
            (dataset.profile.voter_count(), &format_ballots(&dataset.profile)[..]),
            (2.0, "2 A>B; 1 B>A"),
            "{text}"
        );
        assert_eq!([list_labels(&dataset, 0), list_labels(&dataset, 1)], [["7", "7", "9"], ["p", "q", "p"]], "{text}");
    }
    let anonymous = read_dataset("judge,winner,loser\n,A,B\nann,A,B\n,B,A", "");
    assert_eq!(list_labels(&anonymous, 0), ["votes #1", "ann", "votes #3"]);
}

#[test]
fn ballots_keep_their_order_and_their_voters_ids() {
    for (texts, arguments, expected) in [
        (&["Voter,A,B\nann,2,1\nbo,1,2"][..], "--items all", ["ann", "bo"]),
        (&["Model,ann,bo\nA,1,9\nB,5,2"], "--scores high --judges all", ["ann", "bo"]),
        (&["B > A", "A > B"], "", ["x", "y"]),
        (&["voter,item,rank\nann,B,1\nann,A,2", "voter,item,rank\nann,A,1\nann,B,2"], "", ["ann", "ann (2)"]),
    ] {
        let dataset = read_files(texts, arguments);
        assert_eq!(format_records(&dataset), ["1 BA", "1 AB"], "{texts:?}");
        assert_eq!(list_labels(&dataset, 0), expected);
    }
    let counted = read_dataset("count,1st,2nd\n2,B,A\n0,A,\n1,A,B\n3,B,A", "");
    assert_eq!(format_records(&counted), ["2 BA", "1 AB", "3 BA"]);
    assert_eq!(counted.records.voters, []);
}

#[test]
fn a_pair_log_pooled_with_ballots_has_only_ballot_records() {
    let log = "judge,left,right,result\nann,A,B,0.75\nbo,A,B,0";
    let pooled = read_files(&[log, "B > A"], "");
    assert_eq!(format_records(&pooled), ["0.75 AB", "0.25 BA", "1 BA", "1 BA"]);
    assert_eq!((list_labels(&pooled, 0), pooled.records.games.rows.len()), (vec!["ann", "ann", "bo", "y"], 0));
    assert_eq!(list_labels(&read_files(&["B > A", log], ""), 0), ["x", "ann", "ann", "bo"]);
}

#[test]
fn depth_truncates_ballots_and_drops_the_items_beyond_it() {
    let dataset = read_dataset("A > B > Z > C > D\nC > A = D > B > Z", "--depth 2");
    assert_eq!(format_ballots(&dataset.profile), "1 A>B; 1 C>A=D");
    assert_eq!((dataset.profile.items().join(""), dataset.profile.unranked()), ("ABCD".into(), Below));
    assert_eq!(format_records(&dataset), ["1 AB", "1 CAD"]);
}

#[test]
fn matchups_need_no_outcome() {
    let read = |text, arguments| read_matchups(&Source::bytes("games", text), &parse_options(arguments));
    let expected = Matchup { first: "X".into(), second: "Y".into(), has_sides: true, covariates: vec![] };
    for text in ["X,Y", "home,away\nX,Y", "id,model_a,model_b,winner\n1,X,Y,model_b", r#"[{"p":"X","q":"Y"}]"#] {
        assert_eq!(read(text, "--neutral neutral").unwrap(), std::slice::from_ref(&expected), "{text}");
    }
    let neutral = read("home,away,neutral,u,v\nX,Y,true,3,1", "--neutral neutral --covariates u:v").unwrap();
    assert_eq!(neutral, [Matchup { has_sides: false, covariates: vec![0.5], ..expected }]);
    assert!(read("X,Y,Z", "").unwrap_err().to_string().contains("expected two columns"));
}

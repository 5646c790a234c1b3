//! Pair logs, head-to-head totals and win matrices.

use permutant::Unranked::Unseen;

use crate::{assert_ballots, assert_noted, assert_rejected, read_dataset};

#[test]
fn contestants_and_outcomes() {
    assert_ballots(
        "1 A=C; 2 A>B; 1 C>B",
        &[
            ("model_a,model_b,winner\nA,B,model_a\nB,A,Model B\nB,C,c\nA,C,tie (bothbad)", ""),
            ("answer_a,answer_b,model_a,model_b,choice\nx,y,A,B,A\nx,y,B,A,B\nx,y,C,B,A\nx,y,A,C,both_bad", ""),
            ("Player1,Player2,Winner\nA,B,1\nB,A,2\nB,C,2\nC,A,Draw", ""),
            ("White,Black,Result\nA,B,1-0\nB,A,0-1\nB,C,0-1\nA,C,1/2-1/2", ""),
            ("left,right,left_wins,right_wins,tie,n\nA,B,1,0,0,2\nB,C,0,1,0,1\nA,C,0,0,1,1", ""),
            (
                "winner_id,winner_name,winner_age,loser_id,loser_name,loser_age,draw\n1,A,20,2,B,30,no\n1,A,20,2,B,30,no\n3,C,9,2,B,30,no\n1,A,20,3,C,9,yes",
                "",
            ),
            ("A,B,A\nB,A,A\nB,C,C\nA,C,tie", "--format pairs"),
            (
                "```json\n[{\"left\":\"A\",\"right\":\"B\",\"winner\":\"left\",\"count\":2,\"chat\":[{\"text\":\"a > b; c\"}]},\n\
          {\"winner\":\"right\",\"left\":\"B\",\"right\":\"C\",\"count\":1},{\"left\":\"A\",\"right\":\"C\",\"winner\":\"tie\",\"count\":1}]\n```",
                "",
            ),
        ],
    );
    assert_ballots("1 A>B", &[("a,b,winner\nB,A,A", "")]);
    assert_ballots("1 Tiernan>Drawer", &[("a,b,winner\nDrawer,Tiernan,Tiernan", "")]);

    let log = "judge,winner,loser\nx,A,B\nx,A,B\ny,B,A\n,C,D";
    let profile = read_dataset(log, "").profile;
    assert!(profile.is_pair_log() && profile.unranked() == Unseen);
    assert_eq!((profile.voter_count(), read_dataset(log, "--voter none").profile.voter_count()), (3.0, 4.0));
    assert_noted(log, "", "2 groups that no ballot connects");
}

#[test]
fn results_of_games_and_leaderboards() {
    assert_ballots(
        "1 A=B; 2 A>B",
        &[
            ("home_team,away_team,home_score,away_score\nA,B,2,1\nB,A,0,0\nB,A,9,10", "--scores high"),
            ("player1,player2,score1,score2\nA,B,70,72\nB,A,71,71\nB,A,75,68", "--scores low"),
            ("Date,HomeTeam,AwayTeam,FTHG,FTAG,FTR\n1/2/26,A,B,2,1,H\n2/2/26,B,A,0,0,D\n3/2/26,B,A,0,3,A", ""),
            ("opponent,team,result\nB,A,W\nA,B,T\nA,B,L", ""),
            ("player1,player2,outcome\nA,B,Win\nB,A,Draw\nB,A,Loss", ""),
            ("White,Black,Result\nA,B,1-0\nB,A,½-½\nB,A,0-1", ""),
            ("Model,Average,x,y,z\nA,3,**2.5**,4.5 ± 0.1,2\nB,2,1.5,2.5 ± 0.3,2", "--scores high --judges all"),
        ],
    );
    assert_ballots(
        "1 A>B; 1 B>A",
        &[
            ("race,driver,team,position\nMonza,A,p,1\nMonza,B,q,2\nSpa,B,q,1\nSpa,A,p,2", ""),
            ("Event,Boat,Finish\nMay,A,1\nMay,B,2\nJune,B,1\nJune,A,2", ""),
        ],
    );
}

#[test]
fn outcomes_in_other_spellings() {
    let format_log = |header: &str, [win, loss, tie, unplayed]: [&str; 4]| {
        format!("{header}\nOak,Elm,{win}\nOak,Yew,{loss}\nElm,Yew,{tie}\nElm,Ash,{unplayed}")
    };
    let logs = [
        format_log("model_a,model_b,score", ["A>>B", "B>A", "A=B", ""]),
        format_log("model_a,model_b,verdict", ["[[A>B]]", "[[A<<B]]", "A≈B", "null"]),
        format_log("model_a,model_b,judgment", ["A is better", "Response B", "Both bad", "skipped"]),
        format_log("white,black,result", ["1", "0", "0.5", "*"]),
        format_log("White,Black,Result", ["1 - 0", "0–1", "½ - ½", "*"]),
        format_log("white,black,winner", ["white", "B", "Draw by repetition", "-"]).replace(",white\n", ",W\n"),
        format_log("home,away,result", ["1", "2", "X", "postponed"]),
        format_log("home,away,score", ["3-1", "0:2", "2-2", "NA"]),
        format_log("left,right,outcome", ["1", "-1", "0", ""]),
        format_log("left,right,vote", ["leftvote", "rightvote", "tievote", ""]),
        format_log("model_a,model_b,p_b", ["0", "1.0", "0.5", ""]),
        format_log("home_team,away_team,home_score,away_score", ["2,1", "0,4", "1,1", "NA,NA"]),
        format_log("home,away,home_goals,away_goals,winner", ["2,1,Oak", "0,4,Yew", "1,1,", ",,"]),
        format_log("HomeTeam,AwayTeam,FTHG,FTAG,FTR", ["3,2,H", "2,5,A", "4,4,D", ",,"]),
        format_log("model_a,model_b,winner,len_a,len_b", ["model_a,233,775", "model_b,62,26", "tie,70,53", ",9,8"]),
    ];
    assert_ballots("1 Elm=Yew; 1 Oak>Elm; 1 Yew>Oak", &logs.each_ref().map(|log| (log.as_str(), "")));
    assert_noted(&logs[0], "", "Skipped 1 game without an outcome");
    assert_ballots(
        "1 A=B; 1 A>B",
        &[
            ("winner,loser,tie\nA,B,NO\nB,A,YES", ""),
            ("Players,,Game\nwhite,black,result\nA,B,1\nB,A,0.5", ""),
            ("winner,loser,draw\nA,B,\nB,A,x", ""),
            ("winner,loser,result\nA,B,KO\nB,A,Draw", ""),
        ],
    );
    assert_ballots("1 A>B", &[("judge,candidate_chosen,candidate_not_chosen\n0,A,B", ""), ("won,lost\nA,B", "")]);
    assert_ballots("1 Tietê>Oak", &[("home,away,winner\nTietê,Oak,TIETÊ", "")]);
}

#[test]
fn a_fractional_outcome_is_part_of_a_win_and_part_of_a_loss() {
    assert_ballots(
        "0.9 A>B; 1.1 B>A",
        &[
            ("model_a,model_b,result\nA,B,0.7\nB,A,0.8", ""),
            ("left,right,prob_right\nA,B,30%\nB,A,20%", ""),
            ("model_a,model_b,winner_a,winner_b,winner_tie\nA,B,0.6,0.2,0.2\nB,A,0.8,0.2,0", ""),
        ],
    );
}

#[test]
fn head_to_head_totals_and_win_matrices() {
    assert_ballots(
        "3 A>B; 1 A>C; 4 B>A; 2 C>B",
        &[
            ("player1,player2,win1,win2\nA,B,3,4\nA,C,1,0\nB,C,0,2", ""),
            ("home.team,away.team,home.wins,away.wins\nA,B,3,4\nA,C,1,0\nB,C,0,2", ""),
            ("team,opponent,W,L,total\nA,B,3,4,7\nA,C,1,0,1\nB,C,0,2,2", ""),
            (",A,B,C\nA,,3,1\nB,4,,0\nC,0,2,", "--format wins"),
            ("Team,A,B,C,Total\nC,0,2,x,2\nA,-,3,1,4\nB,4,0,,4", "--format wins"),
        ],
    );
    assert_ballots("5 A=B; 3 A>B; 4 B>A", &[("engine1,engine2,wins,losses,draws\nA,B,3,4,5", "")]);
    assert_ballots("3 1>2; 4 2>1", &[("0,3\n4,0", "--format wins")]);
    assert_rejected(&[
        (",A,B,C\nA,,3,1\nB,4,,0\nC,0,2,", "", "--format wins reads it as a win matrix of 3 items"),
        (",A,B,C\nA,,1,1\nB,1,,2\nC,2,1,", "--unranked unseen", "--format wins"),
        (",A,B\nA,0.5,0.7\nB,0.3,0.5", "--format wins", "line 2: the diagonal has \"0.5\""),
        (",A,B,C\nA,,3,1\nB,4,,0", "--format wins", "no row for \"C\""),
        (",A,B\nA,,3\nZ,4,1", "--format wins", "line 3: the row \"Z\""),
    ]);
}

#[test]
fn unknown_outcomes_and_flags_are_quoted() {
    assert_rejected(&[
        ("home,away,winner\nOak,Elm,draw\nOak,Elm,Tiergarten", "", "line 3: invalid outcome \"Tiergarten\""),
        ("left,right,winner\nA,B,1\nB,A,0", "", "line 2: invalid outcome \"1\""),
        ("left,right,result\nOak,Elm,maybe", "", "line 2: invalid outcome \"maybe\""),
        ("white,black,result\nOak,Elm,0.5\nOak,Elm,0\nElm,Oak,1.5", "", "line 4: invalid outcome \"1.5\""),
        ("a,b,winner\nA,B,A\nC,D,D\nC,D,A", "", "line 4: invalid outcome \"A\""),
        ("winner,loser,tie\nA,B,no\nB,A,perhaps", "", "line 3: invalid tie flag \"perhaps\""),
        ("a,b,winner_a,winner_b\nX,Y,1,0\nX,Y,1,1", "", "line 3: invalid outcome \"1\", \"1\""),
        ("a,b,winner\nA,B,a\nA,B,\u{1b}[2J", "", "line 3: invalid outcome \"\\u{1b}[2J\""),
        ("winner,loser\nA,B\ntie,B", "", "line 3: a tie needs both"),
        ("winner,loser\nA,B\nNA,B", "", "line 3: the contestant \"NA\" could be an item"),
        ("home,away,home_goals,away_goals\nA,B,1,2\nA,B,1,", "", "line 3: one contestant's score is missing"),
        (
            "player1,player2,score1,score2\nA,B,70,72",
            "",
            "--scores low reads it as a pair log of 2 items, starting with \"A > B\"",
        ),
        ("a,b,winner\nX,Y,a\nY,X,b\nX,Y,b\nwinner,b,a\na,X,Y", "", "line 5: the header recurs in another order"),
    ]);
}

//! Tables that are invalid or could be misread, and what their messages must say.

use crate::assert_rejected;

#[test]
fn ambiguous_tables() {
    assert_rejected(&[
        ("A,B,C\nB,A\nC,A,B", "", "line 2: this ballot lists 2 of the 3"),
        ("1,2,3\n3,1,2", "", "--format ranks"),
        ("0,1,2\n1,2,3\n3,1,2", "", "could be ranks, items or scores"),
        (r#"[{"ranking":[3,1,2]},{"ranking":[1,2,3]}]"#, "", "--format orders"),
        ("Choice 1,Choice 2,Choice 3\n1,2,3\n3,1,2", "", "as a choice table"),
        ("Voter,A,B,C\nx,1,2,3\ny,2,3,1\nz,3,1,2", "", "--judges"),
        ("Dish,1,2,3\nA,1,2,1\nB,2,1,2", "", "could be a header or data"),
        ("3,A,B\n8,B,A\n1,A,B", "", "counts or IDs"),
        ("P [A],P [B],Q [A],Q [B]\n1,2,2,1\n2,1,2,1", "", "--columns 1,2 reads"),
        ("Mayor 1st choice,Mayor 2nd choice,Clerk 1st choice\nA,B,X", "", "pick one contest"),
        ("voter,item,rank,round\nx,A,1,1\nx,B,2,1\nx,A,2,2\nx,B,1,2", "", "--by"),
        ("A,B,C,Year\n1,2,3,1\n2,1,3,3\n3,1,2,2\n3,2,1,4\n1,2,3,1", "", "all ties come from \"Year\""),
        ("voter,item,rank,count\nx,A,1,5\nx,B,2,5", "", "\"count\" cannot be used"),
        ("judge,worker,winner,loser\nx,y,A,B", "", "--voter"),
        ("Model,x,y\nA,\"1,234\",5\nB,999,6", "--scores high --judges all", "thousands separator"),
    ]);
}

#[test]
fn counts_under_any_name_are_not_ignored() {
    assert_rejected(&[
        ("1st,2nd,Anzahl\nA,B,5\nB,A,12", "", "\"Anzahl\" could say how many"),
        ("Ort,1st,2nd,Zahl\np,A,B,5\np,B,A,1\nq,A,B,3\nq,B,A,9.0", "", "--count none"),
        ("1st,2nd,n\nA,B,2\nB,A,5", "", "--count none"),
        ("date,1st,2nd,Anzahl\n2026-01-02,A,B,5\n2026-01-03,B,A,12", "", "\"Anzahl\" could say"),
        ("voter,1st,2nd,Stimmen\nann,A,B,5\nbo,B,A,12", "", "\"Stimmen\" could say"),
        ("judge,winner,loser,veces\nx,A,B,5\ny,B,A,2", "", "\"veces\" could say"),
        ("Gender,1st,2nd,Anzahl\nf,A,B,5\nf,B,A,2\nm,A,B,4\nm,B,A,", "", "\"Anzahl\" could say"),
        ("1st,2nd,Anzahl\nA,B,5\nB,A,12\nA,B,3", "", "\"Anzahl\" could say"),
        ("1st,2nd,Anzahl\nA,B,1\nB,A,2\nA,C,3", "", "\"Anzahl\" could say"),
        ("1st,2nd,Anzahl\nA,B,5\nB,A,5", "", "\"Anzahl\" could say"),
        ("Name,Number,1st,2nd\nAnn,48,A,B\nBo,10,B,A", "", "\"Number\" could say"),
        ("A > B,1\nB > A,2", "", "counts or IDs"),
        ("A,B,C,1\nB,C,A,2\nC,A,B,3", "", "counts or IDs"),
        ("A,B,C,Anzahl\n1,2,3,5\n2,1,3,12", "", "ranks but for \"Anzahl\". If it counts voters, --count Anzahl"),
        ("A,B,C,Anzahl\n1,2,3,2\n2,1,3,1", "", "ties come from \"Anzahl\""),
        ("Stimmen,order\n5,A>B\n12,B>A", "", "--count none"),
        ("winner,loser,veces\nA,B,5\nB,A,2", "", "--count none"),
        ("A,B,C,total\n1,2,3,5\n2,1,3,12", "", "--count none"),
        ("A,B,C,Anzahl\n1,2,3,5\n2,1,3,12", "--items A..C", "--count none"),
        ("best,next,Anzahl\nA,B,5\nB,A,12", "--format orders", "--count"),
        ("voter,item,rank,k\nx,A,1,5\nx,B,2,5", "--count k", "--count does not apply"),
    ]);
}

#[test]
fn typos_neither_add_nor_remove_items() {
    assert_rejected(&[
        ("A,B,C\n1,2,\n2,1,3x\n1,2,", "", "line 3: invalid value \"3x\""),
        ("Q [A],Q [B],Q [C]\n1,2,o\n2,1,", "", "line 2: invalid value \"o\""),
        ("1st,2nd\nA,B\nB,A\nExported on 3 May\nThanks", "", "line 4: \"Exported on 3 May\" looks like a footer"),
        ("1st,2nd\nA,B\nB,A\nTotal,2", "", "line 4: \"Total\" looks like a footer"),
        ("1st,2nd\nA,B\nB,A\nThanks", "", "line 4: \"Thanks\" looks like a footer"),
        ("A>B\nB>A\nThanks", "--unranked below", "line 3: \"Thanks\" looks like a footer"),
        ("1st,2nd\nA,B\nNone,A", "", "line 3: \"None\" could be an item or an empty position"),
        ("A>B\nB>A\n2 ballots", "--unranked below", "line 3: \"2 ballots\" looks like a footer"),
    ]);
}

#[test]
fn ratings_are_not_ranks() {
    assert_rejected(&[
        ("A,B,C\n5,3,4\n1,2,3", "", "--scores"),
        ("reviewer,paper,score\nx,A,1\nx,B,2", "", "--scores"),
        ("voter,item,rank\nx,A,1\nx,B,5", "", "line 2: for this voter"),
        ("Who,A,B\np,1,2\nq,2,3\nr,3,1\ns,2,2\nt,3,3\nu,1,3\nv,3,2\nw,2,1", "", "--scores"),
        ("a,b,c,d,e,f,g,h,i,j\n1,2,3,1,2,3,1,2,1,2\n3,2,1,1,1,3,2,1,3,2", "", "may be ratings"),
        ("Choice 1,Choice 2\n70,15\n35,90", "", "--scores"),
        ("Model,Size,x\nA,7,0.5\nB,70,0.6", "--scores high", "--judges"),
    ]);
}

#[test]
fn what_only_looks_like_ballots() {
    assert_rejected(&[
        ("Team,Won,Lost\nA,3,1\nB,1,3\nC,3,1", "", "--scores"),
        ("Model,Org,Score\nA,p,3\nB,p,2\nC,q,1", "--scores high", "--judges"),
        ("ID,Days\n1,Mon;Tue;\n2,Mon;\n3,Mon;Tue;Wed;", "", "found no rankings"),
        ("A\nB\nC", "", "found no rankings"),
        ("A,A,B\nB,B,A\nC,C,C", "", "down the columns"),
        ("Ann: A > B\nBo: B > A", "", "\"Ann: A\" joins"),
        ("3 A > B\n2 B > A", "", "\"3 A\" joins"),
        ("A > B * 3\nB > A * 2", "", "\"B * 3\" joins"),
        ("A > B (3)\nB > A (2)", "", "\"B (3)\" joins"),
        ("- A > B\n- B > A", "", "\"- A\" joins"),
        ("1. A, 2. B\n1. B, 2. A\n1. A, 2. B", "", "numbered with their positions"),
        (r#"[["ann","A>B"],["bo","B>A"],["ann","A>B"]]"#, "", "one name or a whole order"),
        ("A -> B\nB -> A", "", "joined by ->"),
        ("A > B ~ C\nC > B > A", "", "\"B ~ C\" joins"),
        ("A > B\nB >= A", "", "line 2: invalid operator >="),
    ]);
}

#[test]
fn nothing_falls_through_to_lists() {
    assert_rejected(&[
        ("<table>\n<tr>\n<td>A</td>\n<td>B</td>\n</tr>\n</table>", "--unranked below", "HTML or XML"),
        ("<?xml version=\"1.0\"?><Cvr><c>A</c><c>B</c></Cvr>", "--unranked below", "HTML or XML"),
        ("Ann,Rome,red\nBo,Rome,red\nCy,Oslo,blue\nAnn,Oslo,red", "--unranked below", "no name occurs in two columns"),
        ("A,B,C,north\nB,A,C,south\nC,A,B,north\nA,C,B,south", "--unranked below", "\"column 4\" shares no name"),
        ("if a > b\nwhile c > d\ncat e > f", "--unranked below", "share almost no names"),
        ("A > B x3\nB > A x2", "--unranked below", "\"B x3\" joins"),
        ("A > B > C - 3 votes\nB > A > C - 2 votes", "--unranked below", "\"C - 3 votes\" joins"),
        ("A > B > C 3\nB > C > A 2\nC > A > B 12", "--unranked below", "\"C 3\" joins"),
        ("A > B # late\nB > A", "--unranked below", "\"B # late\" joins"),
        (
            "1st,2nd\nA,B\nB,A\nA,B\nChoice 1,Choice 2\nB,A",
            "",
            "line 5: \"Choice 1\", \"Choice 2\" look like a second header",
        ),
        (
            "winner,loser\nSieger,Verlierer\nA,B\nB,A\nA,B",
            "",
            "line 2: \"Sieger\", \"Verlierer\" look like a second header",
        ),
        ("1st,2nd,Why not third?\nA,B,late\nB,A,dull\nA,B,late\nB,A,loud", "", "shares no name"),
        ("1st,2nd\nA,B\nB,A\nA/B,", "", "line 4: \"A/B\" joins"),
    ]);
}

#[test]
fn errors_have_a_line_and_a_value() {
    assert_rejected(&[
        ("A,B,Note\r\n\r\n1,2,\"two\r\nlines\"\r\n2,1,x\r\n1,to,y", "", "line 6: invalid value \"to\""),
        ("A,B,C\n1,2,x\n2,1,x\n1,2,3\n1,2,x", "", "line 2: invalid value \"x\""),
        ("1st,2nd\nA,B\nFish, chips,A", "", "line 3: \"A\" lies beyond"),
        ("count,1st,2nd\n2,A,B\n,B,A", "", "line 3: invalid voter count \"\""),
        ("Model,x\nA,1\na,2", "--scores high --judges x", "line 3: \"a\" has a row above"),
        ("Voter,A,B", "", "no ballots"),
    ]);
}

#[test]
fn options_that_do_not_apply() {
    assert_rejected(&[
        ("A,B\n1,2", "--columns A,Z", "\"Z\", but the columns are \"A\", \"B\""),
        ("winner,loser\nA,B", "--scores low", "--scores does not apply to a pair log"),
        ("winner,loser\nA,B", "--depth 1", "--depth does not apply to a pair log"),
        ("1st,2nd,day\nA,B,1", "--time day", "--time does not apply to a choice table"),
        ("2: A > B", "--by q", "--by requires tabular input"),
    ]);
}

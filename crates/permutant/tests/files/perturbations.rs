//! A table of any layout, with one ordinary change, gives the clean table's ballots or an error.

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::{configure_cases, describe_result, format_counts};

const NAMES: [&str; 4] = ["Oak", "Elm", "Ash", "Yew"];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Layout {
    Arrows,
    Lists,
    Packed,
    Choices,
    Marks,
    Ranks,
    RanksByJudge,
    Scores,
    Long,
    WinnerLoser,
    Outcomes,
    Totals,
    Wins,
}

#[derive(Debug, Clone)]
enum Change {
    /// A column with this header, whose cells cycle through these, at the left or the right.
    StrayColumn {
        header: &'static str,
        cells: &'static [&'static str],
        is_first: bool,
    },
    /// This text in the empty cells.
    Mark(&'static str),
    /// The header again before a row, with its columns and those of the later rows rotated.
    SecondHeader {
        row: Index,
        rotation: usize,
    },
    /// A row of descriptions below the header.
    DescriptionRow,
    Footer(&'static str),
    /// This name for the first item.
    Rename(&'static str),
}

#[derive(Debug)]
struct GeneratedTable {
    header: Option<Vec<String>>,
    rows: Vec<Vec<String>>,
    arguments: &'static str,
}

fn to_cells(cells: impl IntoIterator<Item: ToString>) -> Vec<String> {
    cells.into_iter().map(|cell| cell.to_string()).collect()
}

impl Layout {
    const ALL: [Self; 13] = {
        use Layout::*;
        [Arrows, Lists, Packed, Choices, Marks, Ranks, RanksByJudge, Scores, Long, WinnerLoser, Outcomes, Totals, Wins]
    };

    fn is_pairwise(self) -> bool {
        matches!(self, Self::WinnerLoser | Self::Outcomes | Self::Totals | Self::Wins)
    }

    fn write_table(self, orders: &[Vec<usize>], names: [&str; 4]) -> GeneratedTable {
        let name_order = |order: &Vec<usize>| order.iter().map(|&item| names[item]).collect_vec();
        let find_rank = |order: &Vec<usize>, item| order.iter().position(|&other| other == item).map(|index| index + 1);
        let format_rank = |order, item| find_rank(order, item).map_or_default(|rank| rank.to_string());
        let count_wins =
            |winner, loser| orders.iter().filter(|order| order[..2] == [winner, loser]).count().to_string();
        let map_orders = |to_row: &dyn Fn(&Vec<usize>) -> Vec<String>| orders.iter().map(to_row).collect_vec();
        let map_items = |to_row: &dyn Fn(usize) -> Vec<String>| {
            (0..4).map(|item| [to_cells([names[item]]), to_row(item)].concat()).collect_vec()
        };
        let judge_header =
            || to_cells(["Item".into()].into_iter().chain((0..orders.len()).map(|judge| format!("J{judge}"))));
        let (header, rows) = match self {
            Self::Arrows => (vec![], map_orders(&|order| vec![name_order(order).join(" > ")])),
            Self::Lists => (vec![], map_orders(&|order| to_cells(name_order(order).into_iter().pad_using(4, |_| "")))),
            Self::Packed => (to_cells(["Ranking"]), map_orders(&|order| vec![name_order(order).join(" > ")])),
            Self::Choices => (
                to_cells((1..=4).map(|position| format!("Choice {position}"))),
                map_orders(&|order| to_cells(name_order(order).into_iter().pad_using(4, |_| ""))),
            ),
            Self::Marks => {
                let columns = (1..=4).cartesian_product(0..4);
                let to_row = |order: &_| {
                    to_cells(columns.clone().map(|(rank, item)| u8::from(find_rank(order, item) == Some(rank))))
                };
                (
                    to_cells(columns.clone().map(|(rank, item)| format!("Mayor:{rank}:{}", names[item]))),
                    map_orders(&to_row),
                )
            }
            Self::Ranks => (
                to_cells(names),
                orders.iter().map(|order| to_cells((0..4).map(|item| format_rank(order, item)))).collect(),
            ),
            Self::RanksByJudge => {
                (judge_header(), map_items(&|item| to_cells(orders.iter().map(|order| format_rank(order, item)))))
            }
            Self::Scores => {
                let format_score =
                    |order, item| find_rank(order, item).map_or_default(|rank| format!("0.{}5", 9 - rank));
                (judge_header(), map_items(&|item| to_cells(orders.iter().map(|order| format_score(order, item)))))
            }
            Self::Long => {
                let entries = orders
                    .iter()
                    .enumerate()
                    .flat_map(|(voter, order)| order.iter().zip(1..).map(move |entry| (voter, entry)));
                let rows = entries
                    .map(|(voter, (&item, rank))| vec![format!("v{voter}"), names[item].into(), format!("{rank}")]);
                (to_cells(["voter", "item", "rank"]), rows.collect())
            }
            Self::WinnerLoser => {
                (to_cells(["winner", "loser"]), map_orders(&|order| to_cells(&name_order(order)[..2])))
            }
            Self::Outcomes => (
                to_cells(["model_a", "model_b", "winner"]),
                map_orders(&|order| {
                    let outcome = if order[0] < order[1] { "model_a" } else { "model_b" };
                    to_cells([names[order[0].min(order[1])], names[order[0].max(order[1])], outcome])
                }),
            ),
            Self::Totals => {
                let to_row =
                    |[a, b]: [usize; 2]| vec![names[a].into(), names[b].into(), count_wins(a, b), count_wins(b, a)];
                (to_cells(["player1", "player2", "win1", "win2"]), (0..4).array_combinations().map(to_row).collect())
            }
            Self::Wins => (
                [to_cells([""]), to_cells(names)].concat(),
                map_items(&|winner| to_cells((0..4).map(|loser| count_wins(winner, loser)))),
            ),
        };
        let arguments = match self {
            Self::Scores => "--unranked below --scores high --judges all",
            Self::Wins => "--format wins",
            _ => "--unranked below",
        };
        GeneratedTable { header: Some(header).filter(|header| !header.is_empty()), rows, arguments }
    }
}

impl GeneratedTable {
    fn apply(&mut self, change: &Change) {
        match (change, &mut self.header) {
            (&Change::StrayColumn { header, cells, is_first }, _) => {
                let rows = self
                    .header
                    .iter_mut()
                    .map(|row| (row, header))
                    .chain(self.rows.iter_mut().zip(cells.iter().copied().cycle()));
                for (index, (row, cell)) in rows.enumerate() {
                    row.insert(if is_first { 0 } else { row.len() }, cell.replace('#', &(index + 100).to_string()));
                }
            }
            (&Change::Mark(mark), _) => {
                self.rows.iter_mut().flatten().filter(|cell| cell.is_empty()).for_each(|cell| *cell = mark.into())
            }
            (&Change::SecondHeader { row, rotation }, Some(header)) => {
                let start = row.index(self.rows.len());
                self.rows.insert(start, header.clone());
                self.rows[start..].iter_mut().for_each(|row| row.rotate_left(rotation % header.len()));
            }
            (Change::DescriptionRow, Some(header)) => {
                self.rows.insert(0, to_cells(('a'..).take(header.len()).map(|letter| format!("Frage {letter}"))));
            }
            (&Change::Footer(text), _) => self.rows.push(to_cells([text])),
            _ => {}
        }
    }

    fn to_csv(&self) -> String {
        self.header.iter().chain(&self.rows).map(|row| row.join(",")).join("\n")
    }
}

/// Orders of two to four items, among which every item comes first and some orders are complete.
fn generate_orders() -> impl Strategy<Value = Vec<Vec<usize>>> {
    let order =
        (Just(vec![0, 1, 2, 3]).prop_shuffle(), 2..=4usize).prop_map(|(order, length)| order[..length].to_vec());
    let rotations = (0..4).map(|first| (0..4).map(|offset| (first + offset) % 4).collect_vec());
    vec(order, 4..16).prop_map(move |orders| orders.into_iter().chain(rotations.clone()).collect_vec()).prop_shuffle()
}

fn generate_change() -> impl Strategy<Value = Change> {
    let columns: [(&str, &[&str]); 8] = [
        ("Region", &["north", "south", "south"]),
        ("Who", &["person #"]),
        ("Remarks", &["", "", "came late; sorry", ""]),
        ("Submitted", &["2026-05-01 10:00:#"]),
        ("Response ID", &["#"]),
        ("Age", &["34", "51", "22"]),
        ("Year", &["2024", "2025"]),
        ("Valid", &["TRUE", "FALSE", "TRUE"]),
    ];
    let marks =
        ["NA", "N/A", "-", "0", "-99", "none", "undervote", "under", "skipped", "DNF", "null", "(blank)", "xxx", "?"];
    prop_oneof![
        4 => (select(columns.to_vec()), any::<bool>()).prop_map(|((header, cells), is_first)| Change::StrayColumn { header, cells, is_first }),
        4 => select(marks.to_vec()).prop_map(Change::Mark),
        2 => (any::<Index>(), 0..3usize).prop_map(|(row, rotation)| Change::SecondHeader { row, rotation }),
        1 => Just(Change::DescriptionRow),
        1 => select(&["Total", "Exported on 3 May", "n = 12", "Source: poll"][..]).prop_map(Change::Footer),
        3 => select(&["NA", "Nan", "Null", "None", "N/A", "Nil", "Over", "Total", "Time", "Infinity", "Tie"][..]).prop_map(Change::Rename),
    ]
}

proptest! {
    #![proptest_config(configure_cases(1500))]

    #[test]
    fn one_change_gives_the_clean_ballots_or_an_error(
        layout in select(&Layout::ALL[..]), orders in generate_orders(), change in generate_change(),
    ) {
        let format_expected = |names: [&str; 4]| {
            let length = if layout.is_pairwise() { 2 } else { 4 };
            format_counts(orders.iter().map(|order| (order.iter().take(length).map(|&item| names[item]).join(">"), 1.0)))
        };
        let clean = layout.write_table(&orders, NAMES);
        prop_assert_eq!(describe_result(&clean.to_csv(), clean.arguments), Ok(format_expected(NAMES)), "\n{}", clean.to_csv());

        let mut names = NAMES;
        if let Change::Rename(name) = change {
            names[0] = name;
        }
        let mut changed = layout.write_table(&orders, names);
        changed.apply(&change);
        // Among scores, any number is one.
        let adds_scores = matches!(change, Change::Mark("0" | "-99") | Change::StrayColumn { header: "Age", .. });
        // Without a header, a remark after a complete list is one more name.
        let adds_names = matches!(change, Change::StrayColumn { header: "Remarks", is_first: false, .. });
        let is_ambiguous = (layout == Layout::Scores && adds_scores) || (layout == Layout::Lists && adds_names);
        if let Ok(actual) = describe_result(&changed.to_csv(), changed.arguments) && !is_ambiguous {
            prop_assert_eq!(actual, format_expected(names), "\n{}", changed.to_csv());
        }
    }
}

//! Finds the contestants and the outcome of a pair log.

use itertools::Itertools;

use super::outcome::{FractionColumn, LabelColumn, Outcome};
use super::outcome_labels::{GameResult, SideNames, TIE};
use crate::io::Row;
use crate::io::rankings::options::{Better, Format};
use crate::io::rankings::tables::cells::is_blank;
use crate::io::rankings::tables::column_profile::ColumnProfile;
use crate::io::rankings::tables::schema::TableSchema;
use crate::io::rankings::tables::vocabulary::{ITEMS, OUTCOMES, SIDES, WINNER_LOSER, find_paired_keys, is_named};
use crate::io::words::{contains_word, is_one_of};

/// Words for a winner and a loser that head counts unless their columns hold text.
const WON_LOST: &str = "won/lost|win/lose|win/loss|victor/defeated";
/// Names of outcomes that also head other things, so that most rows must bear them out.
const WEAK_OUTCOMES: &str = "score|judgment|judgement|decision|pref|selected|better|winner model|winning team|win|won";
const TIES: &str = "tie|draw|tied|is tie|is draw|winner tie|ties|draws|drawn|p tie|p draw|prob tie";
/// Codes for a win, a loss and then ties of the first contestant.
const CODES: [&[&str]; 4] = [&["W", "L", "D", "T"], &["win", "loss"], &["win", "lose"], &["won", "lost"]];

/// Two columns whose names differ in one word.
#[derive(Clone, Copy)]
pub(super) struct ColumnPair<'a> {
    pub columns: [&'a ColumnProfile; 2],
    pub words: [&'static str; 2],
}

impl ColumnPair<'_> {
    pub fn indices(&self) -> [usize; 2] {
        self.columns.map(|column| column.index)
    }

    fn has_word(&self, words: &str) -> bool {
        contains_word(&self.columns[0].key, words)
    }

    /// Among readings that explain as many rows, models beat their answers, names beat IDs, and IDs beat ages.
    pub fn rank_as_contestants(&self) -> impl Ord + use<> {
        let ColumnProfile { key, is_text, .. } = self.columns[0];
        let names_items = !key.contains(' ') || self.has_word(ITEMS) || self.has_word("name|player|team");
        (names_items, *is_text, key.ends_with(" id"))
    }
}

/// One way to read the log.
pub(super) struct PairReading<'a> {
    pub contestants: ColumnPair<'a>,
    pub outcome: Outcome,
    /// The result of each sampled row that is valid.
    pub results: Vec<Option<GameResult>>,
}

impl<'a> PairReading<'a> {
    fn new(schema: &TableSchema, contestants: ColumnPair<'a>, outcome: Outcome) -> Self {
        let indices = contestants.indices();
        let results = schema.rows.iter().map(|row| outcome.parse(row, indices.map(|index| &row[index])).ok()).collect();
        Self { contestants, outcome, results }
    }

    pub fn count_played(&self) -> usize {
        self.results.iter().flatten().filter(|&&result| result != GameResult::Unplayed).count()
    }

    pub fn count_valid(&self) -> usize {
        self.results.iter().flatten().count()
    }

    /// The reading of `column` that explains the most rows: as names and labels, as codes, or as a score.
    fn from_column(
        schema: &TableSchema,
        contestants: ColumnPair<'a>,
        column: &ColumnProfile,
        may_be_score: bool,
    ) -> Self {
        let has_cell = |text: &str| schema.rows.iter().any(|row| row[column.index].trim_suffix(".0") == text);
        let with_codes = |codes: Vec<&'static str>| {
            let mut names = schema.rows.iter().flat_map(|row| contestants.indices().map(|index| &row[index]));
            let accepts_names = !names.any(|name| codes.iter().any(|code| code.eq_ignore_ascii_case(name)));
            let sides =
                SideNames { keys: contestants.columns.map(|column| column.key.clone()), words: contestants.words };
            Outcome::Label(LabelColumn::new(column.index, sides, codes, accepts_names, &schema.rows))
        };
        let code_sets = [
            // Without a 2 in sight, a 1 might be the second of 0 and 1.
            (contestants.words[1].len() == 1 && (contestants.words[1] != "2" || has_cell("2")))
                .then(|| contestants.words.into()),
            (has_cell("2") && !has_cell("0")).then(|| vec!["1", "2", "X"]),
            (may_be_score && has_cell("-1")).then(|| vec!["1", "-1", "0"]),
            (contestants.words[0] == "home").then(|| vec!["H", "A", "D"]),
            (contestants.words[0] != "home").then(|| vec!["A", "B"]),
        ];
        // Under white and black, or left and right, `W` and `L` may be sides.
        let has_initials = matches!(contestants.words[0], "white" | "left") && (has_cell("B") || has_cell("R"));
        let initials = has_initials
            .then(|| if contestants.words[0] == "white" { vec!["W", "B", "D"] } else { vec!["L", "R", "T"] });
        let relative = CODES.into_iter().filter(|_| !has_initials).map(<[_]>::to_vec);
        let fraction =
            may_be_score.then_some(Outcome::Fraction(FractionColumn { column: column.index, is_second: false }));
        let mut best = Self::new(schema, contestants, with_codes(vec![]));
        for outcome in code_sets.into_iter().flatten().chain(initials).chain(relative).map(with_codes).chain(fraction) {
            if best.count_valid() == schema.rows.len() {
                break;
            } else if let reading = Self::new(schema, contestants, outcome)
                && reading.count_valid() > best.count_valid()
            {
                best = reading;
            }
        }
        best
    }
}

/// The pairs of columns whose names differ only by one of the `first/second` words.
pub(super) fn find_column_pairs<'a>(schema: &'a TableSchema, words: &'static str) -> Vec<ColumnPair<'a>> {
    let columns = schema.columns.iter().chain(&schema.voter_columns).collect_vec();
    let pairs = find_paired_keys(&columns.iter().map(|column| column.key.as_str()).collect_vec(), words);
    pairs
        .into_iter()
        .map(|pair| ColumnPair { columns: pair.indices.map(|index| columns[index]), words: pair.words })
        .collect()
}

/// The columns of a winner and a loser.
pub(super) fn find_ordered_pairs<'a>(schema: &'a TableSchema) -> Vec<ColumnPair<'a>> {
    let textual = find_column_pairs(schema, WON_LOST).into_iter().filter(|pair| pair.columns[0].is_text);
    find_column_pairs(schema, WINNER_LOSER).into_iter().chain(textual).collect()
}

/// A column that gives one side's score, with `words` beside the side's name: `p_b`, `prob_model_a`, `home_win`.
pub(super) fn find_side_score(schema: &TableSchema, contestants: ColumnPair, words: &str) -> Option<FractionColumn> {
    schema.columns.iter().find_map(|column| {
        let side = contestants.words.iter().position(|side| contains_word(&column.key, side))?;
        let mut others = column.key.split(' ').filter(|word| !contains_word(&contestants.columns[side].key, word));
        let is_score =
            others.next().is_some_and(|word| is_one_of(word, words)) && others.all(|word| is_one_of(word, "win|wins"));
        is_score.then_some(FractionColumn { column: column.index, is_second: side == 1 })
    })
}

/// Whether higher points win without `--scores`: goals, or a score at home.
pub(super) fn is_high_by_convention(schema: &TableSchema, points: [usize; 2]) -> bool {
    schema.columns.iter().any(|column| column.index == points[0] && contains_word(&column.key, "goals|runs|home|host"))
}

/// The equally direct readings that the columns' names allow, or under `--format pairs`, their order.
pub(super) fn list_readings<'a>(schema: &'a TableSchema) -> Vec<PairReading<'a>> {
    let named = |names| schema.columns.iter().filter(move |column| is_named(&column.key, names));
    let tie_column = named(TIES).next().map(|column| column.index);
    let with_tie = |[first, second]: [usize; 2]| [first, second].into_iter().chain(tie_column).collect_vec();
    let (win_pairs, sides): (Vec<_>, Vec<_>) =
        find_column_pairs(schema, SIDES).into_iter().partition(|pair| pair.has_word("winner|win|wins|won"));
    let with_each_side = |outcomes: Vec<Outcome>, needs_text: bool| {
        let contestants = sides.iter().filter(|pair| pair.columns[0].is_text || !needs_text);
        contestants
            .cartesian_product(outcomes)
            .map(|(&pair, outcome)| PairReading::new(schema, pair, outcome))
            .collect_vec()
    };
    let from_columns = |names| {
        let pairs = sides.iter().cartesian_product(named(names).collect_vec());
        let may_be_score = |column: &ColumnProfile| {
            // Other numbers under `score` may be similarities.
            let is_half_points = || {
                schema
                    .rows
                    .iter()
                    .all(|row| row.parse_number(column.index).map_or(true, |score| (2.0 * score).fract() == 0.0))
            };
            is_one_of(&column.key, "result|outcome|res|win|won") || (column.key == "score" && is_half_points())
        };
        pairs.map(|(&pair, column)| PairReading::from_column(schema, pair, column, may_be_score(column))).collect_vec()
    };

    let better = schema.options.scores.unwrap_or(Better::High);
    let point_pairs =
        sides.iter().filter(|pair| pair.columns[0].is_numeric() && pair.has_word("score|goals|points|pts|runs"));
    let mut by_points = with_each_side(point_pairs.map(|pair| Outcome::Points(pair.indices(), better)).collect(), true);
    if schema.options.scores.is_some() && !by_points.is_empty() {
        return by_points;
    }

    let mut by_label = from_columns(OUTCOMES);
    let wins_losses = find_column_pairs(schema, "wins/losses|won/lost|win/loss|w/l")
        .into_iter()
        .filter(|pair| pair.columns[0].is_numeric());
    let count_pairs = win_pairs.iter().copied().chain(wins_losses).collect_vec();
    let by_flags =
        with_each_side(count_pairs.iter().map(|pair| Outcome::Flags(with_tie(pair.indices()))).collect(), false);
    let vote_pairs = sides.iter().filter(|pair| pair.has_word("votes|victories"));
    let total_pairs =
        count_pairs.iter().chain(vote_pairs).filter(|pair| pair.columns[0].is_numeric() && !pair.has_word("winner"));
    let draws = named("d|t").next().map(|column| column.index).filter(|_| tie_column.is_none());
    let totals = total_pairs.map(|pair| Outcome::Totals(with_tie(pair.indices()).into_iter().chain(draws).collect()));
    let mut by_totals = with_each_side(totals.collect(), false);
    by_totals.retain(|reading| !reading.outcome.columns().contains(&reading.contestants.indices()[0]));
    // Counts are flags only if every row says so.
    by_label.extend(
        by_flags.into_iter().filter(|reading| by_totals.is_empty() || reading.count_valid() == schema.rows.len()),
    );
    let (mut by_label, unexplained): (Vec<_>, Vec<_>) =
        by_label.into_iter().partition(|reading| reading.count_played() > 0);
    // Some logs leave the winner of a drawn game blank.
    by_points.retain(|reading| reading.count_played() > 0);
    if let [points] = &by_points[..] {
        let is_blank_draw =
            |(row, result): (&&Row, &Option<GameResult>), column: usize| is_blank(&row[column]) && *result == Some(TIE);
        by_label.retain(|reading| {
            !schema.rows.iter().zip(&points.results).any(|row| is_blank_draw(row, reading.outcome.columns()[0]))
        });
    }

    let remark = named("outcome|result").next().filter(|column| !column.is_numeric()).map(|column| column.index);
    let first_wins = match (tie_column, remark) {
        (None, Some(remark)) => Outcome::FirstWinsUnless { remark },
        (tie_flag, _) => Outcome::FirstWins { tie_flag },
    };
    let by_order =
        find_ordered_pairs(schema).into_iter().map(|pair| PairReading::new(schema, pair, first_wins.clone()));

    let side_scores = sides.iter().filter(|_| by_points.is_empty()).filter_map(|&pair| {
        let fraction = find_side_score(schema, pair, "p|prob|probability|win|wins|won|preferred|better|score")?;
        (!pair.indices().contains(&fraction.column))
            .then(|| PairReading::new(schema, pair, Outcome::Fraction(fraction)))
    });
    let mut by_weak_name = from_columns(WEAK_OUTCOMES).into_iter().chain(side_scores).collect_vec();
    by_weak_name.retain(|reading| 2 * reading.count_played() > schema.rows.len());

    let unnamed = |columns| ColumnPair { columns, words: ["", ""] };
    let by_position = match &schema.columns[..] {
        _ if schema.options.format != Some(Format::Pairs) => None,
        [winner, loser] => {
            Some(PairReading::new(schema, unnamed([winner, loser]), Outcome::FirstWins { tie_flag: None }))
        }
        [first, second, outcome] => {
            let may_be_score = !is_named(&outcome.key, "winner|label|choice|chosen");
            Some(PairReading::from_column(schema, unnamed([first, second]), outcome, may_be_score))
        }
        _ => None,
    };
    let tiers =
        [by_label, by_order.collect(), by_totals, by_weak_name, Vec::from_iter(by_position), by_points, unexplained];
    tiers.into_iter().find(|readings| !readings.is_empty()).unwrap_or_default()
}

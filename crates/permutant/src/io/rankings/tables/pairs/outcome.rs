//! Who won, in one row of a pair log.

use itertools::Itertools;

use super::outcome_labels::{GameResult, LOSS, SideNames, TIE, WIN, parse_tie_or_unplayed};
use crate::Result;
use crate::io::Row;
use crate::io::rankings::counts::check_count;
use crate::io::rankings::options::Better;
use crate::io::rankings::tables::cells::{is_blank, parse_flag, parse_score};
use crate::io::words::fold_name;
use crate::runtime::message::{quote, quote_list};

/// How far probabilities may sum from 1.
const PROBABILITY_TOLERANCE: f64 = 0.02;
/// The number of labels whose results are cached.
const MAX_CACHED_LABEL_COUNT: usize = 16;

/// Where a row's result is.
#[derive(Clone)]
pub(super) enum Outcome {
    /// The first contestant won, unless a column of flags marks a tie.
    FirstWins {
        tie_flag: Option<usize>,
    },
    /// The first contestant won, unless a column of free text says otherwise.
    FirstWinsUnless {
        remark: usize,
    },
    Label(LabelColumn),
    /// One contestant's score, from 0 to 1.
    Fraction(FractionColumn),
    /// Columns of 0 and 1, or of probabilities, for the first, the second and perhaps a tie.
    Flags(Vec<usize>),
    /// Columns of counts, in the same order.
    Totals(Vec<usize>),
    /// Each contestant's points, and which end is better.
    Points([usize; 2], Better),
}

/// A column that names the winner or its side, or has codes such as `H`, `A` and `D`.
#[derive(Clone)]
pub(super) struct LabelColumn {
    column: usize,
    sides: SideNames,
    /// The codes for a win of the first, a win of the second, and then ties.
    codes: Vec<&'static str>,
    /// Whether it may name the winner. It may not if contestants are named like its codes.
    accepts_names: bool,
    cache: Vec<(String, GameResult)>,
}

#[derive(Clone, Copy)]
pub(super) struct FractionColumn {
    pub column: usize,
    /// Whether it holds the second contestant's score.
    pub is_second: bool,
}

impl Outcome {
    pub fn columns(&self) -> &[usize] {
        match self {
            Self::FirstWins { tie_flag } => tie_flag.as_slice(),
            Self::FirstWinsUnless { remark: column }
            | Self::Label(LabelColumn { column, .. })
            | Self::Fraction(FractionColumn { column, .. }) => std::slice::from_ref(column),
            Self::Flags(columns) | Self::Totals(columns) => columns,
            Self::Points(columns, _) => columns,
        }
    }

    /// Whether the winner is listed first.
    pub fn is_ordered(&self) -> bool {
        matches!(self, Self::FirstWins { .. } | Self::FirstWinsUnless { .. })
    }

    #[inline]
    pub fn parse(&self, row: &Row, contestants: [&str; 2]) -> Result<GameResult> {
        let is_tie_word = |name: &str| ["tie", "draw"].iter().any(|word| name.eq_ignore_ascii_case(word));
        match self {
            Self::Label(labels) => labels.parse(row, contestants),
            _ if self.is_ordered() && contestants.into_iter().any(is_tie_word) => {
                Err(row
                    .input_error("a tie needs both contestants; name them, and mark it with 1 in a column called tie"))
            }
            Self::FirstWins { tie_flag: None } => Ok(WIN),
            Self::FirstWins { tie_flag: Some(column) } => match parse_flag(&row[*column]) {
                Some(is_tie) => Ok(if is_tie { TIE } else { WIN }),
                None if is_blank(&row[*column]) => Ok(WIN),
                None if row[*column].eq_ignore_ascii_case("x") || parse_tie_or_unplayed(&row[*column]) == Some(TIE) => {
                    Ok(TIE)
                }
                None => {
                    Err(row.input_error(format!("invalid tie flag {}: expected true or false", quote(&row[*column]))))
                }
            },
            Self::FirstWinsUnless { remark } => {
                Ok(Some(&row[*remark]).filter(|cell| !is_blank(cell)).and_then(parse_tie_or_unplayed).unwrap_or(WIN))
            }
            Self::Fraction(fraction) => fraction.parse(row),
            Self::Flags(columns) => parse_flags(row, columns),
            Self::Totals(columns) => {
                let mut totals = [0.0; 3];
                for (total, &column) in totals.iter_mut().zip(columns) {
                    let count = parse_score(row, column)?.unwrap_or(0.0);
                    *total = check_count(count, &row[column]).map_err(|message| row.input_error(message))?;
                }
                Ok(if totals == [0.0; 3] { GameResult::Unplayed } else { GameResult::Totals(totals) })
            }
            Self::Points([first, second], better) => match (parse_score(row, *first)?, parse_score(row, *second)?) {
                (Some(first), Some(second)) => {
                    Ok((better.score_to_rank(second) + 0.0).total_cmp(&(better.score_to_rank(first) + 0.0)).into())
                }
                (None, None) => Ok(GameResult::Unplayed),
                _ => Err(row.input_error("one contestant's score is missing")),
            },
        }
    }
}

impl LabelColumn {
    pub fn new(
        column: usize,
        sides: SideNames,
        codes: Vec<&'static str>,
        accepts_names: bool,
        sample: &[&Row],
    ) -> Self {
        let labels = sample.iter().map(|row| &row[column]).unique().take(4 * MAX_CACHED_LABEL_COUNT);
        let cache = labels.filter_map(|label| Some((label.into(), sides.parse_label(label)?)));
        Self { column, cache: cache.take(MAX_CACHED_LABEL_COUNT).collect(), sides, codes, accepts_names }
    }

    #[inline]
    fn parse(&self, row: &Row, contestants: [&str; 2]) -> Result<GameResult> {
        let cell = &row[self.column];
        let find_winner = |is_match: &dyn Fn(&str) -> bool| {
            let side = contestants.iter().position(|name| !name.is_empty() && is_match(name));
            side.filter(|_| self.accepts_names).map(|side| [WIN, LOSS][side])
        };
        if let Some(code) = self.codes.iter().position(|code| code.eq_ignore_ascii_case(cell)) {
            return Ok([WIN, LOSS, TIE][code.min(2)]);
        } else if contestants.iter().any(|name| name.eq_ignore_ascii_case(cell))
            && let Some(result) =
                find_winner(&|name| name == cell).or_else(|| find_winner(&|name| name.eq_ignore_ascii_case(cell)))
        {
            return Ok(result);
        } else if let Some(&(_, result)) = self.cache.iter().find(|(label, _)| label == cell) {
            return Ok(result);
        }
        let folded = fold_name(cell);
        let code =
            self.codes.iter().position(|code| fold_name(code) == folded).map(|code| [WIN, LOSS, TIE][code.min(2)]);
        code.or_else(|| find_winner(&|name| fold_name(name) == folded))
            .or_else(|| self.sides.parse_label(cell))
            .ok_or_else(|| {
                let names = contestants.into_iter().filter(|_| self.accepts_names);
                let expected =
                    self.codes.iter().copied().chain(names).chain(self.sides.keys.iter().map(String::as_str));
                row.input_error(format!(
                    "invalid outcome {}: expected {} or \"tie\"",
                    quote(cell),
                    quote_list(expected.unique())
                ))
            })
    }
}

impl FractionColumn {
    #[inline]
    pub fn parse(self, row: &Row) -> Result<GameResult> {
        let cell = &row[self.column];
        let number = parse_flag(cell).map(f64::from).or_else(|| (cell == "1/2").then_some(0.5));
        match number.or_else(|| row.is_number(self.column).then(|| row.parse_number(self.column).ok())?) {
            Some(score @ 0.0..=1.0) => Ok(GameResult::Score(if self.is_second { 1.0 - score } else { score } as f32)),
            _ => parse_tie_or_unplayed(cell).ok_or_else(|| {
                row.input_error(format!("invalid outcome {}: expected a score from 0 to 1", quote(cell)))
            }),
        }
    }
}

#[inline]
fn parse_flags(row: &Row, columns: &[usize]) -> Result<GameResult> {
    let parse = |position: usize| {
        let Some(&column) = columns.get(position).filter(|&&column| !is_blank(&row[column])) else { return Some(0.0) };
        let number = || row.parse_number(column).ok().filter(|number| (0.0..=1.0).contains(number));
        parse_flag(&row[column]).map(f64::from).or_else(number)
    };
    match [0, 1, 2].map(parse) {
        [Some(win), Some(loss), Some(tie)] if (win + loss + tie - 1.0).abs() <= PROBABILITY_TOLERANCE => {
            Ok(GameResult::Score(((win + 0.5 * tie) / (win + loss + tie)) as f32))
        }
        _ if columns.iter().all(|&column| is_blank(&row[column])) => Ok(GameResult::Unplayed),
        _ => {
            let cells = quote_list(columns.iter().map(|&column| &row[column]));
            Err(row.input_error(format!("invalid outcome {cells}: expected one 1 and otherwise 0")))
        }
    }
}

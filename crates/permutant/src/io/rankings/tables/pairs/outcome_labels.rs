//! The text of an outcome that names no contestant: `model_a`, `A>>B`, `½-½`, `tie (bothbad)` or `*`.

use std::cmp::Ordering;

use itertools::Itertools;

use crate::io::rankings::tables::cells::is_blank;
use crate::io::words::{is_one_of, normalize_header};

const TIES: &str = "tie|tied|draw|drawn|drew|equal|same|both|neither|both bad|bothbad|both good|bothgood|\
    both are bad|both are good|tievote|bothbad vote|no preference|no difference|about the same|dead heat";
const UNPLAYED: &str = "postponed|cancelled|canceled|abandoned|unplayed|not played|no result|no contest|void|\
    skip|skipped|pending|scheduled|tbd";
/// Words around a side's name, as in `Response A is slightly better`.
const DECORATIONS: &str = "is|was|much|slightly|significantly|better|win|wins|won|preferred|model|response|answer|\
    assistant|option|player|team|side";

/// The result of one row.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum GameResult {
    Unplayed,
    /// The first contestant's score, from 0 to 1.
    Score(f32),
    /// The first contestant's wins, losses and ties.
    Totals([f64; 3]),
}

pub(super) const WIN: GameResult = GameResult::Score(1.0);
pub(super) const LOSS: GameResult = GameResult::Score(0.0);
pub(super) const TIE: GameResult = GameResult::Score(0.5);

impl From<Ordering> for GameResult {
    fn from(ordering: Ordering) -> Self {
        match ordering {
            Ordering::Greater => WIN,
            Ordering::Less => LOSS,
            Ordering::Equal => TIE,
        }
    }
}

/// How outcomes may refer to the two sides.
#[derive(Clone)]
pub(super) struct SideNames {
    /// The contestants' columns' keys.
    pub keys: [String; 2],
    /// The words in which they differ, such as `home` and `away`.
    pub words: [&'static str; 2],
}

impl SideNames {
    pub fn parse_label(&self, cell: &str) -> Option<GameResult> {
        if let Some(result) = parse_tie_or_unplayed(cell) {
            return Some(result);
        } else if cell.contains(['>', '<', '=', '≈', '~']) {
            return self.parse_verdict(cell);
        } else if let Some(ordering) = parse_scoreline(cell) {
            return Some(ordering.into());
        }
        let key = normalize_header(cell);
        // A bare `A` or `1` may name an item, so it is a side only where the whole column shows it.
        let is_bare = key.len() == 1 && !cell.starts_with('[');
        let side = self.keys.iter().position(|name| *name == key).or_else(|| self.find_side(&key))?;
        (!is_bare).then_some([WIN, LOSS][side])
    }

    fn find_side(&self, key: &str) -> Option<usize> {
        let key = key.strip_suffix("vote").unwrap_or(key).trim_end();
        let word = key.split(' ').filter(|word| !is_one_of(word, DECORATIONS)).exactly_one().unwrap_or(key);
        self.words.iter().position(|side| !side.is_empty() && [word, key].contains(side))
    }

    /// A comparison such as `A>>B`, `[[B>A]]` or `A=B`.
    fn parse_verdict(&self, cell: &str) -> Option<GameResult> {
        let is_operator = |c: char| matches!(c, '>' | '<' | '=' | '≈' | '~');
        let operands = cell.split(is_operator).filter(|operand| !operand.is_empty()).map(|operand| {
            let key = normalize_header(operand);
            self.find_side(&key).or_else(|| ["a", "b"].iter().position(|letter| *letter == key))
        });
        let ordering = match cell.chars().filter(|&c| is_operator(c)).dedup().collect_vec()[..] {
            ['>'] => Ordering::Greater,
            ['<'] => Ordering::Less,
            ['=' | '≈' | '~'] | ['~', '='] => Ordering::Equal,
            _ => return None,
        };
        match operands.collect_array()? {
            [Some(0), Some(1)] => Some(ordering.into()),
            [Some(1), Some(0)] => Some(ordering.reverse().into()),
            _ => None,
        }
    }
}

/// The result of a cell that says that nobody won.
pub(super) fn parse_tie_or_unplayed(cell: &str) -> Option<GameResult> {
    if is_blank(cell) || cell == "*" {
        return Some(GameResult::Unplayed);
    }
    // A reason may follow, as in `tie (bothbad)` or `Draw by repetition`.
    let key = normalize_header(cell.split(['(', ':']).next()?);
    let head = key.split(" by ").next()?;
    let is_tie = is_one_of(head, TIES) || head.strip_prefix("tie ").is_some_and(|reason| is_one_of(reason, TIES));
    match () {
        _ if is_tie || matches!(cell, "=" | "½") || parse_scoreline(cell) == Some(Ordering::Equal) => Some(TIE),
        _ => is_one_of(head, UNPLAYED).then_some(GameResult::Unplayed),
    }
}

/// How the first number of `2-1`, `0 : 3` or `½-½` compares with the second.
fn parse_scoreline(cell: &str) -> Option<Ordering> {
    let parse = |text: &str| match text.trim() {
        "½" | "1/2" => Some(0.5),
        text => text.parse::<f64>().ok().filter(|points| points.is_finite()),
    };
    let (first, second) = cell.split_once(['-', '–', '—', ':'])?;
    parse(first)?.partial_cmp(&parse(second)?)
}

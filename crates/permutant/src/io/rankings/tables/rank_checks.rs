//! Whether numbers are ranks. Ratings or points that passed for ranks would be read in reverse.

use itertools::Itertools;

use super::cells::NO_RANK;
use crate::io::rankings::collector::BallotCollector;
use crate::io::rankings::open_ballots::OpenBallot;

/// With fewer ballots, zeros among small integers are more likely counts than blanks.
const MIN_BALLOT_COUNT_FOR_ZEROS: usize = 3;

/// Whether `values`, which this sorts, start at 1 and skip ranks only after ties: `1,2,2,3` or `1,2,2,4`.
pub(super) fn are_ranks(values: &mut [f64]) -> bool {
    values.sort_unstable_by(f64::total_cmp);
    let mut valid_ranks = 1.0..=1.0;
    let mut ranked_count = 0.0;
    values.chunk_by(|a, b| a == b).all(|tied| {
        let rank = tied[0];
        ranked_count += tied.len() as f64;
        let next_ranks = rank + 1.0..=if tied.len() > 1 { ranked_count + 1.0 } else { rank + 1.0 };
        std::mem::replace(&mut valid_ranks, next_ranks).contains(&rank) && rank == f64::from(rank as u32)
    })
}

/// The ranks that a ballot may skip.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RankGaps {
    /// Only those after a tie.
    AfterTies,
    /// Any, if no rank exceeds the number of items.
    Bounded,
    /// Any, since words like `2nd choice` leave no doubt.
    Any,
}

impl RankGaps {
    /// Whether `values`, which this may sort, are ranks of `item_count` items.
    #[inline]
    pub fn accepts(self, values: &mut [f64], item_count: usize) -> bool {
        match self {
            Self::AfterTies => are_ranks(values),
            Self::Bounded => values.iter().all(|rank| rank.fract() == 0.0 && *rank <= item_count as f64),
            Self::Any => true,
        }
    }
}

/// Whether `value` means "not ranked" among `value_count` ranks: 0, a negative integer, `DNF`, or an impossible 99.
#[inline]
pub(super) fn is_unranked_code(value: f64, value_count: usize) -> bool {
    match value {
        1.0..99.0 => false,
        ..=0.0 => value == NO_RANK || value.fract() == 0.0,
        _ => [99.0, 999.0, 9999.0].contains(&value) && value > value_count as f64,
    }
}

/// Why `values` are not ranks.
pub(super) fn describe_invalid_ranks(values: &[f64]) -> String {
    let values = values.iter().filter(|value| **value != NO_RANK).copied().sorted_by(f64::total_cmp).collect_vec();
    format!(
        "the numbers {}{} are not ranks, which start at 1 and skip a rank only after a tie",
        values.iter().take(8).map(|value| (value * 1e3).round() / 1e3).format(", "),
        if values.len() > 8 { ", …" } else { "" },
    )
}

/// Evidence on whether the zeros and small negative numbers in a set of ballots are blanks.
#[derive(Default)]
pub(super) struct RankEvidence {
    ballot_count: usize,
    pub tied_ballot_count: usize,
    zero_ballot_count: usize,
    single_zero_ballot_count: usize,
    has_small_codes: bool,
}

impl RankEvidence {
    /// Adds one ballot's `values`, and returns them sorted and without the codes for "not ranked".
    pub fn observe(&mut self, values: &[f64], value_count: usize) -> Vec<f64> {
        let zero_count = values.iter().filter(|&&value| value == 0.0).count();
        self.ballot_count += usize::from(!values.is_empty());
        self.zero_ballot_count += usize::from(zero_count > 0);
        self.single_zero_ballot_count += usize::from(zero_count == 1);
        self.has_small_codes |= values.iter().any(|value| (-5.0..=0.0).contains(value));
        let mut ranks = values.iter().copied().filter(|&value| !is_unranked_code(value, value_count)).collect_vec();
        ranks.sort_unstable_by(f64::total_cmp);
        self.tied_ballot_count += usize::from(!ranks.is_sorted_by(|a, b| a < b));
        ranks
    }

    /// Why the zeros may not be blanks. `is_declared` says that an option or a column's name calls the values ranks.
    pub fn find_objection(&self, is_declared: bool) -> Option<&'static str> {
        let is_zero_based = self.zero_ballot_count == self.ballot_count
            && (self.single_zero_ballot_count == self.ballot_count || self.tied_ballot_count > 0);
        let is_like_scores = 4 * self.tied_ballot_count > self.ballot_count
            || (self.ballot_count < MIN_BALLOT_COUNT_FOR_ZEROS && !is_declared);
        match () {
            _ if !self.has_small_codes => None,
            _ if is_zero_based => Some("every ballot has a 0, which may be the first rank, a score or a blank"),
            _ if is_like_scores => Some("these numbers may be scores, since they include 0 or less"),
            _ => None,
        }
    }
}

/// An open ballot whose values are not ranks.
pub(super) struct InvalidBallot {
    pub name: String,
    pub line: usize,
    pub values: Vec<f64>,
}

/// Takes the collector's open ballots, whose values must be ranks, without the marks that mean "not ranked".
pub(super) fn take_ranked_ballots(
    collector: &mut BallotCollector,
    evidence: &mut RankEvidence,
    gaps: RankGaps,
) -> Result<Vec<OpenBallot>, InvalidBallot> {
    let mut ballots = collector.take_open_ballots();
    for OpenBallot { line, name, ranked_items } in &mut ballots {
        let values = ranked_items.iter().map(|ranked| ranked.rank).collect_vec();
        if !gaps.accepts(&mut evidence.observe(&values, values.len()), values.len()) {
            return Err(InvalidBallot { name: name.clone(), line: *line, values });
        }
        ranked_items.retain(|ranked| !is_unranked_code(ranked.rank, values.len()));
        collector.irregularities.unranked_code_count += (values.len() - ranked_items.len()) as f64;
    }
    Ok(ballots)
}

#[cfg(test)]
mod tests {
    use super::are_ranks;

    #[test]
    fn ranks_have_gaps_only_after_ties() {
        let is_valid =
            |digits: &str| are_ranks(&mut digits.bytes().map(|digit| f64::from(digit - b'0')).collect::<Vec<_>>());
        assert!(["", "1", "312", "1223", "1224", "1114", "11335"].into_iter().all(is_valid));
        assert!(!["2", "012", "13", "1225", "1333", "1124"].into_iter().any(is_valid));
    }
}

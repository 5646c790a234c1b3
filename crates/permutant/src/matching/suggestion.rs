//! Which rows to review: those whose true partners would remove the most expected errors.
//!
//! Reviewing a row removes its own error, and part of the error of each rival: a row that competes for one of its
//! candidates. A rival's conditional probabilities come from the exclusion constraints alone, which is exact where the
//! graph is a tree. A batch is credited, for each row, with the largest reduction that any one review gives it. That
//! objective is submodular, and is maximised by the lazy greedy algorithm (Minoux, 1978).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rayon::prelude::*;

use super::marginals::{Candidate, Pair};

/// Less likely candidates are ignored, and a row whose error is smaller is not worth a review.
const MIN_PROBABILITY: f64 = 1e-3;
/// Only this many of the likeliest candidates of a row, and rivals for a column, are considered.
const MAX_CANDIDATE_COUNT: usize = 8;

/// A row to review.
#[derive(Debug, Clone, PartialEq)]
pub struct Suggestion {
    /// The zero-based row.
    pub row: u32,
    /// Its likeliest partners, likeliest first.
    pub candidates: Vec<Candidate>,
    /// The expected number of wrong rows that its answer corrects, beyond the suggestions before it.
    pub gain: f64,
}

/// Up to `count` rows to review, in decreasing order of gain.
pub(super) fn suggest_reviews(
    pairs: impl Iterator<Item = Pair>,
    unmatched_rows: &[f64],
    column_count: usize,
    count: usize,
) -> Vec<Suggestion> {
    let mut candidates =
        unmatched_rows.iter().map(|&probability| vec![Candidate { column: None, probability }]).collect_vec();
    let mut rivals = vec![Vec::new(); column_count];
    for Pair { row, column, probability } in pairs.filter(|pair| pair.probability >= MIN_PROBABILITY) {
        candidates[row as usize].push(Candidate { column: Some(column), probability });
        rivals[column as usize].push((row, probability));
    }
    for list in &mut candidates {
        list.retain(|candidate| candidate.probability >= MIN_PROBABILITY);
        list.sort_by(|a, b| b.probability.total_cmp(&a.probability));
        list.truncate(MAX_CANDIDATE_COUNT);
    }
    for list in &mut rivals {
        list.sort_by(|a, b| b.1.total_cmp(&a.1));
        list.truncate(MAX_CANDIDATE_COUNT);
    }
    let list_reductions = |(row, own): (usize, &Vec<Candidate>)| {
        let error = 1.0 - own.first().map_or(0.0, |candidate| candidate.probability);
        if error < MIN_PROBABILITY {
            return Vec::new();
        }
        let columns = own.iter().filter_map(|candidate| candidate.column);
        let others = columns.flat_map(|column| &rivals[column as usize]).map(|&(rival, _)| rival as usize);
        let others = others.filter(|&rival| rival != row).sorted_unstable().dedup();
        others.map(|rival| (rival, estimate_reduction(own, &candidates[rival]))).chain([(row, error)]).collect()
    };
    let reductions: Vec<Vec<(usize, f64)>> = candidates.par_iter().enumerate().map(list_reductions).collect();

    let mut credited = vec![0.0; candidates.len()];
    let compute_gain = |credited: &[f64], row: usize| {
        reductions[row].iter().fold(0.0, |gain, &(other, reduction)| gain + (reduction - credited[other]).max(0.0))
    };
    // The bits of a non-negative float sort as it does.
    let mut queue: BinaryHeap<_> =
        (0..candidates.len()).map(|row| (compute_gain(&credited, row).to_bits(), Reverse(row))).collect();
    let mut suggestions = Vec::new();
    while suggestions.len() < count
        && let Some((gain_bits, Reverse(row))) = queue.pop()
        && f64::from_bits(gain_bits) >= MIN_PROBABILITY
    {
        let gain = compute_gain(&credited, row);
        if gain.to_bits() < gain_bits {
            queue.push((gain.to_bits(), Reverse(row)));
            continue;
        }
        reductions[row].iter().for_each(|&(other, reduction)| credited[other] = reduction.max(credited[other]));
        suggestions.push(Suggestion { row: row as u32, candidates: candidates[row].clone(), gain });
    }
    suggestions
}

/// How much the probability of a `rival` row's likeliest partner is expected to rise, once the partner of a `reviewed`
/// row is known.
fn estimate_reduction(reviewed: &[Candidate], rival: &[Candidate]) -> f64 {
    let get_claim = |candidate: &Candidate| {
        let shared = reviewed.iter().find(|own| own.column.is_some() && own.column == candidate.column);
        shared.map(|own| own.probability)
    };
    let shared_total: f64 =
        rival.iter().filter(|candidate| get_claim(candidate).is_some()).map(|candidate| candidate.probability).sum();
    let max_unshared =
        rival.iter().find(|candidate| get_claim(candidate).is_none()).map_or(0.0, |candidate| candidate.probability);
    let prior_max = rival.first().map_or(0.0, |candidate| candidate.probability);
    let compute_gain = |answer: &Candidate| {
        // The answer is taken, and each other shared column is conditioned on the reviewed row not taking it.
        let available = rival.iter().filter(|candidate| candidate.column != answer.column);
        let shared = available.filter_map(|candidate| {
            Some(candidate.probability / (1.0 - get_claim(candidate)?).max(candidate.probability))
        });
        let total: f64 = shared.clone().sum();
        let unshared = max_unshared * (1.0 - total).max(0.0) / (1.0 - shared_total).max(MIN_PROBABILITY);
        answer.probability * ((shared.fold(0.0, f64::max) / total.max(1.0)).max(unshared) - prior_max)
    };
    reviewed.iter().map(compute_gain).sum::<f64>().max(0.0)
}

#[cfg(test)]
mod tests {
    use crate::Run;
    use crate::matching::{MatchOptions, Scale, Scores, Unmatched, solve};

    #[test]
    fn a_batch_reviews_one_row_of_each_conflict() {
        // Rows 0 and 1 may swap. Rows 2 and 3 compete for one column. Row 4 is more uncertain, but has no rival.
        let edges = vec![
            (0, 0, 3e9),
            (0, 1, 2e9),
            (1, 0, 2e9),
            (1, 1, 2e9),
            (2, 2, 7e9),
            (3, 2, 3e9),
            (4, 3, 1.0),
            (5, 4, 1e9),
        ];
        let scores = Scores::from_edges(6, 5, edges, Scale::Weight).unwrap();
        let options =
            MatchOptions { unmatched_row: Some(Unmatched::All(1.0)), next: Some(9), ..MatchOptions::default() };
        let suggestions = solve(&scores, &options, &Run::default()).unwrap().next.unwrap();
        assert_eq!(suggestions.len(), 3);
        for (suggestion, (conflict, gain)) in suggestions.iter().zip([(0, 0.8), (1, 0.6), (2, 0.5)]) {
            assert_eq!(suggestion.row / 2, conflict);
            assert!((suggestion.gain - gain).abs() < 1e-6, "{suggestion:?}");
        }
    }
}

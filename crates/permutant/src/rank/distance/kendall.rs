//! Kendall's distance: the number of discordant pairs.

use super::{Concentration, Decomposition, LogNormalizer, PermutationDistance};
use crate::math::permutation::invert;
use crate::{Profile, Unranked};

pub struct KendallDistance;

impl PermutationDistance for KendallDistance {
    fn name(&self) -> &'static str {
        "Kendall distance"
    }

    fn decomposition(&self) -> Decomposition {
        Decomposition::Pairwise
    }

    /// With Z_k the product of (1 - phi^j) / (1 - phi) for j up to k, a ballot that orders k items in tied groups of
    /// sizes g has probability phi^distance times the product of the Z_g, over Z_k.
    fn create_normalizer(&self, profile: &Profile) -> Option<LogNormalizer> {
        let item_count = profile.items().len();
        // The exponent of each (1 - phi^j) / (1 - phi).
        let mut exponents = vec![0.0; item_count + 1];
        for ballot in profile.ballots() {
            let weight = profile.multiplicities()[ballot.voter_group] * ballot.repeat_count;
            let ordered_count = if profile.unranked() == Unranked::Below { item_count } else { ballot.entries.len() };
            ballot.entries.chunk_by(|a, b| a.level == b.level).for_each(|group| exponents[group.len()] += weight);
            exponents[ordered_count - ballot.entries.len()] += weight;
            exponents[ordered_count] -= weight;
        }
        (1..item_count).rev().for_each(|j| exponents[j] += exponents[j + 1]);
        Some(Box::new(move |concentration: Concentration| {
            let phi = concentration.to_phi();
            // 1 + phi + ... + phi^(j - 1), which soon converges, and its logarithm.
            let (mut series, mut log_series) = (0.0, 0.0);
            let terms = exponents[1..].iter().map(|exponent| {
                let next = 1.0 + phi * series;
                if next != series {
                    (series, log_series) = (next, f64::ln(next));
                }
                exponent * log_series
            });
            terms.sum()
        }))
    }
}

/// Kendall's distance from `order` to the ballots, without a table of margins: memory follows the longest ballot.
pub fn count_disagreements(profile: &Profile, order: &[u32]) -> f64 {
    let ranks = invert(order);
    let mut sorted_ranks: Vec<u32> = vec![];
    let mut total = 0.0;
    for ballot in profile.ballots() {
        let mut count = 0;
        sorted_ranks.clear();
        for group in ballot.entries.chunk_by(|a, b| a.level == b.level) {
            let group_ranks = group.iter().map(|entry| ranks[entry.item as usize]);
            for rank in group_ranks.clone() {
                count += sorted_ranks.len() - sorted_ranks.partition_point(|&earlier| earlier < rank);
            }
            for rank in group_ranks {
                sorted_ranks.insert(sorted_ranks.partition_point(|&earlier| earlier < rank), rank);
            }
        }
        if profile.unranked() == Unranked::Below {
            // Each listed item disagrees with the unlisted items that precede it in `order`.
            count += sorted_ranks.iter().enumerate().map(|(listed, &rank)| rank as usize - listed).sum::<usize>();
        }
        total += count as f64 * profile.multiplicities()[ballot.voter_group] * ballot.repeat_count;
    }
    total
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::math::log_space::log_sum_exp;
    use crate::rank::margins::Margins;
    use crate::rank::test_support::generate_partial_profile;

    #[test]
    fn one_ballot_is_equally_likely_at_every_phi_whatever_its_ties_and_gaps() {
        for (seed, unranked) in (0..20).cartesian_product([Unranked::Below, Unranked::Unseen]) {
            let profile = generate_partial_profile(5, 1, unranked, seed);
            let margins = Margins::of(&profile);
            let normalizer = KendallDistance.create_normalizer(&profile).unwrap();
            let compute_log_evidence = |concentration: f64| {
                let orders = (0..5).permutations(5);
                let log_weights = orders.map(|order| -concentration * margins.disagreements(&order)).collect_vec();
                log_sum_exp(&log_weights) + normalizer(Concentration(concentration))
            };
            assert!((compute_log_evidence(0.1) - compute_log_evidence(2.0)).abs() < 1e-9);
        }
    }

    #[test]
    fn counting_by_ballot_agrees_with_the_margins() {
        for (seed, unranked) in (0..5).cartesian_product([Unranked::Below, Unranked::Unseen]) {
            let profile = generate_partial_profile(9, 60, unranked, seed);
            let order = [4, 0, 8, 2, 6, 1, 7, 3, 5];
            assert_eq!(count_disagreements(&profile, &order), Margins::of(&profile).disagreements(&order));
        }
    }
}

//! The probability that an item is among K that each beat all the others (Hughes, Hwang and Xia, Theorem 4).
//!
//! It is a sum over K-subsets, and far too small to estimate from sampled tournaments. So it is computed in log space,
//! over all subsets or by importance sampling.

use rand::RngExt;

use crate::math::log_space::{log_add_exp, log_sum_exp};
use crate::rank::engine::{InferenceOutput, InferenceRequest};
use crate::rank::options::Method;
use crate::{Random, Result, Run, Square};

/// `--method exact` rejects a sum that would take longer, by the fixed estimate.
const MAX_EXACT_SECONDS: f64 = 60.0;
/// The number of mean-field solutions, from random starts, in the proposal's mixture.
const COMPONENT_COUNT: usize = 12;
/// The number of subsets that one replicate proposes.
const PROPOSAL_COUNT: usize = 256;

fn compute_binomial(n: usize, k: usize) -> f64 {
    (0..k.min(n - k)).fold(1.0, |product, i| product * (n - i) as f64 / (i + 1) as f64)
}

/// The log top probabilities, given ln P(a beats b): exact, or in a replicate the log of an unbiased estimate.
pub fn solve(log_win_probabilities: &Square, request: &InferenceRequest) -> Result<InferenceOutput> {
    let item_count = log_win_probabilities.size();
    let k = request.layout.top;
    let unary_terms = log_win_probabilities.rows().map(|row| row.iter().sum()).collect();
    let subsets = SubsetWeights { log_win_probabilities, unary_terms, k };
    let seconds =
        3e-8 * compute_binomial(item_count + 1, k) + 1e-9 * item_count as f64 * compute_binomial(item_count, k - 1);
    let mut output = InferenceOutput::default();
    if k == item_count {
        output.log_top_probabilities = vec![0.0; item_count];
    } else if k == 1 {
        output.log_top_probabilities = subsets.unary_terms;
    } else if seconds < MAX_EXACT_SECONDS && request.allows_exact(seconds) {
        output.log_top_probabilities = vec![f64::NEG_INFINITY; item_count];
        subsets.sum_completions(&subsets.unary_terms, 0.0, k, &mut output.log_top_probabilities, &request.run)?;
    } else if request.is_replicate() && request.method != Method::Exact {
        output.log_top_probabilities = subsets.estimate_log_probabilities(&mut request.run.random(0));
        output.method = Method::Mcmc;
    } else {
        // Only the variance between independent estimates gives their error, so a plain posterior retries in replicates.
        let cause = format!("{item_count} items have {:.1e} sets of {k}", compute_binomial(item_count, k));
        return Err(InferenceRequest::reject_exact_method(&cause));
    }
    Ok(output)
}

/// ln P(a set beats all other items) is the sum of its items' unary terms, minus a term for each pair within it.
struct SubsetWeights<'a> {
    log_win_probabilities: &'a Square,
    unary_terms: Vec<f64>,
    k: usize,
}

impl SubsetWeights<'_> {
    fn pair_term(&self, a: usize, b: usize) -> f64 {
        self.log_win_probabilities[a][b] + self.log_win_probabilities[b][a]
    }

    /// Completes a set of weight `log_weight` with `missing_count` of the last items, each of which would add its entry
    /// of `deltas`. Adds each completed set to its new items' `log_sums`, and returns their total.
    fn sum_completions(
        &self,
        deltas: &[f64],
        log_weight: f64,
        missing_count: usize,
        log_sums: &mut [f64],
        run: &Run,
    ) -> Result<f64> {
        run.check_cancelled()?;
        let first_item = log_sums.len() - deltas.len();
        let mut log_total = f64::NEG_INFINITY;
        let mut later_deltas = vec![];
        for (index, item) in (first_item..=log_sums.len() - missing_count).enumerate() {
            let mut log_sum = log_weight + deltas[index];
            if missing_count > 1 {
                later_deltas.clear();
                let later = deltas[index + 1..].iter().zip(item + 1..);
                later_deltas.extend(later.map(|(delta, other)| delta - self.pair_term(item, other)));
                log_sum = self.sum_completions(&later_deltas, log_sum, missing_count - 1, log_sums, run)?;
            }
            log_sums[item] = log_add_exp(log_sums[item], log_sum);
            log_total = log_add_exp(log_total, log_sum);
        }
        Ok(log_total)
    }

    /// What each item would add to the log weight of a set that contains other items with these probabilities.
    fn compute_deltas(&self, inclusions: impl Iterator<Item = (usize, f64)>) -> Vec<f64> {
        let mut deltas = self.unary_terms.clone();
        for (b, probability) in inclusions {
            deltas.iter_mut().enumerate().for_each(|(a, delta)| *delta -= probability * self.pair_term(a, b));
        }
        deltas
    }

    /// Independent inclusion probabilities that sum to K and are a fixed point of the mean-field equations.
    fn solve_mean_field(&self, rng: &mut Random) -> Vec<f64> {
        let item_count = self.unary_terms.len();
        let mut probabilities = vec![0.0; item_count];
        rand::seq::index::sample(rng, item_count, self.k).iter().for_each(|item| probabilities[item] = 1.0);
        for _ in 0..8 {
            let deltas = self.compute_deltas(probabilities.iter().copied().enumerate().filter(|&(_, p)| p > 1e-4));
            let apply_threshold =
                |threshold: f64| deltas.iter().map(move |delta| 1.0 / (1.0 + (threshold - delta).exp()));
            let mut low = deltas.iter().fold(f64::MAX, |low, delta| low.min(delta - 9.0));
            let mut high = deltas.iter().fold(f64::MIN, |high, delta| high.max(delta + 9.0));
            while high - low > 0.05 + 1e-12 * high.abs() {
                let middle = low.midpoint(high);
                *(if apply_threshold(middle).sum::<f64>() > self.k as f64 { &mut low } else { &mut high }) = middle;
            }
            probabilities = apply_threshold(low).collect();
        }
        // Every set must have a positive probability, or the estimate would be biased.
        let min_probability = 0.25 / item_count as f64;
        probabilities.into_iter().map(|probability| probability.clamp(min_probability, 1.0 - min_probability)).collect()
    }

    /// Importance sampling from a mixture of mean fields. One member of each set is summed out, so no item gets zero.
    fn estimate_log_probabilities(&self, rng: &mut Random) -> Vec<f64> {
        let components = Vec::from_fn(COMPONENT_COUNT, |_| self.solve_mean_field(rng));
        let log_empty_probabilities: Vec<f64> =
            components.iter().map(|component| component.iter().map(|p| (-p).ln_1p()).sum()).collect();
        let mut log_sums = vec![f64::NEG_INFINITY; self.unary_terms.len()];
        for proposal in 0..PROPOSAL_COUNT {
            let component = &components[rng.random_range(0..COMPONENT_COUNT)];
            let mut set: Vec<usize> = (0..component.len()).filter(|&item| rng.random_bool(component[item])).collect();
            if set.len() != self.k {
                continue;
            }
            let compute_log_proposal = |(component, log_empty): (&Vec<f64>, &f64)| {
                log_empty + set.iter().map(|&item| (component[item] / (1.0 - component[item])).ln()).sum::<f64>()
            };
            let log_proposals: Vec<f64> =
                components.iter().zip(&log_empty_probabilities).map(compute_log_proposal).collect();
            let removed = set.swap_remove(proposal % self.k);
            let mut deltas = self.compute_deltas(set.iter().map(|&item| (item, 1.0)));
            let log_remainder: f64 = set.iter().map(|&item| (self.unary_terms[item] + deltas[item]) / 2.0).sum();
            let log_importance = log_remainder + deltas[removed] - log_sum_exp(&log_proposals)
                + (COMPONENT_COUNT as f64 / PROPOSAL_COUNT as f64).ln();
            set.iter().for_each(|&item| deltas[item] = f64::NEG_INFINITY);
            let log_total = log_sum_exp(&deltas);
            set.iter().for_each(|&item| deltas[item] = log_total);
            for (log_sum, delta) in log_sums.iter_mut().zip(deltas) {
                *log_sum = log_add_exp(*log_sum, log_importance + delta - log_total);
            }
        }
        log_sums
    }
}

//! The posterior distribution over matchings.

use std::sync::Arc;

use super::best::RankedMatching;
use super::block::Block;
use super::decision::{Decision, Rule, apply_threshold, minimize_hamming_loss};
use super::exact::ExactPlan;
use super::input_lines::InputLines;
use super::kernel::SamplingOutput;
use super::labels::Labels;
use super::marginals::{Candidate, EdgeMarginals, Pair};
use super::options::{MatchOptions, Method};
use super::orientation::UNMATCHED;
use super::pool::MatchingPool;
use super::scores::{FittedParameter, Scores};
use super::suggestion::{Suggestion, suggest_reviews};
use crate::data::Reading;
use crate::sampler::Diagnostics;
use crate::{Error, Result, Run};

/// The probability of every pair, and the decision.
///
/// It serialises as [`StoredV2`](super::storage::StoredV2), which keeps what later decisions and draws need. For the
/// documented JSON, see [`json`](Self::json).
#[derive(Debug, Clone, PartialEq)]
pub struct Posterior {
    /// The names of the rows.
    pub rows: Labels,
    /// The names of the columns.
    pub columns: Labels,
    /// The value of the `--by` column.
    pub group: Option<String>,
    /// How the input was read, if it was a file or a frame.
    pub read: Option<Reading>,
    /// Remarks on the input and the run, one sentence each.
    pub notes: Vec<String>,
    /// `Exact` if every block was summed, and otherwise the sampler.
    pub method: Method,
    /// The probability that each row has no partner.
    pub unmatched_rows: Vec<f64>,
    /// The probability that each column has no partner.
    pub unmatched_columns: Vec<f64>,
    /// The log of the total weight of all matchings, unless the run did not converge.
    pub log_partition: Option<f64>,
    /// The error of `log_partition`; 0 where exact.
    pub log_partition_error: f64,
    /// The largest standard error of a probability, plus a bound on the effect of any pruning; 0 where exact.
    pub error: f64,
    /// Whether the result is exact or its sampler passed every diagnostic.
    pub converged: bool,
    /// The sampler's convergence diagnostics.
    pub diagnostics: Diagnostics,
    /// The log weight of the sampled blocks along each chain, up to a constant.
    pub traces: Vec<Vec<f64>>,
    /// The decision under the requested rule, unless the run did not converge.
    pub decision: Option<Decision>,
    /// The parameters of the weight model, if one was fitted.
    pub fit: Vec<FittedParameter>,
    /// The likeliest matchings, if they were requested.
    pub best: Vec<RankedMatching>,
    /// The rows to review, if they were requested.
    pub next: Option<Vec<Suggestion>>,
    pub(crate) input: Option<Arc<InputLines>>,
    pub(super) marginals: EdgeMarginals,
    /// The column of each canonical row in the MAP matching.
    pub(super) map_columns: Vec<u32>,
    pub(super) exact_blocks: Vec<Block>,
    pub(super) pool: MatchingPool,
}

impl Posterior {
    /// An exact posterior with no decision and no source of draws yet.
    pub(super) fn new(scores: &Scores, marginals: EdgeMarginals, map_columns: Vec<u32>) -> Self {
        let (unmatched_rows, unmatched_columns) = marginals.compute_unmatched();
        Self {
            rows: scores.rows.clone(),
            columns: scores.columns.clone(),
            group: scores.group.clone(),
            read: scores.read.clone(),
            notes: scores.notes.clone(),
            method: Method::Exact,
            unmatched_rows,
            unmatched_columns,
            log_partition: None,
            log_partition_error: 0.0,
            error: 0.0,
            converged: true,
            diagnostics: Diagnostics::default(),
            traces: Vec::new(),
            decision: None,
            fit: scores.fit.clone(),
            best: Vec::new(),
            next: None,
            input: scores.input.clone(),
            marginals,
            map_columns,
            exact_blocks: Vec::new(),
            pool: MatchingPool::default(),
        }
    }

    /// Adds the sampled blocks to a posterior that covers the rest.
    pub(super) fn with_sampling_output(self, output: SamplingOutput) -> Self {
        let SamplingOutput { method, pool, error, diagnostics, traces, log_partition } = output;
        Self {
            log_partition: self.log_partition.zip(log_partition).map(|(rest, estimate)| rest + estimate.value),
            log_partition_error: self.log_partition_error + log_partition.map_or(0.0, |estimate| estimate.error),
            error: self.error + error,
            converged: diagnostics.converged(),
            method,
            pool,
            diagnostics,
            traces,
            ..self
        }
    }

    /// Adds the decision and the suggestions that `options` request, if the run converged.
    pub(super) fn with_decision(mut self, options: &MatchOptions, run: &Run) -> Result<Self> {
        if self.converged {
            self.decision = Some(self.decide(options.decide, run)?);
            self.next = options.next.map(|count| self.suggest(count)).transpose()?;
        }
        Ok(self)
    }

    /// Whether the result is exact or its sampler passed every diagnostic.
    pub fn converged(&self) -> bool {
        self.converged
    }

    /// The probability that `column` is the partner of `row`, or that `row` has none if `column` is [`UNMATCHED`].
    pub fn probability(&self, row: u32, column: u32) -> f64 {
        if column == UNMATCHED { self.unmatched_rows[row as usize] } else { self.marginals.probability(row, column) }
    }

    /// The pairs whose probability is above 0, in no particular order.
    pub fn pairs(&self) -> impl Iterator<Item = Pair> + Clone + '_ {
        self.marginals.pairs()
    }

    /// For each row, its partner in the decision, and the likeliest alternative if any is possible.
    pub fn partners(&self) -> Vec<(Candidate, Option<Candidate>)> {
        let unmatched = self.unmatched_rows.iter().map(|&probability| Candidate { column: None, probability });
        let mut partners: Vec<_> = unmatched.map(|candidate| (candidate, None)).collect();
        for &(row, column) in self.decision.iter().flat_map(|decision| &decision.pairs) {
            let (chosen, runner_up) = &mut partners[row as usize];
            *runner_up = Some(*chosen).filter(|unmatched| unmatched.probability > 0.0);
            *chosen = Candidate { column: Some(column), probability: self.probability(row, column) };
        }
        for Pair { row, column, probability } in self.pairs() {
            let (chosen, runner_up) = &mut partners[row as usize];
            if chosen.column != Some(column) && runner_up.is_none_or(|other| probability > other.probability) {
                *runner_up = Some(Candidate { column: Some(column), probability });
            }
        }
        partners
    }

    /// The number of rows, of the smaller side, that were sampled rather than summed.
    pub fn sampled_row_count(&self) -> usize {
        if self.method == Method::Exact { 0 } else { self.pool.rows.len() }
    }

    /// The number of draws that the sampler retained, over all chains. Exact blocks have no such limit.
    pub fn retained_draw_count(&self) -> Option<usize> {
        self.pool.columns.len().checked_div(self.sampled_row_count())
    }

    /// The decision under any rule, without solving again. Fails with [`Error::NotConverged`] if the run did not
    /// converge.
    pub fn decide(&self, rule: Rule, run: &Run) -> Result<Decision> {
        self.check_converged()?;
        let partners = match rule.validate()? {
            Rule::Map => self.marginals.orientation.to_partners(self.map_columns.iter().copied()),
            Rule::Hamming => minimize_hamming_loss(&self.marginals, &self.unmatched_rows, run)?,
            Rule::Above(threshold) => apply_threshold(&self.marginals, self.rows.count(), threshold),
        };
        let mut pairs = Vec::with_capacity(partners.len());
        let mut expected_loss = 0.0;
        for (row, column) in (0..).zip(partners) {
            expected_loss += 1.0 - self.probability(row, column);
            pairs.extend((column != UNMATCHED).then_some((row, column)));
        }
        Ok(Decision { rule, pairs, expected_loss })
    }

    /// Up to `count` rows whose review would remove the most expected errors, chosen as one batch. Fails with
    /// [`Error::NotConverged`] if the run did not converge.
    pub fn suggest(&self, count: usize) -> Result<Vec<Suggestion>> {
        self.check_converged()?;
        Ok(suggest_reviews(self.pairs(), &self.unmatched_rows, self.columns.count(), count))
    }

    /// Draws of each row's column, or [`UNMATCHED`]. Fails with [`Error::NotConverged`] if the run did not converge.
    ///
    /// Exact blocks are drawn exactly and independently. Sampled blocks are taken evenly from the chains, in order,
    /// and repeat if `count` exceeds [`retained_draw_count`](Self::retained_draw_count).
    pub fn draws(&self, count: usize, run: &Run) -> Result<Vec<Vec<u32>>> {
        const MAX_ENTRY_COUNT: usize = 1 << 28;
        self.check_converged()?;
        let max_count = MAX_ENTRY_COUNT / (self.rows.count() + 8);
        if count > max_count {
            return Err(Error::TooLarge(format!("{count} draws would not fit in memory; ask for at most {max_count}")));
        }
        let rng = &mut run.random(0);
        let mut draws = vec![self.map_columns.clone(); count];
        for block in &self.exact_blocks {
            ExactPlan::require(block)?.fill_draws(block, &mut draws, rng, run)?;
        }
        self.pool.fill_draws(&mut draws, rng);
        Ok(draws.into_iter().map(|draw| self.marginals.orientation.to_partners(draw)).collect())
    }

    fn check_converged(&self) -> Result<()> {
        self.diagnostics.failure.clone().map_or(Ok(()), |failure| Err(Error::NotConverged(failure)))
    }
}

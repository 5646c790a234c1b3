//! Branch and cut (Grötschel, Jünger and Reinelt, 1984): improves an order, and proves it optimal.

use super::common_divisor::CommonDivisor;
use super::local_search::LocalSearch;
use super::objective::{BestOrder, ROUNDING_TOLERANCE, violation};
use super::relaxation::LinearRelaxation;
use crate::{Random, Result, Run, Square};

/// An order is proven once no other can be better by this fraction of its violation.
const OPTIMALITY_TOLERANCE: f64 = 1e-9;

/// The best order of a strongly connected component that a `budget` of work finds, starting from `order`.
pub fn solve(margins: &Square<f64>, order: Vec<u32>, budget: f64, run: &Run) -> Result<BestOrder> {
    let violation = violation(margins, &order);
    let incumbent = BestOrder { order, violation, lower_bound: 0.0, proven: false, tied: false };
    if run.is_timed_out() {
        return Ok(incumbent);
    }
    let mut search = BranchAndBound {
        margins,
        divisor: CommonDivisor::from_margins(margins, &incumbent.order),
        relaxation: LinearRelaxation::new(margins, &incumbent.order),
        incumbent,
        rng: run.random(0),
        run,
        work: WorkBudget { limit: budget, spent: 0.0, spent_on_root: None, pruned_fraction: 0.0 },
        next_annealing_work: 1e7,
        next_rounding_work: 0.0,
    };
    let bound = search.explore_node(0.0, 0)?;
    if !search.can_prune(bound) && !run.is_timed_out() {
        search.anneal_incumbent((0.04 * budget).max(0.2 * search.work.spent))?;
    }
    let proven = search.can_prune(bound);
    let lower_bound = if proven { search.incumbent.violation } else { search.divisor.round_up(bound) };
    Ok(BestOrder { lower_bound, proven, ..search.incumbent })
}

/// The work allowed and done.
struct WorkBudget {
    limit: f64,
    spent: f64,
    /// The work before the first branching, once there has been one.
    spent_on_root: Option<f64>,
    /// The fraction of the tree that is pruned, counting 2^-depth for each leaf.
    pruned_fraction: f64,
}

impl WorkBudget {
    /// Whether the root has taken half the budget, or all of it is spent, or the tree is projected to take four times
    /// the budget.
    fn is_exhausted(&self) -> bool {
        let fraction = self.spent_on_root.map_or(0.5, |root| root / self.limit + 0.03 + 4.0 * self.pruned_fraction);
        self.spent > self.limit * fraction.min(1.0)
    }
}

struct BranchAndBound<'a> {
    margins: &'a Square<f64>,
    divisor: CommonDivisor,
    relaxation: LinearRelaxation<'a>,
    incumbent: BestOrder,
    rng: Random,
    run: &'a Run<'a>,
    work: WorkBudget,
    /// The work spent at which each primal heuristic next runs.
    next_annealing_work: f64,
    next_rounding_work: f64,
}

impl BranchAndBound<'_> {
    /// Whether no order with a violation of at least `bound` is better than the incumbent.
    fn can_prune(&self, bound: f64) -> bool {
        self.divisor.round_up(bound) >= self.incumbent.violation * (1.0 - OPTIMALITY_TOLERANCE)
    }

    /// Raises `bound`, under the `depth` variables now fixed, until the node is pruned or the budget is exhausted.
    fn explore_node(&mut self, mut bound: f64, depth: i32) -> Result<f64> {
        // Branch once this many iterations leave over three quarters of the gap. The root's bound is the one reported.
        let stall_window = if depth == 0 { 12 } else { 2 };
        let mut bound_history: Vec<f64> = Vec::new();
        let branch = loop {
            if self.can_prune(bound) {
                self.work.pruned_fraction += 0.5_f64.powi(depth);
                return Ok(bound);
            }
            if self.work.is_exhausted() || self.run.is_timed_out() {
                return Ok(bound);
            }
            let objectives = self.relaxation.iterate(&mut self.rng, self.run)?;
            self.work.spent += self.relaxation.estimate_work();
            let progress = self.work.pruned_fraction.max(self.work.spent / self.work.limit);
            self.run.report_progress("proving the best order", progress);
            bound = bound.max(objectives.dual);
            let previous_bound = bound_history.last().copied().unwrap_or(f64::NEG_INFINITY);
            let current_bound = previous_bound.max(objectives.dual);
            bound_history.push(current_bound);
            if current_bound - previous_bound < 0.01 * bound && !self.can_prune(bound) {
                self.run_primal_heuristics()?;
            }

            let cutoff = self.incumbent.violation - self.divisor.value();
            let earlier_bound = bound_history.iter().nth_back(stall_window);
            if earlier_bound.is_some_and(|earlier| cutoff - current_bound > 0.75 * (cutoff - earlier))
                && !self.can_prune(bound.max(objectives.primal))
                && let Some(branch) = self.relaxation.select_branch()
            {
                break branch;
            }
        };
        self.work.spent_on_root.get_or_insert(self.work.spent);
        let mut min_bound = f64::INFINITY;
        for is_inverted in [branch.is_inverted, !branch.is_inverted] {
            self.relaxation.fix_variable(branch.variable, is_inverted);
            min_bound = min_bound.min(self.explore_node(bound, depth + 1)?);
        }
        self.relaxation.release_variable(branch.variable);
        Ok(min_bound)
    }

    /// Rounds the relaxation's point and anneals the incumbent, each as often as its fraction of the work allows.
    fn run_primal_heuristics(&mut self) -> Result<()> {
        if self.work.spent >= self.next_rounding_work {
            let search = LocalSearch::new(self.margins, self.relaxation.round_to_order(&mut self.rng));
            let work = self.update_incumbent(search)?;
            self.next_rounding_work = self.work.spent + 4.0 * work;
        }
        // Annealing is useless unless it can move every item many times.
        if self.work.spent >= self.next_annealing_work.max(100.0 * self.incumbent.order.len().pow(2) as f64) {
            self.anneal_incumbent(0.1 * self.work.spent)?;
            self.next_annealing_work = 2.0 * self.work.spent;
        }
        Ok(())
    }

    fn anneal_incumbent(&mut self, work: f64) -> Result<f64> {
        let search = LocalSearch::new(self.margins, self.incumbent.order.clone());
        let annealed = search.anneal(work, &mut self.rng, self.run)?;
        self.update_incumbent(annealed)
    }

    /// Descends to a local optimum, which replaces the incumbent if it is better. Returns the work of `search`.
    fn update_incumbent(&mut self, search: LocalSearch) -> Result<f64> {
        let LocalSearch { order, work, .. } = search.descend(self.run)?;
        self.work.spent += work;
        let violation = violation(self.margins, &order);
        if (violation - self.incumbent.violation).abs() <= ROUNDING_TOLERANCE * violation {
            self.incumbent.tied |= order != self.incumbent.order;
        } else if violation < self.incumbent.violation {
            self.incumbent = BestOrder { order, violation, tied: false, ..self.incumbent };
        }
        Ok(work)
    }
}

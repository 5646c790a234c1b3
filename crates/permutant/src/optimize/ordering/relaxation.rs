//! The linear programming relaxation, and a lower bound from its dual.
//!
//! Items are indexed by their positions in a good order. Each pair `a < b` has a variable in [0, 1], the degree to
//! which it is inverted, and each triangle `a < b < c` requires `0 <= ab + bc - ac <= 1`. Triangle inequalities are
//! added when they are violated, and a pair gets its variable only once it may leave 0.
//!
//! The program is solved by the proximal method of multipliers (Rockafellar, 1976). Given the multipliers, the best
//! point near a centre is `clamp(centre - reduced cost / proximal weight)`. Each multiplier in turn takes a step in
//! proportion to its triangle's violation there, and the centre follows the point. Any multipliers give a valid bound,
//! so only the speed of a proof depends on convergence.

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;
use rand::seq::SliceRandom;

use super::objective::{ROUNDING_TOLERANCE, compute_mean_violated_margin};
use super::precedence::PrecedenceMatrix;
use crate::{Random, Result, Run, Square};

/// No triangle is added beyond this many triangles or variables, which limits both to about 400 MB. A relaxation that
/// lacks some is only weaker.
const CAPACITY: usize = 2_500_000;

#[derive(Clone, Copy)]
struct PairVariable {
    /// The proximal centre. It is infinite while the variable is fixed, which clamps the value to 0 or 1.
    center: f64,
    /// The reduced cost, divided by the proximal weight.
    reduced_cost: f64,
}

impl PairVariable {
    fn value(self) -> f64 {
        (self.center - self.reduced_cost).clamp(0.0, 1.0)
    }

    /// The value that minimises the Lagrangian.
    fn minimizer(self) -> f64 {
        if self.center.is_finite() { f64::from(self.reduced_cost < 0.0) } else { self.value() }
    }
}

struct TriangleInequality {
    /// The variables of its pairs ab, bc and ac.
    variables: [u32; 3],
    /// Positive where the upper bound is active, and negative where the lower is. Divided by the proximal weight.
    multiplier: f64,
}

impl TriangleInequality {
    fn evaluate(&self, variables: &[PairVariable]) -> f64 {
        let [ab, bc, ac] = self.variables.map(|index| variables[index as usize].value());
        ab + bc - ac
    }

    fn add_to_reduced_costs(&self, multiplier: f64, variables: &mut [PairVariable]) {
        for (index, term) in self.variables.into_iter().zip([multiplier, multiplier, -multiplier]) {
            variables[index as usize].reduced_cost += term;
        }
    }
}

/// The two objective values, which meet at the program's optimum.
pub struct ObjectiveValues {
    /// No order that respects the fixed variables has a smaller violation.
    pub dual: f64,
    /// The violation of the current point.
    pub primal: f64,
}

/// A variable to branch on.
pub struct BranchingVariable {
    pub variable: usize,
    /// Whether its value is nearer to 1.
    pub is_inverted: bool,
}

/// The program, its point and its multipliers.
pub struct LinearRelaxation<'a> {
    margins: &'a Square<f64>,
    items: Vec<u32>,
    proximal_weight: f64,
    variable_indices: HashMap<[u32; 2], u32>,
    /// Each variable's pair, and the cost of inverting it.
    pairs: Vec<([u32; 2], f64)>,
    variables: Vec<PairVariable>,
    triangles: Vec<TriangleInequality>,
    precedences: PrecedenceMatrix,
}

impl<'a> LinearRelaxation<'a> {
    /// Starts with no triangles, at an `order` that contradicts some margin.
    pub fn new(margins: &'a Square<f64>, order: &[u32]) -> Self {
        let mut relaxation = Self {
            margins,
            items: order.to_vec(),
            proximal_weight: compute_mean_violated_margin(margins, order),
            variable_indices: HashMap::new(),
            pairs: Vec::new(),
            variables: Vec::new(),
            triangles: Vec::new(),
            precedences: PrecedenceMatrix::new(order.len()),
        };
        // Pairs beyond the capacity count as costing 0, which is their minimum.
        let is_violated = |&[a, b]: &[usize; 2]| margins[order[a] as usize][order[b] as usize] < 0.0;
        for pair in (0..order.len()).array_combinations().filter(is_violated).take(CAPACITY / 4) {
            relaxation.get_or_insert_variable(pair.map(|position| position as u32));
        }
        relaxation
    }

    /// Fixes a variable at 1 if `is_inverted`, and otherwise at 0.
    pub fn fix_variable(&mut self, variable: usize, is_inverted: bool) {
        self.variables[variable].center = if is_inverted { f64::INFINITY } else { f64::NEG_INFINITY };
    }

    /// Undoes [`Self::fix_variable`].
    pub fn release_variable(&mut self, variable: usize) {
        self.variables[variable].center = self.variables[variable].value();
    }

    /// Updates the set of triangles, and takes a few proximal steps.
    pub fn iterate(&mut self, rng: &mut Random, run: &Run) -> Result<ObjectiveValues> {
        self.separate_triangles(rng, run)?;
        for _ in 0..5 {
            run.check_cancelled()?;
            for variable in &mut self.variables {
                variable.center = if variable.center.is_finite() { variable.value() } else { variable.center };
            }
            // With one pass for each move of the centre, the method can diverge.
            self.update_multipliers();
            self.update_multipliers();
        }
        for (&(pair, _), variable) in self.pairs.iter().zip(&self.variables) {
            self.precedences.set_inversion(pair, variable.value());
        }
        let objectives = self.evaluate_objectives();
        self.adapt_proximal_weight(objectives.primal);
        Ok(objectives)
    }

    /// The estimated nanoseconds of [`Self::iterate`].
    pub fn estimate_work(&self) -> f64 {
        (self.triangles.len() * (70 + self.items.len() / 12) + self.variables.len() * 20 + 1000) as f64
    }

    /// A random order that is close to the point.
    pub fn round_to_order(&self, rng: &mut Random) -> Vec<u32> {
        let mut positions = (0..self.items.len() as u32).collect_vec();
        self.precedences.sort_by_random_pivots(&mut positions, rng);
        positions.into_iter().map(|position| self.items[position as usize]).collect()
    }

    /// A fractional variable whose triangles have large multipliers, and whose items are in many fractional pairs.
    pub fn select_branch(&self) -> Option<BranchingVariable> {
        let fractionalities = self.variables.iter().map(|variable| 0.5 - (variable.value() - 0.5).abs()).collect_vec();
        let mut multiplier_sums = vec![0.0; self.variables.len()];
        for triangle in &self.triangles {
            triangle.variables.iter().for_each(|&index| multiplier_sums[index as usize] += triangle.multiplier.abs());
        }
        let mut item_fractionalities = vec![0.0; self.items.len()];
        for (&(pair, _), fractionality) in self.pairs.iter().zip(&fractionalities) {
            pair.iter().for_each(|&item| item_fractionalities[item as usize] += fractionality);
        }
        let candidates = (0..self.variables.len()).filter(|&variable| fractionalities[variable] > 0.1);
        let scores = candidates.map(|variable| {
            let [a, b] = self.pairs[variable].0.map(|item| item_fractionalities[item as usize]);
            (variable, fractionalities[variable] * multiplier_sums[variable] * a * b)
        });
        let (variable, _) = scores.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(BranchingVariable { variable, is_inverted: self.variables[variable].value() > 0.5 })
    }

    fn get_or_insert_variable(&mut self, pair: [u32; 2]) -> u32 {
        *self.variable_indices.entry(pair).or_insert_with(|| {
            let [a, b] = pair.map(|position| self.items[position as usize] as usize);
            self.pairs.push((pair, self.margins[a][b]));
            self.variables.push(PairVariable { center: 0.0, reduced_cost: self.margins[a][b] / self.proximal_weight });
            self.variables.len() as u32 - 1
        })
    }

    /// Removes the inactive triangles and adds violated ones. Each of those has a pair that is partly inverted.
    fn separate_triangles(&mut self, rng: &mut Random, run: &Run) -> Result<()> {
        self.triangles.retain(|triangle| triangle.multiplier != 0.0);
        let mut active: HashSet<_> = self.triangles.iter().map(|triangle| triangle.variables).collect();
        let inverted = self.pairs.iter().zip(&self.variables).filter(|(_, variable)| variable.value() > 0.0);
        for pairs in inverted.map(|(&(pair, _), _)| pair).collect_vec().chunks(1 << 15) {
            run.check_cancelled()?;
            if self.variables.len().max(self.triangles.len()) >= CAPACITY || run.is_timed_out() {
                break;
            }
            for [a, b, c] in self.precedences.find_violated_triangles(pairs, rng) {
                let variables = [[a, b], [b, c], [a, c]].map(|pair| self.get_or_insert_variable(pair));
                if active.insert(variables) {
                    self.triangles.push(TriangleInequality { variables, multiplier: 0.0 });
                }
            }
        }
        self.triangles.shuffle(rng);
        Ok(())
    }

    /// One pass of coordinate ascent.
    fn update_multipliers(&mut self) {
        // A step of 1/3 would just satisfy a triangle whose three variables are free. Over-relaxation converges faster.
        const STEP_SIZE: f64 = 1.4 / 3.0;
        let variables = &mut self.variables[..];
        for triangle in &mut self.triangles {
            let unprojected = triangle.multiplier + STEP_SIZE * triangle.evaluate(variables);
            let multiplier = unprojected - unprojected.clamp(0.0, STEP_SIZE);
            triangle.add_to_reduced_costs(multiplier - triangle.multiplier, variables);
            triangle.multiplier = multiplier;
        }
    }

    /// The reduced costs are recomputed here, so that rounding errors cannot accumulate in the Lagrangian bound.
    fn evaluate_objectives(&mut self) -> ObjectiveValues {
        let mut dual = 0.0;
        let mut primal = 0.0;
        let relative_error = f64::EPSILON * self.variables.len() as f64;
        self.variables.iter_mut().for_each(|variable| variable.reduced_cost = 0.0);
        for triangle in &self.triangles {
            triangle.add_to_reduced_costs(triangle.multiplier, &mut self.variables);
            dual -= (triangle.multiplier.max(0.0) + relative_error * triangle.multiplier.abs()) * self.proximal_weight;
        }
        for (variable, &(_, margin)) in self.variables.iter_mut().zip(&self.pairs) {
            // Summing violations, not changes from the initial order, avoids cancellation between large margins.
            let get_violation = |value: f64| margin.max(0.0) * value - margin.min(0.0) * (1.0 - value);
            let multiplier_term = variable.reduced_cost * self.proximal_weight;
            variable.reduced_cost += margin / self.proximal_weight;
            dual += get_violation(variable.minimizer()) + multiplier_term * variable.minimizer();
            primal += get_violation(variable.value());
        }
        ObjectiveValues { dual: dual * (1.0 - ROUNDING_TOLERANCE), primal }
    }

    /// Residual balancing: a large weight leaves the point behind the reduced costs, and a small one lets it violate
    /// the triangles. Equalising the two parts of the duality gap lets one run handle margins of very different sizes.
    fn adapt_proximal_weight(&mut self, primal_objective: f64) {
        let variable_gaps =
            self.variables.iter().map(|variable| variable.reduced_cost * (variable.value() - variable.minimizer()));
        let triangle_gaps = self.triangles.iter().map(|triangle| {
            (triangle.multiplier * triangle.evaluate(&self.variables) - triangle.multiplier.max(0.0)).abs()
        });
        let noise = (ROUNDING_TOLERANCE * primal_objective / self.proximal_weight).max(f64::MIN_POSITIVE);
        let gap_ratio = (3.0 * variable_gaps.sum::<f64>() + noise) / (triangle_gaps.sum::<f64>() + noise);
        let factor = gap_ratio.powf(0.2).clamp(0.5, 2.0);
        self.proximal_weight /= factor;
        self.variables.iter_mut().for_each(|variable| variable.reduced_cost *= factor);
        self.triangles.iter_mut().for_each(|triangle| triangle.multiplier *= factor);
    }
}

//! The posterior of the prior's scales, by nested Laplace approximation (Rue, Martino and Chopin 2009).

use std::collections::BTreeMap;
use std::sync::Arc;

use super::super::likelihood::Likelihood;
use super::super::linalg::Solver;
use super::laplace::{LaplaceApproximation, LikelihoodExpansion, LogPosterior};
use super::prior::{LogScales, PriorFamily};
use crate::{Result, Run};

/// The spacing of the grid over a log scale.
const GRID_SPACING: f64 = 0.4;
/// The spread is integrated on the grid if its log has at least this posterior deviation.
const MIN_GRID_DEVIATION: f64 = 0.25;
/// Below that, it is integrated by three-point Gauss-Hermite quadrature, and below this it is fixed at its mode.
const MIN_QUADRATURE_DEVIATION: f64 = 0.06;
/// Priors whose log evidence is this far below the best are omitted.
pub const MAX_LOG_EVIDENCE_GAP: f64 = 5.0;

#[derive(Clone, Copy)]
enum ScaleAxis {
    Spread,
    Drift,
}

impl ScaleAxis {
    fn select(self, log_scales: &mut LogScales) -> &mut f64 {
        match self {
            Self::Spread => &mut log_scales.spread,
            Self::Drift => &mut log_scales.drift,
        }
    }

    /// The prior is truncated to these scales, so that the means are finite if some item never loses.
    fn contains(self, log_scale: f64) -> bool {
        let max_scale = match self {
            Self::Spread => 10.0,
            Self::Drift => 30.0,
        };
        (0.01..=max_scale).contains(&log_scale.exp())
    }
}

/// The approximation under one prior, with its unnormalised log weight in a mixture.
pub struct MixtureComponent {
    pub approximation: LaplaceApproximation,
    pub log_weight: f64,
}

#[derive(Clone)]
struct GridPoint {
    log_scales: LogScales,
    log_evidence: f64,
    expansion: Arc<LikelihoodExpansion>,
}

/// The search for the scales of one family of priors. It remembers where it ended, and resumes from there.
pub struct ScaleSearch {
    family: PriorFamily,
    likelihood: Arc<dyn Likelihood>,
    pub power: f64,
    pub log_scales: LogScales,
    expansion: Arc<LikelihoodExpansion>,
    pub solver: Solver,
}

impl ScaleSearch {
    pub fn new(
        family: PriorFamily,
        likelihood: Arc<dyn Likelihood>,
        log_scales: LogScales,
        expansion: Arc<LikelihoodExpansion>,
        run: &Run,
    ) -> Result<Self> {
        let mut search = Self { family, likelihood, power: 1.0, log_scales, expansion, solver: Solver::Dense };
        search.solver = Solver::select(&search.build_posterior(log_scales).build_hessian(&search.expansion), run)?;
        Ok(search)
    }

    /// The same search for another likelihood or family, whose sparsity pattern may differ.
    pub fn restart(
        &self,
        family: Option<PriorFamily>,
        likelihood: Arc<dyn Likelihood>,
        position: Vec<f64>,
        run: &Run,
    ) -> Result<Self> {
        let expansion = LikelihoodExpansion::new(&*likelihood, position);
        Self::new(family.unwrap_or_else(|| self.family.clone()), likelihood, self.log_scales, expansion, run)
    }

    fn build_posterior(&self, log_scales: LogScales) -> LogPosterior {
        LogPosterior {
            likelihood: self.likelihood.clone(),
            power: self.power,
            prior: self.family.instantiate(log_scales),
        }
    }

    fn approximate(
        &self,
        log_scales: LogScales,
        start: &Arc<LikelihoodExpansion>,
        run: &Run,
    ) -> Result<LaplaceApproximation> {
        LaplaceApproximation::new(self.build_posterior(log_scales), start.clone(), &self.solver, run)
    }

    fn evaluate(&self, log_scales: LogScales, start: &Arc<LikelihoodExpansion>, run: &Run) -> Result<GridPoint> {
        run.report_progress("fitting ratings", run.elapsed() / run.time_limit);
        let approximation = self.approximate(log_scales, start, run)?;
        let log_evidence = approximation.compute_log_evidence(run)?;
        Ok(GridPoint { log_scales, log_evidence, expansion: approximation.expansion })
    }

    /// Evaluates a grid along one axis, outwards while the log evidence is within `max_gap` of the best.
    fn extend_grid(&self, grid: &mut BTreeMap<i32, GridPoint>, axis: ScaleAxis, max_gap: f64, run: &Run) -> Result<()> {
        for direction in [1, -1] {
            loop {
                let best = grid.values().map(|point| point.log_evidence).fold(f64::NEG_INFINITY, f64::max);
                let end = if direction > 0 { grid.last_key_value() } else { grid.first_key_value() };
                let (&index, point) = end.expect("the grid has its origin");
                let mut log_scales = point.log_scales;
                *axis.select(&mut log_scales) += f64::from(direction) * GRID_SPACING;
                if point.log_evidence < best - max_gap
                    || !axis.contains(*axis.select(&mut log_scales))
                    || run.is_timed_out()
                {
                    break;
                }
                grid.insert(index + direction, self.evaluate(log_scales, &point.expansion, run)?);
            }
        }
        Ok(())
    }

    /// Moves to the mode along one axis: the vertex of the parabola through the grid's best point and its neighbours.
    fn maximize(&mut self, axis: ScaleAxis, run: &Run) -> Result<AxisProfile> {
        let mut grid = BTreeMap::from([(0, self.evaluate(self.log_scales, &self.expansion, run)?)]);
        self.extend_grid(&mut grid, axis, 0.0, run)?;
        let best = grid.iter().max_by(|a, b| a.1.log_evidence.total_cmp(&b.1.log_evidence));
        let (&index, best) = best.expect("the grid has its origin");
        self.log_scales = best.log_scales;
        self.expansion = best.expansion.clone();
        let mut log_evidence = best.log_evidence;
        let mut deviation = GRID_SPACING;
        if let (Some(lower), Some(upper)) = (grid.get(&(index - 1)), grid.get(&(index + 1))) {
            let slope = (upper.log_evidence - lower.log_evidence) / 2.0;
            let curvature = (2.0 * best.log_evidence - upper.log_evidence - lower.log_evidence).max(1e-2);
            *axis.select(&mut self.log_scales) += GRID_SPACING * slope / curvature;
            log_evidence += slope * slope / curvature / 2.0;
            deviation = GRID_SPACING / curvature.sqrt();
        }
        Ok(AxisProfile {
            grid,
            deviation,
            log_integral: log_evidence + (deviation * std::f64::consts::TAU.sqrt()).ln(),
        })
    }

    /// Whether the parameters are few enough for dense matrices, which makes each further fit cheap.
    pub fn is_dense(&self) -> bool {
        matches!(self.solver, Solver::Dense)
    }

    pub fn fit_at_current_scales(&mut self, log_weight: f64, run: &Run) -> Result<MixtureComponent> {
        let approximation = self.approximate(self.log_scales, &self.expansion, run)?;
        self.expansion = approximation.expansion.clone();
        Ok(MixtureComponent { approximation, log_weight })
    }

    /// The family's posterior. The drift is fixed at its mode, and so is the spread unless `may_integrate` is set, the
    /// parameters are few and the spread is uncertain.
    pub fn fit(&mut self, may_integrate: bool, run: &Run) -> Result<Vec<MixtureComponent>> {
        if self.family.has_drift() {
            self.maximize(ScaleAxis::Drift, run)?;
        }
        let AxisProfile { mut grid, deviation, log_integral } = self.maximize(ScaleAxis::Spread, run)?;
        if !may_integrate || !self.is_dense() || deviation < MIN_QUADRATURE_DEVIATION {
            return Ok(vec![self.fit_at_current_scales(log_integral, run)?]);
        }
        if deviation < MIN_GRID_DEVIATION {
            let build_component = |(node, weight): (f64, f64)| {
                let log_scales = LogScales { spread: self.log_scales.spread + node * deviation, ..self.log_scales };
                let approximation = self.approximate(log_scales, &self.expansion, run)?;
                Ok(MixtureComponent { approximation, log_weight: log_integral + weight.ln() })
            };
            return [(0.0, 2.0 / 3.0), (-3f64.sqrt(), 1.0 / 6.0), (3f64.sqrt(), 1.0 / 6.0)]
                .map(build_component)
                .into_iter()
                .collect();
        }
        self.extend_grid(&mut grid, ScaleAxis::Spread, MAX_LOG_EVIDENCE_GAP, run)?;
        let build_component = |point: GridPoint| {
            let approximation = self.approximate(point.log_scales, &point.expansion, run)?;
            Ok(MixtureComponent { approximation, log_weight: point.log_evidence + GRID_SPACING.ln() })
        };
        grid.into_values().map(build_component).collect()
    }
}

/// The log evidence along one axis.
struct AxisProfile {
    grid: BTreeMap<i32, GridPoint>,
    /// The posterior standard deviation of the log scale.
    deviation: f64,
    /// ln of the evidence's integral over the log scale.
    log_integral: f64,
}

//! Each item's log worths through time.

use super::fit::{FittedModel, SkewnessCorrection};
use super::linalg::{LANE_COUNT, extract_lane};
use super::scale::WorthScale;
use crate::math::vector::add_scaled;
use crate::rank::posterior::LogWorthMoments;
use crate::{Result, Run};

/// With this many draws, a standard deviation has a relative error of 5%.
const DRAW_COUNT: usize = 192;
/// The batches of draws that are in memory at once.
const ROUND_BATCH_COUNT: usize = 4;

/// The moments of every state under the most probable prior, relative to the scale's reference at the end of the log.
pub fn compute_history(
    fit: &FittedModel,
    correction: &SkewnessCorrection,
    scale: WorthScale,
    run: &Run,
) -> Result<Vec<Vec<LogWorthMoments>>> {
    let layout = &fit.layout;
    let convert_to_relative = |mut position: Vec<f64>, current: &[f64]| {
        let reference = scale.compute_reference(&current[..layout.item_count()]);
        for item in 0..layout.item_count() {
            let shift = current[item] - reference - position[layout.get_current_state(item)];
            position[layout.get_states(item)].iter_mut().for_each(|state| *state += shift);
        }
        position
    };
    let mut mean_position = fit.best().mode.clone();
    add_scaled(&mut mean_position, 1.0, &correction.mean_shift);
    let means = convert_to_relative(mean_position.clone(), &fit.center_log_worths(&mean_position));

    let mut variances = vec![0.0; layout.state_count()];
    let mut rng = run.random(0);
    for round in 0..DRAW_COUNT / (ROUND_BATCH_COUNT * LANE_COUNT) {
        let batches = fit.best().sample_probes(ROUND_BATCH_COUNT, &run.fork(round as u64))?;
        for (deviations, lane) in itertools::iproduct!(&batches, 0..LANE_COUNT) {
            let position: Vec<f64> = mean_position
                .iter()
                .zip(extract_lane(deviations, lane))
                .map(|(mean, deviation)| mean + deviation)
                .collect();
            let current = fit.extract_ratings(&position, &mut rng);
            for ((variance, value), mean) in
                variances.iter_mut().zip(convert_to_relative(position, &current)).zip(&means)
            {
                *variance += (value - mean).powi(2) / DRAW_COUNT as f64;
            }
        }
    }
    let describe_state = |state: usize| LogWorthMoments {
        time: layout.state_times()[state],
        mean: means[state],
        deviation: f64::sqrt(variances[state]),
    };
    Ok(Vec::from_fn(layout.item_count(), |item| layout.get_states(item).map(describe_state).collect()))
}

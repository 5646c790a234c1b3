//! The rating model's part of the summary.

use std::f64::consts::SQRT_2;

use jiff::Timestamp;
use rayon::prelude::*;

use super::input::RatingInput;
use super::prediction::Predictor;
use super::scale::{ELO_SCALE, WorthScale};
use super::ties::bisect;
use super::{COEFFICIENT, LOG_WORTH};
use crate::rank::model::ModelInput;
use crate::rank::posterior::{Interval, LogWorthMoments, ParameterIndex, Posterior};
use crate::rank::summary::{Coefficient, HistoryPoint, RatingSummary, Summary};
use crate::{Result, Run};

const DAYS_PER_YEAR: f64 = 365.25;
const SECONDS_PER_DAY: f64 = 86_400.0;

pub fn summarize_ratings(input: &ModelInput, posterior: &Posterior, summary: &mut Summary, run: &Run) -> Result<()> {
    let fit = posterior.rating_fit.as_ref().expect("inference stores the fit");
    let scale = WorthScale::new(input)?;
    let level = summary.level;
    let worths = compute_worth_intervals(posterior, scale, level);
    let is_calendar = input.dataset.records.games.timeline.as_ref().is_some_and(|timeline| timeline.is_calendar);
    let time_unit = if is_calendar { DAYS_PER_YEAR } else { 1.0 };

    let quantile = bisect(0.0..10.0, |quantile| libm::erf(quantile / SQRT_2) < level);
    let convert_history = |(history, current): (&Vec<LogWorthMoments>, &Interval)| {
        let convert_point = |(index, &LogWorthMoments { time, mean, deviation }): (usize, &LogWorthMoments)| {
            let [mean, low, high] = match index + 1 == history.len() {
                true => [current.mean, current.low, current.high],
                false => [0.0, -quantile, quantile].map(|quantile| scale.convert(mean + quantile * deviation)),
            };
            HistoryPoint { time, date: is_calendar.then(|| format_date(time)).flatten(), mean, low, high }
        };
        history.iter().enumerate().map(convert_point).collect()
    };
    let matchups = input.rating_inputs.matchups.as_ref().filter(|_| summary.converged);
    summary.ratings = RatingSummary {
        coefficients: Some(summarize_coefficients(posterior, level)),
        comparison_counts: Some(RatingInput::new(input.profile(), &input.dataset.records).count_comparisons()),
        design_effect: Some(fit.design_effect),
        drift: fit.drift_variance.map(|variance| ELO_SCALE * (variance * time_unit).sqrt()),
        history: fit.history.as_ref().map(|history| history.iter().zip(&worths).map(convert_history).collect()),
        predictions: matchups.map(|matchups| Predictor::new(input, posterior).predict(matchups, run)).transpose()?,
    };
    summary.worths = Some(worths);
    if fit.component_count > 1 {
        summary.notes.push(format!(
            "The items form {} groups with no comparison between them. The gaps between the groups come from \
             the prior alone.",
            fit.component_count
        ));
    }
    Ok(())
}

fn compute_worth_intervals(posterior: &Posterior, scale: WorthScale, level: f64) -> Vec<Interval> {
    let draws = &posterior.find_parameter(LOG_WORTH).expect("inference draws log worths").draws;
    let references: Vec<f64> = draws.par_iter().map(|log_worths| scale.compute_reference(log_worths)).collect();
    let compute_interval = |item: usize| {
        let convert =
            |(log_worths, reference): (&Vec<f32>, &f64)| scale.convert(f64::from(log_worths[item]) - reference);
        Interval::from_draws(draws.iter().zip(&references).map(convert).collect(), level)
    };
    (0..posterior.layout.size).into_par_iter().map(compute_interval).collect()
}

fn summarize_coefficients(posterior: &Posterior, level: f64) -> Vec<Coefficient> {
    let Some(parameter) = posterior.find_parameter(COEFFICIENT) else { return vec![] };
    let ParameterIndex::Labels(names) = &parameter.index else { unreachable!("coefficients are indexed by name") };
    let summarize = |(index, name): (usize, &String)| {
        let draws = parameter.draws.iter().map(|draw| ELO_SCALE * f64::from(draw[index])).collect();
        let Interval { mean, low, high } = Interval::from_draws(draws, level);
        Coefficient { name: name.clone(), mean, low, high }
    };
    names.iter().enumerate().map(summarize).collect()
}

fn format_date(day_count: f64) -> Option<String> {
    Some(Timestamp::from_second((day_count * SECONDS_PER_DAY).round() as i64).ok()?.strftime("%F").to_string())
}

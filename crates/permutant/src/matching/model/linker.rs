//! A record linker's odds, with one fitted offset.
//!
//! A Fellegi-Sunter linker scores each pair alone, so its odds hold a prior of about `K / nm`. In a one-to-one
//! matching, a pair competes only with its two records both staying unmatched, for which the odds are larger by the
//! [exclusion factor](LinkPrior::exclusion_factor).

use std::f64::consts::LN_2;

use super::em::{FittedWeights, LinkPrior, WeightModel, count_items, join_graphs, run_em};
use crate::matching::belief_propagation::{Beliefs, MAX_WEIGHT};
use crate::matching::options::{MatchOptions, Sizes};
use crate::matching::scores::{FittedParameter, Scores};
use crate::{Error, Result, Run};

struct LinkerModel {
    odds: Vec<f64>,
    prior: LinkPrior,
}

impl WeightModel for LinkerModel {
    fn compute_weights(&self, weights: &mut [f64]) {
        let factor = self.prior.exclusion_factor();
        weights.iter_mut().zip(&self.odds).for_each(|(weight, odds)| *weight = (odds * factor).min(MAX_WEIGHT));
    }

    fn maximize(&mut self, beliefs: &Beliefs) -> f64 {
        self.prior.maximize(beliefs)
    }
}

pub fn fit(groups: &[Scores], options: &MatchOptions, run: &Run) -> Result<FittedWeights> {
    let [row_count, column_count] = count_items(groups);
    let Sizes(record_counts) = options.sizes.unwrap_or(Sizes([row_count, column_count]));
    if record_counts[0] < row_count || record_counts[1] < column_count {
        return Err(Error::Options(format!(
            "`--sizes {},{}` is too small: the scores name {row_count} rows and {column_count} columns{}",
            record_counts[0],
            record_counts[1],
            if groups.len() > 1 { ", summed over the groups" } else { "" }
        )));
    }
    let mut log_weights = join_graphs(groups.iter().map(|scores| &scores.log_weights))?;
    let odds = log_weights.values.iter().map(|log_odds| log_odds.exp()).collect();
    let mut model = LinkerModel { odds, prior: LinkPrior::new(record_counts) };
    let outcome = run_em(&mut model, &log_weights, groups, run)?;
    let offset = model.prior.exclusion_factor().ln();
    log_weights.values.iter_mut().for_each(|log_weight| *log_weight += offset);
    let mut parameters = vec![FittedParameter::new("log2_offset", offset / LN_2)];
    parameters.extend(model.prior.list_parameters());
    Ok(FittedWeights { log_weights, parameters, weakness: outcome.find_weakness() })
}

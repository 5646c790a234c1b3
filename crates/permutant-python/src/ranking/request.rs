//! The arguments of `rank` and `simulate`.

use std::sync::LazyLock;

use permutant::RunOptions;
use permutant::io::ReadOptions;
use permutant::rank::{self, Anchor, RankOptions};
use permutant::service::{RankRequest, Request};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::{Deserialize, Serialize};

use super::truth::ItemNames;
use crate::keywords::KeywordSchema;
use crate::problems::Problems;
use crate::source::Source;
use crate::supervisor::JobSettings;

#[derive(Default, Serialize, Deserialize)]
struct RankKeywords {
    #[serde(flatten)]
    options: RankOptions,
    anchor: Option<Anchor>,
    #[serde(flatten)]
    read: ReadOptions,
    #[serde(flatten)]
    settings: JobSettings,
}

static SCHEMA: LazyLock<KeywordSchema> = LazyLock::new(KeywordSchema::new::<RankKeywords>);

#[pyfunction]
pub fn list_rank_keywords() -> Vec<&'static str> {
    SCHEMA.names()
}

#[pyfunction]
pub fn prepare_ranking(
    sources: Vec<Source>,
    prior: Option<Source>,
    predict: Option<Source>,
    keywords: &Bound<PyDict>,
) -> PyResult<Problems> {
    let RankKeywords { options, anchor, read, settings } = SCHEMA.parse(keywords)?;
    let request = RankRequest {
        sources: sources.into_iter().map(|source| source.0).collect(),
        prior: prior.map(|source| source.0),
        anchor,
        predict: predict.map(|source| source.0),
        read,
        options,
    };
    Ok(Problems::from_ranking(settings.run_job(keywords.py(), |run| request.prepare(run))?, settings))
}

/// The ballots that the command's `simulate` draws, each a tuple of names.
#[pyfunction]
pub fn simulate_ballots(
    py: Python,
    item_count: usize,
    voter_count: usize,
    phi: f64,
    seed: u64,
) -> PyResult<Vec<Bound<PyAny>>> {
    let settings = JobSettings { run: RunOptions { seed, ..Default::default() }, ..Default::default() };
    let profile = settings.run_job(py, move |run| rank::simulate(item_count, voter_count, phi, &mut run.random(0)))?;
    let names = ItemNames::new(py, profile.items());
    let mut orders = vec![];
    for ballot in profile.ballots() {
        let order = names.convert_order(py, &ballot.entries.iter().map(|entry| entry.item).collect::<Vec<_>>())?;
        orders.extend(std::iter::repeat_n(order, profile.multiplicities()[ballot.voter_group] as usize));
    }
    Ok(orders)
}

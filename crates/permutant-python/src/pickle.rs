//! The payload of pickles: MessagePack, which unlike JSON preserves infinities.
//!
//! A result is pickled as the arguments `(payload, version)` of its class. Permutant 0.1 wrote no version, which is
//! version 1. The payload's schema is [`Envelope`] around the library's stored form, and is separate from the working
//! structs. A new optional field needs only `#[serde(default)]`; any other change needs a new version and a migration.

use permutant::RunOptions;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::supervisor::JobSettings;

const CURRENT_VERSION: u32 = 2;

/// The aliases are the keys of version 1.
#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    #[serde(alias = "ranking", alias = "posterior")]
    result: T,
    #[serde(alias = "effort")]
    settings: StoredSettings,
}

#[derive(Serialize, Deserialize)]
struct StoredSettings {
    precision: f64,
    time_limit: f64,
    seed: u64,
    threads: Option<usize>,
    progress: bool,
}

impl From<JobSettings> for StoredSettings {
    fn from(JobSettings { run, progress, .. }: JobSettings) -> Self {
        let RunOptions { precision, time_limit, seed, threads } = run;
        Self { precision, time_limit, seed, threads, progress }
    }
}

impl From<StoredSettings> for JobSettings {
    fn from(StoredSettings { precision, time_limit, seed, threads, progress }: StoredSettings) -> Self {
        Self { run: RunOptions { precision, time_limit, seed, threads }, progress, has_callback: false }
    }
}

/// The payload and the version of a result in its current stored form.
pub fn encode_result(result: impl Serialize, settings: JobSettings) -> (Vec<u8>, u32) {
    (encode(&Envelope { result, settings: settings.into() }), CURRENT_VERSION)
}

/// A result of any version, migrated to its current stored form, with its settings.
pub fn decode_result<V1, V2>(payload: &[u8], version: u32) -> PyResult<(V2, JobSettings)>
where
    V1: DeserializeOwned,
    V2: DeserializeOwned + From<V1>,
{
    match version {
        1 => decode(payload).map(|Envelope::<V1> { result, settings }| (result.into(), settings.into())),
        CURRENT_VERSION => decode(payload).map(|Envelope { result, settings }| (result, settings.into())),
        _ => Err(PyValueError::new_err(format!(
            "this pickle has format version {version}, but Permutant {} reads versions 1 to {CURRENT_VERSION}; \
             upgrade Permutant",
            env!("CARGO_PKG_VERSION")
        ))),
    }
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).expect("plain data can be written to memory")
}

pub fn decode<T: DeserializeOwned>(payload: &[u8]) -> PyResult<T> {
    rmp_serde::from_slice(payload).map_err(|cause| PyValueError::new_err(format!("invalid Permutant pickle: {cause}")))
}

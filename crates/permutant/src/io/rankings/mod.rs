//! Files of rankings. Each format is one module that detects its input and reads it.

mod abif;
mod blt;
mod collector;
mod counts;
mod dataset_builder;
mod inspect;
mod item_names;
mod notes;
mod open_ballots;
mod options;
mod preflib;
mod preview;
mod read;
mod records_builder;
mod tables;
mod times;
mod trec;

pub use inspect::{EdgePreview, Inspection, InspectionContent, inspect};
pub use options::{Better, Format, ReadOptions};
pub use preflib::write_preflib;
pub use preview::BallotPreview;
pub use read::{read_prior, read_rankings};
pub use tables::read_matchups;

//! Readers of matching problems: a matrix, a list of edges, two tables of vectors, and known partners.

mod column_heuristics;
mod edge_detection;
mod edges;
mod grid;
mod groups;
mod header;
mod ids;
mod known;
mod linker;
mod matrix;
mod options;
mod read;
mod schema;
mod score_parser;
#[cfg(test)]
mod tests;
mod vectors;

pub use known::read_known;
pub use options::{ScoreFormat, ScoreOptions};
pub use read::read_scores;
pub use vectors::{read_features, read_points};

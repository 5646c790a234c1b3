//! Layouts whose rows or cells compare two items.

mod detection;
mod game_columns;
pub(super) mod log;
pub(super) mod matchups;
mod outcome;
mod outcome_labels;
pub(super) mod win_matrix;

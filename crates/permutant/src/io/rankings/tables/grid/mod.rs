//! Rank tables and score tables: numbers in a grid, with the items across the top or down the side.

mod columns;
mod rank_validation;
pub(super) mod ranks;
mod reader;
pub(super) mod scores;

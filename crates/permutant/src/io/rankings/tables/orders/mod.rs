//! Layouts in which a row lists items, best first.

pub(super) mod choices;
pub(super) mod lists;
pub(super) mod marks;
mod name_syntax;
pub(super) mod overlap;
pub(super) mod packed;
mod typed_lists;

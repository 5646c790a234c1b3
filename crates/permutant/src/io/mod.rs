//! Readers of rankings and scores.
//!
//! A [`Source`] is decompressed and decoded into text or a [`Table`], whose layout is detected from its first rows.
//! The remaining rows are streamed.

mod container;
mod rankings;
mod scores;
mod source;
pub mod table;
mod text;
mod words;

pub use rankings::*;
pub use scores::*;
pub use source::{CellType, Frame, Source, TableOptions};
pub use table::{Row, Table};

//! Results as text, tables, files and HTML. Nothing here prints.
//!
//! A [`Ranking`](crate::rank::Ranking) and a matching's [`Posterior`](crate::matching::Posterior) each implement
//! [`Answer`]: a few sentences and a list of [`Section`]s. Every output format is derived from those, so a new kind
//! of result is one file in `rank/` or `matching/`, and one line in that directory's `SECTIONS`.
//!
//! ```
//! use permutant::report::Answer;
//! use permutant::{Run, io, rank};
//!
//! let file = io::Source::bytes("drinks", "Tea > Coffee\nTea > Coffee\n");
//! let ballots = io::read_rankings(&[file], &Default::default())?.remove(0);
//! let options = rank::RankOptions { phi: Some(0.5), ..Default::default() };
//! let ranking = rank::Problem::new(ballots, options).solve(&Run::default())?;
//! assert_eq!(ranking.verdict(), "Tea is the likeliest winner, with probability 80.0%.");
//! # Ok::<(), permutant::Error>(())
//! ```

mod answer;
mod display;
mod export;
mod figure;
mod format;
mod html;
mod matching;
mod rank;
mod resolution;
mod section;
mod table;
#[cfg(test)]
mod tests;
mod text;

pub use answer::{Answer, AnswerKind, DrawTable, ResultMetadata};
pub use export::{OutputFormat, OutputWriter, format_json_line, write_draws};
pub use figure::{Figure, HeatMap, HeatMapCell, LineChart, Palette, Series};
pub use format::escape_controls;
pub use html::render_fragment;
pub use section::{MAIN_TABLE, Section, Visibility};
pub use table::{ColumnValues, ResultColumn, ResultTable};
pub use text::{BlockStyle, TextBlock, TextOptions, format_text};

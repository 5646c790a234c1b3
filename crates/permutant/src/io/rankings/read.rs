//! Detects the format of each file, and pools the files.

use itertools::Itertools;

use super::dataset_builder::DatasetBuilder;
use super::options::{Format, ReadOptions};
use super::{abif, blt, preflib, tables, trec};
use crate::data::Dataset;
use crate::io::source::Content;
use crate::io::text::Text;
use crate::io::{Source, Table};
use crate::runtime::message::quote_list;
use crate::{Error, Profile, Result};

/// Reads files of rankings, whose ballots are pooled by item name, into one dataset for each group.
pub fn read_rankings(sources: &[Source], options: &ReadOptions) -> Result<Vec<Dataset>> {
    read_sources(sources, options)?.finish(options.unranked)
}

pub(super) fn read_sources(sources: &[Source], options: &ReadOptions) -> Result<DatasetBuilder> {
    if sources.is_empty() {
        return Err(Error::Options("there is no input; give a file, or - for standard input".into()));
    }
    let mut builder = DatasetBuilder::new(options);
    sources.iter().try_for_each(|source| read_source(source, options, &mut builder))?;
    Ok(builder)
}

/// Reads a prior's ballots as a profile over exactly `items`. Of the `options`, only `unranked` and `case_sensitive`
/// apply to it.
pub fn read_prior(source: &Source, items: &[String], options: &ReadOptions) -> Result<Profile> {
    let prior_options = ReadOptions { case_sensitive: options.case_sensitive, ..ReadOptions::default() };
    let mut builder = DatasetBuilder::with_items(items, &prior_options)?;
    read_source(source, &prior_options, &mut builder)?;
    let error = |message: String| Error::input(&source.name(), None, message);
    let Ok(collector) = builder.collectors_mut().exactly_one() else {
        return Err(error("a prior is one set of ballots, but this file has several topics".into()));
    };
    let unknown = collector.names.spellings().filter(|&(_, item)| item >= items.len()).map(|(name, _)| name);
    match quote_list(unknown) {
        unknown if unknown.is_empty() => Ok(builder.finish(options.unranked)?.swap_remove(0).profile),
        unknown => Err(error(format!("the prior ranks {unknown}, but the items are {}", quote_list(items)))),
    }
}

/// A format that is text but not a table.
struct TextFormat {
    format: Format,
    detect: fn(&Text) -> bool,
    /// The options that it supports.
    options: &'static [&'static str],
    read: fn(Text, &ReadOptions, &mut DatasetBuilder) -> Result<()>,
}

/// From the most distinctive to the least: the first that detects a text reads it.
const TEXT_FORMATS: [TextFormat; 4] = [
    TextFormat { format: Format::Preflib, detect: preflib::detect, options: &["--depth"], read: preflib::read },
    TextFormat { format: Format::Trec, detect: trec::detect, options: &["--depth", "--scores"], read: trec::read },
    TextFormat { format: Format::Blt, detect: blt::detect, options: &["--depth"], read: blt::read },
    TextFormat { format: Format::Abif, detect: abif::detect, options: &["--depth"], read: abif::read },
];

fn read_source(source: &Source, options: &ReadOptions, builder: &mut DatasetBuilder) -> Result<()> {
    let name = source.name();
    let content = source.open_with(&options.table)?;
    let text_format = TEXT_FORMATS.iter().find(|candidate| match (options.format, &content) {
        (Some(format), _) => format == candidate.format,
        (None, Content::Text(text)) => (candidate.detect)(text),
        (None, _) => false,
    });
    match (text_format, content) {
        (Some(text_format), Content::Text(text)) => match options.find_unsupported_option(text_format.options) {
            Some(flag) => Err(Error::input(&name, None, format!("`{flag}` requires tabular input"))),
            None => (text_format.read)(text, options, builder),
        },
        (Some(_), _) => Err(Error::input(&name, None, "this is a table, but `--format` names a text format")),
        (None, content) => tables::read_table(Table::new(&name, content, &options.table)?, options, builder),
    }
}

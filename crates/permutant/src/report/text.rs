//! A result as plain text, for the terminal and for Python's `repr`.

use super::answer::Answer;
use super::section::{Section, Visibility};
use crate::{OptionMention, render_options};

/// The size of the text, and the front end's syntax.
#[derive(Debug, Clone, Copy)]
pub struct TextOptions {
    /// The maximum number of rows of each table.
    pub max_rows: usize,
    /// The maximum width of each table.
    pub max_width: Option<u16>,
    /// Spells an option that a sentence mentions.
    pub render_option: fn(OptionMention) -> String,
    /// The sentence that says how to get the whole table of a given name.
    pub format_export_hint: fn(&str) -> String,
}

/// The role of a [`TextBlock`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockStyle {
    /// The decision, or a section's title.
    Heading,
    /// Sentences, which may be wrapped.
    Prose,
    /// Aligned lines, which must not be wrapped.
    Table,
    /// The summary of the input and the method.
    Footer,
    /// An empty line.
    Separator,
}

/// One or more lines of text, without the final line break.
#[derive(Debug, Clone, PartialEq)]
pub struct TextBlock {
    /// Its role.
    pub style: BlockStyle,
    /// Its content.
    pub text: String,
}

const SEPARATOR: TextBlock = TextBlock { style: BlockStyle::Separator, text: String::new() };

/// The verdict, the first rows of each visible table, and the method summary of a result that converged.
pub fn format_text(answer: &dyn Answer, options: &TextOptions) -> Vec<TextBlock> {
    let mut blocks = vec![];
    for (index, line) in answer.verdict().lines().enumerate() {
        blocks.push(TextBlock {
            style: if index == 0 { BlockStyle::Heading } else { BlockStyle::Prose },
            text: line.into(),
        });
    }
    blocks.extend(format_table(&answer.main_section(), options));
    for section in answer.extra_sections() {
        blocks.extend(format_section(&section, options));
    }
    blocks.extend([SEPARATOR, TextBlock { style: BlockStyle::Footer, text: answer.method_summary() }]);
    blocks
}

fn format_section(section: &Section, options: &TextOptions) -> Vec<TextBlock> {
    let content = match section.visibility {
        Visibility::Full => format_table(section, options),
        Visibility::Summary => vec![format_export_hint(section, options)],
        Visibility::HtmlOnly | Visibility::FileOnly => return vec![],
    };
    let mut blocks = vec![SEPARATOR, TextBlock { style: BlockStyle::Heading, text: section.title.clone() }];
    if !section.description.is_empty() {
        let text = render_options(&section.description, options.render_option);
        blocks.push(TextBlock { style: BlockStyle::Prose, text });
    }
    blocks.extend(content);
    blocks
}

fn format_table(section: &Section, options: &TextOptions) -> Vec<TextBlock> {
    let table = section.build_table();
    let text = table.to_text(options.max_rows, options.max_width);
    let mut blocks = vec![SEPARATOR, TextBlock { style: BlockStyle::Table, text }];
    if table.row_count() > options.max_rows {
        blocks.push(format_export_hint(section, options));
    }
    blocks
}

fn format_export_hint(section: &Section, options: &TextOptions) -> TextBlock {
    TextBlock { style: BlockStyle::Prose, text: (options.format_export_hint)(section.name) }
}

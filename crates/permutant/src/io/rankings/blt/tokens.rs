//! The words of a BLT file, without comments.

use std::ops::Range;

use crate::io::text::Text;
use crate::{Error, Result};

/// Removes `#` comments and nested `/* */` comments, outside quotes.
#[derive(Default)]
pub(super) struct CommentFilter {
    depth: usize,
}

impl CommentFilter {
    /// The line without comments, or the trailing commas that a spreadsheet adds.
    pub fn strip(&mut self, line: &str) -> String {
        let mut output = String::with_capacity(line.len());
        let mut is_quoted = false;
        for word in line.split_inclusive(char::is_whitespace) {
            let trimmed = word.trim_end();
            self.depth += usize::from(!is_quoted && trimmed.starts_with("/*"));
            if self.depth > 0 {
                self.depth -= usize::from(trimmed.ends_with("*/"));
                continue;
            }
            // A comment may follow a number without a space, but `C#` is a name.
            if let Some((before, _)) = trimmed.split_once('#')
                && !is_quoted
                && before.bytes().all(|byte| byte.is_ascii_digit())
            {
                output.push_str(before);
                break;
            }
            is_quoted = (is_quoted || trimmed.starts_with('"')) && !trimmed.ends_with('"');
            output.push_str(word);
        }
        output.truncate(output.trim_end_matches([',', ' ', '\t']).len());
        output
    }
}

pub(super) struct Tokenizer {
    pub text: Text,
    pub comments: CommentFilter,
    line: String,
    line_number: usize,
    /// The current token's range in `line`.
    token: Range<usize>,
}

impl Tokenizer {
    pub fn new(text: Text) -> Self {
        Self { text, comments: CommentFilter::default(), line: String::new(), line_number: 0, token: 0..0 }
    }

    /// Moves to the next token, which must exist.
    pub fn advance(&mut self) -> Result<&str> {
        while self.line_remainder().is_empty() {
            let Some(line) = self.text.next_line()? else {
                let message = "the file ends before the 0 that ends the ballots; is it truncated?";
                return Err(Error::input(&self.text.name, None, message));
            };
            self.line = self.comments.strip(line.text);
            self.line_number = line.number;
            self.token = 0..0;
        }
        let remainder = self.line_remainder();
        let start = self.line.len() - remainder.len();
        self.token = start..start + remainder.find(char::is_whitespace).unwrap_or(remainder.len());
        Ok(self.token())
    }

    pub fn token(&self) -> &str {
        &self.line[self.token.clone()]
    }

    /// The rest of the current line.
    pub fn line_remainder(&self) -> &str {
        self.line[self.token.end..].trim_start()
    }

    pub fn line_number(&self) -> usize {
        self.line_number
    }

    pub fn input_error(&self, message: impl Into<String>) -> Error {
        Error::input(&self.text.name, self.line_number, message)
    }
}

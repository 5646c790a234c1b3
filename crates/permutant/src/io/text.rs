//! A buffered reader of text, as UTF-8 with `\n` line ends.

mod encoding;
pub(super) mod limits;
mod strings;

use std::io::{self, Cursor, Read};

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use self::limits::{MAX_LINE_BYTES, format_column_limit, has_too_many_words};
use self::strings::trim_line;
pub(super) use self::strings::{count_byte, count_lines, trim};
use super::container::Input;
use crate::{Error, Result};

const CHUNK_LENGTH: usize = 1 << 18;
/// The bytes that are read beyond a chunk to distinguish UTF-8 from legacy encodings.
const UTF8_SAMPLE_LENGTH: usize = 1 << 12;
/// The bytes that are read beyond a chunk to distinguish legacy encodings.
const LEGACY_SAMPLE_LENGTH: usize = 1 << 24;

type Reopener = Box<dyn Fn() -> Result<Text> + Send>;

/// A text with lookahead. Its last line always ends in `\n`.
pub(super) struct Text {
    pub name: String,
    /// Notes on the decoding.
    pub notes: Vec<String>,
    /// The value of `--sheet`, if it remains to select an array in a JSON object.
    pub sheet: Option<String>,
    input: Box<dyn Read + Send>,
    /// `None` until the first byte outside ASCII, however late that comes.
    encoding: Option<&'static Encoding>,
    /// Bytes that were read but not decoded: the start of a character.
    pending: Vec<u8>,
    buffer: String,
    /// The length of the consumed part of `buffer`.
    offset: usize,
    consumed_line_count: usize,
    follows_carriage_return: bool,
    is_exhausted: bool,
    reopener: Option<Reopener>,
}

/// A trimmed line that is not empty.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub file: &'a str,
    pub number: usize,
    pub text: &'a str,
}

impl Line<'_> {
    pub fn input_error(&self, message: impl Into<String>) -> Error {
        Error::input(self.file, self.number, message)
    }
}

impl Text {
    /// Buffers the first chunk. A byte order mark overrides `encoding_label`.
    pub fn open(name: &str, input: Box<dyn Read + Send>, encoding_label: Option<&str>) -> Result<Self> {
        let requested = encoding_label.map(encoding::parse_label).transpose()?;
        let mut text = Self::new(name, input);
        text.read_bytes(3)?;
        let marked = Encoding::for_bom(&text.pending);
        text.pending.drain(..marked.map_or(0, |(_, length)| length));
        if let Some(encoding) = marked.map(|(encoding, _)| encoding).or(requested) {
            text.set_encoding(encoding);
        }
        text.fill_buffer(MAX_LINE_BYTES)?;
        Ok(text)
    }

    /// A text that is already decoded, and starts on `first_line` of its file.
    pub fn from_utf8(name: &str, bytes: Bytes, first_line: usize) -> Result<Self> {
        let mut text = Self::new(name, Box::new(Cursor::new(bytes.clone())));
        text.encoding = Some(UTF_8);
        text.consumed_line_count = first_line - 1;
        text.fill_buffer(MAX_LINE_BYTES)?;
        let name = name.to_owned();
        text.set_reopener(move || Self::from_utf8(&name, bytes.clone(), first_line));
        Ok(text)
    }

    fn new(name: &str, input: Box<dyn Read + Send>) -> Self {
        Self {
            name: name.into(),
            notes: vec![],
            sheet: None,
            input,
            encoding: None,
            pending: vec![],
            buffer: String::new(),
            offset: 0,
            consumed_line_count: 0,
            follows_carriage_return: false,
            is_exhausted: false,
            reopener: None,
        }
    }

    pub fn set_reopener(&mut self, reopener: impl Fn() -> Result<Text> + Send + 'static) {
        self.reopener = Some(Box::new(reopener));
    }

    /// A second reader of a text that is still unconsumed. A pipe is first read into memory.
    pub fn duplicate(&mut self) -> Result<Self> {
        if self.is_exhausted {
            return Self::from_utf8(&self.name, self.buffered().to_owned().into(), self.line());
        }
        if let Some(reopen) = &self.reopener {
            return reopen();
        }
        let remainder = Input::new(self.take_input()).into_bytes().map_err(|cause| self.read_error(cause))?;
        self.input = Box::new(Cursor::new(remainder.clone()));
        Ok(Self {
            encoding: self.encoding,
            pending: self.pending.clone(),
            buffer: self.buffer.clone(),
            follows_carriage_return: self.follows_carriage_return,
            ..Self::new(&self.name, Box::new(Cursor::new(remainder)))
        })
    }

    /// The text that is decoded and not yet consumed.
    #[inline]
    pub fn buffered(&self) -> &str {
        &self.buffer[self.offset..]
    }

    /// The buffered lines that [`Self::next_line`] would return.
    pub fn peek_lines(&self) -> impl Iterator<Item = &str> + Clone {
        let buffered = self.buffered();
        buffered.rfind('\n').map_or(buffered, |end| &buffered[..end]).lines().filter_map(trim_line)
    }

    /// The number of the line on which [`Self::buffered`] starts.
    pub fn line(&self) -> usize {
        self.consumed_line_count + 1
    }

    /// Consumes `byte_count` bytes, which contain `line_count` line ends.
    #[inline]
    pub fn consume(&mut self, byte_count: usize, line_count: usize) {
        self.offset += byte_count;
        self.consumed_line_count += line_count;
    }

    /// An error at the current line.
    pub fn input_error(&self, message: impl Into<String>) -> Error {
        Error::input(&self.name, self.line(), message)
    }

    pub fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        loop {
            let Some(length) = memchr::memchr(b'\n', self.buffered().as_bytes()) else {
                if self.fill_buffer(MAX_LINE_BYTES)? {
                    continue;
                }
                return Ok(None);
            };
            if has_too_many_words(&self.buffered()[..length]) {
                return Err(self.input_error(format_column_limit()));
            }
            let range = trim_line(&self.buffered()[..length]).and_then(|line| self.buffer.substr_range(line));
            self.consume(length + 1, 1);
            if let Some(range) = range {
                return Ok(Some(Line {
                    file: &self.name,
                    number: self.consumed_line_count,
                    text: &self.buffer[range],
                }));
            }
        }
    }

    /// Buffers more text, or returns `false` at the end. The buffered text at least doubles, so a parser that restarts
    /// its record each time still takes linear time.
    pub fn fill_buffer(&mut self, max_record_bytes: usize) -> Result<bool> {
        if self.is_exhausted && self.pending.is_empty() {
            return Ok(false);
        }
        self.buffer.drain(..std::mem::take(&mut self.offset));
        if self.buffer.len() >= max_record_bytes {
            let limit = max_record_bytes >> 20;
            let hint = "is a line end, a closing quote or a closing bracket missing?";
            return Err(self.input_error(format!("this record exceeds the limit of {limit} MiB; {hint}")));
        }
        let length = self.buffer.len().min(max_record_bytes - self.buffer.len()).max(CHUNK_LENGTH);
        self.read_bytes(length)?;
        if self.encoding.is_none() && !self.pending.is_ascii() {
            self.detect_encoding()?;
            self.read_bytes(length.saturating_sub(self.pending.len()))?;
        }
        self.append_pending()?;
        if self.is_exhausted && !self.buffer.is_empty() && !self.buffer.ends_with('\n') {
            self.buffer.push('\n');
        }
        Ok(true)
    }

    fn read_bytes(&mut self, length: usize) -> Result<()> {
        if !self.is_exhausted {
            self.pending.reserve(length.min(CHUNK_LENGTH));
            let outcome = self.input.by_ref().take(length as u64).read_to_end(&mut self.pending);
            self.is_exhausted = outcome.map_err(|cause| self.read_error(cause))? < length;
        }
        Ok(())
    }

    fn read_error(&self, cause: io::Error) -> Error {
        Error::input(&self.name, None, format!("cannot read the file: {cause}"))
    }

    fn take_input(&mut self) -> Box<dyn Read + Send> {
        std::mem::replace(&mut self.input, Box::new(io::empty()))
    }

    fn detect_encoding(&mut self) -> Result<()> {
        self.read_bytes(UTF8_SAMPLE_LENGTH)?;
        if !encoding::contains_utf8(&self.pending) {
            self.read_bytes(LEGACY_SAMPLE_LENGTH)?;
        }
        // A NUL byte is reported as such, when the bytes are validated.
        if encoding::contains_utf8(&self.pending) || self.pending.contains(&0) {
            self.set_encoding(UTF_8);
            return Ok(());
        }
        let guess = encoding::guess_legacy_encoding(&self.pending);
        let guess = guess.map_err(|message| Error::input(&self.name, None, message))?;
        self.notes.push(guess.note);
        self.set_encoding(guess.encoding);
        Ok(())
    }

    /// Decodes the pending bytes, and all later ones, from `encoding`.
    fn set_encoding(&mut self, encoding: &'static Encoding) {
        self.encoding = Some(encoding);
        if encoding != UTF_8 {
            let input = Cursor::new(std::mem::take(&mut self.pending)).chain(self.take_input());
            self.input = Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(input));
            self.is_exhausted = false;
        }
    }

    /// Validates the pending bytes and moves them to the buffer.
    fn append_pending(&mut self) -> Result<()> {
        let mut bytes = std::mem::take(&mut self.pending);
        let encoding = self.encoding.unwrap_or(UTF_8);
        let (chunk, is_malformed) = match str::from_utf8(&bytes) {
            Ok(chunk) => (chunk, false),
            Err(error) => {
                let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
                (valid, error.error_len().is_some() || self.is_exhausted)
            }
        };
        // The decoder substitutes U+FFFD for malformed bytes, and only Unicode encodings can contain that character.
        let is_legacy = encoding.output_encoding() != UTF_8;
        let replacement = is_legacy.then(|| chunk.find(char::REPLACEMENT_CHARACTER)).flatten();
        let nul = memchr::memchr(0, chunk.as_bytes());
        let length = nul.or(replacement).unwrap_or(chunk.len());
        self.append_normalized(&chunk[..length]);
        let cause = if nul.is_some() {
            "found a NUL byte, so this is a binary file or UTF-16 without a byte order mark".into()
        } else if is_malformed || replacement.is_some() {
            format!("found bytes that are not {}", encoding.name())
        } else {
            bytes.drain(..length);
            self.pending = bytes;
            return Ok(());
        };
        let line = self.line() + count_lines(&self.buffer);
        Err(Error::input(&self.name, line, format!("{cause}; save the file as UTF-8 text, or set `--encoding`")))
    }

    /// Appends `chunk` with `\n` for each `\r\n` and each lone `\r`.
    fn append_normalized(&mut self, chunk: &str) {
        let mut start = usize::from(self.follows_carriage_return && chunk.starts_with('\n'));
        for end in memchr::memchr_iter(b'\r', chunk.as_bytes()) {
            self.buffer.push_str(&chunk[start..end]);
            self.buffer.push('\n');
            start = end + 1 + usize::from(chunk[end + 1..].starts_with('\n'));
        }
        self.buffer.push_str(&chunk[start..]);
        self.follows_carriage_return = chunk.ends_with('\r');
    }
}

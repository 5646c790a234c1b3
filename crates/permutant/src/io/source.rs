//! Inputs, and what they contain once they are opened.

mod frame;
mod options;

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) use frame::FramePosition;
pub use frame::{CellType, Frame, RANK_SEPARATOR, TIE_SEPARATOR};
pub use options::TableOptions;

use super::container::{self, BinaryFormat, Input, Payload};
use super::text::Text;
use crate::{Error, Result};

/// One input. Its name only labels messages: the content determines the format.
#[derive(Debug, Clone)]
pub enum Source {
    /// A file.
    Path(PathBuf),
    /// Standard input.
    Stdin,
    /// A name, and the content of a file.
    Bytes(String, Arc<[u8]>),
    /// A name, and a table in memory.
    Frame(String, Arc<Frame>),
}

/// A path, where `-` is standard input.
impl<P: AsRef<Path>> From<P> for Source {
    fn from(path: P) -> Self {
        let path = path.as_ref();
        if path == "-" { Self::Stdin } else { Self::Path(path.into()) }
    }
}

/// An opened source.
pub(super) enum Content {
    Text(Text),
    Binary { format: BinaryFormat, input: Input, sheet: Option<String> },
    Frame(Arc<Frame>),
}

impl Source {
    /// The content of a file called `name`.
    pub fn bytes(name: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        Self::Bytes(name.into(), bytes.as_ref().into())
    }

    /// A table in memory, which messages call `name`.
    pub fn frame(name: impl Into<String>, frame: Frame) -> Self {
        Self::Frame(name.into(), frame.into())
    }

    /// Its name in messages.
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Stdin => "standard input".into(),
            Self::Bytes(name, _) | Self::Frame(name, _) => name.clone(),
        }
    }

    pub(super) fn open_with(&self, options: &TableOptions) -> Result<Content> {
        let name = self.name();
        let read_error = |cause| Error::input(&name, None, format!("cannot read the file: {cause}"));
        let check_sheet = |sheet: Option<&String>| match sheet {
            Some(_) => Err(Error::input(&name, None, "`--sheet` requires a workbook, a zip archive or a JSON object")),
            None => Ok(()),
        };
        let input = match self {
            Self::Path(path) => Input::from_path(path).map_err(read_error)?,
            Self::Stdin => Input::new(std::io::stdin()),
            Self::Bytes(_, bytes) => Input::new(Cursor::new(bytes.clone())),
            Self::Frame(_, frame) => {
                return check_sheet(options.sheet.as_ref()).map(|()| Content::Frame(frame.clone()));
            }
        };
        let can_reopen = input.file.is_some() || matches!(self, Self::Bytes(..));
        let Payload { input, format, sheet } = container::unpack(input, options.sheet.clone()).map_err(read_error)?;
        if let Some(format) = format {
            let is_workbook = matches!(format, BinaryFormat::Xlsx | BinaryFormat::Ods | BinaryFormat::Xls);
            check_sheet(sheet.as_ref().filter(|_| !is_workbook))?;
            return Ok(Content::Binary { format, input, sheet });
        }
        let mut text = Text::open(&name, input.reader, options.encoding.as_deref())?;
        check_sheet(sheet.as_ref().filter(|_| !text.buffered().trim_start().starts_with('{')))?;
        text.sheet = sheet;
        if can_reopen {
            let source = self.clone();
            let options = options.clone();
            text.set_reopener(move || match source.open_with(&options)? {
                Content::Text(text) => Ok(text),
                _ => Err(Error::input(&source.name(), None, "the file changed while it was read")),
            });
        }
        Ok(Content::Text(text))
    }
}

//! Files that are written atomically, and never over an input.

use std::fmt::Display;
use std::fs;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use permutant::io::Source;
use permutant::{Error, Result};
use same_file::Handle;

/// A file that appears at its path only when it is committed.
pub type AtomicWriter = BufWriter<AtomicWriteFile>;

/// A path that was checked to be writable.
pub struct Destination {
    /// The path as the user spelled it.
    pub name: String,
    /// The path with every link resolved.
    pub path: PathBuf,
}

impl Destination {
    /// Rejects a `path` that is not writable, or that is one of `inputs` under any name.
    pub fn new(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let mut destination = Self { name: path.display().to_string(), path: path.into() };
        if let Ok(metadata) = fs::metadata(path) {
            if !metadata.is_file() {
                return Err(destination.write_error("it is not a regular file"));
            }
            if let Some(input) = inputs.iter().find(|input| is_same_file(input, path)) {
                let cause =
                    format!("that would overwrite an input ({}); choose another name", Source::from(input).name());
                return Err(destination.write_error(cause));
            }
            if metadata.permissions().readonly() {
                return Err(destination.write_error("it is read-only"));
            }
        }
        destination.path = resolve_path(path).map_err(|cause| destination.write_error(cause))?;
        destination.open()?;
        Ok(destination)
    }

    pub fn open(&self) -> Result<AtomicWriter> {
        AtomicWriteFile::open(&self.path).map(BufWriter::new).map_err(|cause| self.write_error(cause))
    }

    pub fn commit(&self, writer: AtomicWriter) -> Result<()> {
        let file = writer.into_inner().map_err(io::Error::from);
        file.and_then(AtomicWriteFile::commit).map_err(|cause| self.write_error(cause))
    }

    /// The error of a failed write to this path.
    pub fn write_error(&self, cause: impl Display) -> Error {
        Error::Options(format!("cannot write {}: {cause}", self.name))
    }
}

fn is_same_file(input: &Path, output: &Path) -> bool {
    // Opening a named pipe only to identify it would disconnect its writer.
    let handle = match input == "-" {
        true => Handle::stdin().ok(),
        false => input.is_file().then(|| Handle::from_path(input).ok()).flatten(),
    };
    handle.is_some() && handle == Handle::from_path(output).ok()
}

/// The canonical path of a file that may not exist yet.
fn resolve_path(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let names_directory = path.to_string_lossy().ends_with(std::path::is_separator);
    match path.canonicalize() {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound && !names_directory => {
            let (directory, name) = path.parent().zip(path.file_name()).ok_or(cause)?;
            Ok(directory.canonicalize()?.join(name))
        }
        resolved => resolved,
    }
}

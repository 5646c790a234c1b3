//! Compressed streams and zip archives, and the file type that their first bytes declare.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use itertools::Itertools;
use zip::ZipArchive;

use crate::runtime::message::{quote, quote_list};

/// The most bytes of one input that are held in memory.
const MAX_BUFFERED_BYTES: u64 = 4 << 30;
/// Past this decompressed size, `MAX_COMPRESSION_RATIO` applies.
const MAX_UNCHECKED_BYTES: u64 = 256 << 20;
const MAX_COMPRESSION_RATIO: u64 = 250;
/// The most containers that may enclose a file.
const MAX_CONTAINER_DEPTH: usize = 4;
/// Enough for a tar header's signature.
const SIGNATURE_LENGTH: u64 = 262;

/// A binary format that holds tables.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum BinaryFormat {
    Xlsx,
    Ods,
    Xls,
    Parquet,
    ArrowFile,
    ArrowStream,
}

/// A stream of bytes.
pub(super) struct Input {
    pub reader: Box<dyn Read + Send>,
    /// The same bytes with random access, if they are a regular file.
    pub file: Option<File>,
}

/// The file inside any containers.
pub(super) struct Payload {
    pub input: Input,
    /// `None` for text.
    pub format: Option<BinaryFormat>,
    /// The value of `--sheet`, unless it selected a member of an archive.
    pub sheet: Option<String>,
}

impl Input {
    pub fn new(reader: impl Read + Send + 'static) -> Self {
        Self { reader: Box::new(reader), file: None }
    }

    pub fn from_path(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let random_access = file.metadata()?.is_file().then(|| file.try_clone()).transpose()?;
        Ok(Self { reader: Box::new(file), file: random_access })
    }

    /// Reads the rest of the stream into memory.
    pub fn into_bytes(self) -> io::Result<Bytes> {
        let mut bytes = vec![];
        self.reader.take(MAX_BUFFERED_BYTES + 1).read_to_end(&mut bytes)?;
        check_buffered_size(bytes.len() as u64)?;
        Ok(bytes.into())
    }

    /// The next `length` bytes, which remain unread.
    fn peek(&mut self, length: u64) -> io::Result<Bytes> {
        let mut prefix = vec![];
        self.reader.by_ref().take(length).read_to_end(&mut prefix)?;
        let prefix = Bytes::from(prefix);
        let remainder = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        self.reader = Box::new(Cursor::new(prefix.clone()).chain(remainder));
        Ok(prefix)
    }
}

/// Removes the containers around a file. `sheet` selects a member if an archive has several.
pub(super) fn unpack(mut input: Input, mut sheet: Option<String>) -> io::Result<Payload> {
    for _ in 0..=MAX_CONTAINER_DEPTH {
        let format = match input.peek(SIGNATURE_LENGTH)?[..] {
            [0x1F, 0x8B, ..] | [0x28, 0xB5, 0x2F, 0xFD, ..] => {
                input = decompress(input)?;
                continue;
            }
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
                let bytes = input.into_bytes()?;
                let mut archive = ZipArchive::new(Cursor::new(bytes.clone()))?;
                let size = archive.decompressed_size().map_or(0, |size| size.try_into().unwrap_or(u64::MAX));
                check_compression_ratio(bytes.len() as u64, size)?;
                let Some(format) = detect_workbook(&archive)? else {
                    input = extract_member(&mut archive, &mut sheet)?;
                    continue;
                };
                input = Input::new(Cursor::new(bytes));
                Some(format)
            }
            [0xD0, 0xCF, 0x11, 0xE0, ..] => Some(BinaryFormat::Xls),
            // A name may start with the signature, but a Thrift field header follows it in Parquet.
            [b'P', b'A', b'R', b'1', 0..=8 | 0x0E..=0x1F, ..] => Some(BinaryFormat::Parquet),
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => Some(BinaryFormat::ArrowFile),
            [0xFF, 0xFF, 0xFF, 0xFF, ..] => Some(BinaryFormat::ArrowStream),
            ref signature => match detect_unsupported_container(signature) {
                Some(name) => return Err(io::Error::other(format!("{name} is not supported; extract the file first"))),
                None => None,
            },
        };
        return Ok(Payload { input, format, sheet });
    }
    Err(io::Error::other(format!("it exceeds the limit of {MAX_CONTAINER_DEPTH} nested containers")))
}

fn detect_unsupported_container(signature: &[u8]) -> Option<&'static str> {
    match signature {
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', b'&', ..] => Some("bzip2"),
        [0xFD, b'7', b'z', b'X', b'Z', ..] => Some("xz"),
        [b'7', b'z', 0xBC, 0xAF, ..] => Some("7z"),
        [.., 0, b'u', b's', b't', b'a', b'r'] => Some("tar"),
        _ => None,
    }
}

fn detect_workbook(archive: &ZipArchive<Cursor<Bytes>>) -> io::Result<Option<BinaryFormat>> {
    let contains = |path: &str| archive.file_names_raw().any(|name| name.eq_ignore_ascii_case(path.as_bytes()));
    if contains("xl/workbook.bin") {
        return Err(io::Error::other("xlsb is not supported; save the workbook as xlsx"));
    }
    let is_ods = contains("content.xml") && contains("mimetype");
    Ok(contains("[Content_Types].xml").then_some(BinaryFormat::Xlsx).or(is_ods.then_some(BinaryFormat::Ods)))
}

/// The only file in an archive, or the one that `sheet` names.
fn extract_member(archive: &mut ZipArchive<Cursor<Bytes>>, sheet: &mut Option<String>) -> io::Result<Input> {
    let mut paths: Vec<String> = archive.file_names().map_ok(String::from).try_collect()?;
    let get_file_name = |path: &str| path.rsplit('/').next().unwrap_or_default().to_owned();
    // Directories, and the metadata that macOS adds, are not data.
    paths.retain(|path| !path.ends_with('/') && !get_file_name(path).starts_with('.'));
    let is_selected =
        |path: &&String| sheet.as_ref().is_some_and(|name| *name == **path || *name == get_file_name(path));
    let path = match (paths.iter().filter(is_selected).exactly_one().ok(), &paths[..]) {
        (Some(path), _) => {
            *sheet = None;
            path
        }
        (None, [path]) => path,
        (None, []) => return Err(io::Error::other("the archive is empty")),
        (None, _) => {
            let paths = quote_list(&paths);
            return Err(io::Error::other(format!("the archive contains {paths}; select one with `--sheet`")));
        }
    };
    let member = archive.by_name(path).map_err(|cause| io::Error::other(format!("{}: {cause}", quote(path))))?;
    let size = member.size();
    check_buffered_size(size)?;
    let mut bytes = vec![];
    // The checksum is verified by a read past the end.
    if member.take(size + 1).read_to_end(&mut bytes)? as u64 > size {
        return Err(io::Error::other(format!("{} is larger than the archive declares", quote(path))));
    }
    Ok(Input::new(Cursor::new(bytes)))
}

fn decompress(mut input: Input) -> io::Result<Input> {
    // Parsing is far slower than decompression, so a dry run on a prefix finds an excessive ratio much sooner.
    let prefix = input.peek(MAX_UNCHECKED_BYTES / MAX_COMPRESSION_RATIO)?;
    match io::copy(&mut Decompressor::new(Cursor::new(prefix))?.take(MAX_UNCHECKED_BYTES + 1), &mut io::sink()) {
        Err(error) if error.kind() == io::ErrorKind::FileTooLarge => Err(error),
        _ => Decompressor::new(input.reader).map(Input::new),
    }
}

/// A gzip or zstd decoder that enforces `MAX_COMPRESSION_RATIO`.
struct Decompressor {
    decoder: Box<dyn Read + Send>,
    compressed_size: Arc<AtomicU64>,
    decompressed_size: u64,
}

impl Decompressor {
    fn new(reader: impl Read + Send + 'static) -> io::Result<Self> {
        let compressed_size = Arc::default();
        let reader = CountingReader { reader, byte_count: Arc::clone(&compressed_size) };
        let (decoder, _) = niffler::send::get_reader(Box::new(reader)).map_err(io::Error::other)?;
        Ok(Self { decoder, compressed_size, decompressed_size: 0 })
    }
}

impl Read for Decompressor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let describe = |cause| io::Error::other(format!("the compressed data is truncated or corrupt ({cause})"));
        let byte_count = self.decoder.read(buffer).map_err(describe)?;
        self.decompressed_size += byte_count as u64;
        check_compression_ratio(self.compressed_size.load(Ordering::Relaxed), self.decompressed_size)?;
        Ok(byte_count)
    }
}

struct CountingReader<R> {
    reader: R,
    byte_count: Arc<AtomicU64>,
}

impl<R: Read> Read for CountingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer).inspect(|&count| _ = self.byte_count.fetch_add(count as u64, Ordering::Relaxed))
    }
}

fn check_compression_ratio(compressed_size: u64, decompressed_size: u64) -> io::Result<()> {
    if decompressed_size <= MAX_UNCHECKED_BYTES.max(compressed_size * MAX_COMPRESSION_RATIO) {
        return Ok(());
    }
    let message = format!(
        "its decompressed size exceeds the limit of {} MiB or {MAX_COMPRESSION_RATIO} times its compressed size; \
         if that is intended, decompress it first",
        MAX_UNCHECKED_BYTES >> 20
    );
    Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
}

fn check_buffered_size(size: u64) -> io::Result<()> {
    if size <= MAX_BUFFERED_BYTES {
        return Ok(());
    }
    let limit = MAX_BUFFERED_BYTES >> 30;
    Err(io::Error::other(format!("it exceeds the limit of {limit} GiB in memory; pass the path of the plain file")))
}

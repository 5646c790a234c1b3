//! gzip, zstd and zip.

use std::io::{Cursor, Write};

use niffler::Format::{Gzip, Zstd};
use zip::write::SimpleFileOptions;

use crate::{assert_error, read_ballots, read_rows, read_table};

const CSV: &[u8] = b"winner,loser\nA,B\nB,C\n";
const ROWS: [&str; 3] = ["winner|loser", "A|B", "B|C"];

pub fn compress(bytes: &[u8], format: niffler::Format) -> Vec<u8> {
    let mut compressed = vec![];
    niffler::get_writer(Box::new(&mut compressed), format, niffler::Level::One).unwrap().write_all(bytes).unwrap();
    compressed
}

pub fn write_zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(vec![]));
    for (path, bytes) in members {
        writer.start_file(*path, SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn containers_are_transparent() {
    let (first_half, second_half) = CSV.split_at(15);
    for format in [Gzip, Zstd] {
        assert_eq!(read_rows(compress(CSV, format), ""), ROWS);
        assert_eq!(read_rows([compress(first_half, format), compress(second_half, format)].concat(), ""), ROWS);
        assert_eq!(read_rows(write_zip(&[("log.csv.z", &compress(CSV, format))]), ""), ROWS);
        assert_eq!(read_ballots(compress(b"2: A > B", format), "").unwrap(), "2 A>B");
    }
}

#[test]
fn archive_member_is_unique_or_selected() {
    let with_metadata =
        write_zip(&[("__MACOSX/data/._log.csv", b"\0\x05"), ("data/log.csv", CSV), (".DS_Store", b"\0")]);
    assert_eq!(read_rows(with_metadata, ""), ROWS);
    let two_files = write_zip(&[("data/march.csv", b"winner,loser\nC,A"), ("data/april.csv", CSV)]);
    assert_error(read_table(&two_files, ""), r#""data/march.csv", "data/april.csv"; select one with `--sheet`"#);
    assert_eq!(read_rows(&two_files, "--sheet april.csv"), ROWS);
    assert_error(read_table(write_zip(&[("log.csv", CSV)]), "--sheet other.csv"), "`--sheet` requires");
    assert_error(read_table(write_zip(&[]), ""), "the archive is empty");
}

#[test]
fn truncated_stream_is_an_error() {
    let rows: String = (0..5000).map(|index| format!("w{index},l{index}\n")).collect();
    for format in [Gzip, Zstd] {
        let compressed = compress(rows.as_bytes(), format);
        assert_error(read_table(&compressed[..compressed.len() - 9], ""), "truncated");
    }
}

#[test]
fn names_that_resemble_signatures_are_text() {
    for name in ["PAR1", "BZ", "BZh9", "PK", "ARROW1"] {
        assert_eq!(read_ballots(format!("{name} > A"), "").unwrap(), format!("1 {name}>A"));
    }
    assert_error(read_table(b"BZh91AY&SY\x01", ""), "bzip2 is not supported");
}

#[test]
fn limits_are_enforced() {
    let frame = compress(&CSV.repeat(1 << 16), Zstd);
    assert_error(read_table(frame.repeat(250), ""), "decompressed size exceeds the limit");
    let nested = (0..5).fold(CSV.to_vec(), |bytes, _| compress(&bytes, Gzip));
    assert_error(read_table(nested, ""), "limit of 4 nested containers");
}

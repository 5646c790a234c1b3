//! When to trust `chardetng`. It is trained on prose, and a list of names may have only a few bytes outside ASCII.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, MACINTOSH, WINDOWS_1252, WINDOWS_1254};
use itertools::Itertools;

use crate::runtime::message::quote;
use crate::{Error, Result};

/// The most distinct cells that the detector sees.
const MAX_CELL_COUNT: usize = 1000;
const MAX_CELL_LENGTH: usize = 1 << 12;
/// The fewest bytes outside ASCII that identify a script other than Latin.
const MIN_NON_LATIN_BYTES: usize = 10;

pub(super) struct EncodingGuess {
    pub encoding: &'static Encoding,
    pub note: String,
}

pub(super) fn parse_label(label: &str) -> Result<&'static Encoding> {
    let standard_label = match &label.to_lowercase().replace(['-', '_'], "")[..] {
        // Python's spellings, which the Encoding Standard lacks.
        "latin1" => "latin1",
        "macroman" => "macintosh",
        "utf8sig" => "utf-8",
        "utf16le" => "utf-16le",
        "utf16be" => "utf-16be",
        "cp932" | "shiftjis" => "shift_jis",
        "cp936" => "gbk",
        "cp949" | "euckr" => "euc-kr",
        _ => label,
    };
    Encoding::for_label_no_replacement(standard_label.as_bytes()).ok_or_else(|| {
        let examples = "utf-8, utf-16le, windows-1252, macintosh or shift_jis";
        Error::Options(format!("invalid `--encoding` {}: expected a name such as {examples}", quote(label)))
    })
}

/// Whether some line is UTF-8 and not ASCII. One such line decides, so a concatenation of two encodings is rejected
/// and no name becomes two items. The sample may end inside a character.
pub(super) fn contains_utf8(sample: &[u8]) -> bool {
    sample.split(|byte| b"\n\r".contains(byte)).filter(|line| !line.is_ascii()).any(|line| match str::from_utf8(line) {
        Ok(_) => true,
        Err(error) => {
            let ends_sample = line.as_ptr_range().end == sample.as_ptr_range().end;
            ends_sample && error.error_len().is_none() && !line[..error.valid_up_to()].is_ascii()
        }
    })
}

/// The only plausible encoding of a sample that is not UTF-8, or else an error message.
pub(super) fn guess_legacy_encoding(sample: &[u8]) -> Result<EncodingGuess, String> {
    // Repeated names would multiply the weight of the same evidence.
    let cells = sample.split(|byte| b"\n\r\t,;>\"".contains(byte)).flat_map(|cell| split_long_cell(cell.trim_ascii()));
    let cells = cells.filter(|cell| !cell.is_ascii()).unique().take(MAX_CELL_COUNT).collect_vec();
    let evidence = [cells.join(&b'\n'), vec![b'\n']].concat();
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&evidence, true);
    // The two priors agree unless the evidence is weak.
    let mut guesses = [None, Some(&b"fr"[..])].map(|domain| detector.guess(domain, Utf8Detection::Deny));
    let decode = |encoding: &'static Encoding| encoding.decode_without_bom_handling(&evidence).0;
    if guesses[1] == WINDOWS_1252 && is_typically_western(&decode(WINDOWS_1252), &decode(guesses[0])) {
        guesses[0] = WINDOWS_1252;
    }
    let mut candidates = guesses.to_vec();
    // The detector does not know Mac OS Roman, whose commonest accents are these rare letters in Windows-1252.
    if guesses[0] == WINDOWS_1252 && decode(WINDOWS_1252).contains(['Š', 'š', 'Ž', 'ž', 'œ', 'Ÿ']) {
        candidates.push(MACINTOSH);
    }
    // It often takes a few Turkish names for Icelandic or Romanian.
    if decode(WINDOWS_1254).chars().all(|character| character.is_ascii() || "çğıöşüÇĞİÖŞÜ".contains(character))
    {
        candidates.push(WINDOWS_1254);
    }
    candidates = candidates.into_iter().unique_by(|&encoding| decode(encoding)).collect();
    let non_ascii_count = evidence.iter().filter(|byte| !byte.is_ascii()).count();
    let plausible = candidates.iter().filter(|&&encoding| is_plausible(&decode(encoding), encoding, non_ascii_count));
    let decode_cell = |cell: &[u8], encoding: &'static Encoding| quote(&encoding.decode_without_bom_handling(cell).0);
    if let Ok(&encoding) = plausible.exactly_one()
        && encoding == guesses[0]
    {
        let example = decode_cell(cells[0], encoding);
        let note = format!("Decoded as {}, as in {example}; set `--encoding` to override.", encoding.name());
        return Ok(EncodingGuess { encoding, note });
    }
    let differs = |cell: &&&[u8]| !candidates.iter().map(|encoding| decode_cell(cell, encoding)).all_equal();
    let cell = cells.iter().find(differs).unwrap_or(&cells[0]);
    let readings = candidates.iter().format_with(" or ", |encoding, write| {
        write(&format_args!("{} with `--encoding {}`", decode_cell(cell, encoding), encoding.name().to_lowercase()))
    });
    Err(format!(
        "the file is not UTF-8, and its encoding is uncertain: it contains {readings}. Save it as UTF-8, or set \
         `--encoding`"
    ))
}

/// Splits prose into words, and omits a word of more than `MAX_CELL_LENGTH` bytes past that length.
fn split_long_cell(cell: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_long = cell.len() > 60;
    cell.split(move |&byte| is_long && byte == b' ').map(|word| &word[..word.len().min(MAX_CELL_LENGTH)])
}

/// Whether `western` differs from `other` only by letters in positions where Western languages commonly have them.
fn is_typically_western(western: &str, other: &str) -> bool {
    let is_vowel = |character: char| "aeiouyáéíóúý".contains(character.to_ascii_lowercase());
    let is_typical = |[before, current, after]: [char; 3]| match current {
        'ê' | 'ñ' | '£' => true,
        'ã' | 'õ' => "eo".contains(after),
        // Central European code pages have consonants here.
        'à' | 'å' | 'Å' | 'æ' | 'è' | 'ò' | 'ø' | 'Ø' => !is_vowel(before) && !is_vowel(after),
        _ => false,
    };
    let characters = "\n".chars().chain(western.chars()).collect_vec();
    characters.array_windows().zip(other.chars()).all(|(&window, other)| window[1] == other || is_typical(window))
}

/// Whether `text` has none of the patterns that a wrong encoding produces.
fn is_plausible(text: &str, encoding: &'static Encoding, non_ascii_count: usize) -> bool {
    let is_latin = |character: char| character < '\u{2b0}';
    let has_other_script = text.chars().any(|character| character.is_alphabetic() && !is_latin(character));
    if text.contains(|character: char| character == '\u{fffd}' || (character.is_control() && !character.is_ascii()))
        || (has_other_script && non_ascii_count < MIN_NON_LATIN_BYTES)
    {
        return false;
    }
    if !encoding.is_single_byte() {
        return true;
    }
    // Turkish letters decode to Icelandic ones, which in Icelandic come with acute accents.
    if text.contains(['ð', 'þ', 'Þ', 'ý']) && !text.contains(['á', 'í', 'ó', 'ú', 'æ']) {
        return false;
    }
    let is_accented = |character: char| character.is_alphabetic() && is_latin(character) && !character.is_ascii();
    let is_implausible = |[before, current, after]: [char; 3]| match current {
        _ if current.is_ascii() => false,
        // The Polish n with an acute and the Hungarian o with a double acute decode to these.
        'ñ' | 'õ' if !after.to_lowercase().all(|vowel| "aeiouáéíóú".contains(vowel)) => true,
        '‘' | '’' | '´' | '·' | '\u{a0}' => false,
        _ if current.is_alphabetic() => {
            (before.is_lowercase() && current.is_uppercase())
                || (before.is_alphabetic() && is_latin(before) != is_latin(current))
                || [before, current, after].into_iter().all(is_accented)
        }
        // A symbol inside a word, or as the first letter of one.
        _ => after.is_lowercase() && (before.is_alphabetic() || (is_accented(after) && !"“„«¿¡".contains(current))),
    };
    let characters = "\n".chars().chain(text.chars()).collect_vec();
    let implausible_count = characters.array_windows().filter(|&&window| is_implausible(window)).count();
    // In a long text, a few unusual words are no evidence against the detector.
    implausible_count <= non_ascii_count / 50
}

//! Counting and trimming, tuned for short strings.

#[inline]
pub fn count_lines(text: &str) -> usize {
    count_byte(b'\n', text.as_bytes())
}

/// On a short slice, a search is much faster than a count, and usually finds nothing.
#[inline]
pub fn count_byte(byte: u8, bytes: &[u8]) -> usize {
    memchr::memchr(byte, bytes).map_or(0, |first| memchr::memchr_iter(byte, &bytes[first..]).count())
}

/// `text` without surrounding whitespace, or the byte order mark that concatenated files contain.
#[inline]
pub fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] | [] => text,
        _ => text.trim_matches(|character: char| character.is_whitespace() || character == '\u{feff}'),
    }
}

/// A trimmed line, unless it is empty or a Markdown code fence.
#[inline]
pub(super) fn trim_line(line: &str) -> Option<&str> {
    Some(trim(line)).filter(|line| !line.is_empty() && !line.starts_with("```"))
}

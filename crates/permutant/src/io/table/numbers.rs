//! Numbers as spreadsheets format them: `1234.5`, `1.234,5`, `1 234,5`, `85%`, `$12`, `**2.5** ± 0.1`.

use unicode_normalization::UnicodeNormalization;

/// The spellings that programs write. In other letter cases, such as `Nan`, these are names.
const NON_FINITE_SPELLINGS: [&str; 9] = ["nan", "NaN", "NAN", "inf", "Inf", "INF", "infinity", "Infinity", "INFINITY"];

/// A table's decimal mark.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum DecimalMark {
    Point,
    Comma,
    /// No cell determines it, so `1,234` is ambiguous.
    Unknown,
}

impl DecimalMark {
    /// The majority mark among the `cells` that parse with only one.
    pub fn detect<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Self> {
        let vote = |cell| i32::from(Self::Point.parse(cell).is_some()) - i32::from(Self::Comma.parse(cell).is_some());
        match cells.filter(|cell| cell.contains(['.', ','])).take(1000).map(vote).sum() {
            0 => None,
            1.. => Some(Self::Point),
            _ => Some(Self::Comma),
        }
    }

    #[inline]
    pub fn parse(self, cell: &str) -> Option<f64> {
        if let &[digit @ b'0'..=b'9'] = cell.as_bytes() {
            return Some(f64::from(digit - b'0'));
        }
        let parse_with_point = || parse_formatted_number(cell, '.', ',');
        let parse_with_comma = || parse_formatted_number(cell, ',', '.');
        match self {
            Self::Point => parse_plain_number(cell).or_else(parse_with_point),
            Self::Comma => parse_with_comma(),
            Self::Unknown => parse_plain_number(cell).or_else(|| match (parse_with_point(), parse_with_comma()) {
                (Some(point), Some(comma)) if point != comma => None,
                (point, comma) => point.or(comma),
            }),
        }
    }
}

/// Whether `cell` is a number with either decimal mark.
pub(super) fn is_number(cell: &str) -> bool {
    DecimalMark::Point.parse(cell).or_else(|| DecimalMark::Comma.parse(cell)).is_some()
}

#[inline]
fn parse_plain_number(cell: &str) -> Option<f64> {
    let is_name = || cell.starts_with(char::is_alphabetic) && !NON_FINITE_SPELLINGS.contains(&cell);
    cell.parse().ok().filter(|number: &f64| number.is_finite() || !is_name())
}

/// A number that may have groups of thousands, a percent or currency sign, typographic digits, Markdown bold or a
/// standard error.
fn parse_formatted_number(cell: &str, decimal_mark: char, thousands_separator: char) -> Option<f64> {
    if !cell.contains(thousands_separator)
        && let Some(number) = parse_plain_number(&cell.replacen(decimal_mark, ".", 1))
    {
        return Some(number);
    }
    if cell.starts_with(char::is_alphabetic) {
        return None;
    }
    let characters = cell.nfkc().filter(|character| !matches!(character, '$' | '€' | '£'));
    let cell: String = characters.map(|character| if character == '−' { '-' } else { character }).collect();
    let cell = cell.split('±').next()?.trim().trim_start_matches("**").trim_end_matches("**");
    let (cell, divisor) = cell.strip_suffix('%').map_or((cell, 1.0), |cell| (cell.trim_end(), 100.0));
    let (integer, fraction) = cell.split_once(decimal_mark).unwrap_or((cell, ""));
    let groups: Vec<&str> = integer.split([thousands_separator, ' ', '\'', '’']).collect();
    let first_group = groups[0].trim_start_matches(['-', '+']);
    let is_grouped = (1..=3).contains(&first_group.len())
        && !first_group.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let number: f64 = format!("{}.{fraction}", groups.concat()).parse().ok()?;
    (groups.len() == 1 || is_grouped).then_some(number / divisor)
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{Comma, Point, Unknown};
    use super::*;

    #[test]
    fn comma_before_three_digits_requires_evidence() {
        assert_eq!([Point, Comma, Unknown].map(|mark| mark.parse("1,234")), [Some(1234.0), Some(1.234), None]);
        assert_eq!(DecimalMark::detect(["1,234", "0,125"].into_iter()), Some(Comma));
        assert_eq!(DecimalMark::detect(["1,234", "2.5"].into_iter()), Some(Point));
        assert_eq!(DecimalMark::detect(["1,234", "1.3.2026", "Fish, chips"].into_iter()), None);
    }

    #[test]
    fn spreadsheet_formats_are_numbers() {
        for (cell, expected) in [
            ("7", 7.0),
            ("1.234,5", 1234.5),
            ("1\u{a0}234,5", 1234.5),
            ("−2,5e1", -25.0),
            ("50 %", 0.5),
            ("１２", 12.0),
            ("-$1,200.50", -1200.5),
            ("2,5 €", 2.5),
            ("-Inf", f64::NEG_INFINITY),
        ] {
            assert_eq!(Unknown.parse(cell), Some(expected), "{cell}");
        }
        assert!(is_number("NaN"));
        assert!(!["", "-", "1,2,3", "12 34", "1st", "%", "$$", "Nan"].into_iter().any(is_number));
    }
}

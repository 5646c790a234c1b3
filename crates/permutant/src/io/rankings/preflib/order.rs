//! An order of item numbers, such as `1,{2,4},3`.

use crate::Result;
use crate::io::rankings::collector::BallotCollector;
use crate::io::text::Line;
use crate::runtime::message::quote;

/// The item for each number. It is empty if the file declares no items, and then each number is a name.
pub(super) type ItemsByNumber = Vec<Option<u32>>;

/// Like `split_once`, but faster where `separator` comes early.
#[inline]
pub(super) fn split_at_byte(text: &str, separator: u8) -> Option<(&str, &str)> {
    text.bytes().position(|byte| byte == separator).map(|index| (&text[..index], &text[index + 1..]))
}

/// Ranks the items of `order` on the collector's current ballot.
pub(super) fn rank_order(
    order: &str,
    line: Line,
    items: &ItemsByNumber,
    collector: &mut BallotCollector,
) -> Result<()> {
    let bytes = order.as_bytes();
    let mut offset = 0;
    let mut rank = 0u32;
    let mut is_in_braces = false;
    while let Some(&byte) = bytes.get(offset) {
        let (number, digit_count) = parse_leading_number(&bytes[offset..]);
        if digit_count > 0 {
            let get_digits = || &order[offset..offset + order[offset..].bytes().take_while(u8::is_ascii_digit).count()];
            let item = match items.get(number) {
                Some(&Some(item)) if digit_count < 8 => item,
                _ if items.is_empty() && digit_count < 8 => collector.intern_exact_name(get_digits())?,
                _ => {
                    let item_count = items.iter().flatten().count();
                    let message =
                        format!("item {} is not among the {item_count} that the header declares", get_digits());
                    return Err(line.input_error(message));
                }
            };
            rank += u32::from(!is_in_braces);
            collector.rank_item(item, rank.into());
            offset += digit_count + usize::from(bytes.get(offset + digit_count) == Some(&b','));
            continue;
        }
        match byte {
            b'{' if !is_in_braces => {
                is_in_braces = true;
                rank += 1;
            }
            b'}' if is_in_braces => is_in_braces = false,
            b',' | b' ' | b'\t' => {}
            _ => {
                let remainder = quote(&order[offset..]);
                return Err(line.input_error(format!("invalid order at {remainder}: expected the form 1,{{2,4}},3")));
            }
        }
        offset += 1;
    }
    match is_in_braces {
        true => Err(line.input_error(format!("a brace is not closed in {}", quote(order.trim())))),
        false => Ok(()),
    }
}

/// The number that the first digits form, up to eight, and their count. All eight bytes are processed in one word,
/// since a loop would mispredict each number's length.
#[inline]
fn parse_leading_number(bytes: &[u8]) -> (usize, usize) {
    let broadcast = |byte: u8| u64::from_le_bytes([byte; 8]);
    let word = match bytes.first_chunk() {
        Some(&chunk) => u64::from_le_bytes(chunk),
        None => bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let values = word ^ broadcast(b'0');
    let non_digits = (values.wrapping_add(broadcast(0x80 - 10)) | values) & broadcast(0x80);
    let digit_count = non_digits.trailing_zeros() / 8;
    let aligned = values.unbounded_shl(64 - 8 * digit_count);
    let pairs = (aligned.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let quads = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    ((quads.wrapping_mul(10_000 << 32 | 1) >> 32) as usize, digit_count as usize)
}

#[cfg(test)]
mod tests {
    #[test]
    fn leading_numbers_agree_with_parse() {
        for text in ["", ",1", "0", "7,8", "42}", "007", "5904,12345", "1234567:", "99999999", "12/3", "3é"] {
            let digit_count = text.bytes().take_while(u8::is_ascii_digit).count();
            let expected = (text[..digit_count].parse().unwrap_or(0), digit_count);
            assert_eq!(super::parse_leading_number(text.as_bytes()), expected, "{text}");
        }
    }
}

//! The names in an edge list that need no care, read eight bytes at a time.

use super::numbering::Parsed;

/// A 1 in each byte.
const ONES: u64 = u64::MAX / 255;

pub(super) trait PlainName<'a>: Sized {
    /// The name at `at` and its end, if it is of this kind.
    fn read(text: &'a str, at: usize, separator: u8) -> Option<(Self, usize)>;

    /// Its entry in the block's names.
    fn keep(self, parsed: &mut Parsed) -> u32;
}

impl PlainName<'_> for u32 {
    #[inline(always)]
    fn read(text: &str, at: usize, _separator: u8) -> Option<(Self, usize)> {
        whole_number(text.as_bytes(), at)
    }

    #[inline(always)]
    fn keep(self, _parsed: &mut Parsed) -> u32 {
        self
    }
}

impl<'a> PlainName<'a> for &'a str {
    #[inline(always)]
    fn read(text: &'a str, at: usize, separator: u8) -> Option<(Self, usize)> {
        plain_word(text, at, separator)
    }

    #[inline(always)]
    fn keep(self, parsed: &mut Parsed) -> u32 {
        parsed.keep(self)
    }
}

/// The number of up to eight digits at `at`, unless it has a leading zero, and where it ends.
#[inline(always)]
fn whole_number(bytes: &[u8], at: usize) -> Option<(u32, usize)> {
    let word = u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?) ^ (ONES * u64::from(b'0'));
    let not_digits = (word.wrapping_add(ONES * 0x76) | word) & (ONES * 0x80);
    let length = not_digits.trailing_zeros() as usize / 8;
    if length == 0 || (word as u8 == 0 && length > 1) {
        return None;
    }
    let digits = word << (64 - 8 * length);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, at + length))
}

/// The run of visible ASCII at `at`, unless it may be quoted or start a comment, and its end.
#[inline(always)]
fn plain_word(text: &str, at: usize, separator: u8) -> Option<(&str, usize)> {
    let (bytes, mut end) = (text.as_bytes(), at);
    loop {
        let word = u64::from_le_bytes(*bytes.get(end..)?.first_chunk()?);
        // A borrow or a carry spoils only the bytes after one that is marked.
        let below = |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word;
        let above = word.wrapping_add(ONES * u64::from(0x80 - b'{')) | word;
        let marks = below(word, b'#') | above | below(word ^ (ONES * u64::from(separator)), 1);
        if let marks @ 1.. = marks & (ONES * 0x80) {
            end += marks.trailing_zeros() as usize / 8;
            break;
        }
        end += 8;
    }
    (end > at && !matches!(bytes[at], b'#' | b'%')).then(|| (&text[at..end], end))
}

#[test]
fn a_plain_word_ends_at_the_first_byte_that_needs_care() {
    for (letter, length) in ('\0'..='é').flat_map(|letter| (1..20).map(move |n| (letter, n))) {
        let text = format!("{:#<length$}{letter}z\n{:8}", "z", "");
        let is_plain = ('#'..'{').contains(&letter) && letter != ',';
        let end = plain_word(&text, 0, b',').map(|(_, end)| end);
        assert_eq!(end, Some(length + 2 * usize::from(is_plain)), "{text:?}");
    }
}

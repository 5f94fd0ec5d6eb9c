//! Cutting text into lines, and lines into words.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

/// Text, and whatever follows it in memory. Reading past a short line's end is much faster than
/// copying the line to pad it.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    text: &'a str,
    /// Starts with `text`.
    padded: &'a [u8],
}

impl<'a> Text<'a> {
    /// `text`, which is a slice of `whole`.
    #[inline]
    pub fn part_of(whole: &'a str, text: &'a str) -> Self {
        let offset = text.as_ptr().addr().wrapping_sub(whole.as_ptr().addr());
        Self { text, padded: whole.as_bytes().get(offset..).unwrap_or(text.as_bytes()) }
    }
}

impl<'a> From<&'a str> for Text<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        Self { text, padded: text.as_bytes() }
    }
}

/// The lines of `text`, each with its line end, which is white space like any other.
#[inline]
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let last = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).chain(last);
    ends.map(move |end| &text[std::mem::replace(&mut start, end)..end])
}

/// Whether `byte` parts words.
#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// [`is_space`], as a bit for each byte.
#[inline(always)]
pub fn space_mask<S: Simd>(bytes: u8x64<S>) -> u64 {
    ((bytes - b'\t').simd_le(b'\r' - b'\t') | bytes.simd_eq(b' ')).to_bitmask()
}

/// Gives `each` whatever stands between ASCII white space.
///
/// Reads word edges off a bit mask, which spares the mispredicted branch that ends each word in
/// a loop over bytes.
#[inline]
pub fn split_words<'a>(Text { text, padded }: Text<'a>, mut each: impl FnMut(&'a str)) {
    let (mut start, mut inside) = (0, false);
    for number in 0..text.len().div_ceil(64) {
        let beyond = (number * 64 + 64).saturating_sub(text.len());
        let letters = dispatch!(Level::new(), simd => letter_mask(simd, &padded[number * 64..]));
        let letters = letters & u64::MAX >> beyond;
        let mut edges = letters ^ (letters << 1 | u64::from(inside));
        while edges != 0 {
            let at = number * 64 + edges.trailing_zeros() as usize;
            if inside {
                each(&text[start..at]);
            }
            (start, inside, edges) = (at, !inside, edges & (edges - 1));
        }
    }
    if inside {
        each(&text[start..]);
    }
}

/// A bit for each of the first 64 bytes, set unless the byte is white space.
#[inline(always)]
fn letter_mask<S: Simd>(simd: S, bytes: &[u8]) -> u64 {
    let mut padded = [0; 64];
    let chunk = bytes.first_chunk().unwrap_or_else(|| {
        padded[..bytes.len()].copy_from_slice(bytes);
        &padded
    });
    !space_mask(u8x64::from_slice(simd, chunk))
}

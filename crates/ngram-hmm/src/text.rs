//! Cutting lines into tokens.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
use serde::{Deserialize, Serialize};

use crate::WordId;

/// What a token is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    /// Whatever stands between ASCII white space.
    #[default]
    Words,
    /// Each character, with the token `<space>` between words.
    Letters,
}

impl Unit {
    /// What stands for white space among letters, since ARPA and count files cannot hold a space.
    pub const SPACE: &str = "<space>";

    /// Gives `each` the tokens of `line`. The markers `<s>`, `</s>` and `<unk>` stay whole.
    ///
    /// ```
    /// let mut tokens = Vec::new();
    /// ngram_hmm::Unit::Letters.split(" to  a", |token| tokens.push(token));
    /// assert_eq!(tokens, ["t", "o", "<space>", "a"]);
    /// ```
    #[inline]
    pub fn split<'a>(self, line: &'a str, each: impl FnMut(&'a str)) {
        self.split_text(line.into(), each);
    }

    #[inline]
    pub(crate) fn split_text<'a>(self, line: Text<'a>, mut each: impl FnMut(&'a str)) {
        if self == Self::Words {
            return split_words(line, each);
        }
        let mut after_word = false;
        split_words(line, |word| {
            let marker = WordId::of_marker(word);
            let bounds = matches!(marker, Some(WordId::START | WordId::END));
            if std::mem::replace(&mut after_word, !bounds) && !bounds {
                each(Self::SPACE);
            }
            match marker {
                Some(_) => each(word),
                None => word.split_inclusive(|_| true).for_each(&mut each),
            }
        });
    }

    /// Like [`split`](Self::split), for text that was never marked up, where `<s>` is an HTML
    /// tag and no error. Such words are left out.
    #[inline]
    pub(crate) fn split_plain<'a>(self, line: Text<'a>, mut each: impl FnMut(&'a str)) {
        self.split_text(line, |token| {
            if WordId::of_marker(token).is_none() {
                each(token);
            }
        });
    }

    /// Puts tokens together as a line.
    pub fn join<'a>(self, tokens: impl IntoIterator<Item = &'a str>) -> String {
        let tokens = tokens.into_iter();
        match self {
            Self::Words => tokens.collect::<Vec<_>>().join(" "),
            Self::Letters => {
                tokens.map(|token| if token == Self::SPACE { " " } else { token }).collect()
            }
        }
    }
}

/// Text, and whatever follows it in memory. Reading past a short line's end is much faster than
/// copying the line to pad it.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    text: &'a str,
    /// Starts with `text`.
    padded: &'a [u8],
}

impl<'a> Text<'a> {
    /// `text`, which is a slice of `whole`.
    #[inline]
    pub(crate) fn part_of(whole: &'a str, text: &'a str) -> Self {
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
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let last = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).chain(last);
    ends.map(move |end| &text[std::mem::replace(&mut start, end)..end])
}

#[inline]
pub(crate) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Reads word edges off a bit mask, which spares the mispredicted branch that ends each word in
/// a loop over bytes.
#[inline]
pub(crate) fn split_words<'a>(Text { text, padded }: Text<'a>, mut each: impl FnMut(&'a str)) {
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
    let bytes = u8x64::from_slice(simd, chunk);
    !((bytes - b'\t').simd_le(b'\r' - b'\t') | bytes.simd_eq(b' ')).to_bitmask()
}

//! Cutting lines into tokens.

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
    pub fn split<'a>(self, line: &'a str, mut each: impl FnMut(&'a str)) {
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
    pub(crate) fn split_plain<'a>(self, line: &'a str, mut each: impl FnMut(&'a str)) {
        self.split(line, |token| {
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
pub(crate) fn split_words<'a>(text: &'a str, mut each: impl FnMut(&'a str)) {
    let (mut start, mut inside) = (0, false);
    for (number, chunk) in text.as_bytes().chunks(64).enumerate() {
        let letters = letter_mask(chunk);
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

/// A bit for each of up to 64 bytes, set unless the byte is white space.
#[inline]
fn letter_mask(chunk: &[u8]) -> u64 {
    let mut padded = [b' '; 64];
    padded[..chunk.len()].copy_from_slice(chunk);
    let flags = padded.map(|byte| u8::from(!is_space(byte)));
    flags.as_chunks().0.iter().enumerate().fold(0, |mask, (number, &eight)| {
        // The product gathers the lowest bit of each byte into the highest byte.
        mask | u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * number)
    })
}

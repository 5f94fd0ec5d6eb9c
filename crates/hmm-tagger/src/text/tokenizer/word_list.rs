//! Fixed sets of short words, quick to ask about words that are not in them.

use crate::Span;

/// Up to 160 words of up to eight ASCII characters, matched in any letter case.
pub(super) struct WordList {
    keys: [u64; 160],
    length: usize,
    /// A bit for each hash, which turns away nearly all other words.
    filter: [u64; 64],
}

impl WordList {
    /// `words` are in lower case, with spaces between them.
    pub(super) const fn new(words: &str) -> Self {
        let mut list = Self { keys: [0; 160], length: 0, filter: [0; 64] };
        let (bytes, mut at, mut key, mut shift) = (words.as_bytes(), 0, 0, 0);
        while at <= bytes.len() {
            if at < bytes.len() && bytes[at] != b' ' {
                key |= (bytes[at] as u64) << shift;
                shift += 8;
            } else {
                list.keys[list.length] = key;
                list.filter[hash(key) / 64] |= 1 << (hash(key) % 64);
                (list.length, key, shift) = (list.length + 1, 0, 0);
            }
            at += 1;
        }
        list
    }

    #[inline]
    pub(super) fn has(&self, word: &str) -> bool {
        self.has_key(Key::of(word))
    }

    #[inline(always)]
    pub(super) fn has_key(&self, Key(key): Key) -> bool {
        self.filter[hash(key) / 64] >> (hash(key) % 64) & 1 == 1
            && self.keys[..self.length].contains(&key)
    }
}

/// A word in lower case as a number, or 0 if it is too long for any list.
#[derive(Clone, Copy)]
pub(super) struct Key(u64);

impl Key {
    #[inline]
    pub(super) fn of(word: &str) -> Self {
        let word = if word.len() <= 8 { word } else { "" };
        Self(word.bytes().rfold(0, |key, byte| key << 8 | u64::from(byte | 0x20)))
    }

    /// The key of a token. Loading past its end spares a loop whose length the processor cannot
    /// foresee.
    #[inline(always)]
    pub(super) fn at(text: &str, word: Span) -> Self {
        let Some(&bytes) = text.as_bytes()[word.start as usize..].first_chunk() else {
            return Self::of(&text[word.range()]);
        };
        let (lower, length) =
            (u64::from_le_bytes(bytes) | 0x2020_2020_2020_2020, word.end - word.start);
        Self(lower & u64::MAX.unbounded_shr(64_u32.wrapping_sub(8 * length)))
    }
}

#[inline(always)]
const fn hash(key: u64) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 52) as usize
}

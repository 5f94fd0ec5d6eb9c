//! The lookup from a word to its number, which all methods share.

use std::io::{self, Write};

use markov_core::io::FileError;
use markov_core::model_file::{Array, ModelReader, ModelWriter};

use crate::words::{WINDOW, Words};

/// The longest word that lies whole in its slot, beside its length.
const INLINE_BYTES: usize = 11;

/// Keeps the first `n` bytes of a window.
const MASKS: [(u64, u32); INLINE_BYTES + 1] = {
    let (mut masks, mut n) = ([(0, 0); INLINE_BYTES + 1], 0);
    while n <= INLINE_BYTES {
        let mask = (1_u128 << (8 * n)) - 1;
        masks[n] = (mask as u64, (mask >> 64) as u32);
        n += 1;
    }
    masks
};

/// A short word with its length, or the start of a long word with a hash of all of it. The top
/// byte of `tail` is never 0, which marks an empty slot.
#[derive(Clone, Copy, PartialEq)]
struct Key {
    head: u64,
    tail: u32,
}

/// A word's key and its number, with no padding. Model files hold these.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Slot {
    pub(crate) head: u64,
    pub(crate) tail: u32,
    pub(crate) number: u32,
}

/// The low and the high half.
#[inline]
pub(crate) fn wide_product(left: u64, right: u64) -> (u64, u64) {
    let wide = u128::from(left) * u128::from(right);
    (wide as u64, (wide >> 64) as u64)
}

/// A fixed function, since tables are saved with their slots.
#[inline]
fn mix(left: u64, right: u64) -> u64 {
    let (low, high) = wide_product(left ^ 0x243f_6a88_85a3_08d3, right ^ 0x9e37_79b9_7f4a_7c15);
    low ^ high
}

impl Key {
    /// Has no branch on the length, which a processor cannot predict.
    #[inline]
    fn short(length: usize, window: &[u8; WINDOW]) -> Self {
        let (bytes, (head, tail)) = (u128::from_le_bytes(*window), MASKS[length]);
        Self {
            head: bytes as u64 & head,
            tail: (bytes >> 64) as u32 & tail | (length as u32 + 1) << 24,
        }
    }

    fn of(word: &[u8]) -> Self {
        match (word.first_chunk(), word.last_chunk()) {
            (Some(&first), Some(&last)) if word.len() > INLINE_BYTES => {
                let chunks = word.as_chunks().0.iter().chain([&last]);
                let hash = chunks
                    .fold(word.len() as u64, |hash, &chunk| mix(hash, u64::from_le_bytes(chunk)));
                Self { head: u64::from_le_bytes(first), tail: hash as u32 | 0xff << 24 }
            }
            _ => {
                let mut window = [0; WINDOW];
                window[..word.len()].copy_from_slice(word);
                Self::short(word.len(), &window)
            }
        }
    }

    #[inline]
    fn home(self, slots: usize) -> usize {
        ((u128::from(mix(self.head, self.tail.into())) * slots as u128) >> 64) as usize
    }
}

/// Numbers distinct words by position. It is used where it lies in a model file, and finds most
/// words by reading one cache line.
///
/// A lookup stays in bounds and ends whatever the file holds, so loading reads none of the table.
#[derive(Clone)]
pub(crate) struct WordTable {
    slots: Array<Slot>,
    text: Array<u8>,
    /// Where each word starts in `text`, then where the last one ends.
    bounds: Array<u32>,
}

impl WordTable {
    /// Earlier words get the better slots, so frequent words should come first.
    pub(crate) fn new(words: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let (mut text, mut bounds) = (Vec::new(), vec![0]);
        for word in words {
            text.extend(word.as_ref().as_bytes());
            bounds.push(text.len() as u32);
        }
        let homes = 2 * bounds.len();
        let mut slots = vec![Slot::default(); homes];
        for (number, word) in (0..).zip(bounds.windows(2)) {
            let key = Key::of(&text[word[0] as usize..word[1] as usize]);
            let mut place = key.home(homes);
            while slots[place].tail != 0 {
                place = (place + 1) % homes;
            }
            slots[place] = Slot { head: key.head, tail: key.tail, number };
        }
        Self { slots: slots.into(), text: text.into(), bounds: bounds.into() }
    }

    /// The number of words. Every number that a lookup gives is below it.
    pub(crate) fn len(&self) -> usize {
        self.bounds.len().saturating_sub(1)
    }

    /// The table ready for many lookups.
    #[inline]
    pub(crate) fn finder(&self) -> WordFinder<'_> {
        WordFinder { slots: &self.slots, text: &self.text, bounds: &self.bounds }
    }

    pub(crate) fn get_str(&self, word: &str) -> Option<u32> {
        self.finder().get_str(word)
    }

    pub(crate) fn word(&self, number: u32) -> &str {
        self.finder().bytes(number).and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default()
    }

    pub(crate) fn write(&self, writer: &mut ModelWriter<impl Write>) -> io::Result<()> {
        writer.array(&self.slots)?;
        writer.array(&self.text)?;
        writer.array(&self.bounds)
    }

    pub(crate) fn read(reader: &mut ModelReader) -> Result<Self, FileError> {
        Ok(Self { slots: reader.array()?, text: reader.array()?, bounds: reader.array()? })
    }
}

/// A borrowed [`WordTable`].
#[derive(Clone, Copy)]
pub(crate) struct WordFinder<'a> {
    slots: &'a [Slot],
    text: &'a [u8],
    bounds: &'a [u32],
}

impl<'a> WordFinder<'a> {
    /// The number of the sentence's word at `position`.
    #[inline]
    pub(crate) fn get(self, words: Words<'_>, position: usize) -> Option<u32> {
        match words.window(position) {
            Some((length @ ..=INLINE_BYTES, window)) => {
                self.probe(Key::short(length, window), |_| true)
            }
            _ => self.get_str(words.get(position)),
        }
    }

    pub(crate) fn get_str(self, word: &str) -> Option<u32> {
        let word = word.as_bytes();
        self.probe(Key::of(word), |number| {
            word.len() <= INLINE_BYTES || self.bytes(number) == Some(word)
        })
    }

    #[inline]
    fn probe(self, key: Key, confirm: impl Fn(u32) -> bool) -> Option<u32> {
        let mut place = key.home(self.slots.len());
        for _ in 0..self.slots.len() {
            let Slot { head, tail, number } = self.slots[place];
            if (Key { head, tail }) == key && confirm(number) {
                return (number as usize + 1 < self.bounds.len()).then_some(number);
            }
            if tail == 0 {
                break;
            }
            place = if place + 1 == self.slots.len() { 0 } else { place + 1 };
        }
        None
    }

    fn bytes(self, number: u32) -> Option<&'a [u8]> {
        let &[start, end] = self.bounds.get(number as usize..)?.first_chunk()?;
        self.text.get(start as usize..end as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::WordBuffer;

    #[test]
    fn words_of_every_length_are_told_apart() {
        let spell = |last: &str| (0..40).map(|n| "a".repeat(n) + last).collect::<Vec<_>>();
        let known = [spell(""), spell("b"), spell("\0")].concat();
        let (table, mut buffer) = (WordTable::new(&known), WordBuffer::default());
        let words = buffer.fill(known.iter().chain(&spell("c")));
        for (position, word) in words.iter().enumerate() {
            let expected = (position < known.len()).then_some(position as u32);
            assert_eq!(table.finder().get(words, position), expected, "{word}");
            assert_eq!(table.get_str(word), expected, "{word}");
            assert!(expected.is_none_or(|number| table.word(number) == word));
        }
    }
}

//! A sentence as the taggers read it.

use std::borrow::Cow;
use std::ops::Range;

use markov_core::io::{is_composed, push_composed};

/// How many bytes a lookup reads from the start of a word, wherever the text is long enough.
pub(crate) const WINDOW: usize = 16;

/// Where a word lies in a text, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// The span from `start` to `end`, which must be under 4 GiB.
    #[inline]
    pub const fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// The span as an index into the text.
    #[inline]
    pub const fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The words of one sentence, as spans of a text that may hold much else.
///
/// ```
/// use hmm_tagger::{Span, Words};
///
/// let spans = [Span::new(0, 2), Span::new(2, 3)];
/// assert!(Words::new("Hi!", &spans).iter().eq(["Hi", "!"]));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Words<'a> {
    text: &'a str,
    spans: &'a [Span],
}

impl<'a> Words<'a> {
    /// Takes the words where they lie, in the text's order. A span that is no part of `text` is an empty word.
    #[inline]
    pub const fn new(text: &'a str, spans: &'a [Span]) -> Self {
        Self { text, spans }
    }

    /// The number of words.
    #[inline]
    pub const fn len(self) -> usize {
        self.spans.len()
    }

    /// Whether there are no words.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.spans.is_empty()
    }

    /// The word at `position`.
    ///
    /// # Panics
    ///
    /// The sentence is not that long.
    #[inline]
    pub fn get(self, position: usize) -> &'a str {
        self.text.get(self.spans[position].range()).unwrap_or_default()
    }

    /// The words, in order.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a str> + DoubleEndedIterator + Clone {
        (0..self.len()).map(move |position| self.get(position))
    }

    /// The words at these positions.
    #[inline]
    pub(crate) fn part(self, positions: Range<usize>) -> Self {
        self.with_spans(&self.spans[positions])
    }

    #[inline]
    pub(crate) fn spans(self) -> &'a [Span] {
        self.spans
    }

    /// Other words of the same text.
    #[inline]
    pub(crate) fn with_spans(self, spans: &'a [Span]) -> Self {
        Self { spans, ..self }
    }

    /// The length of the word at `position` and the bytes from its start, if the text has them.
    #[inline]
    pub(crate) fn window(self, position: usize) -> Option<(usize, &'a [u8; WINDOW])> {
        let Range { start, end } = self.spans[position].range();
        Some((
            end.wrapping_sub(start),
            self.text.as_bytes().get(start..start + WINDOW)?.first_chunk()?,
        ))
    }

    /// These words as models hold them; see [`normalized`]. A lone curly quote that a model does not
    /// know becomes the straight one. Uses `buffer` if any word changes.
    #[inline]
    pub(crate) fn normalized(
        self,
        knows: impl Fn(&str) -> bool,
        buffer: &'a mut WordBuffer,
    ) -> Self {
        let (Some(first), Some(last)) = (self.spans.first(), self.spans.last()) else {
            return self;
        };
        let covered = self.text.as_bytes().get(first.start as usize..last.end as usize);
        if covered.is_some_and(is_plain) {
            return self;
        }
        let straight = |word: &'a str| match word {
            "\u{2018}" | "\u{2019}" if !knows(word) => "'",
            "\u{201c}" | "\u{201d}" if !knows(word) => "\"",
            _ => word,
        };
        if self.iter().all(|word| is_normal(word) && straight(word).len() == word.len()) {
            return self;
        }
        buffer.fill_with(self.iter(), |text, word| push_normalized(text, straight(word)))
    }
}

/// Whether no character is a combining mark, a curly quote or anything else from U+0300 up.
#[inline]
fn is_plain(text: &[u8]) -> bool {
    text.is_ascii() || text.iter().fold(0, |top, &byte| byte.max(top)) < 0xcc
}

/// The curly apostrophes that [`normalized`] straightens in this word.
fn apostrophes(word: &str) -> &'static [char] {
    if word.chars().nth(1).is_some() { &['\u{2018}', '\u{2019}'] } else { &[] }
}

/// Whether [`normalized`] surely leaves the word as it is.
#[inline]
fn is_normal(word: &str) -> bool {
    is_plain(word.as_bytes()) || (is_composed(word) && !word.contains(apostrophes(word)))
}

fn push_normalized(text: &mut String, word: &str) {
    if is_plain(word.as_bytes()) {
        return text.push_str(word);
    }
    for (index, part) in word.split(apostrophes(word)).enumerate() {
        text.extend((index > 0).then_some('\''));
        push_composed(text, part);
    }
}

/// A word as models hold it: with accents composed, and with straight apostrophes. A quote that
/// stands alone keeps its shape, which tells an opening one from a closing one.
#[inline]
pub(crate) fn normalized(word: &str) -> Cow<'_, str> {
    let mut cleaned = Cow::Borrowed(word);
    if !is_normal(word) {
        cleaned = Cow::Owned(String::new());
        push_normalized(cleaned.to_mut(), word);
    }
    cleaned
}

/// Reusable storage that makes [`Words`] of separate strings.
///
/// ```
/// let mut buffer = hmm_tagger::WordBuffer::default();
/// assert_eq!(buffer.fill(["Time", "flies"]).get(1), "flies");
/// ```
#[derive(Clone, Debug, Default)]
pub struct WordBuffer {
    text: String,
    spans: Vec<Span>,
}

impl WordBuffer {
    /// Copies a sentence in, in place of the last one.
    pub fn fill(&mut self, words: impl IntoIterator<Item: AsRef<str>>) -> Words<'_> {
        self.fill_with(words, |text, word| text.push_str(word.as_ref()))
    }

    fn fill_with<Word>(
        &mut self,
        words: impl IntoIterator<Item = Word>,
        push: impl Fn(&mut String, Word),
    ) -> Words<'_> {
        self.text.clear();
        self.spans.clear();
        for word in words {
            let start = self.text.len();
            push(&mut self.text, word);
            self.spans.push(Span::new(start, self.text.len()));
        }
        self.text.extend([' '; WINDOW]);
        Words::new(&self.text, &self.spans)
    }
}

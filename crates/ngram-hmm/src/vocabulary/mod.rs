//! Words and their numbers.

mod table;

use std::fmt;
use std::io::{self, Write};

use bytemuck::{Pod, Zeroable};
use markov_core::io::FileError;
use markov_core::io::words::is_space;
use markov_core::model_file::{Array, ModelReader, ModelWriter};

use self::table::{Finder, Slot, key, mix};
use crate::error::{Error, Result, within};

/// The names of the first three words of every vocabulary.
pub(crate) const MARKERS: [&str; 3] = ["<unk>", "<s>", "</s>"];

/// The most words that keep the order of their bytes in a model.
const MAX_SORTED_WORDS: usize = 1024;

/// A word's number in a [`Vocabulary`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct WordId(pub(crate) u32);

impl WordId {
    /// `<unk>`, which stands for every word outside the vocabulary.
    pub const UNKNOWN: Self = Self(0);
    /// `<s>`, which comes before a sentence and is never predicted.
    pub const START: Self = Self(1);
    /// `</s>`, which ends a sentence.
    pub const END: Self = Self(2);

    /// The word at `position` among those that follow the three markers.
    #[inline]
    #[doc(hidden)]
    pub const fn nth(position: usize) -> Self {
        Self((position + MARKERS.len()) as u32)
    }

    /// The inverse of [`nth`](Self::nth); `None` for a marker.
    #[inline]
    #[doc(hidden)]
    pub const fn position(self) -> Option<usize> {
        self.index().checked_sub(MARKERS.len())
    }

    /// The number as an index into a table of all words, markers included.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub(crate) fn of_marker(name: &str) -> Option<Self> {
        MARKERS.iter().position(|&marker| marker == name).map(|index| Self(index as u32))
    }

    /// The words between an optional `<s>` and an optional `</s>`, which may stand nowhere else.
    #[inline]
    pub(crate) fn unmarked(words: &[Self]) -> Result<&[Self]> {
        let words = words.strip_prefix(&[Self::START]).unwrap_or(words);
        let words = words.strip_suffix(&[Self::END]).unwrap_or(words);
        match words.iter().find(|&&word| word == Self::START || word == Self::END) {
            Some(marker) => Err(Error::Marker(MARKERS[marker.index()])),
            None => Ok(words),
        }
    }
}

impl From<u32> for WordId {
    #[inline]
    fn from(number: u32) -> Self {
        Self(number)
    }
}

impl From<WordId> for u32 {
    #[inline]
    fn from(id: WordId) -> Self {
        id.0
    }
}

/// A model's words, starting with `<unk>`, `<s>` and `</s>`. Unlike an
/// [`Alphabet`](markov_core::Alphabet) it cannot grow, and is used where it lies in a model file.
#[derive(Clone, PartialEq)]
pub struct Vocabulary {
    text: Array<u8>,
    /// Where each name starts in `text`, then where the last one ends.
    bounds: Array<u32>,
    slots: Array<Slot>,
}

/// Orders words, markers apart, in a way that does not depend on the order in which they came.
/// Many words are shuffled by a hash, which spreads the followers of every context evenly over the
/// numbers, as [`search`](crate::search) likes.
pub(crate) fn arrange<'a>(words: &mut [WordId], name: impl Fn(WordId) -> &'a str) {
    if words.len() <= MAX_SORTED_WORDS {
        return words.sort_unstable_by_key(|&word| name(word));
    }
    let keyed = |&word: &WordId| mix(key(name(word).as_bytes())) >> 32 << 32 | u64::from(word.0);
    let mut keyed: Vec<u64> = words.iter().map(keyed).collect();
    keyed.sort_unstable();
    for tied in keyed.chunk_by_mut(|one, other| one >> 32 == other >> 32) {
        tied.sort_unstable_by_key(|&keyed| name(WordId(keyed as u32)));
    }
    words.iter_mut().zip(keyed).for_each(|(word, keyed)| word.0 = keyed as u32);
}

/// Checks that a text file can hold the words, which only a caller's own tokens may fail.
pub(crate) fn check_spelling<'a>(mut words: impl Iterator<Item = &'a [u8]>) -> io::Result<()> {
    let unfit = words.find(|word| word.is_empty() || word.iter().copied().any(is_space));
    unfit.map(String::from_utf8_lossy).map_or(Ok(()), |word| {
        Err(io::Error::other(format!(
            "the word {word:?} is empty or holds white space, so it cannot be written as text"
        )))
    })
}

impl Vocabulary {
    /// Numbers the markers and then `words`, which must be distinct.
    pub(crate) fn new<'a>(words: impl Iterator<Item = &'a str>) -> Result<Self> {
        let (mut text, mut bounds, mut keys) = (Vec::new(), vec![0], Vec::new());
        for name in MARKERS.into_iter().chain(words) {
            text.extend_from_slice(name.as_bytes());
            bounds.push(within(text.len() as u64, u32::MAX.into(), "bytes of words")? as u32);
            keys.push(key(name.as_bytes()));
        }
        let named = Self { text: text.into(), bounds: bounds.into(), slots: Array::default() };
        let alike = |words: [WordId; 2]| Error::SameHash(words.map(|word| named.name(word).into()));
        Ok(Self { slots: table::build(&keys).map_err(alike)?.into(), ..named })
    }

    /// The number of words, the three markers included.
    #[expect(clippy::len_without_is_empty, reason = "the markers are always there")]
    #[inline]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// All the numbers, in order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = WordId> + Clone + use<> {
        (0..self.len() as u32).map(WordId)
    }

    /// The number of `name`, if it is here. Names of over seven bytes are compared by a hash of
    /// 63 bits, which no two words of a vocabulary share.
    #[inline]
    pub fn id(&self, name: &str) -> Option<WordId> {
        table::find(&self.slots, key(name.as_bytes()))
    }

    /// The word numbered `id`, or an empty string if there is none.
    #[inline]
    pub fn name(&self, id: WordId) -> &str {
        str::from_utf8(self.bytes(id)).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn bytes(&self, id: WordId) -> &[u8] {
        let Some(&[start, end, ..]) = self.bounds.get(id.index()..) else { return &[] };
        self.text.get(start as usize..end as usize).unwrap_or_default()
    }

    /// The bytes of all names, and where each of `words` stands in them.
    #[inline]
    pub(crate) fn spans(&self, words: &[WordId]) -> (&[u8], Vec<(u32, u32)>) {
        let bounds = &*self.bounds;
        let span = |word: &WordId| match bounds.get(word.index()..) {
            Some(&[start, end, ..]) => (start, end),
            _ => (0, 0),
        };
        (&self.text, words.iter().map(span).collect())
    }

    /// A finder that fills `found` with numbers, and with `missing` for words that are not here.
    pub(crate) fn finder<'a>(&'a self, missing: WordId, found: &'a mut Vec<WordId>) -> Finder<'a> {
        Finder::new(&self.slots, missing, found)
    }

    /// Whether every word is text, and is found under its own number and no other.
    pub(crate) fn is_sound(&self) -> bool {
        self.slots.iter().filter(|slot| slot.key != 0).count() == self.len()
            && self.ids().all(|id| self.id(self.name(id)) == Some(id))
    }

    pub(crate) fn write(&self, writer: &mut ModelWriter<impl Write>) -> io::Result<()> {
        writer.array(&self.text)?;
        writer.array(&self.bounds)?;
        writer.array(&self.slots)
    }

    pub(crate) fn read(reader: &mut ModelReader) -> Result<Self, FileError> {
        let read = Self { text: reader.array()?, bounds: reader.array()?, slots: reader.array()? };
        let marked = (0..).zip(MARKERS).all(|(id, name)| read.name(WordId(id)) == name);
        if marked && read.slots.len() > read.len() {
            Ok(read)
        } else {
            Err(reader.invalid("its vocabulary is misshapen"))
        }
    }
}

impl fmt::Debug for Vocabulary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Vocabulary of {} words", self.len())
    }
}

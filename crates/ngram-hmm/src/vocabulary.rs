//! Words and their numbers.

use std::fmt;
use std::hint::select_unpredictable;
use std::io::{self, Write};

use bytemuck::{Pod, Zeroable};
use markov_core::io::FileError;
use markov_core::model_file::{Array, ModelReader, ModelWriter};

use crate::error::{Error, Result, within};
use crate::search::prefetch;
use crate::text::is_space;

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
    pub const fn nth(position: usize) -> Self {
        Self((position + MARKERS.len()) as u32)
    }

    /// The inverse of [`nth`](Self::nth); `None` for a marker.
    #[inline]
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
    /// A hash table with linear probing.
    slots: Array<Slot>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
struct Slot {
    /// Zero where the slot is free.
    key: u64,
    id: WordId,
}

/// How many slots a look-up reads at once.
const NEAR: usize = 4;

/// Marks a key that is a hash.
const HASHED: u64 = 1 << 63;

/// A name of up to seven bytes is its own key. A longer one is known by a hash of 63 bits, much as
/// in KenLM: a second look at its text would slow scoring by a fifth.
#[inline]
fn key(name: &[u8]) -> u64 {
    let length = name.len();
    if let Some(&last) = name.last_chunk() {
        let chunks = name.as_chunks().0.iter().chain([&last]);
        return chunks
            .fold(mix(length as u64), |hash, &chunk| mix(hash ^ u64::from_le_bytes(chunk)))
            | HASHED;
    }
    let bytes = match (name.first_chunk(), name.last_chunk()) {
        (Some(&low), Some(&high)) => {
            u64::from(u32::from_le_bytes(low))
                | u64::from(u32::from_le_bytes(high)) << (8 * (length - 4))
        }
        _ if length == 0 => 0,
        _ => u32::from_le_bytes([name[0], name[length / 2], name[length - 1], 0]).into(),
    };
    bytes | (length as u64 + 1) << 56
}

/// Model files depend on this function, which is why it comes from no library.
#[inline]
fn mix(value: u64) -> u64 {
    let product = u128::from(value) * 0x9e37_79b9_7f4a_7c15;
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

#[inline]
fn home(key: u64, slots: usize) -> usize {
    ((u128::from(mix(key)) * slots as u128) >> 64) as usize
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
        let mut slots = vec![Slot::zeroed(); keys.len() * 7 / 4 + 64];
        for (id, key) in (0..).map(WordId).zip(keys) {
            let mut at = home(key, slots.len());
            while slots[at].key != 0 {
                at = if at + 1 == slots.len() { 0 } else { at + 1 };
            }
            slots[at] = Slot { key, id };
        }
        Ok(Self { text: text.into(), bounds: bounds.into(), slots: slots.into() })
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

    /// The number of `name`, if it is here.
    #[inline]
    pub fn id(&self, name: &str) -> Option<WordId> {
        Self::find(&self.slots, key(name.as_bytes()))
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

    /// Appends the number of each name to `ids`, with `missing` for those that are not here.
    pub(crate) fn look_up(&self, names: &[&str], missing: WordId, ids: &mut Vec<WordId>) {
        let (slots, mut keys) = (&*self.slots, [0; 128]);
        for names in names.chunks(keys.len()) {
            for (name, name_key) in names.iter().zip(&mut keys) {
                *name_key = key(name.as_bytes());
                let home = home(*name_key, slots.len());
                prefetch(slots, home);
                prefetch(slots, home + NEAR);
            }
            let found = keys[..names.len()].iter().map(|&key| Self::find(slots, key));
            ids.extend(found.map(|id| id.unwrap_or(missing)));
        }
    }

    #[inline]
    fn find(slots: &[Slot], key: u64) -> Option<WordId> {
        let mut at = home(key, slots.len());
        // How far a word lies from its home cannot be predicted, so the first slots are all read.
        if let Some(near) = slots[at..].first_chunk::<NEAR>() {
            let found = near.iter().fold(u32::MAX, |found, slot| {
                select_unpredictable(slot.key == key, slot.id.0, found)
            });
            if near.iter().fold(found != u32::MAX, |settled, slot| settled | (slot.key == 0)) {
                return (found != u32::MAX).then_some(WordId(found));
            }
        }
        for _ in 0..slots.len() {
            let slot = slots[at];
            if slot.key == key {
                return Some(slot.id);
            } else if slot.key == 0 {
                break;
            }
            at = if at + 1 == slots.len() { 0 } else { at + 1 };
        }
        None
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

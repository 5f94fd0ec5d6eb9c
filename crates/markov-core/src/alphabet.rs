//! Names and their numbers.

use std::fmt;
use std::hash::Hasher;
use std::marker::PhantomData;

use foldhash::SharedSeed;
use foldhash::fast::FoldHasher;
use hashbrown::HashTable;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A name stands twice in a list that must give each its own number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the name {0:?} stands twice")]
pub struct AlphabetError(pub String);

/// Distinct names, numbered from 0 in the order of first mention: states, symbols, words, tags.
///
/// `Id` is the type of the numbers, such as [`StateId`](crate::StateId).
///
/// ```
/// use markov_core::{Alphabet, SymbolId};
///
/// let mut bases = Alphabet::<SymbolId>::from_iter(["A", "C", "A"]);
/// assert_eq!(bases.intern("G"), SymbolId(2));
/// assert_eq!(bases.id("C"), Some(SymbolId(1)));
/// assert_eq!(bases.name(SymbolId(0)), "A");
/// ```
#[derive(Clone)]
pub struct Alphabet<Id = u32> {
    /// All names end to end, which spares an allocation for each.
    text: String,
    /// Where each name starts in `text`, then where the last one ends.
    bounds: Vec<usize>,
    table: HashTable<u32>,
    id: PhantomData<Id>,
}

#[inline]
fn hash(name: &[u8]) -> u64 {
    // Under a seed of 0, short names that are alike, such as numbers, collide fifty times as often.
    let mut hasher = FoldHasher::with_seed(0x9e37_79b9_7f4a_7c15, SharedSeed::global_random());
    hasher.write(name);
    hasher.finish()
}

#[inline]
fn bytes_of<'a>(text: &'a str, bounds: &[usize], number: u32) -> &'a [u8] {
    &text.as_bytes()[bounds[number as usize]..bounds[number as usize + 1]]
}

impl<Id> Alphabet<Id> {
    /// An alphabet with no names.
    pub fn new() -> Self {
        Self { text: String::new(), bounds: vec![0], table: HashTable::new(), id: PhantomData }
    }

    /// The number of names.
    #[inline]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether there are no names.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The names, in the order of their numbers.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator + Clone {
        self.bounds.windows(2).map(|bounds| &self.text[bounds[0]..bounds[1]])
    }
}

impl<Id: From<u32> + Into<u32>> Alphabet<Id> {
    /// Numbers a list of names by position.
    ///
    /// # Errors
    ///
    /// A name stands twice.
    pub fn from_distinct<S: AsRef<str>>(
        names: impl IntoIterator<Item = S>,
    ) -> Result<Self, AlphabetError> {
        let mut alphabet = Self::new();
        for (position, name) in names.into_iter().enumerate() {
            if alphabet.intern(name.as_ref()).into() as usize != position {
                return Err(AlphabetError(name.as_ref().to_owned()));
            }
        }
        Ok(alphabet)
    }

    /// The number of `name`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, name: &str) -> Id {
        let name_hash = hash(name.as_bytes());
        self.find(name_hash, name).unwrap_or_else(|| self.push(name_hash, name)).into()
    }

    /// The number of `name`, if it is here.
    #[inline]
    pub fn id(&self, name: &str) -> Option<Id> {
        self.find(hash(name.as_bytes()), name).map(Id::from)
    }

    /// The name numbered `id`.
    ///
    /// # Panics
    ///
    /// `id` did not come from this alphabet.
    #[inline]
    pub fn name(&self, id: Id) -> &str {
        let index = id.into() as usize;
        &self.text[self.bounds[index]..self.bounds[index + 1]]
    }

    /// The numbers, in order.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = Id> + Clone + use<Id> {
        (0..self.len() as u32).map(Id::from)
    }

    /// Each number with its name, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Id, &str)> + Clone {
        self.ids().zip(self.names())
    }

    #[inline]
    fn find(&self, name_hash: u64, name: &str) -> Option<u32> {
        let same = |&number: &u32| bytes_of(&self.text, &self.bounds, number) == name.as_bytes();
        self.table.find(name_hash, same).copied()
    }

    fn push(&mut self, name_hash: u64, name: &str) -> u32 {
        let number = self.len() as u32;
        self.text.push_str(name);
        self.bounds.push(self.text.len());
        let rehash = |&number: &u32| hash(bytes_of(&self.text, &self.bounds, number));
        self.table.insert_unique(name_hash, number, rehash);
        number
    }
}

impl<Id> Default for Alphabet<Id> {
    fn default() -> Self {
        Self::new()
    }
}

impl<Id> PartialEq for Alphabet<Id> {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text && self.bounds == other.bounds
    }
}

impl<Id> Eq for Alphabet<Id> {}

impl<Id> fmt::Debug for Alphabet<Id> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_list().entries(self.names()).finish()
    }
}

impl<Id: From<u32> + Into<u32>, S: AsRef<str>> FromIterator<S> for Alphabet<Id> {
    /// Keeps the first mention of each name.
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let mut alphabet = Self::new();
        for name in names {
            alphabet.intern(name.as_ref());
        }
        alphabet
    }
}

impl<Id> Serialize for Alphabet<Id> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.names())
    }
}

impl<'de, Id: From<u32> + Into<u32>> Deserialize<'de> for Alphabet<Id> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_distinct(Vec::<String>::deserialize(deserializer)?)
            .map_err(serde::de::Error::custom)
    }
}

//! Names and their numbers.

mod short_key;
mod stored;

use std::fmt;
use std::hash::Hasher;
use std::marker::PhantomData;

use foldhash::SharedSeed;
use foldhash::fast::FoldHasher;
use hashbrown::hash_table::{Entry, HashTable};
use prefetch_index::prefetch_index;

pub use self::short_key::short_key;
use crate::huge_pages::{self, HugePages};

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
    table: HashTable<u32, HugePages>,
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

/// Compares short names by their two ends, which is quicker than a call to `memcmp`.
#[inline(always)]
fn same(a: &[u8], b: &[u8]) -> bool {
    #[inline(always)]
    fn ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        (a.first_chunk::<N>() == b.first_chunk()) & (a.last_chunk::<N>() == b.last_chunk())
    }
    a.len() == b.len()
        && match a.len() {
            len @ 1..4 => ends::<1>(a, b) & (a[len / 2] == b[len / 2]),
            4..8 => ends::<4>(a, b),
            8..=16 => ends::<8>(a, b),
            _ => a == b,
        }
}

impl<Id> Alphabet<Id> {
    /// An alphabet with no names.
    pub fn new() -> Self {
        Self { text: String::new(), bounds: vec![0], table: HashTable::default(), id: PhantomData }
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

    #[inline(always)]
    fn is_named(&self, number: u32, name: &str) -> bool {
        same(bytes_of(&self.text, &self.bounds, number), name.as_bytes())
    }

    /// Adds a name, but not to the table.
    #[inline]
    fn append(&mut self, name: &str) {
        if self.text.capacity() - self.text.len() < name.len() {
            self.grow_text(name.len());
        }
        self.text.push_str(name);
        huge_pages::reserve(&mut self.bounds, 1);
        self.bounds.push(self.text.len());
    }

    #[cold]
    fn grow_text(&mut self, additional: usize) {
        let room = huge_pages::with_capacity(2 * self.text.len() + additional);
        self.text = String::from_utf8(room).unwrap_or_default() + &self.text;
    }

    /// The table's own growth would read the names in no order, and so wait for memory at each.
    #[cold]
    fn grow_table(&mut self) {
        self.table = HashTable::default();
        self.table = HashTable::with_capacity_in(2 * self.len(), HugePages);
        let rehash = |&number: &u32| hash(bytes_of(&self.text, &self.bounds, number));
        for number in 0..self.bounds.len() as u32 - 1 {
            self.table.insert_unique(rehash(&number), number, rehash);
        }
    }

    /// Makes the table for names that were only appended.
    fn index(&mut self) -> Result<(), AlphabetError> {
        let mut table = HashTable::with_capacity_in(self.len(), HugePages);
        let bytes = |&number: &u32| bytes_of(&self.text, &self.bounds, number);
        for (name, number) in self.names().zip(0..) {
            let same = |&other: &u32| self.is_named(other, name);
            match table.entry(hash(name.as_bytes()), same, |other| hash(bytes(other))) {
                Entry::Vacant(entry) => entry.insert(number),
                Entry::Occupied(_) => return Err(AlphabetError(name.into())),
            };
        }
        self.table = table;
        Ok(())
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

    /// Interns each of `names` and appends its number. Their reads from memory overlap, which is
    /// much faster once the alphabet has outgrown the cache.
    #[doc(hidden)]
    pub fn intern_all<'a>(
        &mut self,
        mut names: impl Iterator<Item = &'a str>,
        numbers: &mut Vec<u32>,
    ) {
        const BATCH: usize = 256;
        let mut batch = Vec::with_capacity(BATCH);
        loop {
            batch.clear();
            batch.extend(names.by_ref().take(BATCH).map(|name| (name, hash(name.as_bytes()), 0)));
            if batch.is_empty() {
                return;
            }
            // The first number whose hash is alike is nearly always the right one.
            let mut entries = [&0; BATCH];
            for (entry, &(_, name_hash, _)) in entries.iter_mut().zip(&batch) {
                *entry = self.table.find(name_hash, |_| true).unwrap_or(&0);
                prefetch_index(std::slice::from_ref(*entry), 0);
            }
            for ((_, _, guess), &entry) in batch.iter_mut().zip(entries) {
                *guess = entry;
                prefetch_index(&self.bounds, entry as usize);
            }
            for &(_, _, guess) in &batch {
                for &end in self.bounds[guess as usize..].iter().take(2) {
                    prefetch_index(self.text.as_bytes(), end);
                }
            }
            numbers.extend(batch.iter().map(|&(name, name_hash, guess)| {
                if !self.is_empty() && self.is_named(guess, name) {
                    return guess;
                }
                self.find(name_hash, name).unwrap_or_else(|| self.push(name_hash, name))
            }));
        }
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
        // Trying the first candidate outside the table's loop lets the comparison be inlined.
        let first = *self.table.find(name_hash, |_| true)?;
        if self.is_named(first, name) { Some(first) } else { self.search(name_hash, name) }
    }

    #[inline(never)]
    fn search(&self, name_hash: u64, name: &str) -> Option<u32> {
        self.table.find(name_hash, |&number| self.is_named(number, name)).copied()
    }

    fn push(&mut self, name_hash: u64, name: &str) -> u32 {
        let number = self.len() as u32;
        if self.len() == self.table.capacity() {
            self.grow_table();
        }
        self.append(name);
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

#[test]
fn names_that_differ_in_any_byte_differ() {
    for len in 0..20 {
        let name = vec![b'a'; len];
        assert!(same(&name, &name) && !same(&name, &vec![b'a'; len + 1]));
        for at in 0..len {
            let mut other = name.clone();
            other[at] = b'b';
            assert!(!same(&name, &other));
        }
    }
}

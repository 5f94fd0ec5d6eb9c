//! The hash table from words to their numbers, with linear probing.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};
use markov_core::{huge_pages, short_key};

use super::WordId;
use crate::search::{AHEAD, BATCH, prefetch};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(super) struct Slot {
    /// Zero where the slot is free.
    pub(super) key: u64,
    id: WordId,
}

/// How many slots a look-up reads at once.
const NEAR: usize = 4;

/// Marks a key that is a hash.
const HASHED: u64 = 1 << 63;

/// A name of up to seven bytes is its own key. A longer one is known by a hash of 63 bits, much as
/// in KenLM: a second look at its text would slow scoring by a fifth.
#[inline]
pub(super) fn key(name: &[u8]) -> u64 {
    short_key(name).unwrap_or_else(|| {
        let chunks = name.as_chunks().0.iter().chain(name.last_chunk());
        chunks.fold(mix(name.len() as u64), |hash, &chunk| mix(hash ^ u64::from_le_bytes(chunk)))
            | HASHED
    })
}

/// Model files depend on this function, which is why it comes from no library.
#[inline]
pub(super) fn mix(value: u64) -> u64 {
    let product = u128::from(value) * 0x9e37_79b9_7f4a_7c15;
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xbf58_476d_1ce4_e5b9)
}

#[inline]
fn home(key: u64, slots: usize) -> usize {
    ((u128::from(mix(key)) * slots as u128) >> 64) as usize
}

/// A table that numbers `keys` by their positions, or else the numbers of two that are equal.
pub(super) fn build(keys: &[u64]) -> Result<Vec<Slot>, [WordId; 2]> {
    let mut slots = huge_pages::filled(Slot::zeroed(), keys.len() * 7 / 4 + 64);
    for (id, &key) in (0..).map(WordId).zip(keys) {
        if let Some(&ahead) = keys.get(id.index() + AHEAD) {
            prefetch(&slots, home(ahead, slots.len()));
        }
        let mut at = home(key, slots.len());
        while slots[at].key != 0 {
            if { slots[at].key } == key {
                return Err([slots[at].id, id]);
            }
            at = if at + 1 == slots.len() { 0 } else { at + 1 };
        }
        slots[at] = Slot { key, id };
    }
    Ok(slots)
}

#[inline]
pub(super) fn find(slots: &[Slot], key: u64) -> Option<WordId> {
    let (before, from_home) = slots.split_at(home(key, slots.len()));
    let mut run = from_home.iter().chain(before).take_while(|slot| slot.key != 0);
    run.find(|slot| slot.key == key).map(|slot| slot.id)
}

/// Looks up a stream of words. Each one's slot is fetched while the next ones are being read.
pub(crate) struct Finder<'a> {
    slots: &'a [Slot],
    /// The keys that are not looked up yet, each with its home.
    waiting: [(u64, usize); BATCH],
    count: usize,
    missing: WordId,
    found: &'a mut Vec<WordId>,
}

impl<'a> Finder<'a> {
    pub(super) fn new(slots: &'a [Slot], missing: WordId, found: &'a mut Vec<WordId>) -> Self {
        found.clear();
        Self { slots, waiting: [(0, 0); BATCH], count: 0, missing, found }
    }

    /// How many words it has been given.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.found.len() + self.count
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, name: &str) {
        let key = key(name.as_bytes());
        let home = home(key, self.slots.len());
        prefetch(self.slots, home);
        prefetch(self.slots, home + NEAR);
        self.waiting[self.count] = (key, home);
        self.count += 1;
        if self.count == BATCH {
            self.flush();
        }
    }

    /// Looks up the words that are waiting.
    pub(crate) fn flush(&mut self) {
        let Self { slots, missing, .. } = *self;
        let waiting = &self.waiting[..std::mem::take(&mut self.count)];
        self.found.extend(waiting.iter().map(|&(key, home)| {
            // How far a word lies from its home cannot be predicted, so several slots are read.
            let (mut id, mut settled) = (missing, false);
            for slot in slots[home..].first_chunk::<NEAR>().into_iter().flatten() {
                id = select_unpredictable(slot.key == key, slot.id, id);
                settled |= (slot.key == key) | (slot.key == 0);
            }
            if settled { id } else { find(slots, key).unwrap_or(missing) }
        }));
    }
}

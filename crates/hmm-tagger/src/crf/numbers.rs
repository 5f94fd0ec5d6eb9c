//! Numbering the words that a worker meets.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use crate::Words;
use crate::word_table::{INLINE_BYTES, Key};

const FIRST_SLOTS: usize = 64;

#[derive(Clone, Copy, Default)]
struct Slot {
    head: u64,
    tail: u32,
    number: u32,
}

/// A growing table that finds most words by reading one cache line. Its hash is seeded at random,
/// so no text can be made to collide.
pub(super) struct Numbers {
    slots: Vec<Slot>,
    len: usize,
    hasher: RandomState,
}

impl Default for Numbers {
    fn default() -> Self {
        Self { slots: vec![Slot::default(); FIRST_SLOTS], len: 0, hasher: RandomState::default() }
    }
}

impl Numbers {
    pub(super) fn clear(&mut self) {
        self.slots.fill(Slot::default());
        self.len = 0;
    }

    /// The number of the word at `position`, which is `next` if the word is new.
    #[inline(always)]
    pub(super) fn get(&mut self, words: Words<'_>, position: usize, next: u32) -> u32 {
        let key = match words.window(position) {
            Some((length @ ..=INLINE_BYTES, window)) => Key::short(length, window),
            _ => self.spell(words.get(position)),
        };
        let slot = self.find(key);
        if slot.tail != 0 {
            return slot.number;
        }
        *slot = Slot { head: key.head, tail: key.tail, number: next };
        self.len += 1;
        if 2 * self.len > self.slots.len() {
            self.grow();
        }
        next
    }

    /// The word's slot, or the empty one that it would take.
    #[inline(always)]
    fn find(&mut self, key: Key) -> &mut Slot {
        let (mut place, mask) =
            (self.hasher.hash_one((key.head, key.tail)) as usize, self.slots.len() - 1);
        loop {
            let Slot { head, tail, .. } = self.slots[place & mask];
            if (Key { head, tail }) == key || tail == 0 {
                return &mut self.slots[place & mask];
            }
            place = place.wrapping_add(1);
        }
    }

    /// A long word is known by 88 bits of its hash alone.
    #[inline(never)]
    fn spell(&self, word: &str) -> Key {
        if word.len() <= INLINE_BYTES {
            return Key::of(word.as_bytes());
        }
        let hash = |salt: u8| self.hasher.hash_one((word, salt));
        Key { head: hash(0), tail: hash(1) as u32 | 0xff << 24 }
    }

    /// Words met earlier are the more frequent, so they go in first and keep the better slots.
    #[cold]
    fn grow(&mut self) {
        let larger = vec![Slot::default(); 4 * self.slots.len()];
        let mut slots = std::mem::replace(&mut self.slots, larger);
        slots.retain(|slot| slot.tail != 0);
        slots.sort_unstable_by_key(|slot| slot.number);
        for slot in slots {
            *self.find(Key { head: slot.head, tail: slot.tail }) = slot;
        }
    }
}

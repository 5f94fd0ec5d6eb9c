//! Numbering the words that a worker meets.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use foldhash::fast::RandomState;
use prefetch_index::prefetch_index;

use super::first;
use super::pages::Pages;
use crate::Words;
use crate::word_table::{INLINE_BYTES, Key, Slot};
use crate::words::WINDOW;

/// Stands for the number of a word that needs a closer look.
pub(super) const MISSED: u32 = u32::MAX;
const FIRST_SLOTS: usize = 256;

/// A growing table that finds most words by reading one cache line. Its hash is seeded at random,
/// so no text can be made to collide.
#[derive(Default)]
pub(super) struct Numbers {
    slots: Pages<Slot>,
    len: usize,
    hasher: RandomState,
    /// The words in hand, each with the place of its first slot as its number.
    probes: Vec<Slot>,
}

impl Numbers {
    /// Must also come before the first lookup.
    pub(super) fn clear(&mut self) {
        self.slots = Pages::new(self.slots.len().max(FIRST_SLOTS));
        self.len = 0;
    }

    /// Sets `numbers` to those of the words that lie in their first slot, as nearly all do, and to
    /// [`MISSED`] for the others. All slots are asked for before any is read, and then
    /// `foresee` is shown the number in each.
    #[inline(always)]
    pub(super) fn glance(&mut self, words: Words<'_>, numbers: &mut [u32], foresee: impl Fn(u32)) {
        let (slots, hasher) = (&*self.slots, self.hasher.clone());
        let probes = first(&mut self.probes, words.len());
        for (position, probe) in probes.iter_mut().enumerate() {
            let (length, window) = words.window(position).unwrap_or((usize::MAX, &[0; WINDOW]));
            let Key { head, tail } = Key::short(length.min(INLINE_BYTES), window);
            let place = hasher.hash_one((head, tail)) as usize & (slots.len() - 1);
            prefetch_index(slots, place);
            // A long word gets a length that no slot has.
            let tail = select_unpredictable(length <= INLINE_BYTES, tail, 0x80 << 24);
            *probe = Slot { head, tail, number: place as u32 };
        }
        for (probe, number) in probes.iter().zip(numbers) {
            let slot = slots[probe.number as usize];
            foresee(slot.number);
            let is_found = (slot.head == probe.head) & (slot.tail == probe.tail);
            *number = select_unpredictable(is_found, slot.number, MISSED);
        }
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
        let slots = &mut *self.slots;
        let (mut place, mask) =
            (self.hasher.hash_one((key.head, key.tail)) as usize, slots.len() - 1);
        loop {
            let Slot { head, tail, .. } = slots[place & mask];
            if (Key { head, tail }) == key || tail == 0 {
                return &mut slots[place & mask];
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
        let mut slots: Vec<_> = self.slots.iter().copied().filter(|slot| slot.tail != 0).collect();
        self.slots = Pages::new(self.slots.len() * if self.len < 1 << 14 { 8 } else { 2 });
        slots.sort_unstable_by_key(|slot| slot.number);
        for slot in slots {
            *self.find(Key { head: slot.head, tail: slot.tail }) = slot;
        }
    }
}

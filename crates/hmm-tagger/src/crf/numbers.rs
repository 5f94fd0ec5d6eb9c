//! Numbering the words that a worker meets.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use foldhash::fast::RandomState;
use markov_core::trellis::Buffer;
use prefetch_index::prefetch_index;

use super::first;
use crate::Words;
use crate::word_table::{Slot, wide_product};
use crate::words::WINDOW;

/// Stands for the number of a word that needs a closer look.
pub(super) const MISSED: u32 = u32::MAX;
const FIRST_SLOTS: usize = 256;

/// For each length of word, what keeps its bytes of a window, and then the length in the last byte.
/// The last is for all words too long for that.
const MASKS: [[u128; 2]; WINDOW + 1] = {
    let (mut masks, mut length) = ([[0, u128::MAX]; WINDOW + 1], 0);
    while length < WINDOW {
        masks[length] = [(1 << (8 * length)) - 1, (length as u128) << (8 * (WINDOW - 1))];
        length += 1;
    }
    masks
};

/// A growing table that finds most words by reading one cache line. It knows a word only by a hash,
/// of 64 bits or more. That is seeded at random, so no text collides by more than chance.
#[derive(Default)]
pub(super) struct Numbers {
    slots: Buffer,
    /// The number of slots, which is a power of two.
    room: usize,
    len: usize,
    hasher: RandomState,
    seed: u128,
    /// The hashes of the words in hand.
    probes: Vec<Slot>,
}

/// The hash of up to 16 bytes, in a slot with no number yet. Only an empty slot has a `tail` of 0.
#[inline(always)]
fn probe(bytes: u128, seed: u128) -> Slot {
    let (low, high) = wide_product((bytes ^ seed) as u64, ((bytes ^ seed) >> 64) as u64);
    Slot { head: low ^ high, tail: high as u32 | 1, number: MISSED }
}

#[inline(always)]
fn spelt(length: usize, window: &[u8; WINDOW]) -> u128 {
    let [kept, length] = MASKS[length.min(WINDOW)];
    u128::from_le_bytes(*window) & kept | length
}

#[inline(always)]
fn is_same(slot: Slot, probe: Slot) -> bool {
    (slot.head == probe.head) & (slot.tail == probe.tail)
}

impl Numbers {
    /// Must also come before the first lookup.
    pub(super) fn clear(&mut self) {
        (self.len, self.room, self.seed) = (0, self.room.max(FIRST_SLOTS), self.wide_hash(""));
        self.slots.first(self.room).fill(Slot::default());
    }

    /// Sets `numbers` to those of the words that lie in their first slot, as nearly all do, and to
    /// [`MISSED`] for the others. All slots are asked for before any is read, and then
    /// `foresee` is shown the number in each.
    #[inline(always)]
    pub(super) fn glance(&mut self, words: Words<'_>, numbers: &mut [u32], foresee: impl Fn(u32)) {
        let (slots, seed) = (&*self.slots.first::<Slot>(self.room), self.seed);
        let Some(mask) = slots.len().checked_sub(1) else { return };
        let probes = first(&mut self.probes, words.len());
        for (position, into) in probes.iter_mut().enumerate() {
            *into = match words.window(position) {
                Some((length, window)) => probe(spelt(length, window), seed),
                None => no_window(seed),
            };
            prefetch_index(slots, into.head as usize & mask);
        }
        for (&probe, number) in probes.iter().zip(numbers) {
            let slot = slots[probe.head as usize & mask];
            foresee(slot.number);
            *number = select_unpredictable(is_same(slot, probe), slot.number, MISSED);
        }
    }

    /// The number of the word at `position` of the last glance. A new word gets the next, from 1.
    #[inline(always)]
    pub(super) fn get(&mut self, words: Words<'_>, position: usize) -> u32 {
        let probe = match words.window(position) {
            Some((..WINDOW, _)) => self.probes[position],
            _ => self.spell(words.get(position)),
        };
        let next = self.len as u32 + 1;
        let slot = self.find(probe);
        if slot.tail != 0 {
            return slot.number;
        }
        *slot = Slot { number: next, ..probe };
        self.len += 1;
        if 2 * self.len > self.room {
            self.grow();
        }
        next
    }

    /// The word's slot, or the empty one that it would take.
    #[inline(always)]
    fn find(&mut self, probe: Slot) -> &mut Slot {
        let (slots, mut place) = (self.slots.first::<Slot>(self.room), probe.head as usize);
        loop {
            place &= self.room - 1;
            if is_same(slots[place], probe) | (slots[place].tail == 0) {
                return &mut slots[place];
            }
            place += 1;
        }
    }

    /// The hash of a word that is long, or near the end of its text.
    #[inline(never)]
    fn spell(&self, word: &str) -> Slot {
        let mut window = [0; WINDOW];
        if word.len() >= WINDOW {
            return probe(self.wide_hash(word), self.seed);
        }
        window[..word.len()].copy_from_slice(word.as_bytes());
        probe(spelt(word.len(), &window), self.seed)
    }

    fn wide_hash(&self, word: &str) -> u128 {
        bytemuck::cast([0_u8, 1].map(|salt| self.hasher.hash_one((word, salt))))
    }

    /// Words met earlier are the more frequent, so they go in first and keep the better slots.
    #[cold]
    fn grow(&mut self) {
        let mut slots = vec![Slot::default(); self.len + 1];
        for &slot in &*self.slots.first::<Slot>(self.room) {
            slots[slot.number as usize] = slot;
        }
        self.room *= if self.len < 1 << 14 { 8 } else { 2 };
        self.slots = Buffer::default();
        for &slot in &slots[1..] {
            *self.find(slot) = slot;
        }
    }
}

/// A hash that no word has.
#[cold]
fn no_window(seed: u128) -> Slot {
    probe(u128::MAX, seed)
}

//! A map from keys to small values that is read in place, with two loads and no branch.
//!
//! It is a perfect hash: keys fall into buckets, and each bucket has a pilot, found by trial, that
//! sends its keys to free slots.

use std::hint::select_unpredictable;
use std::io;

use markov_core::io::FileError;
use markov_core::model_file::{Array, ModelReader};
use prefetch_index::prefetch_index;

use super::features::Key;
use crate::model::Writer;
use crate::rows::Rows;

const KEYS_PER_BUCKET: usize = 4;
/// The most slots that are asked for at once, and stay in the first-level cache until read.
const BATCH: usize = 256;

/// A slot is 32 bits of its key, then the value. One absent key in two billion passes for another.
pub(super) struct Table {
    pilots: Array<u16>,
    slots: Array<[u32; 2]>,
}

#[inline(always)]
fn scale(hash: u64, range: usize) -> usize {
    ((u128::from(hash) * range as u128) >> 64) as usize
}

#[inline(always)]
fn place(key: Key, pilot: u16, slots: usize) -> usize {
    scale((key ^ u64::from(pilot)).wrapping_mul(0xd6e8_feb8_6659_fd93), slots)
}

#[inline(always)]
fn check(key: Key) -> u32 {
    (key >> 32) as u32
}

impl Table {
    /// The order of `entries` has no effect, except that the first of two equal keys counts.
    pub(super) fn new(mut entries: Vec<(Key, u32)>) -> Self {
        entries.sort_by_key(|entry| entry.0);
        entries.dedup_by_key(|entry| entry.0);
        let bucket_count = entries.len() / KEYS_PER_BUCKET + 1;
        let keys = entries.iter().map(|&(key, _)| (scale(key, bucket_count) as u32, key));
        let buckets = Rows::grouped(bucket_count, keys);
        let mut slot_count = entries.len();
        let pilots = loop {
            slot_count += slot_count / 32 + 1;
            if let Some(pilots) = find_pilots(&buckets, slot_count) {
                break pilots;
            }
        };
        let mut slots = vec![[0; 2]; slot_count];
        for (key, value) in entries {
            slots[place(key, pilots[scale(key, bucket_count)], slot_count)] = [check(key), value];
        }
        Self { pilots: pilots.into(), slots: slots.into() }
    }

    /// The table ready for many lookups.
    #[inline(always)]
    pub(super) fn finder(&self) -> Finder<'_> {
        Finder { pilots: &self.pilots, slots: &self.slots }
    }

    pub(super) fn len(&self) -> usize {
        self.slots.iter().filter(|slot| **slot != [0; 2]).count()
    }

    pub(super) fn write(&self, writer: &mut Writer<'_>) -> io::Result<()> {
        writer.array(&self.pilots)?;
        writer.array(&self.slots)
    }

    /// Looks at no slot, so whoever uses a value must check it.
    pub(super) fn read(reader: &mut ModelReader) -> Result<Self, FileError> {
        let table = Self { pilots: reader.array()?, slots: reader.array()? };
        if table.pilots.is_empty() || table.slots.is_empty() {
            return Err(reader.invalid("a table of features is empty"));
        }
        Ok(table)
    }
}

/// Places the fullest buckets first, while there is most room.
fn find_pilots(buckets: &Rows<Key>, slot_count: usize) -> Option<Vec<u16>> {
    let mut order: Vec<_> = buckets.iter().enumerate().collect();
    order.sort_by_key(|(_, keys)| std::cmp::Reverse(keys.len()));
    let (mut pilots, mut taken) = (vec![0; buckets.len()], vec![false; slot_count]);
    for (bucket, keys) in order {
        pilots[bucket] = (0..=u16::MAX).find(|&pilot| {
            let places = keys.iter().map(|&key| place(key, pilot, slot_count));
            let placed =
                places.clone().take_while(|&at| !std::mem::replace(&mut taken[at], true)).count();
            if placed < keys.len() {
                places.take(placed).for_each(|at| taken[at] = false);
            }
            placed == keys.len()
        })?;
    }
    Some(pilots)
}

/// A borrowed [`Table`].
#[derive(Clone, Copy)]
pub(super) struct Finder<'a> {
    pilots: &'a [u16],
    slots: &'a [[u32; 2]],
}

impl Finder<'_> {
    /// The key's value, or 0.
    #[inline(always)]
    pub(super) fn get(self, key: Key) -> u32 {
        self.checked(key, self.place(key))
    }

    /// Sets `values` to what `take` makes of those of the keys. Many slots are asked for before any
    /// is read, so their cache misses overlap.
    #[inline(always)]
    pub(super) fn get_all<T>(self, keys: &[Key], values: &mut [T], take: impl Fn(u32) -> T) {
        let mut places = [0; BATCH];
        for (keys, values) in
            keys[..values.len().min(keys.len())].chunks(BATCH).zip(values.chunks_mut(BATCH))
        {
            for (&key, place) in keys.iter().zip(&mut places) {
                *place = self.place(key) as u32;
                prefetch_index(self.slots, *place as usize);
            }
            for ((&key, &place), value) in keys.iter().zip(&places).zip(values) {
                *value = take(self.checked(key, place as usize));
            }
        }
    }

    #[inline(always)]
    fn place(self, key: Key) -> usize {
        place(key, self.pilots[scale(key, self.pilots.len())], self.slots.len())
    }

    #[inline(always)]
    fn checked(self, key: Key, place: usize) -> u32 {
        let [owner, value] = self.slots[place];
        select_unpredictable(owner == check(key), value, 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::crf::features::join;

    #[test]
    fn finds_every_key_and_no_other() {
        for count in [0, 1, 2, 7, 5000_u32] {
            let table = Table::new((0..count).map(|n| (join(1, n), n + 1)).collect());
            assert_eq!(table.len(), count as usize);
            for n in 0..count + 100 {
                assert_eq!(table.finder().get(join(1, n)), if n < count { n + 1 } else { 0 });
            }
        }
    }
}

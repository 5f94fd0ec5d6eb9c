//! The words that a worker has met, each with its features summed.

use fearless_simd::{i8x32, i16x32, prelude::*};
use foldhash::HashMap;
use markov_core::trellis::integer::LANES;

use super::Crf;
use super::features::{self, Key, MAX_FEATURES, REACH, Spelling, Summary, WINDOW};
use super::profile::Profile;
use super::weights::{Block, Weights};
use crate::Words;

/// The cache starts afresh when its rows pass this size.
const MAX_BYTES: usize = 20 << 20;
/// A summed weight is stored halved, to fit a byte.
pub(super) const SHIFT: u32 = 1;
/// The entry of a sentence's edge.
pub(super) const EDGE: u32 = 0;

/// A short word's bytes and length, or two hashes of a long word.
type Spelt = (u64, u64);

const INLINE_BYTES: usize = 15;
const MASKS: [u128; INLINE_BYTES + 1] = {
    let (mut masks, mut length) = ([0; INLINE_BYTES + 1], 0);
    while length <= INLINE_BYTES {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

#[inline(always)]
pub(super) fn widen<S: Simd>(simd: S, block: &Block) -> i16x32<S> {
    let (low, high) = i8x32::from_slice(simd, &block.0).widen();
    low.combine(high)
}

/// One word's features, sorted by their form so that summing them takes few branches.
struct Found {
    /// The dense ones of each reach, the sparse ones, and those that the model lacks.
    lists: [[Weights; MAX_FEATURES]; REACH + 3],
    counts: [usize; REACH + 3],
}

const SPARSE_LIST: usize = REACH + 1;

impl Found {
    #[inline(always)]
    fn push(&mut self, weights: Weights) {
        let sparse = SPARSE_LIST + usize::from(weights == bytemuck::Zeroable::zeroed());
        let list =
            std::hint::select_unpredictable(weights.is_dense(), weights.reach().min(REACH), sparse);
        self.lists[list][self.counts[list] % MAX_FEATURES] = weights;
        self.counts[list] += 1;
    }

    #[inline(always)]
    fn list(&self, list: usize) -> &[Weights] {
        &self.lists[list][..self.counts[list]]
    }
}

/// Words by number, in the order in which they were met.
pub(super) struct Cache {
    numbers: HashMap<Spelt, u32>,
    /// Each word's row for each place in its window.
    pub(super) blocks: Vec<Block>,
    pub(super) summaries: Vec<Summary>,
    /// Each word's key in the lexicon.
    pub(super) keys: Vec<Key>,
    spelling: Spelling,
    found: Box<Found>,
    own_scores: Vec<i16>,
}

impl Default for Cache {
    fn default() -> Self {
        let (numbers, blocks, summaries, keys, spelling, own_scores) = Default::default();
        let found = Box::new(Found { lists: bytemuck::Zeroable::zeroed(), counts: [0; REACH + 3] });
        Self { numbers, blocks, summaries, keys, spelling, found, own_scores }
    }
}

impl Cache {
    /// Sets `entries` to the number of each word, with `REACH` edges before and after.
    #[inline(always)]
    pub(super) fn look_up<S: Simd>(
        &mut self,
        simd: S,
        crf: &Crf,
        words: Words<'_>,
        entries: &mut Vec<u32>,
    ) {
        if !(1..MAX_BYTES).contains(&size_of_val(&*self.blocks)) {
            self.numbers.clear();
            self.blocks.clear();
            self.summaries.clear();
            self.keys.clear();
            self.add(simd, crf, None);
        }
        entries.clear();
        entries.resize(words.len() + 2 * REACH, EDGE);
        for (position, entry) in entries[REACH..][..words.len()].iter_mut().enumerate() {
            let spelt = match words.window(position) {
                Some((length @ ..=INLINE_BYTES, window)) => short(length, window),
                _ => self.spell(words.get(position)),
            };
            *entry = match self.numbers.get(&spelt) {
                Some(&number) => number,
                None => {
                    self.numbers.insert(spelt, self.keys.len() as u32);
                    self.add(simd, crf, Some(words.get(position)))
                }
            };
        }
    }

    #[inline(never)]
    fn spell(&self, word: &str) -> Spelt {
        use std::hash::BuildHasher;
        if word.len() <= INLINE_BYTES {
            let mut window = [0; INLINE_BYTES + 1];
            window[..word.len()].copy_from_slice(word.as_bytes());
            return short(word.len(), &window);
        }
        let hash = |salt: u8| self.numbers.hasher().hash_one((salt, word));
        (hash(0), hash(1) | 0xff << 56)
    }

    /// Sums the features of a word, or of an edge, and gives its number.
    #[inline(never)]
    fn add<S: Simd>(&mut self, simd: S, crf: &Crf, word: Option<&str>) -> u32 {
        simd.vectorize(
            #[inline(always)]
            || {
                self.find(crf, word);
                let width = crf.states.width();
                super::with_width!(width => self.sum(simd, crf, width));
                self.keys.len() as u32 - 1
            },
        )
    }

    #[inline(always)]
    fn find(&mut self, crf: &Crf, word: Option<&str>) {
        let (lexicon, weights) = (crf.lexicon.finder(), crf.features.finder());
        let (mut keys, mut count) = ([features::edge(); MAX_FEATURES], usize::from(word.is_none()));
        let summary = word.map_or_else(
            Summary::default,
            #[inline(always)]
            |word| {
                self.spelling.read(word);
                self.spelling.features(
                    #[inline(always)]
                    |key| Profile(lexicon.get(key)),
                    false,
                    #[inline(always)]
                    |key, _| {
                        keys[count % MAX_FEATURES] = key;
                        count += 1;
                    },
                )
            },
        );
        self.summaries.push(summary);
        self.keys.push(self.spelling.exact);
        // All lookups come before any use, so that their cache misses overlap.
        let mut found = [bytemuck::Zeroable::zeroed(); MAX_FEATURES];
        for (found, &key) in found.iter_mut().zip(&keys[..count]) {
            *found = weights.get(key);
        }
        self.found.counts.fill(0);
        for &weights in &found[..count] {
            self.found.push(weights);
        }
    }

    #[inline(always)]
    fn sum<S: Simd>(&mut self, simd: S, crf: &Crf, width: usize) {
        let (blocks, table, first) = (width / LANES, &*crf.blocks, self.blocks.len());
        self.blocks.resize(first + WINDOW * blocks, Block([0; LANES]));
        self.own_scores.clear();
        self.own_scores.resize(width, 0);
        let (rows, own) = (&mut self.blocks[first..], &mut self.own_scores[..width]);
        for weights in self.found.list(SPARSE_LIST) {
            weights.add_to(own);
        }
        for (block, own) in own.chunks_exact_mut(LANES).enumerate() {
            let mut sums = [i16x32::splat(simd, 0); WINDOW];
            sums[REACH] = i16x32::from_slice(simd, own);
            add_dense::<S, 0>(&mut sums, self.found.list(0), table, blocks, block);
            add_dense::<S, 1>(&mut sums, self.found.list(1), table, blocks, block);
            add_dense::<S, 2>(&mut sums, self.found.list(2), table, blocks, block);
            sums[REACH].store_slice(own);
            for (place, sums) in sums.into_iter().enumerate() {
                rows[place * blocks + block] = narrow(sums);
            }
        }
        // A word's own scores spread the widest. Only their differences count, so the best is
        // moved to the top of the range, and the hopeless are cut off at the bottom.
        let best = own[..crf.states.len()].iter().fold(i16::MIN, |best, &score| best.max(score));
        for (row, own) in rows[REACH * blocks..].iter_mut().zip(own.chunks_exact(LANES)) {
            *row = narrow(i16x32::from_slice(simd, own) - (best - (i16::from(i8::MAX) << SHIFT)));
        }
    }
}

/// Has no branch on the length, which a processor cannot predict.
#[inline(always)]
fn short(length: usize, window: &[u8; INLINE_BYTES + 1]) -> Spelt {
    let bytes = u128::from_le_bytes(*window) & MASKS[length];
    (bytes as u64, (bytes >> 64) as u64 | (length as u64) << 56)
}

#[inline(always)]
fn add_dense<S: Simd, const OWN_REACH: usize>(
    sums: &mut [i16x32<S>; WINDOW],
    features: &[Weights],
    table: &[Block],
    blocks: usize,
    block: usize,
) {
    for feature in features {
        let first = feature.row() * blocks;
        if let Some(rows) = table.get(first..first + (2 * OWN_REACH + 1) * blocks) {
            for row in 0..=2 * OWN_REACH {
                let sum = &mut sums[REACH - OWN_REACH + row];
                *sum += widen(sum.token(), &rows[row * blocks + block]);
            }
        }
    }
}

#[inline(always)]
fn narrow<S: Simd>(sums: i16x32<S>) -> Block {
    let (low, high) = (sums >> SHIFT).split();
    Block(low.saturating_narrow(high).to_array())
}

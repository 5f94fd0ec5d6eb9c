//! The words that a worker has met, each with its features summed.

use std::hint::select_unpredictable;

use fearless_simd::{i16x32, prelude::*};
use markov_core::trellis::integer::LANES;

use super::Crf;
use super::features::{self, Key, MAX_FEATURES, REACH, Spelling, Summary, WINDOW};
use super::numbers::Numbers;
use super::pages::Pages;
use super::profile::Profile;
use super::weights::{Block, Weights};
use crate::Words;

/// The cache starts afresh when its rows pass this size.
const MAX_BYTES: usize = 20 << 20;
/// A summed weight is stored halved, to fit a byte.
pub(super) const SHIFT: u32 = 1;
/// The entry of a sentence's edge.
const EDGE: u32 = 0;

/// One word's features, sorted by their form so that summing them takes few branches.
#[derive(Default)]
struct Found {
    /// The dense ones of each reach, then the sparse ones.
    lists: Vec<[Weights; MAX_FEATURES]>,
    counts: [u8; LISTS],
}

const LISTS: usize = REACH + 2;
const SPARSE_LIST: usize = REACH + 1;

impl Found {
    #[inline(always)]
    fn fill(&mut self, features: &[u64]) {
        // The counts are the bytes of one number, so that they stay in a register.
        let mut counts = 0_u32;
        self.lists.resize(LISTS, [Weights(0); MAX_FEATURES]);
        let lists = &mut self.lists[..LISTS];
        for &bits in features {
            let weights = Weights(bits);
            let list =
                select_unpredictable(weights.is_dense(), weights.reach(), SPARSE_LIST) % LISTS;
            lists[list][(counts >> (8 * list)) as usize % MAX_FEATURES] = weights;
            counts += u32::from(bits != 0) << (8 * list);
        }
        self.counts = counts.to_le_bytes();
    }

    #[inline(always)]
    fn list(&self, list: usize) -> &[Weights] {
        &self.lists[list][..self.counts[list].into()]
    }
}

/// Words by number, in the order in which they were met.
#[derive(Default)]
pub(super) struct Cache {
    numbers: Numbers,
    /// Each word's row for each place in its window.
    pub(super) blocks: Pages<Block>,
    pub(super) summaries: Vec<Summary>,
    /// Each word's key in the lexicon.
    pub(super) keys: Vec<Key>,
    spelling: Spelling,
    found: Found,
    own_scores: Vec<i16>,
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
        if !(1..MAX_BYTES).contains(&(self.keys.len() * WINDOW * crf.states.width())) {
            self.numbers.clear();
            self.summaries.clear();
            self.keys.clear();
            self.add(simd, crf, None);
        }
        entries.clear();
        entries.resize(words.len() + 2 * REACH, EDGE);
        for (position, entry) in entries[REACH..][..words.len()].iter_mut().enumerate() {
            let next = self.keys.len() as u32;
            *entry = self.numbers.get(words, position, next);
            if *entry == next {
                self.add(simd, crf, Some(words.get(position)));
            }
        }
    }

    /// Sums the features of a word, or of an edge.
    #[inline(never)]
    fn add<S: Simd>(&mut self, simd: S, crf: &Crf, word: Option<&str>) {
        simd.vectorize(
            #[inline(always)]
            || {
                self.find(crf, word);
                let width = crf.states.width();
                super::with_width!(width => self.sum(simd, crf, width));
            },
        );
    }

    #[inline(always)]
    fn find(&mut self, crf: &Crf, word: Option<&str>) {
        let (mut keys, mut count, mut summary) =
            ([features::edge(); MAX_FEATURES], 1, Summary::default());
        if let Some(word) = word {
            let lexicon = crf.lexicon.finder();
            self.spelling.read(word);
            count = 0;
            summary = self.spelling.features(
                #[inline(always)]
                |key| Profile(lexicon.get(key)),
                false,
                #[inline(always)]
                |key, _, is_present| {
                    keys[count % MAX_FEATURES] = key;
                    count += usize::from(is_present);
                },
            );
        }
        self.summaries.push(summary);
        self.keys.push(self.spelling.exact);
        crf.features.finder().get_all(&mut keys[..count]);
        self.found.fill(&keys[..count]);
    }

    #[inline(always)]
    fn sum<S: Simd>(&mut self, simd: S, crf: &Crf, width: usize) {
        let (blocks, table) = (width / LANES, &*crf.blocks);
        let end = self.keys.len() * WINDOW * blocks;
        if self.blocks.len() < end {
            self.blocks.grow(end);
        }
        let (first, found) = (end - WINDOW * blocks, &self.found);
        self.own_scores.clear();
        self.own_scores.resize(width, 0);
        let (rows, own) = (&mut self.blocks[first..end], &mut self.own_scores[..width]);
        for weights in found.list(SPARSE_LIST) {
            weights.add_to(own);
        }
        for (block, own) in own.chunks_exact_mut(LANES).enumerate() {
            let mut sums = [i16x32::splat(simd, 0); WINDOW];
            sums[REACH] = i16x32::from_slice(simd, own);
            add_dense::<S, 0>(&mut sums, found.list(0), table, blocks, block);
            add_dense::<S, 1>(&mut sums, found.list(1), table, blocks, block);
            add_dense::<S, 2>(&mut sums, found.list(2), table, blocks, block);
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

#[inline(always)]
fn add_dense<S: Simd, const OWN_REACH: usize>(
    sums: &mut [i16x32<S>; WINDOW],
    features: &[Weights],
    table: &[Block],
    blocks: usize,
    block: usize,
) {
    for feature in features {
        if let Some(rows) = feature.rows(table, 2 * OWN_REACH + 1, blocks) {
            for row in 0..=2 * OWN_REACH {
                let sum = &mut sums[REACH - OWN_REACH + row];
                *sum += rows[row * blocks + block].widen(sum.token());
            }
        }
    }
}

#[inline(always)]
fn narrow<S: Simd>(sums: i16x32<S>) -> Block {
    let (low, high) = (sums >> SHIFT).split();
    Block(low.saturating_narrow(high).to_array())
}

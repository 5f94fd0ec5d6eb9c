//! The words that a worker has met, each with its features summed.

use std::cell::Cell;

use fearless_simd::prelude::*;
use markov_core::trellis::integer::{LANES, for_each_where};
use prefetch_index::prefetch_index;

use super::features::{self, Key, LEXICON_KEYS, MAX_FEATURES, REACH, Spelling, Summary, WINDOW};
use super::numbers::{MISSED, Numbers};
use super::pages::Pages;
use super::profile::Profile;
use super::summing::Adder;
use super::weights::{Block, Weights};
use super::{Crf, first, with_width};
use crate::Words;

/// The cache starts afresh when its rows pass this size.
const MAX_BYTES: usize = 20 << 20;
/// The entry of a sentence's edge.
const EDGE: u32 = 0;
/// New words are summed this many at a time, step by step, so that their cache misses overlap.
const GROUP: usize = 32;

/// Words by number, in the order in which they were met.
#[derive(Default)]
pub(super) struct Cache {
    numbers: Numbers,
    /// Each word's row for each place in its window.
    pub(super) blocks: Pages<Block>,
    pub(super) summaries: Vec<Summary>,
    /// Each word's key in the lexicon.
    pub(super) keys: Vec<Key>,
    /// The number of each word of the sentences in hand.
    found: Vec<u32>,
    /// The words that have a number and no rows yet.
    spellings: Vec<Spelling>,
    /// The keys of their features, and then the weights.
    features: Vec<u64>,
    adder: Adder,
}

impl Cache {
    /// Sets `entries` to the number of each word, with `REACH` edges around each of the sentences,
    /// which end after `ends` words.
    #[inline(always)]
    pub(super) fn look_up<S: Simd>(
        &mut self,
        simd: S,
        crf: &Crf,
        width: usize,
        words: Words<'_>,
        ends: &[usize],
        entries: &mut Vec<u32>,
    ) {
        if !(1..MAX_BYTES).contains(&(self.keys.len() * WINDOW * width)) {
            self.reset(simd, crf);
        }
        let (mut found, mut waiting) = (std::mem::take(&mut self.found), 0);
        let numbers = first(&mut found, words.len());
        let (rows, summaries, blocks) = (&*self.blocks, &*self.summaries, WINDOW * width / LANES);
        self.numbers.glance(
            words,
            numbers,
            #[inline(always)]
            |number| {
                prefetch_index(summaries, number as usize);
                Block::prefetch(rows, number as usize * blocks, blocks);
            },
        );
        let cells = Cell::from_mut(&mut *numbers).as_slice_of_cells();
        for_each_where(
            cells,
            |number| number.get() == MISSED,
            #[inline(always)]
            |position| {
                let next = (self.keys.len() + waiting) as u32;
                cells[position].set(self.numbers.get(words, position, next));
                if cells[position].get() == next {
                    self.spellings[waiting].read(words.get(position));
                    waiting = (waiting + 1) % GROUP;
                    if waiting == 0 {
                        self.add(simd, crf, GROUP);
                    }
                }
            },
        );
        if waiting > 0 {
            self.add(simd, crf, waiting);
        }
        let mut start = 0;
        entries.clear();
        entries.extend([EDGE; REACH]);
        for &end in ends {
            entries.extend_from_slice(&numbers[start..end]);
            entries.extend([EDGE; REACH]);
            start = end;
        }
        self.found = found;
    }

    /// Leaves only the edge.
    #[cold]
    fn reset<S: Simd>(&mut self, simd: S, crf: &Crf) {
        self.numbers.clear();
        self.spellings.resize_with(GROUP, Spelling::default);
        (self.summaries, self.keys) = (vec![Summary::default()], vec![0]);
        let (width, weights) = (crf.states.width(), crf.features.finder().get(features::edge()));
        let rows = self.blocks.first(WINDOW * width / LANES);
        self.adder.sum(simd, crf, width, &[weights], rows);
        // Between two sentences an edge has a column of its own, which must be settled at once.
        let own = &mut rows[REACH * width / LANES..][..width / LANES];
        own.fill(Block([i8::MIN; LANES]));
        own[0].0[0] = i8::MAX;
    }

    /// Sums the features of the first `count` spellings.
    #[inline(never)]
    fn add<S: Simd>(&mut self, simd: S, crf: &Crf, count: usize) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (width, old, bounds) =
                    (crf.states.width(), self.keys.len(), self.find(crf, count));
                let blocks = WINDOW * width / LANES;
                let rows = self.blocks.first((old + count) * blocks)[old * blocks..]
                    .chunks_exact_mut(blocks);
                with_width!(width => for (rows, bounds) in rows.zip(bounds.windows(2)) {
                    self.adder.sum(simd, crf, width, &self.features[bounds[0]..bounds[1]], rows);
                });
            },
        );
    }

    /// Finds the weights of the words' features, and gives where each word's start.
    #[inline(always)]
    fn find(&mut self, crf: &Crf, count: usize) -> [usize; GROUP + 1] {
        let (spellings, mut known) = (&self.spellings[..count], [[0; LEXICON_KEYS]; GROUP]);
        for (keys, spelling) in known.iter_mut().zip(spellings) {
            *keys = spelling.lexicon_keys();
        }
        crf.lexicon.finder().get_all(known[..count].as_flattened_mut());
        let (features, mut bounds, mut end) =
            (first(&mut self.features, GROUP * MAX_FEATURES), [0; GROUP + 1], 0);
        for ((spelling, known), bound) in spellings.iter().zip(known).zip(&mut bounds[1..]) {
            self.keys.push(spelling.exact);
            self.summaries.push(spelling.features(
                known.map(|profile| Profile(profile as u32)),
                false,
                #[inline(always)]
                |key, _, is_present| {
                    features[end] = key;
                    end += usize::from(is_present);
                },
            ));
            *bound = end;
        }
        crf.features.finder().get_all(&mut features[..end]);
        let (table, blocks) = (&*crf.blocks, crf.states.width() / LANES);
        for &weights in &features[..end] {
            Weights(weights).prefetch(table, blocks);
        }
        bounds
    }
}

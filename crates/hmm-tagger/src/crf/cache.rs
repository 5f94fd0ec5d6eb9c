//! The words that a worker has met, each with its features summed.

use std::cell::Cell;

use fearless_simd::prelude::*;
use markov_core::trellis::Buffer;
use markov_core::trellis::integer::{LANES, for_each_where};
use prefetch_index::prefetch_index;

use super::features::{self, Key, MAX_FEATURES, REACH, Summary};
use super::newcomers::Newcomers;
use super::numbers::{MISSED, Numbers};
use super::summing::{self, Sums};
use super::weights::Weights;
use super::{Crf, first, with_width};
use crate::Words;

/// The cache starts afresh when it has this many sums, which unit tests should soon reach.
const MAX_SUMS: usize = if cfg!(test) { 200 } else { (24 << 20) / size_of::<Sums>() };
/// Room grows by this factor, since what is not yet used costs nothing and moving entries does.
const GROWTH: usize = 48;
/// The entry of a sentence's edge.
const EDGE: u32 = 0;

/// Words by number, in the order in which they were met.
#[derive(Default)]
pub(super) struct Cache {
    numbers: Numbers,
    /// Each word's entry, which has [`Sums`] for each vector of states.
    sums: Buffer,
    pub(super) summaries: Vec<Summary>,
    /// Each word's key in the lexicon, if the model has guests.
    pub(super) keys: Vec<Key>,
    /// The number of each word of the sentences in hand.
    found: Vec<u32>,
    newcomers: Newcomers,
}

impl Cache {
    #[inline(always)]
    pub(super) fn sums(&self) -> &[Sums] {
        self.sums.all()
    }

    /// Sets `sequence` to the number of each word, with `REACH` edges around each of the sentences,
    /// which end after `ends` words.
    #[inline(always)]
    pub(super) fn look_up<S: Simd>(
        &mut self,
        simd: S,
        crf: &Crf,
        width: usize,
        words: Words<'_>,
        ends: &[usize],
        sequence: &mut Vec<u32>,
    ) {
        let vectors = width / LANES;
        if !(1..MAX_SUMS).contains(&(self.summaries.len() * vectors)) {
            self.reset(simd, crf);
        }
        let mut found = std::mem::take(&mut self.found);
        let (numbers, lines) = (first(&mut found, words.len()), self.sums.all::<[u8; 64]>());
        self.numbers.glance(
            words,
            numbers,
            #[inline(always)]
            |number| {
                let count = vectors * size_of::<Sums>() / 64;
                (0..count).for_each(|line| prefetch_index(lines, number as usize * count + line));
            },
        );
        let cells = Cell::from_mut(&mut *numbers).as_slice_of_cells();
        for_each_where(
            cells,
            |number| number.get() == MISSED,
            #[inline(always)]
            |position| {
                let next = (self.summaries.len() + self.newcomers.len()) as u32;
                cells[position].set(self.numbers.get(words, position));
                if cells[position].get() == next {
                    self.newcomers.push(crf, words.get(position));
                    if self.newcomers.is_full() {
                        self.add(simd, crf);
                    }
                }
            },
        );
        if self.newcomers.len() > 0 {
            self.add(simd, crf);
        }
        let mut start = 0;
        sequence.clear();
        sequence.extend([EDGE; REACH]);
        for &end in ends {
            sequence.extend_from_slice(&numbers[start..end]);
            sequence.extend([EDGE; REACH]);
            start = end;
        }
        self.found = found;
    }

    /// Leaves only the edge.
    #[cold]
    fn reset<S: Simd>(&mut self, simd: S, crf: &Crf) {
        self.numbers.clear();
        (self.summaries, self.keys) = (vec![Summary::default()], vec![0]);
        let mut features = [Weights(0); MAX_FEATURES];
        features[0] = Weights(crf.features.finder().get(features::edge()));
        summing::sum(simd, crf, &features, self.sums.first(crf.states.width() / LANES));
    }

    /// Makes the entries of the newcomers.
    #[inline(never)]
    fn add<S: Simd>(&mut self, simd: S, crf: &Crf) {
        let width = crf.states.width();
        let [start, end] =
            [0, self.newcomers.len()].map(|new| (self.summaries.len() + new) * width / LANES);
        if self.sums().len() < end {
            self.sums.first::<Sums>((GROWTH * end).min(MAX_SUMS + MAX_SUMS / 16));
        }
        if crf.has_guests {
            self.keys.extend(self.newcomers.keys());
        }
        let sums = &mut self.sums.first::<Sums>(end)[start..];
        simd.vectorize(
            #[inline(always)]
            || with_width!(width => self.newcomers.sum(simd, crf, width, &mut self.summaries, sums)),
        );
    }
}

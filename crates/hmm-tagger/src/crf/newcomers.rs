//! Words met for the first time, on their way from spelling to sums.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use markov_core::trellis::integer::LANES;

use super::features::{
    FAR_FEATURES, Key, LEXICON_KEYS, MAX_FEATURES, NEAR_FEATURES, Spelling, Summary,
};
use super::profile::Profile;
use super::summing::{self, Sums};
use super::weights::Weights;
use super::{Crf, first};
use crate::model::Model;

/// This many go through each step together, so that their cache misses overlap.
const GROUP: usize = 32;

#[derive(Default)]
pub(super) struct Newcomers {
    len: usize,
    spellings: Vec<Spelling>,
    /// The keys of their features, and the weights.
    features: Vec<Key>,
    weights: Vec<Weights>,
}

impl Newcomers {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.len == GROUP
    }

    /// Each one's key in the lexicon.
    pub(super) fn keys(&self) -> impl Iterator<Item = Key> {
        self.spellings[..self.len].iter().map(|spelling| spelling.exact)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, crf: &Crf, word: &str) {
        // Penn-style tokenisers write a double quote as two single ones, which the model may not know.
        let word = if matches!(word, "``" | "''") && !crf.knows(word) { "\"" } else { word };
        first(&mut self.spellings, GROUP)[self.len].read(word);
        self.len += 1;
    }

    /// Adds their summaries, sets `entries` to their sums, and leaves none.
    #[inline(always)]
    pub(super) fn sum<S: Simd>(
        &mut self,
        simd: S,
        crf: &Crf,
        width: usize,
        summaries: &mut Vec<Summary>,
        entries: &mut [Sums],
    ) {
        let spellings = &self.spellings[..std::mem::take(&mut self.len)];
        let mut keys = [[0; LEXICON_KEYS]; GROUP];
        keys.iter_mut().zip(spellings).for_each(|(keys, spelling)| *keys = spelling.lexicon_keys());
        let (keys, mut known) = (&keys[..spellings.len()], [[Profile(0); LEXICON_KEYS]; GROUP]);
        crf.lexicon.finder().get_all(keys.as_flattened(), known.as_flattened_mut(), Profile);

        let features = first(&mut self.features, GROUP * MAX_FEATURES);
        let (mut ends, mut end) = ([0; GROUP], 0);
        for ((spelling, &known), ended) in spellings.iter().zip(&known).zip(&mut ends) {
            summaries.push(list_features(spelling, known, features, &mut end));
            *ended = end;
        }
        let (weights, bytes) = (first(&mut self.weights, end), &*crf.weights);
        crf.features.finder().get_all(features, weights, |bits| Weights::foreseen(bits, bytes));
        let mut start = 0;
        for (entry, end) in entries.chunks_exact_mut(width / LANES).zip(ends) {
            summing::sum(simd, crf, &weights[start..end], entry);
            start = end;
        }
    }
}

/// Puts a word's features in `keys` from `end` on: the far ones and the near ones, each filled up
/// with zeros, and then the rest.
#[inline(always)]
fn list_features(
    spelling: &Spelling,
    known: [Profile; LEXICON_KEYS],
    keys: &mut [Key],
    end: &mut usize,
) -> Summary {
    let keys = &mut keys[*end..][..MAX_FEATURES];
    // Where the next key of each reach goes.
    let mut ends = [FAR_FEATURES + NEAR_FEATURES, FAR_FEATURES, 0];
    let summary = spelling.features(
        known,
        false,
        #[inline(always)]
        |key, reach, is_present| {
            keys[ends[reach] % MAX_FEATURES] =
                select_unpredictable(is_present | (reach == 0), key, 0);
            ends[reach] += usize::from(is_present | (reach > 0));
        },
    );
    *end += ends[0];
    summary
}

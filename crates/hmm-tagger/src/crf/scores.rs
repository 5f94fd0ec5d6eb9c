//! Each state's integer score at each word of some sentences.

use fearless_simd::{i16x32, prelude::*};
use markov_core::trellis::integer::{LANES, for_each_where};

use super::cache::Cache;
use super::features::{self, LINKS, REACH, WINDOW};
use super::summing::SHIFT;
use super::weights::Weights;
use super::{Crf, first};
use crate::allowed::Allowed;
use crate::{TagId, Words};

/// The score of a state that must not be chosen. Links cannot raise it to the others.
pub(super) const FORBIDDEN: i16 = -(14 << 10);

#[derive(Default)]
pub(super) struct Scores {
    cache: Cache,
    /// Each word's number in the cache, between edges.
    entries: Vec<u32>,
    /// A column of scores for each word.
    pub(super) columns: Vec<i16>,
    /// `FORBIDDEN` for each lane that has no state, and 0 for the others.
    padding: Vec<i16>,
    /// The keys of some words' links, and then their weights.
    links: Vec<[u64; LINKS]>,
}

impl Scores {
    /// Takes up sentences, and scores them by the words' own features. The edges between two
    /// sentences have columns too.
    #[inline(always)]
    pub(super) fn start<S: Simd>(
        &mut self,
        simd: S,
        crf: &Crf,
        width: usize,
        words: Words<'_>,
        ends: &[usize],
    ) {
        if self.padding.is_empty() {
            self.padding.resize(crf.states.len(), 0);
            self.padding.resize(width, FORBIDDEN);
        }
        self.cache.look_up(simd, crf, width, words, ends, &mut self.entries);
        let (blocks, rows, padding) = (width / LANES, &*self.cache.blocks, &self.padding[..width]);
        let columns = first(&mut self.columns, (self.entries.len() - 2 * REACH) * width);
        for (window, scores) in self.entries.windows(WINDOW).zip(columns.chunks_exact_mut(width)) {
            for (block, scores) in scores.chunks_exact_mut(LANES).enumerate() {
                let mut sums = i16x32::splat(simd, 0);
                for (place, &entry) in window.iter().rev().enumerate() {
                    sums += rows[(entry as usize * WINDOW + place) * blocks + block].widen(simd);
                }
                let padding = i16x32::from_slice(simd, &padding[block * LANES..][..LANES]);
                ((sums << SHIFT) + padding).store_slice(scores);
            }
        }
    }

    /// Adds the links of the words at `positions`.
    #[inline(always)]
    pub(super) fn add_links<S: Simd>(
        &mut self,
        simd: S,
        crf: &Crf,
        width: usize,
        positions: &[u32],
    ) {
        let (entries, summaries) = (&*self.entries, &*self.cache.summaries);
        let links = first(&mut self.links, positions.len());
        for (links, &position) in links.iter_mut().zip(positions) {
            let entries = &entries[position as usize..][..WINDOW];
            let window = std::array::from_fn(|place| summaries[entries[place] as usize]);
            *links = if window[REACH].is_settled { [0; LINKS] } else { features::links(window) };
        }
        let links = links.as_flattened_mut();
        crf.links.finder().get_all(links);

        let (blocks, table, columns) = (width / LANES, &*crf.blocks, &mut *self.columns);
        let column = |link: usize| positions[link / LINKS] as usize * width;
        for_each_where(
            links,
            |&bits| Weights(bits).has_reach(0),
            #[inline(always)]
            |link| {
                let Some(row) = Weights(links[link]).rows(table, 1, blocks) else { return };
                for (scores, block) in
                    columns[column(link)..][..width].chunks_exact_mut(LANES).zip(row)
                {
                    (i16x32::from_slice(simd, scores) + block.widen(simd)).store_slice(scores);
                }
            },
        );
        for_each_where(
            links,
            |&bits| Weights(bits).is_sparse(),
            #[inline(always)]
            |link| {
                Weights(links[link]).add_to(&mut columns[column(link)..][..width]);
            },
        );
    }

    /// Rules out the states that stand for no legal tag.
    pub(super) fn forbid(&mut self, crf: &Crf, allowed: &Allowed) {
        let columns = self.columns.chunks_exact_mut(crf.states.width());
        for (position, scores) in columns.take(self.entries.len() - 2 * REACH).enumerate() {
            let Some(legal) = allowed.at(position) else { continue };
            for (state, score) in scores[..crf.states.len()].iter_mut().enumerate() {
                if !legal.iter().any(|&tag| crf.states.holds(state, tag)) {
                    *score = FORBIDDEN;
                }
            }
        }
    }

    /// The tag that `state` stands for at `position`, given what is legal there.
    #[inline]
    pub(super) fn tag(&self, crf: &Crf, allowed: &Allowed, position: usize, state: usize) -> TagId {
        if !crf.has_guests {
            return crf.states.tag(state);
        }
        let tag = crf.tag_of(self.cache.keys[self.entries[REACH + position] as usize], state);
        match allowed.at(position) {
            Some(legal) if !legal.contains(&tag) => {
                legal.iter().copied().find(|&tag| crf.states.holds(state, tag)).unwrap_or(legal[0])
            }
            _ => tag,
        }
    }
}

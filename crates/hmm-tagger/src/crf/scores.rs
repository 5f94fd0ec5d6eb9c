//! Each state's integer score at each word of a sentence.

use fearless_simd::{i16x32, prelude::*};
use markov_core::trellis::integer::LANES;

use super::Crf;
use super::cache::{Cache, SHIFT};
use super::features::{self, LINKS, REACH, WINDOW};
use super::weights::Weights;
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
    /// The positions of those words.
    linked: Vec<u32>,
    /// The numbers of the dense links, and of the sparse ones.
    sorted: Vec<u32>,
}

/// The first `len` items of storage that only grows, with whatever they held.
#[inline(always)]
fn first<T: Clone + Default>(items: &mut Vec<T>, len: usize) -> &mut [T] {
    if items.len() < len {
        items.resize(len, T::default());
    }
    &mut items[..len]
}

impl Scores {
    /// Takes up a sentence, and scores it by the words' own features.
    #[inline(always)]
    pub(super) fn start<S: Simd>(&mut self, simd: S, crf: &Crf, width: usize, words: Words<'_>) {
        if self.padding.is_empty() {
            self.padding.resize(crf.states.len(), 0);
            self.padding.resize(width, FORBIDDEN);
        }
        self.cache.look_up(simd, crf, words, &mut self.entries);
        let (blocks, rows, padding) = (width / LANES, &*self.cache.blocks, &self.padding[..width]);
        let columns = first(&mut self.columns, words.len() * width);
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

    /// Adds the links of the words at `positions`. Each step runs over all of them with no branch,
    /// since a processor cannot predict which links the model has.
    #[inline(always)]
    pub(super) fn add_links<S: Simd>(
        &mut self,
        simd: S,
        crf: &Crf,
        width: usize,
        positions: &[u32],
    ) {
        let (entries, summaries, mut count) = (&*self.entries, &*self.cache.summaries, 0);
        let (links, linked) =
            (first(&mut self.links, positions.len()), first(&mut self.linked, positions.len()));
        for &position in positions {
            let entries = &entries[position as usize..][..WINDOW];
            let window = std::array::from_fn(|place| summaries[entries[place] as usize]);
            (links[count], linked[count]) = (features::links(window), position);
            count += usize::from(!window[REACH].is_settled);
        }
        let links = links[..count].as_flattened_mut();
        crf.links.finder().get_all(links);

        let (dense, sparse) = first(&mut self.sorted, 2 * links.len()).split_at_mut(links.len());
        let (mut dense_count, mut sparse_count) = (0, 0);
        for (number, &link) in (0..).zip(&*links) {
            (dense[dense_count], sparse[sparse_count]) = (number, number);
            dense_count += usize::from(Weights(link).is_dense());
            sparse_count += usize::from(Weights(link).is_sparse());
        }
        let link = |&number: &u32| {
            (Weights(links[number as usize]), linked[number as usize / LINKS] as usize * width)
        };
        let (blocks, table, columns) = (width / LANES, &*crf.blocks, &mut *self.columns);
        for (weights, start) in dense[..dense_count].iter().map(link) {
            let row = weights.rows(table, 1, blocks).unwrap_or_default();
            for (scores, block) in columns[start..][..width].chunks_exact_mut(LANES).zip(row) {
                (i16x32::from_slice(simd, scores) + block.widen(simd)).store_slice(scores);
            }
        }
        for (weights, start) in sparse[..sparse_count].iter().map(link) {
            weights.add_to(&mut columns[start..][..width]);
        }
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

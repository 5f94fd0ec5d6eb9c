//! Each state's integer score at each word of some sentences.

use fearless_simd::{i16x32, prelude::*};
use markov_core::trellis::Buffer;
use markov_core::trellis::integer::LANES;

use super::cache::Cache;
use super::features::{self, Key, LINKS, REACH, WINDOW};
use super::states::MAX_STATES;
use super::weights::{Weights, coarse};
use super::{Crf, first};
use crate::allowed::Allowed;
use crate::{TagId, Words};

/// The score of a state that must not be chosen. Links cannot raise it to the others.
pub(super) const FORBIDDEN: i16 = -(18 << 10);

#[derive(Default)]
pub(super) struct Scores {
    cache: Cache,
    /// Each word's number in the cache, between edges.
    sequence: Vec<u32>,
    /// A column of scores for each word.
    columns: Buffer,
    cells: usize,
    /// The keys of some words' links, and their weights.
    link_keys: Vec<[Key; LINKS]>,
    links: Vec<[Weights; LINKS]>,
}

impl Scores {
    #[inline(always)]
    pub(super) fn columns(&self) -> &[i16] {
        &self.columns.all()[..self.cells]
    }

    #[inline(always)]
    pub(super) fn columns_mut(&mut self) -> &mut [i16] {
        self.columns.first(self.cells)
    }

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
        self.cache.look_up(simd, crf, width, words, ends, &mut self.sequence);
        self.cells = (self.sequence.len() - 2 * REACH) * width;
        let (vectors, sums) = (width / LANES, self.cache.sums());
        let columns = self.columns.first::<i16>(self.cells).as_chunks_mut::<LANES>().0;
        let (first_words, rest) = self.sequence.split_at(WINDOW - 1);
        for vector in 0..vectors {
            let mut pending = [i16x32::splat(simd, 0); WINDOW - 1];
            for &entry in first_words {
                sums[entry as usize * vectors + vector].slide(simd, &mut pending);
            }
            for (&entry, column) in rest.iter().zip(columns.chunks_exact_mut(vectors)) {
                let scores = sums[entry as usize * vectors + vector].slide(simd, &mut pending);
                scores.store_slice(&mut column[vector]);
            }
        }
    }

    /// Gives the [`sway`](features::Summary::sway) of the word at a position.
    #[inline(always)]
    pub(super) fn sways(&self) -> impl Fn(usize) -> usize {
        let (sequence, summaries) = (&self.sequence[REACH..], &*self.cache.summaries);
        move |position| summaries[sequence[position] as usize].sway()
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
        let (summaries, bytes) = (&*self.cache.summaries, &*crf.weights);
        let keys = first(&mut self.link_keys, positions.len());
        for (keys, &position) in keys.iter_mut().zip(positions) {
            let window = &self.sequence[position as usize..][..WINDOW];
            let window = std::array::from_fn(|place| summaries[window[place] as usize]);
            *keys = if window[REACH].is_settled() { [0; LINKS] } else { features::links(window) };
        }
        let links = first(&mut self.links, positions.len());
        let foreseen = |bits| Weights::foreseen(bits, bytes);
        crf.links.finder().get_all(keys.as_flattened(), links.as_flattened_mut(), foreseen);
        let columns = self.columns.first::<i16>(self.cells);
        for (links, &position) in links.iter().zip(positions) {
            let sums = &mut [[i16x32::splat(simd, 0)]; MAX_STATES / LANES][..width / LANES];
            for weights in links {
                weights.add_to(simd, bytes, sums, 0..1);
            }
            let column = &mut columns[position as usize * width..][..width];
            for (scores, [sum]) in column.chunks_exact_mut(LANES).zip(sums) {
                (i16x32::from_slice(simd, scores) + coarse(*sum, 0)).store_slice(scores);
            }
        }
    }

    /// Rules out the states that [hold](super::states::States::holds) no legal tag, a vector at a time.
    #[inline(always)]
    pub(super) fn forbid<S: Simd>(&mut self, simd: S, crf: &Crf, allowed: &Allowed) {
        if allowed.is_free() {
            return;
        }
        let (states, width) = (&crf.states, crf.states.width());
        for start in (0..width).step_by(LANES) {
            let lanes = i16x32::from_fn(simd, |lane| (start + lane) as i16);
            let tags = i16x32::from_fn(simd, |lane| states.tag(start + lane).0 as i16);
            let is_padding = lanes.simd_ge(states.len() as i16);
            for (position, scores) in self.columns_mut().chunks_exact_mut(width).enumerate() {
                let Some(legal) = allowed.at(position) else { continue };
                let (scores, mut kept) = (&mut scores[start..][..LANES], is_padding);
                for tag in legal {
                    let home = states.homes[tag.index()];
                    kept |= tags.simd_eq(tag.0 as i16) | lanes.simd_eq(i16::from(home));
                }
                kept.select(i16x32::from_slice(simd, scores), i16x32::splat(simd, FORBIDDEN))
                    .store_slice(scores);
            }
        }
    }

    /// The tag that `state` stands for at `position`, given what is legal there.
    #[inline]
    pub(super) fn tag(&self, crf: &Crf, allowed: &Allowed, position: usize, state: usize) -> TagId {
        if !crf.has_guests {
            return crf.states.tag(state);
        }
        let tag = crf.tag_of(self.cache.keys[self.sequence[REACH + position] as usize], state);
        match allowed.at(position) {
            Some(legal) if !legal.contains(&tag) => {
                legal.iter().copied().find(|&tag| crf.states.holds(state, tag)).unwrap_or(legal[0])
            }
            _ => tag,
        }
    }
}

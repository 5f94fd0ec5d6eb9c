//! Tagging with integer scores.

use fearless_simd::{Level, dispatch, i16x32, prelude::*};
use markov_core::trellis::integer::{IntegerDecoder, LANES};

use super::cache::{Cache, SHIFT, widen};
use super::features::{self, REACH, WINDOW};
use super::lattice::Lattice;
use super::weights::{STEPS_PER_NAT, Weights};
use super::{Crf, with_width};
use crate::allowed::Allowed;
use crate::model::Decoder;
use crate::search::Search;
use crate::{TagError, TagId, Words};

/// A state that leads by this much on the words' own features is taken at once, with no look at
/// links or moves.
const BEAM: i16 = (4.0 * STEPS_PER_NAT) as i16;
/// The score of a state that must not be chosen. Links cannot raise it to the others.
pub(super) const FORBIDDEN: i16 = -(14 << 10);

/// One sentence's scores.
#[derive(Default)]
pub(super) struct Scores {
    pub(super) cache: Cache,
    /// Each word's number in the cache, between edges.
    entries: Vec<u32>,
    /// Each state's score at each word.
    pub(super) columns: Vec<i16>,
    /// `FORBIDDEN` for each lane that has no state, and 0 for the others.
    padding: Vec<i16>,
    links: Vec<[Weights; features::LINKS]>,
}

#[derive(Default)]
pub(super) struct Scratch {
    scores: Scores,
    viterbi: IntegerDecoder,
    /// The best state of each word.
    path: Vec<u32>,
    lattice: Lattice,
}

pub(super) struct CrfDecoder<'a> {
    crf: &'a Crf,
    level: Level,
    has_guests: bool,
    scratch: Option<Box<Scratch>>,
}

impl Scores {
    #[inline(always)]
    fn add_words<S: Simd>(&mut self, simd: S, width: usize) {
        let (blocks, rows) = (width / LANES, &*self.cache.blocks);
        self.columns.resize((self.entries.len() - 2 * REACH) * width, 0);
        let padding = &self.padding[..width];
        for (window, scores) in
            self.entries.windows(WINDOW).zip(self.columns.chunks_exact_mut(width))
        {
            for (block, scores) in scores.chunks_exact_mut(LANES).enumerate() {
                let mut sums = i16x32::splat(simd, 0);
                for (place, &entry) in window.iter().rev().enumerate() {
                    sums += widen(simd, &rows[(entry as usize * WINDOW + place) * blocks + block]);
                }
                ((sums << SHIFT) + i16x32::from_slice(simd, &padding[block * LANES..][..LANES]))
                    .store_slice(scores);
            }
        }
    }

    #[inline(always)]
    fn add_links(
        &mut self,
        crf: &Crf,
        width: usize,
        positions: impl Iterator<Item = usize> + Clone,
    ) {
        let (table, summaries) = (crf.links.finder(), &*self.cache.summaries);
        // All lookups come before any use, so that their cache misses overlap.
        self.links.clear();
        for position in positions.clone() {
            let entries = &self.entries[position..][..WINDOW];
            let window = std::array::from_fn(|place| summaries[entries[place] as usize]);
            let mut found = [bytemuck::Zeroable::zeroed(); features::LINKS];
            if !window[REACH].is_settled {
                for (found, key) in found.iter_mut().zip(features::links(window)) {
                    *found = table.get(key);
                }
            }
            self.links.push(found);
        }
        for (position, links) in positions.zip(&self.links) {
            for link in links {
                let scores = &mut self.columns[position * width..][..width];
                if link.is_dense() {
                    let row = bytemuck::cast_slice::<_, i8>(&crf.blocks).get(link.row() * width..);
                    scores
                        .iter_mut()
                        .zip(row.unwrap_or_default())
                        .for_each(|(score, &weight)| *score += i16::from(weight));
                } else {
                    link.add_to(scores);
                }
            }
        }
    }

    fn forbid(&mut self, crf: &Crf, allowed: &Allowed) {
        for (position, scores) in self.columns.chunks_exact_mut(crf.states.width()).enumerate() {
            if let Some(legal) = allowed.at(position) {
                for (state, score) in scores[..crf.states.len()].iter_mut().enumerate() {
                    if !legal.iter().any(|&tag| crf.states.holds(state, tag)) {
                        *score = FORBIDDEN;
                    }
                }
            }
        }
    }

    /// The tag that `state` stands for at `position`, given what is legal there.
    pub(super) fn tag(&self, crf: &Crf, allowed: &Allowed, position: usize, state: usize) -> TagId {
        let tag = crf.tag_of(self.cache.keys[self.entries[REACH + position] as usize], state);
        match allowed.at(position) {
            Some(legal) if !legal.contains(&tag) => {
                legal.iter().copied().find(|&tag| crf.states.holds(state, tag)).unwrap_or(legal[0])
            }
            _ => tag,
        }
    }
}

impl<'a> CrfDecoder<'a> {
    pub(super) fn new(crf: &'a Crf) -> Self {
        let mut scratch =
            crf.scratch.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_default();
        scratch.scores.padding.resize(crf.states.len(), 0);
        scratch.scores.padding.resize(crf.states.width(), FORBIDDEN);
        Self {
            crf,
            level: Level::new(),
            has_guests: crf.states.has_guests(),
            scratch: Some(scratch),
        }
    }
}

impl Drop for CrfDecoder<'_> {
    fn drop(&mut self) {
        if let (Ok(mut spare), false) = (self.crf.scratch.lock(), std::thread::panicking()) {
            spare.extend(self.scratch.take());
        }
    }
}

impl Scratch {
    #[inline(always)]
    fn find_path<S: Simd>(&mut self, simd: S, crf: &Crf, width: usize, allowed: &Allowed) {
        let Self { scores, viterbi, path, .. } = self;
        scores.add_words(simd, width);
        if !allowed.is_free() {
            scores.forbid(crf, allowed);
        }
        // A given tag may be unlikely, and then says more about its neighbours than their words do.
        let beam = if allowed.is_free() { BEAM } else { 2 * BEAM };
        let open = viterbi.settle(simd, &scores.columns, width, beam);
        scores.add_links(crf, width, open.iter().map(|&position| position as usize));
        path.clear();
        path.extend_from_slice(viterbi.finish(simd, &scores.columns, width, &crf.moves));
    }

    fn decode(&mut self, level: Level, crf: &Crf, words: Words<'_>, allowed: &Allowed) {
        let width = crf.states.width();
        dispatch!(level, simd => {
            self.scores.cache.look_up(simd, crf, words, &mut self.scores.entries);
            with_width!(width => self.find_path(simd, crf, width, allowed));
        });
    }

    /// Completes the scores of the settled words, and raises those along the path that was found
    /// until it is the best of all. It nearly always is already.
    fn complete(&mut self, level: Level, crf: &Crf) {
        let (Self { scores, viterbi, path, .. }, width) = (self, crf.states.width());
        let mut start = 0;
        for &open in viterbi.open().iter().chain([&(path.len() as u32)]) {
            scores.add_links(crf, width, start..open as usize);
            start = open as usize + 1;
        }
        for raise in (0..12).map(|doublings| 1 << doublings) {
            let best = dispatch!(level, simd => {
                viterbi.settle(simd, &scores.columns, width, i16::MAX);
                viterbi.finish(simd, &scores.columns, width, &crf.moves)
            });
            if best == path {
                break;
            }
            for ((scores, &state), &rival) in
                scores.columns.chunks_exact_mut(width).zip(&*path).zip(best)
            {
                scores[state as usize] += if state == rival { 0 } else { raise };
            }
        }
    }
}

impl Decoder for CrfDecoder<'_> {
    fn best(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        tags: &mut Vec<TagId>,
    ) -> Result<(), TagError> {
        let (crf, scratch) = (self.crf, self.scratch.get_or_insert_default());
        scratch.decode(self.level, crf, words, allowed);
        let states = scratch.path.iter().map(|&state| state as usize);
        if self.has_guests {
            tags.extend(
                states.enumerate().map(|(at, state)| scratch.scores.tag(crf, allowed, at, state)),
            );
        } else {
            tags.extend(states.map(|state| crf.states.tag(state)));
        }
        Ok(())
    }

    fn search(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        search: &mut Search,
    ) -> Result<(), TagError> {
        let (crf, scratch) = (self.crf, self.scratch.get_or_insert_default());
        scratch.decode(self.level, crf, words, allowed);
        scratch.complete(self.level, crf);
        let Scratch { scores, path, lattice, .. } = &mut **scratch;
        lattice.fill(crf, scores, allowed, path, search.query);
        search.run(words, lattice)
    }
}

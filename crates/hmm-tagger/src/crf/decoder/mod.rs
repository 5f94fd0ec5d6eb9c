//! Tagging with integer scores, in stages that each settle the words no longer in doubt.

mod groups;
#[cfg(test)]
mod tests;

use fearless_simd::{Level, dispatch, prelude::*};
use markov_core::trellis::integer::IntegerDecoder;

use self::groups::Group;
use super::features::REACH;
use super::lattice::Lattice;
use super::leads::Leads;
use super::scores::Scores;
use super::states::MAX_STATES;
use super::{Crf, with_width};
use crate::allowed::Allowed;
use crate::model::{Batched, Decoder};
use crate::search::Search;
use crate::{TagError, TagId, Words};

/// Words, and how many there are up to the end of each sentence.
type Sentences<'a> = (Words<'a>, &'a [usize]);

/// A worker's storage, which outlives it.
#[derive(Default)]
pub(super) struct Scratch {
    scores: Scores,
    viterbi: IntegerDecoder,
    /// The best state of each word.
    path: Vec<u32>,
    positions: Vec<u32>,
    lattice: Lattice,
    group: Group,
}

impl Scratch {
    #[inline(always)]
    fn find_path<S: Simd>(
        &mut self,
        simd: S,
        crf: &Crf,
        width: usize,
        (words, ends): Sentences<'_>,
        allowed: &Allowed,
    ) {
        let Self { scores, viterbi, path, .. } = self;
        scores.start(simd, crf, width, words, ends);
        let leads = Leads::new(crf.caution, !allowed.is_free());
        scores.forbid(simd, crf, allowed);
        let edges = ends[..ends.len() - 1]
            .iter()
            .enumerate()
            .flat_map(|(sentence, end)| (0..REACH).map(move |edge| end + sentence * REACH + edge));
        viterbi.settle(simd, scores.columns(), width, leads.on_words, edges);
        let sway = scores.sways();
        let beam = move |at, doubts| leads.with_moves[sway(at)] + doubts as i16 * leads.per_doubt;
        let open = viterbi.narrow(simd, scores.columns(), width, &crf.moves, beam);
        scores.add_links(simd, crf, width, open);
        viterbi.narrow(simd, scores.columns(), width, &crf.moves, |_, doubts| {
            doubts as i16 * leads.with_links
        });
        path.clear();
        path.extend_from_slice(viterbi.finish(simd, scores.columns(), width, &crf.moves));
    }

    /// Gives every word its full scores, and raises those along the path that was found until it
    /// is the best of all. It nearly always is already.
    #[inline(always)]
    fn complete<S: Simd>(&mut self, simd: S, crf: &Crf, words: Words<'_>, allowed: &Allowed) {
        let (Self { scores, viterbi, path, positions, .. }, width) = (self, crf.states.width());
        positions.clear();
        positions.extend(0..words.len() as u32);
        scores.start(simd, crf, width, words, &[words.len()]);
        scores.add_links(simd, crf, width, positions);
        scores.forbid(simd, crf, allowed);
        let columns = scores.columns_mut();
        for raise in (0..12).map(|doublings| 1 << doublings) {
            viterbi.settle(simd, columns, width, 2 * crf.moves.spread(), []);
            let best = viterbi.finish(simd, columns, width, &crf.moves);
            if best == path {
                break;
            }
            for ((scores, &state), &rival) in columns.chunks_exact_mut(width).zip(&*path).zip(best)
            {
                scores[state as usize] += if state == rival { 0 } else { raise };
            }
        }
    }
}

pub(super) struct CrfDecoder<'a> {
    crf: &'a Crf,
    level: Level,
    /// The tag of each state that a byte can name.
    tags: [TagId; MAX_STATES],
    scratch: Scratch,
}

impl<'a> CrfDecoder<'a> {
    /// Takes over the storage of an earlier decoder, with the words that it has summed.
    pub(super) fn new(crf: &'a Crf) -> Self {
        let scratch = crf.scratch.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_default();
        Self {
            crf,
            level: Level::new(),
            tags: std::array::from_fn(|state| crf.states.tag(state)),
            scratch,
        }
    }

    fn find_path(&mut self, sentences: Sentences<'_>, allowed: &Allowed) {
        let (crf, scratch, width) = (self.crf, &mut self.scratch, self.crf.states.width());
        dispatch!(self.level, simd => with_width!(width => scratch.find_path(simd, crf, width, sentences, allowed)));
    }

    /// Here `allowed` has a row for each column, so also for the edges between sentences.
    fn tag(&mut self, sentences: Sentences<'_>, allowed: &Allowed, tags: &mut Vec<TagId>) {
        self.find_path(sentences, allowed);
        let (crf, Scratch { scores, path, .. }, mut start) = (self.crf, &self.scratch, 0);
        for (sentence, end) in sentences.1.iter().enumerate() {
            let columns = start..end + sentence * REACH;
            start = columns.end + REACH;
            if crf.has_guests {
                tags.extend(columns.map(|at| scores.tag(crf, allowed, at, path[at] as usize)));
            } else {
                tags.extend(
                    path[columns].iter().map(|&state| self.tags[state as usize % MAX_STATES]),
                );
            }
        }
    }
}

impl Drop for CrfDecoder<'_> {
    fn drop(&mut self) {
        if let (Ok(mut spare), false) = (self.crf.scratch.lock(), std::thread::panicking()) {
            spare.push(std::mem::take(&mut self.scratch));
        }
    }
}

impl Batched for CrfDecoder<'_> {
    fn best_together(
        &mut self,
        words: Words<'_>,
        ends: &[usize],
        allowed: &Allowed,
        tags: &mut Vec<TagId>,
    ) {
        if allowed.is_free() {
            self.tag((words, ends), allowed, tags);
        } else {
            self.tag_in_groups((words, ends), allowed, tags);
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
        self.tag((words, &[words.len()]), allowed, tags);
        Ok(())
    }

    fn batched(&mut self) -> Option<&mut dyn Batched> {
        Some(self)
    }

    fn search(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        search: &mut Search,
    ) -> Result<(), TagError> {
        self.find_path((words, &[words.len()]), allowed);
        let (crf, scratch) = (self.crf, &mut self.scratch);
        dispatch!(self.level, simd => {
            scratch.complete(simd, crf, words, allowed);
            scratch.lattice.fill(simd, crf, &scratch.scores, allowed, &scratch.path, search.query);
        });
        search.run(words, &scratch.lattice)
    }
}

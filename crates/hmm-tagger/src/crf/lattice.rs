//! A sentence as a trellis over tags, for confidence, k-best and explanation.

use fearless_simd::{i16x32, prelude::*};
use markov_core::trellis::integer::{LANES, at_least};
use markov_core::trellis::{Trellis, Underflow};

use super::Crf;
use super::scores::{FORBIDDEN, Scores};
use super::weights::{STEPS_PER_NAT, nats};
use crate::TagId;
use crate::allowed::Allowed;
use crate::model::TagTrellis;
use crate::rows::Rows;
use crate::search::Query;

/// Training asks for a margin, which makes scores too sure. Dividing them by this undoes that.
const TEMPERATURE: f64 = 1.4;
/// A tag further behind than this has no probability worth counting.
const BEAM: i16 = nats(10.0);
/// Keeps the chosen path first among those of equal integer score.
const TIE_BREAK: f64 = 1e-7;

/// A score in nats, with its exponential.
#[derive(Clone, Copy)]
struct Weighed {
    score: f64,
    weight: f64,
}

impl Weighed {
    const NOTHING: Self = Self { score: 0.0, weight: 1.0 };

    #[inline]
    fn new(steps: i16, bonus: f64) -> Self {
        let score = f64::from(steps) / (f64::from(STEPS_PER_NAT) * TEMPERATURE) + bonus;
        Self { score, weight: score.exp() }
    }
}

#[derive(Clone, Copy)]
struct Candidate {
    tag: TagId,
    state: u8,
    emission: Weighed,
}

/// Each word has a candidate for each likely tag. Of the states that stand for one tag, it takes
/// the one that best suits the chosen path, so that no two paths give the same tags.
#[derive(Default)]
pub(super) struct Lattice {
    candidates: Rows<Candidate>,
    /// A row for each source, less the best score of all.
    moves: Vec<Weighed>,
    state_count: usize,
    /// States with their scores between the chosen neighbours.
    ranking: Vec<(i16, u8)>,
    column: Vec<Candidate>,
}

impl Lattice {
    #[inline(always)]
    pub(super) fn fill<S: Simd>(
        &mut self,
        simd: S,
        crf: &Crf,
        scores: &Scores,
        allowed: &Allowed,
        path: &[u32],
        query: Query,
    ) {
        let states = crf.states.len();
        if self.moves.is_empty() {
            let moves = (0..states).flat_map(|from| &crf.moves.out_of(from)[..states]);
            let best = moves.clone().copied().max().unwrap_or(0);
            self.moves = moves.map(|&steps| Weighed::new(steps - best, 0.0)).collect();
            self.state_count = states;
        }
        let wanted = match query {
            Query::Confidence => 1,
            Query::KBest(k) | Query::Explain(k) => k,
        };
        self.candidates.clear();
        for (position, own) in scores.columns().chunks_exact(crf.states.width()).enumerate() {
            self.rank(simd, crf, own, path, position, wanted);
            let (chosen, floor) = (path[position] as u8, self.ranking[0].0.saturating_sub(BEAM));
            let best = own.iter().copied().fold(i16::MIN, i16::max);
            self.column.clear();
            for &(score, state) in &self.ranking {
                if score < floor && self.column.len() >= wanted {
                    break;
                }
                let tag = scores.tag(crf, allowed, position, state.into());
                if self.column.iter().all(|candidate| candidate.tag != tag) {
                    let bonus = if state == chosen { 0.0 } else { -TIE_BREAK };
                    let emission = Weighed::new(own[usize::from(state)] - best, bonus);
                    self.column.push(Candidate { tag, state, emission });
                }
            }
            self.candidates.push(self.column.iter().copied());
        }
    }

    /// Ranks the states that may be needed for `wanted` taggings, with the chosen one first.
    #[inline(always)]
    fn rank<S: Simd>(
        &mut self,
        simd: S,
        crf: &Crf,
        own: &[i16],
        path: &[u32],
        position: usize,
        wanted: usize,
    ) {
        let state = |at: usize| path.get(at).map_or(own.len(), |&state| state as usize);
        let (before, after) = (
            crf.moves.out_of(state(position.wrapping_sub(1))),
            crf.moves.leading_to(state(position + 1)),
        );
        let (around, chosen) = (
            |state: usize| (own[state] + before[state] + after[state], state as u8),
            state(position).min(self.state_count - 1),
        );
        let floor = if wanted > 1 { i16::MIN } else { around(chosen).0 - BEAM };
        self.ranking.clear();
        self.ranking.push(around(chosen));
        for at in (0..own.len()).step_by(LANES) {
            let [own, before, after] =
                [&own[at..at + LANES], &before[at..at + LANES], &after[at..at + LANES]];
            let scores = i16x32::from_slice(simd, own)
                + i16x32::from_slice(simd, before)
                + i16x32::from_slice(simd, after);
            let mut bits = at_least(scores, i16x32::splat(simd, floor.max(FORBIDDEN / 2)));
            while bits != 0 {
                let state = at + bits.trailing_zeros() as usize;
                self.ranking.extend((state != chosen).then(|| around(state)));
                bits &= bits - 1;
            }
        }
        self.ranking[1..].sort_unstable_by_key(|&(score, state)| (-score, state));
    }

    #[inline(always)]
    fn each_arc(&self, column: usize, mut visit: impl FnMut(usize, usize, Weighed, Weighed)) {
        let targets = self.candidates.row(column);
        let Some(last) = column.checked_sub(1) else {
            return targets
                .iter()
                .enumerate()
                .for_each(|(to, target)| visit(0, to, Weighed::NOTHING, target.emission));
        };
        for (from, source) in self.candidates.row(last).iter().enumerate() {
            let moves = &self.moves[usize::from(source.state) * self.state_count..];
            for (to, target) in targets.iter().enumerate() {
                visit(from, to, moves[usize::from(target.state)], target.emission);
            }
        }
    }
}

impl Trellis for Lattice {
    type Score = f64;

    #[inline(always)]
    fn columns(&self) -> usize {
        self.candidates.len()
    }

    #[inline(always)]
    fn width(&self, column: usize) -> usize {
        self.candidates.row(column).len()
    }

    #[inline(always)]
    fn arcs(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) {
        self.each_arc(column, |from, to, moved, emitted| {
            visit(from, to, moved.score + emitted.score)
        });
    }

    #[inline(always)]
    fn arcs_into(&self, column: usize, to: usize, mut visit: impl FnMut(usize, f64)) {
        let Candidate { state, emission, .. } = self.candidates.row(column)[to];
        let Some(last) = column.checked_sub(1) else { return visit(0, emission.score) };
        for (from, source) in self.candidates.row(last).iter().enumerate() {
            let moved =
                self.moves[usize::from(source.state) * self.state_count + usize::from(state)];
            visit(from, moved.score + emission.score);
        }
    }

    #[inline(always)]
    fn weights(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) -> f64 {
        self.each_arc(column, |from, to, moved, emitted| {
            visit(from, to, moved.weight * emitted.weight)
        });
        0.0
    }

    #[inline(always)]
    fn underflow(&self) -> Underflow {
        Underflow::Harmless
    }
}

impl TagTrellis for Lattice {
    #[inline(always)]
    fn tag(&self, column: usize, state: usize) -> TagId {
        self.candidates.row(column)[state].tag
    }

    fn emission(&self, column: usize, _from: usize, to: usize) -> f64 {
        self.candidates.row(column)[to].emission.score
    }
}

//! The vector steps over the open columns.

use std::hint::select_unpredictable;

use fearless_simd::{i16x32, prelude::*};

use super::{LANES, MAX_MOVE, Moves};
use crate::trellis::Trellis;

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, scores: &[i16], at: usize) -> i16x32<S> {
    i16x32::from_slice(simd, &scores[at..at + LANES])
}

#[inline(always)]
fn peak<S: Simd>(simd: S, scores: &[i16]) -> i16 {
    let mut peaks = load(simd, scores, 0);
    for scores in scores[LANES..].chunks_exact(LANES) {
        peaks = peaks.max(load(simd, scores, 0));
    }
    peaks.reduce_max()
}

/// A bit for each of one vector's scores that reaches `floor`.
#[inline(always)]
pub fn at_least<S: Simd>(scores: i16x32<S>, floor: i16x32<S>) -> u32 {
    if S::i16s::LEN >= LANES {
        return scores.simd_ge(floor).to_bitmask() as u32;
    }
    // Under AVX2 that way takes `pext`, which is very slow on AMD's processors before Zen 3.
    let (low, high) = scores.saturating_sub(floor).split();
    !(low.saturating_narrow(high).simd_lt(0).to_bitmask() as u32)
}

/// The only state within `beam` of the best, or else `width + 1` more than the best. `scores` gives
/// the vector at a state.
#[inline(always)]
pub(super) fn leader<S: Simd>(width: usize, beam: i16, scores: impl Fn(usize) -> i16x32<S>) -> u32 {
    let mut peaks = scores(0);
    for block in 1..width / LANES {
        peaks = peaks.max(scores(block * LANES));
    }
    let best = i16x32::splat(peaks.token(), peaks.reduce_max());
    let (floor, mut rivals, mut leader) = (best.saturating_sub(beam), 0, 0);
    for block in (0..width / LANES).rev() {
        let scores = scores(block * LANES);
        rivals += at_least(scores, floor).count_ones();
        let bits = at_least(scores, best);
        let first = (block * LANES) as u32 + bits.trailing_zeros();
        leader = select_unpredictable(bits != 0 || block + 1 == width / LANES, first, leader);
    }
    select_unpredictable(rivals > 1, width as u32 + 1 + leader, leader)
}

/// The open columns as a trellis. Moves to and from settled neighbours count as part of a score.
pub(super) struct Open<'a, S> {
    simd: S,
    width: usize,
    scores: &'a [i16],
    marks: &'a [u32],
    open: &'a [u32],
    out_of: &'a [i16],
    into: &'a [i16],
    spread: i16,
}

impl<'a, S: Simd> Open<'a, S> {
    #[inline(always)]
    pub(super) fn new(
        simd: S,
        scores: &'a [i16],
        width: usize,
        moves: &'a Moves,
        marks: &'a [u32],
        open: &'a [u32],
    ) -> Self {
        let (out_of, into, spread) = (&*moves.out_of, &*moves.into, moves.spread);
        Self { simd, width, scores, marks, open, out_of, into, spread }
    }

    /// Where the column's scores start, then the rows of moves from and to its settled neighbours.
    #[inline(always)]
    fn starts(&self, column: usize) -> [usize; 3] {
        let at = self.open[column] as usize;
        let [before, after] = [at, at + 2].map(|at| (self.marks[at] as usize).min(self.width));
        [at, before, after].map(|row| row * self.width)
    }

    /// Whether the column stands right after the open one before it.
    #[inline(always)]
    fn is_joined(&self, column: usize) -> bool {
        column > 0 && self.open[column] == self.open[column - 1] + 1
    }
}

impl<S: Simd> Trellis for Open<'_, S> {
    type Score = i16;

    #[inline(always)]
    fn columns(&self) -> usize {
        self.open.len()
    }

    #[inline(always)]
    fn width(&self, _column: usize) -> usize {
        self.width
    }

    fn arcs(&self, column: usize, mut visit: impl FnMut(usize, usize, i16)) {
        let ([own, before, after], is_joined) = (self.starts(column), self.is_joined(column));
        for from in 0..self.sources(column) {
            let moves = if is_joined { from * self.width } else { before };
            for to in 0..self.width {
                let around = self.out_of[moves + to] + self.into[after + to];
                visit(from, to, self.scores[own + to].saturating_add(around));
            }
        }
    }

    /// Takes the best of `previous` off, without reporting it: only the path is wanted.
    #[inline(always)]
    fn best_step(&self, column: usize, previous: &[i16], next: &mut [i16]) -> f64 {
        let (simd, width, [own, before, after]) = (self.simd, self.width, self.starts(column));
        let (next, mut moves) = (&mut next[..width], &self.out_of[before..][..width]);
        if self.is_joined(column) {
            let (previous, best) = (&previous[..width], peak(simd, &previous[..width]));
            // A source further behind than this cannot be the best into any state.
            let floor = i16x32::splat(simd, best.saturating_sub(self.spread));
            next.fill(-MAX_MOVE);
            for (block, scores) in previous.chunks_exact(LANES).enumerate() {
                let mut sources = at_least(load(simd, scores, 0), floor);
                while sources != 0 {
                    let from = block * LANES + sources.trailing_zeros() as usize % LANES;
                    sources &= sources - 1;
                    moves = &self.out_of[from * width..][..width];
                    for (next, moves) in next.chunks_exact_mut(LANES).zip(moves.chunks_exact(LANES))
                    {
                        let through = load(simd, moves, 0) + (previous[from] - best);
                        through.max(load(simd, next, 0)).store_slice(next);
                    }
                }
            }
        } else {
            next.copy_from_slice(moves);
        }
        for (block, next) in next.chunks_exact_mut(LANES).enumerate() {
            let at = block * LANES;
            let around = load(simd, next, 0) + load(simd, self.into, after + at);
            around.saturating_add(load(simd, self.scores, own + at)).store_slice(next);
        }
        0.0
    }

    #[inline(always)]
    fn best_source(&self, column: usize, previous: &[i16], to: usize) -> usize {
        let (simd, width) = (self.simd, self.width);
        let row = select_unpredictable(self.is_joined(column), to, width);
        let (previous, moves) = (&previous[..width], &self.into[row * width..][..width]);
        let mut peaks = i16x32::splat(simd, i16::MIN);
        for block in 0..width / LANES {
            let at = block * LANES;
            peaks = peaks.max(load(simd, previous, at).saturating_add(load(simd, moves, at)));
        }
        let (best, mut source) = (i16x32::splat(simd, peaks.reduce_max()), 0);
        for block in (0..width / LANES).rev() {
            let at = block * LANES;
            let through = load(simd, previous, at).saturating_add(load(simd, moves, at));
            let bits = at_least(through, best);
            source = select_unpredictable(bits != 0, at + bits.trailing_zeros() as usize, source);
        }
        source
    }
}

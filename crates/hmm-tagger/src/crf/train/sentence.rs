//! A training sentence as a trellis, over the states that its words leave likely.

use fearless_simd::prelude::*;
use markov_core::trellis::{Trellis, Underflow, exp_in_place};

use super::floats::{Floats, LINE, add_scaled, load};
use crate::rows::Rows;

/// A state this many nats behind its word's best is left out, unless it is the right one.
const BEAM: f32 = 8.0;

/// The weight of each state at each word, apart from the moves between them.
#[derive(Default)]
pub(super) struct Emissions {
    weights: Floats,
    /// Each word's states whose weight is not 0.
    likely: Rows<u8>,
}

impl Emissions {
    #[inline(always)]
    pub(super) fn start(&mut self, words: usize, width: usize) {
        self.weights.resize(words * width);
        self.likely.clear();
    }

    /// Where the next word's scores go.
    #[inline(always)]
    pub(super) fn next(&mut self, width: usize) -> &mut [f32] {
        &mut self.weights[self.likely.len() * width..][..width]
    }

    /// Turns the scores at [`next`](Self::next) into weights.
    #[inline(always)]
    pub(super) fn push<S: Simd>(&mut self, simd: S, width: usize, right: usize) {
        let scores = &mut self.weights[self.likely.len() * width..][..width];
        let mut peaks = load(simd, scores, 0);
        for scores in scores.chunks_exact(LINE) {
            peaks = peaks.max(load(simd, scores, 0));
        }
        let peak = peaks.reduce_max();
        scores[right] = scores[right].max(peak - BEAM / 1.01);
        let (mut likely, mut count) = ([0; 256], 0);
        for (line, scores) in scores.chunks_exact_mut(LINE).enumerate() {
            let behind = load(simd, scores, 0) - peak;
            let is_likely = behind.simd_gt(-BEAM);
            is_likely.select(behind, f32::NEG_INFINITY.simd_into(simd)).store_slice(scores);
            let mut bits = is_likely.to_bitmask();
            while bits != 0 {
                likely[count % 256] = (line * LINE) as u8 + bits.trailing_zeros() as u8;
                (count, bits) = (count + 1, bits & (bits - 1));
            }
        }
        exp_in_place(simd, scores);
        self.likely.push(likely[..count].iter().copied());
    }
}

pub(super) struct Sentence<'a, S> {
    pub(super) simd: S,
    pub(super) width: usize,
    pub(super) emissions: &'a Emissions,
    /// The weights of moves, with a row for each source, and again with a row for each target.
    pub(super) moves: [&'a [f32]; 2],
}

impl<S: Simd> Sentence<'_, S> {
    #[inline(always)]
    pub(super) fn likely(&self, column: usize) -> &[u8] {
        self.emissions.likely.row(column)
    }

    #[inline(always)]
    fn emit(&self, column: usize, weights: &mut [f32]) {
        let emissions = &self.emissions.weights[column * self.width..][..self.width];
        for (weights, own) in weights.chunks_exact_mut(LINE).zip(emissions.chunks_exact(LINE)) {
            (load(self.simd, weights, 0) * load(self.simd, own, 0)).store_slice(weights);
        }
    }

    /// Sets `sums` to the rows of `moves` for the likely states of `column`, times their `weights`.
    #[inline(always)]
    fn spread(&self, column: usize, weights: &[f32], moves: &[f32], sums: &mut [f32]) {
        for (line, sums) in sums[..self.width].chunks_exact_mut(2 * LINE).enumerate() {
            let mut block = [0.0; 2 * LINE];
            for &state in self.likely(column) {
                let row = &moves[usize::from(state) * self.width + line * 2 * LINE..][..2 * LINE];
                add_scaled(self.simd, &mut block, weights[usize::from(state)], row);
            }
            sums.copy_from_slice(&block);
        }
    }
}

impl<S: Simd> Trellis for Sentence<'_, S> {
    type Score = f32;

    #[inline(always)]
    fn columns(&self) -> usize {
        self.emissions.likely.len()
    }

    #[inline(always)]
    fn width(&self, _column: usize) -> usize {
        self.width
    }

    fn arcs(&self, column: usize, mut visit: impl FnMut(usize, usize, f32)) {
        for from in 0..self.sources(column) {
            for to in self.likely(column).iter().map(|&state| usize::from(state)) {
                let moved = if column == 0 { 1.0 } else { self.moves[0][from * self.width + to] };
                visit(from, to, (moved * self.emissions.weights[column * self.width + to]).ln());
            }
        }
    }

    #[inline(always)]
    fn forward_step(&self, column: usize, previous: &[f32], next: &mut [f32]) -> f64 {
        match column.checked_sub(1) {
            Some(before) => self.spread(before, previous, self.moves[0], next),
            None => next.fill(previous[0]),
        }
        self.emit(column, next);
        0.0
    }

    #[inline(always)]
    fn backward_step(&self, column: usize, next: &mut [f32], previous: &mut [f32]) {
        self.emit(column, next);
        if column == 0 {
            previous[0] = next.iter().sum();
        } else {
            self.spread(column, next, self.moves[1], previous);
        }
    }

    #[inline(always)]
    fn underflow(&self) -> Underflow {
        Underflow::Harmless
    }
}

//! What a model must say about a sequence, and the inner steps that it may replace.

use super::{Real, Score};

/// What a trellis can promise about weights too small for a float. Sums are exact under each
/// true promise; a stronger one only saves checks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Underflow {
    /// No promise. A sum that meets a vanishing weight is run twice, to bound what it lost.
    Unknown,
    /// No possible arc has a weight below this.
    LeastWeight(f64),
    /// A state whose share has vanished can never matter again: whatever follows one state of a
    /// column can follow every other too, at no less than 2^-250 (for `f32`, 2^-30) of the weight.
    Harmless,
}

/// Columns of states, with scored arcs from each column to the next.
///
/// A path has one state in each column. Column 0 is entered from a single source, numbered 0, and
/// a path may stop at any state of the last column: for end scores, add a column of one state.
///
/// Only the first three methods are required. The others are inner steps, which a model may
/// replace with kernels that suit its layout. A step must write all of its output, which holds
/// leftovers on entry. Columns lie end to end from a cache line, so a kernel can pad
/// [`width`](Self::width) to whole vectors with states that have no arcs.
pub trait Trellis {
    /// The type of the arcs' scores.
    type Score: Score;

    /// The number of columns.
    fn columns(&self) -> usize;

    /// The number of states in `column`.
    fn width(&self, column: usize) -> usize;

    /// Calls `visit(from, to, score)` once for each pair of states with an arc into `column`, in
    /// any order. Impossible arcs may be left out.
    fn arcs(&self, column: usize, visit: impl FnMut(usize, usize, Self::Score));

    /// The number of states from which `column` is entered.
    #[inline(always)]
    fn sources(&self, column: usize) -> usize {
        if column == 0 { 1 } else { self.width(column - 1) }
    }

    /// Calls `visit(from, score)` for each arc into the state `to`. Replacing this speeds up both
    /// the trace back and k-best.
    #[inline(always)]
    fn arcs_into(&self, column: usize, to: usize, mut visit: impl FnMut(usize, Self::Score)) {
        self.arcs(column, |from, target, score| {
            if target == to {
                visit(from, score);
            }
        });
    }

    /// Sets `next[to]` to the best `previous[from] + score`, less an offset, which it returns.
    #[inline(always)]
    fn best_step(&self, column: usize, previous: &[Self::Score], next: &mut [Self::Score]) -> f64 {
        next.fill(Self::Score::IMPOSSIBLE);
        self.arcs(column, |from, to, score| {
            let score = previous[from].plus(score);
            next[to] = if score > next[to] { score } else { next[to] };
        });
        Self::Score::recenter(next)
    }

    /// The lowest `from` that gives the state `to` its best score.
    #[inline(always)]
    fn best_source(&self, column: usize, previous: &[Self::Score], to: usize) -> usize {
        let mut best = (0, Self::Score::IMPOSSIBLE);
        self.arcs_into(column, to, |from, score| {
            let score = previous[from].plus(score);
            if score > best.1 || (score == best.1 && from < best.0) {
                best = (from, score);
            }
        });
        best.0
    }

    /// Like [`arcs`](Self::arcs), with the weight `exp(score - shift)` in place of the score.
    /// Returns the shift, which must keep every weight at or below 1. A model that stores
    /// probabilities visits those and returns 0.
    #[inline(always)]
    fn weights(&self, column: usize, mut visit: impl FnMut(usize, usize, Self::Score)) -> f64
    where
        Self::Score: Real,
    {
        let mut shift = Self::Score::IMPOSSIBLE;
        self.arcs(column, |_, _, score| shift = if score > shift { score } else { shift });
        if shift > Score::IMPOSSIBLE {
            self.arcs(column, |from, to, score| visit(from, to, Real::exp(score - shift)));
        }
        shift.to_f64()
    }

    /// Sets `next[to]` to the sum of `previous[from] * weight`, and returns the weights' shift.
    /// Replace this and [`backward_step`](Self::backward_step) together, with the same weights.
    #[inline(always)]
    fn forward_step(&self, column: usize, previous: &[Self::Score], next: &mut [Self::Score]) -> f64
    where
        Self::Score: Real,
    {
        next.fill(Score::ZERO);
        self.weights(column, |from, to, weight| next[to] += previous[from] * weight)
    }

    /// Sets `previous[from]` to the sum of `weight * next[to]`.
    ///
    /// Where part of each weight depends on `to` alone, as an emission does, the step may multiply
    /// that part into `next` and leave it there for [`Flow::factors`](super::Flow::factors).
    #[inline(always)]
    fn backward_step(&self, column: usize, next: &mut [Self::Score], previous: &mut [Self::Score])
    where
        Self::Score: Real,
    {
        previous.fill(Score::ZERO);
        self.weights(column, |from, to, weight| previous[from] += weight * next[to]);
    }

    /// What is known of the weights that the forward step uses.
    #[inline(always)]
    fn underflow(&self) -> Underflow {
        Underflow::Unknown
    }
}

//! Vector steps for a model that has all its transitions, each with a likelihood of its own.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use markov_core::trellis::{DenseView, Step};

use crate::Transitions;

const LANES: usize = 8;

/// Its rows of likelihoods are square matrices with no padding.
#[derive(Clone, Copy)]
pub(crate) struct Complete<'a> {
    level: Level,
    states: usize,
    weights: DenseView<'a, f64>,
    scores: DenseView<'a, f64>,
}

impl<'a> Complete<'a> {
    /// `None` if a transition is lacking, or the states do not fill a vector.
    pub(crate) fn new(level: Level, transitions: &'a Transitions) -> Option<Self> {
        let (states, matrix) = (transitions.states().len(), &transitions.matrix);
        let (weights, scores) = (matrix.dense(Step::Forward)?, matrix.dense(Step::Best)?);
        (states >= LANES && matrix.arcs().len() == states * states).then_some(Self {
            level,
            states,
            weights,
            scores,
        })
    }

    pub(crate) fn step(self, kind: Step, emissions: &[f64], input: &[f64], output: &mut [f64]) {
        let (output, padding) = output.split_at_mut(self.states);
        padding.fill(if kind == Step::Best { f64::NEG_INFINITY } else { 0.0 });
        dispatch!(self.level, simd => match kind {
            Step::Forward => self.onward::<_, false>(simd, emissions, input, output),
            Step::Best => self.onward::<_, true>(simd, emissions, input, output),
            Step::Backward => self.backward(simd, emissions, input, output),
        });
    }

    #[inline(always)]
    fn onward<S: Simd, const BEST: bool>(
        self,
        simd: S,
        emissions: &[f64],
        previous: &[f64],
        next: &mut [f64],
    ) {
        let matrix = if BEST { self.scores } else { self.weights };
        // The last vector overlaps the one before it, so as not to run into the next row.
        for at in (0..self.states).step_by(LANES).map(|at| at.min(self.states - LANES)) {
            let mut total = f64x8::splat(simd, if BEST { f64::NEG_INFINITY } else { 0.0 });
            for (from, &past) in previous[..self.states].iter().enumerate() {
                let arcs = load(simd, matrix.row(from), at);
                let emitted = load(simd, emissions, from * self.states + at);
                total = match BEST {
                    true => total.max(arcs + emitted + past),
                    false => (arcs * emitted).mul_add(past, total),
                };
            }
            total.store_slice(&mut next[at..][..LANES]);
        }
    }

    #[inline(always)]
    fn backward<S: Simd>(self, simd: S, emissions: &[f64], next: &[f64], previous: &mut [f64]) {
        let whole = self.states / LANES * LANES;
        for (from, previous) in previous.iter_mut().enumerate() {
            let (arcs, emitted) = (self.weights.row(from), &emissions[from * self.states..]);
            let mut sum = f64x8::splat(simd, 0.0);
            for at in (0..whole).step_by(LANES) {
                let weights = load(simd, arcs, at) * load(simd, emitted, at);
                sum = weights.mul_add(load(simd, next, at), sum);
            }
            let rest = (whole..self.states).map(|to| arcs[to] * emitted[to] * next[to]);
            *previous = sum.reduce_sum() + rest.sum::<f64>();
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, numbers: &[f64], at: usize) -> f64x8<S> {
    f64x8::from_slice(simd, &numbers[at..][..LANES])
}

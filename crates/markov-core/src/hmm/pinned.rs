//! A trellis in which some columns allow one state only.

use crate::StateId;
use crate::trellis::{Trellis, Underflow};

pub(super) struct Pinned<'a, T> {
    pub(super) trellis: &'a T,
    pub(super) pins: &'a [Option<StateId>],
}

impl<T> Pinned<'_, T> {
    #[inline(always)]
    fn pin(&self, column: usize) -> Option<usize> {
        self.pins.get(column).copied().flatten().map(StateId::index)
    }

    #[inline(always)]
    fn mask(&self, column: usize, values: &mut [f64], nothing: f64) {
        if let Some(pin) = self.pin(column) {
            let kept = values[pin];
            values.fill(nothing);
            values[pin] = kept;
        }
    }
}

// Steps backwards need no mask: they start only from states that were reached going forwards.
impl<T: Trellis<Score = f64>> Trellis for Pinned<'_, T> {
    type Score = f64;

    #[inline(always)]
    fn columns(&self) -> usize {
        self.trellis.columns()
    }

    #[inline(always)]
    fn width(&self, column: usize) -> usize {
        self.trellis.width(column)
    }

    #[inline(always)]
    fn arcs(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) {
        match self.pin(column) {
            Some(to) => self.trellis.arcs_into(column, to, |from, score| visit(from, to, score)),
            None => self.trellis.arcs(column, visit),
        }
    }

    #[inline(always)]
    fn arcs_into(&self, column: usize, to: usize, visit: impl FnMut(usize, f64)) {
        if self.pin(column).is_none_or(|pin| pin == to) {
            self.trellis.arcs_into(column, to, visit);
        }
    }

    #[inline(always)]
    fn best_step(&self, column: usize, previous: &[f64], next: &mut [f64]) -> f64 {
        let offset = self.trellis.best_step(column, previous, next);
        self.mask(column, next, f64::NEG_INFINITY);
        offset
    }

    #[inline(always)]
    fn best_source(&self, column: usize, previous: &[f64], to: usize) -> usize {
        self.trellis.best_source(column, previous, to)
    }

    #[inline(always)]
    fn forward_step(&self, column: usize, previous: &[f64], next: &mut [f64]) -> f64 {
        let shift = self.trellis.forward_step(column, previous, next);
        self.mask(column, next, 0.0);
        shift
    }

    #[inline(always)]
    fn backward_step(&self, column: usize, next: &mut [f64], previous: &mut [f64]) {
        self.trellis.backward_step(column, next, previous);
    }

    #[inline(always)]
    fn underflow(&self) -> Underflow {
        self.trellis.underflow()
    }
}

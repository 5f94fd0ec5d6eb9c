//! Dense elimination after Grassmann, Taksar and Heyman (GTH), in blocks.
//!
//! To eliminate a state, its row is divided by its sum, and is added to each later row in
//! proportion to that row's entry for the state. Halving the rows again and again turns nearly all
//! of this into matrix products, which run at the full speed of the vector units.

use std::ops::Range;

use nalgebra::{DMatrixView, DMatrixViewMut};
use rayon::prelude::*;

/// Up to this many pivots or rows, plain loops beat a matrix product.
const FEW: usize = 8;

/// The rows in one thread's share of an update. It is fixed, so that rounding is too.
const SHARE_ROWS: usize = 256;

/// A dense matrix of rates among some states, by rows. One more column holds each state's rate
/// of leaving the class. The diagonal is never read.
#[derive(Default)]
pub(super) struct Front {
    pub(super) cells: Vec<f64>,
    pub(super) width: usize,
    /// Each eliminated state's total rate to the later states and out of the class.
    pub(super) pivots: Vec<f64>,
}

impl Front {
    pub(super) fn clear(&mut self, states: usize) {
        self.width = states + 1;
        self.cells.clear();
        self.cells.resize(states * self.width, 0.0);
        self.pivots.clear();
    }

    #[inline]
    pub(super) fn row(&self, state: usize) -> &[f64] {
        &self.cells[state * self.width..][..self.width]
    }

    #[inline]
    pub(super) fn row_mut(&mut self, state: usize) -> &mut [f64] {
        &mut self.cells[state * self.width..][..self.width]
    }

    /// The rates into an eliminated state from each later one.
    pub(super) fn rates_into(&self, state: usize) -> impl Iterator<Item = f64> {
        self.cells.chunks_exact(self.width).skip(state + 1).map(move |row| row[state])
    }

    /// The probabilities with which an eliminated state moves on to each later one.
    pub(super) fn onward(&self, state: usize) -> &[f64] {
        &self.row(state)[state + 1..self.width - 1]
    }

    /// Eliminates the first `count` states, or names the one whose pivot underflows.
    pub(super) fn eliminate(&mut self, count: usize) -> Result<(), usize> {
        self.factor(0..count)?;
        self.update(0..count, self.width - 1);
        Ok(())
    }

    fn factor(&mut self, states: Range<usize>) -> Result<(), usize> {
        if states.len() > 1 {
            let middle = halfway(&states);
            self.factor(states.start..middle)?;
            self.update(states.start..middle, states.end);
            return self.factor(middle..states.end);
        }
        for state in states {
            let onward = &mut self.row_mut(state)[state + 1..];
            let pivot: f64 = onward.iter().sum();
            if !pivot.is_normal() {
                return Err(state);
            }
            onward.iter_mut().for_each(|rate| *rate /= pivot);
            self.pivots.push(pivot);
        }
        Ok(())
    }

    /// Folds the finished rows `done` into the rows from there up to `end`.
    fn update(&mut self, done: Range<usize>, end: usize) {
        let width = self.width;
        let (finished, rows) = self.cells[..end * width].split_at_mut(done.end * width);
        let share = |rows: &mut [f64]| fold(finished, rows, width, done.clone(), width);
        if rows.len() > SHARE_ROWS * width {
            rows.par_chunks_mut(SHARE_ROWS * width).for_each(share);
        } else {
            share(rows);
        }
    }
}

/// A split that keeps the first part a multiple of the vector kernels' tiles.
fn halfway(range: &Range<usize>) -> usize {
    let half = range.len() / 2;
    range.start + if range.len() > FEW { half.next_multiple_of(FEW) } else { half }
}

/// Folds the rows `done` of `finished` into `rows`, in the columns before `end`.
fn fold(finished: &[f64], rows: &mut [f64], width: usize, done: Range<usize>, end: usize) {
    let count = rows.len() / width;
    let inner_end = if done.len() < FEW || count < FEW { end } else { done.end };
    if done.len() <= FEW || count < FEW {
        for state in done.clone() {
            let onward = &finished[state * width..][state + 1..inner_end];
            for row in rows.chunks_exact_mut(width) {
                let rate = row[state];
                row[state + 1..].iter_mut().zip(onward).for_each(|(to, prob)| *to += rate * prob);
            }
        }
    } else {
        let middle = halfway(&done);
        fold(finished, rows, width, done.start..middle, inner_end);
        fold(finished, rows, width, middle..done.end, inner_end);
    }
    if inner_end < end {
        // nalgebra stores columns, so it sees the transposes.
        let onward = DMatrixView::from_slice(&finished[done.start * width..], width, done.len());
        let mut rows = DMatrixViewMut::from_slice(rows, width, count);
        let (rates, mut rest) = rows.rows_range_pair_mut(done, inner_end..end);
        rest.gemm(1.0, &onward.rows_range(inner_end..end), &rates, 1.0);
    }
}

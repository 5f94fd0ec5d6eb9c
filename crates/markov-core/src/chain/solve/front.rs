//! Dense elimination after Grassmann, Taksar and Heyman (GTH), in blocks.
//!
//! To eliminate a state, its row is divided by its sum, and is added to each later row in
//! proportion to that row's entry for the state. Halving the rows again and again turns nearly all
//! of this into matrix products, which run at the full speed of the vector units.

use std::ops::Range;

use rayon::prelude::*;

use super::rate::{Rate, add_multiple};
use crate::huge_pages;

/// Up to this many pivots or rows, plain loops beat a matrix product.
const FEW: usize = 8;

/// The rows in one thread's share of an update. It is fixed, so that rounding is too.
const SHARE_ROWS: usize = 256;

/// A dense matrix of rates among some states, by rows. One more column holds each state's rate
/// of leaving the class. The diagonal plays no part.
#[derive(Default)]
pub(super) struct Front<T> {
    cells: Vec<T>,
    pub(super) width: usize,
    /// Each eliminated state's total rate to the later states and out of the class.
    pub(super) pivots: Vec<T>,
}

impl<T: Rate> Front<T> {
    /// Makes room for this many states, with every rate set to `floor`.
    pub(super) fn reset(&mut self, states: usize, floor: T) {
        self.width = states + 1;
        self.cells.clear();
        huge_pages::reserve(&mut self.cells, states * self.width);
        self.cells.resize(states * self.width, floor);
        self.pivots.clear();
    }

    #[inline]
    pub(super) fn row(&self, state: usize) -> &[T] {
        &self.cells[state * self.width..][..self.width]
    }

    #[inline]
    pub(super) fn row_mut(&mut self, state: usize) -> &mut [T] {
        &mut self.cells[state * self.width..][..self.width]
    }

    /// The rates into an eliminated state from each later one.
    pub(super) fn rates_into(&self, state: usize) -> impl Iterator<Item = T> {
        self.cells.chunks_exact(self.width).skip(state + 1).map(move |row| row[state])
    }

    /// The probabilities with which an eliminated state moves on to each later one.
    pub(super) fn onward(&self, state: usize) -> &[T] {
        &self.row(state)[state + 1..self.width - 1]
    }

    /// After elimination, whether any of its products may have underflowed.
    pub(super) fn has_tiny_rates(&self) -> bool {
        self.cells.iter().fold(false, |any, cell| any | cell.is_tiny())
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
            let pivot = onward.iter().fold(T::default(), |sum, &rate| sum + rate);
            if !pivot.is_divisor() {
                return Err(state);
            }
            onward.iter_mut().for_each(|rate| *rate = *rate / pivot);
            self.pivots.push(pivot);
        }
        Ok(())
    }

    /// Folds the finished rows `done` into the rows from there up to `end`.
    fn update(&mut self, done: Range<usize>, end: usize) {
        let width = self.width;
        let (finished, rows) = self.cells[..end * width].split_at_mut(done.end * width);
        let share = |rows: &mut [T]| fold(finished, rows, width, done.clone(), width);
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
fn fold<T: Rate>(finished: &[T], rows: &mut [T], width: usize, done: Range<usize>, end: usize) {
    let count = rows.len() / width;
    let inner_end = if done.len() < FEW || count < FEW { end } else { done.end };
    if done.len() <= FEW || count < FEW {
        for state in done.clone() {
            let onward = &finished[state * width..][state + 1..inner_end];
            for row in rows.chunks_exact_mut(width) {
                let rate = row[state];
                add_multiple(&mut row[state + 1..], rate, onward);
            }
        }
    } else {
        let middle = halfway(&done);
        fold(finished, rows, width, done.start..middle, inner_end);
        fold(finished, rows, width, middle..done.end, inner_end);
    }
    if inner_end < end {
        T::add_product(finished, rows, width, done, inner_end..end);
    }
}

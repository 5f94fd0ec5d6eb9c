//! The numbers that elimination works in: `f64` for speed, or [`Wide`] where that underflows.

use std::ops::{Add, Div, Mul, Range};

use nalgebra::{DMatrixView, DMatrixViewMut};

use super::wide::Wide;

pub(super) trait Rate:
    Copy
    + Default
    + Send
    + Sync
    + From<f64>
    + Into<Wide>
    + Add<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    /// Whether it can be divided by without loss.
    fn is_divisor(self) -> bool;

    /// Whether its product with a number like it might underflow.
    fn is_tiny(self) -> bool;

    /// The sum of each number times its rate.
    fn dot(numbers: &[Wide], rates: &[Self]) -> Wide;

    /// Adds to the `columns` of each of `rows` those of each row of `finished` in `done`, times
    /// its own entry for that row.
    fn add_product(
        finished: &[Self],
        rows: &mut [Self],
        width: usize,
        done: Range<usize>,
        columns: Range<usize>,
    );
}

/// Adds `factor` times `terms` to `sums`.
#[inline]
pub(super) fn add_multiple<T: Rate>(sums: &mut [T], factor: T, terms: &[T]) {
    sums.iter_mut().zip(terms).for_each(|(sum, &term)| *sum = *sum + factor * term);
}

impl Rate for f64 {
    #[inline]
    fn is_divisor(self) -> bool {
        self.is_normal()
    }

    #[inline]
    fn is_tiny(self) -> bool {
        (self > 0.0) & (self < 1e-150)
    }

    #[inline]
    fn dot(numbers: &[Wide], rates: &[Self]) -> Wide {
        Wide::dot(numbers, rates)
    }

    fn add_product(
        finished: &[Self],
        rows: &mut [Self],
        width: usize,
        done: Range<usize>,
        columns: Range<usize>,
    ) {
        // nalgebra stores columns, so it sees the transposes.
        let onward = DMatrixView::from_slice(&finished[done.start * width..], width, done.len());
        let count = rows.len() / width;
        let mut rows = DMatrixViewMut::from_slice(rows, width, count);
        let (rates, mut rest) = rows.rows_range_pair_mut(done, columns.clone());
        rest.gemm(1.0, &onward.rows_range(columns), &rates, 1.0);
    }
}

impl Rate for Wide {
    fn is_divisor(self) -> bool {
        !self.is_zero()
    }

    fn is_tiny(self) -> bool {
        false
    }

    fn dot(numbers: &[Wide], rates: &[Self]) -> Wide {
        numbers.iter().zip(rates).fold(Self::default(), |sum, (&number, &rate)| sum + number * rate)
    }

    fn add_product(
        finished: &[Self],
        rows: &mut [Self],
        width: usize,
        done: Range<usize>,
        columns: Range<usize>,
    ) {
        for row in rows.chunks_exact_mut(width) {
            for state in done.clone() {
                let (rate, onward) = (row[state], &finished[state * width..][columns.clone()]);
                if !rate.is_zero() {
                    add_multiple(&mut row[columns.clone()], rate, onward);
                }
            }
        }
    }
}

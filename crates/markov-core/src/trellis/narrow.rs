//! The inner steps of a small dense model, with every loop unrolled.

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, f64x8, i64x4};

use super::kernels::{self, Max, Semiring, Sum};

/// A dense [`Matrix`](super::Matrix) whose columns are `WIDTH` long: 4, 8 or 16. It has the same
/// steps, for one column.
#[derive(Clone, Copy, Debug)]
pub struct Narrow<'a, const WIDTH: usize> {
    pub(super) forward: &'a [[f64; WIDTH]; WIDTH],
    pub(super) backward: &'a [[f64; WIDTH]; WIDTH],
    pub(super) best: &'a [[f64; WIDTH]; WIDTH],
    pub(super) source: &'a [[f64; WIDTH]; WIDTH],
}

impl<const WIDTH: usize> Narrow<'_, WIDTH> {
    /// [`Step::Forward`](super::Step::Forward).
    #[inline(always)]
    pub fn forward<S: Simd>(self, simd: S, previous: &[f64], next: &mut [f64]) {
        Self::product::<S, Sum>(simd, previous, self.forward, next);
    }

    /// [`Step::Backward`](super::Step::Backward).
    #[inline(always)]
    pub fn backward<S: Simd>(self, simd: S, next: &[f64], previous: &mut [f64]) {
        Self::product::<S, Sum>(simd, next, self.backward, previous);
    }

    /// [`Step::Best`](super::Step::Best).
    #[inline(always)]
    pub fn best<S: Simd>(self, simd: S, previous: &[f64], next: &mut [f64]) {
        Self::product::<S, Max>(simd, previous, self.best, next);
    }

    /// As [`Matrix::best_source`](super::Matrix::best_source).
    #[inline(always)]
    pub fn best_source<S: Simd>(self, simd: S, previous: &[f64], to: usize) -> usize {
        if const { WIDTH > 4 } {
            return kernels::best_sum::<S, f64x8<S>>(simd, &previous[..WIDTH], &self.source[to]);
        }
        // The sources of all four states are more work than one, but none of it waits for `to`.
        let mut best = f64x4::from_slice(simd, &self.best[0]) + previous[..4][0];
        let mut sources = i64x4::splat(simd, 0);
        #[expect(clippy::needless_range_loop, reason = "a constant range unrolls")]
        for from in 1..4 {
            let score = f64x4::from_slice(simd, &self.best[from]) + previous[from];
            sources = score.simd_gt(best).select(i64x4::splat(simd, from as i64), sources);
            best = best.max(score);
        }
        sources[to % 4] as usize
    }

    #[inline(always)]
    fn product<S: Simd, R: Semiring>(
        simd: S,
        row: &[f64],
        matrix: &[[f64; WIDTH]; WIDTH],
        out: &mut [f64],
    ) {
        let (row, matrix, out) = (&row[..WIDTH], matrix.as_flattened(), &mut out[..WIDTH]);
        if const { WIDTH == 4 } {
            kernels::row_block::<S, f64x4<S>, R, 1, 4>(simd, row, matrix, out, 0, false);
        } else if const { WIDTH == 8 } {
            kernels::row_block::<S, f64x8<S>, R, 1, 4>(simd, row, matrix, out, 0, false);
        } else if const { S::f64s::LEN == 8 } {
            kernels::row_block::<S, f64x8<S>, R, 2, 4>(simd, row, matrix, out, 0, false);
        } else {
            kernels::row_block::<S, f64x8<S>, R, 2, 2>(simd, row, matrix, out, 0, false);
        }
    }
}

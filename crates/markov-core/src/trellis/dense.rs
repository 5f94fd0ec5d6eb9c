//! Inner steps for dense models: a padded matrix, and its products in both semirings.

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::Real;
use super::kernels::{self, Max, Semiring, Sum};
use crate::model_file::Array;

/// A matrix of more bytes than this outgrows the first-level cache, and is read in bands of rows.
const CACHED_BYTES: usize = 44 << 10;
const BAND_ROWS: usize = 32;

/// A square matrix of weights or scores, with each row padded to whole vectors.
///
/// Columns given to its methods are [`stride`](Self::stride) long, and must not hold infinite
/// weights or NaN in their padding. Call them inside `fearless_simd::dispatch!`; where the length
/// is a constant there, the loops unroll.
///
/// ```
/// use fearless_simd::{Level, dispatch};
/// use markov_core::trellis::Dense;
///
/// let swap = Dense::new(2, 0.0, |from, to| if from == to { 0.0 } else { 1.0 });
/// let mut next = [0.0; 4];
/// dispatch!(Level::new(), simd => swap.view().sum_product(simd, &[0.9, 0.1, 0.0, 0.0], &mut next));
/// assert_eq!(next, [0.1, 0.9, 0.0, 0.0]);
/// ```
#[derive(Clone)]
pub struct Dense<F> {
    cells: Array<F>,
    states: usize,
}

impl<F: Real> Dense<F> {
    /// The padded length of a row of `states` numbers: half a cache line, or whole ones.
    #[inline(always)]
    pub const fn stride(states: usize) -> usize {
        let half = 32 / size_of::<F>();
        if states <= half { half } else { states.next_multiple_of(2 * half) }
    }

    /// The matrix of `entry(from, to)`. The `padding` is 0 for weights and impossible for scores.
    pub fn new(states: usize, padding: F, mut entry: impl FnMut(usize, usize) -> F) -> Self {
        let places = (0..states).flat_map(|from| (0..states).map(move |to| (from, to)));
        Self::of_cells(states, padding, places.map(|(from, to)| (from, to, entry(from, to))))
    }

    /// The matrix that holds `padding` wherever no `(from, to, entry)` is given.
    pub(super) fn of_cells(
        states: usize,
        padding: F,
        entries: impl Iterator<Item = (usize, usize, F)>,
    ) -> Self {
        let stride = Self::stride(states);
        let mut cells = vec![padding; stride * stride];
        entries.for_each(|(from, to, entry)| cells[from * stride + to] = entry);
        Self { cells: cells.into(), states }
    }

    /// A view of the matrix, to be taken once for each sequence.
    #[inline(always)]
    pub fn view(&self) -> DenseView<'_, F> {
        DenseView { cells: &self.cells, states: self.states }
    }
}

/// A borrowed [`Dense`] matrix.
#[derive(Clone, Copy, Debug)]
pub struct DenseView<'a, F> {
    cells: &'a [F],
    states: usize,
}

impl<'a, F: Real> DenseView<'a, F> {
    #[inline(always)]
    pub(super) fn cells(self) -> &'a [F] {
        self.cells
    }

    /// One row, with its padding.
    #[inline(always)]
    pub fn row(self, from: usize) -> &'a [F] {
        let stride = Dense::<F>::stride(self.states);
        &self.cells[from * stride..][..stride]
    }

    /// Sets `next[to]` to the sum of `previous[from] * self[from][to]`.
    #[inline(always)]
    pub fn sum_product<S: Simd>(self, simd: S, previous: &[F], next: &mut [F]) {
        self.product::<S, Sum>(simd, false, previous, next);
    }

    /// Sets `next[to]` to the highest `previous[from] + self[from][to]`.
    #[inline(always)]
    pub fn max_sum<S: Simd>(self, simd: S, previous: &[F], next: &mut [F]) {
        self.product::<S, Max>(simd, false, previous, next);
    }

    /// A step that goes `upwards` after one that went down begins with the rows still in the cache.
    #[inline(always)]
    pub(super) fn product<S: Simd, R: Semiring>(
        self,
        simd: S,
        upwards: bool,
        previous: &[F],
        next: &mut [F],
    ) {
        let previous = self.used(previous, next);
        // Setting up the loop over bands would cost a small matrix a fifth of its time.
        if previous.len() * size_of_val(next) <= CACHED_BYTES {
            return kernels::row_product::<S, F, R>(simd, previous, self.cells, next, false);
        }
        let bands = previous.len().div_ceil(BAND_ROWS);
        for band in 0..bands {
            let first = BAND_ROWS * if upwards { bands - 1 - band } else { band };
            let factors = &previous[first..previous.len().min(first + BAND_ROWS)];
            let cells = &self.cells[first * next.len()..];
            kernels::row_product::<S, F, R>(simd, factors, cells, next, band > 0);
        }
    }

    /// [`sum_product`](Self::sum_product) for many columns that lie end to end, which is faster
    /// because each part of the matrix is loaded once for several of them.
    #[inline(always)]
    pub fn sum_products<S: Simd>(self, simd: S, previous: &[F], next: &mut [F]) {
        self.products::<S, Sum>(simd, previous, next);
    }

    #[inline(always)]
    pub(super) fn products<S: Simd, R: Semiring>(self, simd: S, previous: &[F], next: &mut [F]) {
        let stride = Dense::<F>::stride(self.states);
        let matrix = &self.cells[..self.states * stride];
        kernels::matrix_product::<S, F, R, false>(simd, stride, previous, matrix, next);
    }

    /// Narrow columns are taken whole, so that a constant length makes a constant loop.
    #[inline(always)]
    fn used<'b>(self, previous: &'b [F], next: &[F]) -> &'b [F] {
        &previous[..if next.len() <= 16 { next.len() } else { self.states.next_multiple_of(4) }]
    }
}

/// Adds `before[t][from] * after[t][to]` to `sums[from][to]`, over all rows `t`. Every row is
/// `stride` long. With [`Flow::factors`](super::Flow::factors) as rows, this counts dense arcs.
#[inline(always)]
pub fn add_outer_products<S: Simd, F: Real>(
    simd: S,
    stride: usize,
    before: &[F],
    after: &[F],
    sums: &mut [F],
) {
    kernels::matrix_product::<S, F, Sum, true>(simd, stride, before, after, sums);
}

/// The first place at which `a + b` is highest, for padded columns of scores.
#[inline(always)]
pub fn best_sum<S: Simd, F: Real>(simd: S, a: &[F], b: &[F]) -> usize {
    if a.len() < F::Native::<S>::LEN {
        kernels::best_sum::<S, F::Half<S>>(simd, a, b)
    } else {
        kernels::best_sum::<S, F::Native<S>>(simd, a, b)
    }
}

/// Replaces scores that are not above 0 by their weights, to within a few units in the last
/// place. A weight below the normal range becomes 0.
#[inline(always)]
pub fn exp_in_place<S: Simd, F: Real>(simd: S, scores: &mut [F]) {
    let mut vectors = scores.chunks_exact_mut(F::Native::<S>::LEN);
    for part in &mut vectors {
        kernels::exp::<S, F>(SimdBase::from_slice(simd, part)).store_slice(part);
    }
    let rest = vectors.into_remainder();
    if !rest.is_empty() {
        let mut last = F::Native::<S>::splat(simd, F::ZERO);
        last.as_mut_slice()[..rest.len()].copy_from_slice(rest);
        rest.copy_from_slice(&kernels::exp::<S, F>(last).as_slice()[..rest.len()]);
    }
}

/// Every instruction set that this processor has, for trying a kernel under each.
pub fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![Level::baseline()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        levels.extend(best.as_sse4_2().map(Level::Sse4_2));
        levels.extend(best.as_avx2().map(Level::Avx2));
    }
    levels.push(best);
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

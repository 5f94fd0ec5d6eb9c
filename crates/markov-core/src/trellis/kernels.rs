//! Register-blocked vector loops, generic over the lane type and the instruction set.

#![expect(clippy::needless_range_loop, reason = "constant ranges keep the blocks in registers")]

use std::f64::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;

use super::{Real, Score};

/// The rows of a block of a matrix product: with two vectors each, they fill 12 of AVX2's 16
/// registers, and with four, 24 of the 32 that AVX-512 and NEON have.
const BLOCK_ROWS: usize = 6;

/// How a step joins weights along a path and across paths.
pub(super) trait Semiring {
    /// The total of no paths.
    fn nothing<F: Real>() -> F;
    fn along<S: Simd, V: SimdFloat<S>>(a: V, b: V) -> V;
    fn across<S: Simd, V: SimdFloat<S>>(a: V, b: V) -> V;

    #[inline(always)]
    fn gather<S: Simd, V: SimdFloat<S>>(a: V, b: V, total: V) -> V {
        Self::across(Self::along(a, b), total)
    }
}

pub(super) struct Sum;
pub(super) struct Max;

impl Semiring for Sum {
    #[inline(always)]
    fn nothing<F: Real>() -> F {
        F::ZERO
    }

    #[inline(always)]
    fn along<S: Simd, V: SimdFloat<S>>(a: V, b: V) -> V {
        a * b
    }

    #[inline(always)]
    fn across<S: Simd, V: SimdFloat<S>>(a: V, b: V) -> V {
        a + b
    }

    #[inline(always)]
    fn gather<S: Simd, V: SimdFloat<S>>(a: V, b: V, total: V) -> V {
        a.mul_add(b, total)
    }
}

impl Semiring for Max {
    #[inline(always)]
    fn nothing<F: Real>() -> F {
        F::IMPOSSIBLE
    }

    #[inline(always)]
    fn along<S: Simd, V: SimdFloat<S>>(a: V, b: V) -> V {
        a + b
    }

    #[inline(always)]
    fn across<S: Simd, V: SimdFloat<S>>(a: V, b: V) -> V {
        a.max(b)
    }
}

#[inline(always)]
fn load<S: Simd, V: SimdFloat<S>>(simd: S, numbers: &[V::Element], vector: usize) -> V {
    V::from_slice(simd, &numbers[vector * V::LEN..][..V::LEN])
}

/// `out = row × matrix`, or if `onto`, `out += row × matrix`; `row` is a multiple of 4 long.
#[inline(always)]
pub(super) fn row_product<S: Simd, F: Real, R: Semiring>(
    simd: S,
    row: &[F],
    matrix: &[F],
    out: &mut [F],
    onto: bool,
) {
    let (lanes, mut at) = (F::Native::<S>::LEN, 0);
    if out.len() < lanes {
        row_block::<S, F::Half<S>, R, 1, 4>(simd, row, matrix, out, 0, onto);
        return;
    }
    while at < out.len() {
        at += match (out.len() - at) / lanes {
            1 => row_block::<S, F::Native<S>, R, 1, 4>(simd, row, matrix, out, at, onto),
            2 => row_block::<S, F::Native<S>, R, 2, 4>(simd, row, matrix, out, at, onto),
            3 | 5 | 6 => row_block::<S, F::Native<S>, R, 3, 4>(simd, row, matrix, out, at, onto),
            4 | 7 | 9 => row_block::<S, F::Native<S>, R, 4, 2>(simd, row, matrix, out, at, onto),
            _ => row_block::<S, F::Native<S>, R, 8, 1>(simd, row, matrix, out, at, onto),
        };
    }
}

/// `WIDE` vectors of a row product, from `at`; returns how many numbers that is. Each is gathered
/// in `WAYS` parts, since one chain of dependent additions would leave the processor idle.
#[inline(always)]
pub(super) fn row_block<
    S: Simd,
    V: SimdFloat<S>,
    R: Semiring,
    const WIDE: usize,
    const WAYS: usize,
>(
    simd: S,
    row: &[V::Element],
    matrix: &[V::Element],
    out: &mut [V::Element],
    at: usize,
    onto: bool,
) -> usize {
    let (stride, width) = (out.len(), WIDE * V::LEN);
    let mut parts = [[V::splat(simd, row[0]); WIDE]; WAYS];
    let (first, mut matrix) = matrix.split_at(WAYS * stride);
    for way in 0..WAYS {
        let (factor, line) = (V::splat(simd, row[way]), &first[way * stride + at..][..width]);
        for vector in 0..WIDE {
            parts[way][vector] = R::along(factor, load(simd, line, vector));
        }
    }
    for factors in row[WAYS..].as_chunks::<WAYS>().0 {
        for way in 0..WAYS {
            let line;
            (line, matrix) = matrix.split_at(stride);
            let (factor, line) = (V::splat(simd, factors[way]), &line[at..][..width]);
            for vector in 0..WIDE {
                parts[way][vector] =
                    R::gather(factor, load(simd, line, vector), parts[way][vector]);
            }
        }
    }
    for vector in 0..WIDE {
        for half in [2, 1] {
            for way in 0..if half < WAYS { half } else { 0 } {
                parts[way][vector] = R::across(parts[way][vector], parts[way + half][vector]);
            }
        }
        let (total, out) = (parts[0][vector], &mut out[at + vector * V::LEN..][..V::LEN]);
        if onto { R::across(total, load(simd, out, 0)) } else { total }.store_slice(out);
    }
    width
}

/// `out = left × right`, or under `OUTER`, `out += leftᵀ × right`. All rows are `stride` long.
#[inline(always)]
pub(super) fn matrix_product<S: Simd, F: Real, R: Semiring, const OUTER: bool>(
    simd: S,
    stride: usize,
    left: &[F],
    right: &[F],
    out: &mut [F],
) {
    let (lanes, mut at) = (F::Native::<S>::LEN, 0);
    let product = Product::<F, OUTER> { stride, left, right };
    if stride < lanes {
        product.panel::<S, F::Half<S>, R, 1>(simd, out, 0);
        return;
    }
    let many_registers = lanes * size_of::<F>() == 64 || cfg!(target_arch = "aarch64");
    while at < stride {
        at += match (stride - at) / lanes {
            1 => product.panel::<S, F::Native<S>, R, 1>(simd, out, at),
            4.. if many_registers => product.panel::<S, F::Native<S>, R, 4>(simd, out, at),
            _ => product.panel::<S, F::Native<S>, R, 2>(simd, out, at),
        };
    }
}

struct Product<'a, F, const OUTER: bool> {
    stride: usize,
    left: &'a [F],
    right: &'a [F],
}

impl<F: Real, const OUTER: bool> Product<'_, F, OUTER> {
    /// `WIDE` vectors of every row, from `at`; returns how many numbers that is.
    #[inline(always)]
    fn panel<S: Simd, V: SimdFloat<S, Element = F>, R: Semiring, const WIDE: usize>(
        &self,
        simd: S,
        out: &mut [F],
        at: usize,
    ) -> usize {
        let mut row = 0;
        while row * self.stride < out.len() {
            row += if (row + BLOCK_ROWS) * self.stride <= out.len() {
                self.block::<S, V, R, WIDE, BLOCK_ROWS>(simd, out, row, at)
            } else if (row + 2) * self.stride <= out.len() {
                self.block::<S, V, R, WIDE, 2>(simd, out, row, at)
            } else {
                self.block::<S, V, R, WIDE, 1>(simd, out, row, at)
            };
        }
        WIDE * V::LEN
    }

    #[inline(always)]
    fn block<
        S: Simd,
        V: SimdFloat<S, Element = F>,
        R: Semiring,
        const WIDE: usize,
        const ROWS: usize,
    >(
        &self,
        simd: S,
        out: &mut [F],
        first: usize,
        at: usize,
    ) -> usize {
        let Self { stride, mut left, mut right } = *self;
        let zero = V::splat(simd, R::nothing::<F>());
        let (mut sums, mut rows) = ([[zero; WIDE]; ROWS], [left; ROWS]);
        for row in 0..ROWS {
            if OUTER {
                for vector in 0..WIDE {
                    sums[row][vector] = load(simd, &out[(first + row) * stride + at..], vector);
                }
            } else {
                rows[row] = &left[(first + row) * stride..][..stride];
            }
        }
        let mut depth = 0;
        while let Some(line) = right.split_off(..stride).filter(|_| OUTER || depth < stride) {
            let (line, mut vectors) = (&line[at..][..WIDE * V::LEN], [zero; WIDE]);
            for vector in 0..WIDE {
                vectors[vector] = load(simd, line, vector);
            }
            for row in 0..ROWS {
                let factor =
                    if OUTER { left[..stride][first..][..ROWS][row] } else { rows[row][depth] };
                for vector in 0..WIDE {
                    sums[row][vector] =
                        R::gather(V::splat(simd, factor), vectors[vector], sums[row][vector]);
                }
            }
            (left, depth) = (if OUTER { &left[stride..] } else { left }, depth + 1);
        }
        for row in 0..ROWS {
            let line = &mut out[(first + row) * stride + at..][..WIDE * V::LEN];
            for vector in 0..WIDE {
                sums[row][vector].store_slice(&mut line[vector * V::LEN..][..V::LEN]);
            }
        }
        ROWS
    }
}

#[inline(always)]
pub(super) fn best_sum<S: Simd, V: SimdFloat<S, Element: Real>>(
    simd: S,
    a: &[V::Element],
    b: &[V::Element],
) -> usize {
    let (b, vectors) = (&b[..a.len()], a.len() / V::LEN);
    let mut best = V::splat(simd, Score::IMPOSSIBLE);
    for vector in 0..vectors {
        best = best.max(load::<S, V>(simd, a, vector) + load::<S, V>(simd, b, vector));
    }
    // Gathering the matches as bits spares a branch that could not be predicted.
    let (best, mut matches) = (best.reduce_max(), 0);
    for vector in 0..vectors {
        let sum = load::<S, V>(simd, a, vector) + load::<S, V>(simd, b, vector);
        matches |= sum.simd_eq(best).to_bitmask() << (vector * V::LEN % 64);
        if (vector + 1) * V::LEN % 64 == 0 && matches != 0 {
            return vector * V::LEN / 64 * 64 + matches.trailing_zeros() as usize;
        }
    }
    a.len() / 64 * 64 + matches.trailing_zeros() as usize
}

/// e^x as 2^n · e^r, with a Taylor series for the small remainder r.
#[inline(always)]
pub(super) fn exp<S: Simd, F: Real>(x: F::Native<S>) -> F::Native<S> {
    // ln 2 in two parts, the first so short that its multiples are exact.
    const LN_2_HIGH: f64 = 0.693_359_375;
    const LN_2_LOW: f64 = -2.121_944_400_546_905_8e-4;
    let (digits, terms) = if size_of::<F>() == 8 { (52, 13) } else { (23, 7) };
    let (simd, least) = (x.token(), F::from_f64(f64::from(1 - F::RANGE) * LN_2));
    let clamped = x.max(least);
    // Adding this rounds to a whole number, and leaves n's biased exponent in the lowest bits.
    let rounder = F::from_f64((3_u64 << (digits - 1)) as f64 + f64::from(F::RANGE + 1));
    let rounded = clamped.mul_add(F::from_f64(LOG2_E), rounder);
    let n = rounded - rounder;
    let r = n.mul_add(F::from_f64(-LN_2_LOW), n.mul_add(F::from_f64(-LN_2_HIGH), clamped));
    let mut series = F::Native::<S>::splat(simd, F::from_f64(TAYLOR[terms]));
    for term in (0..terms).rev() {
        series = series.mul_add(r, F::from_f64(TAYLOR[term]));
    }
    let power = F::Native::<S>::from_bits(rounded.to_bits() << digits);
    x.simd_lt(least).select(F::Native::<S>::splat(simd, F::ZERO), series * power)
}

/// 1 / n!
const TAYLOR: [f64; 14] = {
    let (mut terms, mut n) = ([1.0; 14], 1);
    while n < terms.len() {
        terms[n] = terms[n - 1] / n as f64;
        n += 1;
    }
    terms
};

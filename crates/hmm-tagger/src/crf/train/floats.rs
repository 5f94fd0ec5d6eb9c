//! Rows of floating-point weights, and the vector operations that training needs on them.

use std::ops::{Deref, DerefMut};

use fearless_simd::{f32x16, prelude::*};
use markov_core::trellis::integer::LANES;

/// The numbers in one vector, and in one cache line.
pub(super) const LINE: usize = 16;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Line([f32; LINE]);

/// Whole vectors of numbers, each within one cache line.
#[derive(Clone, Default)]
pub(super) struct Floats(Vec<Line>);

impl Floats {
    pub(super) fn new(value: f32, len: usize) -> Self {
        Self(vec![Line([value; LINE]); len / LINE])
    }

    #[inline(always)]
    pub(super) fn resize(&mut self, len: usize) {
        self.0.resize(len / LINE, Line([0.0; LINE]));
    }
}

impl Deref for Floats {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for Floats {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, numbers: &[f32], at: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &numbers[at..at + LINE])
}

/// Adds `factor` times `row` to `sums`.
#[inline(always)]
pub(super) fn add_scaled<S: Simd>(simd: S, sums: &mut [f32], factor: f32, row: &[f32]) {
    for (sums, row) in sums.chunks_exact_mut(LINE).zip(row.chunks_exact(LINE)) {
        load(simd, row, 0).mul_add(factor, load(simd, sums, 0)).store_slice(sums);
    }
}

/// Sets `sums` to the sum of some rows of `table`, which are as long as it is.
#[inline(always)]
pub(super) fn sum_rows<S: Simd>(simd: S, sums: &mut [f32], table: &[f32], rows: &[u32]) {
    let (blocks, table) = (sums.len() / LANES, table.as_chunks::<LANES>().0);
    for (block, sums) in sums.chunks_exact_mut(LANES).enumerate() {
        let (mut low, mut high) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
        for &row in rows {
            let weights = &table[row as usize * blocks + block];
            (low, high) = (low + load(simd, weights, 0), high + load(simd, weights, LINE));
        }
        low.store_slice(&mut sums[..LINE]);
        high.store_slice(&mut sums[LINE..]);
    }
}

/// Weights, each with the sum of its squared gradients, by which AdaGrad scales its steps.
pub(super) struct AdaGrad {
    pub(super) weights: Floats,
    squares: Floats,
}

impl AdaGrad {
    /// A larger `damping` makes the first steps smaller.
    pub(super) fn new(len: usize, damping: f32) -> Self {
        Self { weights: Floats::new(0.0, len), squares: Floats::new(damping, len) }
    }

    /// Moves one vector of weights at each of `places` against `gradient`.
    #[inline(always)]
    pub(super) fn step<S: Simd>(
        &mut self,
        places: impl Iterator<Item = usize>,
        gradient: f32x16<S>,
        rate: f32,
    ) {
        let (simd, square, step) = (gradient.token(), gradient * gradient, gradient * rate);
        let (weights, squares) = (&mut self.weights.0[..], &mut self.squares.0[..]);
        for at in places {
            let (weights, squares) = (&mut weights[at / LINE].0, &mut squares[at / LINE].0);
            let sum = load(simd, squares, 0) + square;
            sum.store_slice(squares);
            (load(simd, weights, 0) - step / sum.sqrt()).store_slice(weights);
        }
    }
}

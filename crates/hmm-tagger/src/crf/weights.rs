//! A feature's weights as the model's file holds them.

use fearless_simd::{i8x32, i16x32, prelude::*};
use markov_core::trellis::integer::LANES;
use prefetch_index::prefetch_index;

/// Integer scores count in this fraction of a nat, the unit of natural logarithms.
pub(super) const STEPS_PER_NAT: f32 = 32.0;

/// One vector's worth of a row of weights.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
pub(super) struct Block(pub(super) [i8; LANES]);

impl Block {
    /// Asks for `count` blocks from `start` to be brought into the processor's cache.
    #[inline(always)]
    pub(super) fn prefetch(blocks: &[Self], start: usize, count: usize) {
        for line in 0..count.div_ceil(2) {
            prefetch_index(blocks, start + 2 * line);
        }
    }

    #[inline(always)]
    pub(super) fn widen<S: Simd>(&self, simd: S) -> i16x32<S> {
        let (low, high) = i8x32::from_slice(simd, &self.0).widen();
        low.combine(high)
    }
}

/// How many weights a sparse feature has.
pub(super) const SPARSE: usize = 4;

/// Either a few states with their weights, or where whole rows of weights start. Zero is a sparse
/// feature with no effect.
///
/// The low byte of a dense one is the weight that no feature has, then come its reach and its row.
#[derive(Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(super) struct Weights(pub(super) u64);

const DENSE: u8 = i8::MIN as u8;

impl Weights {
    pub(super) fn sparse(entries: [(u8, i8); SPARSE]) -> Self {
        Self(bytemuck::cast(entries.map(|(state, weight)| [weight as u8, state])))
    }

    #[inline(always)]
    pub(super) fn dense(reach: usize, row: usize) -> Self {
        Self((row as u64) << 32 | (reach as u64) << 8 | u64::from(DENSE))
    }

    /// Whether it is sparse, and has any effect.
    #[inline(always)]
    pub(super) fn is_sparse(self) -> bool {
        (self.0 != 0) & (self.0 & 0xff != u64::from(DENSE))
    }

    /// Whether it is dense, with this reach.
    #[inline(always)]
    pub(super) fn has_reach(self, reach: usize) -> bool {
        self.0 & 0xffff == Self::dense(reach, 0).0
    }

    /// Asks for the start of a dense feature's rows, each of `blocks` blocks.
    #[inline(always)]
    pub(super) fn prefetch(self, table: &[Block], blocks: usize) {
        let row = std::hint::select_unpredictable(self.is_sparse(), 0, (self.0 >> 32) as usize);
        prefetch_index(table, row.wrapping_mul(blocks));
    }

    /// The first `count` rows of a dense feature, each of `blocks` blocks, unless the file is wrong.
    #[inline(always)]
    pub(super) fn rows(self, table: &[Block], count: usize, blocks: usize) -> Option<&[Block]> {
        let row = (self.0 >> 32) as usize;
        table.get(row.wrapping_mul(blocks)..row.wrapping_add(count).wrapping_mul(blocks))
    }

    /// Adds a sparse feature to a score for each state.
    #[inline(always)]
    pub(super) fn add_to(self, scores: &mut [i16]) {
        for [weight, state] in bytemuck::cast::<_, [[u8; 2]; SPARSE]>(self.0) {
            if let Some(score) = scores.get_mut(usize::from(state)) {
                *score = score.wrapping_add((weight as i8).into());
            }
        }
    }
}

//! A feature's weights as the model's file holds them.

use markov_core::trellis::integer::LANES;

/// Integer scores count in this fraction of a nat, the unit of natural logarithms.
pub(super) const STEPS_PER_NAT: f32 = 32.0;

/// One vector's worth of a row of weights.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
pub(super) struct Block(pub(super) [i8; LANES]);

/// How many weights a sparse feature has.
pub(super) const SPARSE: usize = 4;

/// Either a few states with their weights, or where whole rows of weights start. Zero is a sparse
/// feature with no effect.
///
/// The low byte of a dense one is the weight that no feature has, then come its reach and its row.
#[derive(Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(super) struct Weights(u64);

const DENSE: u8 = i8::MIN as u8;

impl Weights {
    pub(super) fn sparse(entries: [(u8, i8); SPARSE]) -> Self {
        Self(bytemuck::cast(entries.map(|(state, weight)| [weight as u8, state])))
    }

    pub(super) fn dense(reach: usize, row: usize) -> Self {
        Self((row as u64) << 32 | (reach as u64) << 8 | u64::from(DENSE))
    }

    #[inline(always)]
    pub(super) fn is_dense(self) -> bool {
        self.0 as u8 == DENSE
    }

    /// Of a dense feature.
    #[inline(always)]
    pub(super) fn reach(self) -> usize {
        (self.0 >> 8 & 0xff) as usize
    }

    /// Of a dense feature.
    #[inline(always)]
    pub(super) fn row(self) -> usize {
        (self.0 >> 32) as usize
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

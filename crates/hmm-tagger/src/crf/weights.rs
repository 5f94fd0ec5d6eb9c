//! Features' weights as the model's file holds them.
//!
//! Most of a row is next to nothing. So each vector's worth is stored as a byte with a bit for each
//! quad of states, and then the weights of only those quads. One instruction spreads them out again,
//! with no branch on what kind of feature it is.

use std::ops::Range;

use fearless_simd::{i8x32, i16x32, prelude::*, u8x32};
use markov_core::model_file::Aligned;
use markov_core::trellis::integer::LANES;
use prefetch_index::prefetch_index;

use super::features::WINDOW;
use super::states::MAX_STATES;

/// Integer scores count in this fraction of a nat, the unit of natural logarithms.
pub(super) const STEPS_PER_NAT: f32 = 128.0;
/// A stored weight counts in steps of this many bits more, so that the errors of a sum's dozens of
/// terms stay near one step.
const FINE_BITS: u32 = 1;
const FINE_STEPS_PER_NAT: f32 = STEPS_PER_NAT * (1 << FINE_BITS) as f32;
/// The number of adjacent states whose weights are kept or left out together.
pub(super) const QUAD: usize = 4;
/// A feature whose weights do not fit a byte has them divided, by a number of this many bits.
const SCALE_BITS: u32 = 4;
const MAX_SCALE: u32 = (1 << SCALE_BITS) - 1;

/// The most bytes that one vector takes.
const VECTOR_BYTES: usize = 1 + LANES;

/// For each set of quads, which of the stored weights each state takes. Past the end stands for 0.
static SOURCES: Aligned<[[u8; LANES]; 256]> = {
    let (mut sources, mut at) = ([[u8::MAX; LANES]; 256], 0);
    while at < 256 * LANES {
        let (present, state) = (at / LANES, at % LANES);
        if present >> (state / QUAD) & 1 == 1 {
            let earlier = (present % (1 << (state / QUAD))).count_ones() as usize;
            sources[present][state] = (earlier * QUAD + state % QUAD) as u8;
        }
        at += 1;
    }
    Aligned(sources)
};

/// Where a feature's vectors start, above the bits of its scale. Zero has no effect.
///
/// The vectors are in the order of their states, and for the same states in that of their rows.
#[derive(Clone, Copy, Default)]
pub(super) struct Weights(pub(super) u32);

impl Weights {
    /// Also asks for both ends of the first vector to be brought into the processor's cache.
    #[inline(always)]
    pub(super) fn foreseen(bits: u32, bytes: &[u8]) -> Self {
        let start = (bits >> SCALE_BITS) as usize;
        prefetch_index(bytes, start);
        prefetch_index(bytes, start + LANES);
        Self(bits)
    }

    /// Adds the feature's rows, in fine steps, to the `places` of each of `sums`, unless the file is
    /// wrong. Sums saturate, since a word may have one trigram twenty times.
    #[inline(always)]
    pub(super) fn add_to<S: Simd, const PLACES: usize>(
        self,
        simd: S,
        bytes: &[u8],
        sums: &mut [[i16x32<S>; PLACES]],
        places: Range<usize>,
    ) {
        let start = (self.0 >> SCALE_BITS) as usize;
        let Some(bytes) = bytes.get(start..start + sums.len() * places.len() * VECTOR_BYTES) else {
            return;
        };
        let (scale, mut at) = (i16x32::splat(simd, (self.0 & MAX_SCALE) as i16), 0);
        for sums in sums {
            for sum in &mut sums[places.clone()] {
                let (present, quads) = (bytes[at], bytemuck::cast_slice(&bytes[at + 1..][..LANES]));
                let sources = u8x32::from_slice(simd, &SOURCES.0[usize::from(present)]);
                let (low, high) =
                    i8x32::from_slice(simd, quads).swizzle_dyn_precise(sources).widen();
                *sum = sum.saturating_add(low.combine(high) * scale);
                at += 1 + QUAD * u64::from(present).count_ones() as usize;
            }
        }
    }
}

/// So many nats, in steps.
pub(super) const fn nats(nats: f32) -> i16 {
    (nats * STEPS_PER_NAT) as i16
}

/// Rounds fine steps to the nearest multiple of `2^shift` steps, and counts in those.
#[inline(always)]
pub(super) fn coarse<S: Simd>(fine: i16x32<S>, shift: u32) -> i16x32<S> {
    (fine + (1 << (FINE_BITS + shift - 1))) >> (FINE_BITS + shift)
}

/// Writes the bytes that [`Weights`] point into.
#[derive(Default)]
pub(super) struct Packer(Vec<u8>);

impl Packer {
    /// Stores the quads of `rows`, in nats, that `keeps` takes, given their number in a row. Gives
    /// `None` once there is no room.
    pub(super) fn push(
        &mut self,
        rows: &[f32],
        width: usize,
        keeps: impl Fn(usize, &[f32; QUAD]) -> bool,
    ) -> Option<u32> {
        let start = u32::try_from(self.0.len() << SCALE_BITS).ok()?;
        let largest = rows.iter().fold(0, |largest, weight| weight.abs().to_bits().max(largest));
        let scale = (f32::from_bits(largest) * FINE_STEPS_PER_NAT / f32::from(i8::MAX)) as u32 + 1;
        let scale = scale.min(MAX_SCALE);
        let steps = |nats: f32| (nats * (FINE_STEPS_PER_NAT / scale as f32)).round() as i8 as u8;
        for at in (0..width).step_by(LANES) {
            for row in rows.chunks_exact(width) {
                let present = self.0.len();
                self.0.push(0);
                for (bit, quad) in row[at..at + LANES].as_chunks().0.iter().enumerate() {
                    if keeps(at / QUAD + bit, quad) {
                        self.0[present] |= 1 << bit;
                        self.0.extend(quad.map(steps));
                    }
                }
            }
        }
        Some(start | scale)
    }

    /// Leaves room to read the largest feature from the start of the last.
    pub(super) fn finish(mut self) -> Vec<u8> {
        self.0.extend([0; WINDOW * MAX_STATES / LANES * VECTOR_BYTES]);
        self.0
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use markov_core::trellis::levels;
    use rand::RngExt;

    use super::*;

    #[test]
    fn kept_weights_come_back_within_half_a_step() {
        let (mut rng, mut packer, width) =
            (markov_core::generator(1), Packer::default(), 2 * LANES);
        let features = [(0.49, 1.0), (0.9, 2.0), (2.9, 6.0), (7.4, 15.0)].map(|(most, step)| {
            let rows: Vec<f32> = (0..3 * width).map(|_| rng.random_range(-most..most)).collect();
            (packer.push(&rows, width, |_, quad| quad[0] > 0.0).unwrap(), rows, step)
        });
        let bytes = packer.finish();
        for (level, (start, rows, step)) in
            levels().into_iter().flat_map(|level| features.iter().map(move |it| (level, it)))
        {
            let found = dispatch!(level, simd => {
                let mut sums = [[i16x32::splat(simd, 0); 3]; 2];
                Weights(*start).add_to(simd, &bytes, &mut sums, 0..3);
                Weights(0).add_to(simd, &bytes, &mut sums, 0..3);
                sums.map(|rows| rows.map(|row| row.to_array()))
            });
            for (at, &weight) in rows.iter().enumerate() {
                let found = found[at % width / LANES][at / width][at % LANES];
                let kept = if rows[at / QUAD * QUAD] > 0.0 { weight } else { 0.0 };
                assert!((f32::from(found) - kept * FINE_STEPS_PER_NAT).abs() <= step / 2.0);
            }
        }
    }
}

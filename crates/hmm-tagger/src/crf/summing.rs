//! A word's features, summed into one row for each place in its window.

use fearless_simd::{i16x32, prelude::*, u8x32};
use markov_core::trellis::integer::LANES;

use super::Crf;
use super::features::{FAR_FEATURES, NEAR_FEATURES, REACH, WINDOW};
use super::states::MAX_STATES;
use super::weights::{Weights, coarse, nats};

/// No state is further behind than this on a word's own features.
const HOPELESS: i16 = nats(24.0);
/// The places of a word's neighbours in its window, and how often their rows are halved to fit a
/// byte. The near ones then span 8 nats, and the far ones 4.
const NEIGHBOURS: [(usize, u32); WINDOW - 1] = [(0, 1), (1, 2), (3, 2), (4, 1)];

/// What a word says about a vector's worth of states, in three cache lines. Only differences
/// count, so each row is taken relative to its best.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Sums {
    own: [i16; LANES],
    /// How far each state of each neighbour is behind.
    lags: [[u8; LANES]; WINDOW - 1],
}

impl Sums {
    /// Gives the scores of the word two before this one. `pending` has those of the words from
    /// that one on, as far as earlier words have made them, and is moved on by one word.
    #[inline(always)]
    pub(super) fn slide<S: Simd>(
        &self,
        simd: S,
        pending: &mut [i16x32<S>; WINDOW - 1],
    ) -> i16x32<S> {
        let [earlier, before, own, after] = *pending;
        *pending = [
            before - self.lags(simd, 1),
            own + i16x32::from_slice(simd, &self.own),
            after - self.lags(simd, 2),
            -self.lags(simd, 3),
        ];
        earlier - self.lags(simd, 0)
    }

    #[inline(always)]
    fn lags<S: Simd>(&self, simd: S, neighbour: usize) -> i16x32<S> {
        let (low, high) = u8x32::from_slice(simd, &self.lags[neighbour]).widen();
        low.combine(high).bitcast::<i16x32<S>>() << NEIGHBOURS[neighbour].1
    }
}

/// Sets `entry` to the sum of the [`Weights`] in `features`. Those that reach furthest come first,
/// in their full number.
#[inline(always)]
pub(super) fn sum<S: Simd>(simd: S, crf: &Crf, features: &[Weights], entry: &mut [Sums]) {
    let (bytes, zero) = (&*crf.weights, i16x32::splat(simd, 0));
    let (far, features) = features.split_at(FAR_FEATURES);
    let (near, own) = features.split_at(NEAR_FEATURES);
    let sums = &mut [[zero; WINDOW]; MAX_STATES / LANES][..entry.len()];
    for &weights in far {
        weights.add_to(simd, bytes, sums, 0..WINDOW);
    }
    for &weights in near {
        weights.add_to(simd, bytes, sums, REACH - 1..REACH + 2);
    }
    for &weights in own {
        weights.add_to(simd, bytes, sums, REACH..REACH + 1);
    }

    let padding = &crf.padding.as_chunks::<LANES>().0[..entry.len()];
    let mut best = [0; WINDOW];
    for (place, best) in best.iter_mut().enumerate() {
        let mut peaks = i16x32::splat(simd, i16::MIN);
        for (sums, padding) in sums.iter().zip(padding) {
            peaks = peaks.max(sums[place] + i16x32::from_slice(simd, padding));
        }
        *best = peaks.reduce_max();
    }
    for ((entry, sums), padding) in entry.iter_mut().zip(&*sums).zip(padding) {
        let own = coarse(sums[REACH].saturating_sub(best[REACH]), 0).max(-HOPELESS);
        entry.own = (own.min(zero) + i16x32::from_slice(simd, padding)).to_array();
        for (lags, (place, shift)) in entry.lags.iter_mut().zip(NEIGHBOURS) {
            let rounded = coarse(-(sums[place] - best[place]), shift);
            // Narrowing saturates to signed bytes, so the range is moved there and back.
            let (low, high) = (rounded + i16::from(i8::MIN)).split();
            *lags = (low.saturating_narrow(high) ^ i8::MIN).bitcast::<u8x32<S>>().to_array();
        }
    }
}

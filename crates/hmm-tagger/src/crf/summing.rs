//! Summing a word's features into one row for each place in its window.

use fearless_simd::{i16x32, prelude::*};
use markov_core::trellis::integer::{LANES, for_each_where};

use super::Crf;
use super::features::{REACH, WINDOW};
use super::weights::{Block, Weights};

/// A summed weight is stored halved, to fit a byte.
pub(super) const SHIFT: u32 = 1;

#[derive(Default)]
pub(super) struct Adder {
    own_scores: Vec<i16>,
}

impl Adder {
    /// Sets `rows` to the sum of the [`Weights`] in `features`.
    #[inline(always)]
    pub(super) fn sum<S: Simd>(
        &mut self,
        simd: S,
        crf: &Crf,
        width: usize,
        features: &[u64],
        rows: &mut [Block],
    ) {
        self.own_scores.resize(width, 0);
        let (blocks, table) = (width / LANES, &*crf.blocks);
        let (rows, own) = (&mut rows[..WINDOW * blocks], &mut self.own_scores[..width]);
        own.fill(0);
        for_each_where(
            features,
            |&bits| Weights(bits).is_sparse(),
            |at| Weights(features[at]).add_to(own),
        );
        for (block, own) in own.chunks_exact_mut(LANES).enumerate() {
            let mut sums = [i16x32::splat(simd, 0); WINDOW];
            sums[REACH] = i16x32::from_slice(simd, own);
            add_dense::<S, 0>(&mut sums, features, table, blocks, block);
            add_dense::<S, 1>(&mut sums, features, table, blocks, block);
            add_dense::<S, 2>(&mut sums, features, table, blocks, block);
            sums[REACH].store_slice(own);
            for (place, sums) in sums.into_iter().enumerate() {
                rows[place * blocks + block] = narrow(sums);
            }
        }
        // A word's own scores spread the widest. Only their differences count, so the best is
        // moved to the top of the range, and the hopeless are cut off at the bottom.
        let best = own[..crf.states.len()].iter().fold(i16::MIN, |best, &score| best.max(score));
        for (row, own) in rows[REACH * blocks..].iter_mut().zip(own.chunks_exact(LANES)) {
            *row = narrow(i16x32::from_slice(simd, own) - (best - (i16::from(i8::MAX) << SHIFT)));
        }
    }
}

#[inline(always)]
fn add_dense<S: Simd, const OWN_REACH: usize>(
    sums: &mut [i16x32<S>; WINDOW],
    features: &[u64],
    table: &[Block],
    blocks: usize,
    block: usize,
) {
    for_each_where(
        features,
        |&bits| Weights(bits).has_reach(OWN_REACH),
        #[inline(always)]
        |at| {
            if let Some(rows) = Weights(features[at]).rows(table, 2 * OWN_REACH + 1, blocks) {
                for row in 0..2 * OWN_REACH + 1 {
                    let sum = &mut sums[REACH - OWN_REACH + row];
                    *sum += rows[row * blocks + block].widen(sum.token());
                }
            }
        },
    );
}

#[inline(always)]
fn narrow<S: Simd>(sums: i16x32<S>) -> Block {
    let (low, high) = (sums >> SHIFT).split();
    Block(low.saturating_narrow(high).to_array())
}

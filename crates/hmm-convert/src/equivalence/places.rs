//! Where the basis keeps each state. States that turn up a few to a block are packed in the order
//! in which they come, lest rows be long runs of blocks with one entry each.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};

use super::blocks::{Block, LANES, Vector, lanes};

const UNSEEN: u32 = u32::MAX;
const SPLIT: u32 = u32::MAX - 1;

pub(super) struct Places {
    /// For each block, the one that it moves to as a whole, if it does.
    homes: Vec<u32>,
    /// For each state of a block that is split, its place.
    places: Vec<u32>,
    /// The blocks that are given out, and the next place in the one that is being filled.
    taken: u32,
    next: u32,
}

impl Places {
    pub(super) fn new(blocks: usize) -> Self {
        Self {
            homes: vec![UNSEEN; blocks],
            places: vec![UNSEEN; blocks * LANES],
            taken: 0,
            next: 0,
        }
    }

    /// Fills `placed` with the entries of `vector`. It needs no more blocks than there were.
    #[inline(always)]
    pub(super) fn place(&mut self, simd: impl Simd, vector: &[Block], placed: &mut Vector) {
        placed.clear();
        for block in vector {
            let home = &mut self.homes[block.index as usize];
            if *home == UNSEEN {
                let stays_whole = block.present.count_ones() as usize >= LANES / 2;
                *home = if stays_whole { self.taken } else { SPLIT };
                self.taken += u32::from(stays_whole);
            }
            if *home != SPLIT {
                placed.push(Block { index: *home, ..*block });
                continue;
            }
            for lane in lanes(block.present) {
                let place = self.of_state(block.state(lane));
                let present = 1 << (place as usize % LANES);
                let (value, zero) =
                    (f64x8::splat(simd, block.values[lane]), f64x8::splat(simd, 0.0));
                let values =
                    mask64x8::from_bitmask(simd, present.into()).select(value, zero).into();
                placed.push(Block { index: place / LANES as u32, present, values });
            }
        }
    }

    #[inline(always)]
    fn of_state(&mut self, state: usize) -> u32 {
        if self.places[state] == UNSEEN {
            if self.next.is_multiple_of(LANES as u32) {
                (self.next, self.taken) = (self.taken * LANES as u32, self.taken + 1);
            }
            (self.places[state], self.next) = (self.next, self.next + 1);
        }
        self.places[state]
    }
}

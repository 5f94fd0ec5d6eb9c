//! Which strings are worth extending.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use markov_core::huge_pages;

use super::blocks::{Block, LANES, lanes};

/// A longer string must beat a record by this factor, which bounds the number of leaders.
const MARGIN: f64 = 8.0;

/// For each of some coordinates, its largest value so far and the string that has it.
///
/// The first string to reach a direction may do so too faintly for a difference there to show. So
/// the strongest is extended too, as in pivoting.
pub(super) struct Leaders {
    records: Vec<f64>,
    holders: Vec<usize>,
    /// The coordinates in which the strings that were entered have taken the lead.
    pub(super) taken: Vec<usize>,
}

impl Leaders {
    pub(super) fn new(coordinates: usize) -> Self {
        let (records, holders) =
            (huge_pages::filled(0.0, coordinates), huge_pages::filled(0, coordinates));
        Self { records, holders, taken: Vec::new() }
    }

    /// Enters a string's value in one coordinate.
    #[inline(always)]
    pub(super) fn challenge(&mut self, string: usize, coordinate: usize, value: f64) {
        if value > self.records[coordinate] {
            (self.records[coordinate], self.holders[coordinate]) = (value, string);
            self.taken.push(coordinate);
        }
    }

    /// Enters a string's share of each state, as the first coordinates.
    #[inline(always)]
    pub(super) fn challenge_states(&mut self, simd: impl Simd, string: usize, vector: &[Block]) {
        for block in vector {
            let records = f64x8::from_slice(simd, &self.records[block.state(0)..][..LANES]);
            for lane in lanes(block.load(simd).simd_gt(records).to_bitmask() as u8) {
                self.challenge(string, block.state(lane), block.values[lane]);
            }
        }
    }

    /// Whether a string still has any of the leads at `turns` in `taken`, once all of its length
    /// are entered.
    pub(super) fn confirm(&mut self, string: usize, turns: std::ops::Range<usize>) -> bool {
        let mut leads = false;
        for &coordinate in &self.taken[turns] {
            if self.holders[coordinate] == string {
                self.records[coordinate] *= MARGIN;
                leads = true;
            }
        }
        leads
    }
}

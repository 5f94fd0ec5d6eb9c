//! A basis of sparse vectors, by Gaussian elimination with pivoting.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fearless_simd::prelude::*;
use markov_core::huge_pages;

use super::blocks::{Block, LANES, Line, Sums, Terms, Vector, lanes};
use super::places::Places;
use super::spans::Rows;

/// What is left of an entry counts as 0 below this share of the terms that cancelled in it. Judging
/// each entry by its own terms keeps a state whose share is tiny.
const CANCELLED: f64 = 1e-12;

const NO_ROW: u32 = u32::MAX;

pub(super) struct Basis {
    /// Each row's pivot, where it is 1. It is 0 at the pivots of earlier rows, and nowhere larger.
    pivots: Vec<u32>,
    rows: Rows,
    /// The entries of all rows beside their pivots.
    pub(super) entries: usize,
    /// All else here goes by the states' places.
    places: Places,
    remainder: Remainder,
    rest: Vector,
}

/// The vector being reduced.
struct Remainder {
    sums: Sums,
    /// The largest term that went into each entry.
    scales: Vec<Line>,
    /// For each state, the row that has its pivot there.
    row_at: Vec<u32>,
    /// The rows still to be taken off.
    pending: Pending,
}

impl Basis {
    pub(super) fn new(blocks: usize) -> Self {
        let remainder = Remainder {
            sums: Sums::new(blocks),
            scales: huge_pages::filled(Line::default(), blocks),
            row_at: vec![NO_ROW; blocks * LANES],
            pending: Pending { bits: vec![0; blocks.div_ceil(LANES)], words: BinaryHeap::new() },
        };
        let rows = Rows::with_capacity(blocks * LANES);
        Self {
            pivots: Vec::new(),
            rows,
            entries: 0,
            places: Places::new(blocks),
            remainder,
            rest: Vec::new(),
        }
    }

    /// Adds a row if `vector` is outside the span, and says so. Tells `along` the size of its
    /// coordinate along each row, which it names by its pivot.
    #[inline(always)]
    pub(super) fn absorb(
        &mut self,
        simd: impl Simd,
        vector: &[Block],
        mut along: impl FnMut(usize, f64),
    ) -> bool {
        let Self { pivots, rows, places, remainder, rest, .. } = self;
        places.place(simd, vector, rest);
        let mut mark = 0;
        remainder.add(simd, rest.drain(..).map(|block| block.terms(simd)), &mut mark);
        while let Some(row) = remainder.pending.pop() {
            let pivot = pivots[row] as usize;
            let value = remainder.sums.entries()(pivot).unwrap_or(0.0);
            if value.abs() > CANCELLED * remainder.scales[pivot / LANES].0[pivot % LANES] {
                along(pivot, value.abs());
                remainder.add(simd, rows.times(simd, -value, row), &mut mark);
            }
        }
        remainder.sums.drain(
            #[inline(always)]
            |block| {
                let scales = std::mem::take(&mut remainder.scales[block.index as usize]);
                let values = block.load(simd);
                let stays = values.abs().simd_gt(scales.load(simd) * CANCELLED);
                if stays.any_true() {
                    let values = stays.select(values, 0.0.simd_into(simd)).into();
                    rest.push(Block { present: stays.to_bitmask() as u8, values, ..block });
                }
            },
        );
        let Some((pivot, value)) = largest(rest) else { return false };
        along(pivot, value.abs());
        remainder.row_at[pivot] = pivots.len() as u32;
        pivots.push(pivot as u32);
        for block in rest.iter_mut() {
            block.values = (block.load(simd) / value).into();
            self.entries += block.present.count_ones() as usize;
        }
        self.entries -= 1;
        rows.push(rest.drain(..));
        true
    }
}

/// The entry that is furthest from 0, and its state.
#[inline(always)]
fn largest(vector: &[Block]) -> Option<(usize, f64)> {
    let mut best = None::<(usize, f64)>;
    for block in vector {
        for lane in lanes(block.present) {
            if best.is_none_or(|(_, value)| block.values[lane].abs() >= value.abs()) {
                best = Some((block.state(lane), block.values[lane]));
            }
        }
    }
    best
}

impl Remainder {
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, terms: impl Iterator<Item = Terms<S>>, mark: &mut usize) {
        let scales = self.scales.as_mut_slice();
        self.sums.add(
            simd,
            terms,
            #[inline(always)]
            |index, terms| scales[index].0 = scales[index].load(simd).max(terms.abs()).into(),
        );
        let rows = self.sums.states_since(mark).map(|state| self.row_at[state]);
        rows.filter(|&row| row != NO_ROW).for_each(|row| self.pending.insert(row as usize));
    }
}

/// A set of rows that gives them up in order. Rows that are near share a word, and so one turn
/// in the heap.
struct Pending {
    bits: Vec<u64>,
    /// The words that have a bit set.
    words: BinaryHeap<Reverse<usize>>,
}

impl Pending {
    #[inline(always)]
    fn insert(&mut self, row: usize) {
        if self.bits[row / 64] == 0 {
            self.words.push(Reverse(row / 64));
        }
        self.bits[row / 64] |= 1 << (row % 64);
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<usize> {
        let Reverse(word) = *self.words.peek()?;
        let bits = &mut self.bits[word];
        let row = word * 64 + bits.trailing_zeros() as usize;
        *bits &= *bits - 1;
        if *bits == 0 {
            self.words.pop();
        }
        Some(row)
    }
}

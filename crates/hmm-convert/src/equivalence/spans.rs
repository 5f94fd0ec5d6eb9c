//! Blocks as they are stored in bulk: without the lanes before their first entry and after their
//! last, so that a lone entry takes little room.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask64x8};
use markov_core::huge_pages;
use markov_core::lists::Lists;

use super::blocks::{Block, LANES, Terms};

/// A block whose numbers lie in a table, among those of others.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub(super) index: u32,
    pub(super) present: u8,
    /// Where its first lane would be. The table has a block's room to spare at either end.
    pub(super) start: usize,
}

impl Span {
    #[inline(always)]
    pub(super) fn times<S: Simd>(&self, simd: S, factor: f64, table: &[f64]) -> Terms<S> {
        let values = f64x8::from_slice(simd, &table[self.start..self.start + LANES]) * factor;
        let own = mask64x8::from_bitmask(simd, self.present.into());
        let values = own.select(values, f64x8::splat(simd, 0.0));
        Terms { index: self.index, present: self.present, values }
    }
}

/// The rows of a matrix.
pub(super) struct Rows {
    spans: Lists<Span>,
    table: Vec<f64>,
}

impl Rows {
    /// No rows yet, but room for so many with a few entries each.
    pub(super) fn with_capacity(rows: usize) -> Self {
        let mut table = huge_pages::with_capacity(rows + 3 * LANES);
        table.resize(2 * LANES, 0.0);
        Self { spans: Lists::with_capacity(rows, rows), table }
    }

    /// Adds a row of blocks, none of them empty.
    #[inline(always)]
    pub(super) fn push(&mut self, blocks: impl Iterator<Item = Block>) {
        self.spans.push(blocks.map(|Block { index, present, values }| {
            let start = self.table.len() - LANES - present.trailing_zeros() as usize;
            huge_pages::reserve(&mut self.table, LANES);
            self.table.extend_from_slice(&[0.0; LANES]);
            // The lanes before its first entry belong to earlier blocks, and gain 0.
            let lanes = self.table[start..][..LANES].iter_mut();
            lanes.zip(values).for_each(|(lane, value)| *lane += value);
            self.table.truncate(start + 2 * LANES - present.leading_zeros() as usize);
            Span { index, present, start }
        }));
    }

    /// A multiple of a row.
    #[inline(always)]
    pub(super) fn times<S: Simd>(
        &self,
        simd: S,
        factor: f64,
        row: usize,
    ) -> impl Iterator<Item = Terms<S>> {
        let table = self.table.as_slice();
        self.spans.get(row).iter().map(
            #[inline(always)]
            move |span| span.times(simd, factor, table),
        )
    }
}

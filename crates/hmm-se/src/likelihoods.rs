//! The emitters' likelihoods of each observation, in one shape for every family of emissions.

use std::cell::{Ref, RefCell};
use std::ops::{Deref, Range};

use fearless_simd::{Level, dispatch};
use markov_core::SymbolId;
use markov_core::trellis::{Dense, exp_in_place, zip_lanes};

use crate::Emissions;
use crate::emissions::{Table, is_gap};

/// Likelihoods are worked out in blocks of this many, which stay in the cache and bound the memory.
const BLOCK_CELLS: usize = 1 << 16;

/// What a worker keeps for a model of this crate.
#[derive(Debug, Default)]
pub struct Scratch {
    pub(crate) blocks: Blocks,
    pub(crate) rows: [Vec<f64>; 2],
}

/// A block of weights and one of scores, since a filter may ask for each in turn at every position.
pub(crate) type Blocks = [RefCell<Block>; 2];

/// The rows of some consecutive positions.
#[derive(Debug, Default)]
pub(crate) struct Block {
    positions: Range<usize>,
    cells: Vec<f64>,
    /// What was taken off each row's scores to make its weights.
    shifts: Vec<f64>,
}

/// One sequence's likelihoods: a padded row over the emitters for each position.
#[derive(Clone, Copy)]
pub(crate) struct Likelihoods<'a> {
    pub(crate) positions: usize,
    /// No possible weight is below this, or it is 0.
    pub(crate) least: f64,
    source: Source<'a>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Table { symbols: &'a [SymbolId], weights: &'a [f64], scores: &'a [f64] },
    Computed { blocks: &'a Blocks, load: &'a dyn Fn(usize, bool) },
}

pub(crate) enum RowRef<'a> {
    Plain(&'a [f64]),
    Held(Ref<'a, [f64]>),
}

impl Deref for RowRef<'_> {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        match self {
            Self::Plain(row) => row,
            Self::Held(row) => row,
        }
    }
}

impl<'a> Likelihoods<'a> {
    /// Lends `user` the likelihoods of `observations`.
    #[inline]
    pub(crate) fn lend<E: Emissions, T>(
        emissions: &E,
        observations: &[E::Observation],
        level: Level,
        blocks: &Blocks,
        user: impl FnOnce(&Likelihoods) -> T,
    ) -> T {
        let positions = observations.len() / emissions.dimension();
        let categorical = emissions.as_categorical(observations);
        let least = categorical.map_or(0.0, |(emissions, _)| emissions.least);
        let load = |position, as_scores: bool| {
            blocks[usize::from(as_scores)].borrow_mut().load(
                emissions,
                observations,
                level,
                position,
                as_scores,
            );
        };
        let source = match categorical
            .and_then(|(emissions, symbols)| Some((emissions.table()?, symbols)))
        {
            Some((Table { weights, scores }, symbols)) => {
                Source::Table { symbols, weights, scores }
            }
            None => {
                blocks.iter().for_each(|block| block.borrow_mut().positions = 0..0);
                Source::Computed { blocks, load: &load }
            }
        };
        user(&Likelihoods { positions, least, source })
    }

    /// The log-likelihoods at `position`. The row must be dropped before another is asked for.
    #[inline(always)]
    pub(crate) fn scores(&self, position: usize, stride: usize) -> RowRef<'a> {
        self.row(position, stride, true).0
    }

    /// The likelihoods at `position`, none above 1, and the logarithm of what they were divided by.
    #[inline(always)]
    pub(crate) fn weights(&self, position: usize, stride: usize) -> (RowRef<'a>, f64) {
        self.row(position, stride, false)
    }

    #[inline(always)]
    fn row(&self, position: usize, stride: usize, as_scores: bool) -> (RowRef<'a>, f64) {
        match self.source {
            Source::Table { symbols, weights, scores } => {
                let table = if as_scores { scores } else { weights };
                (RowRef::Plain(&table[Table::row_of(symbols[position]) * stride..][..stride]), 0.0)
            }
            Source::Computed { blocks, load } => {
                let block = &blocks[usize::from(as_scores)];
                let (row, shift) = Block::row(block, load, position, stride, as_scores);
                (RowRef::Held(row), shift)
            }
        }
    }
}

impl Block {
    fn row<'a>(
        block: &'a RefCell<Self>,
        load: &dyn Fn(usize, bool),
        position: usize,
        stride: usize,
        as_scores: bool,
    ) -> (Ref<'a, [f64]>, f64) {
        if !block.borrow().positions.contains(&position) {
            load(position, as_scores);
        }
        let block = block.borrow();
        let row = position - block.positions.start;
        let shift = block.shifts[row];
        (Ref::map(block, |block| &block.cells[row * stride..][..stride]), shift)
    }

    fn load<E: Emissions>(
        &mut self,
        emissions: &E,
        all: &[E::Observation],
        level: Level,
        position: usize,
        as_scores: bool,
    ) {
        let (emitters, dimension) = (emissions.emitters(), emissions.dimension());
        let stride = Dense::<f64>::stride(emitters);
        let rows = BLOCK_CELLS.div_ceil(stride);
        let first = position / rows * rows;
        self.positions = first..(first + rows).min(all.len() / dimension);
        let observations = &all[first * dimension..self.positions.end * dimension];
        self.cells.resize(self.positions.len() * stride, 0.0);
        self.shifts.resize(self.positions.len(), 0.0);
        emissions.fill(level, observations, stride, &mut self.cells);
        for (row, observation) in
            self.cells.chunks_exact_mut(stride).zip(observations.chunks_exact(dimension))
        {
            if is_gap(observation) {
                row.fill(0.0);
            }
        }
        self.finish(level, emitters, stride, as_scores);
    }

    /// Makes NaN and the padding impossible, and turns scores into weights if those are wanted.
    fn finish(&mut self, level: Level, emitters: usize, stride: usize, as_scores: bool) {
        dispatch!(level, simd => {
            use fearless_simd::prelude::*;
            use fearless_simd::f64x4;
            let never = f64x4::splat(simd, f64::NEG_INFINITY);
            for (row, shift) in self.cells.chunks_exact_mut(stride).zip(&mut self.shifts) {
                let (mut peak, mut emitter) = (f64x4::splat(simd, f64::MIN), f64x4::simd_from(simd, [0.0, 1.0, 2.0, 3.0]));
                for part in row.as_chunks_mut::<4>().0 {
                    let scores = f64x4::simd_from(simd, *part);
                    let is_real = emitter.simd_lt(emitters as f64) & scores.simd_gt(never);
                    let scores = is_real.select(scores.min(1e300), never);
                    (*part, peak, emitter) = (scores.into(), peak.max(scores), emitter + 4.0);
                }
                if !as_scores {
                    *shift = peak.reduce_max();
                    for part in row.as_chunks_mut::<4>().0 {
                        *part = (f64x4::simd_from(simd, *part) - *shift).into();
                    }
                }
            }
            if !as_scores {
                exp_in_place(simd, &mut self.cells);
            }
        });
    }
}

/// Adds a row to another.
#[inline(always)]
pub(crate) fn add(sums: &mut [f64], terms: &[f64]) {
    zip_lanes(sums, terms, |sum, term| sum + term);
}

/// Multiplies a row by another.
#[inline(always)]
pub(crate) fn multiply(products: &mut [f64], factors: &[f64]) {
    zip_lanes(products, factors, |product, factor| product * factor);
}

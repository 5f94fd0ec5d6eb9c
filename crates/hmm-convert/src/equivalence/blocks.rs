//! Sparse vectors in blocks of eight states, so that one piece of code suits sparse and dense
//! models, and treats a block with one instruction.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use markov_core::huge_pages;

pub(super) const LANES: usize = 8;

/// The entries of eight states in a row.
#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    /// The first state, over eight.
    pub(super) index: u32,
    /// A bit for each state that is reached, even if with a weight that has underflowed.
    pub(super) present: u8,
    /// The other states have 0.
    pub(super) values: [f64; LANES],
}

pub(super) type Vector = Vec<Block>;

impl Block {
    #[inline(always)]
    pub(super) fn state(&self, lane: usize) -> usize {
        self.index as usize * LANES + lane
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::simd_from(simd, self.values)
    }

    #[inline(always)]
    pub(super) fn terms<S: Simd>(&self, simd: S) -> Terms<S> {
        Terms { index: self.index, present: self.present, values: self.load(simd) }
    }
}

/// A [`Block`] on its way into a sum.
pub(super) struct Terms<S: Simd> {
    pub(super) index: u32,
    pub(super) present: u8,
    pub(super) values: f64x8<S>,
}

/// Gathers entries into blocks.
pub(super) fn blocks_of(entries: impl Iterator<Item = (u32, f64)>) -> impl Iterator<Item = Block> {
    let mut entries = entries.peekable();
    std::iter::from_fn(move || {
        let mut block = Block { index: entries.peek()?.0 / LANES as u32, ..Block::default() };
        while let Some((state, value)) =
            entries.next_if(|entry| entry.0 / LANES as u32 == block.index)
        {
            block.present |= 1 << (state as usize % LANES);
            block.values[state as usize % LANES] += value;
        }
        Some(block)
    })
}

/// The places of the bits that are set.
#[inline(always)]
pub(super) fn lanes(mut bits: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize % LANES);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// A number for each state of a block, on one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Line(pub(super) [f64; LANES]);

impl Line {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::simd_from(simd, self.0)
    }
}

/// A sparse vector that is being summed.
pub(super) struct Sums {
    values: Vec<Line>,
    present: Vec<u8>,
    /// Each time that a block got new entries, its index and their lanes. The room is there from
    /// the start, since a call in the loop would push its numbers out of their registers.
    arrivals: Vec<(u32, u8)>,
    count: usize,
}

impl Sums {
    pub(super) fn new(blocks: usize) -> Self {
        let (values, arrivals) =
            (huge_pages::filled(Line::default(), blocks), vec![(0, 0); blocks * LANES]);
        Self { values, present: vec![0; blocks], arrivals, count: 0 }
    }

    /// Adds each block of terms, and shows it to `see`.
    #[inline(always)]
    pub(super) fn add<S: Simd>(
        &mut self,
        simd: S,
        blocks: impl Iterator<Item = Terms<S>>,
        mut see: impl FnMut(usize, f64x8<S>),
    ) {
        let present = &mut self.present[..self.values.len()];
        let (values, arrivals) = (self.values.as_mut_slice(), self.arrivals.as_mut_slice());
        let mut count = self.count;
        for block in blocks {
            let (index, terms) = (block.index as usize, block.values);
            let (sums, new) = (&mut values[index], block.present & !present[index]);
            sums.0 = (sums.load(simd) + terms).into();
            see(index, terms);
            if new != 0 {
                (present[index], arrivals[count]) = (present[index] | new, (index as u32, new));
                count += 1;
            }
        }
        self.count = count;
    }

    /// Looks up the entry of a state, if it has one.
    #[inline(always)]
    pub(super) fn entries(&self) -> impl Fn(usize) -> Option<f64> {
        let (values, present) = (self.values.as_slice(), &self.present[..self.values.len()]);
        move |state| {
            let (index, lane) = (state / LANES, state % LANES);
            let value = values[index].0[lane];
            (present[index] >> lane & 1 == 1).then_some(value)
        }
    }

    /// The states that have entries, but for those that had them at the last call with this `mark`.
    #[inline(always)]
    pub(super) fn states_since(&self, mark: &mut usize) -> impl Iterator<Item = usize> + use<'_> {
        let arrivals = &self.arrivals[std::mem::replace(mark, self.count)..self.count];
        arrivals
            .iter()
            .flat_map(|&(index, new)| lanes(new).map(move |at| index as usize * LANES + at))
    }

    /// Gives each block to `take`, and leaves none.
    #[inline(always)]
    pub(super) fn drain(&mut self, mut take: impl FnMut(Block)) {
        for &(index, _) in &self.arrivals[..std::mem::take(&mut self.count)] {
            if let present @ 1.. = std::mem::take(&mut self.present[index as usize]) {
                let Line(values) = std::mem::take(&mut self.values[index as usize]);
                take(Block { index, present, values });
            }
        }
    }
}

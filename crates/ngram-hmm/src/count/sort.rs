//! Sorting n-grams as packed integers, in runs where they do not fit in memory.
//!
//! The external-sort libraries (`ext-sort`, `extsort`, `spillover`) write out every row, to a file
//! for each run. Here equal rows are folded before they are written, and all runs share the
//! unnamed files of two [`Column`]s, which estimation needs in any case.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::io;

use bytemuck::Pod;
use markov_core::huge_pages;

use super::CountLevel;
use super::tree::TreeBuilder;
use crate::error::Result;
use crate::spill::{Budget, Column};
use crate::{MAX_ORDER, WordId};

/// Below this many rows, a second thread costs more than it saves.
const PARALLEL_ROWS: usize = 1 << 18;

/// How a row is packed: each word's number plus one, zeros up to the order, then the count less
/// one, which takes no bits for text.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) order: usize,
    words: usize,
    word_bits: u32,
    count_bits: u32,
}

impl Layout {
    pub(super) fn new(order: usize, words: usize, largest_count: u64) -> Self {
        let bits = |value: u64| u64::BITS - value.leading_zeros();
        Self { order, words, word_bits: bits(words as u64), count_bits: bits(largest_count - 1) }
    }

    pub(super) fn bits(self) -> u32 {
        self.order as u32 * self.word_bits + self.count_bits
    }
}

/// An n-gram and its count, as a value that sorts by the words.
pub(super) trait Row: Pod + Ord + Send {
    fn pack(words: &[WordId], count: u64, layout: Layout) -> Self;
    /// Fills the start of `words`, and gives their number and the count.
    fn unpack(self, words: &mut [WordId; MAX_ORDER], layout: Layout) -> (usize, u64);
}

macro_rules! packed_row {
    ($($integer:ty),*) => {$(
        impl Row for $integer {
            #[inline]
            fn pack(words: &[WordId], count: u64, layout: Layout) -> Self {
                let pack = |row: Self, word: &WordId| row << layout.word_bits | Self::from(word.0 + 1);
                let rest = (layout.order - words.len()) as u32 * layout.word_bits + layout.count_bits;
                words.iter().fold(0, pack) << rest | Self::from(count - 1)
            }

            #[inline]
            fn unpack(self, words: &mut [WordId; MAX_ORDER], layout: Layout) -> (usize, u64) {
                let (mut row, mut length) = (self >> layout.count_bits, 0);
                for word in words[..layout.order].iter_mut().rev() {
                    let field = (row as u64 & ((1 << layout.word_bits) - 1)) as u32;
                    *word = WordId(field.wrapping_sub(1));
                    length += usize::from(field > 0);
                    row >>= layout.word_bits;
                }
                (length, (self as u64 & ((1 << layout.count_bits) - 1)) + 1)
            }
        }
    )*};
}

packed_row!(u64, u128);

/// A row that is too large to pack.
pub(super) type Wide = [u32; MAX_ORDER + 2];

impl Row for Wide {
    #[inline]
    fn pack(words: &[WordId], count: u64, _: Layout) -> Self {
        let mut row = Self::default();
        row.iter_mut().zip(words).for_each(|(field, word)| *field = word.0 + 1);
        row[MAX_ORDER..].copy_from_slice(&[(count >> 32) as u32, count as u32]);
        row
    }

    #[inline]
    fn unpack(self, words: &mut [WordId; MAX_ORDER], _: Layout) -> (usize, u64) {
        let [fields @ .., high, low] = self;
        *words = fields.map(|field| WordId(field.wrapping_sub(1)));
        (fields.iter().filter(|&&field| field > 0).count(), u64::from(high) << 32 | u64::from(low))
    }
}

pub(super) struct Sorter<R> {
    layout: Layout,
    budget: Budget,
    rows: Vec<R>,
    run_length: usize,
    /// The distinct rows of the finished runs, end to end, and how often each came.
    stored: Column<R>,
    repeats: Column<u32>,
    /// Where each run starts in `stored`, then where the last one ends.
    bounds: Vec<usize>,
}

impl<R: Row> Sorter<R> {
    /// Makes room for the `expected` rows, though more may come.
    pub(super) fn new(layout: Layout, budget: Budget, expected: usize) -> Self {
        let (stored, repeats) = (Column::new(budget), Column::new(budget));
        let run_length = budget.sorted_run::<R>().min(u32::MAX as usize);
        let rows = huge_pages::with_capacity(expected.min(run_length));
        Self { layout, budget, rows, run_length, stored, repeats, bounds: vec![0] }
    }

    #[inline]
    pub(super) fn add(&mut self, words: &[WordId], count: u64) -> io::Result<()> {
        huge_pages::reserve(&mut self.rows, 1);
        self.rows.push(R::pack(words, count, self.layout));
        if self.rows.len() == self.run_length { self.end_run() } else { Ok(()) }
    }

    #[cold]
    fn end_run(&mut self) -> io::Result<()> {
        for (row, repeats) in distinct(&mut self.rows) {
            self.stored.push(row)?;
            self.repeats.push(repeats)?;
        }
        self.rows.clear();
        self.bounds.push(self.stored.len());
        Ok(())
    }

    pub(super) fn into_tree(mut self) -> Result<Vec<CountLevel>> {
        let layout = self.layout;
        let mut tree = TreeBuilder::new(layout.order, layout.words, self.budget);
        let mut words = [WordId::UNKNOWN; MAX_ORDER];
        let mut grow = |row: R, repeats: u32| {
            let (length, count) = row.unpack(&mut words, layout);
            tree.add(&words[..length], count * u64::from(repeats))
        };
        if self.stored.len() == 0 {
            distinct(&mut self.rows).try_for_each(|(row, repeats)| grow(row, repeats))?;
        } else {
            self.end_run()?;
            self.rows = Vec::new();
            self.merge(grow)?;
        }
        tree.finish()
    }

    fn merge(&self, mut each: impl FnMut(R, u32) -> io::Result<()>) -> io::Result<()> {
        tracing::debug!(runs = self.bounds.len() - 1, "merging the sorted runs");
        let (mut runs, mut heads) = (Vec::new(), BinaryHeap::new());
        // However many runs there are, their buffers take no more room than one run did.
        let share = self.run_length / (2 * self.bounds.len());
        for run in self.bounds.windows(2).map(|run| run[0]..run[1]).filter(|run| !run.is_empty()) {
            let mut rows = self.stored.cursor_over(run.clone()).holding(share);
            heads.push(Reverse((rows.next()?, runs.len())));
            runs.push((rows, self.repeats.cursor_over(run).holding(share)));
        }
        while let Some(mut head) = heads.peek_mut() {
            let (row, (rows, repeats)) = (head.0.0, &mut runs[head.0.1]);
            each(row, repeats.next()?)?;
            if rows.remaining() > 0 {
                head.0.0 = rows.next()?;
            } else {
                PeekMut::pop(head);
            }
        }
        Ok(())
    }
}

/// Sorts `rows`, and gives each one once, with how often it stands.
fn distinct<R: Row>(rows: &mut [R]) -> impl Iterator<Item = (R, u32)> {
    let threads = if rows.len() < PARALLEL_ROWS { 1 } else { rayon::current_num_threads() };
    sort(rows, threads);
    rows.chunk_by(R::eq).map(|equal| (equal[0], equal.len() as u32))
}

/// Each thread uses the standard sort, which is about twice as fast as rayon's.
fn sort<R: Row>(rows: &mut [R], threads: usize) {
    if threads <= 1 || rows.len() < PARALLEL_ROWS {
        return rows.sort_unstable();
    }
    let (low, _, high) = rows.select_nth_unstable(rows.len() / threads * (threads / 2));
    rayon::join(|| sort(low, threads / 2), || sort(high, threads - threads / 2));
}

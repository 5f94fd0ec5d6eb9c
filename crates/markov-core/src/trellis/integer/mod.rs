//! Best paths over small integer scores, for chains in which most columns have a clear leader.
//!
//! Every column has the same states, each with a score, and one matrix scores the moves between
//! them. An [`IntegerDecoder`] first settles each column whose best state leads by more than a
//! beam, which needs nothing of its neighbours, and then runs Viterbi over the open columns alone.
//! In between, the caller may refine the scores of those, and narrow them down.
//! Results are the same on every processor.
//!
//! ```
//! use fearless_simd::{Level, dispatch};
//! use markov_core::trellis::integer::{IntegerDecoder, LANES, Moves};
//!
//! // Staying in state 1 earns 5.
//! let moves = Moves::new(2, |from, to| if (from, to) == (1, 1) { 5 } else { 0 });
//! let mut scores = [[-100; LANES]; 2];
//! scores[0][..2].copy_from_slice(&[0, 90]);
//! scores[1][..2].copy_from_slice(&[3, 0]);
//!
//! let mut decoder = IntegerDecoder::default();
//! dispatch!(Level::new(), simd => {
//!     assert_eq!(decoder.settle(simd, scores.as_flattened(), LANES, 20, []), [1]);
//!     assert_eq!(decoder.finish(simd, scores.as_flattened(), LANES, &moves), [1, 1]);
//! });
//! ```

mod kernel;
#[cfg(test)]
mod tests;

use fearless_simd::prelude::*;

#[doc(hidden)]
pub use self::kernel::at_least;
use self::kernel::{Open, leader, load};
use super::Decoder;
use crate::model_file::Array;

/// A column's width is a multiple of this. Pad it with states whose scores are too low to win.
pub const LANES: usize = 32;

/// The largest size of a move's score. With states' scores up to ±20,000, no sum overflows,
/// however many columns there are.
pub const MAX_MOVE: i16 = 1 << 10;

/// Calls `visit` with the index of each item that passes `test`, in order.
///
/// It suits a test that a processor cannot predict: the results are gathered as bits, so neither
/// a branch nor the address of a store has to wait for one.
#[inline(always)]
pub fn for_each_where<T>(items: &[T], test: impl Fn(&T) -> bool, mut visit: impl FnMut(usize)) {
    for (chunk, items) in items.chunks(64).enumerate() {
        let mut bits = 0_u64;
        for (bit, item) in items.iter().enumerate() {
            bits |= u64::from(test(item)) << bit;
        }
        while bits != 0 {
            visit(64 * chunk + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}

/// The score of each move from one state to another.
#[derive(Clone, Debug)]
pub struct Moves {
    width: usize,
    /// A row for each mark that a source may have. That of an open column is
    /// a third of its leader's, which is a better guess than all of it or none.
    out_of: Array<i16>,
    /// The same by target.
    into: Array<i16>,
    spread: i16,
}

impl Moves {
    /// Asks `score(from, to)` for each pair of `states` states, and holds it within [`MAX_MOVE`].
    pub fn new(states: usize, score: impl Fn(usize, usize) -> i16) -> Self {
        let width = states.next_multiple_of(LANES);
        let (mut out_of, mut into) =
            (vec![0; (2 * width + 1) * width], vec![0; (2 * width + 1) * width]);
        let (mut least, mut most) = (0, 0);
        for (from, to) in (0..states).flat_map(|from| (0..states).map(move |to| (from, to))) {
            let score = score(from, to).clamp(-MAX_MOVE, MAX_MOVE);
            for (row, score) in [(0, score), (width + 1, score / 3)] {
                (out_of[(row + from) * width + to], into[(row + to) * width + from]) =
                    (score, score);
            }
            (least, most) = (score.min(least), score.max(most));
        }
        Self { width, out_of: out_of.into(), into: into.into(), spread: most - least }
    }

    /// The most that one move can gain on another. A beam of twice this loses no best path.
    pub fn spread(&self) -> i16 {
        self.spread
    }

    /// The scores of the moves out of a state, padded with zeros to the columns' width. That
    /// width itself stands for no state, and gives only zeros.
    #[inline]
    pub fn out_of(&self, from: usize) -> &[i16] {
        &self.out_of[from * self.width..][..self.width]
    }

    /// The scores of the moves into a state, padded likewise.
    #[inline]
    pub fn leading_to(&self, to: usize) -> &[i16] {
        &self.into[to * self.width..][..self.width]
    }
}

/// Finds best paths, in storage that it reuses. Call it inside `fearless_simd::dispatch!`.
///
/// All steps take the scores column after column, and the columns' `width`: where that is a
/// constant, the loops over vectors unroll.
#[derive(Clone, Debug, Default)]
pub struct IntegerDecoder {
    /// For each column its state if it is settled, the width if it is a gap, and if it is open
    /// `width + 1` more than its leading state. There are gaps before and after them all.
    marks: Vec<u32>,
    open: Vec<u32>,
    /// The columns that were open before the last step.
    older: Vec<u32>,
    viterbi: Decoder<i16>,
}

impl IntegerDecoder {
    /// Settles each column in which only the best state is within `beam` of the best score, and
    /// gives the other columns.
    ///
    /// No move crosses one of the `gaps`, so that one search serves many sequences. Their places in
    /// the path hold no state.
    ///
    /// # Panics
    ///
    /// A gap is past the last column.
    #[inline(always)]
    pub fn settle<S: Simd>(
        &mut self,
        simd: S,
        scores: &[i16],
        width: usize,
        beam: i16,
        gaps: impl IntoIterator<Item = usize>,
    ) -> &[u32] {
        let columns = scores.len() / width;
        self.marks.resize(columns + 2, 0);
        (self.marks[0], self.marks[columns + 1]) = (width as u32, width as u32);
        let marks = &mut self.marks[1..=columns];
        for (scores, mark) in scores.chunks_exact(width).zip(&mut *marks) {
            *mark = leader(
                width,
                beam,
                #[inline(always)]
                |at| load(simd, scores, at),
            );
        }
        gaps.into_iter().for_each(|gap| marks[gap] = width as u32);
        self.open.clear();
        for_each_where(marks, |&mark| mark > width as u32, |column| self.open.push(column as u32));
        &self.open
    }

    /// Settles more of the open columns, from first to last, now counting the moves from and to
    /// their settled neighbours, and a third of those of an open one's leader. `beam` is given each
    /// column and its number of open neighbours.
    #[inline(always)]
    pub fn narrow<S: Simd>(
        &mut self,
        simd: S,
        scores: &[i16],
        width: usize,
        moves: &Moves,
        beam: impl Fn(usize, usize) -> i16,
    ) -> &[u32] {
        std::mem::swap(&mut self.open, &mut self.older);
        let (marks, older, vectors) = (&mut self.marks[..], &*self.older, width / LANES);
        let [scores, out_of, into] =
            [scores, &moves.out_of, &moves.into].map(|rows| rows.as_chunks::<LANES>().0);
        for column in older.iter().map(|&column| column as usize) {
            let [before, mark, after] = &mut marks[column..column + 3] else { continue };
            let (before, after) = (*before as usize, *after as usize);
            *mark = leader(
                width,
                beam(column, usize::from(before > width) + usize::from(after > width)),
                #[inline(always)]
                |at| {
                    let [own, from, to] = [(scores, column), (out_of, before), (into, after)]
                        .map(|(rows, row)| &rows[row * vectors + at / LANES]);
                    (load(simd, from, 0) + load(simd, to, 0)).saturating_add(load(simd, own, 0))
                },
            );
        }
        self.open.clear();
        let is_open = |&column: &u32| marks[column as usize + 1] > width as u32;
        for_each_where(older, is_open, |index| self.open.push(older[index]));
        &self.open
    }

    /// The best path through the settled states. Ties go to the lower state, from the end backwards.
    ///
    /// # Panics
    ///
    /// There are fewer scores than were settled, or `moves` another width.
    #[inline(always)]
    pub fn finish<S: Simd>(
        &mut self,
        simd: S,
        scores: &[i16],
        width: usize,
        moves: &Moves,
    ) -> &[u32] {
        assert_eq!(width, moves.width);
        let Self { marks, open, viterbi, .. } = self;
        let trellis = Open::new(simd, scores, width, moves, marks, open);
        let path = viterbi.viterbi(&trellis).map_or(&[][..], |path| path.states);
        for (index, &column) in open.iter().enumerate() {
            marks[column as usize + 1] = path.get(index).copied().unwrap_or(0);
        }
        &marks[1..marks.len() - 1]
    }
}

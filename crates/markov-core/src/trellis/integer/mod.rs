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
//!     assert_eq!(decoder.settle(simd, scores.as_flattened(), LANES, 20), [1]);
//!     assert_eq!(decoder.finish(simd, scores.as_flattened(), LANES, &moves), [1, 1]);
//! });
//! ```

mod kernel;
#[cfg(test)]
mod tests;

use fearless_simd::prelude::*;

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
    /// A row for each source, then rows of zeros for an open column and for a gap.
    out_of: Array<i16>,
    /// The same by target.
    into: Array<i16>,
    spread: i16,
}

impl Moves {
    /// Asks `score(from, to)` for each pair of `states` states, and holds it within [`MAX_MOVE`].
    pub fn new(states: usize, score: impl Fn(usize, usize) -> i16) -> Self {
        let width = states.next_multiple_of(LANES);
        let (mut out_of, mut into) = (vec![0; (width + 2) * width], vec![0; (width + 2) * width]);
        let (mut least, mut most) = (0, 0);
        for (from, to) in (0..states).flat_map(|from| (0..states).map(move |to| (from, to))) {
            let score = score(from, to).clamp(-MAX_MOVE, MAX_MOVE);
            (out_of[from * width + to], into[to * width + from]) = (score, score);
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
    /// Each column's state, the width if it is open, or one more if it is a gap. There are gaps
    /// before and after them all.
    states: Vec<u32>,
    open: Vec<u32>,
    /// The columns that were open before the last step.
    older: Vec<u32>,
    viterbi: Decoder<i16>,
}

impl IntegerDecoder {
    /// Settles each column in which only the best state is within `beam` of the best score, and
    /// gives the other columns.
    #[inline(always)]
    pub fn settle<S: Simd>(&mut self, simd: S, scores: &[i16], width: usize, beam: i16) -> &[u32] {
        let columns = scores.len() / width;
        self.states.resize(columns + 2, 0);
        (self.states[0], self.states[columns + 1]) = (width as u32 + 1, width as u32 + 1);
        let states = &mut self.states[1..=columns];
        for (scores, state) in scores.chunks_exact(width).zip(&mut *states) {
            *state = leader(
                width,
                beam,
                #[inline(always)]
                |at| load(simd, scores, at),
            );
        }
        self.open.clear();
        for_each_where(
            states,
            |&state| state == width as u32,
            |column| self.open.push(column as u32),
        );
        &self.open
    }

    /// Makes a gap of a settled column: no move crosses it, so that one search serves many
    /// sequences. Its place in the path holds no state.
    ///
    /// # Panics
    ///
    /// There is no such column.
    #[inline(always)]
    pub fn cut(&mut self, column: usize) {
        self.states[column + 1] = self.states[0];
    }

    /// Settles more of the open columns, from first to last, now counting the moves from and to
    /// their settled neighbours. `beams` are for a column with no, one and two open neighbours.
    #[inline(always)]
    pub fn narrow<S: Simd>(
        &mut self,
        simd: S,
        scores: &[i16],
        width: usize,
        moves: &Moves,
        beams: [i16; 3],
    ) -> &[u32] {
        std::mem::swap(&mut self.open, &mut self.older);
        let (states, older, out_of, into) =
            (&mut self.states[..], &*self.older, &*moves.out_of, &*moves.into);
        for column in older.iter().map(|&column| column as usize) {
            let [before, after] = [states[column] as usize, states[column + 2] as usize];
            let doubts = usize::from(before == width) + usize::from(after == width);
            let rows = [
                &scores[column * width..][..width],
                &out_of[before * width..][..width],
                &into[after * width..][..width],
            ];
            states[column + 1] = leader(
                width,
                beams[doubts],
                #[inline(always)]
                |at| {
                    (load(simd, rows[1], at) + load(simd, rows[2], at))
                        .saturating_add(load(simd, rows[0], at))
                },
            );
        }
        self.open.clear();
        let is_open = |&column: &u32| states[column as usize + 1] == width as u32;
        for_each_where(older, is_open, |index| self.open.push(older[index]));
        &self.open
    }

    /// The best path through the settled states. Ties go to the lower
    /// state, from the end backwards.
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
        let Self { states, open, viterbi, .. } = self;
        let trellis = Open::new(simd, scores, width, moves, states, open);
        let path = viterbi.viterbi(&trellis).map_or(&[][..], |path| path.states);
        for (index, &column) in open.iter().enumerate() {
            states[column as usize + 1] = path.get(index).copied().unwrap_or(0);
        }
        &states[1..states.len() - 1]
    }
}

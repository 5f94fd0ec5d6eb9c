//! Best paths over small integer scores, for chains in which most columns have a clear leader.
//!
//! Every column has the same states, each with a score, and one matrix scores the moves between
//! them. An [`IntegerDecoder`] first settles each column whose best state leads by more than a
//! beam, which needs nothing of its neighbours, and then runs Viterbi over the open columns alone.
//! In between, the caller may refine the scores of those. Results are the same on every processor.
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

use fearless_simd::Simd;

use self::kernel::{Open, at_least, peak};
use super::Decoder;
use crate::model_file::Array;

/// A column's width is a multiple of this. Pad it with states whose scores are too low to win.
pub const LANES: usize = 32;

/// The largest size of a move's score. With states' scores up to ±20,000, no sum overflows,
/// however many columns there are.
pub const MAX_MOVE: i16 = 1 << 10;

/// The score of each move from one state to another.
#[derive(Clone, Debug)]
pub struct Moves {
    width: usize,
    /// A row for each source, then a row of zeros for no source.
    out_of: Array<i16>,
    /// The same by target.
    into: Array<i16>,
    /// The most that one move can gain on another into the same state.
    spread: i16,
}

impl Moves {
    /// Asks `score(from, to)` for each pair of `states` states, and holds it within [`MAX_MOVE`].
    pub fn new(states: usize, score: impl Fn(usize, usize) -> i16) -> Self {
        let width = states.next_multiple_of(LANES);
        let (mut out_of, mut into) = (vec![0; (width + 1) * width], vec![0; (width + 1) * width]);
        let mut spread = 0;
        for to in 0..states {
            let (mut least, mut most) = (0, 0);
            for from in 0..states {
                let score = score(from, to).clamp(-MAX_MOVE, MAX_MOVE);
                (out_of[from * width + to], into[to * width + from]) = (score, score);
                (least, most) = (score.min(least), score.max(most));
            }
            spread = spread.max(most - least);
        }
        Self { width, out_of: out_of.into(), into: into.into(), spread }
    }

    /// The scores of the moves out of a state, padded with zeros to the columns' width.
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
/// Both steps take the scores column after column, and the columns' `width`: where that is a
/// constant, the loops over vectors unroll.
#[derive(Clone, Debug, Default)]
pub struct IntegerDecoder {
    /// Each column's state, or the width if it is open, with one such before and after them all.
    states: Vec<u32>,
    open: Vec<u32>,
    viterbi: Decoder<i16>,
}

impl IntegerDecoder {
    /// Settles each column in which only the best state is within `beam` of the best score, and
    /// gives the other columns. Under a beam of `i16::MAX` none is settled.
    #[inline(always)]
    pub fn settle<S: Simd>(&mut self, simd: S, scores: &[i16], width: usize, beam: i16) -> &[u32] {
        let columns = scores.len() / width;
        self.states.resize(columns + 2, 0);
        (self.states[0], self.states[columns + 1]) = (width as u32, width as u32);
        self.open.resize(columns, 0);
        let (mut open, states) = (0, &mut self.states[1..]);
        for (column, (scores, state)) in scores.chunks_exact(width).zip(states).enumerate() {
            let floor = peak(simd, scores).saturating_sub(beam);
            let (mut rivals, mut leader) = (0, 0);
            for (block, scores) in scores.chunks_exact(LANES).enumerate() {
                let bits = at_least(simd, scores, floor);
                rivals += bits.count_ones();
                leader += bits.count_ones() * ((block * LANES) as u32 + bits.trailing_zeros());
            }
            // No branch, since a processor cannot guess which columns are open.
            let is_open = (rivals > 1) | (beam == i16::MAX);
            *state = std::hint::select_unpredictable(is_open, width as u32, leader);
            self.open[open] = column as u32;
            open += usize::from(is_open);
        }
        self.open.truncate(open);
        &self.open
    }

    /// The columns that [`settle`](Self::settle) left open.
    #[inline(always)]
    pub fn open(&self) -> &[u32] {
        &self.open
    }

    /// The best path through the states that [`settle`](Self::settle) chose. Ties go to the lower
    /// state, from the end backwards.
    ///
    /// # Panics
    ///
    /// The scores have another shape than those that were settled, or `moves` another width.
    #[inline(always)]
    pub fn finish<S: Simd>(
        &mut self,
        simd: S,
        scores: &[i16],
        width: usize,
        moves: &Moves,
    ) -> &[u32] {
        assert_eq!(width, moves.width);
        let Self { states, open, viterbi } = self;
        let trellis = Open::new(simd, scores, width, moves, states, open);
        let path = viterbi.viterbi(&trellis).map_or(&[][..], |path| path.states);
        for (index, &column) in open.iter().enumerate() {
            states[column as usize + 1] = path.get(index).copied().unwrap_or(0);
        }
        &states[1..states.len() - 1]
    }
}

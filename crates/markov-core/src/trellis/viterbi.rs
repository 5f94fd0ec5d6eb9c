//! The best path.

use std::marker::PhantomData;

use super::buffer::Buffer;
use super::k_best::Ranking;
use super::score::first_best;
use super::{DeadEnd, Score, Trellis};

/// A path through a trellis, borrowed from the [`Decoder`] that found it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Path<'a> {
    /// The state taken in each column.
    pub states: &'a [u32],
    /// The sum of the arcs' scores.
    pub score: f64,
}

/// Finds best paths, in storage that it reuses. Ties go to the lower state, from the end backwards.
#[derive(Clone, Debug)]
pub struct Decoder<S> {
    /// The best score of each state, column after column.
    pub(super) best: Buffer,
    /// The paths found, end to end.
    pub(super) states: Vec<u32>,
    pub(super) ranking: Ranking,
    score: PhantomData<S>,
}

impl<S: Score> Default for Decoder<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Score> Decoder<S> {
    /// A decoder with no storage yet.
    pub fn new() -> Self {
        let (best, states, ranking) = Default::default();
        Self { best, states, ranking, score: PhantomData }
    }

    /// The path with the highest score. A trellis of no columns has one path, of score 0.
    ///
    /// # Errors
    ///
    /// No path is possible.
    #[inline(always)]
    pub fn viterbi<T: Trellis<Score = S>>(&mut self, trellis: &T) -> Result<Path<'_>, DeadEnd> {
        let (columns, cells) = (trellis.columns(), cells(trellis));
        let table = self.best.first::<S>(cells);
        let (mut previous, mut rest, mut offset) = (&[S::ZERO][..], &mut *table, 0.0);
        for column in 0..columns {
            let next;
            (next, rest) = rest.split_at_mut(trellis.width(column));
            offset += trellis.best_step(column, previous, next);
            previous = next;
        }
        let last = first_best(previous);
        let Some(&score) = previous.get(last).filter(|&&score| score > S::IMPOSSIBLE) else {
            return Err(self.dead_end(trellis));
        };
        self.states.resize(columns, 0);
        trace_back(trellis, table, last, &[], &mut self.states);
        Ok(Path { states: &self.states, score: offset + score.to_f64() })
    }

    /// Each column's best scores as the last search of `trellis` left them, less the offsets that
    /// its steps took off.
    pub fn best_scores(&self, trellis: &impl Trellis<Score = S>) -> impl Iterator<Item = &[S]> {
        let mut rest = self.best.all::<S>();
        (0..trellis.columns()).map_while(move |column| rest.split_off(..trellis.width(column)))
    }

    #[cold]
    fn dead_end(&self, trellis: &impl Trellis<Score = S>) -> DeadEnd {
        let alive = |scores: &&[S]| scores.iter().any(|&score| score > S::IMPOSSIBLE);
        DeadEnd { column: self.best_scores(trellis).take_while(alive).count() }
    }
}

/// The number of states in all columns.
#[inline(always)]
pub(super) fn cells(trellis: &impl Trellis) -> usize {
    (0..trellis.columns()).map(|column| trellis.width(column)).sum()
}

/// Fills `states` with the best path to `state`, in the column at which `table` ends. Finding one
/// source for each column again is cheaper than storing one for every state. From where it meets
/// `known`, a path that was traced earlier, it follows that.
#[inline(always)]
pub(super) fn trace_back<T: Trellis>(
    trellis: &T,
    table: &[T::Score],
    mut state: usize,
    known: &[u32],
    states: &mut [u32],
) {
    let Some(last) = states.len().checked_sub(1) else { return };
    let mut rest = &table[..table.len() - trellis.width(last)];
    for column in (1..states.len()).rev() {
        if known.get(column) == Some(&(state as u32)) {
            return states[..=column].copy_from_slice(&known[..=column]);
        }
        states[column] = state as u32;
        let previous;
        (rest, previous) = rest.split_at(rest.len() - trellis.width(column - 1));
        state = trellis.best_source(column, previous, state);
    }
    states[0] = state as u32;
}

//! Answers, which borrow from a worker or own their numbers.

use std::borrow::Cow;

use nalgebra::DMatrix;

use crate::{LogProb, StateId};

/// The likeliest path.
#[derive(Clone, Debug, PartialEq)]
pub struct BestPath<'a> {
    /// The states passed through.
    pub states: Cow<'a, [StateId]>,
    /// P(O, X).
    pub log_prob: LogProb,
}

impl BestPath<'_> {
    /// A copy that outlives the worker.
    pub fn into_owned(self) -> BestPath<'static> {
        BestPath { states: self.states.into_owned().into(), ..self }
    }
}

/// One of the likeliest paths.
#[derive(Clone, Debug, PartialEq)]
pub struct RankedPath<'a> {
    /// The states passed through.
    pub states: Cow<'a, [StateId]>,
    /// P(O, X).
    pub log_prob: LogProb,
    /// P(X given O and any pins).
    pub posterior: f64,
}

impl RankedPath<'_> {
    /// A copy that outlives the worker.
    pub fn into_owned(self) -> RankedPath<'static> {
        RankedPath { states: self.states.into_owned().into(), ..self }
    }
}

/// The probability of each state at each position of a path, given the whole sequence.
#[derive(Clone, Debug, PartialEq)]
pub struct StatePosteriors<'a> {
    /// P(O).
    pub log_prob: LogProb,
    pub(super) table: Cow<'a, [f64]>,
    /// How far apart the rows start.
    pub(super) stride: usize,
    pub(super) states: usize,
}

impl StatePosteriors<'_> {
    /// A row for each position, with an entry for each state.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + DoubleEndedIterator {
        self.table.chunks(self.stride).map(|row| &row[..self.states])
    }

    /// The row of one position, which must exist.
    pub fn at(&self, position: usize) -> &[f64] {
        &self.table[position * self.stride..][..self.states]
    }

    /// The same rows as a matrix.
    pub fn to_matrix(&self) -> DMatrix<f64> {
        DMatrix::from_row_iterator(self.rows().len(), self.states, self.rows().flatten().copied())
    }

    /// A copy that outlives the worker.
    pub fn into_owned(self) -> StatePosteriors<'static> {
        let mut table = Vec::with_capacity(self.rows().len() * self.states);
        self.rows().for_each(|row| table.extend_from_slice(row));
        StatePosteriors { table: table.into(), stride: self.states, ..self }
    }
}

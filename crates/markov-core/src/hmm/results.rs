//! Answers, which borrow from a worker or own their numbers.

use std::borrow::Cow;
use std::ops::Deref;

use nalgebra::DMatrix;

use crate::trellis::Buffer;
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
#[derive(Clone)]
pub struct StatePosteriors<'a> {
    /// P(O).
    pub log_prob: LogProb,
    pub(super) table: Table<'a>,
    /// How far apart the rows start.
    pub(super) stride: usize,
    pub(super) states: usize,
}

#[derive(Clone)]
pub(super) enum Table<'a> {
    Lent(&'a [f64]),
    /// This many numbers.
    Kept(Buffer, usize),
}

impl Deref for Table<'_> {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        match self {
            Self::Lent(numbers) => numbers,
            Self::Kept(buffer, len) => &buffer.all()[..*len],
        }
    }
}

impl PartialEq for StatePosteriors<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.log_prob == other.log_prob && self.rows().eq(other.rows())
    }
}

impl std::fmt::Debug for StatePosteriors<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let rows: Vec<_> = self.rows().collect();
        formatter
            .debug_struct("StatePosteriors")
            .field("log_prob", &self.log_prob)
            .field("rows", &rows)
            .finish()
    }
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
        let (mut buffer, len) = (Buffer::default(), self.rows().len() * self.states);
        let copies = buffer.first(len).chunks_exact_mut(self.states);
        copies.zip(self.rows()).for_each(|(copy, row)| copy.copy_from_slice(row));
        StatePosteriors { table: Table::Kept(buffer, len), stride: self.states, ..self }
    }
}

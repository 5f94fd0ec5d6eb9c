//! Why numbers make no model.

use markov_core::handwritten::Row;
use markov_core::{DistributionError, Normalization, normalize_by};

/// Why a model cannot be built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A row is no distribution.
    #[error("{row} {cause}")]
    Row {
        /// The row, in words.
        row: String,
        /// What is wrong with it.
        cause: DistributionError,
    },
    /// A part has the wrong size.
    #[error("expected {expected} {what}, found {found}")]
    Size {
        /// What was counted.
        what: &'static str,
        /// The number needed.
        expected: usize,
        /// The number given.
        found: usize,
    },
    /// A part is wrong in another way.
    #[error("{part} {cause}")]
    Invalid {
        /// The part, in words.
        part: String,
        /// What is wrong with it.
        cause: &'static str,
    },
}

impl ModelError {
    pub(crate) fn size(what: &'static str, expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Size { what, expected, found }) }
    }

    /// An [`Invalid`](Self::Invalid) error, whose message is `part` and then `cause`.
    pub fn invalid(part: impl ToString, cause: &'static str) -> Self {
        Self::Invalid { part: part.to_string(), cause }
    }
}

/// Sorts a row over the ids below `outcomes`, and checks that it is a distribution.
pub(crate) fn checked_row<Id: Copy + Ord + Into<u32>>(
    mut row: Row<Id>,
    outcomes: usize,
    name: impl Fn() -> String,
) -> Result<Row<Id>, ModelError> {
    if !row.is_sorted_by(|a, b| a.0 < b.0) {
        row.sort_by_key(|&(id, _)| id);
        if row.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(ModelError::invalid(name(), "has an entry twice"));
        }
    }
    if row.last().is_some_and(|&(id, _)| id.into() as usize >= outcomes) {
        return Err(ModelError::invalid(name(), "has an entry outside the alphabet"));
    }
    normalize_by(&mut row, |(_, prob)| prob, Normalization::Probabilities)
        .map_err(|cause| ModelError::Row { row: name(), cause })?;
    Ok(row)
}

/// The entries of a dense row that are not 0.
pub(crate) fn sparse_row<'a, Id: From<u32>>(probs: impl IntoIterator<Item = &'a f64>) -> Row<Id> {
    let entries = (0..).zip(probs).filter(|&(_, &prob)| prob != 0.0);
    entries.map(|(id, &prob)| (Id::from(id), prob)).collect()
}

/// The free parameters of a row: its possible outcomes, less one for their sum.
pub(crate) fn freedom(probs: impl IntoIterator<Item = f64>) -> usize {
    probs.into_iter().filter(|&prob| prob > 0.0).count().saturating_sub(1)
}

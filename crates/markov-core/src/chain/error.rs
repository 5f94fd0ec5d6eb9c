//! What can go wrong with a chain or a graph.

use crate::{AlphabetError, DistributionError};

/// Why a chain could not be built, or a question about it could not be answered.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ChainError {
    /// There is nothing to build a chain from.
    #[error("there are no states")]
    Empty,
    /// A name is none of the states.
    #[error("there is no state named {0:?}")]
    UnknownState(String),
    /// Two states have one name.
    #[error(transparent)]
    Duplicate(#[from] AlphabetError),
    /// The matrix has the wrong shape.
    #[error("the matrix is not square: it has {rows} rows and {columns} columns")]
    NotSquare {
        /// The number of rows.
        rows: usize,
        /// The number of columns.
        columns: usize,
    },
    /// A list does not have one entry for each state.
    #[error("there are {states} states, but {found} {what}")]
    Length {
        /// The number of states.
        states: usize,
        /// The length of the list.
        found: usize,
        /// What the list holds.
        what: &'static str,
    },
    /// The matrix is the transpose of a transition matrix.
    #[error(
        "the columns sum to 1 where the rows should; transpose the matrix, so that each row \
         holds the probabilities of leaving one state"
    )]
    Transposed,
    /// A state's transitions are no distribution.
    #[error("the row of {state:?} {cause}")]
    Row {
        /// The state's name.
        state: String,
        /// What is wrong with its row.
        cause: DistributionError,
    },
    /// A setting is out of its range.
    #[error("{name} must be {range}, not {value}")]
    Setting {
        /// What was set.
        name: &'static str,
        /// The values that it may have.
        range: &'static str,
        /// The value that it has.
        value: f64,
    },
    /// A result would be too large.
    #[error("that needs {needed} {what}, over the limit of {limit}")]
    TooLarge {
        /// What is counted.
        what: &'static str,
        /// How many the result needs.
        needed: usize,
        /// How many it may have.
        limit: usize,
    },
    /// An iteration ended before it could vouch for its answer.
    #[error("no convergence: after {iterations} iterations the error may still be {error:.1e}")]
    NotConverged {
        /// The number of iterations made.
        iterations: usize,
        /// How far off the answer could be.
        error: f64,
    },
    /// The answer rests on a number that an `f64` cannot hold.
    #[error("some states are left so rarely (under 1e-308 a step) that the answer is out of range")]
    OutOfRange,
}

impl ChainError {
    pub(super) fn check_setting(
        valid: bool,
        name: &'static str,
        range: &'static str,
        value: f64,
    ) -> Result<(), Self> {
        if valid { Ok(()) } else { Err(Self::Setting { name, range, value }) }
    }

    pub(super) fn check_weight(name: &'static str, value: f64) -> Result<(), Self> {
        Self::check_setting((0.0..f64::INFINITY).contains(&value), name, "0 or more", value)
    }

    pub(super) fn check_length(
        states: usize,
        found: usize,
        what: &'static str,
    ) -> Result<(), Self> {
        if found == states { Ok(()) } else { Err(Self::Length { states, found, what }) }
    }

    pub(super) fn check_size(needed: usize, limit: usize, what: &'static str) -> Result<(), Self> {
        if needed <= limit { Ok(()) } else { Err(Self::TooLarge { what, needed, limit }) }
    }
}

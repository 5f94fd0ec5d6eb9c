//! Why a sequence has no answer.

/// Why a model has no answer for a sequence. Fields count from 0, and messages from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum HmmError {
    /// The sequence has probability 0.
    #[error("the sequence is impossible: no path survives position {}", position + 1)]
    Impossible {
        /// The first observation that no path explains.
        position: usize,
    },
    /// An observation is none that the model could take.
    #[error("the observation at position {} {cause}", position + 1)]
    Observation {
        /// Which observation.
        position: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// A path or a list of pins is of the wrong length.
    #[error("the sequence passes through {expected} states, but {found} are given")]
    PathLength {
        /// The number of states that the sequence passes through.
        expected: usize,
        /// The number given.
        found: usize,
    },
    /// A path or a pin has a state that the model lacks.
    #[error("the model has no state numbered {}", .0.0)]
    State(crate::StateId),
    /// The answer would take too much memory.
    #[error("{what} is over the limit of {limit}")]
    TooLarge {
        /// What is limited.
        what: &'static str,
        /// The limit.
        limit: usize,
    },
    /// An option of estimation is negative or not finite.
    #[error("the {0} must be a finite number that is not negative")]
    Option(&'static str),
    /// There is nothing to estimate from.
    #[error("there are no observations to fit")]
    NoData,
    /// One of several sequences has an error.
    #[error("sequence {}: {cause}", index + 1)]
    InSequence {
        /// Which sequence.
        index: usize,
        /// Its error.
        cause: Box<HmmError>,
    },
}

impl HmmError {
    pub(super) fn in_sequence(self, index: usize) -> Self {
        Self::InSequence { index, cause: Box::new(self) }
    }

    pub(super) fn limit(what: &'static str, size: usize, limit: usize) -> Result<(), Self> {
        if size <= limit { Ok(()) } else { Err(Self::TooLarge { what, limit }) }
    }
}

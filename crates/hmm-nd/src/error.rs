//! Why some arcs make no model.

use markov_core::{DistributionError, StateId};

/// Why some arcs make no model, or no deterministic one.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The start probabilities are no distribution.
    #[error("the start row {0}")]
    Start(DistributionError),
    /// The arcs that leave a state are no distribution.
    #[error("the row of arcs from {name:?} {cause}")]
    Row {
        /// The state.
        state: StateId,
        /// Its name.
        name: String,
        /// What is wrong.
        cause: DistributionError,
    },
    /// A start state has no arcs, so no string could start there.
    #[error("no arc leaves the start state {0:?}")]
    IdleStart(String),
    /// An id or a matrix does not fit the alphabets.
    #[error("{0} does not fit the numbers of states and symbols")]
    Shape(&'static str),
    /// More than one state may start.
    #[error("the model is not deterministic: it may start in {0:?} or in {1:?}")]
    SeveralStarts(String, String),
    /// More than one arc leaves a state with one symbol.
    #[error("the model is not deterministic: {state:?} has several arcs for {symbol:?}")]
    SeveralArcs {
        /// The state's name.
        state: String,
        /// The symbol's name.
        symbol: String,
    },
}

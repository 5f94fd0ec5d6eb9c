//! What can go wrong.

use std::io;
use std::ops::RangeInclusive;

use markov_core::io::FileError;

use crate::MAX_ORDER;

/// Why text could not be counted or scored, or a model built.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The order is out of range.
    #[error("the order must be from 1 to {MAX_ORDER}, not {0}")]
    Order(usize),
    /// No smoothing has this name.
    #[error("no smoothing is called {0:?}")]
    UnknownSmoothing(String),
    /// The constant of a smoothing is out of range.
    #[error("the k of {smoothing} must be from {:e} to {:e}, not {k}", .range.start(), .range.end())]
    K {
        /// The smoothing's name.
        smoothing: &'static str,
        /// What k may be.
        range: RangeInclusive<f64>,
        /// What it is.
        k: f64,
    },
    /// The pruning thresholds do not suit the order.
    #[error("give at most one pruning threshold for each order, and none below the one before")]
    Pruning,
    /// `<s>` or `</s>` stands where it cannot.
    #[error("{0} stands inside the text; <s> may only come first and </s> last")]
    Marker(&'static str),
    /// A closed vocabulary lacks a word.
    #[error("the word {0:?} is not in the closed vocabulary")]
    UnknownWord(String),
    /// A model could not tell two words apart; see [`Vocabulary::id`](crate::Vocabulary::id).
    #[error("the words {:?} and {:?} have the same hash; respell one of them", .0[0], .0[1])]
    SameHash([String; 2]),
    /// A [`WordId`](crate::WordId) came from another vocabulary.
    #[error("the vocabulary has no word numbered {0}")]
    WordId(u32),
    /// There was no sentence or n-gram.
    #[error("there is no text to learn from")]
    Empty,
    /// Ready counts stop short of the order.
    #[error("the counts reach only order {found}, but the order asked for is {wanted}")]
    ShortCounts {
        /// The longest n-gram's length.
        found: usize,
        /// The model's order.
        wanted: usize,
    },
    /// Ready counts for a model over letters hold a word.
    #[error("the model is to be of letters, but the counts hold the word {0:?}")]
    NotLetter(String),
    /// Ready counts of several orders leave out the end of an n-gram.
    #[error(
        "the counts hold a {0}-gram but not the n-gram that remains without its first word; \
         give the counts of all orders, or of the highest alone"
    )]
    MissingSuffix(usize),
    /// Something is more numerous than a model can hold.
    #[error("there are more {what} than the limit of {limit}")]
    Limit {
        /// What there is too much of.
        what: &'static str,
        /// The most that there may be.
        limit: u64,
    },
    /// A model file has a right checksum and wrong entries.
    #[error("its entries are out of order or out of range")]
    Unsound,
    /// A classifier was given fewer than two labels.
    #[error("a classifier needs at least two labels, but there are {0}")]
    Labels(usize),
    /// A context's probabilities are no distribution.
    #[error(
        "the probabilities after {history:?} sum to {sum:.5}, not 1, so no HMM equals the model"
    )]
    Unnormalized {
        /// The context's words.
        history: String,
        /// The sum.
        sum: f64,
    },
    /// A chain of this order has no state.
    #[cfg(feature = "chain")]
    #[error("no sequence is as long as the order, {0}")]
    ShortSequences(usize),
    /// A chain of this order has too many steps to smooth.
    #[cfg(feature = "chain")]
    #[error(
        "a pseudo-count goes to every step that could be taken, and at order {0} those are over \
         the limit of {limit}; leave it out, or lower the order",
        limit = crate::chain::MAX_ARCS
    )]
    ManySteps(usize),
    /// The counts make no chain.
    #[cfg(feature = "chain")]
    #[error(transparent)]
    Chain(#[from] markov_core::chain::ChainError),
    /// A file is at fault.
    #[error(transparent)]
    File(#[from] FileError),
    /// Output or a temporary file failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Passes `amount` if it is within `limit`.
#[inline]
pub(crate) fn within(amount: u64, limit: u64, what: &'static str) -> Result<u64> {
    if amount <= limit { Ok(amount) } else { Err(Error::Limit { what, limit }) }
}

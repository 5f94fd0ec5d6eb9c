//! Why a conversion or comparison was refused.

/// Why a conversion or comparison was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConvertError {
    /// The result would be over its budget.
    #[error("{what} would hold more than the limit of {limit} numbers")]
    TooLarge {
        /// What would be too large.
        what: &'static str,
        /// The limit.
        limit: usize,
    },
    /// A sequence cannot be counted.
    #[error("sequence {} has a symbol or a state that is not known", .index + 1)]
    Unlabelled {
        /// Its place in the data, from 0.
        index: usize,
    },
    /// Estimation failed.
    #[error(transparent)]
    Fit(#[from] markov_core::hmm::HmmError),
    /// The model has no counterpart with arcs.
    #[error(transparent)]
    Arcs(#[from] hmm_nd::ModelError),
    /// The model has no counterpart with separate emissions.
    #[error(transparent)]
    Tables(#[from] hmm_se::ModelError),
}

impl ConvertError {
    pub(crate) fn limit(what: &'static str, size: usize, limit: usize) -> Result<(), Self> {
        if size <= limit { Ok(()) } else { Err(Self::TooLarge { what, limit }) }
    }

    pub(crate) fn budget(size: usize, budget: usize) -> Result<(), Self> {
        Self::limit("the converted model", size, budget)
    }
}

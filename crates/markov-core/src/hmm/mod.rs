//! What every form of hidden Markov model can do, written once.
//!
//! | a form implements | and gains |
//! |---|---|
//! | [`Hmm`] | scores, best paths, posteriors and filtering, with pins and gaps |
//! | [`Discrete`] | next-symbol prediction and the likeliest strings |
//! | [`Generative`] | sampling |
//! | [`Trainable`] | estimation from labelled, partly labelled or unlabelled sequences |
//!
//! The calls on a model allocate. For many sequences keep a [`Worker`] for each thread.

mod arc_matrices;
mod batches;
mod error;
mod filter;
mod fit;
mod job;
mod likeliest;
mod model;
mod options;
mod pinned;
mod results;
mod sample;
mod sequence;
mod worker;

#[doc(hidden)]
pub use arc_matrices::{ArcMatrices, Uses};
pub use error::HmmError;
pub use filter::Filter;
pub use fit::{Fit, Trainable};
pub use job::{Job, Outcome};
pub use likeliest::{Discrete, LikelyString};
pub use model::{Emitter, Hmm};
pub use options::{FitOptions, Frozen};
pub use results::{BestPath, RankedPath, StatePosteriors};
pub use sample::{Generative, Sample};
pub use sequence::{Observation, Sequence, check_symbols};
pub use worker::Worker;

/// The symbol that ends a sequence: sampling and enumeration stop after it.
pub const END: &str = "</s>";

/// The most positions times states for which paths or posteriors are found, which take 8 bytes
/// each. Scoring and filtering have no limit.
pub const MAX_CELLS: usize = 1 << 28;

/// The most paths or strings that one call ranks.
pub const MAX_RANKED: usize = 1_000_000;

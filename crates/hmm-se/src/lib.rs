#![doc = include_str!("../README.md")]

mod builder;
mod emissions;
mod error;
mod files;
mod likelihoods;
mod model;
mod state_batch;
mod state_trellis;
mod steps;
mod training;
mod transition_matrices;
mod transition_trellis;
mod transitions;

pub use builder::Builder;
pub use emissions::*;
pub use error::ModelError;
pub use fearless_simd::Level;
pub use files::StoredEmissions;
#[doc(hidden)]
pub use likelihoods::Scratch;
pub use markov_core::handwritten::{Row, Stored, Symbols, Syntax};
pub use markov_core::hmm::{
    BestPath, Discrete, Filter, Fit, FitOptions, Frozen, Generative, Hmm, HmmError, LikelyString,
    Observation, RankedPath, Sample, Sequence, StatePosteriors, Trainable, Worker,
};
pub use markov_core::{self, Alphabet, Generator, LogProb, StateId, SymbolId, generator};
pub use model::{CategoricalHmm, GaussianHmm, SeparateHmm, StateHmm, TransitionHmm};
pub use nalgebra::{DMatrix, DVector};
pub use rand;
pub use transitions::Transitions;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/hmms.md")]
struct Manual;

/// Everything that a model's methods need in scope.
pub mod prelude {
    pub use crate::{Discrete, Generative, Hmm, Stored, Trainable};
}

#![doc = include_str!("../README.md")]

mod deterministic;
mod error;
mod file;
mod inference;
mod model;
mod openfst;
mod training;

pub use deterministic::Deterministic;
pub use error::ModelError;
pub use markov_core::handwritten::{Stored, Symbols, Syntax};
pub use markov_core::hmm::{
    Discrete, FitOptions, Frozen, Generative, Hmm, HmmError, Observation, Sequence, Trainable,
};
pub use markov_core::{self, Alphabet, LogProb, Normalization, StateId, SymbolId, generator};
pub use model::{Arc, Nondeterministic, Transition};
pub use nalgebra;

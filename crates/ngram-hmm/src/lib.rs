#![doc = include_str!("../README.md")]

mod arpa;
#[cfg(feature = "chain")]
mod chain;
mod classify;
mod count;
mod error;
mod estimate;
mod expansion;
mod model;
mod options;
mod search;
mod smoothing;
mod spill;
mod text;
mod vocabulary;
mod weight;

#[cfg(feature = "chain")]
pub use chain::ChainCounter;
pub use classify::{Classifier, Examples, Prediction, Predictor, Report};
pub use count::{Counter, Counts};
pub use error::Error;
pub use estimate::Estimate;
pub use expansion::{Expansion, Histories, Lattice, Step};
pub use hmm_nd;
pub use markov_core::io::{Block, FileError, Input};
pub use markov_core::{self, LabelScore, LogProb, StateId, generator};
pub use model::{Context, Model, Perplexity, Sampler, Scorer, Sentence};
pub use options::{MAX_ORDER, Options};
pub use smoothing::Smoothing;
pub use text::Unit;
pub use vocabulary::{Vocabulary, WordId};

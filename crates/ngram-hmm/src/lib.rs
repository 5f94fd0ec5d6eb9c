#![doc = include_str!("../README.md")]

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

pub use count::{Counter, Counts};
pub use error::Error;
pub use estimate::Estimate;
pub use expansion::{Expansion, Histories, Step};
pub use markov_core::io::{FileError, Input};
pub use markov_core::{LogProb, StateId, generator};
pub use model::{Context, Model};
pub use options::{MAX_ORDER, Options};
pub use smoothing::Smoothing;
pub use text::Unit;
pub use vocabulary::{Vocabulary, WordId};

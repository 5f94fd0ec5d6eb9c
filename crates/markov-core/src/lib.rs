#![doc = include_str!("../README.md")]

mod alphabet;
#[cfg(feature = "chain")]
pub mod chain;
mod distribution;
pub mod handwritten;
pub mod hmm;
#[doc(hidden)]
pub mod huge_pages;
mod ids;
pub mod io;
mod label_score;
#[doc(hidden)]
pub mod lists;
mod log_prob;
pub mod model_file;
mod random;
pub mod trellis;

#[doc(hidden)]
pub use alphabet::short_key;
pub use alphabet::{Alphabet, AlphabetError};
pub use distribution::{Distribution, DistributionError, Normalization, normalize, normalize_by};
pub use ids::{StateId, SymbolId};
pub use label_score::LabelScore;
pub use log_prob::LogProb;
pub use random::{Generator, generator};

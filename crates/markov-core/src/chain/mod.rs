//! Visible Markov chains: building, fitting and analysing them, and PageRank.
//!
//! ```
//! use markov_core::chain::{Counts, Stationary};
//!
//! let mut counts = Counts::default();
//! counts.add("sun sun rain sun sun sun rain rain sun".split(' '));
//! let chain = counts.fit(0.0)?;
//! let [Stationary { probs }] = &chain.stationary()?[..] else { unreachable!() };
//! let (state, prob) = probs[0];
//! assert_eq!(chain.states().name(state), "sun");
//! assert!((prob - 5.0 / 8.0).abs() < 1e-15);
//! # Ok::<(), markov_core::chain::ChainError>(())
//! ```
//!
//! A [`Chain`] is saved and loaded through [`Stored`](crate::handwritten::Stored), and read from
//! a matrix or an edge list by [`Chain::read`].

mod analysis;
mod bands;
mod classes;
mod error;
mod fit;
mod likeliest;
mod links;
mod model;
mod rank;
mod read;
mod rows;
mod solve;
mod stored;
mod walk;

pub use analysis::{Class, Classes, Stationary};
pub use error::ChainError;
pub use fit::{Counts, Estimate};
pub use likeliest::Sequence;
pub use links::Links;
pub use model::Chain;
pub use nalgebra::DMatrix;
pub use rank::{Graph, RankOptions, Ranking};
pub use read::{Fasta, Layout, ReadOptions, Record};
pub use walk::Sampler;

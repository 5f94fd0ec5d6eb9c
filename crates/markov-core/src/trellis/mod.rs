//! Forward, backward, posteriors, Viterbi and k-best, written once for every model.
//!
//! A model shows one sequence to these algorithms as a [`Trellis`]: columns of states, and scored
//! arcs between neighbouring columns. A [`Decoder`] finds its best paths and a [`Summer`] sums
//! over all of them. Both keep their storage between calls, so a warm one allocates nothing.
//!
//! ```
//! use markov_core::trellis::{Decoder, Summer, Trellis};
//!
//! /// Tosses of a coin that lands on side 1 three times in four.
//! struct Tosses(usize);
//!
//! impl Trellis for Tosses {
//!     type Score = f64;
//!
//!     fn columns(&self) -> usize {
//!         self.0
//!     }
//!
//!     fn width(&self, _column: usize) -> usize {
//!         2
//!     }
//!
//!     fn arcs(&self, column: usize, mut visit: impl FnMut(usize, usize, f64)) {
//!         for from in 0..self.sources(column) {
//!             visit(from, 0, 0.25_f64.ln());
//!             visit(from, 1, 0.75_f64.ln());
//!         }
//!     }
//! }
//!
//! assert_eq!(Decoder::new().viterbi(&Tosses(3))?.states, [1, 1, 1]);
//! assert!(Summer::new().forward(&Tosses(3))?.abs() < 1e-12);
//! # Ok::<(), markov_core::trellis::DeadEnd>(())
//! ```
//!
//! The algorithms are `#[inline(always)]`: called inside `fearless_simd::dispatch!`, on a trellis
//! whose steps are also `#[inline(always)]`, they compile for the chosen instruction set.

mod batch;
mod belief;
mod buffer;
mod dense;
mod derived;
#[doc(hidden)]
pub mod integer;
mod k_best;
mod kernels;
mod log_domain;
mod matrix;
mod narrow;
mod posteriors;
mod scaled;
mod score;
mod steps;
mod viterbi;

pub(crate) use batch::BatchRunner;
pub(crate) use belief::Belief;
pub use posteriors::{Flow, Posteriors, Summer};
pub use score::{Real, Score};
pub use steps::{Trellis, Underflow};
pub use viterbi::{Decoder, Path};

// Kernels that the crates of this workspace share, and no part of the stable interface.
#[doc(hidden)]
pub use self::{
    batch::{BATCH, Batch},
    buffer::{Buffer, zip_lanes},
    dense::{Dense, DenseView, add_outer_products, best_sum, exp_in_place, levels},
    derived::Derived,
    matrix::{Entry, Matrix, Step},
    narrow::Narrow,
};

/// No path crosses the trellis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no path reaches column {column}")]
pub struct DeadEnd {
    /// The first column, from 0, that no path reaches.
    pub column: usize,
}

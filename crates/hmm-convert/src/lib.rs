#![doc = include_str!("../README.md")]

mod arcs;
mod equivalence;
mod error;
mod inference;
mod labelled;
mod model;
mod split;

pub use equivalence::{DEFAULT_TOLERANCE, Witness, difference};
pub use error::ConvertError;
pub use hmm_nd::{self, Discrete, Generative, Hmm, Nondeterministic, Stored, Trainable};
pub use hmm_se;
pub use model::{DEFAULT_BUDGET, Form, Model};
pub use split::Split;

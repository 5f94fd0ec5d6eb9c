//! Hand-written model files, in TOML or in JSON of the same shape: what every kind of model shares
//! in reading and writing them. A model implements [`Stored`] on these parts.
//!
//! ```
//! use markov_core::handwritten::Document;
//! use markov_core::io::Input;
//!
//! let text = r#"
//! kind = "chain"
//! start = { T = 1 }
//! transitions.T = { A = "1/4", T = 0.75 }
//! transitions.A = { T = 0.92 }
//! "#;
//! let file = Document::read(&mut Input::from_text("dna.toml", text))?;
//! file.expect("chain", &["start", "transitions"])?;
//! let (start, transitions) = (file.require("start")?, file.require("transitions")?);
//! let states = file.states(start.keys(1).chain(transitions.keys(1)).chain(transitions.keys(2)))?;
//! assert!(states.names().eq(["T", "A"]));
//!
//! let error = transitions.transition_rows(&states).unwrap_err();
//! assert_eq!(error.to_string(), "dna.toml:5: transitions.A sums to 0.92, not 1");
//! # Ok::<(), markov_core::io::FileError>(())
//! ```

mod document;
mod draft;
mod field;
mod short_names;
mod spelling;
mod stored;
mod symbols;
mod tree;

pub use document::{Document, Mention};
pub use draft::{Draft, Syntax};
pub use field::{Field, Row};
pub use stored::{Source, Stored};
pub use symbols::{Symbols, UnknownSymbol};

/// The most bytes that a hand-written file may hold. Larger models are saved in binary.
pub const MAX_TEXT_BYTES: usize = 32 << 20;

fn too_large() -> String {
    let limit = MAX_TEXT_BYTES >> 20;
    format!("a model as text is limited to {limit} MiB; save it under another extension, in binary")
}

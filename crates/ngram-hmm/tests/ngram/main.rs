//! The crate against textbook formulas, worked examples and its own other paths.

mod smoothing;
mod support;

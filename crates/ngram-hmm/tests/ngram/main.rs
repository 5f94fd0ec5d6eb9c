//! The crate against textbook formulas, worked examples and its own other paths.

#[cfg(feature = "chain")]
mod chain;
mod classifier;
mod counting;
mod expansion;
mod files;
mod scoring;
mod smoothing;
mod support;

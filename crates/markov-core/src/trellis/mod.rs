//! The trellis.

pub mod integer;

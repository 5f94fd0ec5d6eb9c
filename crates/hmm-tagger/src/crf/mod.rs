//! The `crf` method.

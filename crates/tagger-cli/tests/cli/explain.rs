//! `tagger-cli explain`.

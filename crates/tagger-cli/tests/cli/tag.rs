//! `tagger-cli tag`.

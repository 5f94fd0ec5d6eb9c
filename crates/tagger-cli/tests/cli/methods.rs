//! `tagger-cli methods`.

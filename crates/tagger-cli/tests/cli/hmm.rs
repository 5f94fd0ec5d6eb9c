//! `tagger-cli hmm`.

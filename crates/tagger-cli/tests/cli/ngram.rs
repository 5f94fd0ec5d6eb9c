//! `tagger-cli ngram`.

//! `tagger-cli chain`.

//! Dictionaries of legal tags.

/// The tags that words may take.
#[derive(Clone, Debug, Default)]
pub struct Lexicon {}

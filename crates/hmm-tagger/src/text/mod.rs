//! Tokens, sentences and the text formats.

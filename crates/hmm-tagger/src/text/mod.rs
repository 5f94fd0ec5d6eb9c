//! Tokens, sentences and the text formats.
//!
//! [`Tagger::tag_text`](crate::Tagger::tag_text) tags a string, [`Pipeline`] tags a stream from one
//! [`Format`] to another, and [`read_tagged`] reads a corpus.

mod analysis;
mod cells;
mod format;
mod formats;
mod framing;
mod pipeline;
mod read;
mod record;
mod scan;
mod tokenizer;
mod tokens;

pub(crate) use cells::word_and_tag;
pub use format::UnknownFormat;
pub use formats::Format;
pub use framing::Pause;
pub use pipeline::{Pipeline, PipelineError, PipelineOptions};
pub use read::{Sentence, read_tagged};
pub use tokenizer::Tokenizer;
pub use tokens::Token;

/// The most bytes in one token.
pub const MAX_TOKEN_BYTES: usize = 1 << 20;

/// The most bytes in one line, or in one sentence of several lines. Prose has no such limit.
pub const MAX_SENTENCE_BYTES: usize = 64 << 20;

/// The most tokens in one sentence.
pub const MAX_SENTENCE_TOKENS: usize = 4_000_000;

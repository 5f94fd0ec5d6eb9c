#![doc = include_str!("../README.md")]

mod allowed;
mod baseline;
mod brill;
mod corpus;
mod crf;
mod dictionary;
mod english;
mod error;
mod evaluation;
mod evaluator;
mod explanation;
mod handwritten;
mod hmm;
mod lexicon;
mod model;
mod reading;
mod rows;
mod search;
mod shape;
mod tagger;
mod tags;
mod tally;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
pub mod text;
mod train;
mod word_table;
mod words;
mod worker;

pub use corpus::Corpus;
pub use error::{TagError, TrainError};
pub use evaluation::{Confusion, Evaluation, Score};
pub use evaluator::Evaluator;
pub use explanation::{Cell, ExplainedWord, Explanation};
pub use lexicon::Lexicon;
pub use markov_core::io::{FileError, Input};
pub use markov_core::{self, LabelScore, LogProb};
pub use ngram_hmm;
pub use search::Tagging;
pub use tagger::Tagger;
pub use tags::{Column, MAX_TAGS, TagId, Tagset};
pub use train::{Method, TrainOptions};
pub use words::{Span, WordBuffer, Words};
pub use worker::{MAX_K, Worker};

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct WorkspaceReadme;

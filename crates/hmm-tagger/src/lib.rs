#![doc = include_str!("../README.md")]

mod allowed;
mod baseline;
mod corpus;
mod crf;
mod error;
mod lexicon;
mod model;
mod tagger;
mod tags;
pub mod text;
mod train;
mod word_table;
mod words;
mod worker;

pub use corpus::Corpus;
pub use error::{TagError, TrainError};
pub use lexicon::Lexicon;
pub use markov_core::LogProb;
pub use markov_core::io::{FileError, Input};
pub use tagger::Tagger;
pub use tags::{Column, MAX_TAGS, TagId, Tagset};
pub use train::{Method, TrainOptions};
pub use words::{Span, WordBuffer, Words};
pub use worker::{Tagging, Worker};

//! The tokeniser and the text formats.

mod formats;
mod streams;
mod tokenizer;

use std::io::Read;

use hmm_tagger::text::{Pipeline, PipelineOptions};
use hmm_tagger::{Column, Corpus, Input, Method, Tagger, TrainOptions};
use rand::seq::IndexedRandom;

/// Knows three words, and calls all others `X`.
fn tagger() -> Tagger {
    let mut corpus = Corpus::new(Column::Upos);
    corpus.push([("the", "D"), ("café", "N"), (".", "P"), ("x", "X")]).unwrap();
    let options =
        TrainOptions { method: Method::Baseline, unknown_tag: Some("X"), ..Default::default() };
    Tagger::train(&corpus, &options).unwrap()
}

fn from(format: &str) -> PipelineOptions {
    PipelineOptions { from: format.parse().ok(), threads: Some(1), ..Default::default() }
}

/// The output, then any error.
fn run(options: &PipelineOptions, reader: impl Read + Send) -> String {
    let (taggers, mut output) = ([tagger()], Vec::new());
    let mut input = Input::new("f", reader, None).unwrap();
    let result = Pipeline::new(&taggers, options.clone()).run(&mut input, &mut output);
    let error = result.err().map(|error| error.to_string()).unwrap_or_default();
    String::from_utf8(output).unwrap() + &error
}

/// Pieces that the readers treat specially, in a random order.
fn jumble(generator: &mut markov_core::Generator, pieces: usize) -> String {
    let all: Vec<_> = " | | | |\n|\n|\r\n|\n\n|\t|.|. |.\n|!|?|,|'|’|\"|”|(|)|-|/|\\|\\/|@|#|$|:|://|_|&|*|\
                       +|<|3|12|2000|a|I|s|t|n|m|The|the|Mr|etc|U.S|e|www|com|cannot|its|É|e\u{301}|ª|…|。|\
                       漢|😀|\u{200d}|\u{a0}|\u{200b}|\u{b}|\u{1}|{\"text\":\"|\"}\n|{\"text\":\"a b\"}\n|a/D|\
                       1\tx\t_\t_\t_\t_\t_\t_\t_\t_\n"
        .split('|')
        .collect();
    (0..pieces).map(|_| *all.choose(generator).unwrap()).collect()
}

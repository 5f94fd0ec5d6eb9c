//! One set of cases for every method, through the public interface.

mod evaluations;
mod files;
mod handwritten;
mod lexicons;
mod searches;
mod small_corpora;

use crate::{Column, Corpus, Method, Tagger, TrainOptions};

/// Sentences as `word/TAG`, one on each line.
fn corpus(text: &str) -> Corpus {
    let mut corpus = Corpus::new(Column::Upos);
    for line in text.lines() {
        corpus.push(line.split_whitespace().map(|token| token.rsplit_once('/').unwrap())).unwrap();
    }
    corpus
}

fn each_method(corpus: &Corpus) -> impl Iterator<Item = Tagger> {
    Method::ALL.into_iter().map(|method| Tagger::train(corpus, &TrainOptions::new(method)).unwrap())
}

fn tags(tagger: &Tagger, sentence: &str) -> String {
    tagger.tag(&sentence.split(' ').collect::<Vec<_>>()).unwrap().join(" ")
}

fn bytes(tagger: &Tagger) -> Vec<u8> {
    let mut bytes = Vec::new();
    tagger.write(&mut bytes).unwrap();
    bytes
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-5 * expected.abs(), "{found} is not {expected}");
}

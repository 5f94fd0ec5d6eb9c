//! Seeded corpora for tests.

use rand::RngExt;

use crate::{Column, Corpus};

/// Sentences over four tags in which a tag leans on the one before. Frequent words are ambiguous,
/// and rare ones show their tag in their ending.
pub(crate) fn random_corpus(seed: u64, sentences: usize) -> Corpus {
    let (mut rng, mut corpus) = (markov_core::generator(seed), Corpus::new(Column::Upos));
    for _ in 0..sentences {
        let (length, mut tag) = (rng.random_range(1..9), 0);
        let token = |_| {
            tag = (tag + [1, 1, 1, 2, 3, 0][rng.random_range(0..6)]) % 4;
            let word = match rng.random_range(0..8) {
                0 => format!("r{}{}", rng.random_range(0..500), ["ing", "ly", "ed", "est"][tag]),
                _ => format!("w{}", 2 * tag + rng.random_range(0..4)),
            };
            (word, ["A", "B", "C", "D"][tag])
        };
        corpus.push((0..length).map(token)).unwrap();
    }
    corpus
}

use markov_core::trellis::levels;
use rand::RngExt;

use super::*;
use crate::crf::train::Trained;
use crate::search::Query;
use crate::{Column, Corpus, TrainOptions, WordBuffer};

/// Sentences of ambiguous words, in which every one of `tags` tags stands.
fn corpus(tags: usize) -> Corpus {
    let (mut rng, mut corpus) = (markov_core::generator(1), Corpus::new(Column::Upos));
    let tokens: Vec<_> = (0..tags + 40)
        .map(|at| (format!("w{}", (at + rng.random_range(0..3)) % tags), format!("T{}", at % tags)))
        .collect();
    for sentence in tokens.chunks(8) {
        corpus.push(sentence.iter().map(|(word, tag)| (&**word, &**tag))).unwrap();
    }
    corpus.ranked()
}

fn train(corpus: &Corpus, passes: usize, factor: f32) -> Crf {
    let mut trained =
        Trained::new(corpus, &TrainOptions { passes: Some(passes), ..Default::default() });
    trained.magnify(factor);
    trained.compile()
}

/// A decoder that has met no word.
fn fresh(crf: &Crf, level: Level) -> CrfDecoder<'_> {
    let mut decoder = CrfDecoder::new(crf);
    (decoder.level, decoder.scratch) = (level, Scratch::default());
    decoder
}

fn best(decoder: &mut CrfDecoder<'_>, words: &[impl AsRef<str>], allowed: &Allowed) -> Vec<TagId> {
    let mut tags = Vec::new();
    decoder.best(WordBuffer::default().fill(words), allowed, &mut tags).unwrap();
    tags
}

#[test]
fn every_kernel_gives_the_same_legal_tags_at_any_width_and_size_of_weights() {
    let long = "w1".repeat(40);
    let words = ["w3", "w4", "", "w20", &long, "Ünknown", "w30", "w31", "w0", "w9"];
    for (tags, factor) in [(33, 1.0), (33, 500.0), (65, -500.0), (128, 3.0), (300, 500.0)] {
        let (crf, mut allowed) = (train(&corpus(tags), 1, factor), Allowed::default());
        for given in [None, Some(TagId(tags as u16 - 1))] {
            allowed.clear();
            allowed.push(given);
            let expected = best(&mut fresh(&crf, Level::new()), &words, &allowed);
            assert!(given.is_none_or(|tag| tag == expected[0]));
            for level in levels() {
                let (mut decoder, mut search) = (fresh(&crf, level), Search::default());
                assert_eq!(best(&mut decoder, &words, &allowed), expected, "{tags} {level:?}");
                search.query = Query::KBest(3);
                decoder.search(WordBuffer::default().fill(words), &allowed, &mut search).unwrap();
                assert!(given.is_none_or(|tag| search.taggings.iter().all(|it| it.tags[0] == tag)));
                // Links far beyond any that training gives can outweigh the raising of a path.
                assert!(factor.abs() > 10.0 || search.taggings[0].tags == expected, "{level:?}");
            }
        }
    }
}

#[test]
fn a_word_that_repeats_a_strong_feature_does_not_overflow() {
    let mut corpus = Corpus::new(Column::Upos);
    for (word, tag) in [("aaa", "A"), ("bbb", "B"), ("ccc", "C")].repeat(3) {
        corpus.push([(word, tag)]).unwrap();
    }
    for factor in [1.0, 20.0, 30.0, 1000.0] {
        let crf = train(&corpus, 10, factor);
        for (letter, tag) in ["a", "b", "c"].into_iter().zip(corpus.tags.ids()) {
            let tags = best(&mut CrfDecoder::new(&crf), &[letter.repeat(30)], &Allowed::default());
            assert_eq!(tags, [tag], "{factor}");
        }
    }
}

#[test]
fn a_cache_that_starts_afresh_changes_no_tag() {
    let (crf, free) = (train(&corpus(300), 1, 1.0), Allowed::default());
    let mut decoder = CrfDecoder::new(&crf);
    for start in (0..300).step_by(25) {
        let words: Vec<_> = (start..start + 12).chain([0]).map(|at| format!("w{at}")).collect();
        let expected = best(&mut fresh(&crf, Level::new()), &words, &free);
        assert_eq!(best(&mut decoder, &words, &free), expected);
    }
}

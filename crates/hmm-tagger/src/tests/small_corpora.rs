//! Corpora at the edges: tiny, with one tag, or with very many.

use super::{corpus, each_method, tags};
use crate::testing::random_corpus;
use crate::{Column, Corpus, Evaluator, MAX_TAGS, Method, Tagger, TrainError, TrainOptions};

#[test]
fn context_tags_an_unseen_word() {
    let corpus = corpus("the/D cat/N sat/V\na/D dog/N ran/V");
    for method in [Method::Crf, Method::Trigram, Method::Bigram] {
        let tagger = Tagger::train(&corpus, &TrainOptions::new(method)).unwrap();
        assert_eq!(tags(&tagger, "the wug sat"), "D N V", "{method}");
        assert!(tagger.explain(&["the", "wug", "sat"], 1).unwrap().taggings[0].score.is_finite());
    }
}

#[test]
fn one_tag_or_one_token_is_enough() {
    for copies in [1, 20] {
        each_method(&corpus(&"go/V\n".repeat(copies)))
            .for_each(|tagger| assert_eq!(tags(&tagger, "Zed 42"), "V V"));
    }
}

#[test]
fn no_words_and_too_many_tags_are_refused() {
    let mut corpus = Corpus::new(Column::Upos);
    assert_eq!(Tagger::train(&corpus, &TrainOptions::default()).unwrap_err(), TrainError::Empty);
    assert_eq!(
        corpus.push((0..=MAX_TAGS).map(|n| ("w", n.to_string()))),
        Err(TrainError::TooManyTags)
    );
    assert_eq!(corpus.token_count(), 0);
}

#[test]
fn accents_and_apostrophes_match_however_they_are_typed() {
    let corpus = corpus(&"caf\u{e9}/A l\u{2019}/B '/C \"/D \u{201c}/E x/F y/F\n".repeat(5));
    for tagger in each_method(&corpus) {
        assert_eq!(tags(&tagger, "cafe\u{301} l' \u{2019} \u{201d} \u{201c} x"), "A B C D E F");
        assert!(tagger.knows("cafe\u{301}") && !tagger.knows("Caf\u{e9}"));
    }
}

#[test]
fn the_baseline_gives_unknown_words_the_tag_of_rare_ones_or_a_named_one() {
    let corpus = corpus("the/D the/D the/D cat/N dog/N Ann/P");
    let train = |unknown_tag| {
        Tagger::train(&corpus, &TrainOptions { unknown_tag, ..TrainOptions::new(Method::Baseline) })
    };
    assert_eq!(tags(&train(None).unwrap(), "the wug"), "D N");
    assert_eq!(tags(&train(Some("P")).unwrap(), "the wug"), "D P");
    assert!(train(Some("NNP")).unwrap_err().to_string().contains("\"NNP\""));
}

#[test]
fn brill_learns_a_rule_and_says_when_it_fires() {
    let corpus = corpus(&"to/TO race/V\nthe/D race/N\na/D race/N\n".repeat(10));
    let tagger = Tagger::train(&corpus, &TrainOptions::new(Method::Brill)).unwrap();
    let rule = "change N to V if the previous word is tagged TO";
    assert_eq!(tagger.rules(), [rule]);
    assert_eq!(tags(&tagger, &["the race to race"; 40].join(" ")), ["D N TO V"; 40].join(" "));
    assert_eq!(
        tagger.explain(&["to", "race"], 1).unwrap().columns[1].notes,
        [format!("rule 1: {rule}")]
    );
}

#[test]
fn context_and_spelling_beat_the_baseline_on_new_text() {
    let gold = random_corpus(6, 300);
    let scores: Vec<_> = each_method(&random_corpus(5, 300))
        .map(|tagger| {
            let mut evaluator = Evaluator::new(&tagger);
            gold.sentences()
                .for_each(|sentence| evaluator.add(sentence.map(|(word, tag)| (word, Some(tag)))));
            [evaluator.evaluation().known, evaluator.evaluation().unknown]
                .map(|score| score.accuracy().unwrap())
        })
        .collect();
    let ([known, _], others) = scores.split_last().unwrap();
    assert!(others.iter().all(|other| other[0] > known + 0.05 && other[1] > 0.95), "{scores:?}");
}

#[test]
fn tags_that_differ_only_in_case_are_noticed() {
    let look_alikes = crate::tags::look_alikes;
    assert_eq!(look_alikes(corpus("a/NOUN b/VERB c/Noun").tags()), Some(["NOUN", "Noun"]));
    assert_eq!(look_alikes(corpus("a/NOUN b/VERB").tags()), None);
}

use hmm_convert::Form;
use hmm_nd::{Discrete, Hmm};
use ngram_hmm::{Error, Expansion, Histories, LogProb, Model, Options, Smoothing, WordId};

use crate::support::*;

fn names<'a>(model: &'a Model, words: &[WordId]) -> Vec<&'a str> {
    words.iter().map(|&word| model.vocabulary().name(word)).collect()
}

#[test]
fn three_words_give_3_bigram_states_and_12_trigram_states() {
    for (order, states) in [(2, 3), (3, 12)] {
        let model = train("a b c\n", Options { order, closed: true, ..Options::default() });
        // The start and the end come on top.
        assert_eq!(Expansion::new(&model, Histories::All, 1000).unwrap().len(), states + 2);
        assert!(matches!(Expansion::new(&model, Histories::All, 10), Err(Error::Limit { .. })));
    }
}

#[test]
fn every_sentence_keeps_its_probability_in_each_form() {
    for (smoothing, order) in smoothings().flat_map(|one| [1, 2, 3].map(|n| (one, n))) {
        let model = train("a_b a\nb a b\na a_b b b\n", options(order, smoothing));
        let words = ["a", "b", "a_b", "unknown"].map(|name| model.word(name));
        for (kept, form) in [Histories::Known, Histories::All]
            .into_iter()
            .flat_map(|kept| Form::ALL.map(|form| (kept, form)))
        {
            let hmm = hmm_convert::Model::from(model.to_hmm(kept, 1000).unwrap())
                .convert(form, 100_000)
                .unwrap();
            for sentence in sequences(&words, 3) {
                let names = names(&model, &sentence);
                let symbols = hmm.symbols().encode(names.iter().chain(&["</s>"]));
                let found = symbols.map_or(0.0, |symbols| hmm.score(&symbols).unwrap().prob());
                assert_close(found, model.score(&names.join(" ")).unwrap().prob());
            }
        }
    }
}

#[test]
fn the_lattice_equals_the_enumeration_of_its_sentences() {
    let model = train(&random_text(9, 20, 3), options(3, Smoothing::KneserNey));
    let words = ["w0", "w1", "w2"].map(|name| model.word(name));
    let heard =
        |at: usize, word: WordId| LogProb::from_prob(1.0 / (1 + (at + word.index()) % 3) as f64);
    let lattice =
        model.lattice((0..4).map(|at| words.map(|word| (word, heard(at, word)))), 1000).unwrap();
    let joint = |sentence: &[WordId]| {
        let heard: LogProb =
            sentence.iter().enumerate().map(|(at, &word)| heard(at, word)).product();
        (heard * model.score(&names(&model, sentence).join(" ")).unwrap()).prob()
    };
    let all = sequences(&words, 4).into_iter().filter(|sentence| sentence.len() == 4);
    let all: Vec<_> = all.map(|sentence| joint(&sentence)).collect();
    let (best, score) = lattice.best().unwrap();
    assert_close(lattice.total().prob(), all.iter().sum());
    assert_close(score.prob(), all.into_iter().fold(0.0, f64::max));
    assert_close(score.prob(), joint(&best));
}

//! Hand-written HMMs as taggers.

use markov_core::model_file::ModelReader;

use super::{assert_close, bytes, tags};
use crate::{Column, Lexicon, Tagger};

fn load(text: &str) -> Tagger {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let tagger = Tagger::load(&file).unwrap();
    Tagger::read(ModelReader::from_bytes("saved", &bytes(&tagger)).unwrap()).unwrap()
}

fn probabilities(tagger: &Tagger, words: &[&str], expected: &[f64]) {
    let taggings = tagger.explain(words, 9).unwrap().taggings;
    assert_eq!(taggings.len(), expected.len());
    taggings.iter().zip(expected).for_each(|(tagging, &p)| assert_close(tagging.score.exp(), p));
}

#[test]
fn states_that_emit_are_the_tags() {
    let tagger = load(
        "kind = 'state-emissions'\nstart = { A = 0.5, B = 0.5 }
        transitions = { A = { A = 0.9, B = 0.1 }, B = { A = 0.2, B = 0.8 } }
        emissions = { A = { x = 0.8, y = 0.2 }, B = { x = 0.3, y = 0.7 } }",
    );
    assert_eq!((&*tags(&tagger, "x y"), tagger.column()), ("B B", Column::Xpos));
    probabilities(&tagger, &["x", "y"], &[0.084, 0.072, 0.028, 0.006]);
    assert_close(tagger.explain(&["x", "y"], 1).unwrap().emissions[0].exp(), 0.3 * 0.7);
    let mut lexicon = Lexicon::default();
    lexicon.insert("x", ["A"]).unwrap();
    assert_eq!(tags(&tagger.with_lexicon(&lexicon).unwrap(), "x y"), "A A");
}

#[test]
fn arcs_tag_by_arrival_summed_over_starts_and_the_end_is_scored() {
    let tagger = load(
        "kind = 'nondeterministic'\nstart = { NOUN = 0.1, VERB = 0.9 }\narcs = [
        { from = 'NOUN', symbol = 'a', to = 'NOUN', p = 0.3 },
        { from = 'NOUN', symbol = 'a', to = 'VERB', p = 0.2 },
        { from = 'NOUN', symbol = '</s>', to = 'X', p = 0.5 },
        { from = 'VERB', symbol = 'a', to = 'NOUN', p = 0.2 },
        { from = 'VERB', symbol = '</s>', to = 'X', p = 0.8 },
        { from = 'X', symbol = '</s>', to = 'X', p = 1 }]",
    );
    assert_eq!((&*tags(&tagger, "a"), tagger.column()), ("NOUN", Column::Upos));
    probabilities(&tagger, &["a"], &[(0.03 + 0.18) * 0.5, 0.02 * 0.8]);
}

#[test]
fn symbols_that_differ_in_their_apostrophes_are_one_word() {
    let tagger = load(
        r#"kind = 'state-emissions'
        start = { A = 0.5, B = 0.5 }
        unknown = 'other'
        transitions = { A = { A = 1 }, B = { B = 1 } }
        emissions.A = { "’s" = 0.3, "'s" = 0.3, "n’t" = 0.1, other = 0.3 }
        emissions.B = { "'s" = 0.4, other = 0.6 }"#,
    );
    probabilities(&tagger, &["’s"], &[0.3, 0.2]);
    probabilities(&tagger, &["'s"], &[0.3, 0.2]);
    probabilities(&tagger, &["n’t"], &[0.05]);
    probabilities(&tagger, &["wug"], &[0.3, 0.15]);
}

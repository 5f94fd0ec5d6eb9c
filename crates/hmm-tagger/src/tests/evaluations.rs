//! Scores against gold tags.

use crate::testing::random_corpus;
use crate::{Evaluator, Input, Method, Tagger, TrainOptions};

#[test]
fn a_file_scores_on_any_threads_as_its_sentences_do_one_by_one() {
    let options = TrainOptions { unsmoothed: true, ..TrainOptions::new(Method::Bigram) };
    let (tagger, gold) =
        (Tagger::train(&random_corpus(1, 80), &options).unwrap(), random_corpus(2, 400));
    let report = |evaluator: &Evaluator<'_>| {
        let it = evaluator.evaluation();
        let totals = (it.known, it.unknown, it.sentences, it.impossible_sentences);
        format!("{:?}", (totals, it.calibration_error(), it.by_tag(), it.confusions()))
    };
    let (mut plain, mut text) = (Evaluator::new(&tagger).calibrating(true), String::new());
    let foreign: Vec<_> = (0..37).map(|number| format!("F{number}")).collect();
    for (number, sentence) in gold.sentences().enumerate() {
        // Threads meet these tags, which the model lacks, in different orders.
        let sentence = sentence.chain([("w1", &*foreign[number % 37])]);
        plain.add(sentence.clone().map(|(word, tag)| (word, Some(tag))));
        text.extend(sentence.map(|(word, tag)| format!("{word}\t{tag}\n")).chain(["\n".into()]));
    }
    for threads in [1, 2, 4] {
        let mut evaluator = Evaluator::new(&tagger).calibrating(true);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| evaluator.read(&mut Input::from_text("gold.tsv", &text), None)).unwrap();
        assert_eq!(report(&evaluator), report(&plain));
    }
}

#[test]
fn brills_confidence_counts_what_its_rules_mend() {
    let corpus = super::corpus(&"the/D walk/N\nwe/P walk/V\n".repeat(20));
    let tagger = Tagger::train(&corpus, &TrainOptions::new(Method::Brill)).unwrap();
    let mut evaluator = Evaluator::new(&tagger).calibrating(true);
    evaluator.read(&mut Input::from_text("gold", "the/D walk/N\nwe/P walk/V\n"), None).unwrap();
    assert_eq!(evaluator.evaluation().overall().accuracy(), Some(1.0));
    assert!(evaluator.evaluation().calibration_error().unwrap() < 0.02);
}

//! K-best, confidence and explanation, against enumeration and against one another.

use std::collections::{BTreeSet, HashMap};

use super::{assert_close, corpus, each_method};
use crate::testing::random_corpus;
use crate::{Corpus, MAX_K, Method, TagError, TagId, Tagger, TrainOptions, WordBuffer};

const SENTENCES: [&[&str]; 3] =
    [&["w2"], &["w2", "w4", "w6", "w1"], &["Unseen", "w3", "r999ly", "w7"]];

/// The textbook's P(words, tags), from nothing but counts.
fn counted<'a>(corpus: &'a Corpus, order: usize) -> impl Fn(&[&'a str], &[&'a str]) -> f64 {
    let padded = move |tags: &[&'a str]| [&["<s>"; 2][3 - order..], tags, &["</s>"]].concat();
    let (mut runs, mut emitted) = (HashMap::<Vec<&str>, f64>::new(), HashMap::<_, f64>::new());
    for sentence in corpus.sentences() {
        for (word, tag) in sentence.clone() {
            *emitted.entry((Some(word), tag)).or_default() += 1.0;
            *emitted.entry((None, tag)).or_default() += 1.0;
        }
        for run in padded(&sentence.map(|(_, tag)| tag).collect::<Vec<_>>()).windows(order) {
            *runs.entry(run.into()).or_default() += 1.0;
            *runs.entry(run[..order - 1].into()).or_default() += 1.0;
        }
    }
    move |words, tags| {
        let transition =
            |run: &[&str]| runs.get(run).map_or(0.0, |count| count / runs[&run[..order - 1]]);
        let emission = |(&word, &tag)| {
            emitted.get(&(Some(word), tag)).map_or(0.0, |count| count / emitted[&(None, tag)])
        };
        padded(tags)
            .windows(order)
            .map(transition)
            .chain(words.iter().zip(tags).map(emission))
            .product()
    }
}

fn unsmoothed(corpus: &Corpus, method: Method) -> Tagger {
    Tagger::train(corpus, &TrainOptions { unsmoothed: true, ..TrainOptions::new(method) }).unwrap()
}

#[test]
fn unsmoothed_models_give_every_path_the_textbook_probability() {
    let (corpus, words) = (random_corpus(2, 60), SENTENCES[1]);
    for (method, order) in [(Method::Bigram, 2), (Method::Trigram, 3)] {
        let (tagger, joint) = (unsmoothed(&corpus, method), counted(&corpus, order));
        let path =
            |number: usize| [0, 2, 4, 6].map(|shift| ["A", "B", "C", "D"][number >> shift & 3]);
        let possible: Vec<_> =
            (0..256).map(|number| joint(words, &path(number))).filter(|&p| p > 0.0).collect();
        let taggings = tagger.explain(words, 256).unwrap().taggings;
        assert_eq!(taggings.len(), possible.len());
        assert!(taggings.len() > 4);
        for tagging in taggings {
            let p = joint(
                words,
                &tagging.tags.iter().map(|&tag| tagger.tags().name(tag)).collect::<Vec<_>>(),
            );
            assert_close(tagging.score.exp(), p);
            assert_close(tagging.posterior.prob(), p / possible.iter().sum::<f64>());
        }
        let word = "Unseen".into();
        assert_eq!(tagger.tag(&["w2", "Unseen"]), Err(TagError::Impossible { position: 1, word }));
    }
}

#[test]
fn transitions_of_rare_tags_are_as_exact_as_those_in_the_table() {
    let line = |n: usize| format!("a/T{} b/T{} c/T{}\n", n % 7, n % 31 + 7, n % 61 + 38);
    let text: String =
        (0..200).map(|n| line(n).replace("c/", &format!("c{}/", n % 61 % 5))).collect();
    let (corpus, words) = (corpus(&text), ["a", "b", "c1"]);
    let (tagger, joint) = (unsmoothed(&corpus, Method::Trigram), counted(&corpus, 3));
    let taggings = tagger.explain(&words, 1000).unwrap().taggings;
    assert_eq!(taggings.len(), (0..200).filter(|n| n % 61 % 5 == 1).count());
    for tagging in taggings {
        let tags: Vec<_> = tagging.tags.iter().map(|&tag| tagger.tags().name(tag)).collect();
        assert_close(tagging.score.exp(), joint(&words, &tags));
    }
}

#[test]
fn all_taggings_sum_to_the_confidences_and_to_the_cells() {
    for tagger in each_method(&random_corpus(3, 80)) {
        let (mut worker, mut buffer) = (tagger.worker(), WordBuffer::default());
        for sentence in SENTENCES {
            let words = buffer.fill(sentence);
            let all = worker.k_best(words, &[], MAX_K).unwrap().to_vec();
            assert!(all.is_sorted_by(|a, b| a.score >= b.score));
            assert_eq!(all.iter().map(|it| &it.tags).collect::<BTreeSet<_>>().len(), all.len());
            let share = |at: usize, tag: TagId| -> f64 {
                all.iter().filter(|it| it.tags[at] == tag).map(|it| it.posterior.prob()).sum()
            };
            assert_close(all.iter().map(|it| it.posterior.prob()).sum(), 1.0);
            assert_eq!(worker.best(words, &[]).unwrap(), all[0].tags, "{tagger:?}");
            let (tags, confidences) = worker.confidence(words, &[]).unwrap();
            for (at, column) in tagger.explain(sentence, 1).unwrap().columns.iter().enumerate() {
                assert_eq!(column.chosen, tags[at]);
                let cells = column.cells.iter().map(|cell| (cell.posterior, cell.tag));
                for (found, tag) in cells.chain([(confidences[at], tags[at])]) {
                    if tagger.method() == Method::Crf {
                        // It leaves out hopeless tags, unless k-best needs them.
                        assert!((found - share(at, tag)).abs() < 5e-3);
                    } else {
                        assert_close(found, share(at, tag));
                    }
                }
            }
        }
    }
}

#[test]
fn given_tags_are_kept_and_inform_their_neighbours() {
    let corpus = corpus(&"x/A y/A\nx/B y/B\nx/B y/B\nz/C\n".repeat(10));
    for tagger in each_method(&corpus) {
        let (mut worker, mut buffer) = (tagger.worker(), WordBuffer::default());
        let (words, id) = (buffer.fill(["x", "y"]), |name| tagger.tags().id(name).unwrap());
        let neighbour = if tagger.method() == Method::Baseline { "B" } else { "A" };
        if tagger.method() == Method::Baseline || tagger.method().is_hmm() {
            assert_eq!(
                worker.best(words, &[Some(id("A"))]).unwrap(),
                [id("A"), id(neighbour)],
                "{tagger:?}"
            );
        }
        let never_seen = [None, Some(id("C"))];
        assert!(
            worker.k_best(words, &never_seen, 9).unwrap().iter().all(|it| it.tags[1] == id("C"))
        );
        let (tags, confidences) = worker.confidence(words, &never_seen).unwrap();
        assert_eq!(tags[1], id("C"));
        assert_close(confidences[1], 1.0);
    }
}

#[test]
fn empty_and_long_sentences_and_large_k() {
    for tagger in each_method(&random_corpus(4, 30)) {
        let (mut worker, mut buffer) = (tagger.worker(), WordBuffer::default());
        assert_eq!(worker.k_best(buffer.fill([""; 0]), &[], 3).unwrap().len(), 1);
        assert!(tagger.explain(&[""; 0], 3).unwrap().columns.is_empty());
        assert_eq!(tagger.tag(&[""]).unwrap().len(), 1);
        let words = buffer.fill(SENTENCES[2].iter().cycle().take(3000));
        assert!(worker.confidence(words, &[]).unwrap().1.iter().all(|&p| p > 0.0 && p <= 1.0));
        assert_eq!(
            worker.k_best(words, &[], MAX_K + 1),
            Err(TagError::TooManyTaggings { most: MAX_K })
        );
    }
}

use ngram_hmm::{Input, LogProb, Options, Smoothing, Unit, WordId, generator};

use crate::support::*;

#[test]
fn the_tiny_corpus_gives_the_worked_figures() {
    let model = tiny();
    assert_close(model.score("a b").unwrap().prob(), 0.1365);
    assert_close(model.score("a zzz").unwrap().prob(), 0.009);
    let unigrams = model.distribution(Default::default());
    for (word, prob) in [("a", 0.2), ("b", 0.2), ("c", 0.2), ("</s>", 0.3), ("<unk>", 0.1)] {
        assert_close(unigrams[model.word(word).index()], prob);
    }
    let sum = model.perplexity(&mut Input::from_text("test", "a zzz\n\n")).unwrap();
    assert_eq!((sum.tokens, sum.oov), (3, 1));
    assert_close(sum.with_oov().unwrap(), 4.8075);
    let top = model.top(model.context(&[model.word("a")]), 9);
    let expected = [("b", 0.35), ("c", 0.35), ("</s>", 0.15), ("a", 0.1), ("<unk>", 0.05)];
    assert_eq!(top.len(), expected.len());
    for ((word, score), (name, prob)) in top.into_iter().zip(expected) {
        assert_eq!(model.vocabulary().name(word), name);
        assert_close(score.prob(), prob);
    }
}

#[test]
fn batches_score_as_single_steps_do() {
    let text = random_text(5, 1500, 6000);
    let test = random_text(6, 60, 7000).replace('\n', " ") + "\n" + &text[..2000];
    let kinds = [
        (Unit::Words, 1),
        (Unit::Words, 2),
        (Unit::Words, 5),
        (Unit::Letters, 8),
        (Unit::Words, 3),
    ];
    for (smoothing, (unit, order)) in smoothings().zip(kinds) {
        let model = train(&text, Options { unit, ..options(order, smoothing) });
        let mut scorer = model.scorer();
        for line in test.lines() {
            let (mut context, mut words) = (model.start(), Vec::new());
            unit.split(line, |token| words.push(model.word(token)));
            let stepped = words.into_iter().chain([WordId::END]).map(|word| {
                let score;
                (score, context) = model.step(context, word);
                (word, score)
            });
            assert!(scorer.line(line).unwrap().words().eq(stepped), "{smoothing}: {line}");
        }
    }
}

#[test]
fn words_split_as_the_standard_library_splits_them() {
    let text =
        random_text(7, 60, 900).replace("w1", "\u{e9}\t\u{3000}").replace("w2", &"long".repeat(40));
    for end in (0..700).filter(|&end| text.is_char_boundary(end)) {
        let mut words = Vec::new();
        Unit::Words.split(&text[..end], |word| words.push(word));
        assert!(text[..end].split_ascii_whitespace().eq(words));
    }
}

#[test]
fn a_closed_model_finds_an_unknown_word_impossible() {
    let model = train("a b\n", Options { closed: true, ..Options::default() });
    assert_eq!(model.score("a zzz").unwrap(), LogProb::IMPOSSIBLE);
    let sum = model.perplexity(&mut Input::from_text("test", "a zzz")).unwrap();
    assert_eq!(sum.with_oov(), Some(f64::INFINITY));
    assert!(sum.without_oov().unwrap().is_finite());
}

#[test]
fn draws_follow_the_distribution() {
    const DRAWS: usize = 6000;
    for smoothing in [Smoothing::KneserNey, Smoothing::AddK(0.5), Smoothing::MaximumLikelihood] {
        let model = train(&random_text(8, 60, 15), options(3, smoothing));
        let context = model.context(&[model.word("w1"), model.word("w0")]);
        let (probs, mut sampler, mut rng) =
            (model.distribution(context), model.sampler(), generator(0));
        let mut drawn = vec![0.0; probs.len()];
        (0..DRAWS).for_each(|_| drawn[sampler.word(context, &mut rng).unwrap().index()] += 1.0);
        assert_eq!(drawn[0], 0.0);
        for (drawn, prob) in drawn.iter().zip(&probs).skip(1) {
            let expected = DRAWS as f64 * prob / (1.0 - probs[0]);
            assert!((drawn - expected).abs() <= 4.0 * expected.sqrt(), "{drawn}, not {expected}");
        }
    }
}

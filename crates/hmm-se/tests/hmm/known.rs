//! Answers that can be worked out by hand, and refusals.

use hmm_se::prelude::*;
use hmm_se::{
    Categorical, CategoricalHmm, HmmError, Sequence, StateId, SymbolId, Transitions, generator,
};

use crate::support::{TWO_STATES, close, encode, names};

const A: StateId = StateId(0);
const B: StateId = StateId(1);

#[test]
fn two_states() {
    let model = CategoricalHmm::parse(TWO_STATES).unwrap();
    for (text, prob) in [("", 1.0), ("x", 0.55), ("x y", 0.19), ("x ? y", 0.1935)] {
        close(model.score(&encode(&model, text)).unwrap().prob(), prob);
        close(model.posteriors(&encode(&model, text)).unwrap().log_prob.prob(), prob);
    }
    let symbols = encode(&model, "x y");
    let paths = model.k_best(&symbols, 5).unwrap();
    assert!(paths.iter().map(|path| &*path.states).eq([[B, B], [A, A], [A, B], [B, A]]));
    paths
        .iter()
        .zip([0.084, 0.072, 0.028, 0.006])
        .for_each(|(path, prob)| close(path.log_prob.prob(), prob));
    assert_eq!(
        *model.viterbi(Sequence::pinned(&symbols, &[Some(A), None])).unwrap().states,
        [A, A]
    );
    close(model.path_prob(&[A, B]).unwrap().prob(), 0.05);
    close(model.emission_prob(&symbols, &[A, B]).unwrap().prob(), 0.56);

    let mut filter = model.filter();
    assert_eq!(filter.belief(), [0.5, 0.5]);
    filter.push(&symbols[..1]).unwrap();
    close(filter.belief()[0], 8.0 / 11.0);
    close(filter.predict()[0], 36.0 / 55.0);
}

#[test]
fn sequences_end_in_a_state_with_no_way_out_and_at_the_end_symbol() {
    let model = CategoricalHmm::parse(
        r#"kind = "state-emissions"
        start = { go = 1 }
        transitions.go = { go = 0.5, last = 0.3, over = 0.2 }
        transitions.over = { over = 1 }
        emissions = { go = { a = 1 }, last = { z = 1 }, over = { "</s>" = 1 } }"#,
    )
    .unwrap();
    let strings = model.likeliest(3, 10).unwrap();
    let expected =
        [("a z", 0.3), ("a a a", 0.25), ("a </s>", 0.2), ("a a z", 0.15), ("a a </s>", 0.1)];
    assert_eq!(strings.len(), expected.len());
    for (string, (text, prob)) in strings.iter().zip(expected) {
        assert_eq!(string.symbols, encode(&model, text));
        close(string.log_prob.prob(), prob);
    }
    let late = encode(&model, "a z z a");
    assert_eq!(model.score(&late).unwrap().prob(), 0.0);
    assert_eq!(model.viterbi(&late), Err(HmmError::Impossible { position: 2 }));
    for seed in 0..20 {
        let sample = model.sample(usize::MAX, &mut generator(seed)).observations;
        assert_eq!(sample.iter().filter(|&&symbol| symbol != late[0]).count(), 1);
    }
}

#[test]
fn equally_likely_strings_are_found_without_trying_all() {
    let emissions = Categorical::uniform(names(3), 2).unwrap();
    let model = CategoricalHmm::new(Transitions::uniform(names(2)).unwrap(), emissions).unwrap();
    close(model.likeliest(200, 3).unwrap()[2].log_prob.ln(), -200.0 * 3_f64.ln());
}

#[test]
fn a_ring_of_many_states_needs_no_square_table() {
    let count = 100_000;
    let rows = (1..=count).map(|next| vec![(StateId(next % count), 1.0)]).collect();
    let chain = Transitions::from_rows(names(count as usize), vec![(A, 1.0)], rows).unwrap();
    let rows = (0..count).map(|state| vec![(SymbolId(state), 1.0)]).collect();
    let model =
        CategoricalHmm::new(chain, Categorical::from_rows(names(count as usize), rows).unwrap())
            .unwrap();
    assert_eq!(*model.viterbi(&[SymbolId(0), SymbolId(1)]).unwrap().states, [A, B]);
    assert!(matches!(model.viterbi(&[SymbolId(0); 3000]), Err(HmmError::TooLarge { .. })));
}

#[test]
fn refusals_name_the_culprit() {
    let model = CategoricalHmm::parse(TWO_STATES).unwrap();
    let builder = || CategoricalHmm::builder().start("A", 1.0).transition("A", "A", 1.0);
    let messages = [
        model.score(&[SymbolId(0), SymbolId(2)]).unwrap_err().to_string(),
        model.joint_prob(&[SymbolId(0)], &[A, B]).unwrap_err().to_string(),
        model.path_prob(&[StateId(7)]).unwrap_err().to_string(),
        builder().emission("A", "x", 0.92).build().unwrap_err().to_string(),
        builder().emission("a", "x", 1.0).build().unwrap_err().to_string(),
        builder().transition("A", "B", -0.1).build().unwrap_err().to_string(),
    ];
    let expected = [
        "the observation at position 2 is symbol number 2, outside the alphabet",
        "the sequence passes through 1 states, but 2 are given",
        "the model has no state numbered 7",
        "the emission row of \"A\" sums to 0.92, not 1",
        "the emission row of \"a\" belongs to no state or transition",
        "the transition row of \"A\" holds -0.1, which is no probability",
    ];
    assert_eq!(messages, expected);
}

//! Inference against the enumeration of all paths, under every instruction set and kernel.

use hmm_se::prelude::*;
use hmm_se::{
    CategoricalHmm, HmmError, Observation, Sequence, StateId, SymbolId, Transitions, Worker,
    generator,
};
use markov_core::trellis::levels;
use rand::RngExt;

use crate::support::{close, state_model, transition_model};

type Paths = Vec<(Vec<StateId>, f64)>;

/// The paths of `columns` states, best first, given `emits(column, from, to)`.
fn all_paths(
    chain: &Transitions,
    columns: usize,
    emits: impl Fn(usize, Option<StateId>, StateId) -> f64,
) -> Paths {
    let mut paths = vec![(Vec::new(), 1.0)];
    for column in 0..columns {
        let mut longer = Vec::new();
        for (path, prob) in &paths {
            let from = path.last().copied();
            let starts = || chain.states().ids().zip(chain.start().iter().copied()).collect();
            let moves: Vec<_> = from.map_or_else(starts, |from| chain.row(from).collect());
            for (to, step) in moves {
                longer.push(([&path[..], &[to]].concat(), prob * step * emits(column, from, to)));
            }
        }
        paths = longer.into_iter().filter(|path| path.1 > 0.0).collect();
    }
    paths.sort_by(|a, b| b.1.total_cmp(&a.1));
    paths
}

fn emission(row: impl Iterator<Item = (SymbolId, f64)>, seen: SymbolId) -> f64 {
    row.filter(|&(symbol, _)| seen.is_missing() || symbol == seen).map(|entry| entry.1).sum()
}

fn state_paths(model: &CategoricalHmm, symbols: &[SymbolId]) -> Paths {
    let emits =
        |at: usize, _, to: StateId| emission(model.emissions().row(to.index()), symbols[at]);
    all_paths(model.transitions(), symbols.len(), emits)
}

fn check(model: &impl Discrete, sequence: Sequence<SymbolId>, paths: &Paths) {
    let total: f64 = paths.iter().map(|path| path.1).sum();
    for level in levels() {
        let mut worker = Worker::with_level(model, level);
        close(worker.score(sequence).unwrap().prob(), total);
        if paths.is_empty() {
            assert!(matches!(worker.viterbi(sequence), Err(HmmError::Impossible { .. })));
            assert_eq!(worker.viterbi(sequence).err(), model.posteriors(sequence).err());
            continue;
        }
        let prob_of = |states: &[StateId]| paths.iter().find(|path| path.0 == states).unwrap().1;
        let best = worker.viterbi(sequence).unwrap();
        close(best.log_prob.prob(), paths[0].1);
        close(prob_of(&best.states), paths[0].1);
        let ranked = worker.k_best(sequence, 5).unwrap();
        assert_eq!(ranked.len(), paths.len().min(5));
        for (found, (_, prob)) in ranked.zip(paths) {
            close(prob_of(&found.states), *prob);
            close(found.posterior, prob / total);
        }
        for (at, row) in worker.posteriors(sequence).unwrap().rows().enumerate() {
            let mut shares = vec![0.0; row.len()];
            paths.iter().for_each(|(path, prob)| shares[path[at].index()] += prob / total);
            row.iter().zip(shares).for_each(|(&found, share)| close(found, share));
        }
        close(worker.joint_prob(sequence.observations, &paths[0].0).unwrap().prob(), paths[0].1);
    }
}

/// Checks the sequence as it is, step by step, and with one state pinned.
fn check_all(model: &impl Discrete, symbols: &[SymbolId], mut paths: Paths) {
    check(model, symbols.into(), &paths);
    let mut filter = model.filter();
    let pushed = symbols.chunks(2).try_for_each(|part| filter.push(part));
    assert_eq!(pushed.err(), model.viterbi(symbols).err());
    let Some((worst, _)) = paths.last().filter(|path| !path.0.is_empty()).cloned() else { return };
    let posteriors = model.posteriors(symbols).unwrap();
    close(filter.log_prob().ln(), posteriors.log_prob.ln());
    filter.belief().iter().zip(posteriors.at(worst.len() - 1)).for_each(|(&a, &b)| close(a, b));
    for (symbol, prob) in model.symbols().ids().zip(filter.predict()) {
        close(
            prob,
            (model.score(&[symbols, &[symbol]].concat()).unwrap() / filter.log_prob()).prob(),
        );
    }
    let (mut pins, at) = (vec![None; worst.len()], worst.len() / 2);
    pins[at] = Some(worst[at]);
    paths.retain(|path| path.0[at] == worst[at]);
    check(model, Sequence::pinned(symbols, &pins), &paths);
}

fn random_symbols(length: usize, seed: u64) -> Vec<SymbolId> {
    let mut rng = generator(seed);
    let symbol = |number: u32| if number < 6 { SymbolId(number % 3) } else { SymbolId::MISSING };
    (0..length).map(|_| symbol(rng.random_range(0..7))).collect()
}

/// States, the share of possible transitions, and the longest sequence: every kind of kernel.
const SHAPES: [(usize, f64, usize); 10] = [
    (1, 1.0, 3),
    (3, 1.0, 5),
    (4, 0.4, 5),
    (7, 1.0, 3),
    (8, 0.3, 4),
    (13, 1.0, 3),
    (17, 0.5, 3),
    (45, 1.0, 2),
    (77, 1.0, 2),
    (40, 0.01, 5),
];

#[test]
fn emitting_states_equal_enumeration() {
    for (states, share, longest) in SHAPES {
        for length in 0..=longest {
            let (model, symbols) =
                (state_model(states, share, length as u64), random_symbols(length, states as u64));
            check_all(&model, &symbols, state_paths(&model, &symbols));
        }
    }
}

#[test]
fn emitting_transitions_equal_enumeration() {
    let small = (0..30).map(|seed| (1 + seed % 5, 0.5, seed % 4));
    for (seed, (states, share, length)) in
        (0..).zip(small.chain([(3, 1.0, 3), (8, 1.0, 2), (19, 1.0, 2)]))
    {
        let model = transition_model(states, share, seed);
        let (chain, symbols) = (model.transitions(), random_symbols(length, seed));
        let paths = all_paths(chain, symbols.len() + 1, |at, from, to| {
            let arc = chain.arcs().position(|arc| (Some(arc.0), arc.1) == (from, to));
            arc.map_or(1.0, |arc| emission(model.emissions().row(arc), symbols[at - 1]))
        });
        check_all(&model, &symbols, paths);
    }
}

#[test]
fn batches_equal_single_sequences() {
    let mut data: Vec<_> = (0..27).map(|seed| random_symbols(seed * 5 % 9, seed as u64)).collect();
    data[3].push(SymbolId(9));
    data.push(random_symbols(300, 0));
    for (states, share, _) in SHAPES {
        let model = state_model(states, share, 1);
        let expected: Vec<_> = data.iter().map(|symbols| model.posteriors(symbols)).collect();
        for level in levels() {
            let (mut worker, mut left) = (Worker::with_level(&model, level), expected.iter());
            worker.posteriors_each(&data, |found| match (found, left.next().unwrap()) {
                (Ok(found), Ok(expected)) => {
                    close(found.log_prob.ln(), expected.log_prob.ln());
                    assert!((found.to_matrix() - expected.to_matrix()).norm() < 1e-12);
                }
                (found, expected) => assert_eq!(found.err(), expected.clone().err()),
            });
            assert_eq!(left.len(), 0);
            let mut left = data.iter();
            worker.viterbi_each(&data, |found| {
                assert_eq!(found, model.viterbi(left.next().unwrap()))
            });
            let mut left = data.iter();
            worker.score_each(&data, |found| match (found, model.score(left.next().unwrap())) {
                (Ok(found), Ok(expected)) => close(found.ln(), expected.ln()),
                (found, expected) => assert_eq!(found, expected),
            });
        }
    }
}

fn check_strings(model: &impl Discrete) {
    for length in 0..4 {
        let strings = model.likeliest(length, 1000).unwrap();
        close(strings.iter().map(|string| string.log_prob.prob()).sum(), 1.0);
        assert!(strings.is_sorted_by(|a, b| a.log_prob.ln() + 1e-10 >= b.log_prob.ln()));
        for string in &strings {
            close(model.score(&string.symbols).unwrap().ln(), string.log_prob.ln());
        }
    }
}

#[test]
fn strings_of_each_length_sum_to_one() {
    for seed in 0..20 {
        check_strings(&state_model(4, 0.5, seed));
        check_strings(&transition_model(3, 0.5, seed));
    }
}

#[test]
fn samples_come_as_often_as_they_should() {
    fn check(model: &(impl Discrete + Generative)) {
        let mut rng = generator(0);
        let samples: Vec<_> = (0..4000).map(|_| model.sample(2, &mut rng)).collect();
        assert!(
            model.joint_prob(&samples[0].observations, &samples[0].states).unwrap().is_possible()
        );
        for string in model.likeliest(2, 9).unwrap() {
            let count =
                samples.iter().filter(|sample| sample.observations == string.symbols).count();
            assert!((count as f64 / 4000.0 - string.log_prob.prob()).abs() < 0.03);
        }
    }
    check(&state_model(3, 0.7, 1));
    check(&transition_model(3, 0.7, 1));
}

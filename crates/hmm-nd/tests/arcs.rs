//! The model against enumeration of its paths, and through each file format.

use hmm_nd::markov_core::io::Input;
use hmm_nd::nalgebra::DMatrix;
use hmm_nd::*;
use rand::RngExt;

const SYMBOLS: u32 = 3;

/// Each state has a loop, and each other arc with probability `density`.
fn random_model(states: u32, density: f64, seed: u64) -> Nondeterministic {
    let (mut rng, mut arcs) = (generator(seed), Vec::new());
    for code in 0..states * states * SYMBOLS {
        let (from, symbol, to) = (code / states / SYMBOLS, code / states % SYMBOLS, code % states);
        if (from == to && symbol == from % SYMBOLS) || rng.random_bool(density) {
            let (from, symbol, to) = (StateId(from), SymbolId(symbol), StateId(to));
            arcs.push(Arc { from, symbol, to, prob: rng.random_range(0.1..1.0) });
        }
    }
    let start = (0..states.min(2)).map(|state| (StateId(state), rng.random_range(0.1..1.0)));
    let names = (0..states).map(|state| format!("s{state}")).collect();
    let symbols = Symbols::from_iter(["a", "\"b\"", "0"]);
    Nondeterministic::new(names, symbols, start.collect(), arcs, Normalization::Weights).unwrap()
}

fn strings(length: u32) -> impl Iterator<Item = Vec<SymbolId>> {
    let digits = move |code| (0..length).map(move |at| SymbolId(code / SYMBOLS.pow(at) % SYMBOLS));
    (0..SYMBOLS.pow(length)).map(move |code| digits(code).collect())
}

/// The probability of each way through the arcs.
fn path_probs(model: &Nondeterministic, string: &[SymbolId]) -> Vec<f64> {
    let mut paths = model.start().to_vec();
    for &symbol in string {
        let extend = |&(state, prob): &(StateId, f64)| {
            let arcs = model.arcs_from(state).iter();
            let arcs = arcs.filter(move |arc| [arc.symbol, SymbolId::MISSING].contains(&symbol));
            arcs.map(move |arc| (arc.to, prob * arc.prob))
        };
        paths = paths.iter().flat_map(extend).collect();
    }
    paths.into_iter().map(|(_, prob)| prob).collect()
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-11 * expected.abs(), "{found} is not {expected}");
}

fn samples(model: &Nondeterministic) -> Vec<Vec<SymbolId>> {
    let mut rng = generator(1);
    (0..20).map(|_| model.sample(8, &mut rng).observations).collect()
}

#[test]
fn scores_and_paths_equal_enumeration() {
    for seed in 0..24 {
        let model = random_model(
            [1, 2, 3, 4, 5, 9][seed as usize % 6],
            [0.1, 0.4, 1.0][seed as usize / 8],
            seed,
        );
        let mut total = 0.0;
        for mut string in strings(2 + u32::from(model.states().len() < 5)) {
            let mut probs = path_probs(&model, &string);
            probs.sort_by(|a, b| b.total_cmp(a));
            let prob = model.score(&string).unwrap().prob();
            assert_close(prob, probs.iter().sum());
            let ranked = model.k_best(&string, 4).unwrap_or_default();
            assert_eq!(ranked.len(), probs.len().min(4));
            for (path, &expected) in ranked.iter().zip(&probs) {
                assert_close(path.log_prob.prob(), expected);
                assert_close(model.joint_prob(&string, &path.states).unwrap().prob(), expected);
            }
            total += prob;
            string[1] = SymbolId::MISSING;
            assert_close(
                model.score(&string).unwrap().prob(),
                path_probs(&model, &string).iter().sum(),
            );
        }
        assert_close(total, 1.0);
    }
}

#[test]
fn baum_welch_never_lowers_the_likelihood_and_respects_what_is_frozen() {
    let mut data = samples(&random_model(3, 0.5, 99));
    data[0][2] = SymbolId::MISSING;
    for case in 0..8 {
        let model = random_model(3 + case % 3, 1.0, case.into());
        let frozen =
            Frozen { start: case & 1 > 0, transitions: case & 2 > 0, emissions: case & 4 > 0 };
        let options =
            FitOptions { frozen, max_iterations: 8, restarts: Some(1), ..Default::default() };
        let fit = model.fit(&data, &options).unwrap();
        assert!(fit.history.is_sorted_by(|a, b| a.ln() <= b.ln() + 1e-9), "{:?}", fit.history);
        let [old, new] =
            [&model, &fit.model].map(|model| model.transitions_from(StateId(0)).remove(0));
        let same = |a: f64, b: f64| (a - b).abs() < 1e-12;
        assert_eq!(same(model.start()[0].1, fit.model.start()[0].1), frozen.start);
        assert_eq!(same(old.prob, new.prob), frozen.transitions);
        assert_eq!(same(old.emissions[0].1, new.emissions[0].1), frozen.emissions);
    }
}

#[test]
fn labelled_sequences_give_relative_frequencies() {
    let model = random_model(2, 1.0, 0);
    let (string, pins) =
        ([0, 0, 1, 2].map(SymbolId), [0, 0, 0, 1, 0].map(|state| Some(StateId(state))));
    let fit = model.fit([Sequence::pinned(&string, &pins)], &FitOptions::default()).unwrap();
    assert_eq!(fit.model.arcs().len(), 3);
    fit.model
        .arcs()
        .iter()
        .zip([2.0 / 3.0, 1.0 / 3.0, 1.0])
        .for_each(|(arc, p)| assert_close(arc.prob, p));
    assert_eq!(fit.parameters, 1 + 2 * 5);
}

#[test]
fn a_share_far_below_the_smallest_float_is_not_lost() {
    let arcs = [("p", "a", "p", 1.0), ("q", "a", "q", 0.01), ("q", "b", "q", 0.99)];
    let model = Nondeterministic::from_names([("p", 0.5), ("q", 0.5)], arcs).unwrap();
    let string = [vec![SymbolId(0); 1000], vec![SymbolId(1)]].concat();
    assert_close(model.score(&string).unwrap().ln(), 0.495_f64.ln() + 1000.0 * 0.01_f64.ln());
}

#[test]
fn matrices_give_the_same_model_as_names() {
    let matrices =
        [[0.3, 0.0, 0.2, 0.0], [0.0, 0.7, 0.8, 0.0]].map(|m| DMatrix::from_row_slice(2, 2, &m));
    let build = |start: &[f64]| {
        let (states, symbols) = (Alphabet::from_iter(["p", "q"]), Symbols::from_iter(["a", "b"]));
        Nondeterministic::from_matrices(states, symbols, start, &matrices)
    };
    let arcs =
        [("p", "a", "p", 0.3), ("p", "b", "q", 0.7), ("q", "a", "p", 0.2), ("q", "b", "p", 0.8)];
    assert_eq!(build(&[1.0, 0.0]), Nondeterministic::from_names([("p", 1.0)], arcs));
    assert_eq!(build(&[1.0]), Err(ModelError::Shape("the start vector")));
    let two_starts = Deterministic::try_from(build(&[0.4, 0.6]).unwrap());
    assert_eq!(two_starts, Err(ModelError::SeveralStarts("p".into(), "q".into())));
    let forked = random_model(1, 1.0, 0)
        .check_deterministic()
        .and(random_model(2, 1.0, 0).check_deterministic());
    assert!(forked.is_err());
}

#[test]
fn every_format_reloads_unchanged() {
    let (folder, model) = (tempfile::tempdir().unwrap(), random_model(5, 0.3, 7));
    for name in ["m.toml", "m.json", "m.bin", "m.toml.gz"] {
        model.save(folder.path().join(name)).unwrap();
        assert_eq!(Nondeterministic::load(folder.path().join(name)).unwrap(), model, "{name}");
    }
}

fn import(text: &str, table: Option<&str>) -> Result<Nondeterministic, String> {
    let mut table = table.map(|table| Input::from_text("table", table));
    let (input, table) = (&mut Input::from_text("fst", text), table.as_mut());
    Nondeterministic::read_openfst(input, table, Normalization::Probabilities)
        .map_err(|e| e.to_string())
}

#[test]
fn openfst_text_keeps_every_probability() {
    for states in 1..5 {
        let (model, mut text) = (random_model(states, 0.9, 3), Vec::new());
        model.write_openfst(&mut text).unwrap();
        let back = import(str::from_utf8(&text).unwrap(), None).unwrap();
        for string in samples(&model) {
            let names = string.iter().map(|&symbol| model.symbols().name(symbol));
            let score = back.score(&back.symbols().encode(names).unwrap()).unwrap();
            assert_close(score.ln(), model.score(&string).unwrap().ln());
        }
    }
}

#[test]
fn openfst_final_weights_become_an_end_symbol() {
    let model = import("0 0 1 0.693147182\n0 0.693147182\n", Some("eps 0\nx 1\n")).unwrap();
    let string = model.symbols().encode(["x", "</s>"]).unwrap();
    assert_close(model.score(&string).unwrap().prob(), 0.25);
}

#[test]
fn openfst_faults_name_their_line() {
    let cases = [
        ("0 0 a b 0\n0\n", "fst:1: the labels \"a\" and \"b\" differ"),
        ("0 1 a a 0\n1 0 <eps> <eps> 0\n", "fst:1: epsilon arcs"),
        ("0\n0 0 a a x\n", "fst:2: \"x\" is no weight"),
        ("0 1 a\n1 1 a 1\n0\n1\n", "fst:2: the row of arcs from \"1\" sums to 0.36"),
        ("0 0 a\n", "fst: has no final state"),
        ("", "fst: holds no arcs"),
    ];
    for (text, expected) in cases {
        let error = import(text, None).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

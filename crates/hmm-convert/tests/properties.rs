//! Conversions and equivalence on random and on contrived models.

use hmm_convert::hmm_nd::{Arc, Normalization, StateId, SymbolId, Symbols, generator};
use hmm_convert::*;
use rand::RngExt;

/// The last state may have no way out.
fn random_model(seed: u64) -> Model {
    let (mut rng, mut arcs) = (generator(seed), Vec::new());
    let (states, symbols) = (rng.random_range(2..6), rng.random_range(2..5));
    let density = rng.random_range(0.1..0.9);
    for from in 0..states - u32::from(seed.is_multiple_of(4)) {
        for code in 0..states * symbols {
            if code == from || rng.random_bool(density) {
                let (from, symbol, to) =
                    (StateId(from), SymbolId(code % symbols), StateId(code / symbols));
                arcs.push(Arc { from, symbol, to, prob: rng.random_range(0.1..1.0) });
            }
        }
    }
    let start = (0..(states - 1).min(2)).map(|state| (StateId(state), rng.random_range(0.1..1.0)));
    // Names that the constructions would choose for new states.
    let states = ["s", "start", "s/a", "s>s", "start'"].into_iter().take(states as usize).collect();
    let symbols = Symbols::from_iter(&["a", "b", "c", "d"][..symbols as usize]);
    Nondeterministic::new(states, symbols, start.collect(), arcs, Normalization::Weights)
        .unwrap()
        .into()
}

/// All strings up to a length, shortest first.
fn strings(model: &Model, longest: u32) -> impl Iterator<Item = Vec<SymbolId>> {
    let base = model.symbols().len() as u32;
    (0..=longest).flat_map(move |length| {
        let digits =
            move |code: u32| (0..length).map(move |at| SymbolId(code / base.pow(at) % base));
        (0..base.pow(length)).map(move |code| digits(code).collect())
    })
}

fn agree(a: &Model, b: &Model, string: &[SymbolId]) -> bool {
    let names = string.iter().map(|&symbol| a.symbols().name(symbol));
    let score = |model: &Model| model.score(&model.symbols().encode(names.clone()).unwrap());
    let [a, b] = [a, b].map(|model| score(model).unwrap().prob());
    (a - b).abs() <= 1e-11 * a
}

fn convert(model: &Model, form: Form) -> Model {
    model.convert(form, DEFAULT_BUDGET).unwrap()
}

fn witness(a: &Model, b: &Model) -> Option<Witness> {
    difference(a, b, DEFAULT_TOLERANCE).unwrap()
}

#[test]
fn all_six_conversions_keep_every_probability() {
    for seed in 0..20 {
        let original = random_model(seed);
        for from in Form::ALL.map(|form| convert(&original, form)) {
            for form in Form::ALL {
                let converted = convert(&from, form);
                assert_eq!(converted.form(), form);
                assert!(strings(&original, 3).all(|string| agree(&original, &converted, &string)));
                assert_eq!(witness(&original, &converted), None, "{seed} {form}");
            }
        }
    }
}

#[test]
fn state_emissions_keep_their_states_and_best_paths_through_arcs() {
    for seed in 0..20 {
        let tables = convert(&random_model(seed), Form::StateEmissions);
        let arcs = convert(&tables, Form::Nondeterministic);
        for string in strings(&tables, 3).skip(1) {
            let [a, b] = [&tables, &arcs]
                .map(|model| model.viterbi(&string).map_or(0.0, |best| best.log_prob.prob()));
            assert!((a - b).abs() <= 1e-11 * a);
        }
        let back = convert(&arcs, Form::StateEmissions);
        assert!(back.states().names().all(|name| tables.states().id(name).is_some()), "{seed}");
    }
}

/// `model` with its last arc led elsewhere.
fn rerouted(model: &Model) -> Model {
    let model = model.to_arcs(DEFAULT_BUDGET).unwrap();
    let (mut arcs, states, symbols) =
        (model.arcs().to_vec(), model.states().clone(), model.symbols().clone());
    let last = arcs.last_mut().unwrap();
    last.to.0 = (last.to.0 + 1) % states.len() as u32;
    Nondeterministic::new(states, symbols, model.start().to_vec(), arcs, Normalization::Weights)
        .unwrap()
        .into()
}

/// `model` with a share of 1e-30, beside a die. Only the symbol `z` gives it away.
fn hidden(model: &Model) -> Model {
    let model = model.to_arcs(DEFAULT_BUDGET).unwrap();
    let (state, symbol) = (|id| model.states().name(id), |id| model.symbols().name(id));
    let arcs = model.arcs().iter().flat_map(|arc| {
        let (from, half) = (state(arc.from), arc.prob / 2.0);
        [(from, symbol(arc.symbol), state(arc.to), half), (from, "z", state(arc.to), half)]
    });
    let die = model
        .symbols()
        .names()
        .map(|name| ("die", name, "die", 1.0 / model.symbols().len() as f64));
    let start = model.start().iter().map(|&(id, prob)| (state(id), prob * 1e-30));
    Nondeterministic::from_names(start.chain([("die", 1.0)]), arcs.chain(die)).unwrap().into()
}

#[test]
fn a_witness_is_as_short_as_any() {
    for seed in 0..100 {
        let (mut a, mut b) = (random_model(seed), rerouted(&random_model(seed)));
        if seed % 5 == 0 {
            (a, b) = (hidden(&a), hidden(&b));
        }
        let b = convert(&b, Form::ALL[seed as usize % 3]);
        let shortest = strings(&a, 4).find(|string| !agree(&a, &b, string));
        let found = witness(&a, &b).map(|witness| witness.symbols.len());
        assert_eq!(
            found.filter(|&length| length <= 4),
            shortest.map(|string| string.len()),
            "{seed}"
        );
    }
}

/// Ten to forty states, with anything from one arc for each symbol to all arcs.
fn wide_model(seed: u64) -> Model {
    let (mut rng, mut arcs) = (generator(seed), Vec::new());
    let (states, density) = (rng.random_range(10..40), [0.0, 0.03, 0.3, 1.0][seed as usize % 4]);
    for code in 0..states * 2 {
        let (from, symbol, sure) =
            (StateId(code / 2), SymbolId(code % 2), rng.random_range(0..states));
        for to in (0..states).map(StateId) {
            if to.0 == sure || rng.random_bool(density) {
                arcs.push(Arc { from, symbol, to, prob: rng.random_range(0.1..1.0) });
            }
        }
    }
    let names = (0..states).map(|state| state.to_string()).collect();
    let (symbols, start) = (Symbols::from_iter(["a", "b"]), vec![(StateId(0), 1.0)]);
    Nondeterministic::new(names, symbols, start, arcs, Normalization::Weights).unwrap().into()
}

#[test]
fn models_with_many_states_are_compared_as_by_trying_every_string() {
    let mut differing = 0;
    for seed in 0..24 {
        let (a, form) = (wide_model(seed), Form::ALL[seed as usize % 3]);
        assert_eq!(witness(&a, &convert(&a, form)), None, "{seed}");
        let b = convert(&rerouted(&a), form);
        let shortest = strings(&a, 7).find(|string| !agree(&a, &b, string));
        let found = witness(&a, &b).map(|witness| witness.symbols.len());
        assert_eq!(found.filter(|&length| length <= 7), shortest.as_ref().map(Vec::len), "{seed}");
        differing += usize::from(shortest.is_some());
    }
    assert!(differing > 12);
}

/// A corridor of `depth` states, at whose end `a` has probability `last`, beside a fair coin that
/// most strings are better explained by.
fn corridor(depth: usize, onward: f64, last: f64) -> Model {
    let arc = |from: &dyn ToString, symbol: &str, to: &dyn ToString, prob| {
        (from.to_string(), symbol.to_owned(), to.to_string(), prob)
    };
    let mut arcs = Vec::new();
    for state in 0..depth {
        arcs.extend([
            arc(&state, "a", &(state + 1), onward),
            arc(&state, "b", &(state + 1), 1.0 - onward),
        ]);
    }
    arcs.extend([arc(&depth, "a", &"coin", last), arc(&depth, "b", &"coin", 1.0 - last)]);
    arcs.extend([arc(&"coin", "a", &"coin", 0.5), arc(&"coin", "b", &"coin", 0.5)]);
    Nondeterministic::from_names([("0".into(), 0.3), ("coin".into(), 0.7)], arcs).unwrap().into()
}

#[test]
fn a_difference_sixty_symbols_deep_is_found() {
    for onward in [0.5, 0.1, 0.9, 1e-9] {
        for form in Form::ALL {
            let (a, b) = (corridor(59, onward, 0.3), convert(&corridor(59, onward, 0.3001), form));
            let Witness { symbols, log_probs } = witness(&a, &b).unwrap();
            assert_eq!(symbols.len(), 60);
            assert_eq!(log_probs[1], b.score(&b.symbols().encode(&symbols).unwrap()).unwrap());
            assert_ne!(log_probs[0], log_probs[1]);
            assert_eq!(witness(&a, &convert(&a, form)), None);
        }
    }
}

#[test]
fn a_difference_below_the_smallest_float_is_found() {
    let model = |symbol| {
        let arcs = [
            ("p", "a", "p", 1.0),
            ("p", "a", "q", 1e-200),
            ("q", "a", "q", 1.0),
            ("q", "a", "r", 1e-200),
        ];
        let arcs = arcs.into_iter().chain([("r", "b", "r", 0.5), ("r", symbol, "r", 0.5)]);
        Model::from(Nondeterministic::from_names([("p", 1.0)], arcs).unwrap())
    };
    assert_eq!(witness(&model("b"), &model("c")).unwrap().symbols, ["a", "a", "b"]);
    assert_eq!(witness(&model("c"), &model("c")), None);
}

#[test]
fn symbols_are_matched_by_name() {
    let coin = |arcs: [_; 2]| {
        let arcs = arcs.map(|(symbol, prob)| ("s", symbol, "s", prob));
        Model::from(Nondeterministic::from_names([("s", 1.0)], arcs).unwrap())
    };
    let model = coin([("h", 0.3), ("t", 0.7)]);
    assert_eq!(witness(&model, &coin([("t", 0.7), ("h", 0.3)])), None);
    let found = witness(&model, &coin([("h", 0.3), ("x", 0.7)])).unwrap();
    assert_eq!((found.symbols, found.log_probs[1].is_possible()), (vec!["t".into()], false));
}

#[test]
fn symbols_are_read_as_in_scoring() {
    let die = |settings: &str, faces: &str| {
        let chain = "kind = 'state-emissions'\nstart.s = 1\ntransitions.s.s = 1";
        Model::parse(&format!("{chain}\n{settings}\nemissions.s = {{ {faces} }}")).unwrap()
    };
    let open = die("unknown = 'others'", "a = 0.75, others = 0.25");
    assert_eq!(witness(&open, &die("unknown = 'unk'", "a = 0.75, unk = 0.25")), None);
    let found = witness(&die("", "a = 0.75, z = 0.05, others = 0.2"), &open).unwrap();
    assert_eq!(found.symbols, ["z"]);
    assert!((found.log_probs[1].prob() - 0.25).abs() < 1e-15);
    let folding = die("lowercase = true", "a = 1");
    assert_eq!(witness(&die("", "A = 1"), &folding).unwrap().symbols, ["a"]);
}

#[test]
fn a_change_in_a_faint_arc_to_a_common_state_is_found() {
    let model = |faint: f64| {
        let arcs = [
            ("p", "c", "q", 0.1),
            ("p", "a", "q", 2e-21),
            ("p", "a", "end", 0.04),
            ("p", "b", "q", 0.3),
            ("p", "b", "r", faint),
            ("p", "b", "s", 0.4),
            ("q", "a", "s", 0.2),
            ("q", "b", "q", 0.3),
            ("q", "c", "q", 0.2),
            ("r", "a", "r", 1.0),
            ("s", "b", "r", 1.0),
        ];
        let arcs = arcs.map(|(from, symbol, to, p)| {
            format!("{{ from = '{from}', symbol = '{symbol}', to = '{to}', p = {p:e} }}")
        });
        let head = "kind = 'nondeterministic'\nnormalize = true\nstart.p = 1";
        Model::parse(&format!("{head}\narcs = [{}]", arcs.join(", "))).unwrap()
    };
    assert_eq!(witness(&model(3e-14), &model(3.0003e-14)).unwrap().symbols, ["b", "a", "a"]);
}

#[test]
fn the_budget_is_kept() {
    for from in Form::ALL.map(|form| convert(&random_model(1), form)) {
        for form in Form::ALL.into_iter().filter(|&form| form != from.form()) {
            assert!(matches!(from.convert(form, 2), Err(ConvertError::TooLarge { limit: 2, .. })));
        }
    }
}

#[test]
fn any_form_loads_from_any_file() {
    let folder = tempfile::tempdir().unwrap();
    for model in Form::ALL.map(|form| convert(&random_model(4), form)) {
        for path in ["m.toml", "m.json", "m.bin"].map(|name| folder.path().join(name)) {
            model.save(&path).unwrap();
            let back = Model::load(&path).unwrap();
            assert_eq!((back.form(), back.states()), (model.form(), model.states()));
            assert_eq!(witness(&model, &back), None);
        }
    }
}

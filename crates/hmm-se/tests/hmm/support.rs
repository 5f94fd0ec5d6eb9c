//! Models and comparisons that the tests share.

use hmm_se::prelude::*;
use hmm_se::{
    Categorical, CategoricalHmm, Generator, Row, SymbolId, TransitionHmm, Transitions, generator,
};
use rand::RngExt;

#[track_caller]
pub(crate) fn close(found: f64, expected: f64) {
    let is_close =
        found == expected || (found - expected).abs() <= 1e-10 * expected.abs().max(1e-3);
    assert!(is_close, "{found} is not {expected}");
}

pub(crate) fn names<T: FromIterator<String>>(count: usize) -> T {
    (0..count).map(|number| number.to_string()).collect()
}

/// A distribution in which about `share` of the outcomes are possible.
fn row<Id: From<u32>>(outcomes: usize, share: f64, rng: &mut Generator) -> Row<Id> {
    let sure = rng.random_range(0..outcomes as u32);
    let weight =
        |id| (id == sure || rng.random_bool(share)).then(|| (id, 0.01 + rng.random::<f64>()));
    let row: Vec<_> = (0..outcomes as u32).filter_map(weight).collect();
    let sum: f64 = row.iter().map(|entry| entry.1).sum();
    row.into_iter().map(|(id, weight)| (id.into(), weight / sum)).collect()
}

pub(crate) fn chain(states: usize, share: f64, rng: &mut Generator) -> Transitions {
    let rows = (0..states).map(|_| row(states, share, rng)).collect();
    Transitions::from_rows(names(states), row(states, share, rng), rows).unwrap()
}

fn emissions(emitters: usize, rng: &mut Generator) -> Categorical {
    Categorical::from_rows(names(3), (0..emitters).map(|_| row(3, 0.7, rng)).collect()).unwrap()
}

pub(crate) fn state_model(states: usize, share: f64, seed: u64) -> CategoricalHmm {
    let rng = &mut generator(seed);
    CategoricalHmm::new(chain(states, share, rng), emissions(states, rng)).unwrap()
}

pub(crate) fn transition_model(states: usize, share: f64, seed: u64) -> TransitionHmm {
    let rng = &mut generator(seed);
    let chain = chain(states, share, rng);
    let emissions = emissions(chain.arcs().len(), rng);
    TransitionHmm::new(chain, emissions).unwrap()
}

pub(crate) const TWO_STATES: &str = r#"
kind = "state-emissions"
start = { A = 0.5, B = 0.5 }
transitions.A = { A = 0.9, B = 0.1 }
transitions.B = { A = 0.2, B = 0.8 }
emissions.A = { x = 0.8, y = 0.2 }
emissions.B = { x = 0.3, y = 0.7 }
"#;

pub(crate) fn encode(model: &impl Discrete, text: &str) -> Vec<SymbolId> {
    let symbol = |name| model.symbols().id(name).unwrap_or(hmm_se::Observation::MISSING);
    text.split_whitespace().map(symbol).collect()
}

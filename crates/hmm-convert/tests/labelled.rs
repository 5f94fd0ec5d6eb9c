//! Counting against Baum-Welch.

use hmm_convert::hmm_se::{Categorical, StateHmm, TransitionHmm, Transitions};
use hmm_convert::*;
use markov_core::handwritten::Symbols;
use markov_core::hmm::{FitOptions, Sequence};
use markov_core::{Alphabet, StateId, SymbolId, generator};
use rand::RngExt;

fn names() -> (Alphabet<StateId>, Symbols) {
    (Alphabet::from_iter(["A", "B", "C", "D"]), Symbols::from_iter(["x", "y", "z"]))
}

fn uniform(form: Form) -> Result<Model, ConvertError> {
    let (transitions, symbols) = (Transitions::uniform(names().0)?, names().1);
    match form {
        Form::StateEmissions => {
            Ok(StateHmm::new(transitions, Categorical::uniform(symbols, 4)?)?.into())
        }
        _ => Model::from(TransitionHmm::new(transitions, Categorical::uniform(symbols, 16)?)?)
            .convert(form, DEFAULT_BUDGET),
    }
}

#[test]
fn counting_gives_what_baum_welch_makes_of_a_uniform_model() {
    for (seed, form) in (0..90).zip(Form::ALL.into_iter().cycle()) {
        let (mut rng, silent) = (generator(seed), usize::from(form != Form::StateEmissions));
        let lines = Vec::from_iter((0..1 + seed % 4).map(|_| {
            let len = rng.random_range(1..6);
            let symbols = Vec::from_iter((0..len).map(|_| SymbolId(rng.random_range(0..3))));
            (
                symbols,
                Vec::from_iter((0..len + silent).map(|_| Some(StateId(rng.random_range(0..4))))),
            )
        }));
        let data =
            Vec::from_iter(lines.iter().map(|(symbols, pins)| Sequence::pinned(symbols, pins)));
        let counted = Model::fit_labelled(form, names().0, names().1, &data).unwrap();
        let fitted = uniform(form).unwrap().fit(data, &FitOptions::default()).unwrap();
        assert_eq!(difference(&counted.model, &fitted.model, DEFAULT_TOLERANCE).unwrap(), None);
        assert_eq!((counted.model.form(), counted.parameters), (form, fitted.parameters));
        assert!((counted.bic() - fitted.bic()).abs() < 1e-9);
        assert!((counted.history[0].ln() - fitted.history[0].ln()).abs() < 1e-9);
    }
}

#[test]
fn what_cannot_be_counted_is_refused() {
    let fit = |form, symbol, pins: &[_]| {
        let data = [Sequence::pinned(symbol, pins)];
        Model::fit_labelled(form, names().0, names().1, &data).map(drop)
    };
    let ([known, unknown], pin) = ([[SymbolId(0)], [SymbolId(3)]], Some(StateId(0)));
    assert!(fit(Form::StateEmissions, &known, &[pin]).is_ok());
    assert!(fit(Form::StateEmissions, &unknown, &[pin]).is_err());
    assert!(fit(Form::StateEmissions, &known, &[Some(StateId(4))]).is_err());
    assert!(fit(Form::StateEmissions, &[], &[]).is_err());
    assert!(fit(Form::Nondeterministic, &known, &[pin]).is_err());
    assert!(fit(Form::Nondeterministic, &known, &[None, pin]).is_err());
}

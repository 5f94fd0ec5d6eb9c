//! Between arcs and the tables whose products they are.

use hmm_nd::{Arc, Nondeterministic};
use hmm_se::{Categorical, TransitionHmm, Transitions};
use markov_core::hmm::{Discrete, Emitter, Hmm};
use markov_core::{Alphabet, Normalization, StateId, huge_pages};

use crate::{ConvertError, Model};

/// Makes an arc of each transition and each symbol that it, or its target, may emit. Where states
/// emit, a new state 0 starts every path: emitting on arrival keeps the best path, which emitting
/// on departure would change.
pub(crate) fn multiply_out(model: &Model, budget: usize) -> Result<Nondeterministic, ConvertError> {
    let (old, added) = (model.states(), u32::from(model.emitter() == Emitter::States));
    let sources = || std::iter::repeat_n(None, added as usize).chain(old.ids().map(Some));
    let belief = |source: Option<StateId>| source.map(|state| [(state, 1.0)]);
    let mut size = 0;
    for source in sources() {
        model.successors(belief(source).as_ref().map(|one| &one[..]), |_, _, _| size += 1);
        ConvertError::budget(size, budget)?;
    }
    let mut arcs = huge_pages::with_capacity(size);
    for (from, source) in (0..).map(StateId).zip(sources()) {
        model.successors(belief(source).as_ref().map(|one| &one[..]), |symbol, to, prob| {
            arcs.push(Arc { from, symbol, to: StateId(to.0 + added), prob });
        });
    }
    let (states, start) = if added == 0 {
        (old.clone(), model.start())
    } else {
        let name = unused("start".into(), [old]);
        (std::iter::once(&*name).chain(old.names()).collect(), vec![(StateId(0), 1.0)])
    };
    let symbols = model.symbols().clone();
    Ok(Nondeterministic::new(states, symbols, start, arcs, Normalization::Probabilities)?)
}

/// Sums the arcs between two states into a transition, whose emissions are their shares.
pub(crate) fn factor(
    model: &Nondeterministic,
    budget: usize,
) -> Result<TransitionHmm<Categorical>, ConvertError> {
    ConvertError::budget(model.arcs().len(), budget)?;
    let (mut rows, mut emissions) = (Vec::new(), Vec::new());
    for state in model.states().ids() {
        let transitions = model.transitions_from(state);
        rows.push(transitions.iter().map(|transition| (transition.to, transition.prob)).collect());
        emissions.extend(transitions.into_iter().map(|transition| transition.emissions));
    }
    let transitions = Transitions::from_rows(model.states().clone(), model.start().to_vec(), rows)?;
    Ok(TransitionHmm::new(
        transitions,
        Categorical::from_rows(model.symbols().clone(), emissions)?,
    )?)
}

/// `name`, with as many primes as set it apart from all that are `taken`.
pub(crate) fn unused<const N: usize>(mut name: String, taken: [&Alphabet<StateId>; N]) -> String {
    while taken.iter().any(|names| names.id(&name).is_some()) {
        name.push('\'');
    }
    name
}

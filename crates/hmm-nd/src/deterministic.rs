//! The case in which a string has one path.

use std::ops::Deref;

use markov_core::{LogProb, StateId, SymbolId};

use crate::{Arc, ModelError, Nondeterministic};

/// A model with one start state, and at most one arc from each state for each symbol. A string
/// then has one path, which is followed with no trellis. It dereferences to the general model.
///
/// ```
/// use hmm_nd::{Deterministic, Nondeterministic};
///
/// let arcs = [("s1", "a", "s1", 0.3), ("s1", "b", "s2", 0.7), ("s2", "a", "s1", 1.0)];
/// let model = Deterministic::try_from(Nondeterministic::from_names([("s1", 1.0)], arcs)?)?;
/// let (states, log_prob) = model.path(&model.symbols().encode(["a", "b"])?).unwrap();
/// assert!(states.iter().map(|&state| model.states().name(state)).eq(["s1", "s1", "s2"]));
/// assert!((log_prob.prob() - 0.21).abs() < 1e-12);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Deterministic(Nondeterministic);

impl Nondeterministic {
    /// Checks that every string has at most one path.
    ///
    /// # Errors
    ///
    /// The first choice that the model leaves open.
    pub fn check_deterministic(&self) -> Result<(), ModelError> {
        let name = |state| self.states().name(state).to_owned();
        if let [(first, _), (second, _), ..] = *self.start() {
            return Err(ModelError::SeveralStarts(name(first), name(second)));
        }
        let same = |pair: &&[Arc]| (pair[0].from, pair[0].symbol) == (pair[1].from, pair[1].symbol);
        self.arcs().windows(2).find(same).map_or(Ok(()), |pair| {
            let symbol = self.symbols().name(pair[0].symbol).into();
            Err(ModelError::SeveralArcs { state: name(pair[0].from), symbol })
        })
    }
}

impl Deterministic {
    /// The state in which every string starts.
    pub fn start_state(&self) -> StateId {
        self.start()[0].0
    }

    /// The one arc that leaves `state` with `symbol`, if there is one.
    #[inline]
    pub fn step(&self, state: StateId, symbol: SymbolId) -> Option<&Arc> {
        let arcs = self.arcs_from(state);
        arcs.binary_search_by_key(&symbol, |arc| arc.symbol).ok().map(|index| &arcs[index])
    }

    /// The T + 1 states that T symbols pass through, and their probability; `None` if it is 0.
    pub fn path(&self, symbols: &[SymbolId]) -> Option<(Vec<StateId>, LogProb)> {
        let (mut states, mut log_prob) = (vec![self.start_state()], LogProb::CERTAIN);
        for (position, &symbol) in symbols.iter().enumerate() {
            let arc = self.step(states[position], symbol)?;
            states.push(arc.to);
            log_prob = log_prob * LogProb::from_prob(arc.prob);
        }
        Some((states, log_prob))
    }
}

impl TryFrom<Nondeterministic> for Deterministic {
    type Error = ModelError;

    fn try_from(model: Nondeterministic) -> Result<Self, ModelError> {
        model.check_deterministic().map(|()| Self(model))
    }
}

impl From<Deterministic> for Nondeterministic {
    fn from(model: Deterministic) -> Self {
        model.0
    }
}

impl Deref for Deterministic {
    type Target = Nondeterministic;

    fn deref(&self) -> &Nondeterministic {
        &self.0
    }
}

//! Models from names.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use markov_core::handwritten::Row;
use markov_core::{Alphabet, StateId, SymbolId};

use crate::{Categorical, CategoricalHmm, ModelError, StateHmm, TransitionHmm, Transitions};

/// Collects a model's probabilities by name. States and symbols are numbered in the order of
/// first mention, and what is left out has probability 0. `build` refuses a row that is no
/// distribution, an entry given twice, and emissions that belong to nothing.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder<M> {
    states: Alphabet<StateId>,
    symbols: Alphabet<SymbolId>,
    start: Row<StateId>,
    transitions: BTreeMap<StateId, Row<StateId>>,
    /// By the names of the state or of the transition's two states, which must prove to exist.
    emissions: BTreeMap<Vec<String>, Row<SymbolId>>,
    model: PhantomData<M>,
}

impl<M> Builder<M> {
    fn new() -> Self {
        let (states, symbols, start, transitions, emissions, model) = Default::default();
        Self { states, symbols, start, transitions, emissions, model }
    }

    /// Sets the probability of starting in `state`.
    pub fn start(mut self, state: &str, prob: f64) -> Self {
        self.start.push((self.states.intern(state), prob));
        self
    }

    /// Sets the probability of moving from one state to another.
    pub fn transition(mut self, from: &str, to: &str, prob: f64) -> Self {
        let row = self.transitions.entry(self.states.intern(from)).or_default();
        row.push((self.states.intern(to), prob));
        self
    }

    fn emit(mut self, emitter: &[&str], symbol: &str, prob: f64) -> Self {
        let row = self.emissions.entry(emitter.iter().map(|&name| name.into()).collect());
        row.or_default().push((self.symbols.intern(symbol), prob));
        self
    }

    fn chain(&mut self) -> Result<Transitions, ModelError> {
        let rows = self.states.ids().map(|from| self.transitions.remove(&from).unwrap_or_default());
        Transitions::from_rows(self.states.clone(), self.start.clone(), rows.collect())
    }

    fn categorical(mut self, emitters: Vec<Vec<StateId>>) -> Result<Categorical, ModelError> {
        let names =
            |states: &Vec<_>| states.iter().map(|&state| self.states.name(state).into()).collect();
        let emitters: Vec<Vec<String>> = emitters.iter().map(names).collect();
        let rows =
            emitters.iter().map(|emitter| self.emissions.remove(emitter).unwrap_or_default());
        let rows = rows.collect();
        let title =
            |emitter: &[String]| format!("the emission row of \"{}\"", emitter.join("\" to \""));
        if let Some(stray) = self.emissions.keys().next() {
            return Err(ModelError::invalid(title(stray), "belongs to no state or transition"));
        }
        Categorical::from_named_rows(self.symbols.into(), rows, |emitter| title(&emitters[emitter]))
    }
}

impl Transitions {
    /// Starts a chain from names, for emissions of any family.
    pub fn builder() -> Builder<Self> {
        Builder::new()
    }
}

impl Builder<Transitions> {
    /// Checks the chain.
    pub fn build(mut self) -> Result<Transitions, ModelError> {
        self.chain()
    }
}

impl CategoricalHmm {
    /// Starts a model from names.
    pub fn builder() -> Builder<Self> {
        Builder::new()
    }
}

impl Builder<CategoricalHmm> {
    /// Sets the probability that `state` emits `symbol`.
    pub fn emission(self, state: &str, symbol: &str, prob: f64) -> Self {
        self.emit(&[state], symbol, prob)
    }

    /// Checks the model.
    pub fn build(mut self) -> Result<CategoricalHmm, ModelError> {
        let (chain, emitters) = (self.chain()?, self.states.ids().map(|state| vec![state]));
        StateHmm::new(chain, self.categorical(emitters.collect())?)
    }
}

impl TransitionHmm {
    /// Starts a model from names.
    pub fn builder() -> Builder<Self> {
        Builder::new()
    }
}

impl Builder<TransitionHmm> {
    /// Sets the probability that the move from one state to another emits `symbol`.
    pub fn emission(self, from: &str, to: &str, symbol: &str, prob: f64) -> Self {
        self.emit(&[from, to], symbol, prob)
    }

    /// Checks the model.
    pub fn build(mut self) -> Result<TransitionHmm, ModelError> {
        let chain = self.chain()?;
        let emitters = chain.arcs().map(|(from, to, _)| vec![from, to]).collect();
        TransitionHmm::new(chain, self.categorical(emitters)?)
    }
}

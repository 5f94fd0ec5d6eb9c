//! An n-gram model written out as a first-order machine whose states are histories.

mod graph;
mod lattice;

use hmm_nd::{Arc, Nondeterministic, Symbols};
use markov_core::{Alphabet, Normalization, StateId, SymbolId};

use self::graph::Graph;
pub use self::lattice::Lattice;
use crate::error::{Error, Result};
use crate::{Model, WordId};

/// How far from 1 the probabilities after a history may sum, for logarithms of four decimals.
const SUM_TOLERANCE: f64 = 2e-4;

/// Which histories become states.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Histories {
    /// Only as much of a history as the model holds, so that unseen ones share states.
    #[default]
    Known,
    /// The last n − 1 words, whether or not the model has seen them together.
    All,
}

/// An arc: the state that it leaves emits `word` and moves to `to`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// The word.
    pub word: WordId,
    /// The history after it.
    pub to: StateId,
    /// The probability of the word.
    pub prob: f64,
}

/// The histories that a sentence can reach, and the arcs between them. State 0 is the start, and
/// `</s>` leads to one end state, which repeats it for ever. A state has at most one arc for each
/// word, so a sentence has one path, with the probability that the model gives it.
#[derive(Clone, Debug)]
pub struct Expansion(Graph<Step>);

impl Expansion {
    /// Writes out the states and arcs, leaving out those of probability 0.
    ///
    /// # Errors
    ///
    /// There are more than `max_arcs` arcs.
    pub fn new(model: &Model, kept: Histories, max_arcs: usize) -> Result<Self> {
        Graph::explore(model, kept, max_arcs, |_, step| step).map(Self)
    }

    /// The number of states, the start and the end among them.
    #[expect(clippy::len_without_is_empty, reason = "the start is always there")]
    pub fn len(&self) -> usize {
        self.0.histories.len()
    }

    /// The states, in order.
    pub fn states(&self) -> impl ExactSizeIterator<Item = StateId> + Clone + use<> {
        (0..self.len() as u32).map(StateId)
    }

    /// The words that `state` remembers: `<s>` alone for the start, `</s>` alone for the end.
    ///
    /// # Panics
    ///
    /// `state` is not of this expansion.
    pub fn history(&self, state: StateId) -> &[WordId] {
        self.0.histories[state.index()].words()
    }

    /// The arcs that leave `state`, in the order of their words.
    ///
    /// # Panics
    ///
    /// `state` is not of this expansion.
    pub fn arcs(&self, state: StateId) -> &[Step] {
        self.0.arcs_from(state)
    }
}

impl Model {
    /// The model as a hidden Markov model whose arcs emit, with the states of its [`Expansion`].
    /// A sentence followed by `</s>` has the same probability under both. Each state is named by
    /// its history, with `_` between the words.
    ///
    /// # Errors
    ///
    /// There are more than `max_arcs` arcs, or the probabilities after some history are far from
    /// summing to 1, as they may be in another toolkit's file.
    pub fn to_hmm(&self, kept: Histories, max_arcs: usize) -> Result<Nondeterministic> {
        let (words, mut symbols) = (self.vocabulary(), Alphabet::<SymbolId>::new());
        let mut symbol_of = vec![None; words.len()];
        let graph = Graph::explore(self, kept, max_arcs, |from, Step { word, to, prob }| {
            let symbol =
                symbol_of[word.index()].get_or_insert_with(|| symbols.intern(words.name(word)));
            Arc { from, symbol: *symbol, to, prob }
        })?;
        let mut states = Alphabet::new();
        for (from, history) in (0..).map(StateId).zip(&graph.histories) {
            let history: Vec<_> = history.words().iter().map(|&word| words.name(word)).collect();
            let mut name = if history.is_empty() { "<any>".into() } else { history.join("_") };
            // Words may hold `_` themselves.
            while states.intern(&name) != from {
                name.push('\'');
            }
            let sum: f64 = graph.arcs_from(from).iter().map(|arc| arc.prob).sum();
            if (sum - 1.0).abs() > SUM_TOLERANCE {
                return Err(Error::Unnormalized { history: history.join(" "), sum });
            }
        }
        let symbols = Symbols::from(symbols).with_unknown(symbol_of[WordId::UNKNOWN.index()]);
        let start = vec![(StateId(0), 1.0)];
        Nondeterministic::new(states, symbols, start, graph.arcs, Normalization::Weights)
            .map_err(|_| Error::Unsound)
    }
}

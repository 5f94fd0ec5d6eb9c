//! An n-gram model written out as a first-order machine whose states are histories.

mod lattice;

use foldhash::HashMap;
use hmm_nd::{Arc, Nondeterministic, Symbols};
use markov_core::{Alphabet, Normalization, StateId, SymbolId};

pub use self::lattice::Lattice;
use crate::error::{Error, Result, within};
use crate::{Context, Model, WordId};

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
pub struct Expansion {
    histories: Vec<Vec<WordId>>,
    arcs: Vec<Step>,
    /// Where each state's arcs start, then where the last ones end.
    bounds: Vec<usize>,
}

impl Expansion {
    /// Writes out the states and arcs, leaving out those of probability 0.
    ///
    /// # Errors
    ///
    /// There are more than `max_arcs` arcs.
    pub fn new(model: &Model, kept: Histories, max_arcs: usize) -> Result<Self> {
        let start = vec![WordId::START];
        let mut states = HashMap::default();
        let mut all = Self { histories: vec![start], arcs: Vec::new(), bounds: vec![0] };
        let (mut next, limit) = (Vec::new(), max_arcs.min(u32::MAX as usize) as u64);
        // Knowing how many arcs each state will bring ends a hopeless expansion early.
        let least_arcs =
            if model.is_smooth() { model.possible(Context::default()).len() } else { 1 };
        while let Some(history) = all.histories.get(all.bounds.len() - 1).cloned() {
            let context = model.context(&history);
            let choices = if history == [WordId::END] {
                vec![(WordId::END, 1.0)]
            } else {
                model.possible(context)
            };
            within((all.arcs.len() + choices.len()) as u64, limit, "arcs")?;
            for (word, prob) in choices {
                let length = match kept {
                    _ if word == WordId::END => 1,
                    Histories::All => model.order() - 1,
                    // The last word always stays, so that each state stands for a word.
                    Histories::Known => {
                        model.step(context, word).1.words().max(1).min(model.order() - 1)
                    }
                };
                next.clear();
                next.extend(
                    history.iter().chain([&word]).skip((history.len() + 1).saturating_sub(length)),
                );
                let to = states.get(&next).copied().unwrap_or_else(|| {
                    let state = StateId(all.histories.len() as u32);
                    all.histories.push(next.clone());
                    states.insert(next.clone(), state);
                    state
                });
                within(((all.histories.len() - 1) * least_arcs) as u64, limit, "arcs")?;
                all.arcs.push(Step { word, to, prob });
            }
            all.bounds.push(all.arcs.len());
        }
        Ok(all)
    }

    /// The number of states, the start and the end among them.
    #[expect(clippy::len_without_is_empty, reason = "the start is always there")]
    pub fn len(&self) -> usize {
        self.histories.len()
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
        &self.histories[state.index()]
    }

    /// The arcs that leave `state`, in the order of their words.
    ///
    /// # Panics
    ///
    /// `state` is not of this expansion.
    pub fn arcs(&self, state: StateId) -> &[Step] {
        &self.arcs[self.bounds[state.index()]..self.bounds[state.index() + 1]]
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
        let (expansion, words) = (Expansion::new(self, kept, max_arcs)?, self.vocabulary());
        let (mut states, mut symbols) = (Alphabet::new(), Alphabet::<SymbolId>::new());
        let mut arcs = Vec::with_capacity(expansion.arcs.len());
        let mut symbol_of = vec![None; words.len()];
        for from in expansion.states() {
            let history: Vec<_> =
                expansion.history(from).iter().map(|&word| words.name(word)).collect();
            let mut name = if history.is_empty() { "<any>".into() } else { history.join("_") };
            // Words may hold `_` themselves.
            while states.intern(&name) != from {
                name.push('\'');
            }
            let sum: f64 = expansion.arcs(from).iter().map(|arc| arc.prob).sum();
            if (sum - 1.0).abs() > SUM_TOLERANCE {
                return Err(Error::Unnormalized { history: history.join(" "), sum });
            }
            arcs.extend(expansion.arcs(from).iter().map(|&Step { word, to, prob }| {
                let symbol =
                    symbol_of[word.index()].get_or_insert_with(|| symbols.intern(words.name(word)));
                Arc { from, symbol: *symbol, to, prob }
            }));
        }
        let symbols = Symbols::from(symbols).with_unknown(symbol_of[WordId::UNKNOWN.index()]);
        let start = vec![(StateId(0), 1.0)];
        Nondeterministic::new(states, symbols, start, arcs, Normalization::Weights)
            .map_err(|_| Error::Unsound)
    }
}

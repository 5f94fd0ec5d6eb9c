//! An n-gram model written out as a first-order machine whose states are histories.

use std::collections::HashMap;

use markov_core::StateId;

use crate::error::{Result, within};
use crate::{Model, WordId};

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
        let mut states: HashMap<_, _, foldhash::fast::RandomState> = HashMap::default();
        let mut all = Self { histories: vec![start], arcs: Vec::new(), bounds: vec![0] };
        let (mut next, limit) = (Vec::new(), max_arcs.min(u32::MAX as usize) as u64);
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

//! The search for the histories that a sentence can reach.

use foldhash::HashMap;
use markov_core::{StateId, huge_pages};

use super::{Histories, Step};
use crate::error::{Result, within};
use crate::{Context, MAX_ORDER, Model, WordId};

/// The last words of a sentence so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct History {
    words: [WordId; MAX_ORDER],
    length: usize,
}

impl History {
    pub(super) fn words(&self) -> &[WordId] {
        &self.words[..self.length]
    }

    /// No more than the last `length` words.
    fn last(&self, length: usize) -> Self {
        let kept = &self.words()[self.length.saturating_sub(length)..];
        kept.iter().fold(Self::default(), |history, &word| history.then(word))
    }

    fn then(mut self, word: WordId) -> Self {
        self.words[self.length] = word;
        Self { length: self.length + 1, ..self }
    }
}

/// States in the order in which they were reached, and arcs of the caller's own type.
#[derive(Clone, Debug)]
pub(super) struct Graph<A> {
    pub(super) histories: Vec<History>,
    pub(super) arcs: Vec<A>,
    /// Where each state's arcs start, then where the last ones end.
    bounds: Vec<usize>,
}

impl<A> Graph<A> {
    pub(super) fn explore(
        model: &Model,
        kept: Histories,
        max_arcs: usize,
        mut arc: impl FnMut(StateId, Step) -> A,
    ) -> Result<Self> {
        let (longest, limit) = (model.order() - 1, max_arcs.min(u32::MAX as usize) as u64);
        // Knowing how many arcs each state will bring ends a hopeless expansion early.
        let least_arcs =
            if model.is_smooth() { model.possible(Context::default()).len() } else { 1 };
        let mut arcs = Vec::new();
        if kept == Histories::All {
            // Every word but `</s>` leads on, after `<s>` or not.
            let with_length = |length| (least_arcs.saturating_sub(1) as u64).saturating_pow(length);
            let states = (0..=longest as u32).map(with_length).fold(0, u64::saturating_add);
            let least = within(states.saturating_mul(least_arcs as u64), limit, "arcs")?;
            arcs = huge_pages::with_capacity(least as usize + least_arcs + 1);
        }
        let (mut histories, mut bounds) = (vec![History::default().then(WordId::START)], vec![0]);
        // A state's arcs lead to histories that differ in their last word alone. With a small table
        // for each such family, they do not search one large table at random.
        let (mut families, mut members) = (HashMap::default(), Vec::<HashMap<_, _>>::new());
        while let Some(&history) = histories.get(bounds.len() - 1) {
            let (from, context) =
                (StateId(bounds.len() as u32 - 1), model.context(history.words()));
            let choices = if history.words() == [WordId::END] {
                vec![(WordId::END, 1.0)]
            } else {
                model.possible(context)
            };
            within((arcs.len() + choices.len()) as u64, limit, "arcs")?;
            huge_pages::reserve(&mut arcs, choices.len());
            let mut family_by_length = [None; MAX_ORDER];
            for (word, prob) in choices {
                let length = match kept {
                    _ if word == WordId::END => 1,
                    Histories::All => longest,
                    // The last word always stays, so that each state stands for a word.
                    Histories::Known => model.step(context, word).1.words().max(1).min(longest),
                };
                let before = || history.last(length.saturating_sub(1));
                let family = *family_by_length[length].get_or_insert_with(|| {
                    *families.entry(before()).or_insert_with(|| {
                        members.push(HashMap::default());
                        members.len() - 1
                    })
                });
                let last = (length > 0).then_some(word);
                let to = *members[family].entry(last).or_insert_with(|| {
                    histories.push(last.into_iter().fold(before(), History::then));
                    StateId(histories.len() as u32 - 1)
                });
                arcs.push(arc(from, Step { word, to, prob }));
            }
            within(((histories.len() - 1) * least_arcs) as u64, limit, "arcs")?;
            bounds.push(arcs.len());
        }
        Ok(Self { histories, arcs, bounds })
    }

    pub(super) fn arcs_from(&self, state: StateId) -> &[A] {
        &self.arcs[self.bounds[state.index()]..self.bounds[state.index() + 1]]
    }
}

//! Chains of higher order, whose states are the histories of an n-gram model's expansion.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use markov_core::StateId;
use markov_core::chain::{Chain, Counts};
use ngram_hmm::{Counter, Expansion, Histories, Options, Smoothing, WordId};

/// The most arcs of the expansion.
const MAX_ARCS: usize = 1 << 24;

pub(super) struct HistoryCounter {
    counter: Counter,
    order: usize,
    pseudo_count: f64,
    has_words: bool,
}

impl HistoryCounter {
    pub(super) fn new(order: usize, pseudo_count: f64) -> Result<Self> {
        // The smoothing decides only which histories and arcs there are.
        let smoothing =
            if pseudo_count > 0.0 { Smoothing::AddK(1.0) } else { Smoothing::MaximumLikelihood };
        let options = Options { order: order + 1, smoothing, closed: true, ..Options::default() };
        Ok(Self { counter: Counter::new(options)?, order, pseudo_count, has_words: false })
    }

    pub(super) fn add(&mut self, text: &str, in_words: bool) -> Result<()> {
        self.has_words |= in_words;
        match text {
            "" => Ok(()),
            _ if in_words => Ok(self.counter.add_sentence(text.split_ascii_whitespace())?),
            _ => Ok(self.counter.add_sentence(text.split_inclusive(|_| true))?),
        }
    }

    /// The counts among the whole histories, and the chain that they give.
    pub(super) fn fit(self) -> Result<(Counts, Chain)> {
        let (ngrams, mut seen) = (self.counter.count()?, HashMap::new());
        ngrams.for_each(|ngram, count| {
            seen.extend((ngram.len() > self.order).then(|| (ngram.to_vec(), count)));
        })?;
        let model = ngrams.estimate()?.into_model()?;
        let expansion = Expansion::new(&model, Histories::All, MAX_ARCS)?;

        let (mut counts, mut origins) = (Counts::default(), Vec::new());
        let mut add_if_whole = |state: StateId| {
            let history = expansion.history(state);
            (history.len() == self.order && history[0] != WordId::START).then(|| {
                let words: Vec<_> =
                    history.iter().map(|&word| model.vocabulary().name(word)).collect();
                origins.push(state);
                counts.add_state(&words.join(if self.has_words { " " } else { "" }))
            })
        };
        let whole: Vec<_> = expansion.states().map(&mut add_if_whole).collect();
        ensure!(!origins.is_empty(), "no sequence is as long as the order, {}", self.order);
        for from in expansion.states() {
            for arc in expansion.arcs(from) {
                let count = seen.get(&[expansion.history(from), &[arc.word]].concat());
                match (whole[from.index()], whole[arc.to.index()], count) {
                    (Some(from), Some(to), Some(&count)) => counts.add_transition(from, to, count),
                    (None, Some(first), Some(&count)) => counts.add_start(first, count),
                    _ => {}
                }
            }
        }
        let arcs = |state: StateId| expansion.arcs(origins[state.index()]);
        let successors = |state| arcs(state).iter().filter_map(|arc| whole[arc.to.index()]);
        let chain = counts.fit_among(self.pseudo_count, successors)?;
        Ok((counts, chain))
    }
}

/// N for a chain whose states are runs of N letters that move on by one at a step; else 1.
pub(super) fn letters_per_state(chain: &Chain) -> usize {
    let letters = |state| chain.states().name(state).chars();
    let length = letters(StateId(0)).count();
    let overlap = |from, to| from == to || letters(from).skip(1).eq(letters(to).take(length - 1));
    let slides = |from| {
        letters(from).count() == length && chain.transitions(from).all(|(to, _)| overlap(from, to))
    };
    if length > 1 && chain.states().ids().all(slides) { length } else { 1 }
}

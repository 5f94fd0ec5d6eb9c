//! Visible chains of higher order, whose states are the histories of a model's expansion.

use std::ops::Range;

use foldhash::HashMap;
use markov_core::chain::{Chain, Counts};
use markov_core::{StateId, huge_pages};

use crate::error::{Error, Result};
use crate::{Counter, Expansion, Histories, Options, Smoothing, WordId};

/// The most arcs of the expansion.
const MAX_ARCS: usize = 1 << 24;

/// Estimates a chain whose states are runs of words or letters. It needs the feature `chain`.
///
/// ```
/// let mut counter = ngram_hmm::ChainCounter::new(2, 0.0)?;
/// counter.add_letters("abcabd")?;
/// let (_counts, chain) = counter.fit()?;
/// assert_eq!(chain.transition(chain.state("ab")?, chain.state("bd")?), 0.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ChainCounter {
    counter: Counter,
    order: usize,
    pseudo_count: f64,
    has_words: bool,
}

impl ChainCounter {
    /// Each state will be a run of `order` tokens. `pseudo_count` is added to every start, and to
    /// every step between two runs that overlap.
    ///
    /// # Errors
    ///
    /// The order is 0, or not below [`MAX_ORDER`](crate::MAX_ORDER).
    pub fn new(order: usize, pseudo_count: f64) -> Result<Self> {
        if order == 0 {
            return Err(Error::Order(order));
        }
        // The smoothing decides only which histories and arcs there are.
        let smoothing =
            if pseudo_count > 0.0 { Smoothing::AddK(1.0) } else { Smoothing::MaximumLikelihood };
        let options = Options {
            order: order.saturating_add(1),
            smoothing,
            closed: true,
            ..Options::default()
        };
        Ok(Self { counter: Counter::new(options)?, order, pseudo_count, has_words: false })
    }

    /// Counts a sequence with white space between its words.
    ///
    /// # Errors
    ///
    /// As for [`Counter::add_sentence`].
    pub fn add_words(&mut self, text: &str) -> Result<()> {
        self.has_words = true;
        if text.trim_ascii().is_empty() {
            Ok(())
        } else {
            self.counter.add_sentence(text.split_ascii_whitespace())
        }
    }

    /// Counts a sequence in which each letter is a token.
    ///
    /// # Errors
    ///
    /// As for [`Counter::add_sentence`].
    pub fn add_letters(&mut self, text: &str) -> Result<()> {
        if text.is_empty() {
            Ok(())
        } else {
            self.counter.add_sentence(text.split_inclusive(|_| true))
        }
    }

    /// The counts among the runs, and the chain that they give.
    ///
    /// # Errors
    ///
    /// No sequence is as long as the order, the pseudo-count is negative, or the expansion would
    /// have over 2²⁴ arcs.
    pub fn fit(self) -> Result<(Counts, Chain)> {
        let (ngrams, mut words, mut times) = (self.counter.count()?, Vec::new(), Vec::new());
        ngrams.for_each(|ngram, count| {
            if ngram.len() > self.order {
                words.extend_from_slice(ngram);
                times.push(count);
            }
        })?;
        let model = ngrams.estimate()?.into_model()?;
        let expansion = Expansion::new(&model, Histories::All, MAX_ARCS)?;

        let (mut counts, mut origins, mut name) = (Counts::default(), Vec::new(), String::new());
        let between = if self.has_words { " " } else { "" };
        let whole = huge_pages::collect(expansion.states().map(|state| {
            let history = expansion.history(state);
            (history.len() == self.order && history[0] != WordId::START).then(|| {
                name.clear();
                name.extend(
                    history
                        .iter()
                        .flat_map(|&word| [between, model.vocabulary().name(word)])
                        .skip(1),
                );
                origins.push(state);
                counts.add_state(&name)
            })
        }));
        if origins.is_empty() {
            return Err(Error::ShortSequences(self.order));
        }
        // The n-grams come sorted, so those of one history stand together.
        let (ngrams, mut after) =
            (Vec::from_iter(words.chunks(self.order + 1)), HashMap::<_, Range<_>>::default());
        after.reserve(whole.len().min(ngrams.len()));
        for (at, ngram) in ngrams.iter().enumerate() {
            after.entry(&ngram[..self.order]).or_insert(at..at).end = at + 1;
        }
        for from in expansion.states() {
            let Some(seen) = after.get(expansion.history(from)) else { continue };
            for arc in expansion.arcs(from) {
                let found =
                    ngrams[seen.clone()].binary_search_by_key(&arc.word, |ngram| ngram[self.order]);
                let (Ok(at), Some(to)) = (found, whole[arc.to.index()]) else { continue };
                match whole[from.index()] {
                    Some(from) => counts.add_transition(from, to, times[seen.start + at]),
                    None => counts.add_start(to, times[seen.start + at]),
                }
            }
        }
        let arcs = |state: StateId| expansion.arcs(origins[state.index()]);
        let successors = |state| arcs(state).iter().filter_map(|arc| whole[arc.to.index()]);
        let chain = counts.fit_among(self.pseudo_count, successors)?;
        Ok((counts, chain))
    }
}

//! Visible chains of higher order, whose states are the histories of an n-gram model.

use std::ops::Range;

use markov_core::chain::{Chain, Counts};
use markov_core::{StateId, huge_pages};

use crate::error::{Error, Result};
use crate::estimate::links::Links;
use crate::spill::Budget;
use crate::{Counter, Expansion, Histories, Model, Options, Smoothing, Vocabulary, WordId};

/// The most arcs of the expansion.
pub(crate) const MAX_ARCS: usize = 1 << 24;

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
        let options = Options {
            order: order.saturating_add(1),
            // The model serves only to list every history and arc.
            smoothing: Smoothing::AddK(1.0),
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
            // A chain has no markers, so these are words like any other. `Runs` trims them again.
            self.counter.add_sentence(text.split_ascii_whitespace().map(|word| match word {
                "<s>" => "<s> ",
                "</s>" => "</s> ",
                word => word,
            }))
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
    /// No sequence is as long as the order, or the pseudo-count is negative or would go to over
    /// 2²⁴ steps.
    pub fn fit(self) -> Result<(Counts, Chain)> {
        let between = if self.has_words { " " } else { "" };
        let mut runs = Runs { counts: Counts::default(), order: self.order, between };
        let ngrams = self.counter.count()?;
        runs.count(&ngrams)?;
        if runs.counts.states().is_empty() {
            return Err(Error::ShortSequences(self.order));
        }
        let chain = if self.pseudo_count > 0.0 {
            runs.smoothed(&ngrams.estimate()?.into_model()?, self.pseudo_count)?
        } else {
            drop(ngrams);
            runs.counts.fit(self.pseudo_count)?
        };
        Ok((runs.counts, chain))
    }
}

/// Counts among states that are named by their tokens.
struct Runs {
    counts: Counts,
    order: usize,
    between: &'static str,
}

impl Runs {
    /// Each longest n-gram is a step from its context to its suffix.
    fn count(&mut self, ngrams: &crate::Counts) -> Result<()> {
        let mut contexts = Vec::new();
        ngrams.for_each(|ngram, _| {
            if ngram.len() == self.order {
                // The first order also has places for words that were not seen.
                if let [word] = ngram {
                    contexts.resize(word.index(), WordId::START);
                }
                contexts.extend_from_slice(ngram);
            }
        })?;
        let states = self.add_states(contexts.chunks(self.order), ngrams.vocabulary());
        let links = Links::new(&ngrams.levels, Budget(None))?;
        let mut followers = ngrams.levels[self.order - 1].followers.cursor();
        let mut times = ngrams.levels[self.order].counts.cursor();
        let mut suffixes = links.suffixes[self.order - 1].cursor();
        for &from in &states {
            for _ in 0..followers.next()? {
                match (from, states[suffixes.next()? as usize], times.next()?) {
                    (Some(from), Some(to), times) => self.counts.add_transition(from, to, times),
                    (None, Some(to), times) => self.counts.add_start(to, times),
                    (_, None, _) => {}
                }
            }
        }
        Ok(())
    }

    /// The state of each history, unless it is too short or holds a marker.
    fn add_states<'a>(
        &mut self,
        histories: impl Iterator<Item = &'a [WordId]>,
        vocabulary: &Vocabulary,
    ) -> Vec<Option<StateId>> {
        let tokens =
            huge_pages::collect(vocabulary.ids().map(|word| match vocabulary.name(word) {
                token if self.between.is_empty() => token,
                token => token.trim_ascii_end(),
            }));
        // Spelling all the names first lets their reads from memory overlap.
        let mut text = String::new();
        let names = huge_pages::collect(histories.map(|run| {
            let start = text.len();
            if run.len() == self.order
                && run[0] != WordId::START
                && run[self.order - 1] != WordId::END
            {
                text.extend(
                    run.iter().flat_map(|word| [self.between, tokens[word.index()]]).skip(1),
                );
            }
            start..text.len()
        }));
        let state = |name: Range<_>| (!name.is_empty()).then(|| self.counts.add_state(&text[name]));
        huge_pages::collect(names.into_iter().map(state))
    }

    /// The expansion of `model` gives the runs that were not seen, and the steps between runs.
    fn smoothed(&mut self, model: &Model, pseudo_count: f64) -> Result<Chain> {
        let expansion =
            Expansion::new(model, Histories::All, MAX_ARCS).map_err(|error| match error {
                Error::Limit { .. } => Error::ManySteps(self.order),
                error => error,
            })?;
        let histories = expansion.states().map(|state| expansion.history(state));
        let runs = self.add_states(histories, model.vocabulary());
        let mut arcs = vec![&[][..]; self.counts.states().len()];
        for (state, run) in expansion.states().zip(&runs) {
            run.iter().for_each(|run| arcs[run.index()] = expansion.arcs(state));
        }
        let successors =
            |run: StateId| arcs[run.index()].iter().filter_map(|arc| runs[arc.to.index()]);
        Ok(self.counts.fit_among(pseudo_count, successors)?)
    }
}

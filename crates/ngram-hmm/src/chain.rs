//! Visible chains of higher order, whose states are the histories of an n-gram model.

use markov_core::StateId;
use markov_core::chain::{Chain, Counts};

use crate::error::{Error, Result};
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
        let mut runs =
            Runs { counts: Counts::default(), order: self.order, between, name: String::new() };
        let (ngrams, mut from) = (self.counter.count()?, None);
        // An n-gram comes before its extensions, so `from` is the run that they begin with.
        ngrams.for_each(|ngram, count| {
            let run = runs.ending(ngram, ngrams.vocabulary());
            match (from, run) {
                _ if ngram.len() <= self.order => from = run,
                (_, Some(to)) if ngram[0] == WordId::START => runs.counts.add_start(to, count),
                (Some(from), Some(to)) => runs.counts.add_transition(from, to, count),
                _ => {}
            }
        })?;
        if runs.counts.states().is_empty() {
            return Err(Error::ShortSequences(self.order));
        }
        let chain = if self.pseudo_count > 0.0 {
            runs.smoothed(&ngrams.estimate()?.into_model()?, self.pseudo_count)?
        } else {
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
    name: String,
}

impl Runs {
    /// The state in which `tokens` end, unless they are too few or it would hold a marker.
    fn ending(&mut self, tokens: &[WordId], vocabulary: &Vocabulary) -> Option<StateId> {
        let run = &tokens[tokens.len().checked_sub(self.order)?..];
        if run[0] == WordId::START || run[self.order - 1] == WordId::END {
            return None;
        }
        let spell = |word| match vocabulary.name(word) {
            token if self.between.is_empty() => token,
            token => token.trim_ascii_end(),
        };
        self.name.clear();
        self.name.extend(run.iter().flat_map(|&word| [self.between, spell(word)]).skip(1));
        Some(self.counts.add_state(&self.name))
    }

    /// The expansion of `model` gives the runs that were not seen, and the steps between runs.
    fn smoothed(&mut self, model: &Model, pseudo_count: f64) -> Result<Chain> {
        let expansion =
            Expansion::new(model, Histories::All, MAX_ARCS).map_err(|error| match error {
                Error::Limit { .. } => Error::ManySteps(self.order),
                error => error,
            })?;
        let run = |state| self.ending(expansion.history(state), model.vocabulary());
        let runs = Vec::from_iter(expansion.states().map(run));
        let mut arcs = vec![&[][..]; self.counts.states().len()];
        for (state, run) in expansion.states().zip(&runs) {
            run.iter().for_each(|run| arcs[run.index()] = expansion.arcs(state));
        }
        let successors =
            |run: StateId| arcs[run.index()].iter().filter_map(|arc| runs[arc.to.index()]);
        Ok(self.counts.fit_among(pseudo_count, successors)?)
    }
}

//! Taking in sentences and ready counts.

use markov_core::Alphabet;
use markov_core::io::composed;
use markov_core::io::words::Text;

use super::Counts;
use super::corpus::Corpus;
use crate::error::{Error, Result};
use crate::spill::Budget;
use crate::vocabulary::{MARKERS, arrange};
use crate::{Model, Options, Unit, Vocabulary, WordId};

/// About how many words the second-level cache holds.
const CACHED_WORDS: usize = 1 << 14;

/// Gathers sentences or ready counts, and makes a model of them.
///
/// ```
/// use ngram_hmm::{Counter, Options, Smoothing, WordId};
///
/// let smoothing = Smoothing::MaximumLikelihood;
/// let mut counter = Counter::new(Options { order: 2, smoothing, ..Options::default() })?;
/// counter.add_line("a b")?;
/// counter.add_sentence(["a", "c"])?;
/// let model = counter.train()?;
/// let after_a = model.context(&[WordId::START, model.word("a")]);
/// assert!((model.step(after_a, model.word("b")).0.prob() - 0.5).abs() < 1e-6);
/// # Ok::<(), ngram_hmm::Error>(())
/// ```
pub struct Counter {
    pub(super) options: Options,
    pub(super) words: Alphabet<WordId>,
    naming: Naming,
    pub(super) corpus: Corpus,
    skipped_lines: u64,
    sentence: Vec<WordId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Naming {
    /// Any word may come.
    Open,
    /// The words were listed beforehand.
    Listed,
    /// The caller numbered the words, and the model keeps those numbers.
    Numbered,
}

impl Counter {
    /// A counter whose vocabulary is whatever words come.
    ///
    /// # Errors
    ///
    /// The options are out of range.
    pub fn new(options: Options) -> Result<Self> {
        options.check()?;
        let (words, corpus) = (Alphabet::from_iter(MARKERS), Corpus::new(Budget(options.memory)));
        Ok(Self {
            options,
            words,
            naming: Naming::Open,
            corpus,
            skipped_lines: 0,
            sentence: Vec::new(),
        })
    }

    /// A counter for these words alone, seen or not. Any other word counts as `<unk>`, or is an
    /// error if the vocabulary is [closed](Options::closed).
    ///
    /// # Errors
    ///
    /// The options are out of range.
    pub fn with_words<'a>(
        options: Options,
        words: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self> {
        let mut counter = Self::new(options)?;
        words.into_iter().for_each(|word| _ = counter.words.intern(word));
        Ok(Self { naming: Naming::Listed, ..counter })
    }

    /// A counter for the symbols [`WordId::nth(0..symbols)`](WordId::nth), which keep their
    /// numbers in the model.
    ///
    /// # Errors
    ///
    /// The options are out of range.
    #[doc(hidden)]
    pub fn numbered(options: Options, symbols: usize) -> Result<Self> {
        let names: Vec<String> = (0..symbols).map(|symbol| symbol.to_string()).collect();
        let counter = Self::with_words(options, names.iter().map(String::as_str))?;
        Ok(Self { naming: Naming::Numbered, ..counter })
    }

    /// The number under which this counter takes `word`. The model may give it another.
    ///
    /// # Errors
    ///
    /// A closed list of words lacks it.
    #[inline]
    pub fn intern(&mut self, word: &str) -> Result<WordId> {
        if self.naming == Naming::Open {
            return Ok(self.words.intern(word));
        }
        let known = self.words.id(word).or((!self.options.closed).then_some(WordId::UNKNOWN));
        known.ok_or_else(|| Error::UnknownWord(word.into()))
    }

    /// Counts a sentence of numbered words, with or without `<s>` and `</s>` around it.
    ///
    /// # Errors
    ///
    /// A marker stands inside it, a number is not this counter's, or a temporary file fails.
    pub fn add_ids(&mut self, words: impl IntoIterator<Item = WordId>) -> Result<()> {
        self.sentence.clear();
        self.sentence.extend(words);
        self.check_ids(&self.sentence)?;
        self.corpus.add_sentence(&self.sentence)
    }

    /// Counts a sentence of tokens.
    ///
    /// # Errors
    ///
    /// As for [`add_ids`](Self::add_ids) and [`intern`](Self::intern).
    pub fn add_sentence<'a>(&mut self, words: impl IntoIterator<Item = &'a str>) -> Result<()> {
        self.sentence.clear();
        words
            .into_iter()
            .try_for_each(|word| self.intern(word).map(|word| self.sentence.push(word)))?;
        self.corpus.add_sentence(&self.sentence)
    }

    /// Counts a line of text, cut into the options' [unit](Options::unit).
    ///
    /// # Errors
    ///
    /// As for [`add_sentence`](Self::add_sentence).
    pub fn add_line(&mut self, line: &str) -> Result<()> {
        let mut tokens = std::mem::take(&mut self.sentence);
        tokens.clear();
        let added = self
            .push_tokens(self.options.unit, (&*composed(line)).into(), &mut tokens)
            .and_then(|()| self.add_tokens(&tokens));
        self.sentence = tokens;
        added
    }

    /// How many blank lines have been skipped, for want of [`Options::blank_lines`].
    pub fn skipped_lines(&self) -> u64 {
        self.skipped_lines
    }

    /// Counts the tokens of a line, which may be blank.
    pub(super) fn add_tokens(&mut self, tokens: &[WordId]) -> Result<()> {
        if tokens.is_empty() && !self.options.blank_lines {
            self.skipped_lines += 1;
            return Ok(());
        }
        self.corpus.add_sentence(tokens)
    }

    /// Adds a ready count. Give the n-grams of all orders, or only those of the highest order,
    /// with any shorter ones that start with `<s>`. Equal n-grams add up.
    ///
    /// # Errors
    ///
    /// As for [`add_ids`](Self::add_ids); or the n-gram is too long, or the counts too large.
    pub fn add_ngram(&mut self, ngram: &[WordId], count: u64) -> Result<()> {
        self.check_ids(ngram)?;
        self.corpus.add_ngram(ngram, count)
    }

    /// Sets the order to the length of the longest ready n-gram so far.
    pub fn fit_order_to_counts(&mut self) {
        self.options.order = self.corpus.longest.max(1);
        self.options.prune.truncate(self.options.order);
    }

    /// Counts and smooths, in one step.
    ///
    /// # Errors
    ///
    /// As for [`count`](Self::count) and [`Counts::estimate`].
    pub fn train(self) -> Result<Model> {
        self.count()?.estimate()?.into_model()
    }

    /// Adds up the n-grams of every order.
    ///
    /// # Errors
    ///
    /// Ready counts stop short of the order or are of another unit, an order has over 2³² − 2
    /// n-grams, two words have the same hash, or a temporary file fails.
    pub fn count(self) -> Result<Counts> {
        self.corpus.check_reach(self.options.order)?;
        self.check_unit()?;
        let mut kept = self.frequent_words()?;
        if self.naming != Naming::Numbered {
            arrange(&mut kept, |word| self.words.name(word));
        }
        self.count_as(kept)
    }

    fn count_as(self, kept: Vec<WordId>) -> Result<Counts> {
        let Self { options, words, corpus, sentence, .. } = self;
        let vocabulary = Vocabulary::new(kept.iter().map(|&word| words.name(word)))?;
        let all: Vec<WordId> = words.ids().take(MARKERS.len()).chain(kept).collect();
        let seen = words.len();
        drop((words, sentence));
        let levels = corpus.count(options.order, &all, seen)?;
        Ok(Counts { options, vocabulary, levels })
    }

    /// Ready counts do not say whether they are of letters or of words.
    fn check_unit(&self) -> Result<()> {
        if self.corpus.longest == 0 || self.naming != Naming::Open {
            return Ok(());
        }
        let mut names = self.words.names().skip(MARKERS.len());
        match names.find(|&name| name != Unit::SPACE && name.chars().nth(1).is_some()) {
            Some(word) if self.options.unit == Unit::Letters => {
                return Err(Error::NotLetter(word.chars().take(40).collect()));
            }
            None if self.options.unit == Unit::Words && self.words.id(Unit::SPACE).is_some() => {
                tracing::warn!("the counts seem to be of letters, but the model will be of words");
            }
            _ => {}
        }
        Ok(())
    }

    /// The words, markers apart, that pruning leaves.
    fn frequent_words(&self) -> Result<Vec<WordId>> {
        let mut words: Vec<WordId> = self.words.ids().skip(MARKERS.len()).collect();
        let least = self.options.least_count(1);
        if least > 0 && self.naming == Naming::Open {
            let counts = self.corpus.word_counts(self.words.len())?;
            words.retain(|word| counts[word.index()] >= least);
        }
        Ok(words)
    }

    /// Whether words are best numbered many at once: any may come, and they have outgrown the cache.
    pub(super) fn has_many_words(&self) -> bool {
        self.naming == Naming::Open && self.words.len() > CACHED_WORDS
    }

    #[inline]
    pub(super) fn push_tokens(
        &mut self,
        unit: Unit,
        line: Text<'_>,
        tokens: &mut Vec<impl From<WordId>>,
    ) -> Result<()> {
        let mut result = Ok(());
        unit.split_text(line, |word| {
            if result.is_ok() {
                result = self.intern(word).map(|word| tokens.push(word.into()));
            }
        });
        result
    }

    fn check_ids(&self, words: &[WordId]) -> Result<()> {
        let stranger = words.iter().find(|word| word.index() >= self.words.len());
        stranger.map_or(Ok(()), |word| Err(Error::WordId(word.0)))
    }
}

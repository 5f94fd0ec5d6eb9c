//! The scores of sentences, and the perplexity of a text.

use std::ops::AddAssign;

use markov_core::LogProb;
use markov_core::io::{Block, FileError, Input, after_last_newline, composed};

use super::{Batch, Model, Passes};
use crate::error::Result;
use crate::weight::Total;
use crate::{Error, WordId};

/// Scores lines of text. It borrows a model and owns the scratch space, so give each thread one.
///
/// ```
/// # let mut counter = ngram_hmm::Counter::new(Default::default())?;
/// # counter.add_line("a b")?;
/// # let model = counter.train()?;
/// let mut scorer = model.scorer();
/// let sentence = scorer.line("a zzz")?;
/// assert_eq!(sentence.words().len(), 3);
/// assert_eq!(sentence.perplexity().oov, 1);
/// # Ok::<(), ngram_hmm::Error>(())
/// ```
pub struct Scorer<'m> {
    model: &'m Model,
    batch: Batch,
    passes: Passes,
}

/// One scored line.
#[derive(Clone, Copy)]
pub struct Sentence<'a> {
    /// The words and `</s>`, and a score for each.
    words: &'a [WordId],
    scores: &'a [Total],
    blank: bool,
}

/// The sums behind a text's perplexity. They count `</s>` and not `<s>`, and can be added up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Perplexity {
    /// The number of sentences.
    pub sentences: u64,
    /// The number of tokens.
    pub tokens: u64,
    /// How many of the tokens are out of the vocabulary.
    pub oov: u64,
    known: Total,
    unknown: Total,
}

impl Scorer<'_> {
    /// Scores one line, cut into the model's unit.
    ///
    /// # Errors
    ///
    /// `<s>` or `</s>` stands inside it.
    pub fn line(&mut self, line: &str) -> Result<Sentence<'_>> {
        self.batch.fill(self.model, [(&*composed(line)).into()].into_iter())?;
        self.sentences().next().ok_or(Error::Empty)
    }

    /// Scores each line of a block, which is much faster than one line at a time.
    ///
    /// # Errors
    ///
    /// `<s>` or `</s>` stands inside a line. The lines before it have gone to `each`.
    pub fn block(
        &mut self,
        block: &Block,
        each: impl FnMut(Sentence<'_>),
    ) -> Result<(), FileError> {
        let filled = self.batch.fill_block(self.model, block);
        self.sentences().for_each(each);
        filled
    }

    fn sentences(&mut self) -> impl Iterator<Item = Sentence<'_>> {
        let Batch { words, lines, .. } = &self.batch;
        let scores = self.passes.run(self.model, words);
        lines.iter().cloned().map(|(span, blank)| Sentence {
            words: &words[span.clone()],
            scores: &scores[span],
            blank,
        })
    }
}

impl Model {
    /// A worker for scoring text.
    pub fn scorer(&self) -> Scorer<'_> {
        Scorer { model: self, batch: Batch::default(), passes: Passes::default() }
    }

    /// The probability of a line as a whole sentence, its end included.
    ///
    /// # Errors
    ///
    /// `<s>` or `</s>` stands inside it.
    pub fn score(&self, line: &str) -> Result<LogProb> {
        self.scorer().line(line).map(Sentence::log_prob)
    }

    /// The perplexity of a text with a sentence on each line. Blank lines are skipped.
    ///
    /// # Errors
    ///
    /// Reading fails, or `<s>` or `</s>` stands inside a line.
    pub fn perplexity(&self, input: &mut Input<'_>) -> Result<Perplexity, FileError> {
        let (mut scorer, mut block, mut sum) =
            (self.scorer(), Block::default(), Perplexity::default());
        while input.next_block(&mut block, after_last_newline)? {
            scorer.block(&block, |line| {
                if !line.is_blank() {
                    sum += line.perplexity();
                }
            })?;
        }
        Ok(sum)
    }
}

impl<'a> Sentence<'a> {
    /// The probability of the whole sentence, its end included.
    #[inline]
    pub fn log_prob(self) -> LogProb {
        self.scores.iter().copied().sum::<Total>().log_prob()
    }

    /// Each word and then `</s>`, with its probability after those before it.
    pub fn words(self) -> impl ExactSizeIterator<Item = (WordId, LogProb)> + 'a {
        self.words.iter().zip(self.scores).map(|(&word, score)| (word, score.log_prob()))
    }

    /// Whether the line had nothing on it, not even markers.
    #[inline]
    pub fn is_blank(self) -> bool {
        self.blank
    }

    /// The sentence's part in a text's perplexity.
    #[inline]
    pub fn perplexity(self) -> Perplexity {
        let mut sum =
            Perplexity { sentences: 1, tokens: self.words.len() as u64, ..Default::default() };
        for (&word, &score) in self.words.iter().zip(self.scores) {
            let (unknown, zero) = (word == WordId::UNKNOWN, Total::default());
            sum.oov += u64::from(unknown);
            sum.known += if unknown { zero } else { score };
            sum.unknown += if unknown { score } else { zero };
        }
        sum
    }
}

impl Perplexity {
    /// The probability of the whole text.
    pub fn log_prob(self) -> LogProb {
        (self.known + self.unknown).log_prob()
    }

    /// The perplexity over all tokens: infinite if one is impossible, and `None` if there are none.
    pub fn with_oov(self) -> Option<f64> {
        per_token(self.log_prob(), self.tokens)
    }

    /// The perplexity over the tokens that are in the vocabulary.
    pub fn without_oov(self) -> Option<f64> {
        per_token(self.known.log_prob(), self.tokens.saturating_sub(self.oov))
    }
}

fn per_token(log_prob: LogProb, tokens: u64) -> Option<f64> {
    (tokens > 0).then(|| (-log_prob.ln() / tokens as f64).exp())
}

impl AddAssign for Perplexity {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.sentences += other.sentences;
        self.tokens += other.tokens;
        self.oov += other.oov;
        self.known += other.known;
        self.unknown += other.unknown;
    }
}
